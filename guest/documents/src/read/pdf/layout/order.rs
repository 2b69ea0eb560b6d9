//! The order in which right-to-left text is read.

use crate::direction::Direction;

/// The direction of most of the letters and digits, or none if no letter is written from the right.
pub fn mixed_direction<'a>(texts: impl Iterator<Item = &'a str>) -> Option<Direction> {
    let (mut leftward, mut rightward) = (0_usize, 0_usize);
    for direction in texts.flat_map(str::chars).filter_map(Direction::of) {
        match direction {
            Direction::RightToLeft => leftward += 1,
            Direction::LeftToRight => rightward += 1,
        }
    }
    (leftward > 0).then_some(if leftward >= rightward {
        Direction::RightToLeft
    } else {
        Direction::LeftToRight
    })
}

/// Turns pieces that are sorted from left to right into the order in which they are read.
pub fn restore(pieces: &mut [&str], main: Direction) {
    let direction = |piece: &str| piece.chars().find_map(Direction::of);
    if main == Direction::RightToLeft {
        pieces.reverse();
    }
    for run in pieces.split_mut(|piece| direction(piece) == Some(main)) {
        let is_other = |piece: &&str| direction(piece).is_some();
        if let Some((first, last)) = run.iter().position(is_other).zip(run.iter().rposition(is_other)) {
            run[first..=last].reverse();
        }
    }
}
