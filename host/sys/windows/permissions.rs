//! What the system will let this user, and others, do with a file.

use std::fs::File;
use std::io::{self, ErrorKind};

use windows_sys::Win32::Storage::FileSystem::{DELETE, FILE_WRITE_DATA};

use super::descriptor::{self, Descriptor};
use super::open::{Name, open_at};
use crate::sys::{Disk, Permissions, Stat};

impl Permissions {
    /// A copy inherits from its folder, unless the source keeps someone out by a list of its own. It is then private.
    pub fn of(file: &File, stat: &Stat) -> Self {
        let is_open = Descriptor::of(file).is_ok_and(|descriptor| !descriptor.is_restricted());
        Self { mode: stat.mode & if is_open { 0o777 } else { 0o700 }, group: None }
    }

    /// The mode to make something with that gets these permissions once it is filled. Only its making has it inherit.
    pub fn mode_until_filled(self) -> u32 {
        self.mode_for_new()
    }
}

/// Whether only this user and the administrators may read or write `file`.
pub fn is_private(file: &File) -> bool {
    Descriptor::of(file).is_ok_and(|descriptor| descriptor.is_private(Disk::of(file)))
}

/// A number that tells users apart.
pub fn user() -> u32 {
    crc32fast::hash(descriptor::user().unwrap_or_default())
}

/// Only the attempt shows that, and a file is rewritten in place if it fails.
pub fn can_keep_owner(_folder: &File, _file: &Stat) -> bool {
    true
}

/// Fails as a write to what has `name` in `folder` would for its permissions or its disk.
pub fn require_writable(folder: &File, name: &str) -> io::Result<()> {
    require(folder, &name, FILE_WRITE_DATA)
}

/// Fails as removing or replacing what has `name` in `folder` would. Both give it another name there first.
pub fn require_removable(folder: &File, name: impl Name, _found: &Stat) -> io::Result<()> {
    require_writable(folder, ".")?;
    require(folder, &name, DELETE)
}

fn require(folder: &File, name: &impl Name, access: u32) -> io::Result<()> {
    match open_at(folder, name, access, 0) {
        Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => {
            Err(error)
        }
        _ => Ok(()),
    }
}
