//! Joins glyphs into lines, in the order in which they are drawn. That is the reading order in
//! nearly every generated file, also with columns. Distances are in shares of the font size.

use std::mem::take;
use std::ops::Range;

use crate::direction::Direction;
use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

const WORD_GAP: f32 = 0.15;
const COLUMN_GAP: f32 = 1.5;
/// Raised and lowered text stays on its line.
const LINE_SHIFT: f32 = 0.6;
const MAX_GLYPHS: usize = 10_000;
/// Stands for a gap as wide as between the columns of a table.
pub const COLUMN_BREAK: &str = "\t";

#[derive(Clone, Copy)]
pub struct Placement {
    pub direction: (f32, f32),
    pub start: f32,
    pub end: f32,
    pub baseline: f32,
    pub size: f32,
}

pub struct Line {
    pub text: String,
    pub baseline: f32,
    pub size: f32,
}

pub struct Lines {
    done: Vec<Line>,
    /// The unfinished line: its glyphs, and their parts of `text`.
    glyphs: Vec<(Placement, Range<usize>)>,
    text: String,
    room: Limit,
}

impl Lines {
    pub fn new() -> Self {
        Self { done: Vec::new(), glyphs: Vec::new(), text: String::new(), room: limits::TEXT }
    }

    pub fn add(&mut self, text: &str, placement: Placement) -> Outcome<()> {
        self.room.spend(text.len())?;
        if self.glyphs.len() == MAX_GLYPHS
            || self.glyphs.last().is_some_and(|(last, _)| !last.aligns(placement))
        {
            self.end_line()?;
        }
        let start = self.text.len();
        text.chars().for_each(|character| push_plain(&mut self.text, character));
        self.glyphs.push((placement, start..self.text.len()));
        Ok(())
    }

    /// The lines since the last call.
    pub fn take(&mut self) -> Outcome<Vec<Line>> {
        self.end_line()?;
        Ok(take(&mut self.done))
    }

    fn end_line(&mut self) -> Outcome<()> {
        let (mut glyphs, text) = (take(&mut self.glyphs), take(&mut self.text));
        let has_right_to_left =
            text.chars().any(|character| Direction::of(character) == Some(Direction::RightToLeft));
        if has_right_to_left {
            glyphs.sort_by(|(left, _), (right, _)| left.start.total_cmp(&right.start));
        }
        let mut pieces = with_gaps(&glyphs, &text);
        if has_right_to_left {
            restore_reading_order(&mut pieces);
        }
        if !pieces.is_empty() {
            self.room.spend(size_of::<Line>())?;
            // The first and last glyphs are often bullets or note marks.
            let Placement { baseline, size, .. } = glyphs[glyphs.len() / 2].0;
            self.done.push(Line { text: pieces.concat(), baseline, size });
        }
        Ok(())
    }
}

impl Placement {
    fn aligns(self, next: Self) -> bool {
        let agreement = self.direction.0 * next.direction.0 + self.direction.1 * next.direction.1;
        agreement > 0.9 && (self.baseline - next.baseline).abs() <= LINE_SHIFT * self.size.max(next.size)
    }
}

/// The texts of the glyphs, with one separator for each gap or run of spaces between them.
fn with_gaps<'a>(glyphs: &[(Placement, Range<usize>)], text: &'a str) -> Vec<&'a str> {
    let (mut pieces, mut reached, mut after_space) = (Vec::new(), None::<f32>, false);
    for (placement, span) in glyphs {
        let piece = &text[span.clone()];
        if piece.trim().is_empty() {
            after_space |= !piece.is_empty();
            continue;
        }
        let gap = reached.map(|reached| (placement.start - reached) / placement.size);
        match gap {
            Some(COLUMN_GAP..) => pieces.push(COLUMN_BREAK),
            Some(WORD_GAP.. | ..-2.0) => pieces.push(" "),
            Some(_) if after_space => pieces.push(" "),
            _ => {}
        }
        pieces.push(piece);
        // An accent is drawn back over its letter.
        let is_overlaid = matches!(gap, Some(-2.0..0.0));
        reached = Some(reached.filter(|_| is_overlaid).map_or(placement.end, |end| end.max(placement.end)));
        after_space = false;
    }
    pieces
}

/// Turns pieces that are sorted from left to right into the order in which they are read.
fn restore_reading_order(pieces: &mut [&str]) {
    let direction = |piece: &str| piece.chars().find_map(Direction::of);
    let count = |wanted| pieces.iter().filter(|piece| direction(piece) == Some(wanted)).count();
    let (main, other) = if count(Direction::RightToLeft) >= count(Direction::LeftToRight) {
        pieces.reverse();
        (Direction::RightToLeft, Direction::LeftToRight)
    } else {
        (Direction::LeftToRight, Direction::RightToLeft)
    };
    for run in pieces.split_mut(|piece| direction(piece) == Some(main)) {
        let is_other = |piece: &&str| direction(piece) == Some(other);
        if let Some((first, last)) = run.iter().position(is_other).zip(run.iter().rposition(is_other)) {
            run[first..=last].reverse();
        }
    }
}

/// Replaces characters that only matter for drawing, and would make a search miss.
fn push_plain(text: &mut String, character: char) {
    const LIGATURES: [&str; 7] = ["ff", "fi", "fl", "ffi", "ffl", "st", "st"];
    match character {
        '\u{FB00}'..='\u{FB06}' => text.push_str(LIGATURES[character as usize - 0xFB00]),
        '\u{AD}' => text.push('-'),
        _ if character.is_whitespace() => text.push(' '),
        _ if character.is_control() => {}
        _ => text.push(character),
    }
}
