//! Finds the tables of a page: first those that rules draw, then those that only alignment shows.
//!
//! A cell's column follows from its position, never from its count, so an empty cell shifts nothing.

mod aligned;
mod bands;
mod cells;
mod columns;
mod grid;
mod layout;
mod merged;
mod rows;
mod ruled;

use self::rows::Table;
use super::headings::Headings;
use super::layout::Phrase;
use super::page::PageText;

const MAX_COLUMNS: usize = 100;

pub enum Block<'a> {
    Line(Phrase<'a>),
    Table(Table),
    /// A table whose columns are not sure, set with spaces as it is on the page.
    Layout(String),
}

/// A cell's text on one line.
#[derive(Clone, Copy)]
struct Placed<'a> {
    phrase: Phrase<'a>,
    column: usize,
    /// Whether rules show that its cell takes several columns.
    is_merged: bool,
}

/// The phrases that stand level with each other, from the left.
type Level<T> = Vec<T>;
/// Levels from the top, which rules or the order of drawing show to belong together. Mostly it is one row.
type Band<T> = Vec<Level<T>>;

pub fn find<'a>(page: &'a PageText, headings: &Headings) -> Vec<Block<'a>> {
    let mut blocks: Vec<_> = page.lines.iter().map(|line| Block::Line(Phrase::new(line))).collect();
    for grid in grid::find(&page.rules, page.direction) {
        blocks = ruled::extract(blocks, &grid);
    }

    let (mut found, mut lines) = (Vec::new(), Vec::new());
    for block in blocks {
        match block {
            Block::Line(line) => lines.push(line),
            table => {
                aligned::find(&lines, headings, &mut found);
                lines.clear();
                found.push(table);
            }
        }
    }
    aligned::find(&lines, headings, &mut found);
    found
}
