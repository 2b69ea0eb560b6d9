//! A file's mode, owner and extended attributes: when they forbid a change, and how a replacement
//! keeps them. WASI can do neither.

use std::fs::File;

use rustix::fs::{Access, AtFlags, FileType, Gid, Mode, OFlags, Stat, Uid, XattrFlags};
use rustix::io::Errno;

use super::Refusal;
use super::refusal::Result;
use super::resolve::Entry;
use super::tree;

/// Linux's limit, for one value and for the list of names.
const MAX_ATTRIBUTE: usize = 64 << 10;
/// These vouch for the old content, or give it privileges.
const NOT_KEPT: [&[u8]; 3] = [b"security.capability", b"security.ima", b"security.evm"];

/// Checked here because the system lets root write anything, and lets anyone rename over a file.
pub fn require_unprotected(stat: &Stat) -> Result<()> {
    let mode = Mode::from_raw_mode(stat.st_mode);
    let runs_privileged = mode.contains(Mode::SUID) || mode.contains(Mode::SGID | Mode::XGRP);
    if runs_privileged || !mode.intersects(Mode::WUSR | Mode::WGRP | Mode::WOTH) {
        return Err(Refusal::WriteProtected.into());
    }
    Ok(())
}

/// Another name of the file may lie outside the root.
pub fn require_sole_name(stat: &Stat) -> Result<()> {
    if tree::kind(stat) != FileType::Directory && stat.st_nlink > 1 {
        Err(Refusal::HardLinked.into())
    } else {
        Ok(())
    }
}

/// Refuses to rename over a file that could not be written in place.
pub fn require_replaceable(entry: &Entry, stat: &Stat) -> Result<()> {
    require_unprotected(stat)?;
    match rustix::fs::accessat(entry.folder.file(), &entry.name, Access::WRITE_OK, AtFlags::empty()) {
        Err(Errno::ACCESS | Errno::PERM) => Err(Refusal::WriteProtected.into()),
        _ => Ok(()),
    }
}

/// Gives `new` the attributes of the file at `entry`, or refuses: none is dropped silently.
pub fn carry_over(entry: &Entry, new: &File) -> Result<()> {
    let old = tree::open(entry.folder.file(), &entry.name, OFlags::RDONLY, Mode::empty())?;
    copy(&old, new)
        .map_err(|errno| if errno == Errno::NOSPC { errno.into() } else { Refusal::Attributes.into() })
}

/// In this order, `new` is at no point open to more people than `old` is.
fn copy(old: &File, new: &File) -> rustix::io::Result<()> {
    let (wanted, current) = (rustix::fs::fstat(old)?, rustix::fs::fstat(new)?);
    if (wanted.st_uid, wanted.st_gid) != (current.st_uid, current.st_gid) {
        rustix::fs::fchown(new, Some(Uid::from_raw(wanted.st_uid)), Some(Gid::from_raw(wanted.st_gid)))?;
    }
    let kept = names(old)?;
    // Such as an access list inherited from the folder.
    for name in names(new)?.iter().filter(|name| !kept.contains(name)) {
        rustix::fs::fremovexattr(new, name.as_slice())?;
    }
    for name in &kept {
        let wanted = value(old, name)?;
        // A security label is often there already, and may not be set again.
        if value(new, name).ok().as_ref() != Some(&wanted) {
            rustix::fs::fsetxattr(new, name.as_slice(), &wanted, XattrFlags::empty())?;
        }
    }
    set_mode(new, Mode::from_raw_mode(wanted.st_mode))
}

pub fn set_mode(file: &File, mode: Mode) -> rustix::io::Result<()> {
    // Filesystems without modes refuse to set one, and show the same for every file.
    if Mode::from_raw_mode(rustix::fs::fstat(file)?.st_mode) == mode {
        Ok(())
    } else {
        rustix::fs::fchmod(file, mode)
    }
}

fn names(file: &File) -> rustix::io::Result<Vec<Vec<u8>>> {
    let mut list = Vec::with_capacity(MAX_ATTRIBUTE);
    match rustix::fs::flistxattr(file, rustix::buffer::spare_capacity(&mut list)) {
        Ok(_) | Err(Errno::NOTSUP) => {}
        Err(errno) => return Err(errno),
    }
    let names = list.split(|byte| *byte == 0).filter(|name| !name.is_empty() && !NOT_KEPT.contains(name));
    Ok(names.map(<[u8]>::to_vec).collect())
}

fn value(file: &File, name: &[u8]) -> rustix::io::Result<Vec<u8>> {
    let mut value = Vec::with_capacity(MAX_ATTRIBUTE);
    rustix::fs::fgetxattr(file, name, rustix::buffer::spare_capacity(&mut value))?;
    Ok(value)
}
