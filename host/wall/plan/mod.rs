//! From steps to the changes that the engine may make. Every rule is asked here, and nothing is changed, so a plan
//! is also the dry run.

mod cost;
mod files;
mod locate;
mod transfers;

use std::collections::{BTreeMap, HashMap};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

pub use self::cost::Cost;
use super::bounds::Shape;
use super::fault::{Refusal, Result};
use super::resolve::{Entry, Resolver, View};
use super::rules::{self, DenyWrite, ENTRY_COST, Hidden};
use super::session::Session;
use super::step::{Action, Author, Expected, Removal, Step};
use crate::commit::{Access, Change, Content, New, Place, StepId, Transaction, Version, Work};
use crate::sys::{self, Kind};

pub struct Plan<'a> {
    pub resolver: &'a mut Resolver,
    pub author: Author,
    pub deny_write: &'a DenyWrite,
    /// The session whose stale rewrites are refused.
    pub session: Option<&'a Session>,
    pub transaction: &'a mut Transaction,
    pub planned: Planned,
}

#[derive(Default)]
pub struct Planned {
    pub changes: Vec<Change>,
    /// For each change, the number of its step.
    pub steps: Vec<usize>,
    pub cost: Cost,
    pub hidden: Hidden,
    /// How many hidden files the copies leave out.
    pub left_out: u64,
    /// How many files cannot be replaced, and are rewritten in place.
    pub rewritten: usize,
    /// What the changes leave at each place.
    states: HashMap<Place, State>,
    /// The same places, as a disk that ignores case has them.
    folded: BTreeMap<Place, State>,
    reverts: Vec<StepId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Removed,
    NewFolder,
    /// No later step may build on it.
    Other,
}

impl Plan<'_> {
    /// `content` is what a step that writes a file gives it.
    pub fn add(&mut self, number: usize, step: &Step, content: Content) -> Result<()> {
        self.view().stop.check()?;
        self.planned.reverts.clone_from(&step.reverts);
        match &step.action {
            Action::Put { like, widest, modified } => {
                self.put(step, content, like.as_ref(), *widest, *modified)
            }
            Action::Append => self.append(step, content),
            Action::MakeFolder { widest } => {
                let entry = self.target(step, Shape::Folder)?;
                self.make_folder(&entry, Access::Inherit(*widest))
            }
            Action::Remove(what) => self.remove(step, *what),
            Action::Rename { from } => self.rename(step, from),
            Action::Copy { from, is_move } => self.copy(step, from, *is_move),
            Action::SetTimes { accessed, modified } => self.set_times(step, *accessed, *modified),
            Action::Restore(restored) => self.restore(step, restored, content),
        }?;
        self.planned.steps.resize(self.planned.changes.len(), number);
        Ok(())
    }

    /// Forgets the changes of a step that has failed. Returns whether any others are left.
    pub fn drop_unfinished_step(&mut self) -> bool {
        self.planned.changes.truncate(self.planned.steps.len());
        !self.planned.changes.is_empty()
    }

    fn view(&self) -> &View {
        self.resolver.view()
    }

    /// Refuses a step whose author took something else to be at `entry`.
    fn compare(&self, step: &Step, entry: &Entry) -> Result<()> {
        // An undo may come back to what it has put there itself.
        let file = entry.stat().filter(|stat| stat.kind == Kind::File && self.author == Author::Undo);
        let is_as_left = || {
            file.is_none_or(|stat| self.transaction.left_at(entry.place()).is_none_or(|own| own.fits(stat)))
        };
        if step.old.fits(entry.stat()) && (!matches!(step.old, Expected::Anything) || is_as_left()) {
            return Ok(());
        }
        Err(Refusal::Changed(self.view().shown(entry.place())).into())
    }

    /// Refuses to replace a file whole, from no version of it, if the session has seen another version than this.
    fn require_fresh(&self, step: &Step, entry: &Entry) -> Result<()> {
        let (Expected::Anything, Some(session), Some(stat)) = (step.old, self.session, entry.stat()) else {
            return Ok(());
        };
        if session.is_stale(entry.place(), stat) {
            return Err(Refusal::Stale(self.view().shown(entry.place())).into());
        }
        Ok(())
    }

    /// Permits a `kind` of thing to be made at `entry`, where nothing is.
    fn permit_new(&self, entry: &Entry, kind: Kind) -> Result<()> {
        if self.author == Author::Guest {
            rules::check_reach(self.view(), entry.place(), kind)?;
        }
        self.deny_write.check(self.view(), entry, kind)?;
        if sys::paths::is_short_name(entry.folder(), entry.name()) {
            return Err(
                Refusal::Name { name: entry.name().into(), why: "is the short form of another" }.into()
            );
        }
        Ok(sys::require_writable(entry.folder(), ".")?)
    }

    fn make_folder(&mut self, entry: &Entry, access: Access) -> Result<()> {
        if entry.stat().is_some() {
            return Err(ErrorCode::Exist.into());
        }
        self.permit_new(entry, Kind::Folder)?;
        self.planned.cost.add(entry, 0);
        self.push_new(entry, New::Folder(access));
        Ok(())
    }

    fn remove(&mut self, step: &Step, what: Removal) -> Result<()> {
        let entry = match what {
            Removal::Tree => self.locate_tree(&step.at)?,
            Removal::File | Removal::EmptyFolder => self.locate(&step.at, Shape::Either, false)?,
        };
        self.compare(step, &entry)?;
        self.remove_entry(&entry, what)
    }

    fn remove_entry(&mut self, entry: &Entry, what: Removal) -> Result<()> {
        let stat = entry.own_stat()?;
        self.deny_write.check(self.view(), entry, stat.kind)?;
        let mut version = Version::of(stat);
        let mut freed = rules::cost(stat);
        match (what, stat.kind == Kind::Folder) {
            (Removal::File, true) => return Err(ErrorCode::IsDirectory.into()),
            (Removal::EmptyFolder | Removal::Tree, false) => return Err(ErrorCode::NotDirectory.into()),
            (Removal::File, false) => sys::require_removable(entry.folder(), entry.name(), stat)?,
            (Removal::EmptyFolder, true) => {
                self.require_empty(entry)?;
                sys::require_removable(entry.folder(), entry.name(), stat)?;
            }
            (Removal::Tree, true) => {
                self.require_untouched_inside(entry)?;
                let view = self.resolver.view();
                rules::check_removal(view, entry, &mut self.planned.hidden, |path, stat| {
                    version.add(path, stat);
                    freed = freed.saturating_add(rules::cost(stat));
                })?;
                self.planned.hidden.require_history(self.transaction.has_history())?;
            }
        }
        self.planned.cost.free(entry.place(), freed.max(ENTRY_COST));
        self.push(entry, Some(version), Work::Remove);
        Ok(())
    }

    fn push_new(&mut self, entry: &Entry, new: New) {
        let replaced = entry.stat().map(Version::of);
        self.push(entry, replaced, Work::Put { new, stage_in: entry.folder_place() });
    }

    fn push(&mut self, entry: &Entry, old: Option<Version>, work: Work) {
        let state = match &work {
            Work::Remove => State::Removed,
            Work::Put { new: New::Folder(_), .. } => State::NewFolder,
            _ => State::Other,
        };
        self.note(entry, state);
        let reverts = self.planned.reverts.clone();
        self.planned.changes.push(Change { place: entry.place().clone(), old, work, reverts });
    }

    fn note(&mut self, entry: &Entry, state: State) {
        self.transaction.folders.insert(entry.folder_place(), entry.folder());
        self.planned.states.insert(entry.place().clone(), state);
        self.planned.folded.insert(entry.place().folded(), state);
    }
}
