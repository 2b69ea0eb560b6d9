//! The numbers that lists and headings have reached.
//!
//! A list can continue any earlier one, but a bookmark has room for the last few only. A walk that starts
//! from a bookmark and needs another has to count again from the start of the document.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How many keys a bookmark keeps.
const RECENT_KEYS: usize = 4;

/// How a later list refers to an earlier one. It is a checksum, to keep bookmarks short.
#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Key(u32);

#[derive(Default)]
pub struct Numbering {
    pub headings: Vec<u32>,
    ended: BTreeMap<Key, Vec<u32>>,
    /// The latest is the last.
    recent: Vec<Key>,
    /// Whether there can be earlier lists that are not in `ended`.
    is_partial: bool,
}

/// What a bookmark keeps of [`Numbering`].
#[derive(Deserialize, Serialize)]
pub struct NumberingState {
    headings: Vec<u32>,
    recent: Vec<(Key, Vec<u32>)>,
}

impl Key {
    pub fn of_id(id: &str) -> Self {
        Self(crc32fast::hash(id.as_bytes()))
    }

    /// Stands for the last list in the style that has this index.
    pub fn of_style(index: Option<usize>) -> Self {
        Self(index.map_or(0, |index| index as u32 + 1))
    }
}

impl Numbering {
    pub fn resumed(state: NumberingState) -> Self {
        Self {
            headings: state.headings,
            recent: state.recent.iter().map(|(key, _)| *key).collect(),
            ended: state.recent.into_iter().collect(),
            is_partial: true,
        }
    }

    pub fn state(&self) -> NumberingState {
        let recent = self.recent.iter().map(|key| (*key, self.counts(*key))).collect();
        NumberingState { headings: self.headings.clone(), recent }
    }

    pub fn may_have_forgotten(&self, key: Key) -> bool {
        self.is_partial && !self.ended.contains_key(&key)
    }

    /// Where the list with this key has ended.
    pub fn counts(&self, key: Key) -> Vec<u32> {
        self.ended.get(&key).cloned().unwrap_or_default()
    }

    pub fn end_list(&mut self, key: Key, counts: &[u32]) {
        self.ended.insert(key, counts.into());
        self.recent.retain(|other| *other != key);
        self.recent.push(key);
        self.recent.drain(..self.recent.len().saturating_sub(RECENT_KEYS));
    }
}
