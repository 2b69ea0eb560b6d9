//! Reads a part that may not fit in memory, such as a sheet, through a window that moves forward.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::rc::Rc;

use crc32fast::Hasher;
use encoding_rs::UTF_8;
use flate2::read::DeflateDecoder;
use zip::CompressionMethod;

use super::{BROKEN, NOT_TEXT, Package, discard};
use crate::read::limits;
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::{Element, Place, Xml};

/// The least that a window grows by.
const STEP: usize = 128 << 10;
/// A compressed stream cannot go back. With a window for each pass over a sheet, the passes over the next sheet
/// in the same part go on from there.
const MAX_WINDOWS: usize = 4;

/// Takes an element. It is called again for the same one if the window ends within that, so it must have no
/// effect before it has read all that it needs.
pub type VisitElement<'a> = &'a mut dyn FnMut(&mut Xml<'_>, &Element<'_>) -> Outcome<ControlFlow<()>>;
/// Takes the text from an offset on, that offset, and whether the part goes on after the text. Gives the
/// offset from which it needs more text, or none when it is done.
pub type VisitText<'a> = &'a mut dyn FnMut(&str, usize, bool) -> Outcome<Option<usize>>;

pub struct Stream<'a> {
    open: Box<dyn Fn() -> Outcome<Box<dyn Read + 'a>> + 'a>,
    size: usize,
    checksum: u32,
    /// The length of the byte order mark, which offsets do not count.
    mark: usize,
    windows: Vec<Window<'a>>,
}

pub struct Window<'a> {
    pub text: String,
    /// Where the text starts in its part.
    start: usize,
    /// The start of a character whose end is unread.
    partial: Vec<u8>,
    bytes: Summed<'a>,
    unread: usize,
    checksum: u32,
}

/// Keeps the checksum of what has been read.
struct Summed<'a> {
    reader: Box<dyn Read + 'a>,
    sum: Hasher,
}

impl<'a> Package<'a> {
    pub fn stream(&mut self, part: &str) -> Outcome<Stream<'a>> {
        let index = self.index(part)?;
        let size = self.size(index)?;
        self.streamed.spend(size)?;
        let (encoding, mark) = self.encoding(index)?;
        if encoding != UTF_8 {
            let text: Rc<[u8]> = self.read(part)?.into_bytes().into();
            let (size, checksum) = (text.len(), crc32fast::hash(&text));
            let open = Box::new(move || Ok(Box::new(Cursor::new(text.clone())) as Box<dyn Read>));
            return Ok(Stream { open, size, checksum, mark: 0, windows: Vec::new() });
        }
        // The archive's own reader of an entry would keep every other part from being read meanwhile.
        let entry = self.archive.by_index_raw(index).map_err(|_| BROKEN)?;
        let (start, length) = (entry.data_start().ok_or(BROKEN)?, entry.compressed_size());
        let (file, is_stored) = (self.file, entry.compression() == CompressionMethod::Stored);
        let open = Box::new(move || {
            let mut reader = file.reader();
            reader.seek(SeekFrom::Start(start)).map_err(|_| BROKEN)?;
            let stored = reader.take(length);
            Ok(if is_stored {
                Box::new(stored) as Box<dyn Read>
            } else {
                Box::new(DeflateDecoder::new(stored))
            })
        });
        Ok(Stream { open, size, checksum: entry.crc32(), mark, windows: Vec::new() })
    }

    /// An empty window at the start of `part`, with room to grow over all of it.
    pub fn growing_window(&mut self, part: &str) -> Outcome<Window<'a>> {
        let stream = self.stream(part)?;
        self.expansion.spend(stream.size)?;
        let mut window = stream.window()?;
        window.text.reserve_exact(stream.size);
        Ok(window)
    }
}

impl<'a> Stream<'a> {
    /// Visits the elements within the root, or from a place on, as [`Xml::descendant`] gives them.
    pub fn walk(&mut self, mut from: Option<Place>, visit: VisitElement<'_>) -> Outcome<()> {
        let mut visited_until = 0;
        self.read(from.map_or(0, |place| place.offset), &mut |text, start, is_cut| {
            let mut walk = || {
                let (mut xml, root) = Xml::open_slice(text, from, is_cut)?;
                while let Some(element) = xml.descendant(&root)? {
                    if element.place().offset < visited_until {
                        continue;
                    }
                    from = Some(element.place());
                    if visit(&mut xml, &element)?.is_break() {
                        break;
                    }
                    visited_until = xml.offset();
                }
                Ok(())
            };
            match walk() {
                Err(Problem::SliceTooShort) if is_cut => Ok(Some(from.map_or(start, |place| place.offset))),
                outcome => outcome.map(|()| None),
            }
        })
    }

    pub fn read(&mut self, mut offset: usize, visit: VisitText<'_>) -> Outcome<()> {
        self.windows.sort_by_key(|window| window.start);
        let mut window = match self.windows.iter().rposition(|window| window.start <= offset) {
            Some(nearest) => self.windows.remove(nearest),
            None => self.window()?,
        };
        self.windows.truncate(MAX_WINDOWS - 1);
        if offset >= window.start + window.text.len() {
            window.move_to(offset)?;
        }
        let outcome = loop {
            let text = window.text.get(offset - window.start..).ok_or(Problem::BadCursor)?;
            match visit(text, offset, window.is_cut()) {
                Ok(Some(next)) if window.is_cut() => offset = next,
                outcome => break outcome.map(drop),
            }
            window.move_to(offset)?;
        };
        if window.text.capacity() <= limits::XML_TOKEN.most {
            self.windows.push(window);
        }
        outcome
    }

    fn window(&self) -> Outcome<Window<'a>> {
        let mut bytes = Summed { reader: (self.open)()?, sum: Hasher::new() };
        discard(&mut bytes, self.mark).map_err(|_| BROKEN)?;
        let unread = self.size.checked_sub(self.mark).ok_or(BROKEN)?;
        Ok(Window {
            text: String::new(),
            start: 0,
            partial: Vec::new(),
            bytes,
            unread,
            checksum: self.checksum,
        })
    }
}

impl Window<'_> {
    /// Whether the part goes on after the text.
    pub fn is_cut(&self) -> bool {
        self.unread > 0
    }

    /// Reads on, by a share of the text's length so that looking at all of it each time stays linear.
    pub fn grow(&mut self) -> Outcome<()> {
        let length = STEP.max(self.text.len() / 4).min(self.unread);
        let held = self.partial.len();
        let mut bytes = vec![0; held + length];
        bytes[..held].copy_from_slice(&self.partial);
        self.partial.clear();
        self.bytes.read_exact(&mut bytes[held..]).map_err(|_| BROKEN)?;
        self.unread -= length;
        // An entry can hold more than it declares.
        if !self.is_cut()
            && (!matches!(self.bytes.read(&mut [0]), Ok(0))
                || self.bytes.sum.clone().finalize() != self.checksum)
        {
            return Err(BROKEN);
        }
        if let Err(error) = str::from_utf8(&bytes)
            && error.error_len().is_none()
            && self.is_cut()
        {
            self.partial = bytes.split_off(error.valid_up_to());
        }
        self.text += str::from_utf8(&bytes).map_err(|_| NOT_TEXT)?;
        Ok(())
    }

    /// Drops the text before `offset`, and grows.
    fn move_to(&mut self, offset: usize) -> Outcome<()> {
        let dropped = offset - self.start;
        if self.text.is_char_boundary(dropped) {
            self.text.drain(..dropped);
        } else {
            let held = self.text.len() + self.partial.len();
            let skipped = dropped.checked_sub(held).filter(|skipped| *skipped <= self.unread);
            let skipped = skipped.ok_or(Problem::BadCursor)?;
            discard(&mut self.bytes, skipped).map_err(|_| BROKEN)?;
            self.unread -= skipped;
            self.text.clear();
            self.partial.clear();
        }
        self.start = offset;
        limits::ROW.check(self.text.len())?;
        self.grow()
    }
}

impl Read for Summed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.reader.read(buffer)?;
        self.sum.update(&buffer[..count]);
        Ok(count)
    }
}
