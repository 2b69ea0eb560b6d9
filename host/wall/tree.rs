//! System calls on one name in an open folder. None follows a link, and none blocks on a pipe.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::os::fd::AsFd;

use rustix::fs::{AtFlags, Dir, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;
use rustix::path::Arg;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::refusal::{Fault, Result};
use super::{Limit, Stop};

/// Each level of a walk holds a file descriptor and a stack frame.
const MAX_DEPTH: usize = 256;

/// What makes a file the same file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id {
    pub device: u64,
    pub inode: u64,
}

impl Id {
    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    pub fn of(stat: &Stat) -> Self {
        Self { device: stat.st_dev as u64, inode: stat.st_ino as u64 }
    }
}

pub fn kind(stat: &Stat) -> FileType {
    FileType::from_raw_mode(stat.st_mode)
}

pub fn size(stat: &Stat) -> u64 {
    stat.st_size.cast_unsigned()
}

pub fn look(folder: impl AsFd, name: impl Arg) -> rustix::io::Result<Option<Stat>> {
    match rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) {
        Err(Errno::NOENT) => Ok(None),
        found => found.map(Some),
    }
}

/// `mode` is for a file that `flags` create.
pub fn open(folder: impl AsFd, name: impl Arg, flags: OFlags, mode: Mode) -> rustix::io::Result<File> {
    let always = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    rustix::fs::openat(folder, name, flags | always, mode).map(File::from)
}

pub fn open_folder(folder: impl AsFd, name: impl Arg) -> rustix::io::Result<File> {
    open(folder, name, OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty())
}

/// The names in a folder, without `.` and `..`.
pub fn names(
    folder: impl AsFd,
) -> rustix::io::Result<impl Iterator<Item = rustix::io::Result<(CString, FileType)>>> {
    let entries = Dir::new(open_folder(folder, ".")?)?;
    let entries = entries.map(|entry| entry.map(|entry| (entry.file_name().to_owned(), entry.file_type())));
    Ok(entries.filter(|entry| !matches!(entry, Ok((name, _)) if matches!(name.to_bytes(), b"." | b".."))))
}

/// An entry that [`walk`] found.
pub struct Below<'a> {
    pub folder: &'a File,
    pub name: &'a CStr,
    /// From where the walk began.
    pub path: &'a str,
    pub stat: &'a Stat,
}

/// What a walk does about a folder that this user cannot read, such as `lost+found`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    Skip,
    Fail,
}

/// Visits everything below `folder`, a folder after what it holds.
pub fn walk(
    folder: &File,
    unreadable: Unreadable,
    stop: &Stop,
    visit: &mut dyn FnMut(Below<'_>) -> Result<()>,
) -> Result<()> {
    Walk { unreadable, stop, visit }.descend(folder, "", 0)
}

pub fn check_depth(folders: usize) -> std::result::Result<(), Limit> {
    if folders > MAX_DEPTH {
        Err(Limit(format!("folders cannot be nested more than {MAX_DEPTH} deep.")))
    } else {
        Ok(())
    }
}

struct Walk<'a> {
    unreadable: Unreadable,
    stop: &'a Stop,
    visit: &'a mut dyn FnMut(Below<'_>) -> Result<()>,
}

impl Walk<'_> {
    fn descend(&mut self, folder: &File, prefix: &str, depth: usize) -> Result<()> {
        check_depth(depth)?;
        for entry in names(folder)? {
            self.stop.check()?;
            let (name, _) = entry?;
            let Some(stat) = look(folder, &name)? else { continue };
            let path = [prefix, &name.to_string_lossy()].concat();
            if kind(&stat) == FileType::Directory {
                let inner = open_folder(folder, &name).map_err(Fault::from);
                match inner.and_then(|inner| self.descend(&inner, &format!("{path}/"), depth + 1)) {
                    Err(Fault::Failed(ErrorCode::Access)) if self.unreadable == Unreadable::Skip => {}
                    walked => walked?,
                }
            }
            (self.visit)(Below { folder, name: &name, path: &path, stat: &stat })?;
        }
        Ok(())
    }
}
