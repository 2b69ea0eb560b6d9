//! Everything that this component can do to files. The component below confines each path.

use rootbound_kit::{Code, Error, Result, excerpt};

const CHUNK: u64 = 1 << 20;

pub trait Files {
    /// The main root comes first.
    fn roots(&self) -> Vec<Root>;
    /// The root that `path` starts in. A read or write of `path` cannot leave that root.
    fn locate(&self, path: &str) -> Result<Location>;
    fn size(&self, path: &str) -> Result<u64>;
    fn read_bytes(&self, path: &str, offset: u64, length: u64) -> Result<Chunk>;
    fn write(&self, path: &str, content: &[u8], overwrite: bool) -> Result<()>;

    /// The whole file, or `too-large` if it has more than `limit` bytes.
    fn read_whole(&self, path: &str, limit: usize) -> Result<Vec<u8>> {
        let too_large = || {
            let message =
                format!("{} is larger than the {} MiB that can be read.", excerpt(path), limit >> 20);
            Error::new(Code::TOO_LARGE, message)
        };
        let size = usize::try_from(self.size(path)?).ok().filter(|size| *size <= limit);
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

pub struct Chunk {
    pub bytes: Vec<u8>,
    pub end: bool,
}
