//! Asking the system about a file.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use windows_sys::Wdk::Storage::FileSystem::{
    FileAttributeTagInformation, FileBasicInformation, FileFsVolumeInformation, FileIdInformation,
    FileInternalInformation, FileStandardInformation,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_DIRECTORY, FILE_ATTRIBUTE_HIDDEN, FILE_ATTRIBUTE_NOT_CONTENT_INDEXED,
    FILE_ATTRIBUTE_READONLY, FILE_ATTRIBUTE_REPARSE_POINT, FILE_ATTRIBUTE_SYSTEM,
};
use windows_sys::Win32::System::SystemServices::IO_REPARSE_TAG_MOUNT_POINT;

use super::nt::{self, number};
use super::open::{Name, open_at};
use super::start::open_path;
use crate::sys::{Id, Kind, Stat, Time};

/// The attributes that a mode carries, shifted by [`ATTRIBUTES_SHIFT`]. A read-only file has no write bits instead.
pub const KEPT_ATTRIBUTES: u32 =
    FILE_ATTRIBUTE_HIDDEN | FILE_ATTRIBUTE_SYSTEM | FILE_ATTRIBUTE_NOT_CONTENT_INDEXED;
pub const ATTRIBUTES_SHIFT: u32 = 16;
/// In a link's mode, these say which of the three kinds it is.
pub const FOLDER_LINK: u32 = 1 << 30;
pub const JUNCTION: u32 = 1 << 31;

/// From 1601 to 1970.
const EPOCH_SECONDS: i64 = 11_644_473_600;
const TICKS_PER_SECOND: i64 = 10_000_000;

pub fn stat(file: &File) -> io::Result<Stat> {
    let (basic, standard) =
        (nt::query(file, FileBasicInformation, 40)?, nt::query(file, FileStandardInformation, 24)?);
    let attributes = number::<4>(&basic, 32) as u32;
    let tag = if attributes & FILE_ATTRIBUTE_REPARSE_POINT == 0 { None } else { reparse_tag(file)? };
    let (is_folder, read_only) =
        (attributes & FILE_ATTRIBUTE_DIRECTORY != 0, attributes & FILE_ATTRIBUTE_READONLY);
    let (kind, mode) = match tag {
        Some(IO_REPARSE_TAG_MOUNT_POINT) => (Kind::Link, 0o777 | FOLDER_LINK | JUNCTION),
        Some(tag) if is_link(tag) => (Kind::Link, if is_folder { 0o777 | FOLDER_LINK } else { 0o777 }),
        // On a folder, this attribute only has Explorer read desktop.ini.
        _ if is_folder => (Kind::Folder, 0o777 | read_only << ATTRIBUTES_SHIFT),
        _ => (Kind::File, if read_only == 0 { 0o666 } else { 0o444 }),
    };
    let time = |offset| Time::of_ticks(number::<8>(&basic, offset).cast_signed());
    Ok(Stat {
        id: id(file)?,
        kind,
        size: number::<8>(&standard, 8),
        links: number::<4>(&standard, 16),
        mode: mode | (attributes & KEPT_ATTRIBUTES) << ATTRIBUTES_SHIFT,
        // The owner is a part of the security descriptor.
        owner: 0,
        group: 0,
        accessed: time(8),
        modified: time(16),
        changed: time(24),
    })
}

/// Returns `None` if nothing has that name. No program can keep this from looking, and no placeholder is fetched.
pub fn stat_at(folder: &File, name: impl Name) -> io::Result<Option<Stat>> {
    match open_at(folder, &name, 0, 0) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        opened => stat(&opened?).map(Some),
    }
}

/// This follows links, so it is only for the operator's paths.
pub fn stat_path(path: &Path) -> io::Result<Stat> {
    stat(&open_path(path, 0)?)
}

/// A time of birth tells no files apart here: any program may set it, and a new file takes it over from one that has
/// just had its name.
pub(in crate::sys) fn inode_and_birth(file: &File) -> io::Result<(u64, Option<SystemTime>)> {
    Ok((id(file)?.inode, None))
}

pub(super) fn has_attribute(file: &File, attribute: u32) -> io::Result<bool> {
    Ok(number::<4>(&nt::query(file, FileBasicInformation, 40)?, 32) as u32 & attribute != 0)
}

pub(super) fn reparse_tag(file: &File) -> io::Result<Option<u32>> {
    // Not every filesystem answers the second question.
    if !has_attribute(file, FILE_ATTRIBUTE_REPARSE_POINT)? {
        return Ok(None);
    }
    Ok(Some(number::<4>(&nt::query(file, FileAttributeTagInformation, 8)?, 4) as u32))
}

/// Whether the tag is that of a name surrogate, which stands for another file or folder.
pub(super) fn is_link(tag: u32) -> bool {
    tag & 1 << 29 != 0
}

fn id(file: &File) -> io::Result<Id> {
    // Only ReFS uses the upper half of an id.
    if let Ok(id) = nt::query(file, FileIdInformation, 24) {
        let inode = number::<8>(&id, 8) ^ number::<8>(&id, 16).rotate_left(32);
        return Ok(Id { device: number::<8>(&id, 0), inode });
    }
    let device = number::<4>(&nt::query_volume(file, FileFsVolumeInformation)?, 8);
    Ok(Id { device, inode: number::<8>(&nt::query(file, FileInternalInformation, 8)?, 0) })
}

impl Time {
    fn of_ticks(ticks: i64) -> Self {
        let nanoseconds = ticks.rem_euclid(TICKS_PER_SECOND) as u32 * 100;
        Self { seconds: ticks.div_euclid(TICKS_PER_SECOND) - EPOCH_SECONDS, nanoseconds }
    }

    /// Zero and below are no times to the system, but orders.
    pub fn ticks(self) -> i64 {
        let whole = self.seconds.saturating_add(EPOCH_SECONDS).saturating_mul(TICKS_PER_SECOND);
        whole.saturating_add((self.nanoseconds / 100).into()).max(1)
    }
}
