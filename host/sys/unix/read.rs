//! The calls that change nothing.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take};

use rustix::buffer::spare_capacity;
use rustix::fs::{Dir, Mode, OFlags};
use rustix::io::Errno;
use rustix::path::Arg;

use super::stat::{Kind, kind};

/// Linux's limit, for one value and for the list of names.
const MAX_ATTRIBUTE: usize = 64 << 10;

#[cfg(target_os = "linux")]
pub(super) const TO_PASS: OFlags = OFlags::PATH.union(OFlags::DIRECTORY);
#[cfg(not(target_os = "linux"))]
pub(super) const TO_PASS: OFlags = OFlags::DIRECTORY;

pub fn open(folder: &File, name: impl Arg, flags: OFlags, mode: Mode) -> io::Result<File> {
    let always = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(rustix::fs::openat(folder, name, flags | always, mode)?.into())
}

pub fn open_file(folder: &File, name: impl Arg) -> io::Result<File> {
    open(folder, name, OFlags::RDONLY, Mode::empty())
}

pub fn open_folder(folder: &File, name: impl Arg) -> io::Result<File> {
    open(folder, name, OFlags::RDONLY | OFlags::DIRECTORY, Mode::empty())
}

/// Opens a folder only to pass through it, which on Linux needs no permission to list it.
pub fn open_to_pass(folder: &File, name: &str) -> io::Result<File> {
    open(folder, name, TO_PASS, Mode::empty())
}

/// The names in a folder, without `.` and `..`. Some filesystems give each kind as unknown.
pub fn names(folder: &File) -> io::Result<impl Iterator<Item = io::Result<(CString, Kind)>> + use<>> {
    let entries = Dir::new(open_folder(folder, ".")?)?;
    Ok(entries.filter_map(|entry| match entry {
        Ok(entry) if matches!(entry.file_name().to_bytes(), b"." | b"..") => None,
        Ok(entry) => Some(Ok((entry.file_name().to_owned(), kind(entry.file_type())))),
        Err(errno) => Some(Err(errno.into())),
    }))
}

pub fn read_link(folder: &File, name: impl Arg) -> io::Result<CString> {
    Ok(rustix::fs::readlinkat(folder, name, Vec::new())?)
}

/// Reads into the spare capacity of `bytes`, and returns how many it added.
pub fn read_at(file: &File, bytes: &mut Vec<u8>, offset: u64) -> io::Result<usize> {
    Ok(rustix::io::pread(file, spare_capacity(bytes), offset)?)
}

/// Reads `length` bytes from `start` on. This moves the file's position, which no guest's call uses.
pub fn section(mut file: &File, start: u64, length: u64) -> io::Result<Take<&File>> {
    file.seek(SeekFrom::Start(start))?;
    Ok(file.take(length))
}

pub fn attribute_names(file: &File) -> io::Result<Vec<Vec<u8>>> {
    let mut list = Vec::with_capacity(MAX_ATTRIBUTE);
    match rustix::fs::flistxattr(file, spare_capacity(&mut list)) {
        Ok(_) | Err(Errno::NOTSUP | Errno::NOSYS) => {}
        Err(errno) => return Err(errno.into()),
    }
    let names = list.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    Ok(names.map(<[u8]>::to_vec).collect())
}

pub fn attribute(file: &File, name: &[u8]) -> io::Result<Vec<u8>> {
    let mut value = Vec::with_capacity(MAX_ATTRIBUTE);
    rustix::fs::fgetxattr(file, name, spare_capacity(&mut value))?;
    Ok(value)
}
