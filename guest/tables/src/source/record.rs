//! One row of a file, whatever its format.

use rootbound_kit::Result;

/// SQLite's own limit.
pub const MAX_COLUMNS: usize = 2000;

pub trait Records {
    /// Reads the next row into `record`. False at the end.
    fn read(&mut self, record: &mut Record) -> Result<bool>;
}

#[derive(Clone, Default)]
pub struct Record {
    /// The line that it starts on, its row in a sheet, or its place among JSON values. Counted from 1.
    pub row: u32,
    pub text: String,
    pub fields: Vec<Field>,
}

/// A range of a record's text.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub start: u32,
    pub end: u32,
    pub form: Form,
}

/// What a file's format says about a value.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Form {
    /// Nothing, and spaces around it do not count.
    #[default]
    Bare,
    /// Spaces around it are part of it.
    Quoted,
    /// A stored number, whose decimal mark is a point.
    Number,
    /// A JSON string, which is text even if it is empty or all digits.
    String,
    /// A workbook's cell that is no number.
    Text,
    /// A workbook's formula without a result.
    Formula,
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    /// Without spaces around it.
    pub text: &'a str,
    pub written: &'a str,
    pub form: Form,
}

impl Record {
    pub fn clear(&mut self, row: u32) {
        self.row = row;
        self.text.clear();
        self.fields.clear();
    }

    pub fn set(&mut self, field: usize, text: &str, form: Form) {
        if self.fields.len() <= field {
            self.fields.resize(field + 1, Field::default());
        }
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.fields[field] = Field { start, end: self.text.len() as u32, form };
    }

    /// A field past the end is empty.
    #[inline(always)]
    pub fn cell(&self, field: usize) -> Cell<'_> {
        let Field { start, end, form } = self.fields.get(field).copied().unwrap_or_default();
        let written = &self.text[start as usize..end as usize];
        let text = match written.as_bytes() {
            [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => written,
            _ => trimmed(written),
        };
        Cell { text, written: if form == Form::Bare { text } else { written }, form }
    }

    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        (0..self.fields.len()).map(|field| self.cell(field).text)
    }

    pub fn filled(&self) -> usize {
        self.texts().filter(|text| !text.is_empty()).count()
    }

    #[inline]
    pub fn is_blank(&self) -> bool {
        let starts_filled = self.fields.first().is_some_and(|first| {
            first.start < first.end && self.text.as_bytes()[first.start as usize].is_ascii_graphic()
        });
        !starts_filled && self.texts().all(str::is_empty)
    }
}

#[inline(never)]
fn trimmed(text: &str) -> &str {
    text.trim_matches(|sign: char| sign <= ' ' || sign.is_whitespace() || sign == '\u{FEFF}')
}
