//! The steps that write one file: whether it is replaced, rewritten in place, or neither.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::Plan;
use crate::commit::{Access, Content, New, Piece, Rewrite, Version, Work};
use crate::sys::{self, Kind, Permissions, Stat, Time};
use crate::wall::bounds::Shape;
use crate::wall::fault::{Refusal, Result};
use crate::wall::resolve::{Entry, Location};
use crate::wall::step::{Author, Removal, Restored, Step};
use crate::wall::{reads, rules};

impl Plan<'_> {
    pub(super) fn put(
        &mut self,
        step: &Step,
        content: Content,
        like: Option<&Location>,
        widest: Permissions,
        modified: Option<Time>,
    ) -> Result<()> {
        let access = like.map_or(Ok(Access::Inherit(widest)), |like| self.access_of(like))?;
        let entry = self.target(step, Shape::File)?;
        self.require_fresh(step, &entry)?;
        self.put_file(&entry, content, access, modified)
    }

    /// A file that the guest could replace hands on its owner and attributes, as in a rename. Any other gives its mode.
    fn access_of(&mut self, like: &Location) -> Result<Access> {
        let source = self.source(like)?;
        let permissions = Permissions::of(&reads::open_file(&source)?, source.existing()?);
        let is_replaceable = source.is_in_writable_preopen() && self.permit_file(&source).is_ok();
        Ok(Access::Move(is_replaceable.then(|| source.place().clone()), permissions))
    }

    pub(super) fn put_file(
        &mut self,
        entry: &Entry,
        content: Content,
        access: Access,
        modified: Option<Time>,
    ) -> Result<()> {
        let mut rewrite = Rewrite::Never;
        if let Some(old) = entry.stat() {
            self.permit_file(entry)?;
            let in_place = permit_in_place(old, &access);
            let keeps_owner = matches!(access, Access::Inherit(_) | Access::Copy(_));
            let is_replaceable = sys::require_removable(entry.folder(), entry.name(), old).is_ok()
                && (!keeps_owner || sys::can_keep_owner(entry.folder(), old));
            if !is_replaceable {
                in_place?;
                self.planned.rewritten += 1;
                self.push_in_place(entry, old, Some(0), content, modified);
                return Ok(());
            }
            rewrite = if in_place.is_ok() { Rewrite::IfNeeded } else { Rewrite::Never };
            self.planned.cost.free(entry.place(), rules::cost(old));
        } else {
            self.permit_new(entry, Kind::File)?;
        }
        if entry.wants_folder() {
            return Err(ErrorCode::IsDirectory.into());
        }
        self.planned.cost.add(entry, content.size());
        self.push_new(entry, New::File { content, access, rewrite, modified });
        Ok(())
    }

    pub(super) fn append(&mut self, step: &Step, mut content: Content) -> Result<()> {
        let entry = self.target(step, Shape::File)?;
        match entry.stat() {
            Some(old) if old.links <= 1 => {
                self.permit_file(&entry)?;
                self.push_in_place(&entry, old, None, content, None);
                return Ok(());
            }
            // The file's other names may lie outside the root, and must keep their content.
            Some(old) => content.0.insert(0, Piece::File(entry.place().clone(), old.size)),
            None => {}
        }
        self.put_file(&entry, content, Access::Inherit(Permissions::OPEN), None)
    }

    pub(super) fn set_times(
        &mut self,
        step: &Step,
        accessed: Option<Time>,
        modified: Option<Time>,
    ) -> Result<()> {
        let entry = self.locate(&step.at, Shape::Either, false)?;
        let stat = entry.existing()?;
        if !matches!(stat.kind, Kind::File | Kind::Folder) {
            return Err(ErrorCode::NoDevice.into());
        }
        self.deny_write.check(self.view(), &entry, stat.kind)?;
        self.require_unprotected(stat)?;
        require_sole_name(stat)?;
        let old = Version::of(stat);
        self.push(
            &entry,
            Some(old),
            Work::InPlace { start: Some(old.size), content: Content::default(), accessed, modified },
        );
        Ok(())
    }

    pub(super) fn restore(&mut self, step: &Step, restored: &Restored, mut content: Content) -> Result<()> {
        let Restored { kind, attributes, link_target, start, was_in_place } = restored;
        let mut entry = self.target(step, (*kind).into())?;
        match (entry.stat().copied(), kind) {
            (Some(old), Kind::Folder) if old.kind == Kind::Folder => {
                return self.set_times(step, None, Some(attributes.modified));
            }
            (Some(old), Kind::File) if old.kind == Kind::File => {
                self.permit_file(&entry)?;
                // Replacing a file that was changed in place may take a long copy, or change its owner.
                let is_costly =
                    *start > 0 || !sys::STAT_SHOWS_OWNER || !sys::can_keep_owner(entry.folder(), &old);
                let is_writable = old.links <= 1
                    && !old.is_write_protected()
                    && sys::may_write(entry.folder(), entry.name());
                if *was_in_place && is_costly && is_writable && old.mode == attributes.mode {
                    self.push_in_place(&entry, &old, Some(*start), content, Some(attributes.modified));
                    return Ok(());
                }
                content.0.splice(..0, (*start > 0).then(|| Piece::File(entry.place().clone(), *start)));
            }
            (Some(old), _) => {
                self.remove_entry(
                    &entry,
                    if old.kind == Kind::Folder { Removal::EmptyFolder } else { Removal::File },
                )?;
                entry = entry.as_free();
            }
            (None, _) => {}
        }
        let access = Access::Restore(attributes.clone());
        match kind {
            Kind::Folder => self.make_folder(&entry, access),
            Kind::Link => {
                self.permit_new(&entry, Kind::Link)?;
                self.push_new(
                    &entry,
                    New::Link { target: link_target.clone(), attributes: attributes.clone() },
                );
                Ok(())
            }
            _ => self.put_file(&entry, content, access, Some(attributes.modified)),
        }
    }

    /// Permits the file at `entry` to get other content, in whichever way.
    pub(super) fn permit_file(&self, entry: &Entry) -> Result<()> {
        let stat = entry.existing()?;
        match stat.kind {
            Kind::File => self.deny_write.check(self.view(), entry, Kind::File)?,
            Kind::Folder => return Err(ErrorCode::IsDirectory.into()),
            _ => return Err(ErrorCode::NoDevice.into()),
        }
        // The system lets anyone who may write the folder rename over a file.
        if self.author == Author::Guest && !sys::may_write(entry.folder(), entry.name()) {
            return Err(Refusal::WriteProtected.into());
        }
        self.require_unprotected(stat)
    }

    /// This is checked here because the system lets root write anything.
    fn require_unprotected(&self, stat: &Stat) -> Result<()> {
        if self.author == Author::Guest && stat.is_write_protected() {
            Err(Refusal::WriteProtected.into())
        } else {
            Ok(())
        }
    }

    fn push_in_place(
        &mut self,
        entry: &Entry,
        old: &Stat,
        start: Option<u64>,
        content: Content,
        modified: Option<Time>,
    ) {
        self.planned.cost.add_in_place(entry, old, start.unwrap_or(old.size), content.size());
        self.push(entry, Some(Version::of(old)), Work::InPlace { start, content, accessed: None, modified });
    }
}

/// A file that is rewritten in place keeps its mode and all of its names.
fn permit_in_place(old: &Stat, access: &Access) -> Result<()> {
    require_sole_name(old)?;
    match access {
        Access::Inherit(source) | Access::Copy(source) | Access::Move(_, source)
            if source.are_narrower_than(old) =>
        {
            Err(Refusal::WiderThanSource.into())
        }
        _ => Ok(()),
    }
}

/// Another name of the file may lie outside the root.
fn require_sole_name(stat: &Stat) -> Result<()> {
    if stat.kind != Kind::Folder && stat.links > 1 { Err(Refusal::HardLinked.into()) } else { Ok(()) }
}
