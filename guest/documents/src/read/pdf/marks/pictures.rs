//! Where a page has pictures, and the marks for them. Lengths are in points.

use hayro_syntax::object::ObjectIdentifier;

use super::Text;
use crate::read::pdf::geometry::{Bounds, Placement, Span};
use crate::read::problem::Outcome;

const MARK: &str = "[image]";
/// Any further pictures are taken as part of the last.
const MAX_PICTURES: usize = 2_000;
/// A page with more is made of pieces, and gets one mark.
const MAX_MARKS: usize = 60;
/// How far apart the tiles of one picture may be.
const SEAM: f32 = 1.0;
/// A picture that is thinner is a rule, or a strip of a larger one.
const THINNEST: f32 = 6.0;
/// A picture that is shorter is an icon or a bullet.
const SHORTEST: f32 = 24.0;
/// Larger marks would pass for headings.
const LARGEST_MARK: f32 = 9.0;
/// In font sizes: a picture that is no higher, and no further from a word, is part of its line.
const INLINE: f32 = 2.5;

#[derive(Default)]
pub struct Pictures(Vec<Picture>);

#[derive(Clone, Copy)]
struct Picture {
    bounds: Bounds,
    /// None for one within the page's content.
    source: Option<ObjectIdentifier>,
    /// Whether it has too few pixels to show more than a shade.
    is_plain: bool,
}

impl Pictures {
    pub fn add(&mut self, bounds: Bounds, source: Option<ObjectIdentifier>, is_plain: bool) {
        let mut picture = Picture { bounds, source, is_plain };
        let is_full = self.0.len() >= MAX_PICTURES;
        while let Some(last) = self.0.pop_if(|last| are_tiles(last.bounds, picture.bounds)) {
            picture = picture.joined(last);
        }
        match self.0.last_mut().filter(|_| is_full) {
            Some(last) => *last = last.joined(picture),
            None => self.0.push(picture),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bounds(&self) -> impl Iterator<Item = Bounds> {
        self.0.iter().filter(|picture| !picture.is_plain).map(|picture| picture.bounds)
    }

    /// Returns whether any picture is worth a mark.
    pub(super) fn add_marks(&self, text: &mut Text<'_>) -> Outcome<bool> {
        text.work.spend(self.0.len() * self.0.len() / 8)?;
        let shown = self.0.iter().filter(|picture| self.is_worth_a_mark(picture));
        let mut shown: Vec<_> = shown.map(|picture| picture.bounds.along(text.direction)).collect();
        let Some(all) = shown.iter().copied().reduce(Bounds::union) else { return Ok(false) };
        shown.sort_by(|one, other| other.y.end.total_cmp(&one.y.end));

        let size = text.glyphs.usual_size().map_or(LARGEST_MARK, |size| size.min(LARGEST_MARK));
        let mut has_background = shown.len() > MAX_MARKS;
        if !has_background {
            for bounds in shown {
                has_background |= !add_in_place(bounds, size, text)?;
            }
        }
        // Above all text, the mark parts no line or table.
        if has_background {
            let upright = (0..text.glyphs.list.len()).filter(|glyph| text.is_upright(*glyph));
            let top = upright.map(|glyph| text.place(glyph).baseline + 4.0 * text.place(glyph).size);
            let baseline = top.fold(all.y.end + 2.0 * size, f32::max);
            text.marks.push((0, MARK, Placement { direction: text.direction, span: all.x, baseline, size }));
        }
        Ok(true)
    }

    /// Bullets are all alike. Square icons that differ, such as a ticked box and an empty one, say something.
    fn is_worth_a_mark(&self, picture: &Picture) -> bool {
        let is_counterpart = |other: &Picture| {
            other.source != picture.source
                && other.bounds.longer_side() - other.bounds.shorter_side() < 2.0 * SEAM
                && (other.bounds.x.length() - picture.bounds.x.length()).abs() < SEAM
                && (other.bounds.y.length() - picture.bounds.y.length()).abs() < SEAM
        };
        !picture.is_plain
            && picture.bounds.shorter_side() >= THINNEST
            && (picture.bounds.longer_side() >= SHORTEST || self.0.iter().any(is_counterpart))
    }
}

impl Picture {
    fn joined(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), is_plain: self.is_plain && other.is_plain, ..self }
    }
}

fn are_tiles(one: Bounds, other: Bounds) -> bool {
    let is_same =
        |one: Span, other: Span| (one.start - other.start).abs().max((one.end - other.end).abs()) <= SEAM;
    one.intersection(other).shorter_side() >= -SEAM
        && (is_same(one.x, other.x) || is_same(one.y, other.y) || other.shorter_side() < THINNEST)
}

/// Returns false if text over the picture leaves no room for its mark.
fn add_in_place(bounds: Bounds, size: f32, text: &mut Text<'_>) -> Outcome<bool> {
    text.work.spend(text.glyphs.list.len() / 4)?;
    let baseline = bounds.y.end - size.min(bounds.y.length());
    if !text.within(bounds)?.is_empty() {
        let line = Bounds { x: Bounds::ALL.x, y: Span::between(baseline, baseline).widened(2.0 * size) };
        if !text.within(line)?.is_empty() {
            return Ok(false);
        }
    } else if let Some(label) = text.label(bounds)?
        && label.distance.max(bounds.y.length() / label.place.size) <= INLINE
    {
        text.add_beside(label, MARK, bounds.x);
        return Ok(true);
    }
    let starts_line_below = |glyph: &usize| {
        let place = text.place(*glyph);
        (*glyph == 0 || !text.place(glyph - 1).is_level_with(place, 0.5))
            && text.is_upright(*glyph)
            && place.baseline < baseline
            && place.span.start < bounds.x.end
    };
    let highest =
        |one: &usize, other: &usize| text.place(*other).baseline.total_cmp(&text.place(*one).baseline);
    let count = text.glyphs.list.len();
    let before = (0..count).filter(starts_line_below).min_by(highest).unwrap_or(count);
    text.marks.push((
        before,
        MARK,
        Placement { direction: text.direction, span: bounds.x.widened(-SEAM), baseline, size },
    ));
    Ok(true)
}
