//! Finds raised and lowered glyphs. Unmarked, 24.91 with note 2 would read as 24.912.
//! Distances are in shares of the size of the text beside them.

use std::ops::Range;

use super::glyphs::Glyph;

/// Text that is much smaller stands beside a drop capital.
const SMALLER: Range<f32> = 0.4..0.92;
const LEAST_RISE: f32 = 0.12;
const LEAST_DROP: f32 = 0.08;
/// A digit of full size has to be raised further, since the baselines of a scan are uneven.
const FULL_SIZE_RISE: f32 = 0.25;
/// A mark is at most this far from the glyph before it.
const REACH: f32 = 0.6;
const LONGEST_MARK: usize = 24;
const LONGEST_LEADING_MARK: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Script {
    Plain,
    Raised,
    Lowered,
}

impl Script {
    pub fn tags(self) -> [&'static str; 2] {
        match self {
            Self::Plain => ["", ""],
            Self::Raised => ["<sup>", "</sup>"],
            Self::Lowered => ["<sub>", "</sub>"],
        }
    }
}

/// The script of each of the `glyphs` of a line, none of which is a space.
pub fn of(glyphs: &[&Glyph], text: &str) -> Vec<Script> {
    let mut scripts = Vec::with_capacity(glyphs.len());
    let is_near = |left: &&Glyph, right: &&Glyph| {
        -left.place.span.overlap(right.place.span) <= REACH * left.place.size.max(right.place.size)
    };
    for stretch in glyphs.chunk_by(is_near) {
        // Text is not raised because a large bullet or bracket stands before it.
        let (leading, kind) = match leading_mark(stretch, text) {
            0 if !text[stretch[0].text.clone()].starts_with(char::is_alphanumeric) => (1, Script::Plain),
            length => (length, Script::Raised),
        };
        scripts.resize(scripts.len() + leading, kind);
        let mut rest = &stretch[leading..];
        while let Some((base, after)) = rest.split_first() {
            scripts.push(Script::Plain);
            let shifted = after.iter().take(LONGEST_MARK + 1).map_while(|glyph| script(glyph, base, text));
            let mut marks: Vec<_> = shifted.collect();
            if marks.len() > LONGEST_MARK {
                marks.fill(Script::Plain);
            }
            // An index after a letter, as in H2O, misleads nobody, and is searched for without a mark.
            let follows_digit = text[base.text.clone()].ends_with(char::is_numeric);
            let needed = |mark: &Script| {
                if *mark == Script::Lowered && !follows_digit { Script::Plain } else { *mark }
            };
            scripts.extend(marks.iter().map(needed));
            rest = &after[marks.len()..];
        }
    }
    scripts
}

/// How many glyphs at the start are raised above the one after them, as the number of a footnote is.
fn leading_mark(stretch: &[&Glyph], text: &str) -> usize {
    let is_mark = |length: &usize| {
        let (mark, base) = (&stretch[..*length], stretch[*length]);
        text[base.text.clone()].starts_with(char::is_alphanumeric)
            && mark
                .iter()
                .all(|glyph| is_smaller(glyph, base) && script(glyph, base, text) == Some(Script::Raised))
    };
    (1..stretch.len().min(LONGEST_LEADING_MARK + 1)).find(is_mark).unwrap_or(0)
}

fn is_smaller(glyph: &Glyph, base: &Glyph) -> bool {
    SMALLER.contains(&(glyph.place.size / base.place.size))
}

fn script(glyph: &Glyph, base: &Glyph, text: &str) -> Option<Script> {
    let rise = (glyph.place.baseline - base.place.baseline) / base.place.size;
    if !is_smaller(glyph, base) {
        let is_digit = |glyph: &Glyph| text[glyph.text.clone()].starts_with(char::is_numeric);
        return (rise >= FULL_SIZE_RISE && is_digit(glyph) && is_digit(base)).then_some(Script::Raised);
    }
    if rise >= LEAST_RISE { Some(Script::Raised) } else { (rise <= -LEAST_DROP).then_some(Script::Lowered) }
}
