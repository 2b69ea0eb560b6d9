//! Finds the white space that runs down between pieces of text. Distances are in shares of the font size.

use std::ops::Range;

use super::Piece;
use crate::read::pdf::geometry::Span;

const NARROWEST: f32 = 0.6;
const BLANK_LINE: f32 = 1.2;
/// In widely spaced text, a blank line is this much more than a gap next to it.
const EXTRA_GAP: f32 = 0.5;
const WIDEST_SPACING: f32 = 3.0;

/// Pieces with white space above and below them, over the whole width of their region.
struct Strip {
    pieces: Range<usize>,
    height: Span,
    /// From the left, with the two margins.
    gaps: Vec<Span>,
}

pub struct Strips {
    /// From the top.
    list: Vec<Strip>,
    /// The median font size.
    size: f32,
}

pub struct Gutter {
    pub span: Span,
    pub strips: Range<usize>,
}

impl Strips {
    /// Sorts `pieces`, of which there is at least one, by their strips.
    pub fn new(pieces: &mut [Piece<'_>]) -> Self {
        let size = pieces
            .select_nth_unstable_by(pieces.len() / 2, |one, other| one.size.total_cmp(&other.size))
            .1
            .size;
        pieces.sort_by(|one, other| other.height.end.total_cmp(&one.height.end));
        let mut list: Vec<Strip> = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            match list.last_mut().filter(|strip| piece.height.end > strip.height.start) {
                Some(strip) => {
                    (strip.pieces.end, strip.height) = (index + 1, strip.height.union(piece.height))
                }
                None => list.push(Strip { pieces: index..index + 1, height: piece.height, gaps: Vec::new() }),
            }
        }
        for strip in &mut list {
            let own = &mut pieces[strip.pieces.clone()];
            own.sort_by(|one, other| one.width.start.total_cmp(&other.width.start));
            let mut start = f32::MIN;
            for piece in own {
                if piece.width.start - start >= NARROWEST * size {
                    strip.gaps.push(Span { start, end: piece.width.start });
                }
                start = start.max(piece.width.end);
            }
            strip.gaps.push(Span { start, end: f32::MAX });
        }
        Self { list, size }
    }

    /// The places of the pieces of `strips`, which is not empty.
    pub fn pieces(&self, strips: Range<usize>) -> Range<usize> {
        self.list[strips.start].pieces.start..self.list[strips.end - 1].pieces.end
    }

    pub fn all(&self) -> Range<usize> {
        0..self.list.len()
    }

    /// The parts of `strips` between blank lines.
    pub fn sections(&self, strips: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let gap = |below: usize| {
            let above = self.list.get(below.checked_sub(1)?)?;
            Some((above.height.start - self.list.get(below)?.height.end) / self.size)
        };
        let is_blank = move |below: &usize| {
            let usual = [below - 1, below + 1].into_iter().filter_map(gap).fold(WIDEST_SPACING, f32::min);
            gap(*below).is_some_and(|gap| gap > BLANK_LINE.max(usual + EXTRA_GAP))
        };
        let mut start = strips.start;
        let ends = (strips.start + 1..strips.end).filter(is_blank).chain([strips.end]);
        ends.map(move |end| std::mem::replace(&mut start, end)..end)
    }

    /// The gutters within `strips`, the tallest and then the widest first. Each grows from a gap between two pieces
    /// that no earlier one runs through.
    pub fn gutters(&self, strips: Range<usize>, work: &mut usize) -> Vec<Gutter> {
        let list = &self.list[strips.clone()];
        let mut is_used: Vec<_> = list.iter().map(|strip| vec![false; strip.gaps.len()]).collect();
        let mut gutters = Vec::new();
        for (seed, strip) in list.iter().enumerate() {
            for gap in 1..strip.gaps.len() - 1 {
                if is_used[seed][gap] || *work == 0 {
                    continue;
                }
                let mut span = strip.gaps[gap];
                let mut passes = |index: &usize| {
                    let passage = list[*index].passage(span, NARROWEST * self.size, work);
                    passage.map(|(gap, narrowed)| (is_used[*index][gap], span) = (true, narrowed)).is_some()
                };
                let below = (seed + 1..list.len()).take_while(&mut passes).count();
                let above = (0..seed).rev().take_while(&mut passes).count();
                let seed = strips.start + seed;
                gutters.push(Gutter { span, strips: seed - above..seed + below + 1 });
            }
        }
        gutters.sort_by(|one, other| {
            other.strips.len().cmp(&one.strips.len()).then(other.span.length().total_cmp(&one.span.length()))
        });
        gutters
    }
}

impl Strip {
    /// The gap that leaves most of `span` open, and that part of it.
    fn passage(&self, span: Span, narrowest: f32, work: &mut usize) -> Option<(usize, Span)> {
        let first = self.gaps.partition_point(|gap| gap.end <= span.start);
        let count = self.gaps[first..].iter().take_while(|gap| gap.start < span.end).count();
        *work = work.saturating_sub(count);
        let open = |index: &usize| self.gaps[*index].overlap(span);
        let index = (first..first + count).max_by(|one, other| open(one).total_cmp(&open(other)))?;
        let gap = self.gaps[index];
        let part = Span { start: gap.start.max(span.start), end: gap.end.min(span.end) };
        (part.length() >= narrowest).then_some((index, part))
    }
}
