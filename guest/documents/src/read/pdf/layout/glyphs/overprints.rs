//! Takes out text that is drawn again at nearly the same place, for boldness or a shadow. Distances are in
//! shares of the font size.

use std::cmp::{Reverse, min_by_key};
use std::iter::repeat_n;

use super::{Glyph, Glyphs, WORD_GAP};

/// How far a glyph that is drawn again is from the first.
const SHIFT: f32 = 0.2;
/// The same as a share of its width, which keeps both letters of a narrow pair such as `ll`.
const SHARE: f32 = 0.6;
/// How many neighbours of a glyph are compared with it.
const NEIGHBOURS: usize = 8;

impl Glyphs {
    /// Only whole strings go, so that 120 drawn over 100 does not lose digits. A file may draw each digit as
    /// a string of its own, so a string also stays if the rest of its word is drawn only once.
    pub fn remove_overprints(&mut self) {
        let pairs = self.coinciding();
        if pairs.is_empty() {
            return;
        }
        let mut is_twin: Vec<_> = self.list.iter().map(|glyph| self.is_space(glyph)).collect();
        pairs.iter().flatten().for_each(|index| is_twin[*index as usize] = true);
        let is_one_word = |one: &Glyph, next: &Glyph| {
            one.string == next.string
                || (one.leads_to(next, WORD_GAP) && !self.is_space(one) && !self.is_space(next))
        };
        let is_word_twin = self.by_runs(is_one_word, |run| !is_twin[run].contains(&false));
        let is_one_string = |one: &Glyph, next: &Glyph| one.string == next.string;
        let lengths = self.by_runs(is_one_string, |run| run.len());

        let mut is_repeat = vec![false; self.list.len()];
        for [one, other] in pairs.iter().map(|pair| pair.map(|index| index as usize)) {
            let lesser =
                min_by_key(one, other, |index| (!is_word_twin[*index], lengths[*index], Reverse(*index)));
            // Some files draw each letter twice before they go on to the next.
            is_repeat[lesser] |=
                is_word_twin[lesser] || self.list[one].string.abs_diff(self.list[other].string) == 1;
        }
        let is_spare = self.by_runs(is_one_string, |mut run| {
            is_repeat[run.clone()].contains(&true)
                && run.all(|index| is_repeat[index] || self.is_space(&self.list[index]))
        });
        let mut is_spare = is_spare.into_iter();
        self.list.retain(|_| is_spare.next() == Some(false));
    }

    /// Gives each glyph the `value` of the run that it is in.
    fn by_runs<T: Clone>(
        &self,
        is_one_run: impl Fn(&Glyph, &Glyph) -> bool,
        value: impl Fn(std::ops::Range<usize>) -> T,
    ) -> Vec<T> {
        let mut values = Vec::with_capacity(self.list.len());
        for run in self.list.chunk_by(is_one_run) {
            values.extend(repeat_n(value(values.len()..values.len() + run.len()), run.len()));
        }
        values
    }

    /// The indices of equal glyphs at nearly the same place.
    fn coinciding(&self) -> Vec<[u32; 2]> {
        let place = |index: &usize| self.list[*index].place;
        let mut order: Vec<_> = (0..self.list.len()).collect();
        order.sort_by(|one, other| place(other).baseline.total_cmp(&place(one).baseline));
        let mut pairs = Vec::new();
        for row in order.chunk_by_mut(|above, below| place(above).is_level_with(place(below), SHIFT)) {
            row.sort_by(|one, other| place(one).span.start.total_cmp(&place(other).span.start));
            for (at, one) in row.iter().enumerate() {
                let reach = place(one).span.start + SHIFT * place(one).size;
                let near = row[at + 1..].iter().take_while(|other| place(other).span.start <= reach);
                let same = near
                    .take(NEIGHBOURS)
                    .filter(|other| self.coincide(&self.list[*one], &self.list[**other]));
                pairs.extend(same.map(|other| [*one as u32, *other as u32]));
            }
        }
        pairs
    }

    fn coincide(&self, left: &Glyph, right: &Glyph) -> bool {
        let (one, other) = (left.place, right.place);
        left.string != right.string
            && self.text_of(left) == self.text_of(right)
            && one.is_level_with(other, SHIFT)
            && other.span.start - one.span.start < SHARE * one.span.length()
            && (one.size - other.size).abs() < SHIFT * one.size
    }
}
