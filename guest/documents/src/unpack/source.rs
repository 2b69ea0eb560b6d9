//! The archive's bytes, of which one piece is held at a time.

use std::io::{self, Read, Seek, SeekFrom};

use rootbound_kit::{Code, Error, Result, excerpt};

use crate::files::{Files, Metadata};

const PIECE: u64 = 128 << 10;

pub struct Pieces<'a> {
    files: &'a dyn Files,
    path: &'a str,
    metadata: Metadata,
    position: u64,
    /// Where `piece` starts in the file.
    start: u64,
    piece: Vec<u8>,
    /// Why a read failed. The readers of archives would report it as damage.
    failure: Option<Error>,
}

impl<'a> Pieces<'a> {
    pub fn open(files: &'a dyn Files, path: &'a str) -> Result<Self> {
        let metadata = files.stat(path)?;
        let piece = files.read_bytes(path, 0, PIECE)?.bytes;
        Ok(Self { files, path, metadata, position: 0, start: 0, piece, failure: None })
    }

    /// The start of the file, until something is read.
    pub fn head(&self) -> &[u8] {
        &self.piece
    }

    /// Fails if what has been read is not to be trusted.
    pub fn finish(self) -> Result<()> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let Metadata { size, modified } = self.files.stat(self.path)?;
        if (size, modified) != (self.metadata.size, self.metadata.modified) {
            let message = format!("{} changed while it was read. Call unpack again.", excerpt(self.path));
            return Err(Error::new(Code::CHANGED, message));
        }
        Ok(())
    }
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.metadata.size {
            return Ok(0);
        }
        if !(self.start..self.start + self.piece.len() as u64).contains(&self.position) {
            let start = self.position - self.position % PIECE;
            let chunk = self.files.read_bytes(self.path, start, PIECE).map_err(|error| {
                self.failure = Some(error);
                io::ErrorKind::Other
            })?;
            (self.start, self.piece) = (start, chunk.bytes);
        }
        let count =
            self.piece.get((self.position - self.start) as usize..).unwrap_or_default().read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Pieces<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => self.metadata.size.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
