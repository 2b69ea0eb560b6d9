//! Excerpts of a document for results: the text around a change, and the text nearest to one that is not there.

use std::collections::BTreeMap;
use std::ops::Range;

use super::flow::{CELL, MARKS, shown};
use super::markdown::Reading;
use super::parts::Part;

/// In bytes, on each side.
const CONTEXT: usize = 40;
const LONGEST: usize = 400;
const PLAIN_TEXT: &str = "Quote a short piece of plain text, without list numbers. Equations, charts, diagrams, \
    slide layouts and the descriptions of images cannot be edited.";

/// The words before and after `range` in its paragraphs.
pub fn context<'a>(text: &'a str, range: &Range<usize>) -> (&'a str, &'a str) {
    let before = &text[text.ceil_char_boundary(range.start.saturating_sub(CONTEXT))..range.start];
    let after = &text[range.end..text.floor_char_boundary(range.end + CONTEXT)];
    let before = before
        .rsplit_once(MARKS)
        .or(before.split_once(' ').filter(|_| range.start > CONTEXT))
        .map_or(before, |cut| cut.1);
    let after = after.split_once(MARKS).or(after.rsplit_once(' ')).map_or(after, |cut| cut.0);
    (before, after)
}

/// Text of a flow for a result, without its middle if it is long.
pub fn brief(text: &str) -> String {
    if text.len() <= LONGEST {
        return shown(text);
    }
    let (start, end) =
        (text.floor_char_boundary(LONGEST / 2), text.ceil_char_boundary(text.len() - LONGEST / 2));
    format!("{} … {}", shown(&text[..start]), shown(&text[end..]))
}

pub fn advise(parts: &[Part], old_text: &str) -> String {
    let wanted = Reading::all()[3].plain(old_text, old_text, '\n', |_, _| false).text;
    let words = |text: &str| {
        let words = text.split(|it: char| it.is_whitespace() || it == '|' || MARKS.contains(&it));
        words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
    };
    let spaced = words(&wanted);
    let is_across_cells = |part: &Part| {
        let text = part.folded(true).text.replace('\n', " ");
        text.contains(CELL)
            && !text.contains(&spaced)
            && text.replace("\x1F\x1F", " ").replace(CELL, " ").contains(&spaced)
    };
    if parts.iter().any(is_across_cells) {
        return "Its words lie across table cells. Edit one cell's text, or quote the row with | between cells.".into();
    }
    match most_alike(parts, &wanted) {
        Some((part, range)) => {
            let found = &part.flow.text[range.clone()];
            let start = range.end - found.trim_start_matches(MARKS).len();
            let range = start..start + found.trim_matches(MARKS).len();
            let (before, after) = context(&part.flow.text, &range);
            let text = brief(&[before, &part.flow.text[range.clone()], after].concat());
            format!("{PLAIN_TEXT} The nearest text ({}) is:\n{text}", part.place(range.start))
        }
        None => PLAIN_TEXT.into(),
    }
}

/// The stretch of text that shares most of its runs of three characters with `wanted`, and at least a third.
fn most_alike<'a>(parts: &'a [Part], wanted: &str) -> Option<(&'a Part, Range<usize>)> {
    let mut counts = BTreeMap::new();
    trigrams(wanted).for_each(|(_, trigram)| *counts.entry(trigram).or_insert(0_isize) += 1);
    let length = trigrams(wanted).count();
    let (mut best, mut best_score) = (None, length / 3);
    for part in parts {
        let text = &part.flow.text;
        let (mut missing, mut score, mut leaving) = (counts.clone(), 0, trigrams(text));
        let mut start = 0;
        for (index, (end, trigram)) in trigrams(text).enumerate() {
            if let Some(count) = missing.get_mut(&trigram) {
                score += usize::from(*count > 0);
                *count -= 1;
            }
            if let Some((end, trigram)) = (index >= length).then(|| leaving.next()).flatten() {
                start = end;
                if let Some(count) = missing.get_mut(&trigram) {
                    *count += 1;
                    score -= usize::from(*count > 0);
                }
            }
            if score > best_score {
                (best, best_score) = (Some((part, start..end)), score);
            }
        }
    }
    best
}

/// Each character with the two before it, in lower case, and where it ends.
fn trigrams(text: &str) -> impl Iterator<Item = (usize, [char; 3])> {
    text.char_indices().scan([' '; 3], |last, (at, character)| {
        let lower = if character < ' ' { ' ' } else { character.to_lowercase().next().unwrap_or(character) };
        *last = [last[1], last[2], lower];
        Some((at + character.len_utf8(), *last))
    })
}
