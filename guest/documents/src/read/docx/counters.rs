//! How far each list has counted, and the part of that which a bookmark keeps.
//!
//! A document can have hundreds of lists, and most end before the next few have begun. So a bookmark keeps
//! the tallies that were used last, and the lasting ones: those that the first page saw come back later.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::read::problem::{Outcome, Problem};

pub const LEVELS: usize = 9;
const MAX_RECENT: usize = 8;
/// With more than this, a cursor would be too long to copy, and every page starts at the beginning.
const MAX_LASTING: usize = 100;

/// Names a list or a scheme.
pub type Key = usize;
/// The last number on each level.
pub type Tally = [Option<u32>; LEVELS];

#[derive(Default)]
pub struct Counters {
    tallies: BTreeMap<Key, Tally>,
    /// The one that was used last is at the end.
    recent: Vec<Key>,
    lasting: BTreeSet<Key>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct CountersState {
    recent: Vec<Key>,
    lasting: Vec<Key>,
    /// Those of `recent`, then those of `lasting`, without their unused inner levels.
    tallies: Vec<Vec<Option<u32>>>,
}

impl Counters {
    pub fn resume(CountersState { recent, lasting, tallies }: CountersState) -> Outcome<Self> {
        if recent.len() > MAX_RECENT || lasting.len() > MAX_LASTING {
            return Err(Problem::BadCursor);
        }
        let whole = |counts: &Vec<_>| std::array::from_fn(|level| counts.get(level).copied().flatten());
        let tallies = recent.iter().chain(&lasting).copied().zip(tallies.iter().map(whole)).collect();
        Ok(Self { tallies, recent, lasting: lasting.into_iter().collect() })
    }

    pub fn tally(&mut self, key: Key) -> &mut Tally {
        if let Some(index) = self.recent.iter().position(|recent| *recent == key) {
            self.recent.remove(index);
        } else if self.tallies.contains_key(&key) {
            self.lasting.insert(key);
        }
        if self.recent.len() == MAX_RECENT {
            self.recent.remove(0);
        }
        self.recent.push(key);
        self.tallies.entry(key).or_default()
    }

    pub fn state(&self) -> CountersState {
        let used_levels = |key| {
            let mut counts = self.tallies.get(key).map_or(Vec::new(), |tally| tally.to_vec());
            while counts.pop_if(|count| count.is_none()).is_some() {}
            counts
        };
        let tallies = self.recent.iter().chain(&self.lasting).map(used_levels).collect();
        CountersState {
            recent: self.recent.clone(),
            lasting: self.lasting.iter().copied().collect(),
            tallies,
        }
    }

    /// After the whole document has been counted, this is the state to count it again from.
    pub fn beginning(&self) -> Option<CountersState> {
        let lasting: Vec<_> = self.lasting.iter().copied().collect();
        (lasting.len() <= MAX_LASTING).then(|| CountersState { lasting, ..CountersState::default() })
    }
}
