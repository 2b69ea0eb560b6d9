//! One run of a reader: what is asked of it, and what it has made.
//!
//! A page of the result must not cost the whole document, and nothing is kept between calls. So a reader
//! offers a bookmark wherever it could start again, and is stopped at the first one past the page's end.

use rootbound_kit::Room;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::markdown::{Heading, Markdown};
use super::overview::Entry;
use super::problem::{Outcome, Problem};
use super::section;
use super::selection::Selection;

/// Bookmarks that are closer than this many bytes of text save less than they cost.
const BOOKMARK_SPACING: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Reading,
    /// A phrase must not be split, so there are no marks for emphasis, and a paragraph is one line.
    Searching,
}

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub purpose: Purpose,
    pub selection: &'a Selection,
    /// The reader starts here, or else at the beginning.
    pub from: Option<&'a Bookmark>,
    /// Where the page starts in the whole text. It is not before the bookmark.
    pub start: usize,
    pub room: Room,
}

#[derive(Clone, Debug)]
pub struct Bookmark {
    /// The length of the text before it.
    pub offset: usize,
    /// What the reader needs to go on from there.
    pub state: Value,
}

/// A page, slide or sheet, by where it starts in the text that was made.
#[derive(Debug)]
pub struct Section {
    pub offset: usize,
    /// Such as `page 3`.
    pub label: String,
}

/// Something that is wrong with a page of the document.
#[derive(Debug)]
pub struct Flaw {
    pub offset: usize,
    pub what: &'static str,
    pub page: usize,
}

/// What a reader has found besides the text.
#[derive(Debug, Default)]
pub struct Findings {
    pub bookmarks: Vec<Bookmark>,
    pub sections: Vec<Section>,
    pub flaws: Vec<Flaw>,
    pub remarks: Vec<String>,
    /// Such as `12 slides`.
    pub length: Option<String>,
    pub overview: Option<String>,
    /// The file's own, if a section is asked for.
    pub outline: Vec<Entry>,
    /// Whether the reader has taken `rows` into account.
    pub has_rows: bool,
}

pub struct Conversion<'a> {
    pub output: Markdown,
    pub findings: Findings,
    request: Request<'a>,
    /// The page cannot be full before the text has this length.
    next_check: usize,
    is_page_full: bool,
}

/// What a run of a reader has made.
#[derive(Debug)]
pub struct Converted {
    /// It starts at the request's bookmark.
    pub text: String,
    /// Whether it goes to the end of the document.
    pub is_complete: bool,
    pub headings: Vec<Heading>,
    pub findings: Findings,
}

impl<'a> Conversion<'a> {
    pub fn new(request: Request<'a>) -> Self {
        let offset = request.from.map_or(0, |bookmark| bookmark.offset);
        // A section can lie anywhere, so its first page needs all the text, and all the bookmarks.
        let seeks_section = request.selection.section.is_some() && request.start == 0;
        let room = if seeks_section { usize::MAX } else { request.room.plain_characters() };
        Self {
            output: if offset > 0 { Markdown::continued() } else { Markdown::default() },
            findings: Findings::default(),
            request,
            next_check: (request.start - offset).saturating_add(room),
            is_page_full: false,
        }
    }

    pub fn purpose(&self) -> Purpose {
        self.request.purpose
    }

    pub fn selection(&self) -> &'a Selection {
        self.request.selection
    }

    /// Whether this makes the first page of the result, which is the one that gives the overview.
    pub fn is_first_page(&self) -> bool {
        self.request.start == 0
    }

    /// No page needs more text than this after the bookmark that it starts from.
    pub fn most_wanted(&self) -> usize {
        let room = self.request.room;
        let by_characters = room.chars.map_or(usize::MAX, |chars| chars.saturating_mul(4));
        self.skipped().saturating_add(room.bytes.min(by_characters))
    }

    /// The state to start from. It came through the caller, so any value is possible.
    pub fn resumed<State: DeserializeOwned>(&self) -> Outcome<Option<State>> {
        let parse = |bookmark: &Bookmark| State::deserialize(&bookmark.state).map_err(|_| Problem::BadCursor);
        self.request.from.map(parse).transpose()
    }

    /// Says that from `state` the reader would write just what it writes from here on. Fails with
    /// [`Problem::PageFull`] once there is enough text, which the reader passes up like any problem.
    ///
    /// A model has to copy the state as part of the cursor, so keep it to a few numbers. It may hold structs,
    /// lists, options, numbers and strings, but no map or enum.
    pub fn bookmark<State: Serialize>(&mut self, state: impl FnOnce() -> State) -> Outcome<()> {
        self.check_room();
        if self.is_page_full {
            return if self.goes_to_the_end() { Ok(()) } else { Err(Problem::PageFull) };
        }
        let start = self.request.from.map_or(0, |bookmark| bookmark.offset);
        let offset = start + self.output.len();
        let previous = self.findings.bookmarks.last().map_or(start, |bookmark| bookmark.offset);
        if self.purpose() == Purpose::Reading && offset >= previous + BOOKMARK_SPACING {
            self.keep_bookmark(offset, state());
        }
        Ok(())
    }

    /// Leaves what the first page has learned about the whole document to the second, which starts at the
    /// beginning with this state. It is for a reader that has offered no other bookmark.
    pub fn bookmark_beginning(&mut self, state: impl Serialize) {
        self.keep_bookmark(0, state);
    }

    /// The numbers, from 1, of the pages that are asked for among `count`. `noun` is `page` or `slide`.
    pub fn pages(&mut self, count: usize, noun: &str) -> Outcome<Vec<usize>> {
        self.findings.length = Some(format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
        self.selection().pages_among(count, noun)
    }

    /// Lets `section` name an entry of the file's own outline, and leaves in `pages` only those that it needs.
    pub fn follow_outline(&mut self, pages: &mut Vec<usize>, outline: impl FnOnce() -> Vec<Entry>) {
        let Some(wanted) = self.selection().section.as_ref().filter(|_| self.request.from.is_none()) else {
            return;
        };
        self.findings.outline = outline();
        if let Some(needed) = section::outline::pages(&self.findings.outline, wanted) {
            pages.retain(|page| needed.contains(page));
        }
    }

    /// Starts what a search names as the place of a match, such as `page 3`.
    pub fn section(&mut self, label: String) {
        self.findings.sections.push(Section { offset: self.output.len(), label });
    }

    /// Remarks on the page of the document whose marker has just been written.
    pub fn flaw(&mut self, what: &'static str, page: usize) {
        self.findings.flaws.push(Flaw { offset: self.output.len(), what, page });
    }

    /// Adds a sentence about the whole document to the first page's note.
    pub fn remark(&mut self, sentence: String) {
        self.findings.remarks.push(sentence);
    }

    /// Gives the outline or the sheets for a first page that is cut. Without this, a first page converts the
    /// whole document, to learn its length and headings.
    pub fn overview(&mut self, sentences: String) {
        self.findings.overview = Some(sentences);
    }

    fn keep_bookmark(&mut self, offset: usize, state: impl Serialize) {
        let state = serde_json::to_value(state).expect("states are plain data");
        self.findings.bookmarks.push(Bookmark { offset, state: without_names(state) });
    }

    fn goes_to_the_end(&self) -> bool {
        self.purpose() == Purpose::Searching || (self.is_first_page() && self.findings.overview.is_none())
    }

    /// How much of the text after the bookmark has been on earlier pages.
    fn skipped(&self) -> usize {
        self.request.start - self.request.from.map_or(0, |bookmark| bookmark.offset)
    }

    fn check_room(&mut self) {
        if self.is_page_full || self.output.len() <= self.next_check {
            return;
        }
        let text = self.output.as_str();
        let page = &text[text.floor_char_boundary(self.skipped())..];
        self.is_page_full = self.request.room.fitting_some(page).len() < page.len();
        // Measuring takes a pass over the page, so it is done again only when that has grown.
        self.next_check = text.len() + page.len() / 8;
    }
}

/// Serde reads a struct from the list of its values too, which keeps a cursor short.
fn without_names(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields.into_iter().map(|(_, value)| without_names(value)).collect(),
        Value::Array(items) => items.into_iter().map(without_names).collect(),
        other => other,
    }
}
