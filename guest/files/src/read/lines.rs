//! Finding a line in a file of any size, without keeping what is passed.

use rootbound_kit::Result;

use crate::fs::Contents;
use crate::text::Text;

/// How many bytes one call passes over before it returns a cursor instead.
const BUDGET: u64 = 4 << 30;
const BLOCK: u64 = 64 << 10;

/// Moves `offset` and `line` forward to the start of line `to_line` or to `to_offset`, whichever
/// comes first. False if the budget ran out before that.
pub fn advance(
    file: &(impl Contents + ?Sized),
    text: &Text,
    (offset, line): (&mut u64, &mut u64),
    (to_offset, to_line): (u64, u64),
) -> Result<bool> {
    let from = *offset;
    let mut within_budget = true;
    if *line < to_line && from < to_offset {
        file.scan(from, |at, block| {
            let block = &block[..(block.len() as u64).min(to_offset - at) as usize];
            let passed = text.codec.count_line_ends(block).min(to_line - *line);
            *line += passed;
            let last_end =
                (*line == to_line).then(|| text.codec.line_ends(block).nth(passed as usize - 1)).flatten();
            *offset = at + last_end.unwrap_or(block.len()) as u64;
            let has_arrived = *line == to_line || *offset == to_offset;
            within_budget = has_arrived || *offset - from < BUDGET;
            Ok(!has_arrived && within_budget)
        })?;
    }
    Ok(within_budget)
}

/// The offset at which the last `count` lines of the first `size` bytes start.
pub fn start_of_last(file: &(impl Contents + ?Sized), text: &Text, size: u64, mut count: u64) -> Result<u64> {
    let mut end = size;
    while end > text.start {
        let start = ((end - 1) / BLOCK * BLOCK).max(text.start);
        let block = file.read(start, (end - start) as usize)?;
        // A line feed at the very end closes the last line and starts no other.
        for line_start in
            text.codec.line_ends(&block).rev().map(|at| start + at as u64).filter(|at| *at < size)
        {
            count -= 1;
            if count == 0 {
                return Ok(line_start);
            }
        }
        end = start;
    }
    Ok(text.start)
}

/// Whether a line starts at `offset`.
pub fn starts_line(file: &(impl Contents + ?Sized), text: &Text, offset: u64) -> Result<bool> {
    let unit = text.codec.unit();
    Ok(offset < text.start + unit as u64
        || text.codec.count_line_ends(&file.read(offset - unit as u64, unit)?) == 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Codec;

    #[test]
    fn lines_are_found_from_both_ends() {
        let file = &b"one\ntwo\nthree\n"[..];
        let text = Text::known(Codec::UTF_8, file);
        let tails = [1, 2, 3, 4].map(|count| start_of_last(file, &text, 14, count).unwrap());
        assert_eq!(tails, [8, 4, 0, 0]);

        let (mut offset, mut line) = (0, 1);
        assert!(advance(file, &text, (&mut offset, &mut line), (u64::MAX, 3)).unwrap());
        assert_eq!((offset, line), (8, 3));
        assert!(advance(file, &text, (&mut offset, &mut line), (u64::MAX, 9)).unwrap());
        assert_eq!((offset, line), (14, 4));
    }
}
