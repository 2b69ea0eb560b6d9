//! A table that is being read. Markdown has no merged cells, so empty ones keep the others under their headers.

use std::mem::{replace, take};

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
    has_header: bool,
    has_row_text: bool,
    is_row_layout: bool,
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

    pub fn start_cell(&mut self, tag: &Tag) {
        if self.is_row_layout {
            return;
        }
        self.has_header |= tag.name == "th";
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
        self.has_row_text |= lines.0.len() > 0;
        self.row.push(lines.0.into_string());
        self.row.resize(end, String::new());
        self.covered.resize(self.covered.len().max(end), 0);
        self.covered[start..end].fill(rows);
        Ok(())
    }

    pub fn end_row(&mut self, room: &mut Limit) -> Outcome<()> {
        room.spend(self.covered.len() + CELL_COST)?;
        (self.has_row_text, self.is_row_layout) = (false, false);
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

    pub fn write_rows(&mut self, output: &mut dyn Output) -> Outcome<()> {
        let rows = take(&mut self.rows);
        if replace(&mut self.has_started, true) {
            rows.into_iter().try_for_each(|row| output.row(row))
        } else {
            output.table(&rows)
        }
    }

    /// Writes the last rows. Without a header or text in a second column, they only lay out paragraphs.
    pub fn write_held(&mut self, output: &mut dyn Output) -> Outcome<()> {
        let cells = self.rows.iter().flat_map(|row| row.iter().enumerate());
        let mut columns = cells.filter(|(_, text)| !text.is_empty()).map(|(column, _)| column);
        let first = columns.next();
        if self.has_started || self.has_header || columns.any(|column| Some(column) != first) {
            return self.write_rows(output);
        }
        take(&mut self.rows).into_iter().flatten().try_for_each(|text| output.plain(text))
    }

    /// Mails and old pages are laid out by tables. A row whose first content holds a table or a heading is
    /// taken for layout, and its cells become running text.
    pub fn give_row_to_layout(&mut self, output: &mut dyn Output) -> Outcome<()> {
        if self.has_started || self.has_header || self.has_row_text {
            return Ok(());
        }
        let Some(cell) = self.cell.take() else { return Ok(()) };
        self.write_held(output)?;
        *self = Self { is_row_layout: true, ..Self::default() };
        output.plain(cell.lines.0.into_string())
    }
}
