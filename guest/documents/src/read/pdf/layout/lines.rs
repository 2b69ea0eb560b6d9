//! Joins glyphs into lines, in the order in which they are drawn.
//! Distances are in shares of the font size.

use super::glyphs::{Glyph, Glyphs};
use super::order;
use super::scripts::{self, Script};
use crate::direction::Direction;
use crate::read::pdf::geometry::{Placement, Point};

const WORD_GAP: f32 = 0.15;
/// An accent is drawn back over its letter. A longer step back starts another word.
const ACCENT_STEP: f32 = 2.0;
/// No letter is wider than this.
const LETTER_STEP: f32 = 1.0;
/// Raised and lowered text stays on its line.
const LINE_SHIFT: f32 = 0.6;
const USUAL_SPACE: f32 = 0.28;

/// It has at least one word. They are in the order of drawing, or from the left if any is read from the right.
pub type Line = Vec<Word>;

#[derive(Clone)]
pub struct Word {
    pub text: String,
    pub place: Placement,
    /// The width of one space after it.
    pub space: f32,
    /// Whether it is the value of a field or a comment, and no part of the page's own text.
    pub is_added: bool,
    /// Counts the page's own words in the order of drawing.
    pub drawn: usize,
}

impl Word {
    pub fn new(text: String, place: Placement) -> Self {
        Self { text, place, space: USUAL_SPACE * place.size, is_added: false, drawn: 0 }
    }

    /// How much wider than a space the gap before `next` is.
    pub fn slack(&self, next: &Self) -> f32 {
        (next.place.span.start - self.place.span.end - self.space) / self.place.size.max(next.place.size)
    }

    /// Whether it ends in the line that a form leaves for a value.
    pub fn is_blank(&self) -> bool {
        ["__", "....", "……"].iter().any(|blank| self.text.ends_with(blank))
    }

    /// Whether it is a number, with any signs and marks.
    pub fn is_number(&self) -> bool {
        let unmarked = self.text.split("<sup>").next().unwrap_or_default();
        unmarked.contains(char::is_numeric) && !unmarked.contains(char::is_alphabetic)
    }
}

pub fn lines_of(mut glyphs: Glyphs) -> Vec<Line> {
    glyphs.turn_stacks();
    let lines = glyphs.list.chunk_by_mut(|one, next| one.place.is_level_with(next.place, LINE_SHIFT));
    let mut lines: Vec<_> =
        lines.map(|line| words(line, &glyphs.text)).filter(|words| !words.is_empty()).collect();
    lines.iter_mut().flatten().enumerate().for_each(|(drawn, word)| word.drawn = drawn);
    lines
}

/// The direction of most of the text, among those along the page's edges.
pub fn main_direction(lines: &[Line]) -> Point {
    let directions = [(0.0, -1.0), (-1.0, 0.0), (0.0, 1.0), (1.0, 0.0)].map(|(x, y)| Point { x, y });
    let amount = |direction: &Point| {
        let words = lines.iter().flatten().filter(|word| word.place.direction.is_parallel_to(*direction));
        words.map(|word| word.text.len()).sum::<usize>()
    };
    directions.into_iter().max_by_key(amount).unwrap_or(Point::RIGHT)
}

/// A word that is being put together.
struct Draft<'a> {
    /// The texts of its glyphs.
    parts: Vec<(&'a str, Script)>,
    place: Placement,
    space: Option<f32>,
}

fn words(line: &mut [Glyph], text: &str) -> Line {
    let text_of = |glyph: &Glyph| &text[glyph.text.clone()];
    let mixed = order::mixed_direction(line.iter().map(text_of));
    if mixed.is_some() {
        line.sort_by(|left, right| left.place.span.start.total_cmp(&right.place.span.start));
    }
    let is_blank = |glyph: &Glyph| text_of(glyph).trim_ascii().is_empty();
    let visible: Vec<_> = line.iter().filter(|glyph| !is_blank(glyph)).collect();
    let mut scripts = scripts::of(&visible, text).into_iter();

    let (mut words, mut draft) = (Vec::new(), None::<Draft<'_>>);
    for glyph in &*line {
        if is_blank(glyph) {
            draft.iter_mut().for_each(|draft| draft.add_space(glyph.place));
            continue;
        }
        words.extend(draft.take_if(|draft| draft.ends_before(glyph.place)).map(|draft| draft.finish(mixed)));
        let draft = draft.get_or_insert(Draft { parts: Vec::new(), place: glyph.place, space: None });
        draft.add(text_of(glyph), glyph.place, scripts.next().unwrap_or(Script::Plain));
    }
    words.extend(draft.map(|draft| draft.finish(mixed)));
    words.shrink_to_fit();
    words
}

impl<'a> Draft<'a> {
    fn add(&mut self, text: &'a str, place: Placement, script: Script) {
        let span = self.place.span.union(place.span);
        if script == Script::Plain && place.size > self.place.size {
            self.place = place;
        }
        self.place.span = span;
        self.space = None;
        self.parts.push((text, script));
    }

    fn add_space(&mut self, place: Placement) {
        self.space.get_or_insert(place.span.length());
    }

    fn ends_before(&self, next: Placement) -> bool {
        let gap = (next.span.start - self.place.span.end) / next.size;
        let is_before = next.span.end <= self.place.span.start - WORD_GAP * next.size;
        // Another text is drawn over this one.
        let starts_again = self.parts.len() > 1
            && (next.span.start - self.place.span.start).abs() < WORD_GAP * next.size
            && gap < -LETTER_STEP;
        let is_apart = !(-ACCENT_STEP..WORD_GAP).contains(&gap);
        self.space.is_some() || is_before || starts_again || is_apart
    }

    fn finish(self, mixed: Option<Direction>) -> Word {
        let mut runs: Vec<_> = self.parts.chunk_by(|(_, one), (_, other)| one == other).collect();
        let is_leftward =
            mixed.is_some() && order::mixed_direction(self.parts.iter().map(|(text, _)| *text)).is_some();
        if is_leftward {
            runs.reverse();
        }
        let mut text = String::new();
        for run in runs {
            let mut pieces: Vec<_> = run.iter().map(|(text, _)| *text).collect();
            if let Some(main) = mixed {
                order::restore(&mut pieces, main);
            }
            let [open, close] = run[0].1.tags();
            text += open;
            text.extend(pieces);
            text += close;
        }
        let mut word = Word::new(text, self.place);
        word.space = self.space.map_or(word.space, |space| space.min(self.place.size));
        word
    }
}
