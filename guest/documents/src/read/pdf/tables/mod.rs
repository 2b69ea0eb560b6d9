//! Finds the tables of a page: first those that rules draw, then those that only alignment shows.
//!
//! A cell's column follows from its position, never from its count, so an empty cell shifts nothing.

mod aligned;
mod bands;
mod cells;
mod columns;
mod grid;
mod layout;
mod lines;
mod merged;
mod rows;
mod ruled;
mod sequence;
mod spanning;

use self::rows::Table;
use super::geometry::Span;
use super::headings::Headings;
use super::layout::{Line, Phrase};
use super::page::PageText;

const MAX_COLUMNS: usize = 100;

pub enum Block {
    Line(Line),
    Table(Table),
    /// A table whose columns are not sure, set with spaces as it is on the page.
    Layout(String),
}

/// What a page has once its tables with rules are found.
enum Part<'a> {
    /// As it is drawn.
    Line(Phrase<'a>),
    /// A table with the title and notes in its frame. `size` and `drawn` are those of its first text.
    Ruled { blocks: Vec<Block>, area: [Span; 2], size: f32, drawn: usize },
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

/// The blocks of a page in reading order.
pub fn find(page: &PageText, headings: &Headings) -> Vec<Block> {
    let mut parts: Vec<_> = page.lines.iter().map(|line| Part::Line(Phrase::new(line))).collect();
    for grid in grid::find(&page.rules, page.direction) {
        parts = ruled::extract(parts, &grid);
    }
    sequence::blocks(parts, page.direction, headings)
}
