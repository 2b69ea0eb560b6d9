//! Asking the system about a file.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, FileType};
use rustix::io::Errno;
use rustix::path::Arg;

pub(super) use crate::sys::Kind;
use crate::sys::{Id, Stat, Time};

pub fn inode_and_birth(file: &File) -> io::Result<(u64, Option<SystemTime>)> {
    let metadata = file.metadata()?;
    Ok((metadata.ino(), metadata.created().ok().filter(|born| *born > UNIX_EPOCH)))
}

pub fn stat(file: &File) -> io::Result<Stat> {
    Ok(convert(&rustix::fs::fstat(file)?))
}

/// Returns `None` if nothing has that name.
pub fn stat_at(folder: &File, name: impl Arg) -> io::Result<Option<Stat>> {
    match rustix::fs::statat(folder, name, AtFlags::SYMLINK_NOFOLLOW) {
        Ok(stat) => Ok(Some(convert(&stat))),
        Err(Errno::NOENT) => Ok(None),
        Err(errno) => Err(errno.into()),
    }
}

/// This follows links, so it is only for the operator's paths.
pub fn stat_path(path: &Path) -> io::Result<Stat> {
    Ok(convert(&rustix::fs::stat(path)?))
}

pub(super) fn kind(kind: FileType) -> Kind {
    match kind {
        FileType::RegularFile => Kind::File,
        FileType::Directory => Kind::Folder,
        FileType::Symlink => Kind::Link,
        FileType::Fifo => Kind::Pipe,
        FileType::Socket => Kind::Socket,
        FileType::CharacterDevice => Kind::CharacterDevice,
        FileType::BlockDevice => Kind::BlockDevice,
        FileType::Unknown => Kind::Unknown,
    }
}

#[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
fn convert(stat: &rustix::fs::Stat) -> Stat {
    Stat {
        id: Id { device: stat.st_dev as u64, inode: stat.st_ino as u64 },
        kind: kind(FileType::from_raw_mode(stat.st_mode)),
        size: stat.st_size.cast_unsigned(),
        links: stat.st_nlink as u64,
        mode: stat.st_mode as u32 & 0o7777,
        owner: stat.st_uid,
        group: stat.st_gid,
        accessed: Time { seconds: stat.st_atime as i64, nanoseconds: stat.st_atime_nsec as u32 },
        modified: Time { seconds: stat.st_mtime as i64, nanoseconds: stat.st_mtime_nsec as u32 },
        changed: Time { seconds: stat.st_ctime as i64, nanoseconds: stat.st_ctime_nsec as u32 },
    }
}
