//! Fills a grid of rules with the text that stands in it.

use std::collections::BTreeMap;

use super::grid::{Grid, space_at};
use super::rows::{self, Table, WRAP_GAP};
use super::{Band, Block, Level, Placed, cells, columns, layout};
use crate::read::pdf::geometry::{Placement, Span};
use crate::read::pdf::layout::{Phrase, Word};

/// With more lines of text in one cell, the rules frame the columns of a page.
const MAX_CELL_LINES: usize = 25;
const PROSE_WORDS: usize = 5;
/// How far text may stick out of its cell, in font sizes.
const OVERHANG: f32 = 0.4;
/// The boxes of a form make many narrow columns, which most of its text crosses.
const FORM_COLUMNS: usize = 12;

/// Replaces the text within `grid` by a table, if it is one.
pub fn extract<'a>(blocks: Vec<Block<'a>>, grid: &Grid) -> Vec<Block<'a>> {
    let is_inside = |word: &Word| grid.contains(word.place.centre(grid.direction));
    let parts = |line: &Phrase<'a>| line.words.chunk_by(move |left, right| is_inside(left) == is_inside(right));
    let (mut inside, mut cut_lines) = (Vec::new(), 0);
    for block in &blocks {
        let Block::Line(line) = block else { continue };
        inside.extend(parts(line).filter(|words| is_inside(&words[0])).map(Phrase::new));
        cut_lines += usize::from(parts(line).nth(1).is_some());
    }
    // Rules around only some columns would part the values from their labels.
    if cut_lines * 2 > inside.len() {
        return blocks;
    }
    let mut table = fill(grid, &inside);
    if table.is_none() {
        return blocks;
    }
    let mut rest = Vec::new();
    for block in blocks {
        let Block::Line(line) = block else {
            rest.push(block);
            continue;
        };
        for words in parts(&line) {
            rest.extend(if is_inside(&words[0]) { table.take() } else { Some(Block::Line(Phrase::new(words))) });
        }
    }
    rest
}

fn fill<'a>(grid: &Grid, lines: &[Phrase<'a>]) -> Option<Block<'a>> {
    let mut phrases: Vec<_> = lines.iter().flat_map(|line| cut(grid, *line)).collect();
    lift_merged_cells(grid, &mut phrases);
    let mut by_row = vec![Vec::new(); grid.horizontals.len()];
    phrases.into_iter().for_each(|(row, phrase)| by_row[row].push(phrase));
    let bands: Vec<_> = by_row.into_iter().rev().map(cells::levels).collect();

    let spans: Vec<_> = grid.verticals.array_windows().map(|[left, right]| Span::between(left.position, right.position)).collect();
    let place_band = |band: &Band<Phrase<'a>>| band.iter().map(|level| place(grid, &spans, level)).collect();
    let mut placed: Vec<Band<Placed<'a>>> = bands.iter().map(place_band).collect();
    if is_page_frame(&placed) || is_form(&placed, &spans) {
        return None;
    }
    if has_unruled_columns(&placed) {
        match columns::place(&bands) {
            Some(aligned) => placed = aligned,
            None => return Some(Block::Layout(layout::set(&bands))),
        }
    }
    Table::new(rows::of_ruled(placed)).map(Block::Table)
}

/// Cuts `line` at rules and wide gaps, and gives each part with its row, counted from the bottom.
fn cut<'a>(grid: &Grid, line: Phrase<'a>) -> Vec<(usize, Phrase<'a>)> {
    let centre = |place: Placement| place.centre(grid.direction);
    let parts: Vec<_> = if line.place.direction.is_parallel_to(grid.direction) {
        let are_parted = |left: &Word, right: &Word| {
            let (left, right) = (centre(left.place), centre(right.place));
            let [one, other] = [left.x, right.x].map(|x| space_at(&grid.verticals, x));
            grid.verticals[one.min(other) + 1..=one.max(other)].iter().any(|edge| edge.is_drawn_at(left.y))
        };
        line.words.chunk_by(|left, right| !are_parted(left, right)).map(Phrase::new).flat_map(cells::of).collect()
    } else {
        // Turned titles are read from the left, as if they stood on one level.
        let turned = |mut phrase: Phrase<'a>| {
            let middle = centre(phrase.place);
            let span = Span::between(middle.x, middle.x).widened(phrase.place.size / 2.0);
            let top = &grid.horizontals[space_at(&grid.horizontals, middle.y) + 1];
            phrase.place = Placement { direction: grid.direction, span, baseline: top.position - phrase.place.size, ..phrase.place };
            phrase
        };
        cells::of(line).into_iter().map(turned).collect()
    };
    parts.into_iter().map(|phrase| (space_at(&grid.horizontals, centre(phrase.place).y), phrase)).collect()
}

/// Moves a label that is centred in a cell of several rows to the first of them.
fn lift_merged_cells(grid: &Grid, phrases: &mut [(usize, Phrase<'_>)]) {
    let mut merged = BTreeMap::<_, Vec<_>>::new();
    for (row, phrase) in phrases {
        let x = phrase.place.span.middle();
        let is_drawn = |edge: &usize| grid.horizontals[*edge].is_drawn_at(x);
        let top = (*row + 1..grid.horizontals.len()).take(MAX_CELL_LINES).find(is_drawn);
        let bottom = (0..=*row).rev().take(MAX_CELL_LINES).find(is_drawn);
        if let Some((top, bottom)) = top.zip(bottom).filter(|(top, bottom)| top - bottom > 1) {
            merged.entry((top, bottom, space_at(&grid.verticals, x))).or_default().push((row, *phrase));
        }
    }
    for ((top, bottom, _), lines) in merged {
        let middle = grid.horizontals[top].position.midpoint(grid.horizontals[bottom].position);
        let (first, last) = (lines[0].1, lines[lines.len() - 1].1);
        let is_centred = (first.place.baseline.midpoint(last.place.baseline) - middle).abs() <= first.place.size;
        let is_wrapped = lines.array_windows().all(|[(_, above), (_, below)]| above.place.is_level_with(below.place, WRAP_GAP));
        let fills_cell = lines.len() >= top - bottom && !last.starts_in_lower_case();
        if is_centred && is_wrapped && !fills_cell && !lines.iter().any(|(_, line)| line.is_number()) {
            lines.into_iter().for_each(|(row, _)| *row = top - 1);
        }
    }
}

fn place<'a>(grid: &Grid, spans: &[Span], level: &[Phrase<'a>]) -> Level<Placed<'a>> {
    let mut placed: Level<Placed<'a>> = Vec::new();
    for phrase in level.iter().flat_map(|phrase| cells::spread(*phrase, spans, level.len() > 1)) {
        let centre = phrase.place.centre(grid.direction);
        let mut column = space_at(&grid.verticals, centre.x);
        // Text across an edge is in a merged cell, and goes to that cell's first column.
        if crosses(&phrase, spans[column]) {
            let taken = placed.last().map_or(0, |left| left.column + 1);
            while column > taken && !grid.verticals[column].is_drawn_at(centre.y) {
                column -= 1;
            }
        }
        placed.push(Placed { phrase, column });
    }
    placed
}

fn crosses(phrase: &Phrase<'_>, column: Span) -> bool {
    phrase.place.span.length() - phrase.place.span.overlap(column) > OVERHANG * phrase.place.size
}

fn is_page_frame(bands: &[Band<Placed<'_>>]) -> bool {
    let is_prose = |level: &&Level<Placed<'_>>| level.iter().all(|placed| placed.phrase.words.len() >= PROSE_WORDS);
    bands.iter().any(|band| band.iter().filter(is_prose).count() > MAX_CELL_LINES)
}

fn is_form(bands: &[Band<Placed<'_>>], spans: &[Span]) -> bool {
    let all = || bands.iter().flatten().flatten();
    let crossing = all().filter(|placed| crosses(&placed.phrase, spans[placed.column])).count();
    spans.len() > FORM_COLUMNS && crossing * 2 > all().count()
}

/// Whether rules part only groups of columns, so that one ruled column has several values side by side.
fn has_unruled_columns(bands: &[Band<Placed<'_>>]) -> bool {
    let levels = || bands.iter().flatten();
    let count = |applies: fn(&Phrase<'_>, &Phrase<'_>) -> bool| {
        let shares_cell = |[left, right]: &[Placed<'_>; 2]| left.column == right.column && applies(&left.phrase, &right.phrase);
        levels().filter(|level| level.array_windows().any(shares_cell)).count()
    };
    count(|left, right| left.is_number() && right.is_number()) > 1
        || count(|left, _| !left.is_marker()) * 2 > levels().count()
}
