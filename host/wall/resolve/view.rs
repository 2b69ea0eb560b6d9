//! What one call may know of: no denied or hidden path, and no temporary file.

use std::cell::Cell;
use std::fs::File;
use std::io;
use std::sync::{Arc, OnceLock};

use super::entry::Folder;
use crate::commit::{Locks, Place, names};
use crate::error::bounded;
use crate::stop::{Limit, Stop};
use crate::sys::{self, Disk, Id, Kind, Stat};
use crate::wall::bounds::{Bounds, Guards, Patterns, Shape};
use crate::wall::fault::{Guard, Refusal, Result};

pub struct View {
    pub bounds: Arc<Bounds>,
    pub stop: Stop,
    /// Without these, every preopen is read-only.
    pub(super) locks: Option<Locks>,
    /// Each root's guards, as they were when the call first came there. A person's undo has none.
    pub(super) guards: Vec<OnceLock<Arc<Guards>>>,
    /// Whether a person has approved the change, or makes it. Nothing then needs to be asked.
    pub(in crate::wall) is_approved: bool,
    /// A shared disk below a root, once a writing call has come to one. Its caches may be outdated too.
    inner_disk: Cell<Option<Disk>>,
}

impl View {
    pub(super) fn new(bounds: Arc<Bounds>, stop: Stop, locks: Option<Locks>) -> Self {
        let guards = vec![OnceLock::new(); if bounds.allows_all { 0 } else { bounds.roots.len() }];
        Self { bounds, stop, locks, guards, is_approved: false, inner_disk: Cell::new(None) }
    }

    /// The path as the agent sees it.
    pub fn shown(&self, place: &Place) -> String {
        self.bounds.roots[place.root].shown(&place.path)
    }

    pub fn guards(&self, root: usize) -> Option<&Arc<Guards>> {
        Some(self.guards.get(root)?.get_or_init(|| self.bounds.guards(root)))
    }

    /// Refuses a place that is denied or hidden. The caller asks about each folder above it too.
    pub fn admit(&self, place: &Place, shape: Shape) -> Result<()> {
        self.check_deny(place, shape)?;
        let guards = self.guards(place.root).filter(|_| !names::is_reserved(place.name()));
        match guards.and_then(|guards| guards.hiding_in_visible_folder(&place.path, shape)) {
            Some(guard) => Err(Refusal::Guarded { guard, path: Some(self.shown(place)) }.into()),
            None => Ok(()),
        }
    }

    /// Whether an agent may know of this path, which is written as it sees it and need not be there.
    pub fn is_visible(&self, shown: &str, shape: Shape) -> bool {
        let (top, rest) = shown.split_once('/').unwrap_or((shown, ""));
        let in_root = |name: &str, path: &str| {
            self.bounds
                .roots
                .iter()
                .position(|root| root.name == name)
                .map(|root| Place { root, path: path.into() })
        };
        // A mount hides a folder of its name in the root, so either can be meant.
        let mut places = in_root(top, rest).into_iter().chain(in_root(".", shown)).peekable();
        places.peek().is_some()
            && !self.bounds.deny.covers(shown, shape)
            && places.all(|place| self.hiding(&place, shape).is_none())
    }

    /// Fails if any root has an ignore file that cannot be read.
    pub fn require_readable_guards(&self) -> Result<()> {
        let mut guards = (0..self.bounds.roots.len()).filter_map(|root| self.guards(root));
        Ok(guards.try_for_each(|guards| guards.require_readable())?)
    }

    /// The guard that hides this place or a folder above it.
    pub fn hiding(&self, place: &Place, shape: Shape) -> Option<Guard> {
        self.guards(place.root)?.hiding(&place.path, shape)
    }

    /// The guard that protects this place or a folder above it from change.
    pub fn protecting(&self, place: &Place, shape: Shape) -> Option<Guard> {
        let guard = self.guards(place.root)?.protecting(&place.path, shape);
        guard.filter(|guard| !(self.is_approved && guard.yields_to_approval()))
    }

    /// Refuses a name that the system, or some program, would take for another than the patterns do.
    pub fn check_name(name: &str) -> Result<()> {
        sys::paths::why_unusable(name)
            .map_or(Ok(()), |why| Err(Refusal::Name { name: bounded(name), why }.into()))
    }

    /// Refuses an unusable name, a history's folder, and a place that a deny pattern matches.
    pub fn check_deny(&self, place: &Place, shape: Shape) -> Result<()> {
        let deny = &self.bounds.deny;
        let name = place.name();
        Self::check_name(name)?;
        if names::is_history(name) {
            return Err(Refusal::Denied.into());
        }
        // A pattern such as `.*` must not stop every write. The real name is checked at the rename.
        if deny.is_empty() || names::is_reserved(name) || !deny.matches(&self.shown(place), shape) {
            return Ok(());
        }
        Err(Refusal::Denied.into())
    }

    /// Whether an entry of `folder` can be denied or hidden only if it has the name of a secret.
    pub fn is_ordinary_folder(&self, folder: &Place) -> bool {
        self.bounds.deny.is_empty()
            && self.guards(folder.root).is_none_or(|guards| guards.is_ordinary_folder(&folder.path))
    }

    /// `is_ordinary` is what [`Self::is_ordinary_folder`] says of `folder`. It spares most entries the full check.
    pub fn may_list(&self, folder: &Folder, is_ordinary: bool, name: &str, shape: Shape) -> Result<bool> {
        if names::is_reserved(name) || names::is_history(name) {
            return Ok(false);
        }
        let is_plain = is_ordinary && !Guards::may_name_secret(name);
        Ok(is_plain || self.admit(&folder.place()?.join(name), shape).is_ok())
    }

    /// Whether a deny-write pattern matches this place or a folder above it.
    pub fn is_write_denied(&self, place: &Place, kind: Kind) -> bool {
        self.is_covered(&self.bounds.deny_write, place, kind)
    }

    /// Whether a change here has yet to be approved, because of an `ask` pattern.
    pub fn must_ask(&self, place: &Place, kind: Kind) -> bool {
        !self.is_approved && self.is_covered(&self.bounds.ask, place, kind)
    }

    fn is_covered(&self, patterns: &Patterns, place: &Place, kind: Kind) -> bool {
        // A link above a match decides which file has the matching name.
        if kind == Kind::Link && patterns.is_above_match(&self.shown(place)) {
            return true;
        }
        // The root has no name that a pattern could match.
        let is_top = place.path.is_empty() && self.bounds.roots[place.root].name == ".";
        !patterns.is_empty() && !is_top && patterns.covers(&self.shown(place), kind.into())
    }

    /// The length is that of a path from its root, so that no chain of open folders or links adds to it.
    pub fn check_length(&self, length: usize) -> Result<()> {
        Ok(Limit::check("pathLength", length as u64, self.bounds.limits.path_length as u64)?)
    }

    /// What has `name` in `folder` of the root `root`, whichever machine changed it last.
    pub fn stat_at(&self, root: usize, folder: &File, name: &str) -> io::Result<Option<Stat>> {
        self.caches(root).refresh(folder, name);
        sys::stat_at(folder, name)
    }

    fn caches(&self, root: usize) -> Disk {
        let folder = &self.bounds.roots[root].folder;
        // Even on this machine alone, FUSE keeps a renamed file under its other spellings for a while.
        self.inner_disk
            .get()
            .unwrap_or_else(|| if self.locks.is_some() { folder.disk } else { folder.caches() })
    }

    /// A call that writes waits here for any other that has the folder `id` at `place` as its root.
    pub(super) fn take_turn_in(&self, place: &Place, parent: &File, name: &str, id: Id) -> Result<()> {
        let root = &self.bounds.roots[place.root];
        let Some(locks) = self.locks.as_ref().filter(|_| root.writable) else {
            return Ok(());
        };
        // An undo has no deadline, but must not wait for ever.
        let stop = self.stop.at_most(self.bounds.limits.timeout);
        stop.check()?;
        if id.device != root.folder.id.device
            && let disk @ (Disk::Fuse | Disk::Network) = Disk::of(&sys::open_to_pass(parent, name)?)
        {
            self.inner_disk.set(Some(disk));
        }
        locks.enter(&root.folder, parent, name, id, self.caches(place.root), &stop).map_err(|limit| {
            let folder = self.shown(place);
            Limit::new(format!("another program keeps the folder {folder:?} locked, so {}", limit.cause))
                .into()
        })
    }
}
