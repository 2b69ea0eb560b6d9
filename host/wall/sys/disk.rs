//! What the system will allow, as far as that can be known before trying.

use std::fs::File;
use std::io;

use rustix::path::Arg;

use super::read::may_write;
use super::stat::{Kind, Stat, stat};

const STICKY: u32 = 0o1000;

/// Whether this user can remove or replace `found`, which has `name` in `folder`.
pub fn may_remove(folder: &File, name: impl Arg, found: &Stat) -> io::Result<bool> {
    let above = stat(folder)?;
    let user = rustix::process::geteuid().as_raw();
    let is_someone_elses = above.mode & STICKY != 0 && ![0, above.owner, found.owner].contains(&user);
    // On overlayfs, a file can have another device than its folder.
    let is_another_disk = found.kind == Kind::Folder && found.id.device != above.id.device;
    Ok(may_write(folder, ".") && !is_someone_elses && !is_another_disk && !is_pinned(folder, name))
}

/// Whether it is a mount point, immutable or append-only.
#[cfg(target_os = "linux")]
fn is_pinned(folder: &File, name: impl Arg) -> bool {
    use rustix::fs::{AtFlags, StatxAttributes, StatxFlags};

    let pinning = StatxAttributes::MOUNT_ROOT | StatxAttributes::IMMUTABLE | StatxAttributes::APPEND;
    let found = rustix::fs::statx(folder, name, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty());
    found.is_ok_and(|found| found.stx_attributes.intersects(pinning))
}

#[cfg(not(target_os = "linux"))]
fn is_pinned(_: &File, _: impl Arg) -> bool {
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
    const OVERLAYFS: u32 = 0x794C_7630;
    let kind = rustix::fs::fstatfs(file).map(|disk| disk.f_type as u32);
    // Linux 5.8 is the first to report a failure of that sync, and the first to have this field.
    let found = rustix::fs::statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::MNT_ID);
    let reports_failures = found.is_ok_and(|found| found.stx_mask & StatxFlags::MNT_ID.bits() != 0);
    matches!(kind, Ok(EXT4 | XFS | BTRFS | F2FS | OVERLAYFS)) && reports_failures
}

#[cfg(not(target_os = "linux"))]
pub fn can_sync_disk(_: &File) -> bool {
    false
}
