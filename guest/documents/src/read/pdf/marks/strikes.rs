//! Marks text that an annotation or a line strikes out. Distances are in shares of the font size.

use std::ops::Range;

use super::Text;
use crate::direction::Direction;
use crate::read::pdf::geometry::{Bounds, Span};
use crate::read::pdf::paths::Segment;
use crate::read::problem::Outcome;

/// How far above the baseline a line strikes out. Below it underlines, and above it is a bar or a root.
const HEIGHT: Range<f32> = 0.17..0.47;
/// How far such a line goes past its text. A rule that happens to cross text goes further.
const OVERSHOOT: Range<f32> = -0.2..0.7;
/// A line through one glyph may be part of a drawing, unless it fits as closely as this.
const SINGLE_OVERSHOOT: Range<f32> = -0.1..0.1;
/// In points: how far the centre of a glyph may be from its line.
const REACH: f32 = 5.0;
/// After a wider gap the marks start again, since another cell may begin there.
const CELL_GAP: f32 = 0.7;
/// Text with a wider gap only happens to lie on one line.
const WIDEST_GAP: f32 = 3.0;

pub fn add(text: &mut Text<'_>, lines: &[Segment], annotated: &[Bounds]) -> Outcome<()> {
    let mut is_struck = vec![false; text.glyphs.list.len()];
    for bounds in annotated {
        text.within(bounds.along(text.direction))?.into_iter().for_each(|glyph| is_struck[glyph] = true);
    }
    for line in lines {
        let line = Bounds::between(line.from, line.to).along(text.direction);
        if line.x.length() > line.y.length() {
            struck_by(line, text)?.into_iter().for_each(|glyph| is_struck[glyph] = true);
        }
    }
    if !is_struck.contains(&true) {
        return Ok(());
    }

    let visible: Vec<_> = (0..is_struck.len()).filter(|glyph| !text.of(*glyph).trim().is_empty()).collect();
    let goes_on = |one: &usize, next: &usize| {
        let (left, right) = (text.place(*one), text.place(*next));
        is_struck[*one] == is_struck[*next]
            && left.is_level_with(right, HEIGHT.end)
            && -left.span.overlap(right.span) < CELL_GAP * left.size
    };
    let runs: Vec<_> = visible.chunk_by(goes_on).filter(|run| is_struck[run[0]]).collect();
    runs.into_iter().try_for_each(|run| enclose(run, text))
}

fn struck_by(line: Bounds, text: &mut Text<'_>) -> Outcome<Vec<usize>> {
    let mut crossed = text.within(Bounds { y: line.y.widened(REACH), ..line })?;
    text.work.spend(crossed.len())?;
    crossed.retain(|glyph| {
        let place = text.place(*glyph);
        text.is_upright(*glyph) && HEIGHT.contains(&((line.y.middle() - place.baseline) / place.size))
    });
    let Some(size) = crossed.first().map(|glyph| text.place(*glyph).size) else { return Ok(crossed) };
    crossed.sort_by(|one, other| text.place(*one).span.start.total_cmp(&text.place(*other).span.start));
    let spans: Vec<_> = crossed.iter().map(|glyph| text.place(*glyph).span).collect();
    let whole = spans.iter().copied().fold(spans[0], Span::union);
    let overshoot = if crossed.len() == 1 { SINGLE_OVERSHOOT } else { OVERSHOOT };
    let fits = [whole.start - line.x.start, line.x.end - whole.end]
        .iter()
        .all(|past| overshoot.contains(&(past / size)))
        && spans.windows(2).all(|pair| pair[1].start - pair[0].end < WIDEST_GAP * size)
        && crossed.iter().any(|glyph| text.of(*glyph).contains(char::is_alphanumeric));
    Ok(if fits { crossed } else { Vec::new() })
}

fn enclose(run: &[usize], text: &mut Text<'_>) -> Outcome<()> {
    let order = |one: &&usize, other: &&usize| {
        text.place(**one).span.start.total_cmp(&text.place(**other).span.start)
    };
    let (Some(&left), Some(&right)) = (run.iter().min_by(order), run.iter().max_by(order)) else {
        return Ok(());
    };
    let is_leftward =
        |glyph: &usize| text.of(*glyph).chars().find_map(Direction::of) == Some(Direction::RightToLeft);
    let (first, last) = if run.iter().any(is_leftward) { (right, left) } else { (left, right) };
    text.glyphs.replace(first, &format!("~~{}", text.of(first)))?;
    text.glyphs.replace(last, &format!("{}~~", text.of(last)))
}
