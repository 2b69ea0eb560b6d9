//! Notices that a file has changed between pages, without reading all of it.

use rootbound_kit::Result;

use crate::files::Files;

/// How much of each end counts. An archive ends with the checksums of its parts.
const END: u64 = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    /// Of the size, the time of the last change and both ends.
    pub checksum: u32,
}

impl Stamp {
    pub fn of(files: &dyn Files, path: &str) -> Result<Self> {
        let metadata = files.stat(path)?;
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(&metadata.size.to_le_bytes());
        hasher.update(&metadata.modified.unwrap_or(0).to_le_bytes());
        for offset in [0, metadata.size.saturating_sub(END)] {
            hasher.update(&files.read_bytes(path, offset, END)?.bytes);
        }
        Ok(Self { size: metadata.size, checksum: hasher.finalize() })
    }
}
