//! Windows. Names are opened through the native API, relative to an open folder, so none of Win32's rewriting of paths
//! applies to them.
//!
//! wasmtime-wasi and cap-primitives open that way too, but they rename, link and remove by joined paths. They keep such
//! a path valid by opening folders without `FILE_SHARE_DELETE`, which would block the renames of the engine.

mod descriptor;
mod disk;
mod entries;
mod errors;
mod nt;
mod open;
pub(super) mod own;
pub mod paths;
mod permissions;
mod read;
pub mod start;
mod stat;

pub use self::disk::*;
pub use self::errors::*;
pub use self::own::anonymous_file;
pub use self::permissions::*;
pub use self::read::*;
pub use self::stat::*;

/// What the modules of `changing.rs` are built from.
pub mod raw {
    pub use super::descriptor::Descriptor;
    pub use super::entries::{create, link, remove, rename, replace};
    pub use super::errors::patiently;
    pub use super::nt::{Mutex, control, number, query, set, set_security, try_lock_byte, unlock_byte};
    pub use super::open::{Name, open_at, open_content, open_stream, reopen};
}
