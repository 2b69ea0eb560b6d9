//! What the system will let this user, and others, do with a file.

use std::fs::File;
use std::io;

use rustix::fs::{Access, AtFlags};
use rustix::io::Errno;
use rustix::path::Arg;

#[cfg(target_os = "macos")]
pub use super::macos::ACCESS_LIST;
use super::stat::stat;
use crate::sys::{Kind, Permissions, Stat};

#[cfg(not(target_os = "macos"))]
pub const ACCESS_LIST: &[u8] = b"system.posix_acl_access";
const STICKY: u32 = 0o1000;

impl Permissions {
    pub fn of(file: &File, stat: &Stat) -> Self {
        let has_list = || rustix::fs::fgetxattr(file, ACCESS_LIST, &mut [0_u8; 0]).is_ok();
        // Where the group may do no more than others, it does not matter who is in it.
        let is_favoured = stat.mode >> 3 & !stat.mode & 0o7 != 0;
        Self { mode: stat.mode & 0o777, group: (is_favoured && !has_list()).then_some(stat.group) }
    }

    /// The mode to make something with that gets these permissions, or an access list, once it is filled.
    pub fn mode_until_filled(self) -> u32 {
        Self::PRIVATE.mode_for_new()
    }
}

/// Whether only its owner may read or write `file`.
pub fn is_private(file: &File) -> bool {
    stat(file).is_ok_and(|stat| stat.mode & 0o077 == 0)
}

pub fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

/// Whether a new file of this user's in `folder` can have the owner and group of `file`.
pub fn can_keep_owner(folder: &File, file: &Stat) -> bool {
    let is_member = || {
        let groups = rustix::process::getgroups().unwrap_or_default();
        groups.into_iter().chain([rustix::process::getegid()]).any(|group| group.as_raw() == file.group)
    };
    let is_inherited = || stat(folder).is_ok_and(|folder| folder.group == file.group);
    user() == 0 || (user() == file.owner && (is_member() || is_inherited()))
}

/// Fails as a write to what has `name` in `folder` would for its permissions or its disk.
pub fn require_writable(folder: &File, name: &str) -> io::Result<()> {
    match rustix::fs::accessat(folder, name, Access::WRITE_OK, AtFlags::empty()) {
        Err(errno @ (Errno::ACCESS | Errno::PERM | Errno::ROFS)) => Err(errno.into()),
        _ => Ok(()),
    }
}

/// Fails as removing or replacing `found` would, which has `name` in `folder`.
pub fn require_removable(folder: &File, name: impl Arg, found: &Stat) -> io::Result<()> {
    require_writable(folder, ".")?;
    let above = stat(folder)?;
    if above.mode & STICKY != 0 && ![0, above.owner, found.owner].contains(&user()) {
        return Err(Errno::PERM.into());
    }
    // On overlayfs, a file can have another device than its folder.
    if found.kind == Kind::Folder && found.id.device != above.id.device {
        return Err(Errno::BUSY.into());
    }
    require_unpinned(folder, name)
}

/// Fails for a mount point, and for what is immutable or append-only.
#[cfg(target_os = "linux")]
fn require_unpinned(folder: &File, name: impl Arg) -> io::Result<()> {
    use rustix::fs::{StatxAttributes, StatxFlags};

    let found = rustix::fs::statx(folder, name, AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty());
    match found.map_or(StatxAttributes::empty(), |found| found.stx_attributes) {
        flags if flags.contains(StatxAttributes::MOUNT_ROOT) => Err(Errno::BUSY.into()),
        flags if flags.intersects(StatxAttributes::IMMUTABLE | StatxAttributes::APPEND) => {
            Err(Errno::PERM.into())
        }
        _ => Ok(()),
    }
}

#[cfg(not(target_os = "linux"))]
fn require_unpinned(_: &File, _: impl Arg) -> io::Result<()> {
    Ok(())
}
