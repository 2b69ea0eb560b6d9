//! The text of one paragraph in a format where white space collapses and spans nest, as in ODF and HTML.

use std::mem::take;
use std::rc::Rc;

use super::inline::{Format, Line};
use crate::read::conversion::Purpose;
use crate::read::limits::Limit;
use crate::read::problem::Outcome;

/// The most that the marks around one run take.
const MARKS: usize = 16;
const NO_BREAK_SPACE: char = '\u{A0}';
const SOFT_HYPHEN: char = '\u{AD}';

/// What a run of text inherits from the elements around it.
#[derive(Clone, Default)]
pub struct Look {
    pub format: Format,
    pub is_hidden: bool,
    pub link: Option<Rc<str>>,
}

pub struct Phrase {
    purpose: Purpose,
    line: Line,
    /// The look of the last run. Its marks are open.
    look: Look,
    /// Whether a space is due before the next word.
    has_gap: bool,
    is_at_line_start: bool,
}

impl Look {
    /// A mark such as `[image]` takes no emphasis.
    pub fn unformatted(&self) -> Self {
        Self { format: Format::default(), ..self.clone() }
    }
}

impl Phrase {
    pub fn new(purpose: Purpose) -> Self {
        let line = Line::new(purpose);
        Self { purpose, line, look: Look::default(), has_gap: false, is_at_line_start: true }
    }

    /// Adds text in which any run of white space is one space. It counts against `room`.
    pub fn words(&mut self, text: &str, look: &Look, room: &mut Limit) -> Outcome<()> {
        for (index, word) in text.split([' ', '\t', '\r', '\n']).enumerate() {
            self.has_gap |= index > 0;
            self.verbatim(word, look, room)?;
        }
        Ok(())
    }

    pub fn verbatim(&mut self, text: &str, look: &Look, room: &mut Limit) -> Outcome<()> {
        if text.is_empty() {
            return Ok(());
        }
        room.spend(text.len() + usize::from(self.has_gap))?;
        if text.trim().is_empty() {
            self.close_gap();
        } else {
            self.change_to(look, room)?;
        }
        self.is_at_line_start = text.ends_with('\n');
        if self.purpose == Purpose::Searching {
            let searchable = text.replace(SOFT_HYPHEN, "").replace(NO_BREAK_SPACE, " ");
            self.line.push(&searchable, self.look.format);
        } else {
            self.line.push(text, self.look.format);
        }
        Ok(())
    }

    pub fn line_break(&mut self, room: &mut Limit) -> Outcome<()> {
        self.has_gap = self.purpose == Purpose::Searching;
        if self.has_gap { Ok(()) } else { self.verbatim("\n", &Look::default(), room) }
    }

    pub fn finish(mut self) -> String {
        self.close_link();
        self.close_hidden();
        self.line.finish()
    }

    fn change_to(&mut self, look: &Look, room: &mut Limit) -> Outcome<()> {
        let changes_hiding = look.is_hidden != self.look.is_hidden;
        let address = |look: &Look| look.link.as_ref().map(Rc::as_ptr);
        let changes_link = changes_hiding || address(look) != address(&self.look);
        if changes_link {
            self.close_link();
        }
        if changes_hiding {
            self.close_hidden();
        }
        self.close_gap();
        if changes_hiding && look.is_hidden {
            self.mark("[hidden: ");
        }
        if let Some(link) = look.link.as_ref().filter(|_| changes_link) {
            room.spend(link.len())?;
            self.mark("[");
        }
        if changes_link || look.format != self.look.format {
            room.spend(MARKS)?;
            self.look = look.clone();
        }
        Ok(())
    }

    fn close_gap(&mut self) {
        if take(&mut self.has_gap) && !self.is_at_line_start {
            self.line.push(" ", self.look.format);
        }
    }

    fn close_link(&mut self) {
        if let Some(link) = self.look.link.take() {
            self.mark(&format!("]({link})"));
        }
    }

    fn close_hidden(&mut self) {
        if take(&mut self.look.is_hidden) {
            self.mark("]");
        }
    }

    fn mark(&mut self, mark: &str) {
        self.look.format = Format::default();
        self.line.push(mark, Format::default());
    }
}

/// Stands for a picture with this description.
pub fn image_mark(description: &str) -> String {
    let words: Vec<_> = description.split_whitespace().collect();
    if words.is_empty() { "[image]".into() } else { format!("[image: {}]", words.join(" ")) }
}
