//! The glyphs of a page, in the order in which they are drawn. Distances are in shares of the font size.

mod clipped;
mod overprints;

use std::mem::take;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::is_ideographic;
use crate::read::limits;
use crate::read::pdf::geometry::{Placement, Point, Span};
use crate::read::problem::Outcome;

/// Glyphs whose baselines are no further apart are level.
const LEVEL: f32 = 0.2;
/// A glyph that starts no further from the end of the one before goes on with its word.
const WORD_GAP: f32 = 0.15;
/// Glyphs that stand above each other more loosely than this are the rows of a list or table.
const STACK_PITCH: f32 = 1.15;
/// Punctuation stands in a corner of its square.
const STACK_DRIFT: f32 = 0.7;
const LEAST_STACK: usize = 3;

pub struct Glyph {
    /// Its part of [`Glyphs::text`].
    pub text: Range<usize>,
    pub place: Placement,
    /// Counts the strings that the page has drawn.
    string: usize,
    /// Whether clipping hides it, as the end of a text that is too long for its cell.
    is_cut_off: bool,
}

#[derive(Default)]
pub struct Glyphs {
    pub list: Vec<Glyph>,
    pub text: String,
    strings: usize,
}

impl Glyph {
    /// Whether `next` starts where this ends, or at most `gap` further.
    fn leads_to(&self, next: &Self, gap: f32) -> bool {
        let (one, next) = (self.place, next.place);
        one.is_level_with(next, LEVEL)
            && (one.span.middle()..one.span.end + gap * one.size).contains(&next.span.start)
    }
}

impl Glyphs {
    pub fn start_string(&mut self) {
        self.strings += 1;
    }

    pub fn add(&mut self, text: &str, place: Placement, is_cut_off: bool) -> Outcome<()> {
        limits::PDF_GLYPHS.check(self.list.len() + 1)?;
        limits::TEXT.check(self.text.len() + text.len())?;
        // A space that is scaled to nothing parts no words.
        if text == " " && !place.direction.is_parallel_to(place.direction) {
            return Ok(());
        }
        let start = self.text.len();
        text.chars().for_each(|character| push_plain(&mut self.text, character));
        if self.text.len() > start {
            self.list.push(Glyph { text: start..self.text.len(), place, string: self.strings, is_cut_off });
        }
        Ok(())
    }

    pub fn text_of(&self, glyph: &Glyph) -> &str {
        &self.text[glyph.text.clone()]
    }

    pub fn is_space(&self, glyph: &Glyph) -> bool {
        self.text_of(glyph) == " "
    }

    /// Gives the glyph at `index` another text. One without text goes at the next [`Self::insert`].
    pub fn replace(&mut self, index: usize, text: &str) -> Outcome<()> {
        self.list[index].text = self.store(text)?;
        Ok(())
    }

    /// Adds `marks`, each before the glyph with its index.
    pub fn insert(&mut self, mut marks: Vec<(usize, &str, Placement)>) -> Outcome<()> {
        marks.sort_by(|(one, _, left), (other, _, right)| {
            (one.cmp(other).then(right.baseline.total_cmp(&left.baseline)))
                .then(left.span.start.total_cmp(&right.span.start))
        });
        let (mut rest, mut taken) = (take(&mut self.list).into_iter(), 0);
        for (before, text, place) in marks {
            self.list.extend(rest.by_ref().take(before - taken));
            taken = before;
            self.start_string();
            let text = self.store(text)?;
            self.list.push(Glyph { text, place, string: self.strings, is_cut_off: false });
        }
        self.list.extend(rest);
        self.list.retain(|glyph| !glyph.text.is_empty());
        Ok(())
    }

    fn store(&mut self, text: &str) -> Outcome<Range<usize>> {
        limits::TEXT.check(self.text.len() + text.len())?;
        self.text.push_str(text);
        Ok(self.text.len() - text.len()..self.text.len())
    }

    /// The direction of most glyphs, among those along the page's edges.
    pub fn main_direction(&self) -> Point {
        let directions = [(0.0, -1.0), (-1.0, 0.0), (0.0, 1.0), (1.0, 0.0)].map(|(x, y)| Point { x, y });
        let count = |direction: &Point| {
            self.list.iter().filter(|glyph| glyph.place.direction.is_parallel_to(*direction)).count()
        };
        directions.into_iter().max_by_key(count).unwrap_or(Point::RIGHT)
    }

    /// The median.
    pub fn usual_size(&self) -> Option<f32> {
        let mut sizes: Vec<_> = self.list.iter().map(|glyph| glyph.place.size).collect();
        let middle = sizes.len().checked_sub(1)? / 2;
        Some(*sizes.select_nth_unstable_by(middle, f32::total_cmp).1)
    }

    /// Office programs set vertical text as upright glyphs of a horizontal font, one below the other.
    pub fn turn_stacks(&mut self) {
        let is_below = |above: &Glyph, below: &Glyph| {
            let (above, below) = (above.place, below.place);
            let drop = (above.baseline - below.baseline) / above.size;
            (1.0 - STACK_DRIFT..1.0 + STACK_DRIFT).contains(&drop)
                && (above.span.start - below.span.start).abs() < STACK_DRIFT * above.size
        };
        for stack in self.list.chunk_by_mut(is_below).filter(|stack| stack.len() >= LEAST_STACK) {
            let (first, last) = (stack[0].place, stack[stack.len() - 1].place);
            let pitch = (first.baseline - last.baseline) / (stack.len() - 1) as f32;
            let is_square = |glyph: &&Glyph| self.text[glyph.text.clone()].starts_with(is_ideographic);
            if pitch > STACK_PITCH * first.size || stack.iter().filter(is_square).count() * 2 <= stack.len() {
                continue;
            }
            let direction = Point { x: first.direction.y, y: -first.direction.x };
            for (index, glyph) in stack.iter_mut().enumerate() {
                let start = index as f32 * pitch - first.baseline - first.size;
                let span = Span { start, end: start + pitch };
                glyph.place = Placement { direction, span, baseline: first.span.middle(), size: first.size };
            }
        }
    }
}

/// Replaces characters that only matter for drawing, and would make a search miss.
fn push_plain(text: &mut String, character: char) {
    match character {
        // Radicals that look like ideographs, ligatures, and the forms of Hebrew and Arabic letters.
        '\u{2F00}'..='\u{2FD5}' | '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => {
            text.extend(character.nfkc().skip_while(|part| *part == ' '));
        }
        '\u{AD}' => text.push('-'),
        _ if character.is_whitespace() => text.push(' '),
        _ if character.is_control() => {}
        _ => text.push(character),
    }
}
