//! The calls behind [`OwnFolder`](crate::sys::OwnFolder).

use std::fs::File;
use std::io;

use rustix::fs::{AtFlags, Mode, OFlags};

use super::permissions::is_private;
use super::read::open;

pub(in crate::sys) fn create(own: &File, name: &str) -> io::Result<File> {
    open(own, name, OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, Mode::RUSR | Mode::WUSR)
}

pub(in crate::sys) fn link(folder: &File, name: &str, own: &File, own_name: &str) -> io::Result<()> {
    // The file keeps its mode, so only the folder keeps others from it.
    if !is_private(own) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    Ok(rustix::fs::linkat(folder, name, own, own_name, AtFlags::empty())?)
}

pub(in crate::sys) fn replace(own: &File, old_name: &str, new_name: &str) -> io::Result<()> {
    Ok(rustix::fs::renameat(own, old_name, own, new_name)?)
}

pub(in crate::sys) fn remove(own: &File, name: &str) -> io::Result<()> {
    Ok(rustix::fs::unlinkat(own, name, AtFlags::empty())?)
}

/// A file in no folder. On Linux it is in memory, since the second wall allows no temporary folder.
pub fn anonymous_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    return Ok(rustix::fs::memfd_create("rootbound", rustix::fs::MemfdFlags::CLOEXEC)?.into());
    #[cfg(not(target_os = "linux"))]
    tempfile::tempfile()
}
