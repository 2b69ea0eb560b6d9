//! Reading the entries of a grant's histories, newest first.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use super::model::{Header, Location, State, Step, StepId};
use super::store::{Marker, Store, Trouble};
use super::stores::Stores;
use crate::history::{HistoryError, Status};
use crate::wall::bounds::Bounds;
use crate::wall::resolve::Place;

type Result<T> = std::result::Result<T, HistoryError>;

/// It takes no lock, and has connections of its own.
pub struct Journal {
    bounds: Arc<Bounds>,
    sources: Vec<Source>,
    /// The steps that the undos read so far have taken back. An undo is newer than what it undoes, so
    /// no entry is ever changed to say so.
    undone: HashSet<StepId>,
    /// The time of the newest entry that has been removed for its age or size.
    pub pruned_until: Option<SystemTime>,
}

struct Source {
    root: usize,
    store: Rc<Store>,
    /// The newest entry that has not been given out.
    next: Option<Header>,
}

pub struct Recorded {
    pub header: Header,
    pub standing: Standing,
    pub store: Rc<Store>,
    /// The root whose history this was found in.
    pub root: usize,
    pub bounds: Arc<Bounds>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Ended,
    /// It is running, or was killed and its root has not been locked since.
    Unfinished,
    /// The call went on after the history had failed.
    Incomplete,
    /// Its steps are in the history of a root that this grant lacks.
    Elsewhere,
}

impl Journal {
    pub fn open(stores: &Stores, bounds: &Arc<Bounds>) -> Result<Self> {
        let mut sources = Vec::new();
        let mut pruned_until = None;
        for root in 0..bounds.roots.len() {
            let failed = |trouble: Trouble| HistoryError::Unavailable(trouble.about(stores.path(root)));
            let Some(store) = Store::open(stores.path(root)).map_err(failed)? else { continue };
            let next = store.newest_before(i64::MAX).map_err(failed)?;
            pruned_until = pruned_until.max(store.pruned_until().map_err(failed)?);
            sources.push(Source { root, store: store.into(), next });
        }
        Ok(Self { bounds: bounds.clone(), sources, undone: HashSet::new(), pruned_until })
    }

    pub fn find(&self, id: &str) -> Result<Option<Header>> {
        let found =
            self.sources.iter().map(|source| source.store.find(id).map_err(unavailable(&source.store)));
        found.filter_map(Result::transpose).next().transpose()
    }

    /// When a change last went unrecorded.
    pub fn last_missed(&self) -> Option<SystemTime> {
        self.sources.iter().filter_map(|source| source.store.marked_time(Marker::Missed)).max()
    }

    /// This is known for the entries that have been read.
    pub fn is_undone(&self, entry: &Recorded, step: &Step) -> bool {
        self.undone.contains(&entry.step_id(step))
    }

    pub fn next(&mut self) -> Result<Option<Recorded>> {
        loop {
            let sequence = |source: &&mut Source| source.next.as_ref().map(|header| header.sequence);
            let Some(source) = self.sources.iter_mut().max_by_key(sequence) else { return Ok(None) };
            let Some(header) = source.next.take() else { return Ok(None) };
            let (root, store) = (source.root, source.store.clone());
            source.next = store.newest_before(header.sequence).map_err(unavailable(&store))?;

            let is_marked = |marker| store.marked_id(marker).is_some_and(|id| id == header.id);
            let standing = match &header.home {
                Some(home) if root_with_path(&self.bounds, home).is_some() => continue,
                Some(_) => Standing::Elsewhere,
                None if header.state != State::Open => Standing::Ended,
                None if is_marked(Marker::Running) || is_marked(Marker::TakenBack) => Standing::Unfinished,
                None => Standing::Incomplete,
            };
            let entry = Recorded { header, standing, store, root, bounds: self.bounds.clone() };
            if entry.header.caller.is_undo && standing != Standing::Unfinished {
                for step in entry.steps()? {
                    if !self.is_undone(&entry, &step) {
                        self.undone.extend(step.reverts);
                    }
                }
            }
            return Ok(Some(entry));
        }
    }
}

impl Recorded {
    /// Oldest first.
    pub fn steps(&self) -> Result<Vec<Step>> {
        self.store.steps(self.header.sequence).map_err(unavailable(&self.store))
    }

    pub fn status(&self) -> Status {
        match (self.standing, self.header.state) {
            (Standing::Elsewhere, _) => Status::Elsewhere,
            (Standing::Unfinished, _) => Status::Unfinished,
            (Standing::Incomplete, _) | (_, State::Open) => Status::Incomplete,
            (Standing::Ended, State::Done) => Status::Done,
            (Standing::Ended, State::Failed) => Status::Failed,
            (Standing::Ended, State::CutShort) => Status::CutShort,
        }
    }

    pub fn step_id(&self, step: &Step) -> StepId {
        StepId { entry: self.header.id.clone(), position: step.position }
    }

    /// Returns `None` if it is in a root that this grant lacks.
    pub fn place(&self, location: &Location) -> Option<Place> {
        let root =
            location.root.as_ref().map_or(Some(self.root), |real| root_with_path(&self.bounds, real))?;
        Some(Place { root, path: location.path.clone() })
    }

    /// The path as the agent sees it, or else as the system does.
    pub fn shown(&self, location: &Location) -> String {
        match self.place(location) {
            Some(place) => self.bounds.roots[place.root].shown(&place.path),
            None => format!("{}/{}", location.root.as_deref().unwrap_or_default(), location.path),
        }
    }
}

pub fn unavailable(store: &Store) -> impl Fn(Trouble) -> HistoryError {
    |trouble| HistoryError::Unavailable(trouble.about(&store.path))
}

fn root_with_path(bounds: &Bounds, key: &str) -> Option<usize> {
    bounds.roots.iter().position(|root| root.history_key.to_string_lossy() == key)
}
