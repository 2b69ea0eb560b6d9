//! Decides which lines of a table are one row, and joins them into cells.

use std::collections::{BTreeMap, BTreeSet};

use super::{Band, Level, Placed};
use crate::read::conversion::Purpose;
use crate::read::markdown::Markdown;
use crate::read::pdf::wrapping;
use crate::read::problem::Outcome;

/// The distance between the baselines of wrapped text, in font sizes.
const WRAP_GAP: f32 = 1.4;
/// A band with more levels, and most of the table's, is a body that has no rules between its rows.
const ROW_LEVELS: usize = 3;

/// The phrases of a row, from the top and the left.
pub type Row<'a> = Vec<Placed<'a>>;

pub struct Table {
    /// Those that have any text.
    columns: BTreeSet<usize>,
    rows: Vec<BTreeMap<usize, String>>,
}

impl Table {
    /// There is none with less than two rows and two columns.
    pub(super) fn new(rows: Vec<Row<'_>>) -> Option<Self> {
        let columns = rows.iter().flatten().map(|placed| placed.column).collect();
        let table = Self { columns, rows: rows.iter().map(|row| cells(row)).collect() };
        (table.rows.len() > 1 && table.rows.iter().any(|row| row.len() > 1)).then_some(table)
    }

    pub fn write(&self, output: &mut Markdown) -> Outcome<()> {
        for (index, row) in self.rows.iter().enumerate() {
            let cells: Vec<_> =
                self.columns.iter().map(|column| row.get(column).map_or("", String::as_str)).collect();
            if index == 0 {
                output.table(&cells, cells.len())?;
            } else {
                output.row(&cells)?;
            }
        }
        Ok(())
    }
}

pub fn of_ruled(bands: Vec<Band<Placed<'_>>>) -> Vec<Row<'_>> {
    let total: usize = bands.iter().map(Vec::len).sum();
    let mut rows = Vec::new();
    for band in bands.into_iter().filter(|band| !band.is_empty()) {
        let is_body = band.len() > ROW_LEVELS && band.len() * 2 > total;
        split(band, is_body, &mut rows);
    }
    rows
}

pub fn of_aligned(bands: Vec<Band<Placed<'_>>>) -> Vec<Row<'_>> {
    let mut rows: Vec<Row<'_>> = Vec::new();
    for band in bands {
        match (&band[..], rows.last_mut()) {
            ([level], Some(row)) if level.len() == 1 && wraps(row, level) => row.extend(level),
            _ => split(band, false, &mut rows),
        }
    }
    rows
}

fn split<'a>(band: Band<Placed<'a>>, is_body: bool, rows: &mut Vec<Row<'a>>) {
    let has_values = has_stacked_numbers(&band);
    let is_body = is_body || is_regular(&band);
    let first_column = band.iter().flatten().map(|placed| placed.column).min();
    let is_lower_case = band.first().is_some_and(|level| level[0].phrase.starts_in_lower_case());
    let mut row = Row::new();
    for level in band {
        let has_label = Some(level[0].column) == first_column
            && (is_lower_case || !level[0].phrase.starts_in_lower_case());
        let starts_row =
            if has_values { !wraps(&row, &level) } else { is_body && has_label && level.len() > 1 };
        // A title over a group of columns is not part of the titles below it.
        let is_below_group = level.len() > 1
            && row.last().is_some_and(|above| above.is_merged)
            && !level.iter().any(|placed| placed.is_merged);
        if (starts_row || is_below_group) && !row.is_empty() {
            rows.push(std::mem::take(&mut row));
        }
        row.extend(level);
    }
    rows.push(row);
}

/// Numbers below each other, with something beside them, are rows even if no rule parts them.
fn has_stacked_numbers(band: &Band<Placed<'_>>) -> bool {
    let mut columns = BTreeSet::new();
    band.iter().filter(|level| level.len() > 1).any(|level| {
        let own: BTreeSet<_> =
            level.iter().filter(|placed| placed.phrase.is_number()).map(|placed| placed.column).collect();
        own.into_iter().any(|column| !columns.insert(column))
    })
}

/// Wrapped cells seldom have equally many lines that all start like a sentence.
fn is_regular(band: &Band<Placed<'_>>) -> bool {
    let is_alike = |level: &Level<Placed<'_>>| {
        level.len() == band[0].len() && !level.iter().any(|placed| placed.phrase.starts_in_lower_case())
    };
    band.len() >= ROW_LEVELS && band.iter().all(is_alike)
}

/// Whether `level` only goes on with the texts of `row`. A label in the first column could belong to the next.
fn wraps(row: &[Placed<'_>], level: &[Placed<'_>]) -> bool {
    level.iter().all(|below| {
        let above = row.iter().rev().take(super::MAX_COLUMNS).find(|above| above.column == below.column);
        let is_wrapped = |above: &Placed<'_>| {
            !above.phrase.is_number() && above.phrase.place.is_level_with(below.phrase.place, WRAP_GAP)
        };
        below.column > 0 && !below.phrase.is_number() && above.is_some_and(is_wrapped)
    })
}

fn cells(row: &[Placed<'_>]) -> BTreeMap<usize, String> {
    let mut cells = BTreeMap::<usize, String>::new();
    for Placed { phrase, column, .. } in row {
        let (cell, text) = (cells.entry(*column).or_default(), phrase.text());
        if cell.is_empty() {
            *cell = text;
        } else if cell.ends_with(char::is_numeric) && phrase.is_number() {
            // With a space between them, two numbers could be read as one.
            cell.extend(["\n", &text]);
        } else {
            wrapping::join(cell, &text, Purpose::Reading);
        }
    }
    cells.values_mut().for_each(trim_leaders);
    cells
}

/// Removes the dots that lead the eye from a label to its value.
fn trim_leaders(cell: &mut String) {
    const LEAST_DOTS: usize = 4;
    let label = cell.trim_end_matches(['.', ' ']).len();
    if label > 0 && cell[label..].matches('.').count() >= LEAST_DOTS {
        cell.truncate(label);
    }
}
