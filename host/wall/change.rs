//! Making, removing and renaming entries, and setting their times.

use std::fs::File;

use rustix::fs::{FileType, Stat, Timestamps};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::deny::Shape;
use super::listing::Listing;
use super::open::Handle;
use super::refusal::Result;
use super::resolve::{Entry, Folder, Links, shape_of};
use super::staging::is_temp_name;
use super::tree::{self, Id, Unreadable};
use super::{Refusal, Wall, attributes, runtime};

impl Wall {
    pub(super) fn make_folder(&mut self, base: &Folder, path: &str) -> Result<()> {
        base.require_writable()?;
        let entry = self.resolve(base, path, Links::Keep, Shape::Folder)?;
        if entry.stat.is_some() {
            return Err(ErrorCode::Exist.into());
        }
        self.check_reach(&entry.path(), Shape::Folder)?;
        if is_temp_name(entry.name.as_bytes()) {
            return self.stage(&entry, FileType::Directory).map(drop);
        }
        self.ledger.lock().add_entry(false)?;
        runtime::create_directory(&entry.folder.dir, &entry.name)?;
        self.staging.apply_source_mode(&entry, &tree::open_folder(entry.folder.file(), &entry.name)?)?;
        self.changed(&entry)
    }

    pub(super) fn remove_folder(&mut self, base: &Folder, path: &str) -> Result<()> {
        let (entry, stat) = self.own_entry(base, path)?;
        if tree::kind(&stat) == FileType::Directory {
            // A folder that looks empty may hold leftovers.
            let inner = self.resolve(base, &format!("{path}/."), Links::Keep, Shape::Folder)?;
            self.sweep(&inner.folder)?;
        }
        runtime::remove_directory(&entry.folder.dir, &entry.name)?;
        self.removed(&stat);
        self.changed(&entry)
    }

    pub(super) fn remove_file(&mut self, base: &Folder, path: &str) -> Result<()> {
        let (entry, stat) = self.own_entry(base, path)?;
        runtime::unlink(&entry.folder.dir, &entry.name)?;
        self.removed(&stat);
        self.changed(&entry)
    }

    pub(super) fn rename(&mut self, from: (&Folder, &str), to: (&Folder, &str)) -> Result<()> {
        to.0.require_writable()?;
        let (source, stat) = self.own_entry(from.0, from.1)?;
        let target = self.resolve(to.0, to.1, Links::Keep, shape_of(&stat))?;
        if target.name == "." || is_temp_name(target.name.as_bytes()) {
            return Err(ErrorCode::Invalid.into());
        }
        if target.wants_folder && tree::kind(&stat) != FileType::Directory {
            return Err(ErrorCode::NotDirectory.into());
        }
        self.check_move(&source, &stat, &target)?;
        let id = Id::of(&stat);
        let replaced = target.stat.filter(|replaced| Id::of(replaced) != id);
        if let Some(replaced) = replaced.filter(|replaced| tree::kind(replaced) == FileType::RegularFile) {
            attributes::require_replaceable(&target, &replaced)?;
        }
        if self.staging.owns(id) {
            self.ledger.lock().check_commit(replaced.as_ref())?;
            self.staging.prepare(id, &target)?;
        }
        runtime::rename(&source.folder.dir, &source.name, &target.folder.dir, &target.name)?;

        self.staging.forget(id);
        self.ledger.lock().set_staged(id, false);
        replaced.inspect(|replaced| self.removed(replaced));
        self.follow_move(&source, &target);
        self.changed(&source)?;
        self.changed(&target)
    }

    /// A rename gives everything below the source a new path, and every relative link a new meaning.
    fn check_move(&self, source: &Entry, stat: &Stat, target: &Entry) -> Result<()> {
        let (old, new) = (source.path(), target.path());
        let check = |folder: &File, name: &[u8], old: &str, new: &str, stat: &Stat| {
            self.admit(source.folder.root, old, shape_of(stat))?;
            self.admit(target.folder.root, new, shape_of(stat))?;
            self.check_reach(new, shape_of(stat))?;
            if tree::kind(stat) == FileType::Symlink {
                let link = rustix::fs::readlinkat(folder, name, Vec::new())?;
                let gets_higher = source.folder.root != target.folder.root || depth(new) < depth(old);
                let leads_out = gets_higher && climb(link.as_bytes()) > depth(new);
                if leads_out
                    || self.bounds.deny.is_on_the_way(&self.bounds.roots[target.folder.root].shown(new))
                {
                    return Err(Refusal::Link.into());
                }
            }
            Ok(())
        };
        check(source.folder.file(), source.name.as_bytes(), &old, &new, stat)?;
        if tree::kind(stat) != FileType::Directory {
            return Ok(());
        }
        tree::walk(
            &tree::open_folder(source.folder.file(), &source.name)?,
            Unreadable::Fail,
            &self.stop,
            &mut |below| {
                let (old, new) = (format!("{old}/{}", below.path), format!("{new}/{}", below.path));
                check(below.folder, below.name.to_bytes(), &old, &new, below.stat)
            },
        )
    }

    /// Nothing is put where a guest could not name it again, or the wall's own walks could not go.
    fn check_reach(&self, path: &str, shape: Shape) -> Result<()> {
        self.check_length(path.len())?;
        if shape == Shape::Folder { Ok(tree::check_depth(depth(path) + 1)?) } else { Ok(()) }
    }

    /// Open folders are checked against deny patterns by their paths, which must stay true.
    fn follow_move(&mut self, source: &Entry, target: &Entry) {
        let (old, new) = (source.path() + "/", target.path() + "/");
        let update = |open: &mut Folder| {
            if let Some(rest) = open.prefix.strip_prefix(&old).filter(|_| open.root == source.folder.root) {
                (open.root, open.prefix) = (target.folder.root, [&new, rest].concat());
            }
        };
        for resource in self.table.iter_mut() {
            if let Some(Handle::Folder(open)) = resource.downcast_mut() {
                update(open);
            } else if let Some(Some(Listing { folder, .. })) = resource.downcast_mut::<Option<Listing>>() {
                update(folder);
            }
        }
    }

    pub(super) fn set_times_of(&mut self, handle: &Handle, times: &Timestamps) -> Result<()> {
        match handle {
            Handle::Folder(folder) => folder.require_writable()?,
            Handle::File(open) if !open.may_change => return Err(ErrorCode::NotPermitted.into()),
            Handle::File(_) => {}
        }
        attributes::require_sole_name(&rustix::fs::fstat(handle.file())?)?;
        Ok(rustix::fs::futimens(handle.file(), times)?)
    }

    /// An existing entry, by its own name, that this call may change.
    fn own_entry(&mut self, base: &Folder, path: &str) -> Result<(Entry, Stat)> {
        base.require_writable()?;
        let entry = self.resolve(base, path, Links::Keep, Shape::Either)?;
        let stat = *entry.existing()?;
        if entry.name == "." { Err(ErrorCode::Invalid.into()) } else { Ok((entry, stat)) }
    }

    fn removed(&mut self, stat: &Stat) {
        self.staging.forget(Id::of(stat));
        self.ledger.lock().release(stat);
    }

    /// After an entry has been made, removed or renamed.
    pub(super) fn changed(&mut self, entry: &Entry) -> Result<()> {
        self.touch(entry);
        self.ledger.lock().mark_unsynced(&entry.folder.dir.dir)
    }
}

/// How many folders lie between a path and its root.
fn depth(path: &str) -> usize {
    path.matches('/').count()
}

/// How many folders up a relative link reaches at most. An absolute one is the same anywhere.
fn climb(target: &[u8]) -> usize {
    // Each `..` counts, since a name before it may itself be a link.
    let ups = target.split(|byte| *byte == b'/').filter(|name| *name == b"..").count();
    if target.starts_with(b"/") { 0 } else { ups }
}
