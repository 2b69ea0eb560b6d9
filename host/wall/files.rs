//! An open regular file. Plain calls and streams read and write through the same few methods.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use bytes::Bytes;
use rustix::buffer::spare_capacity;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use super::ledger::Ledger;
use super::refusal::{Fault, Result};
use super::tree;

/// The most that one read or one stream write moves, and so allocates in the host.
const MAX_TRANSFER: usize = (1 << 20) + 64;

#[derive(Clone)]
pub struct OpenFile {
    pub file: Arc<File>,
    /// Whether it was opened for writing.
    pub writes: bool,
    /// Whether it came from a writable preopen.
    pub may_change: bool,
    pub opened_size: u64,
    pub ledger: Ledger,
}

pub struct Stream {
    pub file: OpenFile,
    /// `None` appends.
    pub offset: Option<u64>,
}

impl OpenFile {
    /// The bytes, and whether the file ends with them.
    pub fn read(&self, length: u64, offset: u64) -> Result<(Vec<u8>, bool)> {
        let length = length.min(MAX_TRANSFER as u64) as usize;
        let mut bytes = Vec::with_capacity(length);
        let mut at_end = false;
        while bytes.len() < length && !at_end {
            let at = offset.saturating_add(bytes.len() as u64);
            let count = rustix::io::pread(&self.file, spare_capacity(&mut bytes), at)?;
            // A short read that stops where the file ended when it was opened needs no second try.
            at_end = count == 0 || (bytes.len() < length && at + count as u64 == self.opened_size);
        }
        bytes.truncate(length);
        self.ledger.lock().read += bytes.len() as u64;
        Ok((bytes, at_end))
    }

    /// Writes all of `bytes`, at the end if there is no offset.
    pub fn write(&self, bytes: &[u8], offset: Option<u64>) -> Result<()> {
        self.require_writes()?;
        let stat = rustix::fs::fstat(&self.file)?;
        let offset = offset.unwrap_or(tree::size(&stat));
        let end = if bytes.is_empty() { 0 } else { offset.saturating_add(bytes.len() as u64) };
        self.ledger.lock().resize(&self.file, &stat, end.max(tree::size(&stat)), bytes.len() as u64)?;
        Ok(self.file.write_all_at(bytes, offset)?)
    }

    pub fn set_size(&self, size: u64) -> Result<()> {
        self.require_writes()?;
        self.ledger.lock().resize(&self.file, &rustix::fs::fstat(&self.file)?, size, 0)?;
        Ok(self.file.set_len(size)?)
    }

    pub fn require_writes(&self) -> Result<()> {
        match (self.may_change, self.writes) {
            (false, _) => Err(ErrorCode::NotPermitted.into()),
            (true, false) => Err(ErrorCode::BadDescriptor.into()),
            (true, true) => Ok(()),
        }
    }
}

impl Stream {
    fn advance(&mut self, length: usize) {
        self.offset = self.offset.map(|offset| offset.saturating_add(length as u64));
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Stream {
    async fn ready(&mut self) {}
}

impl InputStream for Stream {
    fn read(&mut self, size: usize) -> StreamResult<Bytes> {
        let (bytes, at_end) = self.file.read(size as u64, self.offset.unwrap_or(0))?;
        self.advance(bytes.len());
        if bytes.is_empty() && at_end { Err(StreamError::Closed) } else { Ok(bytes.into()) }
    }
}

impl OutputStream for Stream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.file.write(&bytes, self.offset)?;
        self.advance(bytes.len());
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MAX_TRANSFER)
    }
}

impl From<Fault> for StreamError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Failed(code) => Self::LastOperationFailed(code.into()),
            Fault::Refused(refusal) => Self::LastOperationFailed(refusal.into()),
            Fault::Ended(error) => Self::Trap(error),
        }
    }
}
