//! Puts a part's changes in order, and widens tracked ones to what a reviewer can read.

use std::ops::Range;

use super::changes::Change;
use super::flow::{Kind, MARKS, PARAGRAPH, is_in_word};
use super::parts::Part;
use crate::edit::tree::Node;

/// The furthest that a tracked change grows on each side.
const LONGEST_WORD: usize = 64;

/// Sorts `changes`, and makes one of those that depend on each other.
pub fn join(part: &Part, mut changes: Vec<Change>, is_tracked: bool) -> Vec<Change> {
    changes.sort_by_key(|change| change.range.start);
    let text = &part.flow.text;
    let has_mark =
        |change: &Change| change.new.contains(PARAGRAPH) || text[change.range.clone()].contains(MARKS);
    let (mut all, mut last_has_mark) = (Vec::<Change>::new(), false);
    for change in changes {
        let next_has_mark = has_mark(&change);
        let involves_mark = last_has_mark || next_has_mark;
        let joins = |last: &Change| match text.get(last.range.end..change.range.start) {
            None => true,
            Some("") if involves_mark || (last.range.is_empty() && change.range.is_empty()) => true,
            Some(between) => {
                let is_small =
                    between == " " || (between.len() < LONGEST_WORD && between.chars().all(is_in_word));
                let around = last.range.end.saturating_sub(1)..change.range.start + 1;
                is_tracked && is_small && !involves_mark && is_uniform(part, &around)
            }
        };
        if let Some(last) = all.last_mut().filter(|last| joins(last)) {
            last.new += text.get(last.range.end..change.range.start).unwrap_or_default();
            last.new += &change.new;
            last.range.end = last.range.end.max(change.range.end);
            last_has_mark = involves_mark;
        } else {
            all.push(change);
            last_has_mark = next_has_mark;
        }
    }
    if is_tracked {
        widen_to_words(part, &mut all);
    }
    all
}

/// A word whose formatting changes within it is left as it is, since its new version would have only one.
fn widen_to_words(part: &Part, changes: &mut [Change]) {
    let (text, mut taken) = (&part.flow.text, 0);
    for index in 0..changes.len() {
        let limit = changes.get(index + 1).map_or(text.len(), |next| next.range.start);
        let Change { range, new, .. } = &mut changes[index];
        let old = &text[range.clone()];
        let before = word_length(text[taken..range.start].chars().rev());
        let after = word_length(text[range.end..limit].chars());
        let is_inside = before > 0 && after > 0 && (old.is_empty() || new.is_empty());
        let grows = |has_word_there: bool, length| if is_inside || has_word_there { length } else { 0 };
        let start = range.start - grows(old.starts_with(is_in_word) || new.starts_with(is_in_word), before);
        let end = range.end + grows(old.ends_with(is_in_word) || new.ends_with(is_in_word), after);
        if is_uniform(part, &(start..end)) {
            *new = [&text[start..range.start], new, &text[range.end..end]].concat();
            *range = start..end;
        }
        taken = range.end;
    }
}

fn word_length(characters: impl Iterator<Item = char>) -> usize {
    characters.take(LONGEST_WORD).take_while(|character| is_in_word(*character)).map(char::len_utf8).sum()
}

/// Whether the text in `range` has one formatting, and no lock or object.
fn is_uniform(part: &Part, range: &Range<usize>) -> bool {
    let pieces = &part.flow.pieces[part.flow.within(range)];
    let look =
        |node| part.root().at(node).parent().and_then(|run| run.child("rPr")).map_or("", Node::inner_xml);
    let is_like_first = |node| look(node) == look(pieces[0].node);
    pieces.iter().all(|piece| piece.lock.is_none() && (piece.kind == Kind::Mark || is_like_first(piece.node)))
        && !pieces.iter().skip(1).any(|piece| piece.follows_object)
}
