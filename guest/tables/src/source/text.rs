//! A file as a stream of text, unpacked and decoded.

use std::io::{self, BufRead, Read};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use encoding_rs::{Decoder, Encoding, UTF_8, WINDOWS_1252};
use flate2::bufread::MultiGzDecoder;
use rootbound_kit::{Code, Error, Result, excerpt};

use crate::tree::Tree;

const CHUNK: usize = 256 << 10;
/// The longest row or JSON value.
pub const MAX_RECORD: usize = 16 << 20;

pub struct TextFile {
    pub path: String,
    pub is_gzip: bool,
    /// Unknown while only ASCII has been read.
    pub encoding: OnceLock<&'static Encoding>,
    pub has_bad_bytes: AtomicBool,
}

pub struct Text<'a> {
    tree: &'a dyn Tree,
    pub file: &'a TextFile,
    bytes: Box<dyn BufRead + 'a>,
    decoder: Option<Decoder>,
    buffer: String,
    start: usize,
    is_first: bool,
    /// Whether [`Self::rest`] reaches to the file's end.
    pub is_last: bool,
}

struct Bytes<'a> {
    tree: &'a dyn Tree,
    path: &'a str,
    offset: u64,
    chunk: io::Cursor<Vec<u8>>,
    is_last: bool,
}

impl TextFile {
    pub fn open<'a>(&'a self, tree: &'a dyn Tree) -> Result<Text<'a>> {
        let bytes = Bytes { tree, path: &self.path, offset: 0, chunk: io::Cursor::default(), is_last: false };
        let bytes: Box<dyn BufRead> = if self.is_gzip {
            Box::new(io::BufReader::with_capacity(CHUNK, MultiGzDecoder::new(bytes)))
        } else {
            Box::new(bytes)
        };
        let buffer = String::new();
        let mut text =
            Text { tree, file: self, bytes, decoder: None, buffer, start: 0, is_first: true, is_last: false };
        text.read_more()?;
        Ok(text)
    }

    /// `chunk` is the first that is not plain ASCII. The files component judges all but marked text and UTF-8.
    fn recognise(&self, tree: &dyn Tree, chunk: &[u8], is_first: bool) -> Result<&'static Encoding> {
        if let Some((encoding, _)) = Encoding::for_bom(chunk).filter(|_| is_first) {
            return Ok(encoding);
        }
        let is_cut = |error: std::str::Utf8Error| error.error_len().is_none() && chunk.len() > CHUNK / 8;
        let has_nul = is_first && is_full_of_nul(chunk);
        if !has_nul && std::str::from_utf8(chunk).map_or_else(is_cut, |_| true) {
            return Ok(UTF_8);
        }
        let judged = if self.is_gzip { None } else { tree.inspect(&self.path)?.encoding };
        let encoding = judged.and_then(|name| Encoding::for_label(name.as_bytes()));
        encoding
            .or((self.is_gzip && !has_nul).then_some(WINDOWS_1252))
            .ok_or_else(|| super::no_table(&self.path))
    }
}

impl Text<'_> {
    pub fn rest(&self) -> &str {
        &self.buffer[self.start..]
    }

    pub fn advance(&mut self, length: usize) {
        self.start += length;
    }

    /// Makes [`Self::rest`] longer by half or more, so that a long record is not parsed too often.
    pub fn read_more(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        let wanted = (self.buffer.len() * 3 / 2).max(CHUNK / 2);
        while self.buffer.len() <= wanted && !self.is_last {
            let chunk = self.bytes.fill_buf().map_err(|error| failure(error, &self.file.path))?;
            let is_first = std::mem::take(&mut self.is_first);
            self.is_last = chunk.is_empty();
            let known = self.file.encoding.get().copied();
            let is_plain = || chunk.is_ascii() && !(is_first && is_full_of_nul(chunk));
            if self.decoder.is_none() && (known.is_some() || !is_plain()) {
                let encoding = known.map_or_else(|| self.file.recognise(self.tree, chunk, is_first), Ok)?;
                self.decoder =
                    Some(self.file.encoding.get_or_init(|| encoding).new_decoder_with_bom_removal());
            }
            if let Some(decoder) = &mut self.decoder {
                self.buffer.reserve_exact(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or(0));
                let (_, _, has_bad_bytes) = decoder.decode_to_string(chunk, &mut self.buffer, self.is_last);
                self.file.has_bad_bytes.fetch_or(has_bad_bytes, Relaxed);
            } else {
                self.buffer.push_str(std::str::from_utf8(chunk).unwrap_or_default());
            }
            let length = chunk.len();
            self.bytes.consume(length);
        }
        Ok(())
    }
}

/// UTF-16 and binary files are, unlike text with a stray NUL.
fn is_full_of_nul(chunk: &[u8]) -> bool {
    let head = &chunk[..chunk.len().min(1024)];
    head.iter().filter(|byte| **byte == 0).count() * 10 > head.len()
}

fn failure(error: io::Error, path: &str) -> Error {
    error.downcast().unwrap_or_else(|_| {
        Error::new(
            Code::NOT_TEXT,
            format!("{} is damaged or cut short. Ask for another copy.", excerpt(path)),
        )
    })
}

impl BufRead for Bytes<'_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.chunk.fill_buf()?.is_empty() && !self.is_last {
            let chunk =
                self.tree.read_bytes(self.path, self.offset, CHUNK as u64).map_err(io::Error::other)?;
            self.offset += chunk.bytes.len() as u64;
            (self.chunk, self.is_last) = (io::Cursor::new(chunk.bytes), chunk.end);
        }
        self.chunk.fill_buf()
    }

    fn consume(&mut self, amount: usize) {
        self.chunk.consume(amount);
    }
}

impl Read for Bytes<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.fill_buf()?;
        self.chunk.read(buffer)
    }
}
