//! Writes finished paragraphs, headings and tables.

use std::mem::take;

use pulldown_cmark::Alignment;
use rootbound_kit::Result;

use super::Body;
use crate::report::front::{CONTENTS_LEVELS, Entry, bookmark};
use crate::report::lists::STEP;
use crate::report::markup::Layout;
use crate::report::table::Table;

const MAX_QUOTE_INDENTS: usize = 6;

impl Body<'_> {
    pub(super) fn start_table(&mut self, alignments: &[Alignment]) -> Result<()> {
        self.end_item_text();
        let room = self.page.room(self.indent());
        let room = if self.footnotes.is_open() { room.fixed() } else { room };
        self.table = Some(Table::new(alignments, self.indent(), room)?);
        Ok(())
    }

    pub(super) fn end_table(&mut self) {
        let Some((xml, text_width)) = self.table.take().map(Table::finish) else { return };
        let room = self.page.room(0);
        if text_width > room.usual {
            self.has_long_pages |= text_width > room.narrow_margins;
            self.landscapes.add_table(&self.xml, xml.len(), text_width);
        }
        self.xml += &xml;
    }

    pub(super) fn end_heading(&mut self, level: usize) {
        if self.footnotes.is_open() || self.paragraph.size() == 0 {
            return self.end_paragraph();
        }
        let mut heading = take(&mut self.paragraph);
        if level <= CONTENTS_LEVELS && !heading.plain.is_empty() {
            let [start, end] = self.bookmark_ends(&bookmark(self.contents.len()));
            self.contents.push(Entry { level, text: heading.plain.clone() });
            heading = heading.between(&start, &end);
        }
        let xml = heading.finish(Layout::styled(&format!("Heading{level}")));
        self.landscapes.add_heading(&self.xml, xml.len());
        self.xml += &xml;
    }

    /// The markup before and after what a new bookmark holds.
    pub(super) fn bookmark_ends(&mut self, name: &str) -> [String; 2] {
        let id = self.bookmarks;
        self.bookmarks += 1;
        [
            format!(r#"<w:bookmarkStart w:id="{id}" w:name="{name}"/>"#),
            format!(r#"<w:bookmarkEnd w:id="{id}"/>"#),
        ]
    }

    pub(super) fn end_paragraph(&mut self) {
        if self.paragraph.size() > 0 {
            self.write_paragraph(self.text_style());
        }
    }

    /// Like [`Self::end_paragraph`], but an item without text still gets its marker.
    pub(super) fn end_item_text(&mut self) {
        if self.paragraph.size() > 0 || self.marker_due {
            self.write_paragraph(self.text_style());
        }
    }

    pub(super) fn text_style(&self) -> &'static str {
        match (self.quotes, self.lists.depth()) {
            _ if self.footnotes.is_open() => "FootnoteText",
            (1.., _) => "Quote",
            (_, 1..) if self.marker_due => self.lists.item_style(),
            (_, 1..) => "ListContinue",
            _ if self.paragraph.widest_image > 0 && self.paragraph.plain.trim().is_empty() => "Figure",
            _ => "BodyText",
        }
    }

    pub(super) fn write_paragraph(&mut self, style: &str) {
        let list = self.lists.current().filter(|_| take(&mut self.marker_due));
        let list_sets_indent = list.is_some() && self.quotes == 0;
        let indent = Some(self.indent()).filter(|indent| *indent > 0 && !list_sets_indent);
        self.xml += &take(&mut self.paragraph).finish(Layout { list, indent, ..Layout::styled(style) });
    }

    pub(super) fn indent(&self) -> usize {
        let wanted = STEP * (self.lists.depth() + self.quotes.min(MAX_QUOTE_INDENTS));
        wanted.min(self.page.text_width() * 3 / 4)
    }
}
