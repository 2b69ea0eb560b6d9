//! The filesystem as an agent names it, and WASI's failures as an agent should hear them.

mod codes;
mod file;
mod names;
mod place;
pub mod spelling;
mod windows;

pub use file::{Contents, File, Stamp};
pub use names::{is_invisible, is_reserved, printable, printable_before_colon, skeleton};
pub use place::{Kind, Place, Root, Roots};

pub use crate::wit::wasi::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorStat, ErrorCode, OpenFlags, PathFlags,
};

/// Files and folders whose names start with this are unfinished writes, and never show in results.
pub const TEMP_PREFIX: &str = ".rootbound-tmp-";
