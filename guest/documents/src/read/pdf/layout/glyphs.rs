//! The glyphs of a page, in the order in which they are drawn. Distances are in shares of the font size.

use std::cmp::{Reverse, max_by_key};
use std::collections::BTreeSet;
use std::ops::Range;

use super::is_ideographic;
use crate::read::limits;
use crate::read::pdf::geometry::{Placement, Point, Span};
use crate::read::problem::Outcome;

/// How far a glyph that is drawn again, for boldness or a shadow, is from the first.
const OVERPRINT_SHIFT: f32 = 0.2;
/// The same as a share of its width, which keeps both letters of a narrow pair such as `ll`.
const OVERPRINT_SHARE: f32 = 0.6;
/// How many neighbours of a glyph are compared with it.
const OVERPRINT_NEIGHBOURS: usize = 8;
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
}

#[derive(Default)]
pub struct Glyphs {
    pub list: Vec<Glyph>,
    pub text: String,
    strings: usize,
}

impl Glyphs {
    pub fn start_string(&mut self) {
        self.strings += 1;
    }

    pub fn add(&mut self, text: &str, place: Placement) -> Outcome<()> {
        limits::PDF_GLYPHS.check(self.list.len() + 1)?;
        limits::TEXT.check(self.text.len() + text.len())?;
        // A space that is scaled to nothing parts no words.
        if text == " " && !place.direction.is_parallel_to(place.direction) {
            return Ok(());
        }
        let start = self.text.len();
        text.chars().for_each(|character| push_plain(&mut self.text, character));
        if self.text.len() > start {
            self.list.push(Glyph { text: start..self.text.len(), place, string: self.strings });
        }
        Ok(())
    }

    fn text_of(&self, glyph: &Glyph) -> &str {
        &self.text[glyph.text.clone()]
    }

    /// Only whole strings go, so that 120 drawn over 100 does not lose digits.
    pub fn remove_overprints(&mut self) {
        let is_repeat = self.find_repeats();
        if !is_repeat.contains(&true) {
            return;
        }
        let (mut repeating, mut fresh) = (BTreeSet::new(), BTreeSet::new());
        for (glyph, is_repeat) in self.list.iter().zip(is_repeat) {
            if is_repeat {
                repeating.insert(glyph.string);
            } else if self.text_of(glyph) != " " {
                fresh.insert(glyph.string);
            }
        }
        self.list.retain(|glyph| fresh.contains(&glyph.string) || !repeating.contains(&glyph.string));
    }

    /// Says of each glyph whether a longer string, or an earlier one as long, draws it at nearly the same place.
    fn find_repeats(&self) -> Vec<bool> {
        let place = |index: &usize| self.list[*index].place;
        let mut order: Vec<_> = (0..self.list.len()).collect();
        order.sort_by(|one, other| place(other).baseline.total_cmp(&place(one).baseline));
        let mut lengths = Vec::with_capacity(order.len());
        for string in self.list.chunk_by(|one, next| one.string == next.string) {
            lengths.resize(lengths.len() + string.len(), string.len());
        }
        let mut is_repeat = vec![false; order.len()];
        for row in
            order.chunk_by_mut(|above, below| place(above).is_level_with(place(below), OVERPRINT_SHIFT))
        {
            row.sort_by(|one, other| place(one).span.start.total_cmp(&place(other).span.start));
            for (at, one) in row.iter().enumerate() {
                let reach = place(one).span.start + OVERPRINT_SHIFT * place(one).size;
                let near = row[at + 1..].iter().take_while(|other| place(other).span.start <= reach);
                for other in near.take(OVERPRINT_NEIGHBOURS) {
                    let lesser = max_by_key(*one, *other, |index| (Reverse(lengths[*index]), *index));
                    is_repeat[lesser] |= self.coincide(&self.list[*one], &self.list[*other]);
                }
            }
        }
        is_repeat
    }

    fn coincide(&self, left: &Glyph, right: &Glyph) -> bool {
        let (one, other) = (left.place, right.place);
        left.string != right.string
            && self.text_of(left) == self.text_of(right)
            && one.is_level_with(other, OVERPRINT_SHIFT)
            && other.span.start - one.span.start < OVERPRINT_SHARE * one.span.length()
            && (one.size - other.size).abs() < OVERPRINT_SHIFT * one.size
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
    const LIGATURES: [&str; 7] = ["ff", "fi", "fl", "ffi", "ffl", "st", "st"];
    match character {
        '\u{FB00}'..='\u{FB06}' => text.push_str(LIGATURES[character as usize - 0xFB00]),
        '\u{AD}' => text.push('-'),
        _ if character.is_whitespace() => text.push(' '),
        _ if character.is_control() => {}
        _ => text.push(character),
    }
}
