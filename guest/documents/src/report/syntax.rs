//! Parses the Markdown of one section.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Options, Parser};

const SYNTAX: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES);

/// Each section is parsed by itself, so that an open code block ends with it.
pub struct Source {
    text: String,
    /// Where the section's own Markdown starts in `text`.
    start: usize,
}

impl Source {
    /// The parser sees a reference to a note only if the same text defines it. So an empty definition is put in
    /// front for each label that `is_defined` anywhere.
    pub fn new(markdown: &str, is_defined: impl Fn(&str) -> bool) -> Self {
        let labels = markdown.split("[^").skip(1).filter_map(|rest| Some(rest.split_once(']')?.0));
        let labels: BTreeSet<_> =
            labels.filter(|label| !label.contains(['\n', '\r']) && is_defined(label)).collect();
        let mut text: String = labels.into_iter().map(|label| format!("[^{label}]:\n\n")).collect();
        // The rule keeps an indented first line out of the last definition.
        text += "***\n\n";
        Self { start: text.len(), text: text + markdown }
    }

    /// Each event, with its offset in the section's Markdown.
    pub fn events(&self) -> impl Iterator<Item = (Event<'_>, usize)> {
        let events = Parser::new_ext(&self.text, SYNTAX).into_offset_iter();
        events.filter_map(|(event, range)| Some((event, range.start.checked_sub(self.start)?)))
    }
}

/// Takes the events up to the end of the image that has just begun.
pub fn alt_text<'a>(events: impl Iterator<Item = (Event<'a>, usize)>) -> String {
    let (mut alt, mut depth) = (String::new(), 0_usize);
    for (event, _) in events {
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) if depth == 0 => break,
            Event::End(_) => depth -= 1,
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => alt += &text,
            _ => alt.push(' '),
        }
    }
    alt
}
