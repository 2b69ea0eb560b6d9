//! Sets a new file's mode, owner, times and extended attributes. This is a private module of `commit`.

use std::fs::File;
use std::io;

use rustix::fs::{AtFlags, Gid, Mode, RawMode, Timespec, Timestamps, Uid, XattrFlags};

use crate::sys::{self, Attributes, Kind, Time};

/// These vouch for the old content, or give it privileges.
const NOT_KEPT: [&[u8]; 3] = [b"security.capability", b"security.ima", b"security.evm"];
/// macOS gives these to a file by itself, and may let no program set or remove them. Its copyfile(3) tries, and goes on.
const OF_THE_SYSTEM: [&[u8]; 3] = [b"com.apple.provenance", b"com.apple.macl", b"com.apple.root.installed"];
/// copyfile(3) leaves this on a new file that the system has given it.
const QUARANTINE: &[u8] = b"com.apple.quarantine";
const SETUID_AND_SETGID: u32 = 0o6000;

/// Gives `new` these attributes, as far as this user and this filesystem can.
pub fn restore(new: &File, wanted: &Attributes) -> io::Result<()> {
    if_allowed(set_owner(new, wanted.owner, wanted.group))?;
    let made = sys::stat(new)?;
    if made.group != wanted.group {
        // A user who cannot give a file away may still be in its group.
        if_allowed(set_owner(new, made.owner, wanted.group))?;
    }
    for inherited in sys::attribute_names(new)? {
        if_allowed(remove_attribute(new, &inherited))?;
    }
    let mut extended: Vec<_> = wanted.extended.iter().collect();
    extended.sort_by_key(|(name, _)| name == sys::ACCESS_LIST);
    for (name, value) in extended {
        if_allowed(set_attribute(new, name, value))?;
    }
    let made = sys::stat(new)?;
    let mut mode = wanted.mode;
    if made.kind == Kind::File && (made.owner, made.group) != (wanted.owner, wanted.group) {
        // The program would run as someone else than it did.
        mode &= !SETUID_AND_SETGID;
    }
    if_allowed(set_mode(new, mode))?;
    if_allowed(set_times(new, None, Some(wanted.modified)))
}

pub fn restore_link(folder: &File, name: &str, wanted: &Attributes) {
    let (owner, group) = (Some(Uid::from_raw(wanted.owner)), Some(Gid::from_raw(wanted.group)));
    // Neither has a bearing on where the link leads or who can follow it.
    let _ = rustix::fs::chownat(folder, name, owner, group, AtFlags::SYMLINK_NOFOLLOW);
    let _ = rustix::fs::utimensat(
        folder,
        name,
        &timestamps(None, Some(wanted.modified)),
        AtFlags::SYMLINK_NOFOLLOW,
    );
}

pub fn if_allowed(done: io::Result<()>) -> io::Result<()> {
    done.or_else(|error| if sys::is_forbidden(&error) { Ok(()) } else { Err(error) })
}

pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    // Filesystems without modes refuse to set one, and show the same for every file.
    if sys::stat(file)?.mode != mode {
        rustix::fs::fchmod(file, Mode::from_raw_mode(mode as RawMode))?;
    }
    Ok(())
}

pub fn set_owner(file: &File, owner: u32, group: u32) -> io::Result<()> {
    Ok(rustix::fs::fchown(file, Some(Uid::from_raw(owner)), Some(Gid::from_raw(group)))?)
}

/// A time that is `None` stays as it is.
pub fn set_times(file: &File, accessed: Option<Time>, modified: Option<Time>) -> io::Result<()> {
    Ok(rustix::fs::futimens(file, &timestamps(accessed, modified))?)
}

/// Gives `new` the attributes of `old`, or fails: none is dropped silently. Of the permissions, it keeps those that
/// `widest` has too. At no point is `new` open to more people than it is at the end.
pub fn carry_over(old: &File, new: &File, widest: u32) -> io::Result<()> {
    let wanted = sys::stat(old)?;
    let current = sys::stat(new)?;
    if (wanted.owner, wanted.group) != (current.owner, current.group) {
        set_owner(new, wanted.owner, wanted.group)?;
    }
    let mut mode = wanted.mode & (widest | !0o777);
    let mut kept = attribute_names(old)?;
    if mode != wanted.mode && kept.iter().any(|name| name == sys::ACCESS_LIST) {
        // Setting the list would bring the wider mode back. Without it, the group's bits would
        // be for the whole group.
        kept.retain(|name| name != sys::ACCESS_LIST);
        mode &= !0o070;
    }
    // The new file may have inherited an access list from its folder.
    for name in attribute_names(new)?.iter().filter(|name| !kept.contains(name)) {
        unless_of_the_system(name, remove_attribute(new, name))?;
    }
    // An access list can forbid setting the others.
    kept.sort_by_key(|name| name == sys::ACCESS_LIST);
    for name in &kept {
        unless_of_the_system(name, copy_attribute(old, new, name))?;
    }
    set_mode(new, mode)
}

fn copy_attribute(old: &File, new: &File, name: &[u8]) -> io::Result<()> {
    let value = sys::attribute(old, name)?;
    // A security label is often there already, and may not be set again.
    if sys::attribute(new, name).ok().as_ref() != Some(&value) {
        set_attribute(new, name, &value)?;
    }
    Ok(())
}

fn unless_of_the_system(name: &[u8], done: io::Result<()>) -> io::Result<()> {
    if OF_THE_SYSTEM.contains(&name_on_macos(name)) { if_allowed(done) } else { done }
}

/// Linux shows the attributes of a Mac's files among the user's.
fn name_on_macos(name: &[u8]) -> &[u8] {
    name.strip_prefix(b"user.").unwrap_or(name)
}

fn attribute_names(file: &File) -> io::Result<Vec<Vec<u8>>> {
    let mut names = sys::attribute_names(file)?;
    names.retain(|name| !NOT_KEPT.contains(&name.as_slice()));
    Ok(names)
}

fn set_attribute(file: &File, name: &[u8], value: &[u8]) -> io::Result<()> {
    #[cfg(target_os = "macos")]
    if let Some(set) = macos::set_attribute(file, name, Some(value)) {
        return set;
    }
    Ok(rustix::fs::fsetxattr(file, name, value, XattrFlags::empty())?)
}

fn remove_attribute(file: &File, name: &[u8]) -> io::Result<()> {
    if name == QUARANTINE {
        return Ok(());
    }
    #[cfg(target_os = "macos")]
    if let Some(removed) = macos::set_attribute(file, name, None) {
        return removed;
    }
    Ok(rustix::fs::fremovexattr(file, name)?)
}

fn timestamps(accessed: Option<Time>, modified: Option<Time>) -> Timestamps {
    let timespec = |time: Option<Time>| match time {
        Some(time) => Timespec { tv_sec: time.seconds, tv_nsec: time.nanoseconds.into() },
        None => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_OMIT },
    };
    Timestamps { last_access: timespec(accessed), last_modification: timespec(modified) }
}

#[cfg(target_os = "macos")]
#[allow(unsafe_code, reason = "rustix has neither access lists nor flags")]
mod macos {
    use std::ffi::{c_int, c_void};
    use std::fs::File;
    use std::io::{self, ErrorKind};
    use std::os::fd::AsRawFd;

    use crate::sys::macos::{ACCESS_LIST, AccessList, FLAGS, KEPT_FLAGS, flags};

    unsafe extern "C" {
        fn acl_set_fd(file: c_int, list: *mut c_void) -> c_int;
    }

    /// Sets or removes one of those that [`crate::sys::macos`] reads. Returns `None` for any other name.
    pub fn set_attribute(file: &File, name: &[u8], value: Option<&[u8]>) -> Option<io::Result<()>> {
        match name {
            ACCESS_LIST => Some(set_access_list(file, value)),
            // Like copyfile(3), this goes on where the disk has no flags.
            FLAGS => Some(super::if_allowed(set_flags(file, value.unwrap_or(&[0; 4])))),
            _ => None,
        }
    }

    fn set_access_list(file: &File, value: Option<&[u8]>) -> io::Result<()> {
        // The file could then neither leave its temporary name nor be removed.
        if value.is_some_and(AccessList::denies_deletion) {
            return Err(ErrorKind::PermissionDenied.into());
        }
        let list = value.map_or_else(AccessList::empty, AccessList::from_bytes)?;
        // SAFETY: the descriptor and the list both outlive the call.
        check(unsafe { acl_set_fd(file.as_raw_fd(), list.as_ptr()) })
    }

    fn set_flags(file: &File, value: &[u8]) -> io::Result<()> {
        let wanted = u32::from_be_bytes(value.try_into().map_err(|_| ErrorKind::InvalidInput)?);
        let all = (flags(file)? & !KEPT_FLAGS) | (wanted & KEPT_FLAGS);
        // SAFETY: the call takes only numbers, and the descriptor outlives it.
        check(unsafe { libc::fchflags(file.as_raw_fd(), all) })
    }

    fn check(status: c_int) -> io::Result<()> {
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}
