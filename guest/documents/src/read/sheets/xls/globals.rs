//! The records before the first sheet, which define what all sheets share.

use std::collections::BTreeMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::records::{BROKEN, Charset, Fields, Record, Records, Unread, kind};
use crate::read::content::Content;
use crate::read::limits::{self, Limit};
use crate::read::problem::{Outcome, Problem};
use crate::read::sheets::model::{NO_TEXT, Tab};
use crate::read::sheets::numbers::Epoch;
use crate::read::sheets::starts::Starts;
use crate::read::sheets::style::{Font, NumberFormat, RichText, Style, Styled};

const EXCEL_95: u16 = 0x0500;
const EXCEL_97: u16 = 0x0600;
const TOO_OLD: Problem = Problem::Unread { format: "a workbook from before Excel 5", save_as: "XLSX" };
const UNKNOWN_CODE_PAGE: Problem =
    Problem::Unread { format: "an Excel 95 workbook in a rare code page", save_as: "XLSX" };

const HIDDEN_STATES: u8 = 0x03;
const CHART_SHEET: u8 = 2;
const MACRO_MODULE: u8 = 6;
/// The table of strings starts with two counts.
const STRING_COUNTS: usize = 8;
const IS_STRUCK: u16 = 0x0008;
const RAISED: u16 = 1;
const LOWERED: u16 = 2;
/// No font has this index, so the later ones count one too many.
const SKIPPED_FONT: usize = 4;

pub struct Globals<'a> {
    pub charset: Charset,
    pub tabs: Vec<Tab>,
    pub bodies: Vec<Body>,
    pub string_starts: Starts<Unread>,
    first_string: Option<Fields<'a>>,
    epoch: Epoch,
    /// The index of each style's font, and the id of its format.
    styles: Vec<(u16, u16)>,
    fonts: Vec<Font>,
    formats: BTreeMap<u16, NumberFormat>,
    formats_room: Limit,
}

/// What a sheet consists of.
#[derive(Clone, Copy)]
pub enum Body {
    Cells { offset: usize },
    Chart,
    Macros,
}

impl<'a> Globals<'a> {
    pub fn parse(stream: &'a Content<'a>) -> Outcome<Self> {
        let mut first = Record::at(stream, 0)?;
        let charset = match (first.kind, first.fields.u16()?) {
            (kind::BOF, EXCEL_97) => Charset::Unicode,
            (kind::BOF, EXCEL_95) => Charset::CodePage(WINDOWS_1252),
            _ => return Err(TOO_OLD),
        };
        let mut globals = Self {
            charset,
            tabs: Vec::new(),
            bodies: Vec::new(),
            string_starts: Starts::new(),
            first_string: None,
            epoch: Epoch::Year1900,
            styles: Vec::new(),
            fonts: Vec::new(),
            formats: BTreeMap::new(),
            formats_room: limits::NUMBER_FORMATS,
        };
        let mut records = Records { stream, offset: first.end() };
        while let Some(record) = records.next()? {
            globals.add(record)?;
            // The strings come last. Passing over them would fetch them all, for every page.
            if record.kind == kind::SST && !globals.tabs.is_empty() && !globals.styles.is_empty() {
                break;
            }
        }
        Ok(globals)
    }

    fn add(&mut self, Record { kind, mut fields, .. }: Record<'a>) -> Outcome<()> {
        let is_unicode = matches!(self.charset, Charset::Unicode);
        match kind {
            kind::FILE_PASS => return Err(Problem::Encrypted),
            kind::CODE_PAGE if !is_unicode => {
                self.charset = Charset::CodePage(encoding(fields.u16()?).ok_or(UNKNOWN_CODE_PAGE)?);
            }
            kind::DATE_1904 if fields.u16()? != 0 => self.epoch = Epoch::Year1904,
            kind::FORMAT => {
                let id = fields.u16()?;
                let code =
                    if is_unicode { fields.string(self.charset) } else { fields.short_string(self.charset) };
                let code = code?;
                self.formats_room.spend(code.len())?;
                self.formats.insert(id, NumberFormat::parse(&code));
            }
            kind::FONT if self.fonts.len() <= usize::from(u16::MAX) => {
                if self.fonts.len() == SKIPPED_FONT {
                    self.fonts.push(Font::default());
                }
                self.fonts.push(font(fields).unwrap_or_default());
            }
            kind::XF => self.styles.push((fields.u16()?, fields.u16()?)),
            kind::BOUND_SHEET => self.add_sheet(fields)?,
            kind::SST => self.first_string = fields.skip(STRING_COUNTS).ok().map(|()| fields),
            _ => {}
        }
        Ok(())
    }

    fn add_sheet(&mut self, mut fields: Fields<'_>) -> Outcome<()> {
        let offset = fields.u32()?.try_into().map_err(|_| BROKEN)?;
        let is_hidden = fields.u8()? & HIDDEN_STATES != 0;
        self.bodies.push(match fields.u8()? {
            CHART_SHEET => Body::Chart,
            MACRO_MODULE => Body::Macros,
            _ => Body::Cells { offset },
        });
        self.tabs.push(Tab { name: fields.short_string(self.charset)?, is_hidden });
        limits::SHEETS.check(self.tabs.len())
    }

    pub fn style(&mut self, style: u16) -> Style<'_> {
        let (font, id) = self.styles.get(usize::from(style)).copied().unwrap_or_default();
        let font = self.fonts.get(usize::from(font)).copied().unwrap_or_default();
        Style { format: self.formats.entry(id).or_insert_with(|| NumberFormat::built_in(id)), font }
    }

    pub fn show(&mut self, number: f64, style: u16) -> Styled {
        let epoch = self.epoch;
        self.style(style).number(number, epoch)
    }

    pub fn string(&mut self, index: u32) -> Outcome<RichText> {
        let first = self.first_string.ok_or(NO_TEXT)?;
        let after = |start: Option<Unread>| {
            let Some(unread) = start else { return Some(first.unread) };
            let mut fields = Fields { unread, ..first };
            fields.skip_string().ok().map(|()| fields.unread)
        };
        let unread = self.string_starts.get(index as usize, after)?.ok_or(NO_TEXT)?;
        let mut fields = Fields { unread, ..first };
        let (text, runs) = fields.string_before_runs()?;
        Ok(self.with_runs(text, runs, || fields.u16()))
    }

    /// Reads the string of an `R_STRING` record.
    pub fn own_string(&self, fields: &mut Fields<'_>) -> Outcome<RichText> {
        let text = fields.string(self.charset)?;
        let mut field = || match self.charset {
            Charset::Unicode => fields.u16(),
            Charset::CodePage(_) => fields.u8().map(u16::from),
        };
        Ok(self.with_runs(text, field().unwrap_or(0), field))
    }

    /// Each run is two fields: where it starts in UTF-16 units, and its font. Text is still read if they are cut.
    fn with_runs(&self, text: String, count: u16, mut field: impl FnMut() -> Outcome<u16>) -> RichText {
        if count == 0 {
            return text.into();
        }
        let runs = (0..count).map_while(|_| field().ok().zip(field().ok()));
        let mut runs = runs.take(text.len()).peekable();
        let (mut rich, mut font, mut units) = (RichText::default(), None, 0);
        for character in text.chars() {
            while let Some((_, index)) = runs.next_if(|(start, _)| usize::from(*start) <= units) {
                font = self.fonts.get(usize::from(index)).copied();
            }
            rich.push(character.encode_utf8(&mut [0; 4]), font);
            units += character.len_utf16();
        }
        rich
    }
}

fn font(mut fields: Fields<'_>) -> Outcome<Font> {
    let (_height, flags, _colour, _weight) = (fields.u16()?, fields.u16()?, fields.u16()?, fields.u16()?);
    let position = fields.u16()?;
    Ok(Font {
        strike: flags & IS_STRUCK != 0,
        raised: position == RAISED,
        lowered: position == LOWERED,
        ..Font::default()
    })
}

fn encoding(code_page: u16) -> Option<&'static Encoding> {
    let label = match code_page {
        367 | 1200 | 32769 => "windows-1252",
        866 => "ibm866",
        932 => "shift_jis",
        936 => "gbk",
        949 => "euc-kr",
        950 => "big5",
        10000 | 32768 => "macintosh",
        10007 => "x-mac-cyrillic",
        65001 => "utf-8",
        windows => &format!("windows-{windows}"),
    };
    Encoding::for_label(label.as_bytes())
}
