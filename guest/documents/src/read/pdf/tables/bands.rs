//! Groups the lines that stand side by side although they are drawn one after the other, as in a table that is
//! drawn cell by cell or column by column. Distances are in shares of the font size.

use std::ops::Range;

use crate::read::pdf::geometry::{Placement, Span};
use crate::read::pdf::layout::Phrase;

/// More lines than this are a column of text, unless all of them are short.
const CELL_LINES: usize = 8;
const COLUMN_LINES: usize = 100;
const SHORT_WORDS: usize = 4;
/// Two lines of this many words, side by side, are columns of text.
const PROSE_WORDS: usize = 6;
/// Cells of different heights may be centred on each other.
const SHIFT: f32 = 0.75;
const RISE: f32 = 2.5;
const WIDEST_LEADING: f32 = 3.0;

#[derive(Clone)]
pub struct Group {
    pub lines: Range<usize>,
    /// Of its first line.
    pub first: Placement,
    pub width: Span,
    pub baselines: Span,
    most_words: usize,
}

pub fn group(lines: &[Phrase<'_>]) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let own = Group::new(index, line);
        let joined = groups.len() - joined_by(&groups, line);
        let group = groups.drain(joined..).rev().fold(own, |later, earlier| earlier.with(&later));
        groups.push(group);
    }
    groups
}

/// How many of the last `groups` stand beside `line`.
fn joined_by(groups: &[Group], line: &Phrase<'_>) -> usize {
    let place = line.place;
    let is_beside = |group: &&Group| {
        group.first.direction.is_parallel_to(place.direction)
            && group.baselines.start <= place.baseline + SHIFT * place.size
    };
    let on_the_left = groups
        .iter()
        .rev()
        .take(COLUMN_LINES + 1)
        .take_while(|group| is_beside(group) && group.width.end <= place.span.start);
    let count = on_the_left.clone().count();
    let Some(left) = on_the_left.cloned().reduce(|later, earlier| earlier.with(&later)) else {
        let goes_on = |group: &&Group| {
            group.lines.len() > 1
                && group.first.span.end <= place.span.start
                && place.baseline <= group.baselines.end
        };
        return groups.last().filter(is_beside).filter(goes_on).map_or(0, |_| 1);
    };
    let most_lines = if line.words.len() <= SHORT_WORDS && left.most_words <= SHORT_WORDS {
        COLUMN_LINES
    } else {
        CELL_LINES
    };
    let is_prose = left.most_words.min(line.words.len()) >= PROSE_WORDS;
    let is_level = place.baseline <= left.baselines.end + RISE * place.size.min(left.first.size);
    let is_close = left.baselines.length() <= left.lines.len() as f32 * WIDEST_LEADING * left.first.size;
    let is_forward = groups[groups.len() - count..].array_windows().all(|[one, next]| {
        next.first.baseline <= one.first.baseline + SHIFT * one.first.size
            || next.width.start > one.width.start
    });
    if count <= most_lines && is_forward && is_close && is_level && !is_prose { count } else { 0 }
}

impl Group {
    pub fn new(index: usize, line: &Phrase<'_>) -> Self {
        let place = line.place;
        Self {
            lines: index..index + 1,
            first: place,
            width: place.span,
            baselines: Span::between(place.baseline, place.baseline),
            most_words: line.words.len(),
        }
    }

    /// The same group, once its lines have moved to `start`.
    pub fn at(self, start: usize) -> Self {
        Self { lines: start..start + self.lines.len(), ..self }
    }

    fn with(self, later: &Self) -> Self {
        Self {
            lines: self.lines.start..later.lines.end,
            first: self.first,
            width: self.width.union(later.width),
            baselines: self.baselines.union(later.baselines),
            most_words: self.most_words.max(later.most_words),
        }
    }
}
