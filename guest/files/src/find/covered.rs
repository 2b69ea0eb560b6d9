//! What the search for one page has been through, apart from its hits.

use serde::{Deserialize, Serialize};

use super::{Skipped, walk};

/// How many bytes one call searches before it returns a cursor instead.
pub const BUDGET: u64 = 256 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Covered {
    pub(super) bytes: u64,
    pub(super) entries: u64,
    pub skipped: Skipped,
    /// The first file in which a guessed encoding may have mattered, and that encoding.
    pub(super) guessed: Option<(String, String)>,
    pub(super) has_selected_a_file: bool,
}

impl Covered {
    /// How much of a page's budget it has taken, from 0 to 1.
    pub fn share_of_budget(&self) -> f32 {
        (self.bytes as f32 / BUDGET as f32).max(self.entries as f32 / walk::BUDGET as f32)
    }

    /// Whether one search would have come through both without running out of budget.
    pub fn has_budget_for(&self, later: &Self) -> bool {
        self.bytes.saturating_add(later.bytes) < BUDGET
            && self.entries.saturating_add(later.entries) <= walk::BUDGET
    }

    pub fn add(&mut self, later: Self) {
        self.bytes = self.bytes.saturating_add(later.bytes);
        self.entries = self.entries.saturating_add(later.entries);
        self.skipped.merge(later.skipped);
        self.guessed = self.guessed.take().or(later.guessed);
        self.has_selected_a_file |= later.has_selected_a_file;
    }
}
