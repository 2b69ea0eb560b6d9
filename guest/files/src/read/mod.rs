//! Reading one file.

mod details;
pub mod lines;
mod pages;

pub use details::{hash, inspect, require_hash};
pub use pages::{Position, Range, Reading, TextPage, read};
