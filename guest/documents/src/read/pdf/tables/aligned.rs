//! Finds tables without rules: lines with wide gaps that follow each other closely. Distances are in shares of
//! the font size.

use super::bands::Group;
use super::lines::LEAST_LEADING;
use super::rows::{self, Table};
use super::{Band, Block, cells, columns, layout, spanning};
use crate::read::pdf::geometry::Span;
use crate::read::pdf::headings::Headings;
use crate::read::pdf::layout::Phrase;

const ROW_GAP: f32 = 3.2;
/// The words of a heading are nearer to its number.
const HEADING_GAP: f32 = 4.0;
/// The header of another table has this many cells, and stands this many times as far below a row as rows do.
const HEADER_CELLS: usize = 4;
const HEADER_GAP: f32 = 1.4;
/// The last line of a wrapped cell is this near to the one above.
const WRAP_GAP: f32 = 1.5;
/// How many lines of one cell may stand between two rows.
const MAX_LONE_LINES: usize = 3;
/// A lone line that takes more of the table's width is text between two tables.
const LONE_SHARE: f32 = 0.6;
/// A longer table is cut in parts, which bounds the cost of finding its columns.
const MAX_ROWS: usize = 500;
/// Without a rule or the order of drawing to part rows, only this many numbers tell a table from two columns.
const LEAST_NUMBERS: usize = 3;

struct Row<'a> {
    group: Group,
    cells: Band<Phrase<'a>>,
    has_columns: bool,
    is_heading: bool,
}

/// Adds `groups` of `lines` to `blocks`, as tables where they form some. Each block has its first word's place in
/// the order of drawing.
pub fn find(lines: &[Phrase<'_>], groups: Vec<Group>, headings: &Headings, blocks: &mut Vec<(usize, Block)>) {
    let rows: Vec<_> = groups.into_iter().map(|group| Row::new(group, lines, headings)).collect();
    let mut rest = &rows[..];
    while !rest.is_empty() {
        let (candidate, after) = rest.split_at(extent(rest));
        match table(candidate) {
            Some(table) => blocks.push((lines[candidate[0].group.lines.start].words[0].drawn, table)),
            None => {
                let own = candidate.iter().flat_map(|row| &lines[row.group.lines.clone()]);
                blocks.extend(own.map(|line| (line.words[0].drawn, Block::Line(line.words.to_vec()))));
            }
        }
        rest = after;
    }
}

impl<'a> Row<'a> {
    fn new(group: Group, lines: &[Phrase<'a>], headings: &Headings) -> Self {
        let lines = &lines[group.lines.clone()];
        let cells = cells::levels(lines.iter().copied().flat_map(cells::of).collect());
        let is_heading = lines.iter().all(|line| headings.level(line).is_some());
        // The gap after a list's marker or a heading's number can be as wide as one between columns.
        let has_columns = match &cells[..] {
            [level] => match &level[..] {
                [left, right] => {
                    let is_near =
                        right.place.span.start - left.place.span.end < HEADING_GAP * left.place.size;
                    right.is_number()
                        || !(left.is_marker() || left.is_section_number() || (is_heading && is_near))
                }
                cells => cells.len() > 2,
            },
            _ => !lines[0].is_marker(),
        };
        Self { group, cells, has_columns, is_heading }
    }

    fn follows(&self, above: &Self, gap: f32) -> bool {
        let (upper, lower) = (&above.group, &self.group);
        let drop = (upper.baselines.start - lower.baselines.end) / upper.first.size.max(lower.first.size);
        upper.first.direction.is_parallel_to(lower.first.direction)
            && drop <= gap
            && lower.baselines.end < upper.baselines.end
            && (self.has_columns || !self.is_heading)
    }

    fn most_cells(&self) -> usize {
        self.cells.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Whether it is the header of a wider table than `rows`, as that of an invoice's items is below its dates.
    fn starts_table(&self, rows: &[Self]) -> bool {
        let [.., _, higher, above] = rows else { return false };
        let drop = |upper: &Self, lower: &Self| upper.group.baselines.start - lower.group.baselines.end;
        drop(above, self) > HEADER_GAP * drop(higher, above)
            && !self.cells.iter().flatten().any(Phrase::is_number)
            && rows.iter().rev().take(MAX_LONE_LINES + 1).all(|row| row.most_cells() < self.most_cells())
            && self.most_cells() >= HEADER_CELLS
    }

    /// Whether it is a lone line in a later column than the first.
    fn is_indented(&self, width: Span) -> bool {
        self.group.width.start > width.start + ROW_GAP * self.group.first.size
            && self.group.width.start < width.end
    }
}

/// How many of the first `rows`, at least one, may be a table.
fn extent(rows: &[Row<'_>]) -> usize {
    if !rows[0].has_columns {
        return 1;
    }
    let (mut end, mut width) = (1, rows[0].group.width);
    for (index, [above, row]) in (1..MAX_ROWS).zip(rows.array_windows()) {
        if !row.follows(above, ROW_GAP) || row.starts_table(&rows[..index]) {
            break;
        }
        if row.has_columns {
            end = index + 1;
            width = width.union(row.group.width);
        } else if index == end && row.is_indented(width) && row.follows(above, WRAP_GAP) {
            end = index + 1;
        } else if index - end >= MAX_LONE_LINES || row.group.width.length() > LONE_SHARE * width.length() {
            break;
        }
    }
    end
}

fn table(rows: &[Row<'_>]) -> Option<Block> {
    let levels = || rows.iter().flat_map(|row| &row.cells);
    let numbers = levels().flatten().filter(|cell| cell.is_number()).count();
    let is_plausible = match rows.iter().filter(|row| row.has_columns).count() {
        0 => false,
        1 => numbers >= LEAST_NUMBERS && levels().filter(|level| level.len() > 1).count() > 1,
        _ => true,
    };
    let bands: Vec<_> = if is_plausible {
        rows.iter().map(|row| row.cells.clone()).collect()
    } else if are_pairs(&rows[0].cells) {
        levels().map(|level| vec![level.clone()]).collect()
    } else {
        return None;
    };
    match columns::place(&bands) {
        Some(placed) => Table::new(spanning::lift(rows::of_aligned(placed))).map(Block::Table),
        // Words that are only scattered read better as lines, and mislead nobody.
        None => (numbers >= LEAST_NUMBERS).then(|| Block::Layout(layout::set(&bands))),
    }
}

/// Whether a band is labels and their values, which are drawn one column after the other.
fn are_pairs(band: &Band<Phrase<'_>>) -> bool {
    let is_pair = |level: &Vec<Phrase<'_>>| {
        level.len() > 1 && !level[0].starts_in_lower_case() && !level[0].is_marker()
    };
    let is_below =
        |[above, below]: &[Vec<Phrase<'_>>; 2]| !above[0].place.is_level_with(below[0].place, LEAST_LEADING);
    band.iter().filter(|level| is_pair(level)).count() > (band.len() / 2).max(1)
        && band.array_windows().all(is_below)
}
