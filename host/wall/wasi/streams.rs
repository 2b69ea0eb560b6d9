//! Streams on a file. They read and write through the call, just as the plain functions do.

use bytes::Bytes;
use wasmtime_wasi::p2::{InputStream, OutputStream, Pollable, StreamError, StreamResult};

use crate::wall::call::{Handle, SharedCall};
use crate::wall::fault::Fault;
use crate::wall::plain::Write;
use crate::wall::reads::MAX_TRANSFER;

pub struct Stream {
    pub call: SharedCall,
    pub file: Handle,
    /// Without an offset, the stream appends.
    pub offset: Option<u64>,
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
        let chunk = self.call.lock().read(&self.file, size as u64, self.offset.unwrap_or(0))?;
        self.advance(chunk.bytes.len());
        if chunk.bytes.is_empty() && chunk.is_last {
            Err(StreamError::Closed)
        } else {
            Ok(chunk.bytes.into())
        }
    }
}

impl OutputStream for Stream {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let Handle::Draft(draft) = &self.file else { return Err(StreamError::Closed) };
        self.call.lock().write(draft, Write::Bytes(self.offset, &bytes))?;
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
