//! The platform: every system call and every Unix type of the library, behind plain functions.
//!
//! A function that takes a folder and a name acts on that one name in that open folder. It follows
//! no link and does not block on a pipe.
//!
//! The calls that change a root are in `change.rs`, `attributes.rs` and `lock.rs`. Those files are private modules
//! of `commit`, so no other code can make them.

mod disk;
mod errors;
#[cfg(target_os = "macos")]
pub mod macos;
mod own;
mod permissions;
mod read;
mod sharing;
#[cfg(test)]
mod slow_drive;
pub mod start;
mod stat;
mod walk;

pub use self::disk::{
    Room, can_sync_disk, flush_drive, has_lasting_births, has_lasting_inodes, is_open_for_writing,
    needs_flush, open_file_limit, sync, sync_data, sync_disk, sync_to_drive,
};
pub use self::errors::{error_code, is_forbidden, is_unsupported};
pub use self::own::{OwnFolder, anonymous_file};
pub use self::permissions::{
    ACCESS_LIST, Attributes, Permissions, can_keep_owner, may_write, require_removable, require_writable,
    user,
};
pub use self::read::{
    attribute, attribute_names, names, open, open_file, open_folder, open_to_pass, read_at, read_link,
    section,
};
pub use self::sharing::Disk;
pub use self::stat::{Id, Identity, Kind, Stat, Time, stat, stat_at, stat_path};
pub use self::walk::{Flow, Unreadable, walk};
