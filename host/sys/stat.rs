//! What the system knows of a file.

use std::fs::File;
use std::io;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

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

/// How a filesystem is reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Disk {
    Local,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux tells FUSE apart"))]
    Fuse,
    /// An unknown filesystem counts as this, which is the safe mistake.
    Network,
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
        let (inode, born) = super::platform::inode_and_birth(file)?;
        Ok(Self { inode, born })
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
    /// The permission bits, with setuid, setgid and sticky. Windows has its file attributes above them.
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
    pub accessed: Time,
    pub modified: Time,
    pub changed: Time,
}

impl Stat {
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
