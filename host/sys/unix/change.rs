//! The calls that change a root. This is a private module of `commit`.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use rustix::fs::{AtFlags, Mode, OFlags, RawMode, RenameFlags};
use rustix::io::Errno;
use rustix::path::Arg;

use crate::sys::{self, Attributes, Kind};

/// The umask, or the folder's default access list, narrows `mode`.
pub fn create_file(folder: &File, name: &str, mode: u32) -> io::Result<File> {
    let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL;
    sys::open(folder, name, flags, Mode::from_raw_mode(mode as RawMode & 0o666))
}

pub fn create_private_file(folder: &File, name: &str) -> io::Result<File> {
    create_file(folder, name, 0o600)
}

pub fn open_for_writing(folder: &File, name: &str) -> io::Result<File> {
    sys::open(folder, name, OFlags::RDWR, Mode::empty())
}

/// Each write then goes to the end, so that it overwrites nothing that another program has added.
pub fn open_for_appending(folder: &File, name: &str) -> io::Result<File> {
    sys::open(folder, name, OFlags::WRONLY | OFlags::APPEND, Mode::empty())
}

pub fn make_folder(folder: &File, name: &str, mode: u32) -> io::Result<File> {
    rustix::fs::mkdirat(folder, name, Mode::from_raw_mode(mode as RawMode))?;
    sys::open_folder(folder, name)
}

pub fn make_link(folder: &File, name: &str, target: &[u8], _: &Attributes) -> io::Result<()> {
    Ok(rustix::fs::symlinkat(target, folder, name)?)
}

pub fn make_hard_link(folder: &File, name: &str, new_folder: &File, new_name: &str) -> io::Result<()> {
    Ok(rustix::fs::linkat(folder, name, new_folder, new_name, AtFlags::empty())?)
}

pub fn remove(folder: &File, name: impl Arg, kind: Kind) -> io::Result<()> {
    let flags = if kind == Kind::Folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
    Ok(rustix::fs::unlinkat(folder, name, flags)?)
}

/// Renames within a folder, in place of whatever has the new name.
pub fn replace(folder: &File, old_name: &str, new_name: &str) -> io::Result<()> {
    Ok(rustix::fs::renameat(folder, old_name, folder, new_name)?)
}

/// Renames to a name that is free. Where the filesystem cannot see to that, a look beforehand must do.
pub fn rename(old_folder: &File, old_name: &str, new_folder: &File, new_name: &str) -> io::Result<()> {
    match rustix::fs::renameat_with(old_folder, old_name, new_folder, new_name, RenameFlags::NOREPLACE) {
        Err(errno) if is_unsupported(errno) => {}
        renamed => return Ok(renamed?),
    }
    if sys::stat_at(new_folder, new_name)?.is_some() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(rustix::fs::renameat(old_folder, old_name, new_folder, new_name)?)
}

/// Swaps two names in one step. Returns false if the filesystem cannot. Watchers hear last that `name` has come.
pub fn exchange(folder: &File, name: &str, other: &str) -> io::Result<bool> {
    // Only APFS swaps. The driver for FAT reports success, but renames one file over the other.
    #[cfg(target_os = "macos")]
    if !sys::macos::is_on(folder, &["apfs"]) {
        return Ok(false);
    }
    match rustix::fs::renameat_with(folder, name, folder, other, RenameFlags::EXCHANGE) {
        Ok(()) => Ok(true),
        Err(errno) if is_unsupported(errno) => Ok(false),
        Err(errno) => Err(errno.into()),
    }
}

pub fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// A write has set the file's time already.
pub fn settle_time(_: &File) -> io::Result<()> {
    Ok(())
}

fn is_unsupported(errno: Errno) -> bool {
    matches!(errno, Errno::INVAL | Errno::NOSYS | Errno::NOTSUP)
}
