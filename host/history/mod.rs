//! The history: for each call, what is needed to take its changes back. `docs/history.md` has the format.
//!
//! The engine tells [`Stores`] of each call before its point of no return. `undo` turns entries into steps for the
//! wall, and `review` into a log and a diff.

mod api;
pub(crate) mod catalog;
mod chunks;
mod contents;
mod entries;
mod expiry;
mod held;
mod keeper;
mod model;
mod node;
mod recorder;
mod review;
mod steps;
mod store;
mod stores;
pub(crate) mod tools;
mod undo;

pub use self::api::{
    Conflict, FileDiff, HistoryEntry, HistoryError, Overlap, Selection, Status, UndoOptions, Undone,
};
pub(crate) use self::held::GrantHolder;
pub(crate) use self::model::random_id;
pub use self::review::{Diff, Log};
pub(crate) use self::stores::Stores;
#[cfg(feature = "cli")]
pub(crate) use self::{expiry::expire_all, held::HeldStore, model::is_id, store::Store};
