//! The calls that change a root. This is a private module of `commit`.

use std::fs::File;
use std::io;
use std::os::windows::fs::FileExt;

use windows_sys::Wdk::Storage::FileSystem::{FILE_NON_DIRECTORY_FILE, SYMLINK_FLAG_RELATIVE};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_GENERIC_READ, FILE_GENERIC_WRITE, FILE_WRITE_DATA,
};
use windows_sys::Win32::System::Ioctl::FSCTL_SET_REPARSE_POINT;
use windows_sys::Win32::System::SystemServices::{IO_REPARSE_TAG_MOUNT_POINT, IO_REPARSE_TAG_SYMLINK};

use super::attributes::set_times;
use crate::sys::raw::{self, Name};
pub use crate::sys::raw::{link as make_hard_link, rename, replace};
use crate::sys::{self, Attributes, Kind};

/// With any right for others in `mode`, the file inherits its access list. Without, it is private.
pub fn create_file(folder: &File, name: &str, mode: u32) -> io::Result<File> {
    raw::create(folder, name, Kind::File, mode & 0o077 == 0)
}

pub fn create_private_file(folder: &File, name: &str) -> io::Result<File> {
    create_file(folder, name, 0o600)
}

pub fn open_for_writing(folder: &File, name: &str) -> io::Result<File> {
    raw::open_content(folder, &name, FILE_GENERIC_READ | FILE_GENERIC_WRITE, FILE_NON_DIRECTORY_FILE)
}

/// Each write then goes to the end, so that it overwrites nothing that another program has added.
pub fn open_for_appending(folder: &File, name: &str) -> io::Result<File> {
    raw::open_content(folder, &name, FILE_GENERIC_WRITE & !FILE_WRITE_DATA, FILE_NON_DIRECTORY_FILE)
}

pub fn make_folder(folder: &File, name: &str, mode: u32) -> io::Result<File> {
    raw::create(folder, name, Kind::Folder, mode & 0o077 == 0)
}

/// Makes a link again as it was. Unlike a junction, a symbolic link takes Developer Mode or an administrator.
pub fn make_link(folder: &File, name: &str, target: &[u8], was: &Attributes) -> io::Result<()> {
    let data = reparse_data(target, was.mode & sys::JUNCTION != 0)?;
    let kind = if was.mode & sys::FOLDER_LINK == 0 { Kind::File } else { Kind::Folder };
    let link = raw::reopen(&raw::create(folder, name, kind, false)?, FILE_GENERIC_WRITE)?;
    raw::control(&link, FSCTL_SET_REPARSE_POINT, &data, 0).map(drop)
}

/// A `REPARSE_DATA_BUFFER`, for a target as `read_link` gives it.
fn reparse_data(target: &[u8], is_junction: bool) -> io::Result<Vec<u8>> {
    let target = str::from_utf8(target).map_err(io::Error::other)?.replace('/', "\\");
    let absolute = target.strip_prefix(r"\??\");
    let [substitute, shown] = [&target, absolute.unwrap_or(&target)]
        .map(|name| name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    let flags = if absolute.is_some() { 0 } else { SYMLINK_FLAG_RELATIVE }.to_le_bytes();
    let (tag, flags) = if is_junction {
        (IO_REPARSE_TAG_MOUNT_POINT, &[][..])
    } else {
        (IO_REPARSE_TAG_SYMLINK, &flags[..])
    };
    let length = 8 + flags.len() + substitute.len() + shown.len();
    let fields = [length, 0, 0, substitute.len() - 2, substitute.len(), shown.len() - 2];
    let fields = fields.map(|field| (field as u16).to_le_bytes());
    Ok([&tag.to_le_bytes(), fields.as_flattened(), flags, &substitute, &shown].concat())
}

pub fn remove(folder: &File, name: impl Name, _: Kind) -> io::Result<()> {
    raw::remove(folder, name)
}

/// Windows cannot swap two names. This only waits until no program keeps `name` from being replaced, since a second
/// name for such a file could not be removed again.
pub fn exchange(folder: &File, name: &str, _other: &str) -> io::Result<bool> {
    raw::patiently(|| raw::open_at(folder, &name, DELETE, 0)).map(|_| false)
}

pub fn write_at(file: &File, mut bytes: &[u8], mut offset: u64) -> io::Result<()> {
    i64::try_from(offset).map_err(|_| io::ErrorKind::InvalidInput)?;
    while !bytes.is_empty() {
        match file.seek_write(bytes, offset)? {
            0 => return Err(io::ErrorKind::WriteZero.into()),
            count => (bytes, offset) = (&bytes[count..], offset + count as u64),
        }
    }
    Ok(())
}

/// The system may stamp a written file as late as when its handle is closed, unless that handle has set the time.
pub fn settle_time(file: &File) -> io::Result<()> {
    set_times(file, None, Some(sys::stat(file)?.modified))
}
