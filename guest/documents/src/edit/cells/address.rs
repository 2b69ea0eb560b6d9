//! Cells and rectangles of cells, counted from 1.

use std::fmt;

use crate::read::sheets::column_letters;

pub const ROWS: u32 = 1 << 20;
pub const COLUMNS: u32 = 1 << 14;

/// Ordered as in a file: row by row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub row: u32,
    pub column: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Area {
    pub first: Cell,
    pub last: Cell,
}

pub fn parse_column(letters: &str) -> Option<u32> {
    let is_letters =
        (1..=3).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
    let values = letters.bytes().map(|letter| u32::from(letter.to_ascii_uppercase() - b'A') + 1);
    is_letters
        .then(|| values.fold(0, |column, value| column * 26 + value))
        .filter(|column| *column <= COLUMNS)
}

pub fn parse_row(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|row| (1..=ROWS).contains(row) && !digits.starts_with('+'))
}

impl Cell {
    pub fn parse(address: &str) -> Option<Self> {
        let (letters, digits) = address.split_at(address.find(|it: char| it.is_ascii_digit())?);
        Some(Self { row: parse_row(digits)?, column: parse_column(letters.trim_matches('$'))? })
    }
}

impl Area {
    pub fn of(cell: Cell) -> Self {
        Self { first: cell, last: cell }
    }

    pub fn parse(range: &str) -> Option<Self> {
        let (first, last) = range.split_once(':').unwrap_or((range, range));
        Some(Self::of(Cell::parse(first)?).including(Cell::parse(last)?))
    }

    pub fn including(self, Cell { row, column }: Cell) -> Self {
        Self {
            first: Cell { row: self.first.row.min(row), column: self.first.column.min(column) },
            last: Cell { row: self.last.row.max(row), column: self.last.column.max(column) },
        }
    }

    pub fn contains(self, cell: Cell) -> bool {
        self.including(cell) == self
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", column_letters(self.column), self.row)
    }
}

impl fmt::Display for Area {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = self;
        if first == last { write!(formatter, "{first}") } else { write!(formatter, "{first}:{last}") }
    }
}
