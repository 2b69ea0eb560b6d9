//! Listing, globbing and searching. Each hands its results to a sink that can stop it, and then
//! returns the position of the result that the sink did not take.

mod carriage_return;
mod children;
mod covered;
mod documents;
mod filter;
mod grep;
mod ignores;
pub mod index;
mod list;
mod literals;
mod matcher;
mod near;
mod pattern;
mod query;
mod repository;
mod search;
mod segment;
mod sieve;
mod skipped;
mod walk;

use serde::{Deserialize, Serialize};

pub use rootbound_kit::readings;

pub use covered::Covered;
pub use documents::{Document, DocumentText, Documents, Supply};
pub use grep::{Progress, grep, grep_on, other_reading, tree_search};
pub use list::{Globs, glob, list};
pub use matcher::{Matcher, lines_around};
pub use near::near_misses;
pub use query::{Hit, Query, Report};
pub use search::MAX_LINE;
pub use segment::{End, Segment};
pub use skipped::{Reason, Skipped};
pub use walk::{Flow, Found, Scope, walk};

/// A path relative to where the walk began, and for a search, a place within that file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Position(String, Option<search::Resume>);

/// How a page of results ended.
pub struct Outcome {
    pub next: Option<Position>,
    pub skipped: Skipped,
    /// How many results there are in all, where that is known without finding them.
    pub total: Option<usize>,
}
