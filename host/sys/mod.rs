//! The platform: every system call and every system type of the library, behind plain functions. `unix/` and
//! `windows/` have the same ones.
//!
//! A function that takes a folder and a name acts on that one name in that open folder. It follows
//! no link and does not block on a pipe.
//!
//! The calls that change a root are those of `changing.rs`. That file is a private module of `commit`, so no other
//! code can make them.

#[cfg(not(any(unix, windows)))]
compile_error!("Rootbound's host needs Unix or Windows. The components themselves run in any WASI host.");

mod own;
mod permissions;
#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod platform;
mod stat;
mod walk;

pub use self::own::OwnFolder;
pub use self::permissions::{Attributes, Permissions, may_write};
pub use self::platform::*;
pub use self::stat::{Disk, Id, Identity, Kind, Stat, Time};
pub use self::walk::{Flow, Unreadable, walk};

/// Whether people and models spell paths with drive letters and backslashes.
pub const HAS_WINDOWS_PATHS: bool = cfg!(windows);
/// Whether the system finds its way out of a trap in compiled code by unwind tables.
pub const NEEDS_UNWIND_TABLES: bool = cfg!(windows);
/// Whether a used memory can be reset in place, without which a pool of instances saves nothing.
pub const CAN_RESET_MEMORY: bool = cfg!(unix);
/// Whether a [`Stat`] tells if a replacement could keep the file's owner and all that protects it.
pub const STAT_SHOWS_OWNER: bool = cfg!(unix);
/// Whether an open file can keep itself from being replaced, and keeps the folders above it from being renamed.
pub const OPEN_FILES_BLOCK_RENAMES: bool = cfg!(windows);
