//! A workbook of one sheet. Text is stored as inline strings, which are never formulas.

use std::fmt::Write as _;
use std::io::{Cursor, Write as _};

use rootbound_kit::{Code, Error, Result};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Cell, Format};
use crate::values::date::{self, Order};
use crate::values::{decimal, rounded};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const PARTS: [(&str, &str); 5] = [
    ("[Content_Types].xml", include_str!("parts/content-types.xml")),
    ("_rels/.rels", include_str!("parts/package-relationships.xml")),
    ("xl/workbook.xml", include_str!("parts/workbook.xml")),
    ("xl/_rels/workbook.xml.rels", include_str!("parts/workbook-relationships.xml")),
    ("xl/styles.xml", include_str!("parts/styles.xml")),
];
const SHEET_START: &str = "<worksheet xmlns=\"http://schemas.openxmlformats.org/spreadsheetml/2006/main\">";
const FROZEN_HEADER: &str = "<sheetViews><sheetView workbookViewId=\"0\">\
    <pane ySplit=\"1\" topLeftCell=\"A2\" activePane=\"bottomLeft\" state=\"frozen\"/></sheetView></sheetViews>";

/// Excel's limits.
const MAX_ROWS: u32 = 1 << 20;
const MAX_TEXT: usize = 32_767;
const END_OF_INTEGERS: u64 = 10_u64.pow(15);
/// The counts of days for 1 January 1970, and for 1 March 1900, before which programs count differently.
const DAY_OF_1970: f64 = 25_569.0;
const FIRST_DAY: f64 = 61.0;
const WIDTHS: (usize, usize) = (8, 60);

/// In the order of `cellXfs` in `styles.xml`.
#[derive(Clone, Copy)]
enum Style {
    General,
    Header,
    Date,
    DateAndTime,
    Milliseconds,
    /// The general format would show a long one with an exponent.
    Integer,
    /// A cell of this format stays text when it is edited.
    Text,
    Lines,
}

#[derive(Default)]
pub struct Xlsx {
    rows: u32,
    xml: String,
    /// Each column's letters, and its longest line.
    columns: Vec<(String, usize)>,
}

impl Xlsx {
    /// Each of these returns the width that the value needs.
    fn add_number(&mut self, style: Style, number: &str, width: usize) -> usize {
        let _ = match style {
            Style::General => write!(self.xml, "><v>{number}</v></c>"),
            _ => write!(self.xml, " s=\"{}\"><v>{number}</v></c>", style as u8),
        };
        width
    }

    fn add_text(&mut self, text: &str) -> Result<usize> {
        if let Some((style, days)) = as_date(text).filter(|_| self.rows > 1) {
            return Ok(self.add_number(style, &days.to_string(), text.len() + 1));
        }
        if text.len() > MAX_TEXT && text.encode_utf16().count() > MAX_TEXT {
            let problem =
                format!("row {} has a text of over 32,767 characters, which no cell holds.", self.rows - 1);
            return Err(Error::new(
                Code::TOO_LARGE,
                format!("{problem} Shorten it with substr(), or write CSV."),
            ));
        }
        let style = match self.rows {
            1 => Style::Header,
            _ if text.contains('\n') => Style::Lines,
            _ => Style::Text,
        };
        let space = if text.trim() == text { "" } else { " xml:space=\"preserve\"" };
        let _ = write!(self.xml, " s=\"{}\" t=\"inlineStr\"><is><t{space}>", style as u8);
        for (at, sign) in text.char_indices() {
            match sign {
                '&' => self.xml += "&amp;",
                '<' => self.xml += "&lt;",
                '>' => self.xml += "&gt;",
                '\r' => self.xml += "&#13;",
                '\t' | '\n' => self.xml.push(sign),
                // `_x0041_` stands for `A`, and is the only way to write what XML forbids.
                '_' if !matches!(text.as_bytes()[at..], [_, b'x', _, _, _, _, b'_', ..]) => {
                    self.xml.push(sign)
                }
                '_' | ..' ' | '\u{FFFE}' | '\u{FFFF}' => self.xml += &format!("_x{:04X}_", u32::from(sign)),
                _ => self.xml.push(sign),
            }
        }
        self.xml += "</t></is></c>";
        // East Asian characters are twice as wide.
        let width =
            |line: &str| line.chars().map(|sign| if sign >= '\u{2E80}' { 2 } else { 1 }).sum::<usize>();
        Ok(text.lines().map(width).max().unwrap_or(0))
    }
}

impl Format for Xlsx {
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<usize> {
        if self.rows == MAX_ROWS {
            return Err(Error::new(
                Code::TOO_LARGE,
                "a sheet holds 1,048,576 rows. Write fewer, or write CSV.",
            ));
        }
        self.rows += 1;
        self.columns.extend((self.columns.len()..cells.len()).map(|column| (letters(column), 0)));
        let _ = write!(self.xml, "<row r=\"{}\">", self.rows);
        for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| !matches!(cell, Cell::Empty)) {
            let _ = write!(self.xml, "<c r=\"{}{}\"", self.columns[column].0, self.rows);
            let width = match *cell {
                Cell::Empty => 0,
                Cell::Truth(truth) => {
                    self.xml += " t=\"b\"";
                    self.add_number(Style::General, if truth { "1" } else { "0" }, 0)
                }
                Cell::Integer(number) if number.unsigned_abs() >= END_OF_INTEGERS => {
                    self.add_text(&number.to_string())?
                }
                Cell::Integer(number) => {
                    let digits = number.to_string();
                    self.add_number(
                        if digits.len() > 10 { Style::Integer } else { Style::General },
                        &digits,
                        digits.len(),
                    )
                }
                Cell::Real(number) => {
                    self.add_number(Style::General, &decimal(number), decimal(rounded(number)).len())
                }
                Cell::Text(text) => self.add_text(text)?,
            };
            self.columns[column].1 = self.columns[column].1.max(width);
        }
        self.xml += "</row>";
        Ok(self.xml.len())
    }

    fn finish(self: Box<Self>) -> Result<Vec<u8>> {
        let last = self.columns.last().map_or("A", |column| &column.0);
        let mut start =
            format!("{SHEET_START}<dimension ref=\"A1:{last}{}\"/>{FROZEN_HEADER}<cols>", self.rows);
        for ((_, longest), number) in self.columns.iter().zip(1..) {
            let width = (longest + longest / 8 + 2).clamp(WIDTHS.0, WIDTHS.1);
            let _ =
                write!(start, "<col min=\"{number}\" max=\"{number}\" width=\"{width}\" customWidth=\"1\"/>");
        }
        let sheet = [&start, "</cols><sheetData>", &self.xml, "</sheetData></worksheet>"];
        let parts = PARTS.iter().map(|(name, xml)| (*name, std::slice::from_ref(xml)));
        let pack = || -> zip::result::ZipResult<_> {
            let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
            for (name, pieces) in parts.chain([("xl/worksheets/sheet1.xml", &sheet[..])]) {
                archive.start_file(name, SimpleFileOptions::default().compression_level(Some(3)))?;
                [DECLARATION]
                    .iter()
                    .chain(pieces)
                    .try_for_each(|piece| archive.write_all(piece.as_bytes()))?;
            }
            Ok(archive.finish()?.into_inner())
        };
        pack().map_err(|error| Error::new(Code::IO, format!("the workbook could not be packed: {error}")))
    }
}

/// A text in SQL's own spelling of a date, as a count of days, if that loses nothing.
fn as_date(text: &str) -> Option<(Style, f64)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let style = match fraction.len() {
        _ if date::is_canonical(text, false) => Style::Date,
        _ if date::is_canonical(text, true) => Style::DateAndTime,
        1..=3 if date::is_canonical(whole, true) => Style::Milliseconds,
        _ => return None,
    };
    let seconds =
        date::parse(whole, Order::Ymd)?.seconds as f64 + format!("0.{fraction}").parse::<f64>().ok()?;
    Some((style, seconds / 86_400.0 + DAY_OF_1970)).filter(|(_, days)| *days >= FIRST_DAY)
}

/// Such as `AB` for 27.
fn letters(column: usize) -> String {
    let before = (column / 26).checked_sub(1).map(letters).unwrap_or_default();
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}
