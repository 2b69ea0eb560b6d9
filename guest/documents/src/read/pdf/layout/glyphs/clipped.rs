//! Text that is too long for its cell. Clipping hides its end, which lies over the text of the next cell.

use std::ops::Range;

use super::{Glyphs, WORD_GAP};
use crate::direction::Direction;
use crate::read::pdf::geometry::{Placement, Span};
use crate::read::problem::Outcome;

/// As a share of the font size: the widest gap within the text of one cell.
const PHRASE_GAP: f32 = 1.0;

impl Glyphs {
    /// Makes text that is cut off part of the last glyph that can be seen, or of the first. The text then
    /// stays in its own cell.
    pub fn gather_cut_off(&mut self) -> Outcome<()> {
        if !self.list.iter().any(|glyph| glyph.is_cut_off) {
            return Ok(());
        }
        let mut first = 0;
        for last in 0..self.list.len() {
            if self.list.get(last + 1).is_some_and(|next| self.list[last].leads_to(next, PHRASE_GAP)) {
                continue;
            }
            let is_seen = |index: &usize| !self.list[*index].is_cut_off && !self.is_space(&self.list[*index]);
            if let Some((start, end)) = (first..=last).find(is_seen).zip((first..=last).rfind(is_seen)) {
                let Span { start: left, end: right } =
                    self.list[start].place.span.union(self.list[end].place.span);
                self.gather(end..last + 1, end, (last, right))?;
                self.gather(first..start + 1, start, (first, left))?;
            }
            first = last + 1;
        }
        self.list.retain(|glyph| !glyph.text.is_empty());
        Ok(())
    }

    /// The outermost glyph becomes a space at the `edge`, since the next cell's text may start right there.
    fn gather(&mut self, range: Range<usize>, into: usize, (outermost, edge): (usize, f32)) -> Outcome<()> {
        let glyphs = &self.list[range.clone()];
        if !glyphs.iter().any(|glyph| glyph.is_cut_off && !self.is_space(glyph)) {
            return Ok(());
        }
        let mut text = String::from(self.text_of(&glyphs[0]));
        for pair in glyphs.windows(2) {
            text.extend([
                if pair[0].leads_to(&pair[1], WORD_GAP) { "" } else { " " },
                self.text_of(&pair[1]),
            ]);
        }
        // The layout turns the order of glyphs, and not that within one.
        if text.chars().any(|character| Direction::of(character) == Some(Direction::RightToLeft)) {
            return Ok(());
        }
        self.list[range].iter_mut().for_each(|glyph| glyph.text = 0..0);
        self.list[outermost].place = Placement { span: Span::between(edge, edge), ..self.list[into].place };
        self.replace(outermost, " ")?;
        self.replace(into, &text.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
