//! Linux and macOS.

mod disk;
mod errors;
#[cfg(target_os = "macos")]
pub mod macos;
pub(super) mod own;
pub mod paths;
mod permissions;
mod read;
mod sharing;
#[cfg(test)]
mod slow_drive;
pub mod start;
mod stat;

use std::fs::File;
use std::io;
use std::sync::Arc;

pub use self::disk::*;
pub use self::errors::*;
pub use self::own::anonymous_file;
pub use self::permissions::*;
pub use self::read::*;
pub use self::stat::*;
use super::Disk;

/// No program can keep others from opening a file.
pub fn is_held_open(_: &io::Error) -> bool {
    false
}

/// The folder that the runtime has opened, which serves as it is.
pub fn adopt_folder(folder: Arc<File>) -> io::Result<Arc<File>> {
    Ok(folder)
}

pub(super) fn interrupted() -> io::Error {
    rustix::io::Errno::INTR.into()
}
