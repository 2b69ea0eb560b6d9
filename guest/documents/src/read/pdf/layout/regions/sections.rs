//! Finds the columns that run past blank lines. One gutter may also run through a running head or a table, so
//! each section between two blank lines has to show that it belongs to the columns.

use std::ops::Range;

use super::Piece;
use super::gutters::{Gutter, Strips};
use super::verdict::{Sides, Verdict};

/// How many headings and captions may stand between two sections of prose.
const MAX_SKIPPED: usize = 4;
/// In heights of its letters. A heading is nearer to its column.
const MARGIN_GAP: f32 = 3.5;

struct Section<'a> {
    pieces: Range<usize>,
    sides: Sides<'a>,
    verdict: Verdict,
}

/// The first and last places in the order of drawing, of the side that is read first and of the other.
type Drawn = [Option<(usize, usize)>; 2];

/// The ranges of `pieces` whose sides are read one after the other, from the top.
pub fn long_columns(pieces: &[Piece<'_>], strips: &Strips, gutter: &Gutter) -> Vec<Range<usize>> {
    let ranges: Vec<_> =
        strips.sections(gutter.strips.clone()).map(|section| strips.pieces(section)).collect();
    if ranges.len() < 2 {
        return Vec::new();
    }
    let is_leftward = super::side::is_leftward(&pieces[strips.pieces(gutter.strips.clone())]);
    let section = |range: Range<usize>| {
        let sides = Sides::new(&pieces[range.clone()], gutter.span.middle(), is_leftward);
        Section { pieces: range, verdict: sides.verdict(), sides }
    };
    let sections: Vec<_> = ranges.into_iter().map(section).collect();
    let (mut cuts, mut rest) = (Vec::new(), &sections[..]);
    while !rest.is_empty() {
        let (run, after) = rest.split_at(column_length(rest));
        let whole = run[0].pieces.start..run[run.len() - 1].pieces.end;
        if run.len() > 1 && section(whole.clone()).verdict == Verdict::Columns {
            cuts.push(whole);
        }
        rest = after;
    }
    cuts
}

/// How many of the first `sections`, at least one, the same two columns may run through.
fn column_length(sections: &[Section<'_>]) -> usize {
    let first = &sections[0];
    let (mut length, mut drawn, mut has_prose) = (1, first.sides.drawn(), first.sides.is_prose());
    if first.sides.is_table() || (first.sides.is_one_line() && drawn.contains(&None)) {
        return 1;
    }
    for (index, section) in sections.iter().enumerate().skip(1) {
        let next = section.sides.drawn();
        let is_margin = (index == 1 && stands_off(first, section))
            || (index + 1 == sections.len() && stands_off(section, &sections[index - 1]));
        if is_margin || section.sides.is_table() {
            break;
        } else if is_drawn_on(drawn, next) {
            length = index + 1;
        } else if !has_prose || is_finished(drawn, next) || index - length >= MAX_SKIPPED {
            break;
        } else if section.sides.is_prose() || section.verdict == Verdict::Columns {
            length = index + 1;
        } else if section.verdict == Verdict::Rows && !section.sides.is_one_line() && !next.contains(&None) {
            break;
        }
        has_prose |= section.sides.is_prose();
        drawn = [0, 1].map(|side| {
            drawn[side]
                .into_iter()
                .chain(next[side])
                .reduce(|one, other| (one.0.min(other.0), one.1.max(other.1)))
        });
    }
    length
}

/// Whether `section` is a running head or foot to the `body` next to it.
fn stands_off(section: &Section<'_>, body: &Section<'_>) -> bool {
    let height = section.sides.height;
    section.sides.is_one_line() && -height.overlap(body.sides.height) > MARGIN_GAP * height.length()
}

/// Whether the first column is drawn on into the `next` section before the second one begins.
fn is_drawn_on([first, second]: Drawn, next: Drawn) -> bool {
    match (second, next) {
        (Some(second), [Some(next), _]) => next.0 < second.0 && first.is_none_or(|first| first.0 < next.0),
        (Some(second), [None, Some(next)]) => {
            second.0 < next.0 && first.is_none_or(|first| first.1 < second.0)
        }
        _ => false,
    }
}

/// Whether both columns are drawn whole, one after the other, before the `next` section.
fn is_finished(drawn: Drawn, next: Drawn) -> bool {
    matches!((drawn, next), ([Some(first), Some(second)], [Some(next), _]) if first.1 < second.0 && second.1 < next.0)
}
