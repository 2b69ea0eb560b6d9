//! Where paragraphs and rows go. Word calls each stretch of running text a story.

use super::State;
use super::counters::Counters;
use crate::read::flow::{Blocks, Lines, Sink};
use crate::read::problem::Outcome;
use crate::read::xml::Place;

pub enum Story<'a, 'b, 'c> {
    Body {
        blocks: &'a mut Blocks<'b, 'c>,
        has_bookmarks: bool,
    },
    /// A cell, note, text box, header or footer.
    Nested(&'a mut Lines),
}

impl Story<'_, '_, '_> {
    pub fn sink(&mut self) -> &mut dyn Sink {
        match self {
            Self::Body { blocks, .. } => *blocks,
            Self::Nested(lines) => *lines,
        }
    }

    /// Starts a table. Its rows are written as they come, so that a page can start at any of them.
    pub fn first_row(&mut self, mut cells: Vec<String>, columns: usize) -> Outcome<()> {
        if matches!(self, Self::Body { .. }) && cells.len() < columns {
            cells.resize(columns, String::new());
        }
        self.sink().table(&[cells])
    }

    pub fn row(&mut self, cells: Vec<String>) -> Outcome<()> {
        match self {
            _ if cells.is_empty() => Ok(()),
            Self::Body { blocks, .. } => blocks.conversion.output.row(&cells),
            Self::Nested(lines) => lines.table(&[cells]),
        }
    }

    pub fn bookmark(&mut self, place: Place, counters: &Counters) -> Outcome<()> {
        let Self::Body { blocks, has_bookmarks: true } = self else { return Ok(()) };
        blocks.bookmark(|blocks| State { stage: 0, place: Some(place), blocks, counters: counters.state() })
    }
}
