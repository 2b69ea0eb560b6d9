//! A table that is being read. Markdown has no merged cells, so empty ones keep the others under their headers.

use std::mem::take;

use super::Output;
use super::tokens::Tag;
use crate::read::flow::Lines;
use crate::read::limits::Limit;
use crate::read::problem::Outcome;

/// What a cell takes in memory while its table is held.
const CELL_COST: usize = 12;
/// Browsers take no more.
const MAX_SPAN: usize = 1000;
/// The widest of this many rows decides the number of columns. Later rows are written as they come.
const HELD_ROWS: usize = 32;

#[derive(Default)]
pub struct Table {
    pub cell: Option<Cell>,
    /// Whether its first rows have been written.
    pub has_started: bool,
    rows: Vec<Vec<String>>,
    row: Vec<String>,
    /// For each column, how many rows from this one on a cell covers.
    covered: Vec<usize>,
}

pub struct Cell {
    pub lines: Lines,
    columns: usize,
    rows: usize,
}

impl Table {
    /// Whether the rows to come depend on no earlier one.
    pub fn is_between_rows(&self) -> bool {
        self.has_started && self.cell.is_none() && self.row.is_empty() && self.covered.is_empty()
    }

    pub fn start_cell(&mut self, tag: &Tag<'_>) {
        let columns = tag.number("colspan").unwrap_or(1_u32).max(1) as usize;
        let rows = match tag.number("rowspan").unwrap_or(1_u32) {
            0 => usize::MAX,
            rows => rows as usize,
        };
        self.cell = Some(Cell { lines: Lines::default(), columns: columns.min(MAX_SPAN), rows });
    }

    pub fn end_cell(&mut self, room: &mut Limit) -> Outcome<()> {
        let Some(Cell { lines, columns, rows }) = self.cell.take() else { return Ok(()) };
        let passed = self.covered.iter().skip(self.row.len()).take_while(|rows| **rows > 0).count();
        room.spend((passed + columns) * CELL_COST)?;
        let start = self.row.len() + passed;
        let end = start + columns;
        self.row.resize(start, String::new());
        self.row.push(lines.0.into_string());
        self.row.resize(end, String::new());
        self.covered.resize(self.covered.len().max(end), 0);
        self.covered[start..end].fill(rows);
        Ok(())
    }

    pub fn end_row(&mut self, room: &mut Limit) -> Outcome<()> {
        room.spend(self.covered.len() + CELL_COST)?;
        self.covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
        self.covered.truncate(self.covered.iter().rposition(|rows| *rows > 0).map_or(0, |last| last + 1));
        if !self.row.is_empty() {
            self.rows.push(take(&mut self.row));
        }
        Ok(())
    }

    /// No cell reaches from the head of a table into its body.
    pub fn end_group(&mut self) {
        self.covered.clear();
    }

    pub fn has_rows_due(&self) -> bool {
        self.has_started || self.rows.len() >= HELD_ROWS
    }

    pub fn take_rows(&mut self) -> Rows {
        let rows = Rows { rows: take(&mut self.rows), are_first: !self.has_started };
        self.has_started = true;
        rows
    }
}

pub struct Rows {
    rows: Vec<Vec<String>>,
    are_first: bool,
}

impl Rows {
    pub fn write(self, output: &mut dyn Output) -> Outcome<()> {
        if self.are_first {
            output.table(&self.rows)
        } else {
            self.rows.into_iter().try_for_each(|row| output.row(row))
        }
    }
}
