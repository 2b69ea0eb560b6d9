//! Resolves a step's path in the tree as the earlier steps of its plan will leave it.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::{Plan, State};
use crate::commit::{Access, Place, names};
use crate::sys::{self, Kind, Permissions};
use crate::wall::bounds::Shape;
use crate::wall::fault::{Fault, Guard, Refusal, Result};
use crate::wall::resolve::{Entry, Links, Location};
use crate::wall::step::Step;

impl Plan<'_> {
    /// Where a step is to make something. The missing folders above it become changes too.
    pub(super) fn target(&mut self, step: &Step, shape: Shape) -> Result<Entry> {
        let entry = self.locate(&step.at, shape, true)?;
        self.compare(step, &entry).map(|()| entry)
    }

    /// Like [`Self::locate`], but it also finds a folder that only an ignore file hides, which may be deleted whole.
    pub(super) fn locate_tree(&mut self, at: &Location) -> Result<Entry> {
        match self.locate(at, Shape::Either, false) {
            Err(Fault::Refused(Refusal::Guarded { guard: Guard::Listed(_), .. })) => {
                let entry = self.resolver.resolve_listed_folder(&at.base, &at.path)?;
                self.require_independent(&entry)?;
                self.as_planned(entry)
            }
            located => located,
        }
    }

    /// An entry that the call may change. `shape` is what would be made there.
    pub(super) fn locate(&mut self, at: &Location, shape: Shape, makes_folders: bool) -> Result<Entry> {
        let (mut entry, rest) = self.nearest(at, shape)?;
        let mut names = rest.split('/').filter(|name| !matches!(*name, "" | ".")).peekable();
        let mut missing = Vec::new();
        while let Some(name) = names.next() {
            let below = self.resolver.descend(
                &entry,
                name,
                if names.peek().is_some() { Shape::Folder } else { shape },
            )?;
            match self.planned.states.get(entry.place()) {
                Some(State::NewFolder) => {}
                _ => missing.push(self.as_planned(entry)?),
            }
            entry = below;
        }
        if at.is_exact && *entry.place() != at.base.place()?.join(&at.path) {
            return Err(Refusal::Changed(self.view().shown(&at.base.place()?.join(&at.path))).into());
        }
        entry.add_aliases(&at.aliases);
        let entry = self.as_planned(entry)?;
        for folder in &missing {
            match folder.stat() {
                Some(stat) if stat.kind != Kind::Folder => return Err(ErrorCode::NotDirectory.into()),
                None if makes_folders => {
                    // The refusal then names the path that was asked for.
                    self.deny_write.check(
                        self.view(),
                        &entry,
                        if shape == Shape::Folder { Kind::Folder } else { Kind::File },
                    )?;
                    self.make_folder(folder, Access::Inherit(Permissions::OPEN))?;
                }
                _ => return Err(ErrorCode::NoEntry.into()),
            }
        }
        Ok(entry)
    }

    /// An entry that is only read.
    pub(super) fn source(&mut self, at: &Location) -> Result<Entry> {
        self.resolver.resolve(&at.base, &at.path, at.links, Shape::Either)
    }

    /// The last entry on the path whose folder is on disk and stays as it is, and the rest of the path.
    fn nearest<'p>(&mut self, at: &'p Location, shape: Shape) -> Result<(Entry, &'p str)> {
        let mut start = at.path.as_str();
        loop {
            let (links, shape) =
                if start.len() == at.path.len() { (at.links, shape) } else { (Links::Keep, Shape::Folder) };
            let resolved = self.resolver.resolve(&at.base, start, links, shape);
            let fault = match resolved.and_then(|entry| self.require_independent(&entry).map(|()| entry)) {
                Ok(entry) => return Ok((entry, &at.path[start.len()..])),
                Err(fault) => fault,
            };
            let may_be_made = matches!(
                fault,
                Fault::Failed(ErrorCode::NoEntry | ErrorCode::NotDirectory)
                    | Fault::Refused(Refusal::Overlaps)
            );
            start = start.trim_end_matches('/').rsplit_once('/').filter(|_| may_be_made).ok_or(fault)?.0;
        }
    }

    /// Refuses an entry that was found by way of something that the plan changes.
    fn require_independent(&self, entry: &Entry) -> Result<()> {
        let states = &self.planned.states;
        let above = |place: &Place| {
            std::iter::successors(Some(place.parent()), |folder| {
                (!folder.path.is_empty()).then(|| folder.parent())
            })
        };
        if !states.is_empty() && entry.places().flat_map(above).any(|folder| states.contains_key(&folder)) {
            return Err(Refusal::Overlaps.into());
        }
        Ok(())
    }

    /// A name that an earlier step frees is free. The runtime's own record of the preopen decides whether it may be
    /// changed, and no path does.
    fn as_planned(&self, entry: Entry) -> Result<Entry> {
        if !entry.is_in_writable_preopen() {
            return Err(ErrorCode::NotPermitted.into());
        }
        if names::is_reserved(entry.name()) {
            return Err(Refusal::Reserved.into());
        }
        match self.planned.states.get(entry.place()) {
            None => Ok(entry),
            Some(State::Removed) => Ok(entry.as_free()),
            Some(State::NewFolder | State::Other) => Err(Refusal::Overlaps.into()),
        }
    }

    /// A folder is judged by what it holds on disk, so no earlier step may have changed that.
    pub(super) fn require_untouched_inside(&self, folder: &Entry) -> Result<()> {
        match self.planned.folded.range(folder.place().folded().inside()).next() {
            Some(_) => Err(Refusal::Overlaps.into()),
            None => Ok(()),
        }
    }

    /// Refuses a folder that will hold anything once the earlier steps are made.
    pub(super) fn require_empty(&self, folder: &Entry) -> Result<()> {
        let is_gone = |name: &str| {
            names::is_ours(name)
                || self.planned.states.get(&folder.place().join(name)) == Some(&State::Removed)
        };
        if self
            .planned
            .folded
            .range(folder.place().folded().inside())
            .any(|(_, state)| *state != State::Removed)
        {
            return Err(Refusal::Overlaps.into());
        }
        for entry in sys::names(&sys::open_folder(folder.folder(), folder.name())?)? {
            if !is_gone(&entry?.0.to_string_lossy()) {
                return Err(ErrorCode::NotEmpty.into());
            }
        }
        Ok(())
    }
}
