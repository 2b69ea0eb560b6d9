//! What the reader of a workbook gives, whatever its format.

use std::ops::RangeInclusive;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::style::{Display, Stored, Styled};
use crate::read::limits;
use crate::read::problem::{Outcome, Problem};

/// The most columns that Excel and LibreOffice have.
pub const COLUMNS: u32 = 16_384;
pub const OUTSIDE: Problem = Problem::Damaged("a cell lies outside its sheet");
pub const NO_TEXT: Problem = Problem::Damaged("the text of a cell is missing");

/// Takes a row, and the mark from which that row would come first.
pub type VisitRow<'a, Mark> = &'a mut dyn FnMut(&Row, Mark) -> Outcome<()>;
/// Takes a note, and the mark from which it would come first, if there is one.
pub type VisitNote<'a, Mark> = &'a mut dyn FnMut(Note, Option<Mark>) -> Outcome<()>;

/// Sheets count from 0 here. A sheet's number and a mark can come from a cursor, with any value.
pub trait Workbook {
    type RowMark: Copy + Serialize + DeserializeOwned;
    type NoteMark: Serialize + DeserializeOwned;

    fn tabs(&mut self) -> Outcome<&[Tab]>;

    /// What a sheet says about itself, besides its rows.
    fn open(&mut self, sheet: usize) -> Outcome<Sheet>;

    /// Walks the rows of a sheet from a mark, or else from the top.
    fn rows(
        &mut self,
        sheet: usize,
        from: Option<Self::RowMark>,
        visit: VisitRow<'_, Self::RowMark>,
    ) -> Outcome<()>;

    /// The mark of a row near `row` and not after it, nor after the last one that holds a value. There is none
    /// if the walk has to start at the top.
    fn seek(&mut self, _sheet: usize, _row: u32) -> Outcome<Option<Self::RowMark>> {
        Ok(None)
    }

    fn notes(
        &mut self,
        sheet: usize,
        from: Option<Self::NoteMark>,
        visit: VisitNote<'_, Self::NoteMark>,
    ) -> Outcome<()>;
}

#[derive(Clone)]
pub struct Tab {
    pub name: String,
    pub is_hidden: bool,
}

#[derive(Default)]
pub struct Sheet {
    pub has_comments: bool,
    hidden_columns: Vec<RangeInclusive<u32>>,
}

impl Sheet {
    pub fn hide(&mut self, columns: RangeInclusive<u32>) -> Outcome<()> {
        if self.hidden_columns.len() >= COLUMNS as usize {
            return Err(OUTSIDE);
        }
        self.hidden_columns.push(columns);
        Ok(())
    }

    /// Which of the ascending `columns` are hidden, in the same order.
    pub fn hidden_among(&self, columns: &[u32]) -> Vec<bool> {
        let mut hidden = vec![false; columns.len()];
        for range in &self.hidden_columns {
            let start = columns.partition_point(|column| column < range.start());
            let end = columns.partition_point(|column| column <= range.end());
            hidden[start..end.max(start)].fill(true);
        }
        hidden
    }
}

/// Rows and columns count from 1.
#[derive(Clone)]
pub struct Row {
    pub number: u32,
    /// How many equal rows this stands for.
    pub count: u32,
    pub is_hidden: bool,
    /// Whether a cell shows a formula, for want of its result.
    pub shows_formula: bool,
    /// Only the filled ones, in any order.
    pub cells: Vec<Cell>,
    /// The bytes of text that were made for it, blank ones included.
    pub size: usize,
}

#[derive(Clone)]
pub struct Cell {
    pub column: u32,
    /// The plain value, without marks and without the literal text of its format.
    pub text: String,
    pub display: Display,
    pub stored: Stored,
}

impl Row {
    pub fn new(number: u32, is_hidden: bool) -> Self {
        Self { number, count: 1, is_hidden, shows_formula: false, cells: Vec::new(), size: 0 }
    }

    /// The number of the last row that this stands for.
    pub fn last_number(&self) -> u32 {
        self.number.saturating_add(self.count - 1)
    }

    pub fn push(&mut self, column: u32, (text, display, stored): Styled) -> Outcome<()> {
        if !(1..=COLUMNS).contains(&column) || self.cells.len() >= COLUMNS as usize {
            return Err(OUTSIDE);
        }
        self.size += text.len() + display.size();
        limits::TEXT.check(self.size)?;
        if !text.trim().is_empty() {
            self.cells.push(Cell { column, text, display, stored });
        }
        Ok(())
    }
}

/// What a sheet holds besides its cells.
pub enum Note {
    Comment { cell: String, author: String, text: String, is_reply: bool },
    TextBox(String),
    Image { description: String },
    Chart,
    Object,
}

/// Such as `AB` for 28.
pub fn column_letters(mut column: u32) -> String {
    let mut letters = String::new();
    while let Some(before) = column.checked_sub(1) {
        letters.insert(0, char::from(b'A' + (before % 26) as u8));
        column = before / 26;
    }
    letters
}

pub fn address(column: u32, row: u32) -> String {
    format!("{}{row}", column_letters(column))
}

/// The row of an address such as `AB12`.
pub fn row_of(address: &str) -> Option<u32> {
    address.trim_start_matches(|letter: char| letter.is_ascii_alphabetic()).parse().ok()
}

pub fn truth(is_true: bool) -> String {
    if is_true { "TRUE" } else { "FALSE" }.into()
}
