//! Divides a page into regions and puts them in reading order. A gutter parts two regions where its sides are
//! read one after the other, as columns of prose are. Where they are read across, as a table is, they stay one.

mod addresses;
mod gutters;
mod piece;
mod sections;
mod side;
mod verdict;

use std::ops::Range;

use self::gutters::{Gutter, Strips};
pub use self::piece::Piece;
use self::verdict::{Sides, Verdict};

/// How often each piece may be looked at, on average. What is still undivided then is read row by row.
const PASSES: usize = 200;

enum Step<'a> {
    Divide(Vec<Piece<'a>>),
    Done(Vec<Piece<'a>>),
}

/// The pieces of each region are in the order of drawing.
pub fn of(pieces: Vec<Piece<'_>>) -> Vec<Vec<Piece<'_>>> {
    let mut work = PASSES * pieces.len();
    let (mut regions, mut pending) = (Vec::new(), vec![Step::Divide(pieces)]);
    while let Some(step) = pending.pop() {
        match step {
            Step::Divide(pieces) if pieces.is_empty() => {}
            Step::Divide(pieces) => pending.extend(divide(pieces, &mut work).into_iter().rev()),
            Step::Done(mut pieces) => {
                pieces.sort_by_key(|piece| piece.drawn);
                regions.push(pieces);
            }
        }
    }
    regions
}

/// Cuts out the columns that run past blank lines, or else the blocks that stand side by side between two.
fn divide<'a>(mut pieces: Vec<Piece<'a>>, work: &mut usize) -> Vec<Step<'a>> {
    *work = work.saturating_sub(pieces.len());
    let strips = Strips::new(&mut pieces);
    let mut first_cuts = |range: Range<usize>, cuts: &dyn Fn(&Gutter) -> Vec<Range<usize>>| {
        for gutter in strips.gutters(range, work) {
            *work = work.saturating_sub(strips.pieces(gutter.strips.clone()).len());
            let found = if *work > 0 { cuts(&gutter) } else { break };
            if !found.is_empty() {
                return found.into_iter().map(|range| (range, gutter.span.middle())).collect();
            }
        }
        Vec::new()
    };
    let mut cuts = first_cuts(strips.all(), &|gutter| sections::long_columns(&pieces, &strips, gutter));
    if cuts.is_empty() {
        let whole = |gutter: &Gutter| {
            let range = strips.pieces(gutter.strips.clone());
            let (own, x) = (&pieces[range.clone()], gutter.span.middle());
            let is_cut = Sides::new(own, x, side::is_leftward(own)).verdict() != Verdict::Rows;
            Vec::from_iter(is_cut.then_some(range))
        };
        cuts.extend(strips.sections(strips.all()).flat_map(|section| first_cuts(section, &whole)));
    }
    if cuts.is_empty() { vec![Step::Done(pieces)] } else { cut(&pieces, cuts) }
}

/// Each of `cuts` is a range of `pieces`, and where its gutter is.
fn cut<'a>(pieces: &[Piece<'a>], cuts: Vec<(Range<usize>, f32)>) -> Vec<Step<'a>> {
    let (mut parts, mut end) = (Vec::new(), 0);
    for (range, x) in cuts {
        parts.push(pieces[end..range.start].to_vec());
        end = range.end;
        parts.extend(side::split(&pieces[range], x));
    }
    parts.push(pieces[end..].to_vec());
    parts.into_iter().map(Step::Divide).collect()
}
