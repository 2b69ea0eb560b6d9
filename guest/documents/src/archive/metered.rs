//! A bound on what a library reads, which its caller can move while the library owns the reader.

use std::cell::Cell;
use std::io::{self, Read, Seek, SeekFrom};

#[derive(Default)]
pub struct Meter {
    pub read: Cell<u64>,
    pub most: Cell<u64>,
}

pub struct Metered<'a, R>(pub R, pub &'a Meter);

impl Meter {
    pub fn is_exceeded(&self) -> bool {
        self.read.get() > self.most.get()
    }
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.read.update(|read| read + count as u64);
        if self.1.is_exceeded() { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(count) }
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
