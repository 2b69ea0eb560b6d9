//! CSV and TSV in UTF-8.

use std::fmt::Write;

use rootbound_kit::Result;

use super::{Cell, Format};
use crate::source::csv::needs_guard;
use crate::values::decimal;

pub struct Csv {
    delimiter: char,
    text: String,
}

impl Csv {
    pub fn new(delimiter: char) -> Self {
        Self { delimiter, text: String::new() }
    }

    /// Every delimiter is quoted, since a spreadsheet may split at another one and find a formula after it.
    fn add_text(&mut self, text: &str) {
        let guard = if needs_guard(text) { "'" } else { "" };
        let needs_quotes = text.contains([',', ';', '|', '\t', '"', '\r', '\n']) || text.trim() != text;
        let _ = if needs_quotes || text.is_empty() {
            write!(self.text, "\"{guard}{}\"", text.replace('"', "\"\""))
        } else {
            write!(self.text, "{guard}{text}")
        };
    }
}

impl Format for Csv {
    fn row(&mut self, cells: &[Cell<'_>]) -> Result<usize> {
        for (cell, place) in cells.iter().zip(1..) {
            match cell {
                // Other readers would skip an empty line.
                Cell::Empty if cells.len() == 1 => self.add_text(""),
                Cell::Empty => {}
                Cell::Truth(truth) => self.text += &truth.to_string(),
                Cell::Integer(number) => self.text += &number.to_string(),
                Cell::Real(number) => {
                    let digits = decimal(*number);
                    self.text += &digits;
                    self.text += if digits.contains(['.', 'e']) { "" } else { ".0" };
                }
                Cell::Text(text) => self.add_text(text),
            }
            self.text.push(if place == cells.len() { '\n' } else { self.delimiter });
        }
        Ok(self.text.len())
    }

    fn finish(mut self: Box<Self>) -> Result<Vec<u8>> {
        self.text.shrink_to_fit();
        Ok(self.text.into_bytes())
    }
}
