//! Cells that take several rows or columns of a grid, which shows in the rules that are missing.

use std::collections::BTreeMap;

use super::grid::{Grid, space_at};
use super::{Level, Placed, cells};
use crate::read::pdf::geometry::Span;
use crate::read::pdf::layout::Phrase;

/// How many rows a merged cell may reach above and below its text.
const MAX_ROWS: usize = 25;
/// The lines of one cell are at most this far apart, in font sizes.
const WRAP_GAP: f32 = 1.6;
/// How far text may stick out of its cell, in font sizes.
const OVERHANG: f32 = 0.4;

/// Moves text that is in the middle or at the bottom of a cell of several rows to the first of them.
pub fn lift(grid: &Grid, phrases: &mut [(usize, Phrase<'_>)]) {
    let mut merged = BTreeMap::<_, Vec<_>>::new();
    // The first and last places of each row's text in the order of drawing.
    let mut drawn = vec![(usize::MAX, 0); grid.horizontals.len()];
    let mut first_lines = vec![f32::MIN; grid.horizontals.len()];
    for (row, phrase) in phrases {
        let x = phrase.place.span.middle();
        let is_drawn = |edge: &usize| grid.horizontals[*edge].is_drawn_at(x);
        let top = (*row + 1..grid.horizontals.len()).take(MAX_ROWS).find(is_drawn);
        let bottom = (0..=*row).rev().take(MAX_ROWS).find(is_drawn);
        if let Some((top, bottom)) = top.zip(bottom).filter(|(top, bottom)| top - bottom > 1) {
            merged.entry((space_at(&grid.verticals, x), top, bottom)).or_default().push((row, phrase));
        } else {
            first_lines[*row] = first_lines[*row].max(phrase.place.baseline);
            let own = phrase.words[0].drawn;
            drawn[*row] = (drawn[*row].0.min(own), drawn[*row].1.max(own));
        }
    }
    // Spreadsheets set text at the bottom. One such text alone may be a label, such as that of a total.
    let mut at_bottom = BTreeMap::<_, usize>::new();
    for ((column, top, bottom), lines) in &merged {
        let is_low =
            lines.iter().all(|(row, _)| **row < top - 1) && lines.iter().any(|(row, _)| **row == *bottom);
        *at_bottom.entry(*column).or_default() += usize::from(is_low);
    }
    for ((column, top, bottom), mut lines) in merged {
        lines.sort_by(|(_, one), (_, other)| other.place.baseline.total_cmp(&one.place.baseline));
        let middle = grid.horizontals[top].position.midpoint(grid.horizontals[bottom].position);
        let (first, last) = (*lines[0].1, *lines[lines.len() - 1].1);
        let is_centred =
            (first.place.baseline.midpoint(last.place.baseline) - middle).abs() <= first.place.size;
        let is_at_bottom = *lines[lines.len() - 1].0 == bottom && at_bottom[&column] > 1;
        let is_wrapped = lines
            .array_windows()
            .all(|[(_, above), (_, below)]| above.place.is_level_with(below.place, WRAP_GAP));
        let fills_cell = lines.len() >= top - bottom && !last.starts_in_lower_case();
        let (own, above) = (first.words[0].drawn, drawn[top - 1]);
        let is_drawn_first = above.1 < drawn[top - 2].0
            && drawn[top - 2].0 < usize::MAX
            && own < drawn[top - 2].0
            && drawn.get(top).is_none_or(|higher| higher.1 < own)
            && *lines[0].0 < top - 1
            && (own < above.1 || *lines[0].0 < top - 2 || column > 0 && is_centred);
        // A number in a column that has hardly any rules belongs to the row that it stands in.
        let numbers = lines.iter().filter(|(_, line)| line.is_number()).count();
        let may_move = numbers == 0 || (numbers == 1 && (top - bottom) * 2 < grid.horizontals.len());
        if is_wrapped && (is_drawn_first || ((is_centred || is_at_bottom) && !fills_cell && may_move)) {
            let rise = (first_lines[top - 1] - first.place.baseline).max(0.0);
            for (row, line) in lines {
                *row = top - 1;
                line.place.baseline += rise;
            }
        }
    }
}

/// Gives each phrase its column. Text in a merged cell goes to that cell's first.
pub fn place<'a>(grid: &Grid, spans: &[Span], level: &[Phrase<'a>]) -> Level<Placed<'a>> {
    let mut placed: Level<Placed<'a>> = Vec::new();
    let phrases: Vec<_> = level.iter().flat_map(|phrase| cells::spread(*phrase, spans, false)).collect();
    for (index, &phrase) in phrases.iter().enumerate() {
        let centre = phrase.place.centre(grid.direction);
        let own = space_at(&grid.verticals, centre.x);
        let is_drawn = |edge: &usize| grid.verticals[*edge].is_drawn_at(centre.y);
        let first = (1..=own).rfind(is_drawn).unwrap_or(0);
        let last = (own + 1..spans.len()).find(is_drawn).unwrap_or(spans.len()) - 1;
        // Rules may also be missing between cells that are not merged, so the text itself has to show it.
        let cell = spans[first].union(spans[last]);
        let is_centred = (cell.middle() - centre.x).abs() <= phrase.place.size;
        let mut neighbours =
            [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|index| phrases.get(index?));
        let is_alone = neighbours.all(|other| !cell.contains(other.place.span.middle()));
        let is_title = is_centred && is_alone && !phrase.is_number() && last - first + 1 < spans.len();
        let is_merged = first < last && (is_title || crosses(&phrase, spans[own]));
        let column = match (is_merged, is_alone) {
            (true, true) => first,
            (true, false) => {
                space_at(&grid.verticals, phrase.place.span.start + OVERHANG * phrase.place.size)
                    .clamp(first, own)
            }
            (false, _) => own,
        };
        placed.push(Placed { phrase, column, is_merged });
    }
    placed
}

pub fn crosses(phrase: &Phrase<'_>, column: Span) -> bool {
    phrase.place.span.length() - phrase.place.span.overlap(column) > OVERHANG * phrase.place.size
}
