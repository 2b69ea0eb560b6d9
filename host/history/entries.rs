//! Reading the entries of a grant's histories, newest first.

use std::collections::HashSet;
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use super::api::{HistoryError, Status};
use super::model::{Header, Location, State, Step};
use super::store::{Store, Trouble};
use super::stores::Stores;
use crate::commit::{Place, StepId};
use crate::wall::Bounds;

type Result<T> = std::result::Result<T, HistoryError>;

/// It takes no lock, and has connections of its own.
pub struct Entries {
    stores: Arc<Stores>,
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
    /// The sequence of the oldest that will be.
    last: i64,
}

pub struct Recorded {
    pub header: Header,
    pub store: Rc<Store>,
    /// The root whose history this was found in.
    pub root: usize,
    stores: Arc<Stores>,
    bounds: Arc<Bounds>,
}

impl Entries {
    pub fn open(stores: &Arc<Stores>, bounds: &Arc<Bounds>) -> Result<Self> {
        let mut sources = Vec::new();
        let mut pruned_until = None;
        for root in 0..bounds.roots.len() {
            let failed = |trouble: Trouble| HistoryError::Unavailable(trouble.about(stores.path(root)));
            let Some(store) = Store::open(stores.path(root)).map_err(failed)? else { continue };
            let next = store.newest_before(i64::MAX).map_err(failed)?;
            pruned_until = pruned_until.max(store.pruned_until().map_err(failed)?);
            sources.push(Source { root, store: store.into(), next, last: i64::MIN });
        }
        Ok(Self {
            stores: stores.clone(),
            bounds: bounds.clone(),
            sources,
            undone: HashSet::new(),
            pruned_until,
        })
    }

    pub fn stores(&self) -> Vec<(usize, Rc<Store>)> {
        self.sources.iter().map(|source| (source.root, source.store.clone())).collect()
    }

    /// `last` gives the sequence of the oldest entry that is wanted of each root.
    pub fn end_at(&mut self, last: impl Fn(usize) -> i64) {
        self.sources.iter_mut().for_each(|source| source.last = last(source.root));
    }

    pub fn find(&self, id: &str) -> Result<Option<Header>> {
        let found =
            self.sources.iter().map(|source| source.store.find(id).map_err(unavailable(&source.store)));
        found.filter_map(Result::transpose).next().transpose()
    }

    /// When a change last went unrecorded.
    pub fn last_missed(&self) -> Option<SystemTime> {
        self.sources.iter().filter_map(|source| source.store.last_missed()).max()
    }

    /// This is known for the entries that have been read.
    pub fn is_undone(&self, entry: &Recorded, step: &Step) -> bool {
        self.undone.contains(&entry.step_id(step))
    }

    /// The time of the entry that comes next.
    pub fn next_time(&self) -> Option<SystemTime> {
        self.sources.iter().filter_map(|source| Some(source.next.as_ref()?.system_time())).max()
    }

    pub fn next(&mut self) -> Result<Option<Recorded>> {
        loop {
            let sequence = |source: &&mut Source| {
                source.next.as_ref().map(|header| header.sequence).filter(|next| *next >= source.last)
            };
            let Some(source) = self.sources.iter_mut().max_by_key(sequence) else { return Ok(None) };
            let Some(header) = source.next.take().filter(|next| next.sequence >= source.last) else {
                return Ok(None);
            };
            let (root, store) = (source.root, source.store.clone());
            source.next = store.newest_before(header.sequence).map_err(unavailable(&store))?;

            if header.home.as_ref().is_some_and(|home| self.stores.root_with_key(home).is_some()) {
                continue;
            }
            let entry =
                Recorded { header, store, root, stores: self.stores.clone(), bounds: self.bounds.clone() };
            if entry.header.caller.is_undo && entry.status() != Status::Unfinished {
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
        match self.header.state {
            _ if self.header.home.is_some() => Status::Elsewhere,
            State::Open if self.store.is_running(&self.header.id) => Status::Unfinished,
            State::Open => Status::Incomplete,
            State::Done => Status::Done,
            State::Failed => Status::Failed,
            State::CutShort => Status::CutShort,
        }
    }

    pub fn step_id(&self, step: &Step) -> StepId {
        StepId { entry: self.header.id.clone(), position: step.position }
    }

    /// Returns `None` if it is in a root that this grant lacks.
    pub fn place(&self, location: &Location) -> Option<Place> {
        let root = location.root.as_ref().map_or(Some(self.root), |key| self.stores.root_with_key(key))?;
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
