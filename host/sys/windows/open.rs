//! Opens one name in an open folder: never a stream, a short name or what a reparse point leads to.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;

use windows_sys::Wdk::Storage::FileSystem::{
    FILE_OPEN, FILE_OPEN_REPARSE_POINT, FILE_OVERWRITE_IF, FileNamesInformation,
};
use windows_sys::Win32::Foundation::{
    ERROR_FILE_NOT_FOUND, ERROR_FILENAME_EXCED_RANGE, ERROR_INVALID_NAME, ERROR_STOPPED_ON_SYMLINK,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, FILE_ATTRIBUTE_REPARSE_POINT, FILE_GENERIC_READ,
    FILE_GENERIC_WRITE, FILE_LIST_DIRECTORY, FILE_SHARE_DELETE, FILE_SHARE_READ, FILE_SHARE_WRITE,
};

use super::errors::{error, interrupted, patiently};
use super::nt::{self, Opening};
use super::stat::{has_attribute, is_link, reparse_tag, stat};

/// No handle of ours keeps another program, or the engine, from anything.
pub const SHARE_ALL: u32 = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
const MAX_NAME: usize = 255;

/// A name in UTF-8, or from a listing in WTF-8, which can hold unpaired surrogates.
pub trait Name {
    fn wtf8(&self) -> &[u8];

    /// Fails for all that the system would take for more than one name, a stream or a pattern. `.` gives no name.
    fn wide(&self) -> io::Result<Vec<u16>> {
        let bytes = self.wtf8();
        if matches!(bytes, b"" | b"..") || bytes.iter().any(|byte| b"\0/\\:*?\"<>".contains(byte)) {
            return Err(error(ERROR_INVALID_NAME));
        }
        let wide = if bytes == b"." { Vec::new() } else { decode(bytes) };
        if wide.len() > MAX_NAME { Err(error(ERROR_FILENAME_EXCED_RANGE)) } else { Ok(wide) }
    }
}

impl Name for &str {
    fn wtf8(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Name for &String {
    fn wtf8(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl Name for &CStr {
    fn wtf8(&self) -> &[u8] {
        self.to_bytes()
    }
}

impl Name for &CString {
    fn wtf8(&self) -> &[u8] {
        self.to_bytes()
    }
}

pub(super) fn decode(mut bytes: &[u8]) -> Vec<u16> {
    let mut wide = Vec::with_capacity(bytes.len());
    while let Some(chunk) = bytes.utf8_chunks().next() {
        wide.extend(chunk.valid().encode_utf16());
        let Some((surrogate, rest)) = bytes[chunk.valid().len()..].split_first_chunk() else { break };
        let [_, middle, low] = surrogate.map(|byte| u16::from(byte & 0x3F));
        wide.push(0xD000 | middle << 6 | low);
        bytes = rest;
    }
    wide
}

/// Opens the entry itself, be it a link. An entry's 8.3 name counts as not there, since no pattern or guard knows it.
pub fn open_at(folder: &File, name: &impl Name, access: u32, options: u32) -> io::Result<File> {
    let wide = name.wide()?;
    if is_short_name(folder, &wide)? {
        return Err(error(ERROR_FILE_NOT_FOUND));
    }
    nt::create(folder, &wide, &existing(access, options | FILE_OPEN_REPARSE_POINT))
}

/// Opens a file or folder for its content, and fails for a link.
pub fn open_content(folder: &File, name: &impl Name, access: u32, options: u32) -> io::Result<File> {
    let entry = patiently(|| open_at(folder, name, access, options))?;
    // The system hides a placeholder's tag from most programs, but not that its content is elsewhere.
    if !has_attribute(&entry, FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS)? {
        return Ok(entry);
    }
    if reparse_tag(&entry)?.is_some_and(is_link) {
        return Err(error(ERROR_STOPPED_ON_SYMLINK));
    }
    // A filter supplies the content of a cloud placeholder or a deduplicated file, unless it is told to stay out.
    let served = patiently(|| nt::create(&entry, &[], &existing(access, options)))?;
    if stat(&served)?.id == stat(&entry)?.id { Ok(served) } else { Err(interrupted()) }
}

/// The same file with other rights.
pub fn reopen(file: &File, access: u32) -> io::Result<File> {
    nt::create(file, &[], &existing(access, FILE_OPEN_REPARSE_POINT))
}

/// Opens a named stream of `file`, which the system has listed for it or for the file that it replaces.
pub fn open_stream(file: &File, name: &[u8], is_new: bool) -> io::Result<File> {
    if !name.starts_with(b":") || name.contains(&b'\\') {
        return Err(error(ERROR_INVALID_NAME));
    }
    let (access, disposition) =
        if is_new { (FILE_GENERIC_WRITE, FILE_OVERWRITE_IF) } else { (FILE_GENERIC_READ, FILE_OPEN) };
    nt::create(file, &decode(name), &Opening { disposition, ..existing(access, 0) })
}

/// Every short name that a system makes up has a tilde.
pub fn is_short_name(folder: &File, name: &[u16]) -> io::Result<bool> {
    let upper = |name: &[u16]| String::from_utf16_lossy(name).to_uppercase();
    Ok(name.contains(&b'~'.into())
        && listed_name(folder, name)?.is_some_and(|long| upper(&long) != upper(name)))
}

/// How `folder` lists the entry that `name` leads to.
pub fn listed_name(folder: &File, name: &[u16]) -> io::Result<Option<Vec<u16>>> {
    let listing = open_content(folder, &".", FILE_LIST_DIRECTORY, 0)?;
    Ok(next_names(&listing, Some(name))?.pop())
}

/// It is empty at the end of the listing.
pub fn next_names(listing: &File, only: Option<&[u16]>) -> io::Result<Vec<Vec<u16>>> {
    let entries = nt::query_folder(listing, FileNamesInformation, only)?;
    Ok(nt::chained(&entries).map(|entry| nt::text(entry, 12, nt::number::<4>(entry, 8))).collect())
}

pub fn existing(access: u32, options: u32) -> Opening<'static> {
    Opening { access, share: SHARE_ALL, disposition: FILE_OPEN, options, security: None }
}
