//! Which version of each file a session has seen, so that it does not write over an edit that it has not.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::commit::{How, Place, Swap, Version};
use crate::sys::{Kind, Stat};

/// A session remembers at least this many files, and at most twice as many.
const GENERATION: usize = 10_000;
/// A call that changes more than this has shown the agent none of them, and must not push out what it has read.
const MAX_NEW_A_CALL: usize = 100;

pub struct Session {
    /// What the history knows it by.
    pub id: String,
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    newer: HashMap<Place, Version>,
    older: HashMap<Place, Version>,
}

impl Session {
    pub fn new(id: String) -> Self {
        Self { id, seen: Mutex::default() }
    }

    pub fn see(&self, files: impl IntoIterator<Item = (Place, Version)>) {
        let mut seen = self.seen();
        files.into_iter().for_each(|(place, version)| seen.insert(place, version));
    }

    pub fn is_stale(&self, place: &Place, stat: &Stat) -> bool {
        let seen = self.seen();
        let known = seen.newer.get(place).or_else(|| seen.older.get(place));
        known.is_some_and(|known| !known.has_content_of(&Version::of(stat)))
    }

    /// Notes the session's own changes. An edit of a file that was stale leaves it stale, since the agent still has
    /// not seen the rest. What it writes `unchecked` replaces whatever it knew.
    pub fn follow(&self, swaps: &[Swap], unchecked: &[Place]) {
        let mut seen = self.seen();
        unchecked.iter().for_each(|place| _ = seen.remove(place));
        for swap in swaps {
            let known = seen.remove(&swap.place);
            let is_stale = known.zip(swap.old).is_some_and(|(known, old)| !known.has_content_of(&old));
            let version = match (&swap.how, swap.new) {
                (How::Move(from), Some(moved)) if moved.kind == Kind::Folder => {
                    seen.move_folder(from, &swap.place);
                    None
                }
                (How::Move(from), _) => seen.remove(from),
                (_, None) => None,
                (_, Some(_)) if is_stale => known,
                (_, Some(new)) => Some(new).filter(|_| known.is_some() || swaps.len() <= MAX_NEW_A_CALL),
            };
            if let Some(version) = version.filter(|version| version.kind == Kind::File) {
                seen.insert(swap.place.clone(), version);
            }
        }
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Seen {
    fn insert(&mut self, place: Place, version: Version) {
        self.older.remove(&place);
        if self.newer.len() == GENERATION {
            self.older = std::mem::take(&mut self.newer);
        }
        self.newer.insert(place, version);
    }

    fn remove(&mut self, place: &Place) -> Option<Version> {
        self.newer.remove(place).or_else(|| self.older.remove(place))
    }

    fn move_folder(&mut self, from: &Place, to: &Place) {
        for files in [&mut self.newer, &mut self.older] {
            let moved: Vec<_> = files.extract_if(|place, _| place.below(from).is_some()).collect();
            files.extend(
                moved
                    .into_iter()
                    .map(|(place, version)| (to.join(place.below(from).unwrap_or(".")), version)),
            );
        }
    }
}
