//! The words that differ between an edit's old and new text. All others keep their runs, and so their formatting.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::flow::{CELL, EMPHASIS, INLINE, NOTATION, PARAGRAPH, is_in_word, is_space};

pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// Whether it starts the edit or follows a mark of emphasis, and so belongs to the text after it.
    pub leads: bool,
}

struct Differ<'a> {
    old: &'a str,
    new: &'a str,
    hunks: Vec<Hunk>,
}

/// The texts must have equally many cells.
pub fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let mut differ = Differ { old, new, hunks: Vec::new() };
    for (old, new) in split(old, 0..old.len(), CELL).into_iter().zip(split(new, 0..new.len(), CELL)) {
        differ.paragraphs(old, new);
    }
    differ.hunks
}

impl Hunk {
    /// Whether all text ends up on the side of each [`NOTATION`] where `new` has it. New text can only take the
    /// formatting of text that is there.
    pub fn keeps_notation(&self, old: &str, new: &str) -> bool {
        let (gone, added) = (&old[self.old.clone()], new[self.new.clone()].replace(EMPHASIS, ""));
        if added.is_empty() {
            return gone.matches(NOTATION).count().is_multiple_of(2);
        }
        let before = old[..self.old.end].trim_end_matches(EMPHASIS);
        let has_no_model = old[self.old.end..].trim_start_matches(EMPHASIS).starts_with(NOTATION)
            && (before.is_empty() || before.ends_with([NOTATION, PARAGRAPH, CELL]))
            && !added.ends_with(PARAGRAPH);
        !(gone.contains(NOTATION) || added.contains(NOTATION) || has_no_model)
    }
}

impl Differ<'_> {
    /// Equal paragraphs are found first, so that shared words do not make one paragraph of parts of two.
    fn paragraphs(&mut self, old: Range<usize>, new: Range<usize>) {
        let (olds, news) = (split(self.old, old.clone(), PARAGRAPH), split(self.new, new.clone(), PARAGRAPH));
        let (mut old_at, mut new_at) = (old.start, new.start);
        for operation in
            capture_diff_slices(Algorithm::Myers, &texts(self.old, &olds), &texts(self.new, &news))
        {
            let (DiffTag::Equal, old_range, new_range) = operation.as_tag_tuple() else { continue };
            for (old, new) in olds[old_range].iter().zip(&news[new_range]).filter(|(old, _)| !old.is_empty())
            {
                self.in_pairs(old_at..old.start, new_at..new.start);
                (old_at, new_at) = (old.end, new.end);
            }
        }
        self.in_pairs(old_at..old.end, new_at..new.end);
    }

    /// Compares the first paragraph with the first, and so on, while both texts have another.
    fn in_pairs(&mut self, mut old: Range<usize>, mut new: Range<usize>) {
        // The end before the first quoted paragraph is not the edit's to add to.
        let is_leading = old == (0..1);
        if !is_leading
            && self.old[old.clone()].ends_with(PARAGRAPH)
            && self.new[new.clone()].ends_with(PARAGRAPH)
        {
            (old.end, new.end) = (old.end - 1, new.end - 1);
        }
        while let (Some(old_length), Some(new_length)) =
            (self.old[old.clone()].find(PARAGRAPH), self.new[new.clone()].find(PARAGRAPH))
        {
            self.between_notation(old.start..old.start + old_length, new.start..new.start + new_length);
            (old.start, new.start) = (old.start + old_length + 1, new.start + new_length + 1);
        }
        self.between_notation(old, new);
    }

    /// Compares base with base and exponent with exponent, though one may equal the other.
    fn between_notation(&mut self, old: Range<usize>, new: Range<usize>) {
        let (olds, news) = (split(self.old, old.clone(), NOTATION), split(self.new, new.clone(), NOTATION));
        if olds.len() == news.len() {
            olds.into_iter().zip(news).for_each(|(old, new)| self.words(old, new));
        } else {
            self.words(old, new);
        }
    }

    fn words(&mut self, old: Range<usize>, new: Range<usize>) {
        let (olds, news) = (tokens(self.old, old.clone()), tokens(self.new, new.clone()));
        let offsets = |tokens: &[Range<usize>], range: Range<usize>, end| {
            let start_of = |index| tokens.get(index).map_or(end, |token: &Range<usize>| token.start);
            start_of(range.start)..start_of(range.end)
        };
        // The side of an insertion or deletion that is empty takes its place from the operation before.
        let (mut old_at, mut new_at) = (0, 0);
        for operation in
            capture_diff_slices(Algorithm::Myers, &texts(self.old, &olds), &texts(self.new, &news))
        {
            let (tag, old_range, new_range) = operation.as_tag_tuple();
            let (old_range, new_range) = (old_at..old_at + old_range.len(), new_at..new_at + new_range.len());
            (old_at, new_at) = (old_range.end, new_range.end);
            if tag != DiffTag::Equal {
                let (old, new) = (offsets(&olds, old_range, old.end), offsets(&news, new_range, new.end));
                let leads = old.end == 0 || self.old[..old.end].ends_with(INLINE);
                self.hunks.push(Hunk { old, new, leads });
            }
        }
    }
}

fn texts<'a>(text: &'a str, ranges: &[Range<usize>]) -> Vec<&'a str> {
    ranges.iter().map(|range| &text[range.clone()]).collect()
}

fn split(text: &str, range: Range<usize>, separator: char) -> Vec<Range<usize>> {
    let mut at = range.start;
    let next = |piece: &str| {
        let start = at;
        at += piece.len() + separator.len_utf8();
        start..start + piece.len()
    };
    text[range].split(separator).map(next).collect()
}

/// Words, runs of white space, and single other characters.
fn tokens(text: &str, range: Range<usize>) -> Vec<Range<usize>> {
    let (mut tokens, mut at) = (Vec::new(), range.start);
    while let Some(first) = text[at..range.end].chars().next() {
        let rest = &text[at..range.end];
        let is_alike = |next| (is_in_word(first) && is_in_word(next)) || (is_space(first) && is_space(next));
        let length = rest.find(|next| !is_alike(next)).unwrap_or(rest.len()).max(first.len_utf8());
        tokens.push(at..at + length);
        at += length;
    }
    tokens
}
