//! The ZIP archive that holds a document's parts. Part names are only ever keys into the archive.

mod relationships;
mod stream;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::io::{self, Read};

use encoding_rs::{Encoding, UTF_8};
use memchr::memmem;
use percent_encoding::percent_decode_str;
use zip::ZipArchive;

pub use self::relationships::{Relationships, resolve};
pub use self::stream::{Stream, Window};
use super::content::{Content, Reader};
use super::limits::{self, Limit};
use super::problem::{Outcome, Problem};
use super::xml::{Place, Source};

const BROKEN: Problem = Problem::Damaged("its archive is broken or cut short");
const NOT_TEXT: Problem = Problem::Damaged("its XML is neither UTF-8 nor UTF-16");
pub const MISSING: Problem = Problem::Damaged("a part of it is missing");

/// The start of a part that usually holds its root element.
const HEAD: usize = 16 << 10;
const SKIP_BUFFER: usize = 256 << 10;

pub struct Package<'a> {
    /// How many bytes [`Self::read_from`] takes.
    pub slice: usize,
    file: &'a Content<'a>,
    archive: ZipArchive<Reader<'a>>,
    /// A later page has the file that the first has checked, and a check would fetch all of it.
    was_checked: bool,
    /// The index of each entry by its [`folded`] name. It is made when a name is first not found as written.
    by_folded_name: OnceCell<BTreeMap<String, usize>>,
    /// Every read counts, because many relationships can name one part.
    expansion: Limit,
    streamed: Limit,
}

pub struct Entry {
    pub name: String,
    pub size: u64,
    pub is_encrypted: bool,
}

impl<'a> Package<'a> {
    pub fn open(file: &'a Content<'a>) -> Outcome<Self> {
        // Opening loads every entry and tries every directory, so both are counted before.
        if let Content::Held(bytes) = file {
            let records = |signature| memmem::find_iter(bytes, signature).count();
            limits::ARCHIVE_ENTRIES.check(records(b"PK\x01\x02") + records(b"PK\x05\x06"))?;
        }
        Ok(Self {
            slice: HEAD,
            file,
            archive: ZipArchive::new(file.reader()).map_err(|_| BROKEN)?,
            was_checked: matches!(file, Content::Fetched(_)),
            by_folded_name: OnceCell::new(),
            expansion: limits::ARCHIVE,
            streamed: limits::STREAMED,
        })
    }

    /// Refuses, before anything is expanded, an archive that is encrypted or declares too much.
    pub fn require_readable(&mut self) -> Outcome<()> {
        if self.was_checked {
            return Ok(());
        }
        let mut declared = limits::STREAMED;
        for index in 0..self.entry_count() {
            let entry = self.entry(index)?;
            if entry.is_encrypted {
                return Err(Problem::Encrypted);
            }
            declared.spend(entry.size.try_into().unwrap_or(usize::MAX))?;
        }
        Ok(())
    }

    pub fn entry_count(&self) -> usize {
        self.archive.len()
    }

    pub fn entry(&mut self, index: usize) -> Outcome<Entry> {
        let entry = self.archive.by_index_raw(index).map_err(|_| BROKEN)?;
        Ok(Entry { name: entry.name().into(), size: entry.size(), is_encrypted: entry.encrypted() })
    }

    pub fn has(&self, part: &str) -> bool {
        self.index(part).is_ok()
    }

    pub fn read(&mut self, part: &str) -> Outcome<String> {
        decode(self.read_bytes(part, limits::ARCHIVE)?)
    }

    pub fn read_definitions(&mut self, part: &str) -> Outcome<String> {
        decode(self.read_bytes(part, limits::DEFINITIONS)?)
    }

    pub fn read_bytes(&mut self, part: &str, limit: Limit) -> Outcome<Vec<u8>> {
        let index = self.index(part)?;
        let size = self.size(index)?;
        limit.check(size)?;
        self.expansion.spend(size)?;
        let mut entry = self.archive.by_index(index).map_err(|_| BROKEN)?;
        // An entry can hold more than it declares. The read after its end verifies the checksum.
        let mut bytes = vec![0; size];
        if entry.read_exact(&mut bytes).is_err() || !matches!(entry.read(&mut [0]), Ok(0)) {
            return Err(BROKEN);
        }
        Ok(bytes)
    }

    /// Reads all of `part`, or a slice of it from a place that a bookmark has kept. A walk that runs past the
    /// slice's end fails with [`Problem::SliceTooShort`].
    pub fn read_from(&mut self, part: &str, from: Option<Place>) -> Outcome<Source> {
        match from {
            Some(place) => self.read_slice(part, Some(place), self.slice),
            None => Ok(Source { text: self.read(part)?, from: None, is_cut: false }),
        }
    }

    /// Reads the start of `part`. It ends as a slice of [`Self::read_from`] does.
    pub fn read_start(&mut self, part: &str) -> Outcome<Source> {
        self.read_slice(part, None, self.slice)
    }

    pub fn root_name(&mut self, part: &str) -> Outcome<String> {
        let name = |source: Source| Ok(source.open()?.1.name().to_owned());
        match name(self.read_slice(part, None, HEAD)?) {
            Err(Problem::SliceTooShort) => name(self.read_from(part, None)?),
            outcome => outcome,
        }
    }

    /// Prepares for a run of a reader, on slices of this length.
    pub fn start_over(&mut self, slice: usize) {
        self.slice = slice;
        self.expansion = limits::ARCHIVE;
        self.streamed = limits::STREAMED;
    }

    fn read_slice(&mut self, part: &str, from: Option<Place>, length: usize) -> Outcome<Source> {
        let index = self.index(part)?;
        let (size, offset) = (self.size(index)?, from.map_or(0, |place| place.offset));
        limits::ARCHIVE.check(size)?;
        let (encoding, mark) = self.encoding(index)?;
        let start = offset.saturating_add(mark);
        if encoding != UTF_8 {
            // Places count the bytes of the decoded text.
            let text = self.read(part)?.get(offset..).ok_or(Problem::BadCursor)?.into();
            return Ok(Source { text, from, is_cut: false });
        }
        let length = size.checked_sub(start).ok_or(Problem::BadCursor)?.min(length);
        self.expansion.spend(length)?;
        let mut bytes = vec![0; length];
        let mut entry = self.archive.by_index(index).map_err(|_| BROKEN)?;
        discard(&mut entry, start).and_then(|()| entry.read_exact(&mut bytes)).map_err(|_| BROKEN)?;
        let is_cut = start + length < size;
        if is_cut {
            // This leaves no character half.
            bytes.truncate(bytes.iter().rposition(u8::is_ascii).map_or(0, |last| last + 1));
        } else if !matches!(entry.read(&mut [0]), Ok(0)) {
            return Err(BROKEN);
        }
        Ok(Source { text: String::from_utf8(bytes).map_err(|_| NOT_TEXT)?, from, is_cut })
    }

    /// The encoding of an entry, and the length of its byte order mark.
    fn encoding(&mut self, index: usize) -> Outcome<(&'static Encoding, usize)> {
        let mut head = Vec::new();
        self.archive
            .by_index(index)
            .and_then(|entry| Ok(entry.take(3).read_to_end(&mut head)?))
            .map_err(|_| BROKEN)?;
        Ok(Encoding::for_bom(&head).unwrap_or((UTF_8, 0)))
    }

    pub fn index(&self, part: &str) -> Outcome<usize> {
        let by_folded_name = || {
            let names = || self.archive.file_names().map(folded).zip(0..).collect();
            self.by_folded_name.get_or_init(names).get(&folded(part)).copied()
        };
        self.archive.index_for_name(part).or_else(by_folded_name).ok_or(MISSING)
    }

    fn size(&mut self, index: usize) -> Outcome<usize> {
        Ok(self.entry(index)?.size.try_into().unwrap_or(usize::MAX))
    }
}

/// Office programs take a part's name in any case, with either slash, and with or without escapes.
fn folded(name: &str) -> String {
    let name = percent_decode_str(name).decode_utf8_lossy().replace('\\', "/");
    name.trim_start_matches('/').to_lowercase()
}

/// A compressed stream can only be entered at its start.
fn discard(entry: &mut impl Read, mut length: usize) -> io::Result<()> {
    let mut buffer = vec![0; length.min(SKIP_BUFFER)];
    while length > 0 {
        let step = length.min(buffer.len());
        entry.read_exact(&mut buffer[..step])?;
        length -= step;
    }
    Ok(())
}

fn decode(mut bytes: Vec<u8>) -> Outcome<String> {
    let (encoding, mark) = Encoding::for_bom(&bytes).unwrap_or((UTF_8, 0));
    bytes.drain(..mark);
    if encoding == UTF_8 {
        // A part can take most of the memory, so it is not copied.
        return String::from_utf8(bytes).map_err(|_| NOT_TEXT);
    }
    limits::UTF_16_PART.check(bytes.len())?;
    Ok(encoding.decode_without_bom_handling_and_without_replacement(&bytes).ok_or(NOT_TEXT)?.into())
}
