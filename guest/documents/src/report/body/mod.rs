//! Turns Markdown into the body of a report. Nothing here recurses, so nesting cannot overflow.

mod blocks;
mod footnotes;
mod inline;

use std::mem::take;

use pulldown_cmark::{Event, Tag, TagEnd};
use rootbound_kit::{Code, Error, Result, remarks};

use self::footnotes::Footnotes;
use self::inline::LinkEnd;
use super::design::Design;
use super::front::Entry;
use super::images::Images;
use super::landscape::Landscapes;
use super::lists::Lists;
use super::markup::{Format, Paragraph};
use super::notes::{Notes, Position};
use super::page::PageSetup;
use super::relations::Relations;
use super::syntax::alt_text;
use super::table::{Table, is_line_break};

/// A few bytes of Markdown, such as a table cell, can become a hundred bytes of markup.
const MAX_MARKUP: usize = 24 << 20;
const LONG_PAGES: &str =
    "A table is too wide for the paper, so its pages are longer. Split it if it is to be printed.";

pub struct Body<'a> {
    /// The markup of the main text, or of the footnote that is being read.
    pub xml: String,
    pub relations: Relations,
    pub contents: Vec<Entry>,
    pub lists: Lists<'a>,
    pub images: Images<'a>,
    pub footnotes: Footnotes,
    pub landscapes: Landscapes,
    page: &'a PageSetup,
    notes: &'a Notes,
    paragraph: Paragraph,
    table: Option<Table>,
    /// The text of the code or HTML block that is being read.
    verbatim: Option<String>,
    /// The inline formats in force, the innermost last.
    formats: Vec<Format>,
    link_ends: Vec<LinkEnd>,
    quotes: usize,
    /// Whether a list item has begun whose bullet or number is not yet written.
    marker_due: bool,
    pictures: usize,
    bookmarks: usize,
    has_long_pages: bool,
}

impl<'a> Body<'a> {
    pub fn new(design: &'a Design, notes: &'a Notes, images: Images<'a>) -> Self {
        Self {
            xml: String::new(),
            relations: Relations::default(),
            contents: Vec::new(),
            lists: Lists::new(&design.numbering),
            images,
            footnotes: Footnotes::default(),
            landscapes: Landscapes::default(),
            page: &design.page,
            notes,
            paragraph: Paragraph::default(),
            table: None,
            verbatim: None,
            formats: Vec::new(),
            link_ends: Vec::new(),
            quotes: 0,
            marker_due: false,
            pictures: 0,
            bookmarks: 0,
            has_long_pages: false,
        }
    }

    pub fn add_section(&mut self, section: usize, heading: &str, markdown: &str) -> Result<()> {
        self.paragraph = Paragraph::of(heading.trim());
        self.end_heading(1);
        let source = self.notes.source(markdown);
        // Whether a section's subheadings start at `#` or at `###`, they belong right below it.
        let top_level = source.events().filter_map(|(event, _)| heading_level(&event)).min();
        let first_level = if heading.trim().is_empty() { 1 } else { 2 };
        let mut events = source.events();
        while let Some((event, offset)) = events.next() {
            match (heading_level(&event).zip(top_level), event) {
                (Some((level, top)), _) => self.end_heading((level - top + first_level).min(6)),
                (_, Event::Start(Tag::Image { dest_url, .. })) => {
                    self.add_image(&dest_url, &alt_text(&mut events))
                }
                (_, event) => self.add(event, Position { section, offset })?,
            }
            self.check_size()?;
        }
        self.check_size()
    }

    /// What the caller should know of how the Markdown was set.
    pub fn remark(&self) -> Option<String> {
        remarks([self.images.remark(), self.notes.remark(), self.has_long_pages.then(|| LONG_PAGES.into())])
    }

    fn check_size(&self) -> Result<()> {
        let table = self.table.as_ref().map_or(0, |table| table.size);
        if self.xml.len() + self.footnotes.size + self.paragraph.size() + table > MAX_MARKUP {
            let size = MAX_MARKUP >> 20;
            let message = format!("the report would hold over {size} MiB of markup. Split it into several.");
            return Err(Error::new(Code::TOO_LARGE, message));
        }
        Ok(())
    }

    fn add(&mut self, event: Event<'_>, position: Position) -> Result<()> {
        match event {
            Event::Start(Tag::FootnoteDefinition(label)) => self.start_definition(&label, position),
            Event::FootnoteReference(label) => self.add_reference(&label, position),
            Event::Start(tag) => self.start(tag)?,
            Event::End(tag) => self.end(tag),
            Event::InlineHtml(html) if self.table.is_some() && is_line_break(&html) => self.add_text("\n"),
            Event::Text(text) if self.table.is_some() && self.paragraph.plain.ends_with('\n') => {
                self.add_text(text.trim_start_matches(' '))
            }
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text) => self.add_text(&text),
            Event::Code(code) => self.add_styled(&code, "InlineCode"),
            Event::SoftBreak => self.add_text(" "),
            Event::HardBreak => self.add_text("\n"),
            Event::TaskListMarker(done) => self.add_text(if done { "☑ " } else { "☐ " }),
            Event::Rule => {
                self.end_paragraph();
                self.write_paragraph("Rule");
            }
        }
        Ok(())
    }

    fn start(&mut self, tag: Tag<'_>) -> Result<()> {
        match tag {
            Tag::Emphasis => self.formats.push(Format { italic: true, ..self.format() }),
            Tag::Strong => self.formats.push(Format { bold: true, ..self.format() }),
            Tag::Strikethrough => self.formats.push(Format { strike: true, ..self.format() }),
            Tag::Link { link_type, dest_url, .. } => self.start_link(link_type, &dest_url),
            Tag::Heading { .. } => self.end_item_text(),
            Tag::CodeBlock(_) | Tag::HtmlBlock => {
                self.end_paragraph();
                self.verbatim = Some(String::new());
            }
            Tag::BlockQuote(_) => {
                self.end_paragraph();
                self.quotes += 1;
            }
            Tag::List(first_number) => {
                self.end_item_text();
                self.lists.open(first_number);
            }
            Tag::Item => self.marker_due = true,
            Tag::Table(alignments) => self.start_table(&alignments)?,
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => _ = self.formats.pop(),
            TagEnd::Link => self.end_link(),
            TagEnd::Paragraph => self.end_paragraph(),
            TagEnd::FootnoteDefinition => self.end_definition(),
            TagEnd::CodeBlock | TagEnd::HtmlBlock => {
                let text = self.verbatim.take().unwrap_or_default();
                self.add_text(text.trim_end_matches('\n'));
                self.write_paragraph(if tag == TagEnd::CodeBlock { "Code" } else { self.text_style() });
            }
            TagEnd::BlockQuote(_) => self.quotes -= 1,
            TagEnd::List(_) => self.lists.close(),
            TagEnd::Item => self.end_item_text(),
            TagEnd::TableCell => {
                if let Some(table) = &mut self.table {
                    table.add_cell(take(&mut self.paragraph));
                }
            }
            TagEnd::Table => self.end_table(),
            _ => {}
        }
    }
}

/// The level of the heading that ends with `event`.
fn heading_level(event: &Event<'_>) -> Option<usize> {
    match event {
        Event::End(TagEnd::Heading(level)) => Some(*level as usize),
        _ => None,
    }
}
