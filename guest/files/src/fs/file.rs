//! An open file.

use rootbound_kit::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use super::{Descriptor, DescriptorFlags, DescriptorStat, ErrorCode, OpenFlags, PathFlags, codes, printable};

/// How much is read in one WASI call.
const BLOCK: usize = 256 << 10;
/// How much of each end of a file goes into its [`Stamp`].
const SAMPLE: u64 = 1024;

/// Bytes that can be read at any offset, so that logic on them is testable without WASI.
pub trait Contents {
    /// Exactly `length` bytes, or fewer where the contents end.
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>>;

    /// Calls `visit` on each block from `offset` on, until it returns false or the contents end.
    fn scan(&self, mut offset: u64, mut visit: impl FnMut(u64, &[u8]) -> Result<bool>) -> Result<()> {
        loop {
            let block = self.read(offset, BLOCK)?;
            if !visit(offset, &block)? || block.len() < BLOCK {
                return Ok(());
            }
            offset += BLOCK as u64;
        }
    }
}

impl Contents for [u8] {
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let rest = usize::try_from(offset).ok().and_then(|offset| self.get(offset..)).unwrap_or_default();
        Ok(rest[..length.min(rest.len())].to_vec())
    }
}

pub struct File {
    descriptor: Descriptor,
    pub shown: String,
}

/// Enough of a file's state to tell later whether it has only grown: its size, a hash of its
/// time, and a hash of its identity and of both its ends.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64, u32, u32);

impl Contents for File {
    fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        // No file reaches past the largest signed offset, and systems refuse to look there.
        while bytes.len() < length && offset < 1 << 62 {
            let (wanted, at) = ((length - bytes.len()) as u64, offset + bytes.len() as u64);
            let (more, at_end) = self.descriptor.read(wanted, at).map_err(|code| self.failure(code))?;
            let at_end = at_end || more.is_empty();
            if bytes.is_empty() {
                bytes = more;
            } else {
                bytes.extend(more);
            }
            if at_end {
                break;
            }
        }
        Ok(bytes)
    }
}

impl File {
    pub fn new(descriptor: Descriptor, shown: String) -> Self {
        Self { descriptor, shown }
    }

    /// Opens an entry that a listing of `folder` gave as a file. It follows no link.
    pub fn open_in(folder: &Descriptor, name: &str, shown: &str) -> Result<Self> {
        let opened = folder.open_at(PathFlags::empty(), name, OpenFlags::empty(), DescriptorFlags::READ);
        Ok(Self::new(opened.map_err(|code| codes::describe(shown, code))?, shown.into()))
    }

    pub fn stat(&self) -> Result<DescriptorStat> {
        self.descriptor.stat().map_err(|code| self.failure(code))
    }

    pub fn stamp(&self) -> Result<Stamp> {
        let stat = self.stat()?;
        Ok(Stamp(stat.size, time_hash(&stat), self.fingerprint(stat.size)?))
    }

    /// Fails with `changed` unless the file is as it was at `stamp`, or has only grown since.
    pub fn require_continuation(&self, Stamp(size, time, fingerprint): Stamp) -> Result<()> {
        let stat = self.stat()?;
        let same_or_grown = stat.size > size || (stat.size == size && time_hash(&stat) == time);
        if same_or_grown && self.fingerprint(size)? == fingerprint {
            return Ok(());
        }
        Err(self.changed())
    }

    /// Fails with `changed` unless the file is as it was at `stamp`.
    pub fn require_unchanged(&self, stamp: Stamp) -> Result<()> {
        if self.stamp()? == stamp { Ok(()) } else { Err(self.changed()) }
    }

    fn changed(&self) -> Error {
        self.error(Code::CHANGED, "has changed since this cursor was made. Repeat the first call.")
    }

    fn fingerprint(&self, size: u64) -> Result<u32> {
        let identity = self.descriptor.metadata_hash().map_or(0, |hash| hash.lower);
        let length = size.min(SAMPLE);
        let (head, tail) = (self.read(0, length as usize)?, self.read(size - length, length as usize)?);
        Ok(fnv(identity.to_le_bytes().iter().chain(&head).chain(&tail)))
    }

    /// An error whose message starts with this file and goes on with `predicate`.
    pub fn error(&self, code: Code, predicate: &str) -> Error {
        Error::new(code, format!("{} {predicate}", printable(&self.shown)))
    }

    fn failure(&self, code: ErrorCode) -> Error {
        codes::describe(&self.shown, code)
    }
}

fn time_hash(stat: &DescriptorStat) -> u32 {
    let (seconds, nanoseconds) =
        stat.data_modification_timestamp.map_or((0, 0), |at| (at.seconds, at.nanoseconds));
    fnv(seconds.to_le_bytes().iter().chain(&nanoseconds.to_le_bytes()))
}

/// Fixed here rather than taken from `std`, so that cursors work across versions and replicas.
fn fnv<'a>(bytes: impl Iterator<Item = &'a u8>) -> u32 {
    bytes.fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193))
}
