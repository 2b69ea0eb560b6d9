//! Syncing a disk, and asking about its room and about other programs' use of a file.

use std::fs::File;
use std::io;

use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Resource, getrlimit};

use super::errors::is_unsupported;

const OVERLAYFS: u32 = 0x794C_7630;

/// The free space on a disk.
pub struct Room {
    blocks: u64,
    block_size: u64,
}

impl Room {
    /// Returns `None` if the filesystem does not tell.
    pub fn of(folder: &File) -> Option<Self> {
        let disk = rustix::fs::fstatvfs(folder).ok().filter(|disk| disk.f_blocks > 0 && disk.f_frsize > 0)?;
        let blocks = if super::user() == 0 { disk.f_bfree } else { disk.f_bavail };
        Some(Self { blocks, block_size: disk.f_frsize })
    }

    /// Takes the room for a file of `size`, or fails as writing it would.
    pub fn take(&mut self, size: u64) -> io::Result<()> {
        self.blocks = self.blocks.checked_sub(size.div_ceil(self.block_size)).ok_or(Errno::NOSPC)?;
        Ok(())
    }
}

/// Makes `file` outlast a power cut.
pub fn sync(file: &File) -> io::Result<()> {
    sync_to_drive(file)?;
    flush_drive(file)
}

/// Like [`sync`], but the file's times may be lost.
pub fn sync_data(file: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    match retry_on_intr(|| rustix::fs::fdatasync(file)) {
        Err(errno) if has_no_such_sync(errno) => sync_to_drive(file),
        synced => Ok(synced?),
    }?;
    #[cfg(not(target_os = "linux"))]
    sync_to_drive(file)?;
    flush_drive(file)
}

/// The first half of [`sync`]. Where [`needs_flush`] holds, the drive may still lose or reorder what it has been given.
pub fn sync_to_drive(file: &File) -> io::Result<()> {
    // On macOS, `File::sync_all` is a full sync, and syncs nothing where that is unsupported.
    if_supported(retry_on_intr(|| rustix::fs::fsync(file)))
}

/// The second half of [`sync`], which serves every file on the disk of `file` that has had the first.
/// It takes 5 to 18 ms. An SMB share has it only for plain files, if at all.
pub fn flush_drive(file: &File) -> io::Result<()> {
    if needs_flush() { if_supported(retry_on_intr(|| full_sync(file))) } else { Ok(()) }
}

/// Whether fsync leaves data in the drive's cache, as fcntl(2) of macOS says under `F_FULLFSYNC`.
pub fn needs_flush() -> bool {
    #[cfg(test)]
    if super::slow_drive::is_simulated() {
        return true;
    }
    cfg!(target_os = "macos")
}

#[cfg(all(target_os = "macos", not(test)))]
use rustix::fs::fcntl_fullfsync as full_sync;
#[cfg(not(any(target_os = "macos", test)))]
use rustix::fs::fsync as full_sync;

#[cfg(test)]
use super::slow_drive::full_sync;

/// Some network filesystems have no way to sync a folder.
fn if_supported(synced: Result<(), Errno>) -> io::Result<()> {
    Ok(synced.or_else(|errno| if has_no_such_sync(errno) { Ok(()) } else { Err(errno) })?)
}

fn has_no_such_sync(errno: Errno) -> bool {
    is_unsupported(errno) || matches!(errno, Errno::INVAL | Errno::NOTTY)
}

/// Syncs the whole filesystem that `file` is on. Ask [`can_sync_disk`] first.
pub fn sync_disk(file: &File) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(file)?;
    // Without a journal, ext4 writes its last blocks after it has flushed the device's cache.
    sync(file)
}

/// How many files this process may have open.
pub fn open_file_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Whether any program has `file` open for writing, which Linux shows by refusing a lease. It tells only root and the
/// file's owner, and only on a local disk. `file` must be open for reading alone.
#[cfg(target_os = "linux")]
pub fn is_open_for_writing(file: &File) -> bool {
    use std::os::fd::AsRawFd;

    const F_SETSIG: libc::c_int = 10;
    // SAFETY: these commands take a number, and act only on a descriptor that is open for as long as `file` lives.
    #[allow(unsafe_code, reason = "rustix has no leases")]
    let fcntl = |command, argument: libc::c_int| unsafe { libc::fcntl(file.as_raw_fd(), command, argument) };
    // A program that opens the file during the lease sends a signal, and the usual one would end this process.
    if fcntl(F_SETSIG, libc::SIGURG) != 0 {
        return false;
    }
    if fcntl(libc::F_SETLEASE, libc::F_RDLCK) != 0 {
        return io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock;
    }
    fcntl(libc::F_SETLEASE, libc::F_UNLCK);
    false
}

#[cfg(not(target_os = "linux"))]
pub fn is_open_for_writing(_: &File) -> bool {
    false
}

/// Whether one sync of the filesystem that `file` is on is as good as a sync of each file.
/// On FUSE, for one, it does nothing.
#[cfg(target_os = "linux")]
pub fn can_sync_disk(file: &File) -> bool {
    use rustix::fs::{AtFlags, StatxFlags};

    const EXT4: u32 = 0xEF53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683E;
    const F2FS: u32 = 0xF2F5_2010;
    // Linux 5.8 is the first to report a failure of that sync, and the first to have this field.
    let found = rustix::fs::statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::MNT_ID);
    let reports_failures = found.is_ok_and(|found| found.stx_mask & StatxFlags::MNT_ID.bits() != 0);
    matches!(linux_filesystem(file), Some(EXT4 | XFS | BTRFS | F2FS | OVERLAYFS))
        && reports_failures
        && !needs_flush()
}

#[cfg(not(target_os = "linux"))]
pub fn can_sync_disk(_: &File) -> bool {
    false
}

/// Whether a folder on the disk of `file` keeps its inode when the disk is mounted again.
pub fn has_lasting_inodes(file: &File) -> bool {
    const FAT: u32 = 0x4D44;
    const EXFAT: u32 = 0x2011_BAB0;
    #[cfg(target_os = "macos")]
    if super::macos::is_on(file, &["msdos", "exfat"]) {
        return false;
    }
    super::Disk::of(file) == super::Disk::Local && !matches!(linux_filesystem(file), Some(FAT | EXFAT))
}

/// Whether it keeps its time of birth. overlayfs makes a folder anew at the first change in it.
pub fn has_lasting_births(file: &File) -> bool {
    linux_filesystem(file) != Some(OVERLAYFS)
}

/// The magic number of statfs(2).
fn linux_filesystem(file: &File) -> Option<u32> {
    #[cfg(target_os = "linux")]
    return rustix::fs::fstatfs(file).ok().map(|disk| disk.f_type as u32);
    #[cfg(not(target_os = "linux"))]
    Some(file).and(None)
}
