//! Adds to a page's glyphs what is drawn over and between them: accents, lines that strike out, tick boxes
//! and pictures. The layout then takes those like any text.
//!
//! Everything here is measured for the direction of most of the text.

mod accents;
mod boxes;
mod frames;
mod index;
mod pictures;
mod strikes;

use self::index::Index;
pub use self::pictures::Pictures;
use super::annotations::Markup;
use super::content::Drawing;
use super::geometry::{Bounds, Placement, Point, Span};
use super::layout::Glyphs;
use crate::read::conversion::Purpose;
use crate::read::limits::Limit;
use crate::read::problem::Outcome;

/// The gap that keeps a mark from joining the word beside it, as a share of the font size.
const MARK_GAP: f32 = 0.2;

/// What the note has to explain.
pub struct Added {
    pub has_picture: bool,
    pub has_unsure_box: bool,
}

/// The glyphs of a page while marks are added.
struct Text<'a> {
    glyphs: &'a mut Glyphs,
    direction: Point,
    /// Those that are no spaces, by their centres.
    visible: Index<usize>,
    /// The marks, each with the index of the glyph that it goes before.
    marks: Vec<(usize, &'static str, Placement)>,
    work: &'a mut Limit,
}

/// The nearest glyph on the line of something that is drawn.
#[derive(Clone, Copy)]
struct Label {
    glyph: usize,
    place: Placement,
    /// As a share of the font size.
    distance: f32,
}

pub fn add(drawing: &mut Drawing, markup: &Markup, purpose: Purpose, work: &mut Limit) -> Outcome<Added> {
    let Drawing { glyphs, paths, pictures, .. } = drawing;
    let direction = glyphs.main_direction();
    let visible = glyphs.list.iter().enumerate().filter(|(_, glyph)| !glyphs.is_space(glyph));
    let visible = Index::new(visible.map(|(index, glyph)| (glyph.place.centre(direction), index)));
    let mut text = Text { glyphs, direction, visible, marks: Vec::new(), work };

    accents::compose(&mut text)?;
    let has_unsure_box = boxes::add(&mut text, paths, pictures, markup)?;
    // A search needs neither, and its phrases must stay whole.
    let is_read = purpose == Purpose::Reading;
    if is_read {
        strikes::add(&mut text, &paths.lines, &markup.struck)?;
    }
    let has_picture = is_read && pictures.add_marks(&mut text)?;
    text.glyphs.insert(text.marks)?;
    Ok(Added { has_picture, has_unsure_box: has_unsure_box && is_read })
}

impl Text<'_> {
    fn of(&self, glyph: usize) -> &str {
        self.glyphs.text_of(&self.glyphs.list[glyph])
    }

    fn place(&self, glyph: usize) -> Placement {
        self.glyphs.list[glyph].place
    }

    fn is_upright(&self, glyph: usize) -> bool {
        self.place(glyph).direction.is_parallel_to(self.direction)
    }

    /// The glyphs whose centres are within `bounds`.
    fn within(&mut self, bounds: Bounds) -> Outcome<Vec<usize>> {
        let found = self.visible.within(bounds, self.work)?;
        Ok(found.filter(|glyph| !self.of(*glyph).is_empty()).collect())
    }

    fn label(&mut self, bounds: Bounds) -> Outcome<Option<Label>> {
        let level = self.within(Bounds { x: Bounds::ALL.x, y: bounds.y })?;
        let labels = level.into_iter().filter(|glyph| self.is_upright(*glyph)).filter_map(|glyph| {
            let place = self.place(glyph);
            let distance = -place.span.overlap(bounds.x) / place.size;
            (!bounds.x.contains(place.span.middle())).then_some(Label { glyph, place, distance })
        });
        // Of two lines beside it, the upper one counts.
        let rank = |label: &Label| label.distance - label.place.baseline / label.place.size;
        Ok(labels.min_by(|one, other| rank(one).total_cmp(&rank(other))))
    }

    /// Puts `mark` on the line of `label`, as a word of its own.
    fn add_beside(&mut self, label: Label, mark: &'static str, span: Span) {
        let (beside, gap) = (label.place.span, MARK_GAP * label.place.size);
        let (before, span) = if span.middle() < beside.middle() {
            (label.glyph, Span::between(span.start + gap, span.end.min(beside.start - gap)))
        } else {
            (label.glyph + 1, Span::between(span.start.max(beside.end + gap), span.end - gap))
        };
        self.marks.push((before, mark, Placement { span, ..label.place }));
    }
}
