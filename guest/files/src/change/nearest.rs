//! The part of a text that most resembles what an edit looked for. One pass, whatever the sizes.

use rootbound_kit::remarks;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::diff::whole_lines;
use super::lookalike::lookalike;
use crate::text::{Codec, window};

const MAX_LINES: usize = 20;
const SLOTS: usize = 1 << 16;
/// How many lines from the nearest text the start of what was wanted is looked for.
const MAX_SHIFT: usize = 100;
/// A shorter start, such as a closing brace, is the same in too many places.
const TELLING_BYTES: usize = 8;

/// What to say about `wanted`, which is not in `text`. `name` is what the caller knows it as.
pub fn advise(text: &str, wanted: &str, name: &str) -> String {
    let advice = remarks([lookalike(text, wanted, name), nearest(text, wanted, name)]);
    advice.unwrap_or_else(|| "Nothing resembles it. Read the file again.".into())
}

/// A sentence or two and the lines they speak of, or `None` if nothing is near.
fn nearest(text: &str, wanted: &str, name: &str) -> Option<String> {
    let (bytes, width) = (text.as_bytes(), wanted.len().saturating_sub(2));
    let mut needed = vec![0_i32; SLOTS];
    let total = wanted.as_bytes().windows(3).filter_map(slot).inspect(|slot| needed[*slot] += 1).count();
    let in_wanted = needed.clone();

    // Slides a window as wide as `wanted`, counting the three-byte runs that they have in common.
    let slot_at = |at: usize| slot(&bytes[at..at + 3]);
    let (mut shared, mut best) = (0, (0, 0));
    for at in 0..bytes.len().saturating_sub(2) {
        if let Some(slot) = slot_at(at) {
            shared += usize::from(needed[slot] > 0);
            needed[slot] -= 1;
        }
        if let Some(slot) = at.checked_sub(width).and_then(slot_at) {
            needed[slot] += 1;
            shared -= usize::from(needed[slot] > 0);
        }
        if shared > best.0 {
            best = (shared, at);
        }
    }
    let (shared, last) = best;
    if shared == 0 || shared * 4 < total {
        return None;
    }
    // The window ends on the last run in common, but may begin with runs that add nothing.
    let mut best_window = (last + 1).saturating_sub(width)..=last;
    let mut spare: Vec<_> = in_wanted.iter().map(|count| -count).collect();
    best_window.clone().filter_map(slot_at).for_each(|slot| spare[slot] += 1);
    let is_needed = |at: &usize| {
        slot_at(*at).is_some_and(|slot| {
            spare[slot] -= 1;
            spare[slot] < 0
        })
    };
    let first = best_window.find(is_needed).unwrap_or(last);
    let lines = whole_lines(text, &(first + 1..last + 1));
    let top = Codec::UTF_8.count_line_ends(&bytes[..lines.start]) as usize;
    let difference = first_difference(text, top, wanted, name);
    // The lines that are shown must have the one that differs.
    let differing =
        difference.as_ref().map(|(line, _)| *line).filter(|line| !(top..top + MAX_LINES).contains(line));
    let start = differing.map(|line| if line < top { line } else { line - MAX_LINES / 2 });
    let number = start.unwrap_or(top) + 1;
    let mut focus = if start.is_none() { first.saturating_sub(lines.start) } else { 0 };
    let reach = if start.is_none() { &text[lines] } else { text };
    let shown = reach.split_inclusive('\n').skip(start.unwrap_or(0)).take(MAX_LINES);
    let shown: Vec<_> = shown.map(|line| window(line.as_bytes(), std::mem::take(&mut focus))).collect();
    let shown = shown.join("\n");
    let is_other_form = !shown.contains(wanted.trim_end())
        && shown.nfc().collect::<String>().contains(&wanted.trim_end().nfc().collect::<String>());
    let advice = if is_other_form {
        "Its accents are in another Unicode form; quote a part without them"
    } else {
        "Copy it exactly, spaces included"
    };
    let nearest = format!("{advice}. The nearest text starts at line {number}:\n{shown}");
    remarks([difference.map(|(_, sentence)| sentence), Some(nearest)])
}

/// For `wanted` of several lines, which is in `text` at about the line `near`: the first line of `text` that is
/// not as wanted, and a sentence that has both. Lines are counted from 0.
fn first_difference(text: &str, near: usize, wanted: &str, name: &str) -> Option<(usize, String)> {
    let wanted: Vec<_> = wanted.lines().collect();
    let from = near.saturating_sub(MAX_SHIFT);
    let lines: Vec<_> = text.lines().skip(from).take(2 * MAX_SHIFT + wanted.len()).collect();
    // An edit may start and end within a line.
    let is_same = |index: usize, found: &str| match (found.trim_end(), wanted[index].trim_end()) {
        (found, first) if index == 0 && !first.starts_with([' ', '\t']) => found.ends_with(first),
        (found, last) if index == wanted.len() - 1 => found.starts_with(last),
        (found, line) => found == line,
    };
    let fits =
        |start: usize| (0..wanted.len()).zip(&lines[start..]).map(|(index, found)| is_same(index, found));
    let same_start = |start: usize| fits(start).take_while(|is_same| *is_same).count();
    let same_anywhere = |start: usize| fits(start).filter(|is_same| *is_same).count();
    let starts = 0..lines.len().min(2 * MAX_SHIFT + 1);
    // After a missing or an extra line all others are out of step, so the start counts first.
    let by_start = starts.clone().max_by_key(|start| (same_start(*start), same_anywhere(*start)))?;
    let same_bytes: usize = wanted[..same_start(by_start)].iter().map(|line| line.trim().len()).sum();
    let start = if same_bytes >= TELLING_BYTES {
        by_start
    } else {
        starts.max_by_key(|start| same_anywhere(*start))?
    };

    let index = same_start(start);
    let (sent, found) = (wanted.get(index)?, lines.get(start + index).filter(|_| same_anywhere(start) > 0)?);
    let focus = sent.bytes().zip(found.bytes()).take_while(|(sent, found)| sent == found).count();
    let [sent, found] = [sent, found].map(|line| Value::from(window(line.as_bytes(), focus)));
    let line = from + start + index;
    Some((
        line,
        format!("The first line that differs is {}: the file has {found} where {name} has {sent}.", line + 1),
    ))
}

/// Runs of white space say nothing about where a text is.
fn slot(run: &[u8]) -> Option<usize> {
    let hash = run.iter().fold(0_usize, |hash, byte| hash * 251 + usize::from(byte.to_ascii_lowercase()));
    (!run.iter().all(u8::is_ascii_whitespace)).then_some(hash % SLOTS)
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn other_indentation_finds_the_real_lines() {
        let text = "fn main() {\n\tif ready {\n\t\tstart();\n\t}\n}\n";
        let found = nearest(text, "    if ready {\n        start();", "it").unwrap();
        assert!(found.ends_with("line 2:\n\tif ready {\n\t\tstart();"), "{found}");
        assert_eq!(nearest(text, "nothing like it", "it"), None);
        assert_eq!(nearest("", "x", "it"), None);
    }
}
