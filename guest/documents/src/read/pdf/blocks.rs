//! Writes the blocks of a page as Markdown. Distances between baselines are in font sizes.

use super::headings::{Headings, LONGEST_HEADING};
use super::layout::Phrase;
use super::tables::Block;
use super::wrapping::join;
use crate::read::conversion::Purpose;
use crate::read::markdown::Markdown;
use crate::read::problem::Outcome;

/// A line that is further from the one before starts a paragraph.
const PARAGRAPH_GAP: f32 = 1.6;
/// A search still joins lines this far apart within a sentence, for text that is double-spaced.
const SENTENCE_GAP: f32 = 2.6;

/// A heading, a paragraph or an item of a list, as far as it is known.
struct Paragraph<'a> {
    text: String,
    level: Option<usize>,
    last: Phrase<'a>,
}

pub fn write(blocks: &[Block], headings: &Headings, purpose: Purpose, output: &mut Markdown) -> Outcome<()> {
    let mut open = None::<Paragraph<'_>>;
    for block in blocks {
        if let (Block::Line(line), Some(paragraph)) = (block, &mut open)
            && let line = Phrase::new(line)
            && paragraph.level == headings.level(&line)
            && paragraph.goes_on_with(&line, purpose)
        {
            paragraph.add(line, purpose);
            continue;
        }
        open.take().map_or(Ok(()), |paragraph| paragraph.write(output))?;
        match block {
            Block::Line(line) => {
                let last = Phrase::new(line);
                open = Some(Paragraph { text: text_of(&last), level: headings.level(&last), last });
            }
            Block::Table(table) => table.write(output)?,
            Block::Layout(text) => output.code("", text)?,
        }
    }
    open.map_or(Ok(()), |paragraph| paragraph.write(output))
}

impl<'a> Paragraph<'a> {
    fn goes_on_with(&self, line: &Phrase<'_>, purpose: Purpose) -> bool {
        let is_within = |gap| self.last.place.is_level_with(line.place, gap);
        if is_within(PARAGRAPH_GAP) {
            return true;
        }
        // A sentence also goes on at the top of the next column.
        let is_open = self.level.is_none() && !self.text.ends_with(['.', '!', '?', '。']);
        purpose == Purpose::Searching && is_open && (is_within(SENTENCE_GAP) || line.starts_in_lower_case())
    }

    fn add(&mut self, line: Phrase<'a>, purpose: Purpose) {
        let text = text_of(&line);
        if (self.level.is_some() || purpose == Purpose::Searching) && line.list_item().is_none() {
            join(&mut self.text, &text, purpose);
        } else {
            self.text.extend(["\n", &text]);
        }
        self.last = line;
    }

    fn write(self, output: &mut Markdown) -> Outcome<()> {
        // Large text may also be a page number, or a paragraph that stands out.
        let is_title = self.text.len() <= LONGEST_HEADING && self.text.contains(char::is_alphabetic);
        match self.level.filter(|_| is_title) {
            Some(level) => output.heading(level, &self.text),
            None => output.block(&self.text),
        }
    }
}

fn text_of(line: &Phrase<'_>) -> String {
    line.list_item().map_or_else(|| line.text(), |item| format!("- {item}"))
}
