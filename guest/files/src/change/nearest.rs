//! The part of a text that most resembles what an edit looked for. One pass, whatever the sizes.

use unicode_normalization::UnicodeNormalization;

use super::diff::whole_lines;
use crate::text::{Codec, window};

const MAX_LINES: usize = 20;
const SLOTS: usize = 1 << 16;

/// A sentence and the lines it speaks of, or `None` if nothing is near.
pub fn nearest(text: &str, wanted: &str) -> Option<String> {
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
    let number = Codec::UTF_8.count_line_ends(&bytes[..lines.start]) + 1;
    let mut focus = first.saturating_sub(lines.start);
    let shown = text[lines].split_inclusive('\n').take(MAX_LINES);
    let shown: Vec<_> = shown.map(|line| window(line.as_bytes(), std::mem::take(&mut focus))).collect();
    let shown = shown.join("\n");
    let is_other_form = !shown.contains(wanted.trim_end())
        && shown.nfc().collect::<String>().contains(&wanted.trim_end().nfc().collect::<String>());
    let advice = if is_other_form {
        "Its accents are in another Unicode form; quote a part without them"
    } else {
        "Copy it exactly, spaces included"
    };
    Some(format!("{advice}. The nearest text starts at line {number}:\n{shown}"))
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
        let found = nearest(text, "    if ready {\n        start();").unwrap();
        assert!(found.ends_with("line 2:\n\tif ready {\n\t\tstart();"), "{found}");
        assert_eq!(nearest(text, "nothing like it"), None);
        assert_eq!(nearest("", "x"), None);
    }
}
