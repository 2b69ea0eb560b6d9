//! The history: for each call, what is needed to take its changes back. `docs/history.md` has the format.
//!
//! The engine tells [`Stores`] of each call before its point of no return. `undo` turns entries into steps for the
//! wall, and `review` into a log and a diff.

mod api;
mod contents;
mod entries;
mod model;
mod node;
mod recorder;
mod review;
mod steps;
mod store;
mod stores;
mod undo;

pub use self::api::{Conflict, FileDiff, HistoryEntry, HistoryError, Selection, Status, UndoOptions, Undone};
#[cfg(feature = "cli")]
pub(crate) use self::model::is_id;
pub use self::review::{Diff, Log};
pub(crate) use self::stores::Stores;
