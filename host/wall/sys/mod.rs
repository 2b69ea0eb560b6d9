//! Every system call and every Unix type of the library, behind plain functions.
//!
//! A function that takes a folder and a name acts on that one name in that open folder. It follows
//! no link and does not block on a pipe.

pub mod change;
mod disk;
mod errors;
pub mod lock;
mod own;
mod read;
mod sharing;
pub mod start;
mod stat;
mod walk;

pub use self::disk::{can_sync_disk, may_remove};
pub use self::errors::error_code;
pub use self::own::{OwnFolder, Reserve};
pub use self::read::{
    ACCESS_LIST, attribute, attribute_names, has_access_list, may_write, names, open_file, open_folder,
    open_to_pass, read_at, read_link, section,
};
pub use self::sharing::Disk;
pub use self::stat::{Id, Kind, NewTime, Stat, Time, stat, stat_at, stat_path};
pub use self::walk::{Flow, Unreadable, walk};
