//! A hunk's `@@` line and its lines, which both kinds of patch share.

use super::reader::Reader;
use crate::patch::hunk::{Hunk, Line, Numbers, Sign};

/// Splits what follows `@@` into the numbers, if it has any, and the text after them.
pub fn header(line: &str) -> (Option<Numbers>, Option<&str>) {
    let (numbers, text) = match line.split_once("@@") {
        Some((ranges, text)) if !ranges.contains(char::is_alphabetic) => (numbers(ranges), text),
        // Some models close an anchor with @@ too.
        _ => numbers(line).map_or((None, line.trim_end().trim_end_matches("@@")), |found| (Some(found), "")),
    };
    (numbers, Some(text.trim()).filter(|text| !text.is_empty()))
}

fn numbers(ranges: &str) -> Option<Numbers> {
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        // No file that is patched has more lines, and sums of these cannot overflow.
        let number =
            |digits: &str| digits.trim().parse::<u32>().ok().map(|number| number.min(1 << 28) as usize);
        number(start).zip(number(count))
    };
    let (old, new) = ranges.trim().strip_prefix('-')?.split_once('+')?;
    let ((start, old_count), (_, new_count)) = range(old).zip(range(new))?;
    Some(Numbers { start, old_count, new_count })
}

/// Adds lines to `hunk` while they look like a hunk's. `ends` is asked about each of them, and is told
/// whether the hunk's counts call for more.
pub fn read<'a>(reader: &mut Reader<'a>, hunk: &mut Hunk<'a>, ends: impl Fn(&Reader<'a>, bool) -> bool) {
    let mut old_left = hunk.numbers.map_or(0, |numbers| numbers.old_count);
    let mut new_left = hunk.numbers.map_or(0, |numbers| numbers.new_count);
    while let Some(text) = reader.peek().filter(|_| !ends(reader, old_left + new_left > 0)) {
        let is_empty = matches!(text, "" | "\r");
        let line = match text.split_at_checked(1) {
            _ if is_empty => Line { sign: Sign::Context, text },
            Some((" ", text)) => Line { sign: Sign::Context, text },
            Some(("-", text)) => Line { sign: Sign::Removed, text },
            Some(("+", text)) => Line { sign: Sign::Added, text },
            // git writes its remark on a missing line end in the user's language.
            Some(("\\", remark)) if remark.starts_with(' ') => {
                note_missing_line_end(hunk);
                reader.next();
                continue;
            }
            _ => break,
        };
        old_left = old_left.saturating_sub(usize::from(line.sign != Sign::Added));
        new_left = new_left.saturating_sub(usize::from(line.sign != Sign::Removed));
        // One space is a blank line of context. More are what an indented closing quote leaves.
        let is_blank = is_empty || (text.starts_with("  ") && text.trim().is_empty());
        hunk.last_blanks = if is_blank { hunk.last_blanks + 1 } else { 0 };
        hunk.lines.push(line);
        reader.next();
    }
    hunk.lacks_added_lines = new_left > old_left;
    // Counts that come out exactly with some of the last blank lines vouch for those.
    if let Some(numbers) = hunk.numbers {
        let new_surplus = (hunk.lines.len() - hunk.count(Sign::Removed)).checked_sub(numbers.new_count);
        let old_surplus = hunk.old_lines().count().checked_sub(numbers.old_count);
        let is_from_nothing = numbers.start == 0 && numbers.old_count == 0;
        if let Some(surplus) = new_surplus.filter(|_| is_from_nothing || new_surplus == old_surplus) {
            hunk.last_blanks = hunk.last_blanks.min(surplus);
        }
    }
    hunk.lines.truncate(hunk.lines.len() - hunk.last_blanks);
}

fn note_missing_line_end(hunk: &mut Hunk<'_>) {
    hunk.is_at_end = true;
    hunk.last_blanks = 0;
    if hunk.lines.last().is_some_and(|line| line.sign == Sign::Removed) {
        hunk.ends_last_line.get_or_insert(true);
    } else {
        hunk.ends_last_line = Some(false);
    }
}
