//! What is within a paragraph: text, images and links.

use pulldown_cmark::LinkType;

use super::Body;
use crate::report::links::Hyperlink;
use crate::report::markup::Format;
use crate::report::page::Size;
use crate::report::relations::Relations;
use crate::report::table::Table;

pub enum LinkEnd {
    Close,
    /// The target could not be made a link, so it follows the text.
    Show(String),
    Nothing,
}

impl Body<'_> {
    pub(super) fn format(&self) -> Format {
        self.formats.last().copied().unwrap_or_default()
    }

    pub(super) fn add_text(&mut self, text: &str) {
        let format = self.format();
        match &mut self.verbatim {
            Some(verbatim) => verbatim.push_str(text),
            None => self.paragraph.add_text(text, format),
        }
    }

    pub(super) fn add_styled(&mut self, text: &str, style: &'static str) {
        self.paragraph.add_text(text, Format { style: Some(style), ..self.format() });
    }

    pub(super) fn add_image(&mut self, source: &str, alt: &str) {
        let Some(index) = self.images.embed(source) else {
            let alt = if alt.is_empty() { "[image]" } else { alt };
            return self.paragraph.add_text(alt, Format { italic: true, ..self.format() });
        };
        let width = self.table.as_ref().map_or(self.page.text_width() - self.indent(), Table::image_room);
        let room = Size { width, height: self.image_height() };
        self.current_relations().images.insert(index);
        self.pictures += 1;
        self.paragraph.add_image(&self.images.embedded[index], index, self.pictures, alt, room);
    }

    pub(super) fn start_link(&mut self, kind: LinkType, target: &str) {
        let scheme = if kind == LinkType::Email { "mailto:" } else { "" };
        let mut format = self.format();
        // Markdown allows an autolink within a link, and Word does not.
        let end = match Hyperlink::new(&format!("{scheme}{target}")).filter(|_| self.link_ends.is_empty()) {
            Some(link) => {
                let links = &mut self.current_relations().links;
                let start = format!(r#"<w:hyperlink r:id="link{}">"#, links.len());
                links.push(link);
                self.paragraph.add_markup(&start);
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

    pub(super) fn end_link(&mut self) {
        self.formats.pop();
        match self.link_ends.pop() {
            Some(LinkEnd::Close) => self.paragraph.add_markup("</w:hyperlink>"),
            Some(LinkEnd::Show(target)) => self.add_text(&target),
            Some(LinkEnd::Nothing) | None => {}
        }
    }

    /// A footnote shares its page with the text that refers to it, and a table's page may be turned.
    fn image_height(&self) -> usize {
        let whole = self.page.image_height();
        match self.table {
            _ if self.footnotes.is_open() => whole / 3,
            Some(_) => whole / 2,
            None => whole,
        }
    }

    fn current_relations(&mut self) -> &mut Relations {
        if self.footnotes.is_open() { &mut self.footnotes.relations } else { &mut self.relations }
    }
}
