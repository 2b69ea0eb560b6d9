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
        let (mut at, mut lines, mut has_escapes) = (0, 1, false);
        loop {
            let mut quoted = None;
            if let Some(b' ' | b'"' | b'\'' | b'=') = bytes.get(at) {
                at = self.skip_spaces(bytes, at);
                has_escapes |= matches!(bytes[at..], [b'\'' | b'=', ..] | [b'"', b'\'', ..]);
                if self.has_quotes && bytes.get(at) == Some(&b'"') {
                    let Some((close, breaks)) = closing_quote(bytes, at + 1, &mut has_escapes) else {
                        return if is_last { Split::OpenQuote } else { Split::NeedsMore };
                    };
                    let after = self.skip_spaces(bytes, close + 1);
                    if bytes.get(after).is_none_or(|byte| [self.delimiter, b'\n', b'\r'].contains(byte)) {
                        quoted = Some((at + 1, close));
                        (at, lines) = (after, lines + breaks);
                    } else if breaks > 0 {
                        return Split::OpenQuote;
                    }
                }
            }
            let (start, end, form) = match quoted {
                Some((start, end)) => (start, end, Form::Quoted),
                None => (at, find(bytes, at, self.delimiter), Form::Bare),
            };
            record.fields.push(Field { start: start as u32, end: end as u32, form });
            at = at.max(end);
            let ending = match bytes.get(at) {
                Some(b'\n') => 1,
                Some(b'\r') if at + 1 < bytes.len() || is_last => {
                    1 + usize::from(bytes.get(at + 1) == Some(&b'\n'))
                }
                None if is_last => 0,
                None | Some(b'\r') => return Split::NeedsMore,
                Some(_) if record.fields.len() > 10 * MAX_COLUMNS => return Split::TooWide,
                Some(_) => {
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

    #[inline]
    fn skip_spaces(self, bytes: &[u8], mut at: usize) -> usize {
        while bytes.get(at) == Some(&b' ') && self.delimiter != b' ' {
            at += 1;
        }
        at
    }
}

/// The first quote from `at` on that is not doubled, and the line breaks before it.
#[inline]
fn closing_quote(bytes: &[u8], mut at: usize, has_doubled: &mut bool) -> Option<(usize, u32)> {
    let mut breaks = 0;
    loop {
        at = find(bytes, at, b'"');
        match bytes[at..] {
            [] => return None,
            [b'"', b'"', ..] => (at, *has_doubled) = (at + 2, true),
            [b'"', ..] => return Some((at, breaks)),
            [b'\r', b'\n', ..] => at += 1,
            _ => (at, breaks) = (at + 1, breaks + 1),
        }
    }
}

/// The first `wanted` or line break from `at` on, or else the end. Fields are too short for `memchr`'s set-up.
#[inline(always)]
fn find(bytes: &[u8], mut at: usize, wanted: u8) -> usize {
    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
    while let Some(block) = bytes[at..].first_chunk() {
        use std::arch::wasm32::{u8x16_bitmask, u8x16_eq, u8x16_splat, u64x2, v128_or};
        let block = u128::from_le_bytes(*block);
        let block = u64x2(block as u64, (block >> 64) as u64);
        let equal = |byte| u8x16_eq(block, u8x16_splat(byte));
        match u8x16_bitmask(v128_or(equal(wanted), v128_or(equal(b'\n'), equal(b'\r')))) {
            0 => at += 16,
            found => return at + found.trailing_zeros() as usize,
        }
    }
    while bytes.get(at).is_some_and(|byte| ![wanted, b'\n', b'\r'].contains(byte)) {
        at += 1;
    }
    at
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
