//! The calls that change nothing.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take};

use rustix::buffer::spare_capacity;
use rustix::fs::{Dir, Mode, OFlags};
use rustix::io::Errno;
use rustix::path::Arg;

use super::errors::is_unsupported;
use super::stat::{Kind, kind};

/// Linux's limit, for one value and for the list of names. macOS allows more.
const USUAL_ATTRIBUTE: usize = 64 << 10;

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

/// On macOS, the access list and the flags count among them.
pub fn attribute_names(file: &File) -> io::Result<Vec<Vec<u8>>> {
    let size = || rustix::fs::flistxattr(file, &mut [0_u8; 0]);
    let list = match read_whole(size, |list| rustix::fs::flistxattr(file, spare_capacity(list))) {
        Err(errno) if is_unsupported(errno) => Vec::new(),
        list => list?,
    };
    let names = list.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    #[cfg(target_os = "macos")]
    let names = names.chain(super::macos::attribute_names(file)?);
    Ok(names.map(<[u8]>::to_vec).collect())
}

/// Extended attributes of any size can be set again.
pub fn is_restorable(_folder: &File, _file: &File) -> io::Result<bool> {
    Ok(true)
}

pub fn attribute(file: &File, name: &[u8]) -> io::Result<Vec<u8>> {
    #[cfg(target_os = "macos")]
    if let Some(value) = super::macos::attribute(file, name)? {
        return Ok(value);
    }
    let size = || rustix::fs::fgetxattr(file, name, &mut [0_u8; 0]);
    Ok(read_whole(size, |value| rustix::fs::fgetxattr(file, name, spare_capacity(value)))?)
}

/// `read` fills spare capacity. Where that is too small it fails, except that a resource fork is cut without an error.
fn read_whole(
    size: impl Fn() -> Result<usize, Errno>,
    read: impl Fn(&mut Vec<u8>) -> Result<usize, Errno>,
) -> Result<Vec<u8>, Errno> {
    let mut room = USUAL_ATTRIBUTE;
    // Another program may keep changing it.
    for _ in 0..8 {
        let mut bytes = Vec::with_capacity(room);
        match read(&mut bytes) {
            Ok(length) if length < room => return Ok(bytes),
            Ok(_) | Err(Errno::RANGE) => room = size()? + 1,
            Err(errno) => return Err(errno),
        }
    }
    Err(Errno::RANGE)
}

#[test]
fn an_attribute_of_any_size_is_read_whole() {
    for length in [0, USUAL_ATTRIBUTE - 1, USUAL_ATTRIBUTE, USUAL_ATTRIBUTE + 1, 3 << 20] {
        let value: Vec<_> = (0..length).map(|at| (at % 251) as u8).collect();
        let cutting = |bytes: &mut Vec<u8>| {
            bytes.extend(&value[..length.min(bytes.capacity())]);
            Ok(bytes.len())
        };
        let failing =
            |bytes: &mut Vec<u8>| if bytes.capacity() < length { Err(Errno::RANGE) } else { cutting(bytes) };
        assert!(read_whole(|| Ok(length), cutting).unwrap() == value, "{length}");
        assert!(read_whole(|| Ok(length), failing).unwrap() == value, "{length}");
    }
}
