//! Makes the lines of a region, from the top. What stands side by side becomes one line, unless the order of
//! drawing shows it to be the cells of one row, or a formula. Distances are in shares of the font size.

use super::bands::{self, Group};
use crate::read::pdf::layout::regions::Piece;
use crate::read::pdf::layout::{Line, Phrase, Word};

const LEVEL_SHIFT: f32 = 0.5;
/// Baselines that are nearer belong to a formula, or to cells that are centred on each other.
pub const LEAST_LEADING: f32 = 0.85;
const FORMULA_LEVELS: usize = 7;
const TITLE_RATIO: f32 = 1.4;
const TITLE_GAP: f32 = 4.0;

/// `pieces` are in the order of drawing. The groups cover the lines in their order.
pub fn of(pieces: &[Piece<'_>]) -> (Vec<Line>, Vec<Group>) {
    let drawn: Vec<_> = pieces.chunk_by(|one, next| one.source == next.source).collect();
    let mut own: Vec<_> = drawn.iter().map(|line| joined(line.to_vec())).collect();
    let mut groups = bands::group(&own.iter().map(|line| Phrase::new(line)).collect::<Vec<_>>());
    let of_group = |group: &Group| drawn[group.lines.clone()].iter().copied().flatten();
    let top = |group: &Group| of_group(group).map(Piece::baseline).fold(f32::MIN, f32::max);
    let mut tops: Vec<_> = groups.drain(..).map(|group| (top(&group), group)).collect();
    tops.sort_by(|(one, _), (other, _)| other.total_cmp(one));

    let mut clusters: Vec<Vec<Group>> = Vec::new();
    let (mut bottom, mut size) = (f32::MAX, 0.0_f32);
    for (top, group) in tops {
        let is_beside = bottom - top < LEAST_LEADING * size.min(group.first.size);
        for piece in of_group(&group) {
            if piece.baseline() < bottom {
                (bottom, size) = (piece.baseline(), piece.size);
            }
        }
        match clusters.last_mut().filter(|_| is_beside) {
            Some(cluster) => cluster.push(group),
            None => clusters.push(vec![group]),
        }
    }

    let mut lines = Vec::new();
    for mut cluster in clusters {
        cluster.sort_by_key(|group| group.lines.start);
        let levels = Piece::levels(cluster.iter().flat_map(of_group).copied().collect(), LEVEL_SHIFT);
        if is_in_order(&cluster, &levels) {
            for group in cluster {
                let start = lines.len();
                lines.extend(own[group.lines.clone()].iter_mut().map(std::mem::take));
                groups.push(group.at(start));
            }
        } else {
            for line in levels.into_iter().flat_map(without_title).map(joined) {
                groups.push(Group::new(lines.len(), &Phrase::new(&line)));
                lines.push(line);
            }
        }
    }
    (lines, groups)
}

fn joined(mut pieces: Vec<Piece<'_>>) -> Line {
    pieces.sort_by(|one, other| one.width.start.total_cmp(&other.width.start));
    pieces.iter().flat_map(|piece| piece.words).cloned().collect()
}

/// Parts a title from smaller text that only happens to stand far beside it.
fn without_title(level: Vec<Piece<'_>>) -> Vec<Vec<Piece<'_>>> {
    match level[..] {
        [left, right]
            if left.size.max(right.size) > TITLE_RATIO * left.size.min(right.size)
                && right.width.start - left.width.end > TITLE_GAP * left.size
                && !(left.is_label()
                    || left.is_number
                    || right.words.iter().any(Word::is_number) && right.size > left.size
                    || right.is_number) =>
        {
            vec![vec![left], vec![right]]
        }
        _ => vec![level],
    }
}

/// Whether groups that stand side by side read better as they are drawn than as `levels`.
fn is_in_order(cluster: &[Group], levels: &[Vec<Piece<'_>>]) -> bool {
    let follows = |[one, next]: &[Group; 2]| {
        one.lines.end == next.lines.start
            && (next.first.baseline < one.baselines.end || next.width.start > one.width.start)
    };
    if levels.len() == 1 || !cluster.array_windows().all(follows) {
        return false;
    }
    let count = |applies: fn(&Vec<Piece<'_>>) -> bool| levels.iter().filter(|level| applies(level)).count();
    if count(|level| level.len() > 1 && (level[0].is_label() || level[1].words[0].text == ":")) > 1 {
        return false;
    }
    let with_numbers = count(|level| level.iter().any(|piece| piece.is_number));
    let is_staggered = levels.array_windows().any(|[above, below]| {
        above[0].baseline() - below[0].baseline() < LEAST_LEADING * above[0].size.max(below[0].size)
    });
    let is_wrapped =
        levels.iter().skip(1).flatten().any(|piece| piece.is_long && piece.starts_in_lower_case());
    cluster.len() == 1
        || (is_staggered && (levels.len() <= FORMULA_LEVELS || with_numbers < 3))
        || (is_wrapped && with_numbers < 2)
}
