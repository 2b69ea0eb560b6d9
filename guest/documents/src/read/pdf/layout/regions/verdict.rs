//! Decides whether the two sides of a gutter are read across or one after the other. Parting a value from its
//! label misleads more than a table of two unrelated blocks, so rows are the default. Distances are in shares of
//! the font size.

use super::side::Side;
use super::{Piece, addresses};
use crate::read::pdf::geometry::Span;
use crate::read::pdf::layout::Phrase;

/// Lines of one row differ by this much at most, from each other or from the offset that all rows have.
const ROW_SHIFT: f32 = 0.15;
/// A value that is filled in later may be this far off its label's line.
const VALUE_SHIFT: f32 = 0.5;
/// With a larger share of numbers among its pieces, a side is part of a table.
const PROSE_NUMBERS: f32 = 0.15;
/// With a larger share, lines that are level with the other side are its rows.
const ROW_NUMBERS: f32 = 0.3;
const LEAST_PROSE_LINES: usize = 3;
/// A side with no more lines may be one cell, beside a cell of prose.
const CELL_LINES: usize = 3;
const PROSE_CELL_LINES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Rows,
    /// Such as two addresses.
    Blocks,
    /// Of prose, which may go on past a blank line.
    Columns,
}

pub struct Sides<'a> {
    /// In reading order.
    sides: [Side<'a>; 2],
    /// What is drawn on one side before the other gets its turn.
    turns: Vec<Turn>,
    /// Whether nothing else is drawn between its pieces.
    is_drawn_at_once: bool,
    pub height: Span,
}

struct Turn {
    is_first: bool,
    top: f32,
    bottom: f32,
    size: f32,
}

impl<'a> Sides<'a> {
    pub fn new(pieces: &[Piece<'a>], x: f32, is_leftward: bool) -> Self {
        let is_first = |piece: &Piece<'_>| (piece.width.start < x) != is_leftward;
        let mut pieces = pieces.to_vec();
        pieces.sort_by_key(|piece| piece.drawn);
        let turn = |run: &[Piece<'_>]| Turn {
            is_first: is_first(&run[0]),
            top: run[0].baseline(),
            bottom: run[run.len() - 1].baseline(),
            size: run[0].size,
        };
        let turns = pieces.chunk_by(|one, next| is_first(one) == is_first(next)).map(turn).collect();
        let is_drawn_at_once = pieces.array_windows().all(|[one, next]| one.drawn + 1 == next.drawn);
        let height = pieces.iter().map(|piece| piece.height).reduce(|one, other| one.union(other));
        let (first, second) = pieces.into_iter().partition(is_first);
        let sides = [first, second].map(|side| Side::new(side, is_leftward));
        Self { sides, turns, is_drawn_at_once, height: height.unwrap_or_default() }
    }

    pub fn drawn(&self) -> [Option<(usize, usize)>; 2] {
        self.sides.each_ref().map(|side| side.drawn)
    }

    pub fn is_one_line(&self) -> bool {
        self.sides.iter().all(|side| side.lines.len() <= 1 && side.tables == 0.0)
    }

    /// Whether it has nothing but prose, on one side or both.
    pub fn is_prose(&self) -> bool {
        self.sides.iter().any(|side| side.long_lines() > 1)
            && self.sides.iter().all(|side| side.is_mostly_long() && has_few_numbers(side))
    }

    /// Whether it is plainly labels and their values, whatever order they are drawn in.
    pub fn is_table(&self) -> bool {
        self.fewest_lines() > 1
            && self.sides.iter().all(|side| side.long_lines() == 0)
            && self.pair_share() > 0.5
            && self.level_share() > 0.9
    }

    pub fn verdict(&self) -> Verdict {
        let first = &self.sides[0];
        let are_markers =
            first.tables == 0.0 && first.pieces().all(|piece| Phrase::new(piece.words).is_marker());
        if self.drawn().contains(&None) || are_markers {
            Verdict::Rows
        } else if self.are_columns() {
            Verdict::Columns
        } else if self.are_blocks() {
            Verdict::Blocks
        } else {
            Verdict::Rows
        }
    }

    fn are_columns(&self) -> bool {
        let [first, second] = &self.sides;
        let has_prose = |side: &Side<'_>, lines| side.is_mostly_long() && side.long_lines() >= lines;
        let is_wrapped = |side: &Side<'_>| side.wrapped_lines() * 4 >= side.long_lines() || side.is_filled();
        let has_labels = first.share(Piece::is_label) >= 0.5;
        if !self.are_drawn_apart() {
            let is_column = |side| {
                has_prose(side, LEAST_PROSE_LINES)
                    && has_few_numbers(side)
                    && is_wrapped(side)
                    && side.is_flush()
            };
            return self.sides.iter().all(is_column) && !self.are_cells() && !has_labels;
        }
        if first.is_line_numbers() && has_few_numbers(second) {
            return true;
        }
        let is_level = self.level_share() > 0.9;
        let has_values = |side: &Side<'_>| side.share(|piece| piece.is_number) > ROW_NUMBERS;
        if self.is_one_row() || (is_level && (has_labels || self.sides.iter().any(has_values))) {
            return false;
        }
        let is_beside_prose = |prose: &Side<'_>, other: &Side<'_>| {
            let are_terms = is_level && other.tables == 0.0 && prose.wrapped_lines() * 2 < other.lines.len();
            has_prose(prose, LEAST_PROSE_LINES)
                && is_wrapped(prose)
                && !are_terms
                && (!is_level || self.pair_share() < 0.9)
        };
        self.sides.iter().all(|side| has_prose(side, 2))
            || is_beside_prose(first, second)
            || is_beside_prose(second, first)
    }

    fn are_blocks(&self) -> bool {
        let [first, second] = &self.sides;
        if self.sides.iter().any(|side| side.tables * 2.0 > self.height.length()) {
            return true;
        }
        if self.fewest_lines() < 2 || self.pair_share() > 0.5 {
            return false;
        }
        let rows_of_values = first.rows_of_values().max(second.rows_of_values());
        let is_apart = self.are_drawn_apart();
        if addresses::stand_apart(first, second) && (rows_of_values < 2 || is_apart) {
            return true;
        }
        let is_uneven = |share: f32| {
            self.level_share() < share && (1.0 - self.level_share()) * self.fewest_lines() as f32 > 1.5
        };
        if is_apart {
            let has_labels = first.share(Piece::is_label) >= 0.5 && !first.has_own_values();
            (is_uneven(0.7)
                && (rows_of_values == 0 || !self.is_drawn_at_once || self.fewest_lines() > CELL_LINES))
                || (rows_of_values == 0
                    && (first.has_own_values() || (second.has_own_values() && !has_labels)))
                || (second.is_own_table()
                    && (first.is_own_table() || !self.is_drawn_at_once && is_uneven(0.9)))
        } else {
            is_uneven(0.5) && self.fewest_lines() > 2 && rows_of_values == 0 && !self.are_cells()
        }
    }

    /// Whether the sides may be a short cell and a wrapped one.
    fn is_one_row(&self) -> bool {
        let [short, long] = self.by_length();
        self.is_drawn_at_once
            && short.lines.len() <= CELL_LINES
            && (long.lines.len() <= PROSE_CELL_LINES
                || self.sides[0].lines.len() <= CELL_LINES && self.level_share() > 0.9)
            && short.tables + long.tables == 0.0
            && (short.long_lines() < short.lines.len() || short.lines.len() == 1)
    }

    fn fewest_lines(&self) -> usize {
        self.sides[0].lines.len().min(self.sides[1].lines.len())
    }

    /// Whether each side is drawn for itself, but for a few captions or notes.
    fn are_drawn_apart(&self) -> bool {
        self.turns.len() <= 3 + self.fewest_lines() / 6 && !self.are_cells()
    }

    /// Whether the sides are drawn in turns that start level or are centred on each other, some of several lines.
    fn are_cells(&self) -> bool {
        let is_row = |[one, next]: &&[Turn; 2]| {
            let is_near = |one_y: f32, next_y: f32| (one_y - next_y).abs() <= VALUE_SHIFT * one.size;
            one.is_first
                && (is_near(one.top, next.top)
                    || is_near(one.top.midpoint(one.bottom), next.top.midpoint(next.bottom)))
        };
        let rows = self.turns.array_windows().filter(is_row).count();
        let tall = self.turns.iter().filter(|turn| turn.top - turn.bottom > turn.size).count();
        let goes_down = self.turns.array_windows().all(|[one, _, next]| next.top < one.top);
        rows > 1 && rows * 3 > self.turns.len() && tall * 2 >= rows && goes_down
    }

    /// The side with fewer lines, and the other.
    fn by_length(&self) -> [&Side<'a>; 2] {
        let [first, second] = &self.sides;
        if first.lines.len() < second.lines.len() { [first, second] } else { [second, first] }
    }

    /// The share of the shorter side's lines that are level with a line of the other, or centred on two.
    fn level_share(&self) -> f32 {
        let [short, long] = self.by_length();
        let offset = |line: &Vec<Piece<'_>>| {
            let other = long.nearest(line[0].baseline()).map_or(f32::MAX, |other| other[0].baseline());
            (other - line[0].baseline()) / line[0].size
        };
        let mut offsets: Vec<_> = short.lines.iter().map(offset).collect();
        offsets.sort_by(f32::total_cmp);
        let usual = offsets.get(offsets.len() / 2).copied().filter(|usual| usual.abs() <= VALUE_SHIFT);
        let is_level = |line: &&Vec<Piece<'_>>| {
            let is_centred = matches!(long.around(line[0].baseline()), [above, below]
                if (above[0].baseline().midpoint(below[0].baseline()) - line[0].baseline()).abs() <= ROW_SHIFT * line[0].size);
            is_centred
                || [0.0, usual.unwrap_or(0.0)].iter().any(|usual| (offset(line) - usual).abs() <= ROW_SHIFT)
        };
        short.lines.iter().filter(is_level).count() as f32 / short.lines.len().max(1) as f32
    }

    /// The share of the shorter side's lines in which a label or a number is next to the gutter.
    fn pair_share(&self) -> f32 {
        let [first, second] = &self.sides;
        let is_pair = |line: &&Vec<Piece<'_>>| {
            let value = line[0];
            first.nearest(value.baseline()).and_then(<[_]>::last).is_some_and(|label| {
                (label.baseline() - value.baseline()).abs() <= VALUE_SHIFT * value.size
                    && (value.is_number || (label.is_label() && !value.is_label()))
            })
        };
        second.lines.iter().filter(is_pair).count() as f32 / self.fewest_lines().max(1) as f32
    }
}

fn has_few_numbers(side: &Side<'_>) -> bool {
    side.share(|piece| piece.is_number) <= PROSE_NUMBERS
}
