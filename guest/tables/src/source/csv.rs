//! Rows of delimited text.
//!
//! The `csv` crate accepts any quoting, so one stray quote would join many rows into a field unnoticed. Nor
//! does it say which fields were quoted, or take a quote after a space.

use rootbound_kit::{Code, Error, Result, excerpt};

use super::record::{Field, Form, MAX_COLUMNS, Record, Records};
use super::text::{MAX_RECORD, Text};
use crate::options::with_option;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// A line break here stands for a file of one column.
    pub delimiter: u8,
    pub has_quotes: bool,
}

pub struct Csv<'a> {
    pub text: Text<'a>,
    pub dialect: Dialect,
    /// The table's name, for messages.
    pub name: &'a str,
    pub lines_before: u32,
}

pub enum Split {
    Row { length: usize, lines: u32 },
    NeedsMore,
    OpenQuote,
    TooWide,
}

impl Records for Csv<'_> {
    fn read(&mut self, record: &mut Record) -> Result<bool> {
        let row = self.lines_before.saturating_add(1);
        loop {
            let rest = self.text.rest();
            if rest.is_empty() && self.text.is_last {
                return Ok(false);
            }
            record.clear(row);
            let (code, problem) = match self.dialect.split(rest, self.text.is_last, record) {
                Split::Row { length, lines } => {
                    self.text.advance(length);
                    self.lines_before = self.lines_before.saturating_add(lines);
                    return Ok(true);
                }
                Split::NeedsMore if rest.len() <= MAX_RECORD => {
                    self.text.read_more()?;
                    continue;
                }
                Split::NeedsMore => {
                    (Code::TOO_LARGE, "is over 16 MiB long, or has a quote that is not closed")
                }
                Split::OpenQuote => {
                    (Code::INVALID_ARGUMENT, "has a quote that is not closed at a field's end")
                }
                Split::TooWide => return Err(super::too_wide(&self.text.file.path)),
            };
            let (path, other) = (excerpt(&self.text.file.path), with_option(self.name, "quote=none"));
            let message =
                format!("row {row} of {path} {problem}. Mend it, or use {other} if quotes are plain text.");
            return Err(Error::new(code, message));
        }
    }
}

impl Dialect {
    /// Reads the row at the start of `text` into the empty `record`.
    pub fn split(self, text: &str, is_last: bool, record: &mut Record) -> Split {
        let bytes = text.as_bytes();
        let is_end = |byte: u8| byte == self.delimiter || byte == b'\n' || byte == b'\r';
        let skip_spaces = |mut at: usize| {
            while bytes.get(at) == Some(&b' ') && self.delimiter != b' ' {
                at += 1;
            }
            at
        };
        let (mut at, mut lines, mut has_escapes) = (0, 1, false);
        loop {
            let (start, mut field) = (skip_spaces(at), None);
            if self.has_quotes && bytes.get(start) == Some(&b'"') {
                let Some((close, has_doubled)) = closing_quote(bytes, start + 1) else {
                    return if is_last { Split::OpenQuote } else { Split::NeedsMore };
                };
                let (after, breaks) = (skip_spaces(close + 1), line_breaks(&bytes[start..close]));
                if bytes.get(after).is_none_or(|byte| is_end(*byte)) {
                    field = Some(Field { start: start as u32 + 1, end: close as u32, form: Form::Quoted });
                    (at, lines, has_escapes) = (after, lines + breaks, has_escapes || has_doubled);
                } else if breaks > 0 {
                    return Split::OpenQuote;
                }
            }
            record.fields.push(field.unwrap_or_else(|| {
                at = start
                    + bytes[start..].iter().position(|byte| is_end(*byte)).unwrap_or(bytes.len() - start);
                has_escapes |= bytes.get(start) == Some(&b'=');
                Field { start: start as u32, end: at as u32, form: Form::Bare }
            }));
            has_escapes |= matches!(bytes[start..], [b'\'', ..] | [b'"', b'\'', ..]);
            let ending = match bytes[at..] {
                [] | [b'\r'] if !is_last => return Split::NeedsMore,
                [] => 0,
                [b'\r', b'\n', ..] => 2,
                [b'\r' | b'\n', ..] => 1,
                _ if record.fields.len() > 10 * MAX_COLUMNS => return Split::TooWide,
                _ => {
                    at += 1;
                    continue;
                }
            };
            record.text.push_str(&text[..at]);
            if has_escapes {
                unescape(text, record);
            }
            return Split::Row { length: at + ending, lines };
        }
    }
}

/// The first quote from `at` on that is not doubled, and whether a doubled one came before it.
fn closing_quote(bytes: &[u8], mut at: usize) -> Option<(usize, bool)> {
    let mut has_doubled = false;
    loop {
        at += memchr::memchr(b'"', &bytes[at..])?;
        if bytes.get(at + 1) != Some(&b'"') {
            return Some((at, has_doubled));
        }
        (at, has_doubled) = (at + 2, true);
    }
}

fn line_breaks(bytes: &[u8]) -> u32 {
    let is_break = |at: &usize| bytes[*at] == b'\n' || bytes.get(at + 1) != Some(&b'\n');
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(is_break).count() as u32
}

/// Undoes doubled quotes, and the two ways of keeping text as text in a spreadsheet: `'=A1` and `="007"`.
fn unescape(line: &str, record: &mut Record) {
    for index in 0..record.fields.len() {
        let Field { start, end, form } = record.fields[index];
        let written = &line[start as usize..end as usize];
        let text = if form == Form::Quoted { written.replace("\"\"", "\"") } else { written.into() };
        let guarded = text.strip_prefix('\'').filter(|rest| needs_guard(rest));
        let formula = text.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
        record.set(index, guarded.or(formula.filter(|inner| !inner.contains('"'))).unwrap_or(&text), form);
    }
}

/// Whether `text` is written after an apostrophe, because a spreadsheet could take it for a formula. Text that
/// looks guarded already gets another, so that reading can always take one off.
pub fn needs_guard(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}
