//! Who may read a file, and what the system will let this user do with one.

use std::fs::File;
use std::io;

use rustix::fs::{Access, AtFlags};
use rustix::io::Errno;
use rustix::path::Arg;

use super::read::{attribute, attribute_names};
use super::stat::{Kind, Stat, Time, stat};

#[cfg(target_os = "macos")]
pub use super::macos::ACCESS_LIST;

#[cfg(not(target_os = "macos"))]
pub const ACCESS_LIST: &[u8] = b"system.posix_acl_access";
const SETUID: u32 = 0o4000;
const SETGID: u32 = 0o2000;
const STICKY: u32 = 0o1000;

/// Who may use a file. A copy of it is open to no more people.
#[derive(Clone, Copy)]
pub struct Permissions {
    mode: u32,
    /// The group that the mode's group bits are for. With an access list, there is none.
    group: Option<u32>,
}

/// All that a file has besides its content and its names.
#[derive(Clone)]
pub struct Attributes {
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
    pub modified: Time,
    /// Names and values, sorted.
    pub extended: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Permissions {
    /// No limit on who may read.
    pub const OPEN: Self = Self { mode: 0o777, group: None };
    pub const PRIVATE: Self = Self { mode: 0o700, group: None };

    pub fn of(file: &File, stat: &Stat) -> Self {
        let has_list = || rustix::fs::fgetxattr(file, ACCESS_LIST, &mut [0_u8; 0]).is_ok();
        // Where the group may do no more than others, it does not matter who is in it.
        let is_favoured = stat.mode >> 3 & !stat.mode & 0o7 != 0;
        Self { mode: stat.mode & 0o777, group: (is_favoured && !has_list()).then_some(stat.group) }
    }

    /// These, without all who cannot read `source`.
    pub fn narrowed_by(self, source: Self) -> Self {
        let readers = [0o070, 0o007].into_iter().filter(|class| source.mode & class & 0o044 != 0);
        let mode = self.mode & readers.fold(0o700, |mode, class| mode | class);
        let group = match (self.mode & 0o004 != 0, source.mode & 0o004 != 0) {
            (true, _) => source.group,
            (false, true) => self.group,
            (false, false) => self.group.filter(|_| self.group == source.group),
        };
        Self { mode, group }
    }

    /// The mode to make something with, whatever its group will be.
    pub fn mode_for_new(self) -> u32 {
        // To the source, the members of another group are just others.
        self.mode & (0o707 | (self.mode & 0o007) << 3)
    }

    pub fn mode_for(self, copy: &Stat) -> u32 {
        let mode = if self.group == Some(copy.group) { self.mode } else { self.mode_for_new() };
        // A folder must stay fillable, and keeps a setgid bit that it inherited.
        if copy.kind == Kind::Folder { mode | 0o700 | (copy.mode & SETGID) } else { mode }
    }

    /// Whether people could read `file` whom these keep out.
    pub fn are_narrower_than(self, file: &Stat) -> bool {
        file.mode & !self.mode_for(file) & 0o044 != 0
    }
}

impl Attributes {
    pub fn of(file: &File, stat: &Stat) -> io::Result<Self> {
        let mut names = attribute_names(file)?;
        names.sort();
        // One that this user may not read could not be set again either.
        let with_value = |name: Vec<u8>| attribute(file, &name).ok().map(|value| (name, value));
        Ok(Self { extended: names.into_iter().filter_map(with_value).collect(), ..Self::of_stat(stat) })
    }

    pub fn of_stat(stat: &Stat) -> Self {
        Self {
            mode: stat.mode,
            owner: stat.owner,
            group: stat.group,
            modified: stat.modified,
            extended: Vec::new(),
        }
    }
}

impl Stat {
    /// Whether nobody may write it, or it is a program that runs with privileges.
    pub fn is_write_protected(&self) -> bool {
        // Without the group's execute bit, setgid gives no privilege.
        let is_privileged = self.mode & SETUID != 0 || (self.mode & SETGID != 0 && self.mode & 0o010 != 0);
        self.mode & 0o222 == 0 || (self.kind == Kind::File && is_privileged)
    }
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

pub fn may_write(folder: &File, name: &str) -> bool {
    require_writable(folder, name).is_ok()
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
