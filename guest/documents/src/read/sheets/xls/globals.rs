//! The records before the first sheet, which define what all sheets share.

use std::collections::BTreeMap;

use encoding_rs::{Encoding, WINDOWS_1252};

use super::records::{BROKEN, Charset, Fields, Record, Records, Unread, kind};
use crate::read::content::Content;
use crate::read::limits;
use crate::read::problem::{Outcome, Problem};
use crate::read::sheets::format::Format;
use crate::read::sheets::model::{NO_TEXT, Tab};
use crate::read::sheets::numbers::{Epoch, show};
use crate::read::sheets::starts::Starts;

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

pub struct Globals<'a> {
    pub charset: Charset,
    pub tabs: Vec<Tab>,
    pub bodies: Vec<Body>,
    pub string_starts: Starts<Unread>,
    first_string: Option<Fields<'a>>,
    epoch: Epoch,
    /// The id of each style's format.
    format_ids: Vec<u16>,
    formats: BTreeMap<u16, Format>,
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
            format_ids: Vec::new(),
            formats: BTreeMap::new(),
        };
        let mut records = Records { stream, offset: first.end() };
        while let Some(record) = records.next()? {
            globals.add(record)?;
            // The strings come last. Passing over them would fetch them all, for every page.
            if record.kind == kind::SST && !globals.tabs.is_empty() && !globals.format_ids.is_empty() {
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
                self.formats.insert(id, Format::parse(&code?));
            }
            kind::XF => {
                let _font = fields.u16()?;
                self.format_ids.push(fields.u16()?);
            }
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

    pub fn show(&mut self, number: f64, style: u16) -> String {
        let id = self.format_ids.get(usize::from(style)).copied().unwrap_or(0);
        show(number, self.formats.entry(id).or_insert_with(|| Format::built_in(id)), self.epoch)
    }

    pub fn string(&mut self, index: u32) -> Outcome<String> {
        let first = self.first_string.ok_or(NO_TEXT)?;
        let after = |start: Option<Unread>| {
            let Some(unread) = start else { return Some(first.unread) };
            let mut fields = Fields { unread, ..first };
            fields.skip_string().ok().map(|()| fields.unread)
        };
        let unread = self.string_starts.get(index as usize, after)?.ok_or(NO_TEXT)?;
        Fields { unread, ..first }.string(Charset::Unicode)
    }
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
