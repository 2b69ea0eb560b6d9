//! Everything that this component can do to files. The component below confines each path.

use std::ops::Range;

use rootbound_kit::{Code, Error, Result, excerpt};

const CHUNK: u64 = 1 << 20;

pub trait Files {
    /// The main root comes first.
    fn roots(&self) -> Vec<Root>;
    /// The root that `path` starts in. A read or write of `path` cannot leave that root.
    fn locate(&self, path: &str) -> Result<Location>;
    fn stat(&self, path: &str) -> Result<Metadata>;
    fn read_bytes(&self, path: &str, offset: u64, length: u64) -> Result<Chunk>;
    /// The SHA-256 of a file, for [`Old::Hash`].
    fn hash(&self, path: &str) -> Result<String>;
    /// Makes all of `files` or none, with the folders above them. Returns a remark for the result.
    fn write(&self, files: Vec<NewFile>, dry_run: bool) -> Result<Option<String>>;

    /// The whole file, or `too-large` if it has more than `limit` bytes.
    fn read_whole(&self, path: &str, limit: usize) -> Result<Vec<u8>> {
        let too_large = || {
            let message =
                format!("{} is larger than the {} MiB that can be read.", excerpt(path), limit >> 20);
            Error::new(Code::TOO_LARGE, message)
        };
        let size = usize::try_from(self.stat(path)?.size).ok().filter(|size| *size <= limit);
        let mut bytes = Vec::with_capacity(size.ok_or_else(too_large)?);
        loop {
            let chunk = self.read_bytes(path, bytes.len() as u64, CHUNK)?;
            if bytes.len() + chunk.bytes.len() > limit {
                return Err(too_large());
            }
            bytes.extend_from_slice(&chunk.bytes);
            if chunk.end || chunk.bytes.is_empty() {
                return Ok(bytes);
            }
        }
    }

    /// Exactly the bytes in `range`, or none if they cannot be read.
    fn read_range(&self, path: &str, range: Range<usize>) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(range.len());
        while bytes.len() < range.len() {
            let (offset, left) = (range.start + bytes.len(), range.len() - bytes.len());
            let chunk = self.read_bytes(path, offset as u64, CHUNK.min(left as u64)).ok()?;
            if chunk.bytes.is_empty() {
                return None;
            }
            bytes.extend_from_slice(&chunk.bytes);
        }
        Some(bytes)
    }
}

pub struct Root {
    /// `.` for the main root, otherwise the prefix that leads to it.
    pub name: String,
    pub writable: bool,
}

pub struct Location {
    pub root: Root,
    /// The path as results show it.
    pub path: String,
}

pub struct Metadata {
    pub size: u64,
    /// Nanoseconds since 1970, where the filesystem knows.
    pub modified: Option<u64>,
}

pub struct Chunk {
    pub bytes: Vec<u8>,
    pub end: bool,
}

pub struct NewFile {
    pub path: String,
    /// None makes a folder, which may be there already.
    pub content: Option<Vec<u8>>,
    pub old: Old,
}

/// What a write may replace.
pub enum Old {
    /// Anything at the path gives `already-exists`.
    Nothing,
    Anything,
    /// A file with another SHA-256 gives `changed`.
    Hash(String),
}
