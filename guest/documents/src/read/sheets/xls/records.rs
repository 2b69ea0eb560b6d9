//! The records of an XLS file: a kind, a length and some bytes each. Longer content goes on in further records.

use std::borrow::Cow;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use crate::read::content::Content;
use crate::read::problem::{Outcome, Problem};

pub const BROKEN: Problem = Problem::Damaged("its records are broken or cut short");
const HEADER: usize = 4;

/// The flags before the characters of a string.
const IS_WIDE: u8 = 0x01;
const HAS_PHONETICS: u8 = 0x04;
const HAS_RUNS: u8 = 0x08;
const RUN_SIZE: usize = 4;

/// The kinds of record, by their names in Microsoft's specification.
pub mod kind {
    pub const FORMULA: u16 = 0x0006;
    pub const EOF: u16 = 0x000A;
    pub const NOTE: u16 = 0x001C;
    pub const DATE_1904: u16 = 0x0022;
    pub const FILE_PASS: u16 = 0x002F;
    pub const FONT: u16 = 0x0031;
    pub const CONTINUE: u16 = 0x003C;
    pub const CODE_PAGE: u16 = 0x0042;
    pub const OBJ: u16 = 0x005D;
    pub const COL_INFO: u16 = 0x007D;
    pub const BOUND_SHEET: u16 = 0x0085;
    pub const MUL_RK: u16 = 0x00BD;
    pub const R_STRING: u16 = 0x00D6;
    pub const XF: u16 = 0x00E0;
    pub const SST: u16 = 0x00FC;
    pub const LABEL_SST: u16 = 0x00FD;
    pub const TXO: u16 = 0x01B6;
    pub const NUMBER: u16 = 0x0203;
    pub const LABEL: u16 = 0x0204;
    pub const BOOL_ERR: u16 = 0x0205;
    pub const STRING: u16 = 0x0207;
    pub const ROW: u16 = 0x0208;
    pub const RK: u16 = 0x027E;
    pub const FORMAT: u16 = 0x041E;
    pub const BOF: u16 = 0x0809;
}

/// How strings are stored: in Unicode since Excel 97, and in a code page before.
#[derive(Clone, Copy)]
pub enum Charset {
    Unicode,
    CodePage(&'static Encoding),
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub kind: u16,
    pub offset: usize,
    pub fields: Fields<'a>,
}

/// The records of the workbook's definitions or of one sheet.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub stream: &'a Content<'a>,
    pub offset: usize,
}

/// Reads through a record and those that continue it.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub stream: &'a Content<'a>,
    pub unread: Unread,
}

/// What is left of a record.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Unread {
    pub start: usize,
    pub end: usize,
}

impl<'a> Record<'a> {
    pub fn at(stream: &'a Content<'a>, offset: usize) -> Outcome<Self> {
        let [kind_low, kind_high, low, high] = *stream.up_to(offset, HEADER)? else {
            return Err(BROKEN);
        };
        let length = usize::from(u16::from_le_bytes([low, high]));
        if offset + HEADER + length > stream.len() {
            return Err(BROKEN);
        }
        let unread = Unread { start: offset + HEADER, end: offset + HEADER + length };
        Ok(Self {
            kind: u16::from_le_bytes([kind_low, kind_high]),
            offset,
            fields: Fields { stream, unread },
        })
    }

    pub fn end(&self) -> usize {
        self.fields.unread.end
    }
}

impl<'a> Records<'a> {
    /// Passes over the charts within a sheet, whose records look like cells. It stays at the sheet's end.
    pub fn next(&mut self) -> Outcome<Option<Record<'a>>> {
        let mut depth = 0_usize;
        loop {
            let record = Record::at(self.stream, self.offset)?;
            if record.kind == kind::EOF && depth == 0 {
                return Ok(None);
            }
            self.offset = record.end();
            match record.kind {
                kind::BOF => depth += 1,
                kind::EOF => depth -= 1,
                _ if depth == 0 => return Ok(Some(record)),
                _ => {}
            }
        }
    }
}

impl<'a> Fields<'a> {
    /// How many bytes this record still has.
    pub fn left(&self) -> usize {
        self.unread.end.saturating_sub(self.unread.start)
    }

    pub fn u8(&mut self) -> Outcome<u8> {
        Ok(self.array::<1>()?[0])
    }

    pub fn u16(&mut self) -> Outcome<u16> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Outcome<u32> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn array<const LENGTH: usize>(&mut self) -> Outcome<[u8; LENGTH]> {
        let (mut array, mut filled) = ([0; LENGTH], 0);
        while filled < LENGTH {
            let piece = self.piece(LENGTH - filled)?;
            array[filled..][..piece.len()].copy_from_slice(&piece);
            filled += piece.len();
        }
        Ok(array)
    }

    pub fn skip(&mut self, mut length: usize) -> Outcome<()> {
        while length > 0 {
            length -= self.piece(length)?.len();
        }
        Ok(())
    }

    /// Reads a string after its length in two bytes.
    pub fn string(&mut self, charset: Charset) -> Outcome<String> {
        let length = self.u16()?;
        self.string_of(length.into(), charset)
    }

    /// Reads a string after its length in one byte.
    pub fn short_string(&mut self, charset: Charset) -> Outcome<String> {
        let length = self.u8()?;
        self.string_of(length.into(), charset)
    }

    /// Reads a string after its length in two bytes, and gives the number of the runs that follow it.
    pub fn string_before_runs(&mut self) -> Outcome<(String, u16)> {
        let length = self.u16()?;
        self.unicode(length.into())
    }

    pub fn string_of(&mut self, length: usize, charset: Charset) -> Outcome<String> {
        if let Charset::CodePage(encoding) = charset {
            let mut bytes = Vec::new();
            while bytes.len() < length {
                bytes.extend_from_slice(&self.piece(length - bytes.len())?);
            }
            return Ok(encoding.decode_without_bom_handling(&bytes).0.into());
        }
        Ok(self.unicode(length)?.0)
    }

    fn unicode(&mut self, length: usize) -> Outcome<(String, u16)> {
        if length == 0 {
            return Ok(Default::default());
        }
        let mut units = Vec::new();
        let (runs, _) = self.characters(length, &mut |piece, is_wide| {
            if is_wide {
                units.extend(piece.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)));
            } else {
                units.extend(piece.iter().map(|byte| u16::from(*byte)));
            }
        })?;
        Ok((String::from_utf16_lossy(&units), runs))
    }

    /// Passes over a Unicode string and its formatting, without decoding it.
    pub fn skip_string(&mut self) -> Outcome<()> {
        let length = self.u16()?;
        let (runs, phonetics) = self.characters(length.into(), &mut |_, _| {})?;
        self.skip((usize::from(runs) * RUN_SIZE).saturating_add(phonetics as usize))
    }

    /// Gives the characters in pieces, and returns how many runs and bytes of phonetics follow them.
    fn characters(&mut self, mut count: usize, take: &mut dyn FnMut(&[u8], bool)) -> Outcome<(u16, u32)> {
        let mut flags = self.u8()?;
        let runs = if flags & HAS_RUNS == 0 { 0 } else { self.u16()? };
        let phonetics = if flags & HAS_PHONETICS == 0 { 0 } else { self.u32()? };
        while count > 0 {
            // Each further record says anew how wide its characters are.
            if self.left() == 0 {
                flags = self.u8()?;
            }
            let is_wide = flags & IS_WIDE != 0;
            let width = if is_wide { 2 } else { 1 };
            let here = count.min(self.left() / width);
            if here == 0 {
                return Err(BROKEN);
            }
            take(&self.piece(here * width)?, is_wide);
            count -= here;
        }
        Ok((runs, phonetics))
    }

    /// Takes at least one byte and at most `most`, all from one record.
    fn piece(&mut self, most: usize) -> Outcome<Cow<'a, [u8]>> {
        if self.left() == 0 {
            let next = Record::at(self.stream, self.unread.end)?;
            if next.kind != kind::CONTINUE || next.fields.left() == 0 {
                return Err(BROKEN);
            }
            self.unread = next.fields.unread;
        }
        let start = self.unread.start;
        self.unread.start += most.min(self.left());
        self.stream.get(start..self.unread.start)
    }
}
