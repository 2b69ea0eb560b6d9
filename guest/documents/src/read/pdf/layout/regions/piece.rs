//! The parts of a page that are put in order. Distances are in shares of the font size.

use crate::direction::Direction;
use crate::read::pdf::geometry::{Point, Span};
use crate::read::pdf::layout::{Phrase, Word, is_ideographic, order};

/// A wider gap in a line may be a gutter, or the place for a value that is drawn later.
const WIDE_GAP: f32 = 0.8;
/// Accents and indices are drawn back by less.
const STEP_BACK: f32 = 1.0;
/// The height of a line counts for little, so that closely set lines do not touch.
const ASCENT: f32 = 0.65;
const DESCENT: f32 = 0.15;
const PROSE_WIDTH: f32 = 9.0;
const PROSE_WORDS: usize = 4;

/// Words that follow each other closely, or a table with rules.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    /// None for a table.
    pub words: &'a [Word],
    /// Which line or table of the page it is from, in the order of drawing.
    pub source: usize,
    /// Counts the pieces in the order of drawing.
    pub drawn: usize,
    pub width: Span,
    pub height: Span,
    pub size: f32,
    pub is_number: bool,
    /// Whether it is long enough for a line of prose.
    pub is_long: bool,
    pub is_leftward: bool,
}

impl<'a> Piece<'a> {
    /// Adds the pieces of `line`, measured for text of `direction`.
    pub fn add_line(pieces: &mut Vec<Self>, line: &'a [Word], source: usize, direction: Point) {
        for words in line.chunk_by(|left, right| !are_apart(left, right)) {
            let phrase = Phrase::new(words);
            let (centre, size) = (phrase.place.centre(direction), phrase.place.size);
            let width = Span::between(centre.x, centre.x).widened(phrase.place.span.length() / 2.0);
            let baseline = centre.y - size / 3.0;
            let texts = || words.iter().map(|word| word.text.as_str());
            let has_words = texts().filter(|text| text.contains(char::is_alphabetic)).count() >= PROSE_WORDS
                || texts().any(|text| text.contains(is_ideographic));
            pieces.push(Self {
                words,
                source,
                drawn: pieces.len(),
                width,
                height: Span::between(baseline - DESCENT * size, baseline + ASCENT * size),
                size,
                is_number: phrase.is_number(),
                is_long: has_words && width.length() >= PROSE_WIDTH * size,
                is_leftward: order::mixed_direction(texts()) == Some(Direction::RightToLeft),
            });
        }
    }

    pub fn add_table(pieces: &mut Vec<Self>, [width, height]: [Span; 2], size: f32, source: usize) {
        let (is_number, is_long, is_leftward) = (false, false, false);
        let drawn = pieces.len();
        pieces.push(Self { words: &[], source, drawn, width, height, size, is_number, is_long, is_leftward });
    }

    pub fn is_table(&self) -> bool {
        self.words.is_empty()
    }

    pub fn baseline(&self) -> f32 {
        self.height.end - ASCENT * self.size
    }

    pub fn is_label(&self) -> bool {
        self.words.last().is_some_and(|word| word.text.ends_with([':', '：']))
    }

    pub fn starts_in_lower_case(&self) -> bool {
        self.words.first().is_some_and(|word| word.text.starts_with(char::is_lowercase))
    }

    /// Sorts `pieces` into lines, from the top and the left. Baselines may differ by `shift` of the smaller size.
    pub fn levels(mut pieces: Vec<Self>, shift: f32) -> Vec<Vec<Self>> {
        pieces.sort_by(|one, other| other.baseline().total_cmp(&one.baseline()));
        let mut levels: Vec<Vec<Self>> = Vec::new();
        for piece in pieces {
            let is_level =
                |first: &Self| first.baseline() - piece.baseline() <= shift * first.size.min(piece.size);
            match levels.last_mut().filter(|level| is_level(&level[0])) {
                Some(level) => level.push(piece),
                None => levels.push(vec![piece]),
            }
        }
        for level in &mut levels {
            level.sort_by(|one, other| one.width.start.total_cmp(&other.width.start));
        }
        levels
    }
}

fn are_apart(left: &Word, right: &Word) -> bool {
    let (one, next) = (left.place.span, right.place.span);
    let size = left.place.size.max(right.place.size);
    // A value may be drawn over the line that a form leaves for it.
    left.is_blank()
        || next.start - one.end > WIDE_GAP * size
        || one.start - next.start > STEP_BACK * size
        || next.end <= one.start
}
