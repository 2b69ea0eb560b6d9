//! Syncing a disk, and asking about its kind, its room and other programs' use of a file.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;

use windows_sys::Wdk::Storage::FileSystem::{
    FileFsAttributeInformation, FileFsDeviceInformation, FileFsSizeInformation,
};
use windows_sys::Win32::Foundation::ERROR_DISK_FULL;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_APPEND_DATA, FILE_READ_DATA, FILE_SHARE_DELETE, FILE_SHARE_READ,
};

use super::errors::{error, is_forbidden, is_held_open, is_unsupported};
use super::nt::{self, Opening, number};
use super::open::{Name, existing, reopen};
use super::start::open_path;
use crate::sys::Disk;

const FILE_REMOTE_DEVICE: u64 = 0x10;

/// The free space on a disk.
pub struct Room {
    clusters: u64,
    cluster_size: u64,
}

impl Room {
    /// Returns `None` if the filesystem does not tell.
    pub fn of(folder: &File) -> Option<Self> {
        let size = nt::query_volume(folder, FileFsSizeInformation).ok()?;
        let cluster_size = number::<4>(&size, 16) * number::<4>(&size, 20);
        (number::<8>(&size, 0) > 0 && cluster_size > 0)
            .then(|| Self { clusters: number::<8>(&size, 8), cluster_size })
    }

    /// Takes the room for a file of `size`, or fails as writing it would.
    pub fn take(&mut self, size: u64) -> io::Result<()> {
        let left = self.clusters.checked_sub(size.div_ceil(self.cluster_size));
        self.clusters = left.ok_or_else(|| error(ERROR_DISK_FULL))?;
        Ok(())
    }
}

/// Makes `file` outlast a power cut. That takes a handle that may write, for a folder too.
pub fn sync(file: &File) -> io::Result<()> {
    let synced = match file.sync_all() {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => match reopen(file, FILE_APPEND_DATA) {
            // Then this process has written nothing to it.
            Err(error) if is_forbidden(&error) || is_held_open(&error) => Ok(()),
            reopened => reopened?.sync_all(),
        },
        synced => synced,
    };
    // Some network filesystems have no way to sync a folder.
    synced.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

pub use self::{sync as sync_data, sync as sync_disk, sync as sync_to_drive};

/// A sync flushes the drive's cache too.
pub fn needs_flush() -> bool {
    false
}

pub fn flush_drive(_: &File) -> io::Result<()> {
    Ok(())
}

/// Syncing a whole volume takes an administrator.
pub fn can_sync_disk(_: &File) -> bool {
    false
}

/// A process may have 2^24 handles.
pub fn open_file_limit() -> u64 {
    1 << 24
}

/// Whether any program has `file` open for writing, which shows by an opening that does not share that right.
pub fn is_open_for_writing(file: &File) -> bool {
    let how = Opening { share: FILE_SHARE_READ | FILE_SHARE_DELETE, ..existing(FILE_READ_DATA, 0) };
    nt::create(file, &[], &how).is_err_and(|error| is_held_open(&error))
}

/// Whether a folder on the disk of `file` keeps its id when the disk is mounted again.
pub fn has_lasting_inodes(file: &File) -> bool {
    Disk::of(file) == Disk::Local && !is_fat(file)
}

pub fn has_lasting_births(_: &File) -> bool {
    false
}

pub(super) fn is_fat(file: &File) -> bool {
    let about = nt::query_volume(file, FileFsAttributeInformation).unwrap_or_default();
    String::from_utf16_lossy(&nt::text(&about, 12, number::<4>(&about, 8))).contains("FAT")
}

/// SMB keeps its caches right by leases, and its locks are the server's.
impl Disk {
    pub fn of(file: &File) -> Self {
        let device = nt::query_volume(file, FileFsDeviceInformation);
        let is_local = device.is_ok_and(|device| number::<4>(&device, 4) & FILE_REMOTE_DEVICE == 0);
        if is_local { Self::Local } else { Self::Network }
    }

    /// The disk that `path` is on, or would be made on.
    pub fn at(path: &Path) -> Self {
        path.ancestors()
            .find_map(|above| open_path(above, 0).ok())
            .map_or(Self::Local, |folder| Self::of(&folder))
    }

    pub fn refresh(self, _: &File, _: impl Name) {}

    pub fn refresh_path(self, _: &Path) {}

    pub fn why_unshared(self, _: &File) -> Option<String> {
        None
    }

    pub fn is_local_fuse(self, _: &File) -> bool {
        false
    }
}
