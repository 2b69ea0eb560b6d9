//! The steps that move and copy.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::{Plan, State};
use crate::commit::{Access, Change, Content, New, Piece, Version, Work};
use crate::stop::Limit;
use crate::sys::{self, Kind, Permissions};
use crate::wall::bounds::Shape;
use crate::wall::fault::Result;
use crate::wall::resolve::{Entry, Location};
use crate::wall::step::{Removal, Step};
use crate::wall::{reads, rules};

impl Plan<'_> {
    pub(super) fn rename(&mut self, step: &Step, from: &Location) -> Result<()> {
        let from = self.locate(from, Shape::Either, false)?;
        let stat = *from.own_stat()?;
        let mut to = self.locate(&step.at, stat.kind.into(), true)?;
        let is_respelling =
            from.place().folded() == to.place().folded() && to.stat().is_some() && !to.is_listed()?;
        if is_respelling {
            to = to.as_free();
        }
        self.compare(step, &to)?;
        if to.name() == "." || to.place().below(from.place()).is_some() {
            return Err(ErrorCode::Invalid.into());
        }
        if to.wants_folder() && stat.kind != Kind::Folder {
            return Err(ErrorCode::NotDirectory.into());
        }
        self.require_untouched_inside(&from)?;
        self.deny_write.check(self.view(), &from, stat.kind)?;
        self.deny_write.check(self.view(), &to, stat.kind)?;
        rules::check_move(self.view(), &from, &to, self.author)?;
        sys::require_removable(from.folder(), from.name(), &stat)?;
        sys::require_writable(to.folder(), ".")?;
        if sys::stat(from.folder())?.id.device != sys::stat(to.folder())?.id.device {
            return Err(ErrorCode::CrossDevice.into());
        }
        self.clear(step, &to, stat.kind)?;

        self.planned.cost.moves_between_roots |= from.place().root != to.place().root;
        self.note(&from, State::Removed);
        let (mut from, moved) = (from.place().clone(), Version::of(&stat));
        if is_respelling {
            // Such a disk may take a rename to the same entry as nothing to do.
            let between = from.parent().join(&format!("renaming-{}", from.name()));
            let work = Work::Move { from: std::mem::replace(&mut from, between), moved };
            self.planned.changes.push(Change {
                place: from.clone(),
                old: None,
                work,
                reverts: step.reverts.clone(),
            });
        }
        self.push(&to, None, Work::Move { from, moved });
        Ok(())
    }

    /// Removes what a `kind` of thing that comes to `entry` would replace.
    fn clear(&mut self, step: &Step, entry: &Entry, kind: Kind) -> Result<()> {
        let Some(old) = entry.stat() else { return Ok(()) };
        if old.kind == Kind::File && kind != Kind::Folder {
            self.permit_file(entry)?;
            self.require_fresh(step, entry)?;
        }
        self.remove_entry(entry, if kind == Kind::Folder { Removal::EmptyFolder } else { Removal::File })
    }

    pub(super) fn copy(&mut self, step: &Step, from: &Location, is_move: bool) -> Result<()> {
        let from = if is_move { self.locate(from, Shape::Either, false) } else { self.source(from) }?;
        let stat = *from.existing()?;
        let to = self.target(step, stat.kind.into())?;
        if to.place().below(from.place()).is_some() {
            return Err(ErrorCode::Invalid.into());
        }
        self.transaction.folders.insert(from.folder_place(), from.folder());
        if stat.kind == Kind::Folder {
            self.clear(step, &to, stat.kind)?;
            self.copy_tree(&from, &to.as_free(), is_move)?;
        } else {
            let permissions = Permissions::of(&reads::open_file(&from)?, &stat);
            let access = if is_move {
                Access::Move(Some(from.place().clone()), permissions)
            } else {
                Access::Copy(permissions)
            };
            self.require_fresh(step, &to)?;
            let content = Content(vec![Piece::File(from.place().clone(), stat.size)]);
            self.planned.cost.read += stat.size;
            self.put_file(&to, content, access, is_move.then_some(stat.modified))?;
        }
        if !is_move {
            return Ok(());
        }
        self.remove_entry(&from, if stat.kind == Kind::Folder { Removal::Tree } else { Removal::File })
    }

    fn copy_tree(&mut self, from: &Entry, to: &Entry, is_move: bool) -> Result<()> {
        self.permit_new(to, Kind::Folder)?;
        self.planned.cost.add(to, 0);
        let (view, cost) = (self.resolver.view(), &mut self.planned.cost);
        let mut entries = Vec::new();
        self.planned.left_out += rules::check_copy(view, from, to, is_move, |path, stat| {
            let size = Version::of(stat).size;
            cost.add(to, size);
            cost.read += size;
            entries.push((path.to_owned(), stat.kind));
            // This bounds the list too.
            Ok(Limit::check("bytesWritten", cost.written, view.bounds.limits.bytes_written)?)
        })?;
        self.push_new(to, New::Tree { source: from.place().clone(), entries, is_move });
        Ok(())
    }
}
