//! Compares what `section` asks for with the titles of headings.

use std::collections::BTreeSet;

use crate::read::overview::{Entry, title_of};

/// No more of a title is compared, since a whole paragraph can be set as a heading.
const MAX_COMPARED: usize = 400;
/// Words that belong to the number after them.
const LABELS: [&str; 8] = ["annex", "appendix", "article", "chapter", "clause", "part", "section", "§"];
const PLACES: [&str; 3] = ["page", "slide", "cell"];
const TAGS: [&str; 4] = ["<sup>", "</sup>", "<sub>", "</sub>"];

/// How well a title matches, with the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    /// The same but for punctuation.
    SameWords,
    /// One of the two lacks the number or is only that, or the wanted one is cut by `…`.
    Shortened,
    SomeWords,
    SomeLetters,
}

pub struct Title {
    /// In lower case, without marks.
    plain: String,
    /// Each with a space before and after it.
    words: String,
    /// How much of `words` is numbering.
    number: usize,
}

pub struct Wanted {
    title: Title,
    is_cut: bool,
    /// As an outline gives it after a title, such as `page 3`.
    place: Option<String>,
}

/// The entries that match best, by their indexes.
pub struct Matches {
    pub likeness: Likeness,
    pub indexes: Vec<usize>,
}

impl Likeness {
    pub fn is_exact(self) -> bool {
        self <= Self::Shortened
    }
}

impl Title {
    pub fn new(text: &str) -> Self {
        let plain = without_marks(&text[..text.floor_char_boundary(MAX_COMPARED)]).to_lowercase();
        let number = words(numbering(&plain)).len() - 1;
        Self { words: words(&plain), number, plain }
    }

    fn has_words(&self) -> bool {
        self.words.len() > 1
    }

    fn unnumbered(&self) -> &str {
        &self.words[self.number..]
    }

    /// How much of `other` this is.
    pub fn likeness(&self, other: &Self) -> Option<Likeness> {
        let lacks_number = |one: &Self, other: &Self| one.has_words() && one.words == other.unnumbered();
        Some(match () {
            () if self.plain == other.plain => Likeness::Same,
            () if !self.has_words() => {
                return other.plain.contains(&self.plain).then_some(Likeness::SomeLetters);
            }
            () if self.words == other.words => Likeness::SameWords,
            () if lacks_number(self, other) || lacks_number(other, self) => Likeness::Shortened,
            () if self.words == other.words[..=other.number] => Likeness::Shortened,
            () if other.words.contains(&self.words) => Likeness::SomeWords,
            // Chapter 1 is no part of chapter 12.
            () if self.words.trim().ends_with(char::is_numeric) => return None,
            () if other.words.contains(self.words.trim()) => Likeness::SomeLetters,
            () => return None,
        })
    }

    /// Whether `other` starts with all the words of this, with or without the numbering of either.
    pub fn starts(&self, other: &Self) -> bool {
        let own = self.unnumbered();
        own.len() > 1 && (other.words.starts_with(&self.words) || other.unnumbered().starts_with(own))
    }

    fn letter_pairs(&self) -> BTreeSet<(char, char)> {
        self.words.chars().zip(self.words.chars().skip(1)).collect()
    }
}

impl Wanted {
    pub fn new(text: &str) -> Self {
        let is_place = |(_, place): &(&str, &str)| {
            place
                .split_once(' ')
                .is_some_and(|(noun, number)| PLACES.contains(&noun) && number.parse::<u32>().is_ok())
        };
        let placed = text.trim().strip_suffix(')').and_then(|text| text.rsplit_once(" (")).filter(is_place);
        let text = placed.map_or(text, |(title, _)| title).trim();
        Self {
            title: Title::new(text),
            is_cut: text.ends_with('…') || text.ends_with("..."),
            place: placed.map(|(_, place)| place.into()),
        }
    }

    pub fn among(&self, entries: &[Entry]) -> Option<Matches> {
        let all: Vec<_> = entries.iter().map(|entry| self.likeness(entry)).collect();
        let likeness = all.iter().flatten().copied().min()?;
        Some(Matches {
            likeness,
            indexes: (0..all.len()).filter(|index| all[*index] == Some(likeness)).collect(),
        })
    }

    /// The entries in the order of how many pairs of letters they share with the wanted title.
    pub fn nearest<'a>(&self, entries: &'a [Entry]) -> Vec<&'a Entry> {
        let own = self.title.letter_pairs();
        let mut nearest: Vec<_> = entries.iter().collect();
        nearest.sort_by_cached_key(|entry| {
            let other = Title::new(&entry.title).letter_pairs();
            100 - 100 * own.intersection(&other).count() / own.union(&other).count().max(1)
        });
        nearest
    }

    fn likeness(&self, entry: &Entry) -> Option<Likeness> {
        let title = Title::new(&entry.title);
        if let Some(place) = self.place.as_ref().filter(|place| entry.place.as_ref() != Some(place)) {
            // The words in brackets can be the title's own.
            return (title.plain == format!("{} ({place})", self.title.plain)).then_some(Likeness::Same);
        }
        if !self.is_cut || self.title.plain == title.plain {
            return self.title.likeness(&title);
        }
        let start = self.title.words.trim_end();
        let is_start =
            !start.is_empty() && (title.words.starts_with(start) || title.unnumbered().starts_with(start));
        if is_start || Title::new(&title_of(&entry.title)).plain == self.title.plain {
            return Some(Likeness::Shortened);
        }
        self.title.likeness(&title)
    }
}

/// Leaves out a heading's `#`, emphasis, the targets of links, and references to notes.
fn without_marks(text: &str) -> String {
    let (mut plain, mut rest) = (String::new(), text.trim().trim_start_matches('#'));
    while let Some(next) = rest.chars().next() {
        let after = |opening, closing| Some(rest.strip_prefix(opening)?.split_once(closing)?.1);
        let skipped = after("](", ')').or_else(|| after("[^", ']'));
        rest = skipped.or_else(|| TAGS.iter().find_map(|tag| rest.strip_prefix(tag))).unwrap_or_else(|| {
            plain.extend(Some(next).filter(|mark| !"*~`[]\u{AD}".contains(*mark)));
            &rest[next.len_utf8()..]
        });
    }
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn words(plain: &str) -> String {
    let words = plain.split(|gap: char| !gap.is_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(" ".into(), |all, word| all + word + " ")
}

/// The start of a title that is its number, such as `2.1`, `(a)`, `iv.` or `chapter 3:`.
fn numbering(plain: &str) -> &str {
    let is_number = |word: &str, is_labelled: bool| {
        let is_part = |part: &str| {
            part.chars().all(char::is_numeric)
                || part.len() == 1
                || part.chars().all(|digit| "ivxlc".contains(digit))
        };
        // Without a digit, a point or a bracket, "a" and "civil" are words.
        word.split(['.', '(', ')', ':', '-']).all(is_part)
            && (is_labelled || word.contains(char::is_numeric) || word.ends_with(['.', ')']))
    };
    let mut words = plain.split(' ');
    match (words.next().unwrap_or_default(), words.next()) {
        (label, Some(number)) if LABELS.contains(&label) && is_number(number, true) => {
            &plain[..=label.len() + number.len()]
        }
        (number, _) if is_number(number, false) => number,
        _ => "",
    }
}
