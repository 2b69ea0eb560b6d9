//! The calls that change nothing.

use std::ffi::{CString, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Take};
use std::os::windows::ffi::OsStringExt;
use std::os::windows::fs::FileExt;
use std::sync::Arc;

use windows_sys::Wdk::Storage::FileSystem::{
    FILE_DIRECTORY_FILE, FileDirectoryInformation, FileStreamInformation, SYMLINK_FLAG_RELATIVE,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_ENCRYPTED, FILE_ATTRIBUTE_REPARSE_POINT, FILE_GENERIC_READ,
    MAXIMUM_REPARSE_DATA_BUFFER_SIZE,
};
use windows_sys::Win32::System::Ioctl::FSCTL_GET_REPARSE_POINT;
use windows_sys::Win32::System::SystemServices::{IO_REPARSE_TAG_MOUNT_POINT, IO_REPARSE_TAG_SYMLINK};

use super::descriptor::Descriptor;
use super::errors::{interrupted, is_unsupported, patiently};
use super::nt::{self, number};
use super::open::{Name, open_at, open_content, open_stream};
use super::start::open_root;
use super::stat::has_attribute;
use crate::sys::Kind;

/// The security descriptor counts as the extended attribute of this name, and each named stream as one of its own.
pub const SECURITY: &[u8] = b"security";
/// A larger stream is not carried from file to file.
const MAX_STREAM: u64 = 1 << 20;

pub fn open_file(folder: &File, name: impl Name) -> io::Result<File> {
    open_content(folder, &name, FILE_GENERIC_READ, 0)
}

/// Only a path leads to `..`. Its callers compare the folder that they get with the one that they expect.
pub fn open_folder(folder: &File, name: impl Name) -> io::Result<File> {
    if name.wtf8() == b".." {
        return open_root(nt::final_path(folder)?.parent().ok_or_else(interrupted)?);
    }
    open_content(folder, &name, FILE_GENERIC_READ, FILE_DIRECTORY_FILE)
}

pub fn open_to_pass(folder: &File, name: &str) -> io::Result<File> {
    open_folder(folder, name)
}

/// The folder that the runtime has opened, by a handle that lets it be renamed and removed.
pub fn adopt_folder(folder: Arc<File>) -> io::Result<Arc<File>> {
    open_folder(&folder, ".").map(Arc::new)
}

/// The names in a folder, without `.` and `..`. The kind of a reparse point is given as unknown.
pub fn names(folder: &File) -> io::Result<impl Iterator<Item = io::Result<(CString, Kind)>> + use<>> {
    let mut listing = Some(open_folder(folder, ".")?);
    let batches = std::iter::from_fn(move || {
        let open = listing.take()?;
        match nt::query_folder(&open, FileDirectoryInformation, None) {
            Ok(entries) if entries.is_empty() => None,
            Ok(entries) => {
                listing = Some(open);
                Some(nt::chained(&entries).map(listed).collect())
            }
            Err(error) => Some(vec![Err(error)]),
        }
    });
    let is_dots = |(name, _): &(CString, Kind)| matches!(name.to_bytes(), b"." | b"..");
    Ok(batches.flatten().filter(move |entry| !entry.as_ref().is_ok_and(is_dots)))
}

fn listed(entry: &[u8]) -> io::Result<(CString, Kind)> {
    let kind = match number::<4>(entry, 56) as u32 {
        attributes if attributes & FILE_ATTRIBUTE_REPARSE_POINT != 0 => Kind::Unknown,
        attributes if attributes & FILE_ATTRIBUTE_DIRECTORY != 0 => Kind::Folder,
        _ => Kind::File,
    };
    Ok((CString::new(encode(&nt::text(entry, 64, number::<4>(entry, 60))))?, kind))
}

/// The target has forward slashes. Unless it is relative it starts with one, as a junction's `/??/C:/x` does.
pub fn read_link(folder: &File, name: impl Name) -> io::Result<CString> {
    let link = open_at(folder, &name, 0, 0)?;
    let data = nt::control(&link, FSCTL_GET_REPARSE_POINT, &[], MAXIMUM_REPARSE_DATA_BUFFER_SIZE as usize)?;
    let (names, is_relative) = match number::<4>(&data, 0) as u32 {
        IO_REPARSE_TAG_SYMLINK => (20, number::<4>(&data, 16) as u32 & SYMLINK_FLAG_RELATIVE != 0),
        IO_REPARSE_TAG_MOUNT_POINT => (16, false),
        _ => return Err(io::ErrorKind::Unsupported.into()),
    };
    let target = encode(&nt::text(&data, names + number::<2>(&data, 8) as usize, number::<2>(&data, 10)));
    let mut target: Vec<_> = target.into_iter().map(|byte| if byte == b'\\' { b'/' } else { byte }).collect();
    if !is_relative && !target.starts_with(b"/") {
        target.insert(0, b'/');
    }
    Ok(CString::new(target)?)
}

/// Reads into the spare capacity of `bytes`, and returns how many it added.
pub fn read_at(file: &File, bytes: &mut Vec<u8>, offset: u64) -> io::Result<usize> {
    // The system takes some negative offsets for orders.
    i64::try_from(offset).map_err(|_| io::ErrorKind::InvalidInput)?;
    let start = bytes.len();
    bytes.resize(bytes.capacity(), 0);
    let count = patiently(|| file.seek_read(&mut bytes[start..], offset));
    bytes.truncate(start + count.as_ref().map_or(0, |count| *count));
    count
}

/// Reads `length` bytes from `start` on. This moves the file's position, which no guest's call uses.
pub fn section(mut file: &File, start: u64, length: u64) -> io::Result<Take<&File>> {
    file.seek(SeekFrom::Start(start))?;
    Ok(file.take(length))
}

/// The named streams, such as the mark of a download, and last [`SECURITY`].
pub fn attribute_names(file: &File) -> io::Result<Vec<Vec<u8>>> {
    Ok(named_streams(file)?.into_iter().map(|(name, _)| name).chain([SECURITY.into()]).collect())
}

/// Whether `file`, made anew in `folder`, could have its streams and its encryption, which it can only inherit.
pub fn is_restorable(folder: &File, file: &File) -> io::Result<bool> {
    let is_encrypted = |file| has_attribute(file, FILE_ATTRIBUTE_ENCRYPTED);
    Ok((!is_encrypted(file)? || is_encrypted(folder)?)
        && named_streams(file)?.iter().all(|(_, size)| *size <= MAX_STREAM))
}

/// Their names and sizes.
fn named_streams(file: &File) -> io::Result<Vec<(Vec<u8>, u64)>> {
    let streams = match nt::query(file, FileStreamInformation, 64 << 10) {
        Err(error) if is_unsupported(&error) => Vec::new(),
        streams => streams?,
    };
    let described = |stream| (encode(&nt::text(stream, 24, number::<4>(stream, 4))), number::<8>(stream, 8));
    Ok(nt::chained(&streams).map(described).filter(|(name, _)| name != b"::$DATA").collect())
}

pub fn attribute(file: &File, name: &[u8]) -> io::Result<Vec<u8>> {
    if name == SECURITY {
        return Ok(Descriptor::of(file)?.into_bytes());
    }
    let mut value = Vec::new();
    open_stream(file, name, false)?.take(MAX_STREAM + 1).read_to_end(&mut value)?;
    if value.len() as u64 > MAX_STREAM { Err(io::ErrorKind::Unsupported.into()) } else { Ok(value) }
}

fn encode(wide: &[u16]) -> Vec<u8> {
    OsString::from_wide(wide).into_encoded_bytes()
}
