//! What the system knows of a file.

use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::fs::{AtFlags, FileType};
use rustix::io::Errno;
use rustix::path::Arg;
use serde::{Deserialize, Serialize};

/// What makes a file the same file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id {
    pub device: u64,
    pub inode: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    File,
    Folder,
    Link,
    Pipe,
    Socket,
    CharacterDevice,
    BlockDevice,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Time {
    pub seconds: i64,
    pub nanoseconds: u32,
}

/// What tells a file from any other that has had its name, and lasts through a restart. Device numbers do not.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Identity {
    inode: u64,
    born: Option<SystemTime>,
}

impl Identity {
    pub fn of(file: &File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self { inode: metadata.ino(), born: metadata.created().ok().filter(|born| *born > UNIX_EPOCH) })
    }

    /// Whether this, as it was noted, is of the file that has the `present` one.
    pub fn is(self, present: Self) -> bool {
        self.inode == present.inode && (!present.has_birth() || self.born == present.born)
    }

    pub fn inode(self) -> u64 {
        self.inode
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let born = self.born.and_then(|born| born.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        [&self.inode.to_le_bytes()[..], &born.as_nanos().to_le_bytes()].concat()
    }

    pub fn has_birth(self) -> bool {
        self.born.is_some()
    }
}

#[derive(Clone, Copy)]
pub struct Stat {
    pub id: Id,
    pub kind: Kind,
    pub size: u64,
    /// How many names it has.
    pub links: u64,
    /// The permission bits, with setuid, setgid and sticky.
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
    pub accessed: Time,
    pub modified: Time,
    pub changed: Time,
}

impl Stat {
    /// Whether only its owner may read or write it.
    pub fn is_private(&self) -> bool {
        self.mode & 0o077 == 0
    }

    /// Whether any further change will show in its times. FAT keeps them in steps of two seconds, and a disk that has
    /// fractions in steps of the kernel's tick.
    pub fn is_settled(&self) -> bool {
        let is_fine = [self.modified, self.changed].iter().all(|time| time.nanoseconds % 10_000_000 != 0);
        let step = if is_fine { Duration::from_millis(50) } else { Duration::from_secs(3) };
        self.modified.age() > step && self.changed.age() > step
    }
}

impl Time {
    pub fn now() -> Self {
        let since = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self { seconds: since.as_secs().cast_signed(), nanoseconds: since.subsec_nanos() }
    }

    /// Zero for a time to come.
    pub fn age(self) -> Duration {
        let time = UNIX_EPOCH + Duration::new(self.seconds.try_into().unwrap_or(0), self.nanoseconds);
        time.elapsed().unwrap_or_default()
    }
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
