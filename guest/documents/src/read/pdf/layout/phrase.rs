//! Words that follow each other on a line: all of it, or one cell of a table.

use super::lines::Word;
use super::order;
use crate::read::pdf::geometry::Placement;

/// With the private codes of the bullets in the Symbol and Wingdings fonts.
const BULLETS: [char; 8] = ['•', '◦', '▪', '‣', '●', '■', '\u{F0B7}', '\u{F0A7}'];
/// As in `[123]` or `viii.`
const LONGEST_MARKER: usize = 5;

#[derive(Clone, Copy)]
pub struct Phrase<'a> {
    pub words: &'a [Word],
    pub place: Placement,
}

impl<'a> Phrase<'a> {
    pub fn new(words: &'a [Word]) -> Self {
        // The first and last words are often bullets or note marks, so the one in the middle of the text counts.
        let mut before_middle = words.iter().map(|word| word.text.len()).sum::<usize>() / 2;
        let middle = words.iter().find(|word| {
            let is_middle = before_middle < word.text.len();
            before_middle = before_middle.saturating_sub(word.text.len());
            is_middle
        });
        let mut place = middle.map(|word| word.place).unwrap_or_default();
        place.span = words.iter().fold(place.span, |span, word| span.union(word.place.span));
        Self { words, place }
    }

    pub fn text(&self) -> String {
        let mut texts: Vec<_> = self.words.iter().map(|word| word.text.as_str()).collect();
        if let Some(main) = order::mixed_direction(texts.iter().copied()) {
            order::restore(&mut texts, main);
        }
        texts.join(" ").replace("</sup> <sup>", " ")
    }

    /// The text after its bullet, if it has one. A dash without a space is a minus.
    pub fn list_item(&self) -> Option<String> {
        let text = self.text();
        Some(text.strip_prefix(BULLETS).or_else(|| text.strip_prefix("– "))?.trim_start().into())
    }

    /// Whether it is only what starts an item of a list, or a footnote.
    pub fn is_marker(&self) -> bool {
        let [Word { text, is_added, .. }] = self.words else { return false };
        if *is_added {
            // Any other short value of a field only looks like `[12]`.
            return matches!(&**text, "[x]" | "[ ]");
        }
        let is_symbol = text.chars().count() == 1 && !text.contains(char::is_alphanumeric);
        is_symbol
            || text.starts_with("<sup>")
            || (text.len() <= LONGEST_MARKER && text.ends_with(['.', ')', ']']))
    }

    /// Such as `2.1`.
    pub fn is_section_number(&self) -> bool {
        let is_part =
            |part: &str| (1..=2).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_digit());
        matches!(self.words, [word] if word.text.contains('.') && word.text.split('.').all(is_part))
    }

    pub fn is_number(&self) -> bool {
        let is_sign =
            |word: &Word| word.text.starts_with("<sup>") || !word.text.contains(char::is_alphabetic);
        self.words.iter().any(Word::is_number) && self.words.iter().all(is_sign)
    }

    pub fn starts_in_lower_case(&self) -> bool {
        self.words.first().is_some_and(|word| word.text.starts_with(char::is_lowercase))
    }
}
