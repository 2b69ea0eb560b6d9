//! The text of documents, which a layer above has to supply. `wit/search.wit` says how.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::fs::printable;
use crate::text::Format;

/// What a search does with documents.
#[derive(Clone, Copy)]
pub enum Documents<'a> {
    /// Nothing can read them, so they count as binary.
    Unavailable,
    /// They could be read, which the note says.
    Skipped,
    Searched(&'a Supply),
}

pub struct Supply {
    by_path: BTreeMap<String, Document>,
    most_needed: usize,
    needed: RefCell<Vec<String>>,
}

pub struct Document {
    /// None if the file is no document after all.
    pub text: Option<DocumentText>,
    /// Why text is missing.
    pub gap: Option<String>,
}

#[derive(Default)]
pub struct DocumentText {
    pub lines: String,
    line_count: u64,
    /// Each with the number of its first line.
    places: Vec<(u64, Option<String>)>,
}

impl Supply {
    pub fn new(by_path: BTreeMap<String, Document>, most_needed: usize) -> Self {
        Self { by_path, most_needed, needed: RefCell::default() }
    }

    pub fn get(&self, path: &str) -> Option<&Document> {
        self.by_path.get(path)
    }

    /// Returns whether the search may go on, to find more that it needs.
    pub fn ask_for(&self, path: &str) -> bool {
        let mut needed = self.needed.borrow_mut();
        let has_room = needed.len() < self.most_needed;
        // A search can be run again for one call.
        if has_room && !needed.iter().any(|known| known == path) {
            needed.push(path.into());
        }
        has_room
    }

    /// Whether the search has passed over a document, which makes its result void.
    pub fn is_short(&self) -> bool {
        !self.needed.borrow().is_empty()
    }

    pub fn into_needed(self) -> Vec<String> {
        self.needed.into_inner()
    }
}

impl DocumentText {
    pub fn push(&mut self, place: Option<String>, text: &str) {
        self.places.push((self.line_count + 1, place));
        for line in text.lines() {
            self.lines.extend([line, "\n"]);
            self.line_count += 1;
        }
    }

    /// Puts the place of the line with this `number` before its `text`.
    pub fn with_place(&self, number: u64, text: &str) -> String {
        let started = self.places.partition_point(|(first, _)| *first <= number);
        match self.places[..started].last() {
            Some((_, Some(place))) => format!("[{}] {text}", printable(place)),
            _ => text.into(),
        }
    }
}

/// Only a parser can be sure. A notebook or a mail starts as other text does, so its name has to tell.
pub fn could_be_document(format: &Format, path: &str) -> bool {
    match format {
        Format::Binary(binary) => binary.could_be_document(),
        Format::Text(_) => {
            let ending = path.rsplit_once('.').map_or("", |(_, ending)| ending);
            ["ipynb", "eml", "mbox", "mht", "mhtml"].iter().any(|known| ending.eq_ignore_ascii_case(known))
        }
    }
}
