//! The calls that change a root. Only the gate makes them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::fs::FileExt;

use rustix::fs::{AtFlags, Gid, Mode, OFlags, RawMode, Timespec, Timestamps, Uid, XattrFlags};
use rustix::io::Errno;
use rustix::path::Arg;

use super::read::{open, open_folder};
use super::stat::{Kind, NewTime, Time};

/// The umask, or the folder's default access list, narrows `mode`.
pub fn create_file(folder: &File, name: &str, mode: u32) -> io::Result<File> {
    open(folder, name, OFlags::RDWR | OFlags::CREATE | OFlags::EXCL, as_mode(mode))
}

pub fn open_for_writing(folder: &File, name: &str) -> io::Result<File> {
    open(folder, name, OFlags::RDWR, Mode::empty())
}

pub fn make_folder(folder: &File, name: &str) -> io::Result<File> {
    rustix::fs::mkdirat(folder, name, as_mode(0o777))?;
    open_folder(folder, name)
}

pub fn make_link(folder: &File, name: &str, target: &[u8]) -> io::Result<()> {
    Ok(rustix::fs::symlinkat(target, folder, name)?)
}

pub fn make_hard_link(folder: &File, name: &str, new_name: &str) -> io::Result<()> {
    Ok(rustix::fs::linkat(folder, name, folder, new_name, AtFlags::empty())?)
}

pub fn set_link_owner(folder: &File, name: &str, owner: u32, group: u32) -> io::Result<()> {
    let (owner, group) = (Some(Uid::from_raw(owner)), Some(Gid::from_raw(group)));
    Ok(rustix::fs::chownat(folder, name, owner, group, AtFlags::SYMLINK_NOFOLLOW)?)
}

pub fn set_link_time(folder: &File, name: &str, modified: Time) -> io::Result<()> {
    let times = as_timestamps(NewTime::Unchanged, NewTime::At(modified));
    Ok(rustix::fs::utimensat(folder, name, &times, AtFlags::SYMLINK_NOFOLLOW)?)
}

pub fn remove(folder: &File, name: impl Arg, kind: Kind) -> io::Result<()> {
    let flags = if kind == Kind::Folder { AtFlags::REMOVEDIR } else { AtFlags::empty() };
    Ok(rustix::fs::unlinkat(folder, name, flags)?)
}

pub fn rename(old_folder: &File, old_name: &str, new_folder: &File, new_name: &str) -> io::Result<()> {
    Ok(rustix::fs::renameat(old_folder, old_name, new_folder, new_name)?)
}

pub fn write_at(file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
    file.write_all_at(bytes, offset)
}

/// Writes what is left of `from` at `offset`, and returns how much that was.
pub fn copy_to(mut file: &File, offset: u64, mut from: impl Read) -> io::Result<u64> {
    file.seek(SeekFrom::Start(offset))?;
    io::copy(&mut from, &mut file)
}

pub fn set_size(file: &File, size: u64) -> io::Result<()> {
    file.set_len(size)
}

pub fn set_times(file: &File, accessed: NewTime, modified: NewTime) -> io::Result<()> {
    Ok(rustix::fs::futimens(file, &as_timestamps(accessed, modified))?)
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    Ok(rustix::fs::fchmod(file, as_mode(mode))?)
}

pub fn set_owner(file: &File, owner: u32, group: u32) -> io::Result<()> {
    Ok(rustix::fs::fchown(file, Some(Uid::from_raw(owner)), Some(Gid::from_raw(group)))?)
}

pub fn set_attribute(file: &File, name: &[u8], value: &[u8]) -> io::Result<()> {
    Ok(rustix::fs::fsetxattr(file, name, value, XattrFlags::empty())?)
}

pub fn remove_attribute(file: &File, name: &[u8]) -> io::Result<()> {
    Ok(rustix::fs::fremovexattr(file, name)?)
}

pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // Some network filesystems have no way to sync a folder.
        Err(error) if matches!(Errno::from_io_error(&error), Some(Errno::INVAL | Errno::NOTSUP)) => Ok(()),
        synced => synced,
    }
}

/// Syncs the whole filesystem that `file` is on. Ask `can_sync_disk` first.
pub fn sync_disk(file: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(file)?;
    // Without a journal, ext4 writes its last blocks after it has flushed the device's cache.
    sync(file)
}

fn as_mode(mode: u32) -> Mode {
    Mode::from_raw_mode(mode as RawMode)
}

fn as_timestamps(accessed: NewTime, modified: NewTime) -> Timestamps {
    Timestamps { last_access: as_timespec(accessed), last_modification: as_timespec(modified) }
}

fn as_timespec(time: NewTime) -> Timespec {
    match time {
        NewTime::Unchanged => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_OMIT },
        NewTime::Now => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW },
        NewTime::At(time) => Timespec { tv_sec: time.seconds, tv_nsec: time.nanoseconds.into() },
    }
}
