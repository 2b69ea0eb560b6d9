//! File tools for AI agents that cannot leave their root.
//!
//! The tools are a WebAssembly component. A [`Runtime`] loads it once; a [`Sandbox`] runs it under
//! one [`Grant`], in a fresh instance for each call, with only the granted folders preopened.
//!
//! ```
//! use rootbound::{Code, Grant, Runtime};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let runtime = Runtime::new()?;
//! let sandbox = runtime.sandbox(Grant::new().root(folder.path()))?;
//!
//! sandbox.write("notes/today.md", "Hello")?;
//! let found = sandbox.call("grep", r#"{"pattern": "Hello"}"#)?;
//! assert_eq!(found.text, "notes/today.md:1:Hello\n");
//! assert_eq!(sandbox.read("../secret").unwrap_err().code(), Code::OutsideRoot);
//! # Ok(())
//! # }
//! ```

#![deny(missing_docs, unsafe_code)]

mod audit;
mod batch;
mod bindings;
mod cache;
mod commit;
mod component;
mod engine;
mod error;
mod grant;
mod history;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod internal;
mod path_change;
mod precompiled;
mod runtime;
mod sandbox;
mod stop;
mod sys;
mod tool;
mod tool_call;
mod typed;
mod wall;

pub use audit::AuditLog;
pub use batch::{Deleted, PatchedFile, ReplacedFile};
pub use component::Component;
pub use error::{Code, Error, SetupError};
pub use grant::{Grant, History, Limits};
pub use history::{
    Conflict, Diff, FileDiff, HistoryEntry, HistoryError, Log, Overlap, Selection, Status, UndoOptions,
    Undone,
};
pub use path_change::{Action, Lines, PathChange};
pub use runtime::{Runtime, RuntimeBuilder};
pub use sandbox::{Root, Sandbox};
pub use tool::{Attachment, Output, Tool};
pub use typed::{Entry, Kind, Line, Metadata, Noted};
