//! What the writable roots hold in the course of one call, as far as the call knows.

use std::collections::BTreeSet;

use crate::wall::lock::{Tallies, Tally};

#[derive(Clone)]
pub struct Usage {
    pub now: u64,
    pub quota: u64,
    /// The quota, or what the roots held if that was more: shrinking must stay possible.
    pub ceiling: u64,
    /// Whether this call has walked the roots itself. Nothing is refused on another call's word.
    pub is_counted: bool,
    /// What `now` started from.
    tallies: Tallies,
}

impl Usage {
    /// Returns `None` for roots that seem overfull, since a tally that is too high must not raise the ceiling.
    pub fn handed_over(quota: u64, tallies: Tallies) -> Option<Self> {
        let now = sum(&tallies);
        (now <= quota).then_some(Self { now, quota, ceiling: quota, is_counted: false, tallies })
    }

    /// The `tallies` hold what the call has changed since `earlier` began.
    pub fn counted(quota: u64, tallies: Tallies, earlier: Option<&Self>) -> Self {
        let now = sum(&tallies);
        let at_start = match earlier {
            Some(earlier) => now.saturating_add(sum(&earlier.tallies)).saturating_sub(earlier.now),
            None => now,
        };
        Self { now, quota, ceiling: quota.max(at_start), is_counted: true, tallies }
    }

    /// The tallies for the next call. If several roots have `changed`, the part of each is unknown.
    pub fn hand_over(self, changed: &BTreeSet<usize>) -> Tallies {
        let (changed, mut known): (Tallies, Tallies) =
            self.tallies.into_iter().partition(|(root, _)| changed.contains(root));
        if let [(root, tally)] = Vec::from_iter(changed)[..] {
            let bytes = self.now.saturating_sub(sum(&known));
            known.insert(root, Tally { bytes, ..tally });
        }
        known
    }
}

fn sum(tallies: &Tallies) -> u64 {
    tallies.values().fold(0, |sum, tally| sum.saturating_add(tally.bytes))
}
