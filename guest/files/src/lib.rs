//! The files component: the typed interfaces and the agent's tools. It reads through `wasi:filesystem`, and
//! changes through `rootbound:files/changes`.
//!
//! Nothing here confines. The `fs` module picks a preopen and hands the rest of the path to
//! the runtime, which refuses to leave it.

mod change;
mod exports;
mod find;
mod fs;
mod memo;
mod patch;
mod read;
mod text;
mod tools;
mod wit;

pub use tools::definitions;

/// The parsers that `tests/fuzz` drives.
#[cfg(fuzzing)]
pub mod parsers {
    pub use crate::find::{index, readings};
    pub use crate::fs::spelling;
    pub use crate::patch::try_on_text;
}
