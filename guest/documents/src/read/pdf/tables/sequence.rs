//! Puts the blocks of a page in reading order, region by region.

use super::{Block, Part, aligned, bands, lines};
use crate::read::pdf::geometry::Point;
use crate::read::pdf::headings::Headings;
use crate::read::pdf::layout::Phrase;
use crate::read::pdf::layout::regions::{self, Piece};

/// A page with more words is read in the order of drawing, which bounds the memory for sorting it.
const MAX_WORDS: usize = 100_000;

/// Blocks with their places in the order of drawing.
type Blocks = Vec<(usize, Block)>;

pub fn blocks(mut parts: Vec<Part<'_>>, direction: Point, headings: &Headings) -> Vec<Block> {
    if parts.iter().filter_map(Part::line).map(|line| line.words.len()).sum::<usize>() > MAX_WORDS {
        return as_drawn(&mut parts, headings).into_iter().map(|(_, block)| block).collect();
    }
    let turn = |part: &Part<'_>| {
        part.line().map(|line| line.place.direction).filter(|own| !own.is_parallel_to(direction))
    };
    let are_alike = |one: &Part<'_>, next: &Part<'_>| match (turn(one), turn(next)) {
        (Some(one), Some(next)) => one.is_parallel_to(next),
        (one, next) => one.is_none() && next.is_none(),
    };
    let (mut upright, mut turned) = (Vec::new(), Vec::new());
    for run in parts.chunk_by_mut(are_alike) {
        match turn(&run[0]) {
            Some(own) => turned.push(by_position(run.iter_mut().collect(), own, headings)),
            None => upright.extend(run),
        }
    }
    with_turned(by_position(upright, direction, headings), turned)
}

/// Turned text has no place among the lines, so it comes before the block that is drawn next.
fn with_turned(upright: Blocks, turned: Vec<Blocks>) -> Vec<Block> {
    let mut starts: Vec<_> = upright.iter().enumerate().map(|(index, (drawn, _))| (*drawn, index)).collect();
    starts.sort_unstable();
    let mut placed = Vec::new();
    for run in turned {
        let next =
            run.first().and_then(|(own, _)| starts.get(starts.partition_point(|(drawn, _)| drawn < own)));
        placed
            .extend(run.into_iter().map(|(_, block)| (next.map_or(usize::MAX, |(_, index)| *index), block)));
    }
    placed.extend(upright.into_iter().map(|(_, block)| block).enumerate());
    placed.sort_by_key(|(index, _)| *index);
    placed.into_iter().map(|(_, block)| block).collect()
}

fn by_position(mut parts: Vec<&mut Part<'_>>, direction: Point, headings: &Headings) -> Blocks {
    let mut pieces = Vec::new();
    for (source, part) in parts.iter().enumerate() {
        match part {
            Part::Line(line) => Piece::add_line(&mut pieces, line.words, source, direction),
            Part::Ruled { area, size, .. } => Piece::add_table(&mut pieces, *area, *size, source),
        }
    }
    let mut blocks = Vec::new();
    for region in regions::of(pieces) {
        let (mut tables, text): (Vec<_>, Vec<_>) = region.into_iter().partition(Piece::is_table);
        tables.sort_by(|one, other| other.height.end.total_cmp(&one.height.end));
        let mut between = vec![Vec::new(); tables.len() + 1];
        for piece in text {
            between[tables.partition_point(|table| table.height.end > piece.baseline())].push(piece);
        }
        for (index, text) in between.iter().enumerate() {
            let (lines, groups) = lines::of(text);
            let lines: Vec<_> = lines.iter().map(|line| Phrase::new(line)).collect();
            aligned::find(&lines, groups, headings, &mut blocks);
            if let Some(table) = tables.get(index) {
                parts[table.source].move_table(&mut blocks);
            }
        }
    }
    blocks
}

fn as_drawn(parts: &mut [Part<'_>], headings: &Headings) -> Blocks {
    let mut blocks = Vec::new();
    for run in parts.split_inclusive_mut(|part| part.line().is_none()) {
        let lines: Vec<_> = run.iter().filter_map(Part::line).collect();
        aligned::find(&lines, bands::group(&lines), headings, &mut blocks);
        run.iter_mut().for_each(|part| part.move_table(&mut blocks));
    }
    blocks
}

impl<'a> Part<'a> {
    fn line(&self) -> Option<Phrase<'a>> {
        match self {
            Self::Line(line) => Some(*line),
            Self::Ruled { .. } => None,
        }
    }

    fn move_table(&mut self, to: &mut Blocks) {
        if let Self::Ruled { blocks, drawn, .. } = self {
            to.extend(blocks.drain(..).map(|block| (*drawn, block)));
        }
    }
}
