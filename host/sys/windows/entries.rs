//! Makes, renames and removes the entries of an open folder, for the engine and for a history.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::AsRawHandle;

use windows_sys::Wdk::Storage::FileSystem::{
    FILE_CREATE, FILE_DIRECTORY_FILE, FILE_DISPOSITION_DELETE, FILE_DISPOSITION_IGNORE_READONLY_ATTRIBUTE,
    FILE_DISPOSITION_POSIX_SEMANTICS, FILE_NON_DIRECTORY_FILE, FILE_OPEN_REPARSE_POINT,
    FILE_RENAME_IGNORE_READONLY_ATTRIBUTE, FILE_RENAME_POSIX_SEMANTICS, FILE_RENAME_REPLACE_IF_EXISTS,
    FileBasicInformation, FileDispositionInformation, FileDispositionInformationEx, FileLinkInformation,
    FileRenameInformation, FileRenameInformationEx,
};
use windows_sys::Win32::Foundation::{ERROR_INVALID_NAME, ERROR_SHARING_VIOLATION};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_ATTRIBUTE_NORMAL, FILE_GENERIC_READ, FILE_GENERIC_WRITE, FILE_WRITE_ATTRIBUTES,
};

use super::descriptor::Descriptor;
use super::errors::{error, is_unsupported, patiently};
use super::nt::{self, Opening};
use super::open::{Name, existing, is_short_name, listed_name, open_at, reopen};
use super::paths::why_unusable;
use super::stat::stat;
use crate::sys::{Disk, Kind};

/// Unless it `is_private`, the new file or folder inherits its access list.
pub fn create(folder: &File, name: &str, kind: Kind, is_private: bool) -> io::Result<File> {
    let is_folder = kind == Kind::Folder;
    let security = is_private
        .then(|| Descriptor::private(is_folder, Disk::of(folder)))
        .transpose()?
        .map(Descriptor::into_bytes);
    // A folder that is open for adding entries would keep others from renaming into it.
    let (writing, option) = match is_folder {
        true => (FILE_WRITE_ATTRIBUTES, FILE_DIRECTORY_FILE),
        false => (FILE_GENERIC_WRITE, FILE_NON_DIRECTORY_FILE),
    };
    let how = existing(FILE_GENERIC_READ | writing, option | FILE_OPEN_REPARSE_POINT);
    nt::create(
        folder,
        &new_name(name)?,
        &Opening { disposition: FILE_CREATE, security: security.as_deref(), ..how },
    )
}

pub fn link(folder: &File, name: &str, new_folder: &File, new: &str) -> io::Result<()> {
    let file = open_at(folder, &name, FILE_WRITE_ATTRIBUTES, FILE_NON_DIRECTORY_FILE)?;
    set_name(&file, FileLinkInformation, 0, new_folder, &new_name(new)?)
}

/// Renames to a name that is free.
pub fn rename(old_folder: &File, old: &str, new_folder: &File, new: &str) -> io::Result<()> {
    let new = new_name(new)?;
    patiently(|| {
        let entry = open_at(old_folder, &old, DELETE, 0)?;
        let renamed = set_name(&entry, FileRenameInformation, 0, new_folder, &new);
        if stat(&entry)?.kind == Kind::Folder { renamed.map_err(as_held_open) } else { renamed }
    })
}

/// Renames within a folder, in place of whatever has the new name. The name keeps the letter case that it has there.
pub fn replace(folder: &File, old: &str, new: &str) -> io::Result<()> {
    let new = new_name(new)?;
    if is_short_name(folder, &new)? {
        return Err(ErrorKind::AlreadyExists.into());
    }
    let new = listed_name(folder, &new)?.unwrap_or(new);
    let flags =
        FILE_RENAME_REPLACE_IF_EXISTS | FILE_RENAME_POSIX_SEMANTICS | FILE_RENAME_IGNORE_READONLY_ATTRIBUTE;
    patiently(|| {
        let file = open_at(folder, &old, DELETE, 0)?;
        match set_name(&file, FileRenameInformationEx, flags, folder, &new) {
            // Only a local disk has the newer call. The older fails while anyone has the replaced file open.
            Err(error) if is_unsupported(&error) => {
                set_name(&file, FileRenameInformation, FILE_RENAME_REPLACE_IF_EXISTS, folder, &new)
                    .map_err(as_held_open)
            }
            replaced => replaced,
        }
    })
}

/// Removes a file, a link or an empty folder, even one that is read-only.
pub fn remove(folder: &File, name: impl Name) -> io::Result<()> {
    let entry = patiently(|| open_at(folder, &name, DELETE, 0))?;
    let flags = FILE_DISPOSITION_DELETE
        | FILE_DISPOSITION_POSIX_SEMANTICS
        | FILE_DISPOSITION_IGNORE_READONLY_ATTRIBUTE;
    match nt::set(&entry, FileDispositionInformationEx, &flags.to_le_bytes()) {
        Err(error) if is_unsupported(&error) => {}
        removed => return removed,
    }
    // With the older call, the name goes when the last handle is closed.
    match nt::set(&entry, FileDispositionInformation, &[1]) {
        // The attribute is that of all the file's names.
        Err(error) if error.kind() == ErrorKind::PermissionDenied && stat(&entry)?.links <= 1 => {
            let plain = [&[0; 32][..], &u64::from(FILE_ATTRIBUTE_NORMAL).to_le_bytes()].concat();
            nt::set(&reopen(&entry, FILE_WRITE_ATTRIBUTES)?, FileBasicInformation, &plain)?;
            nt::set(&entry, FileDispositionInformation, &[1])
        }
        removed => removed,
    }
}

/// The native API would make a name that most programs can then neither open nor remove.
fn new_name(name: &str) -> io::Result<Vec<u16>> {
    if name == "." || why_unusable(name).is_some() { Err(error(ERROR_INVALID_NAME)) } else { name.wide() }
}

/// Renames or links `file`, as `class` says, to `name` in `folder`.
fn set_name(file: &File, class: i32, flags: u32, folder: &File, name: &[u16]) -> io::Result<()> {
    match nt::set(file, class, &destination(flags, folder.as_raw_handle().addr(), name)) {
        // SMB names a destination only by its path ([MS-FSCC] 2.4), so a share may refuse the open folder.
        Err(error) if is_unsupported(&error) && Disk::of(folder) != Disk::Local => {
            let mut path: Vec<_> = nt::final_path(folder)?.join("").as_os_str().encode_wide().collect();
            // The native spelling of `\\?\` is `\??\`.
            path[1] = b'?'.into();
            nt::set(file, class, &destination(flags, 0, &[&path, name].concat()))
        }
        done => done,
    }
}

/// A `FILE_RENAME_INFORMATION`, which serves for a link too.
fn destination(flags: u32, folder: usize, name: &[u16]) -> Vec<u8> {
    let mut bytes = [flags as usize, folder].map(usize::to_le_bytes).concat();
    bytes.extend((size_of_val(name) as u32).to_le_bytes());
    bytes.extend(name.iter().chain(&[0, 0]).flat_map(|unit| unit.to_le_bytes()));
    bytes
}

/// The system reports an open file in a folder, or under the new name, as a denied access.
fn as_held_open(failure: io::Error) -> io::Error {
    if failure.kind() == ErrorKind::PermissionDenied { error(ERROR_SHARING_VIOLATION) } else { failure }
}
