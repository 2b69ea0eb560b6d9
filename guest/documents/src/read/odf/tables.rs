//! Tables. The cells that a merged one covers are stored too, which keeps the others under their headers.

use std::iter::repeat_n;

use super::walk::{Scope, Walker};
use crate::read::flow::Sink;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// What a cell takes in memory while its table is held.
const CELL_COST: usize = 12;
/// A table from a spreadsheet can end each row with thousands of empty cells.
const MAX_EMPTY_AT_END: usize = 63;

pub struct Row {
    pub cells: Vec<String>,
    /// How many times it comes.
    pub count: usize,
}

impl Walker<'_, '_> {
    pub fn table(
        &mut self,
        xml: &mut Xml<'_>,
        table: &Element<'_>,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<()> {
        let mut rows = Vec::new();
        while let Some(element) = xml.descendant(table)? {
            if element.name() == "table-row" {
                let row = self.row(xml, &element, scope)?;
                rows.extend(repeat_n(row.cells, row.count));
            }
        }
        sink.table(&rows)
    }

    pub fn row(&mut self, xml: &mut Xml<'_>, row: &Element<'_>, scope: Scope) -> Outcome<Row> {
        let mut cells = Vec::new();
        let mut empty = 0_usize;
        // Some programs give a span and leave out the cells that it covers.
        let mut uncovered = 0_usize;
        while let Some(cell) = xml.child(row)? {
            let count = repeats(&cell, "number-columns-repeated");
            match cell.name() {
                "covered-table-cell" => uncovered = 0,
                "table-cell" => {
                    empty = empty.saturating_add(uncovered);
                    uncovered = repeats(&cell, "number-columns-spanned") - 1;
                }
                _ => continue,
            }
            let text = self.cell(xml, &cell, scope)?;
            if text.is_empty() {
                empty = empty.saturating_add(count);
                continue;
            }
            self.repeat(String::new(), empty, &mut cells)?;
            self.repeat(text, count, &mut cells)?;
            empty = 0;
        }
        // A run of empty rows is shown as one.
        let count = if cells.is_empty() { empty.min(1) } else { repeats(row, "number-rows-repeated") };
        self.repeat(String::new(), empty.min(MAX_EMPTY_AT_END), &mut cells)?;
        let size: usize = cells.iter().map(|cell| cell.len() + CELL_COST).sum();
        self.room.spend((size + CELL_COST).saturating_mul(count.saturating_sub(1)))?;
        self.room.spend(CELL_COST)?;
        Ok(Row { cells, count })
    }

    fn cell(&mut self, xml: &mut Xml<'_>, cell: &Element<'_>, mut scope: Scope) -> Outcome<String> {
        scope.is_hidden |= cell.name() == "covered-table-cell";
        self.flattened(xml, cell, scope)
    }

    /// The text has been counted once, when it was read.
    fn repeat(&mut self, text: String, count: usize, cells: &mut Vec<String>) -> Outcome<()> {
        self.room.spend(count.saturating_mul(CELL_COST))?;
        self.room.spend(count.saturating_sub(1).saturating_mul(text.len()))?;
        cells.extend(repeat_n(text, count));
        Ok(())
    }
}

/// How many columns there are with `column` and those `before` it. A header row is filled up to that.
pub fn declared_columns(before: usize, column: &Element<'_>) -> usize {
    before.saturating_add(repeats(column, "number-columns-repeated")).min(MAX_EMPTY_AT_END)
}

fn repeats(element: &Element<'_>, attribute: &str) -> usize {
    let count = element.number(attribute).unwrap_or(1_u64).max(1);
    count.try_into().unwrap_or(usize::MAX)
}
