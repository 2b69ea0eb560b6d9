//! Turns Markdown into the body of a report. Nothing here recurses, so nesting cannot overflow.

use std::mem::take;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};
use rootbound_kit::{Code, Error, Result};

use super::images::Images;
use super::links::Hyperlink;
use super::lists::{Lists, STEP};
use super::markup::{Format, Layout, Paragraph, TEXT_WIDTH};
use super::table::Table;

const SYNTAX: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES);

/// A few bytes of Markdown, such as a table cell, can become a hundred bytes of markup.
const MAX_MARKUP: usize = 24 << 20;
const MAX_QUOTE_INDENTS: usize = 6;
pub const CONTENTS_LEVELS: usize = 3;

pub struct Body<'a> {
    pub xml: String,
    /// The level and text of each entry in the table of contents. See [`bookmark`].
    pub contents: Vec<(usize, String)>,
    pub links: Vec<Hyperlink>,
    pub lists: Lists,
    pub images: Images<'a>,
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
}

enum LinkEnd {
    Close,
    /// The target could not be made a link, so it follows the text.
    Show(String),
    Nothing,
}

/// The name of the bookmark at the `index`th entry of the table of contents.
pub fn bookmark(index: usize) -> String {
    format!("_Toc{:09}", index + 1)
}

impl<'a> Body<'a> {
    pub fn new(images: Images<'a>) -> Self {
        Self {
            xml: String::new(),
            contents: Vec::new(),
            links: Vec::new(),
            lists: Lists::default(),
            images,
            paragraph: Paragraph::default(),
            table: None,
            verbatim: None,
            formats: Vec::new(),
            link_ends: Vec::new(),
            quotes: 0,
            marker_due: false,
            pictures: 0,
        }
    }

    pub fn add_section(&mut self, heading: &str, markdown: &str) -> Result<()> {
        self.paragraph = Paragraph::of(heading.trim());
        self.end_heading(1);
        // Whether a section's subheadings start at `#` or at `###`, they belong right below it.
        let top_level = Parser::new_ext(markdown, SYNTAX).filter_map(|event| heading_level(&event)).min();
        let first_level = if heading.trim().is_empty() { 1 } else { 2 };
        let mut events = Parser::new_ext(markdown, SYNTAX);
        while let Some(event) = events.next() {
            match (heading_level(&event).zip(top_level), event) {
                (Some((level, top)), _) => self.end_heading((level - top + first_level).min(6)),
                (_, Event::Start(Tag::Image { dest_url, .. })) => {
                    self.add_image(&dest_url, &alt_text(&mut events))
                }
                (_, event) => self.add(event)?,
            }
            self.check_size()?;
        }
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        if self.xml.len() + self.paragraph.size() + self.table.as_ref().map_or(0, Table::size) > MAX_MARKUP {
            let size = MAX_MARKUP >> 20;
            let message = format!("the report would hold over {size} MiB of markup. Split it into several.");
            return Err(Error::new(Code::TOO_LARGE, message));
        }
        Ok(())
    }

    fn add(&mut self, event: Event<'_>) -> Result<()> {
        match event {
            Event::Start(tag) => self.start(tag)?,
            Event::End(tag) => self.end(tag),
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text) => self.add_text(&text),
            Event::Code(code) => self.add_styled(&code, "InlineCode"),
            Event::FootnoteReference(label) => self.add_styled(&format!("[{label}]"), "NoteMark"),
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
            Tag::Table(alignments) => {
                self.end_item_text();
                self.table = Some(Table::new(&alignments, self.indent())?);
            }
            Tag::FootnoteDefinition(label) => {
                self.end_paragraph();
                self.add_text(&format!("[{label}] "));
            }
            _ => {}
        }
        Ok(())
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Emphasis | TagEnd::Strong | TagEnd::Strikethrough => _ = self.formats.pop(),
            TagEnd::Link => self.end_link(),
            TagEnd::Paragraph | TagEnd::FootnoteDefinition => self.end_paragraph(),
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
            TagEnd::Table => self.xml.extend(self.table.take().map(Table::finish)),
            _ => {}
        }
    }

    fn format(&self) -> Format {
        self.formats.last().copied().unwrap_or_default()
    }

    fn add_text(&mut self, text: &str) {
        let format = self.format();
        match &mut self.verbatim {
            Some(verbatim) => verbatim.push_str(text),
            None => self.paragraph.add_text(text, format),
        }
    }

    fn add_styled(&mut self, text: &str, style: &'static str) {
        self.paragraph.add_text(text, Format { style: Some(style), ..self.format() });
    }

    fn add_image(&mut self, source: &str, alt: &str) {
        let Some(index) = self.images.embed(source) else {
            let alt = if alt.is_empty() { "[image]" } else { alt };
            return self.paragraph.add_text(alt, Format { italic: true, ..self.format() });
        };
        let room = self.table.as_ref().map_or(TEXT_WIDTH - self.indent(), Table::image_room);
        self.pictures += 1;
        self.paragraph.add_image(&self.images.embedded[index], index, self.pictures, alt, room);
    }

    fn start_link(&mut self, kind: LinkType, target: &str) {
        let scheme = if kind == LinkType::Email { "mailto:" } else { "" };
        let mut format = self.format();
        // Markdown allows an autolink within a link, and Word does not.
        let end = match Hyperlink::new(&format!("{scheme}{target}")).filter(|_| self.link_ends.is_empty()) {
            Some(link) => {
                self.paragraph.add_markup(&format!(r#"<w:hyperlink r:id="link{}">"#, self.links.len()));
                self.links.push(link);
                format.style = Some("Hyperlink");
                LinkEnd::Close
            }
            None if matches!(kind, LinkType::Autolink | LinkType::Email) => LinkEnd::Nothing,
            None if target.is_empty() || target.starts_with('#') => LinkEnd::Nothing,
            None => LinkEnd::Show(format!(" ({target})")),
        };
        self.formats.push(format);
        self.link_ends.push(end);
    }

    fn end_link(&mut self) {
        self.formats.pop();
        match self.link_ends.pop() {
            Some(LinkEnd::Close) => self.paragraph.add_markup("</w:hyperlink>"),
            Some(LinkEnd::Show(target)) => self.add_text(&target),
            Some(LinkEnd::Nothing) | None => {}
        }
    }

    fn end_heading(&mut self, level: usize) {
        let mut heading = take(&mut self.paragraph);
        if heading.size() == 0 {
            return;
        }
        if level <= CONTENTS_LEVELS && !heading.plain.is_empty() {
            let id = self.contents.len();
            self.contents.push((level, heading.plain.clone()));
            let start = format!(r#"<w:bookmarkStart w:id="{id}" w:name="{}"/>"#, bookmark(id));
            heading = heading.between(&start, &format!(r#"<w:bookmarkEnd w:id="{id}"/>"#));
        }
        self.xml += &heading.finish(Layout::styled(&format!("Heading{level}")));
    }

    fn end_paragraph(&mut self) {
        if self.paragraph.size() > 0 {
            self.write_paragraph(self.text_style());
        }
    }

    /// Like [`Self::end_paragraph`], but an item without text still gets its marker.
    fn end_item_text(&mut self) {
        if self.paragraph.size() > 0 || self.marker_due {
            self.write_paragraph(self.text_style());
        }
    }

    fn text_style(&self) -> &'static str {
        match (self.quotes, self.lists.depth()) {
            (1.., _) => "Quote",
            (_, 1..) if self.marker_due => self.lists.item_style(),
            (_, 1..) => "ListContinue",
            _ if self.paragraph.has_image && self.paragraph.plain.trim().is_empty() => "Figure",
            _ => "BodyText",
        }
    }

    fn write_paragraph(&mut self, style: &str) {
        let list = self.lists.current().filter(|_| take(&mut self.marker_due));
        let list_sets_indent = list.is_some() && self.quotes == 0;
        let indent = Some(self.indent()).filter(|indent| *indent > 0 && !list_sets_indent);
        self.xml += &take(&mut self.paragraph).finish(Layout { list, indent, ..Layout::styled(style) });
    }

    fn indent(&self) -> usize {
        STEP * (self.lists.depth() + self.quotes.min(MAX_QUOTE_INDENTS))
    }
}

/// The level of the heading that ends with `event`.
fn heading_level(event: &Event<'_>) -> Option<usize> {
    match event {
        Event::End(TagEnd::Heading(level)) => Some(*level as usize),
        _ => None,
    }
}

/// Takes the events up to the end of the image that has just begun.
fn alt_text<'a>(events: impl Iterator<Item = Event<'a>>) -> String {
    let (mut alt, mut depth) = (String::new(), 0_usize);
    for event in events {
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
