//! What comes before the sections: the title, the author and the table of contents.

use super::language::Language;
use super::markup::{Layout, Paragraph, escape, field_end, field_start};

pub const CONTENTS_LEVELS: usize = 3;

pub struct Front<'a> {
    pub title: &'a str,
    pub author: Option<&'a str>,
    pub language: Option<Language>,
}

/// An entry of the table of contents. See [`bookmark`].
pub struct Entry {
    pub level: usize,
    pub text: String,
}

/// The name of the bookmark at the `index`th entry of the table of contents.
pub fn bookmark(index: usize) -> String {
    format!("_Toc{:09}", index + 1)
}

impl Front<'_> {
    pub fn markup(&self, entries: &[Entry]) -> String {
        let mut xml = Paragraph::of(self.title).finish(Layout::styled("Title"));
        xml.extend(self.author.map(|author| Paragraph::of(author).finish(Layout::styled("Subtitle"))));
        if !entries.is_empty() {
            xml += &self.table_of_contents(entries);
        }
        xml
    }

    pub fn properties(&self) -> String {
        let language = self.language.as_ref().map(|it| format!("<dc:language>{}</dc:language>", it.tag()));
        format!(
            include_str!("parts/properties.xml"),
            title = escape(self.title),
            author = escape(self.author.unwrap_or_default()),
            language = language.unwrap_or_default()
        )
    }

    /// A TOC field with its entries filled in, so that it shows without being updated. Only a word
    /// processor knows where pages break, so the entries are links without page numbers (`\n`).
    fn table_of_contents(&self, entries: &[Entry]) -> String {
        let start = field_start(&format!(r#"TOC \o "1-{CONTENTS_LEVELS}" \h \n"#), "");
        let end = field_end("");
        let heading = self.language.as_ref().map_or(Some("Contents"), Language::contents_heading);

        let mut xml = String::from("<w:sdt><w:sdtPr><w:docPartObj>");
        xml += r#"<w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/>"#;
        xml += "</w:docPartObj></w:sdtPr><w:sdtContent>";
        xml.extend(heading.map(|heading| Paragraph::of(heading).finish(Layout::styled("TOCHeading"))));
        for (index, Entry { level, text }) in entries.iter().enumerate() {
            let link = format!(r#"<w:hyperlink w:anchor="{}">"#, bookmark(index));
            let before = if index == 0 { &start } else { "" };
            let after = if index + 1 == entries.len() { &end } else { "" };
            let entry = Paragraph::of(text).between(&link, "</w:hyperlink>").between(before, after);
            xml += &entry.finish(Layout::styled(&format!("TOC{level}")));
        }
        xml + "</w:sdtContent></w:sdt>"
    }
}
