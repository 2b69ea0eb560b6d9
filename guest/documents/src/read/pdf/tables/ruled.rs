//! Fills a grid of rules with the text that stands in it.

use std::collections::BTreeSet;

use super::grid::{Grid, space_at};
use super::rows::{self, Table};
use super::{Band, Block, Level, Part, Placed, cells, columns, layout, merged};
use crate::read::pdf::geometry::{Placement, Span};
use crate::read::pdf::layout::{Phrase, Word};

/// With more lines of text in one cell, the rules frame the columns of a page.
const MAX_CELL_LINES: usize = 25;
/// In points. Text and other tables may touch a frame.
const FRAME_MARGIN: f32 = 4.0;
const PROSE_WORDS: usize = 5;
/// The boxes of a form make many narrow columns, which one in a few of its texts crosses.
const FORM_COLUMNS: usize = 12;
const FORM_CROSSINGS: usize = 4;

/// Replaces the text within `grid` by a table, if it is one.
pub fn extract<'a>(page: Vec<Part<'a>>, grid: &Grid) -> Vec<Part<'a>> {
    let is_inside = |word: &Word| grid.contains(word.place.centre(grid.direction));
    let parts =
        |line: &Phrase<'a>| line.words.chunk_by(move |left, right| is_inside(left) == is_inside(right));
    let (mut inside, mut cut_lines) = (Vec::new(), 0);
    for part in &page {
        let Part::Line(line) = part else { continue };
        inside.extend(parts(line).filter(|words| is_inside(&words[0])).map(Phrase::new));
        cut_lines += usize::from(parts(line).nth(1).is_some());
    }
    // Rules around only some columns would part the values from their labels.
    if cut_lines * 2 > inside.len() {
        return page;
    }
    let Some(blocks) = fill(grid, &inside) else { return page };
    let area = [grid.width, grid.height].map(|span| span.widened(-FRAME_MARGIN));
    let mut table =
        Some(Part::Ruled { blocks, area, size: inside[0].place.size, drawn: inside[0].words[0].drawn });
    let mut rest = Vec::new();
    for part in page {
        let Part::Line(line) = part else {
            rest.push(part);
            continue;
        };
        for words in parts(&line) {
            if is_inside(&words[0]) {
                rest.extend(table.take());
            } else {
                rest.push(Part::Line(Phrase::new(words)));
            }
        }
    }
    rest
}

fn fill<'a>(grid: &Grid, lines: &[Phrase<'a>]) -> Option<Vec<Block>> {
    let mut phrases: Vec<_> = lines.iter().flat_map(|line| cut(grid, *line)).collect();
    merged::lift(grid, &mut phrases);
    let mut by_row = vec![Vec::new(); grid.horizontals.len()];
    phrases.into_iter().for_each(|(row, phrase)| by_row[row].push(phrase));
    let bands: Vec<_> = by_row.into_iter().rev().map(cells::levels).collect();

    // A frame often takes in the table's title and notes.
    let is_row = |band: &Band<Phrase<'_>>| {
        band.iter().any(|level| level.len() > 1 || level[0].is_number() || is_divided(grid, &level[0]))
    };
    let (first, last) = (bands.iter().position(is_row)?, bands.iter().rposition(is_row)?);
    let as_lines = |bands: &[Band<Phrase<'a>>]| {
        bands.iter().flatten().flatten().map(|line| Block::Line(line.words.to_vec())).collect::<Vec<_>>()
    };
    let mut blocks = as_lines(&bands[..first]);
    blocks.push(table(grid, &bands[first..=last])?);
    blocks.extend(as_lines(&bands[last + 1..]));
    Some(blocks)
}

/// Whether a rule parts any columns at the height of `phrase`.
fn is_divided(grid: &Grid, phrase: &Phrase<'_>) -> bool {
    let inner = &grid.verticals[1..grid.verticals.len() - 1];
    inner.iter().any(|edge| edge.is_drawn_at(phrase.place.centre(grid.direction).y))
}

fn table<'a>(grid: &Grid, bands: &[Band<Phrase<'a>>]) -> Option<Block> {
    let spans: Vec<_> = grid
        .verticals
        .array_windows()
        .map(|[left, right]| Span::between(left.position, right.position))
        .collect();
    let place_band =
        |band: &Band<Phrase<'a>>| band.iter().map(|level| merged::place(grid, &spans, level)).collect();
    let mut placed: Vec<Band<Placed<'a>>> = bands.iter().map(place_band).collect();
    if bands.iter().flatten().count() < 2 || is_page_frame(&placed) || is_form(&placed, &spans) {
        return None;
    }
    if has_unruled_columns(&placed) {
        match columns::place(bands) {
            Some(aligned) => placed = aligned,
            None => return Some(Block::Layout(layout::set(bands))),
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
        line.words
            .chunk_by(|left, right| !are_parted(left, right))
            .map(Phrase::new)
            .flat_map(cells::of)
            .collect()
    } else {
        // Turned titles are read from the left, as if they stood on one level.
        let turned = |mut phrase: Phrase<'a>| {
            let middle = centre(phrase.place);
            let span = Span::between(middle.x, middle.x).widened(phrase.place.size / 2.0);
            let top = &grid.horizontals[space_at(&grid.horizontals, middle.y) + 1];
            phrase.place = Placement {
                direction: grid.direction,
                span,
                baseline: top.position - phrase.place.size,
                ..phrase.place
            };
            phrase
        };
        cells::of(line).into_iter().map(turned).collect()
    };
    parts.into_iter().map(|phrase| (space_at(&grid.horizontals, centre(phrase.place).y), phrase)).collect()
}

fn is_page_frame(bands: &[Band<Placed<'_>>]) -> bool {
    let is_prose =
        |level: &&Level<Placed<'_>>| level.iter().all(|placed| placed.phrase.words.len() >= PROSE_WORDS);
    bands.iter().any(|band| band.iter().filter(is_prose).count() > MAX_CELL_LINES)
}

fn is_form(bands: &[Band<Placed<'_>>], spans: &[Span]) -> bool {
    let all = || bands.iter().flatten().flatten();
    let crossing = all().filter(|placed| merged::crosses(&placed.phrase, spans[placed.column])).count();
    spans.len() > FORM_COLUMNS && crossing * FORM_CROSSINGS > all().count()
}

/// Whether rules part only groups of columns, so that one ruled column has several values side by side.
fn has_unruled_columns(bands: &[Band<Placed<'_>>]) -> bool {
    let levels = || bands.iter().flatten();
    let shares_cell =
        |[left, right]: &&[Placed<'_>; 2]| left.column == right.column && !left.phrase.is_marker();
    let shared = levels().filter(|level| level.array_windows().any(|pair| shares_cell(&pair))).count();
    let has_numbers_apart = |column: usize| {
        let numbers =
            levels().flatten().filter(|placed| placed.column == column && placed.phrase.is_number());
        let mut spans = numbers.filter(|placed| !placed.is_merged).map(|placed| placed.phrase.place.span);
        spans.next().is_some_and(|first| spans.any(|span| span.overlap(first) < 0.0))
    };
    let columns: BTreeSet<_> = levels()
        .flat_map(|level| level.array_windows().filter(shares_cell))
        .map(|[left, _]| left.column)
        .collect();
    shared * 2 > levels().count() || columns.into_iter().any(has_numbers_apart)
}
