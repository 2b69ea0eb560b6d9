//! Finds values in JSON without building a tree.
//!
//! `serde_json` cannot start in the middle of a list, and refuses the `NaN` and the lone surrogates that Python
//! writes.

use memchr::memchr2;

use crate::read::limits;
use crate::read::problem::{Outcome, Problem};

pub const MALFORMED: Problem = Problem::Damaged("its JSON is malformed or cut short");
/// The length of `\uFFFF`.
const UNICODE_ESCAPE: usize = 6;

/// A value as it is written. The default stands for one that is absent.
#[derive(Clone, Copy, Default)]
pub struct Json<'a> {
    text: &'a [u8],
    /// How many bytes the file has from its start on.
    unread: usize,
}

/// The rest of a list or an object.
pub struct Values<'a> {
    rest: &'a [u8],
    /// How many bytes the file has after `rest`.
    beyond: usize,
}

impl<'a> Json<'a> {
    /// Nothing is checked until its members are asked for.
    pub fn of_file(file: &'a [u8]) -> Self {
        let text = file.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(file).trim_ascii_start();
        Self { text, unread: text.len() }
    }

    pub fn is_absent(self) -> bool {
        matches!(self.text, b"" | b"null")
    }

    pub fn is_object(self) -> bool {
        self.text.starts_with(b"{")
    }

    pub fn is_list(self) -> bool {
        self.text.starts_with(b"[")
    }

    /// Whether it is this string, written without escapes.
    pub fn is(self, text: &str) -> bool {
        self.unquoted() == Some(text.as_bytes())
    }

    pub fn offset_in(self, file: &[u8]) -> usize {
        file.len() - self.unread
    }

    pub fn as_written(self) -> Outcome<&'a str> {
        str::from_utf8(self.text).map_err(|_| MALFORMED)
    }

    /// There are none in anything but a list.
    pub fn items(self) -> Values<'a> {
        self.within(b"[")
    }

    /// Keys and values in turn. There are none in anything but an object.
    pub fn members(self) -> Values<'a> {
        self.within(b"{")
    }

    /// The values of these keys, in one pass.
    pub fn get<const N: usize>(self, keys: [&str; N]) -> Outcome<[Self; N]> {
        let mut found = [Self::default(); N];
        self.fill(&keys, &mut found)?;
        Ok(found)
    }

    /// A string, or a list of strings joined. Anything else is empty.
    pub fn text(self) -> Outcome<String> {
        self.joined("")
    }

    pub fn joined(self, separator: &str) -> Outcome<String> {
        let mut text = String::with_capacity(self.text.len());
        self.unescape(&mut text)?;
        let mut lines = self.items();
        while let Some(line) = lines.next()? {
            line.unescape(&mut text)?;
            text += separator;
        }
        Ok(text)
    }

    fn fill(self, keys: &[&str], found: &mut [Self]) -> Outcome<()> {
        let mut members = self.members();
        while let Some((key, value)) = members.next_member()? {
            if let Some((_, slot)) = keys.iter().zip(&mut *found).find(|(wanted, _)| key.is(wanted)) {
                *slot = value;
            }
        }
        Ok(())
    }

    fn within(self, bracket: &[u8]) -> Values<'a> {
        let values = |rest| Values { rest, beyond: self.unread - self.text.len() };
        self.text.strip_prefix(bracket).map_or_else(Values::none, values)
    }

    fn unquoted(self) -> Option<&'a [u8]> {
        self.text.strip_prefix(b"\"")?.strip_suffix(b"\"")
    }

    fn unescape(self, text: &mut String) -> Outcome<()> {
        let mut rest = str::from_utf8(self.unquoted().unwrap_or_default()).map_err(|_| MALFORMED)?;
        while let Some(at) = rest.find('\\') {
            *text += &rest[..at];
            rest = &rest[at..];
            if rest.starts_with("\\u") {
                let units = std::iter::from_fn(|| take_code_unit(&mut rest));
                let before = text.len();
                text.extend(
                    char::decode_utf16(units).map(|unit| unit.unwrap_or(char::REPLACEMENT_CHARACTER)),
                );
                if text.len() == before {
                    return Err(MALFORMED);
                }
                continue;
            }
            text.push(match rest.as_bytes().get(1) {
                Some(b'n') => '\n',
                Some(b't') => '\t',
                Some(b'r') => '\r',
                Some(b'b') => '\u{8}',
                Some(b'f') => '\u{C}',
                Some(byte @ (b'"' | b'\\' | b'/')) => char::from(*byte),
                _ => return Err(MALFORMED),
            });
            rest = &rest[2..];
        }
        *text += rest;
        Ok(())
    }
}

impl<'a> Values<'a> {
    pub fn none() -> Self {
        Self { rest: b"]", beyond: 0 }
    }

    /// The items of a list from the one at `offset` on.
    pub fn at(file: &'a [u8], offset: usize) -> Outcome<Self> {
        Ok(Self { rest: file.get(offset..).ok_or(Problem::BadCursor)?, beyond: 0 })
    }

    pub fn next(&mut self) -> Outcome<Option<Json<'a>>> {
        let is_gap = |byte: &u8| byte.is_ascii_whitespace() || matches!(byte, b',' | b':');
        self.rest = &self.rest[self.rest.iter().take_while(|byte| is_gap(byte)).count()..];
        let length = match self.rest.first().ok_or(MALFORMED)? {
            b']' | b'}' => return Ok(None),
            b'"' => string_length(self.rest)?,
            b'[' | b'{' => container_length(self.rest)?,
            _ => self.rest.iter().take_while(|byte| !is_gap(byte) && !matches!(byte, b']' | b'}')).count(),
        };
        let unread = self.rest.len() + self.beyond;
        let (text, rest) = self.rest.split_at(length);
        self.rest = rest;
        Ok(Some(Json { text, unread }))
    }

    pub fn next_member(&mut self) -> Outcome<Option<(Json<'a>, Json<'a>)>> {
        let Some(key) = self.next()? else { return Ok(None) };
        Ok(Some((key, self.next()?.ok_or(MALFORMED)?)))
    }
}

fn take_code_unit(text: &mut &str) -> Option<u16> {
    let (escape, rest) = text.split_at_checked(UNICODE_ESCAPE)?;
    let unit = u16::from_str_radix(escape.strip_prefix("\\u")?, 16).ok()?;
    *text = rest;
    Some(unit)
}

fn string_length(text: &[u8]) -> Outcome<usize> {
    let mut at = 1;
    loop {
        at += text.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)).ok_or(MALFORMED)?;
        if text[at] == b'"' {
            return Ok(at + 1);
        }
        at += 2;
    }
}

fn container_length(text: &[u8]) -> Outcome<usize> {
    let mut at = 0;
    let mut depth = 0_usize;
    loop {
        match text.get(at).ok_or(MALFORMED)? {
            b'"' => at += string_length(&text[at..])? - 1,
            b'[' | b'{' => {
                depth += 1;
                limits::JSON_DEPTH.check(depth)?;
            }
            b']' | b'}' if depth == 1 => return Ok(at + 1),
            b']' | b'}' => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}
