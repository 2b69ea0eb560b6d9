//! WordprocessingML for paragraphs and what is in them. All of the caller's text passes [`escape`].

use super::images::Image;
use crate::direction::Direction;

/// A4 less the margins, in twips: twentieths of a point.
pub const TEXT_WIDTH: usize = 9026;
/// Leaves room for a heading above the tallest image.
const IMAGE_HEIGHT: usize = 12_400;
const TWIPS_PER_PIXEL: f64 = 15.0;
const EMU_PER_TWIP: f64 = 635.0;

/// Makes `text` inert in an element or an attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\t' | '\n' | '\r' => escaped.push(' '),
            // XML cannot hold these in any form.
            '\0'..='\x1F' | '\u{FFFE}' | '\u{FFFF}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(character),
        }
    }
    escaped
}

#[derive(Clone, Copy, Default)]
pub struct Format {
    pub style: Option<&'static str>,
    pub bold: bool,
    pub italic: bool,
    pub strike: bool,
}

/// How a paragraph is set.
#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    pub style: &'a str,
    /// A list's number and the level in it.
    pub list: Option<(usize, usize)>,
    pub indent: Option<usize>,
    pub align: Option<&'static str>,
    pub keep_with_next: bool,
}

#[derive(Default)]
pub struct Paragraph {
    content: String,
    /// The text without its formatting.
    pub plain: String,
    pub has_image: bool,
}

impl<'a> Layout<'a> {
    pub fn styled(style: &'a str) -> Self {
        Self { style, ..Self::default() }
    }
}

impl Paragraph {
    pub fn of(text: &str) -> Self {
        let mut paragraph = Self::default();
        paragraph.add_text(text, Format::default());
        paragraph
    }

    /// The size of its markup so far.
    pub fn size(&self) -> usize {
        self.content.len()
    }

    pub fn add_text(&mut self, mut text: &str, format: Format) {
        self.plain.push_str(text);
        // Word orders a right-to-left script correctly only in runs that are marked as such.
        while !text.is_empty() {
            let direction = text.chars().find_map(Direction::of);
            let turns = |character| Direction::of(character).is_some_and(|other| Some(other) != direction);
            let (run, rest) = text.split_at(text.find(turns).unwrap_or(text.len()));
            self.add_run(run, format, direction == Some(Direction::RightToLeft));
            text = rest;
        }
    }

    fn add_run(&mut self, text: &str, format: Format, right_to_left: bool) {
        let mut properties =
            format.style.map(|id| format!(r#"<w:rStyle w:val="{id}"/>"#)).unwrap_or_default();
        let flags = [
            (format.bold, "<w:b/><w:bCs/>"),
            (format.italic, "<w:i/><w:iCs/>"),
            (format.strike, "<w:strike/>"),
            (right_to_left, "<w:rtl/>"),
        ];
        properties.extend(flags.into_iter().filter_map(|(set, markup)| set.then_some(markup)));
        self.content += "<w:r>";
        if !properties.is_empty() {
            self.content += &format!("<w:rPr>{properties}</w:rPr>");
        }
        for piece in text.split_inclusive(['\n', '\t']) {
            let words = piece.trim_end_matches(['\r', '\n', '\t']);
            if !words.is_empty() {
                self.content += &format!(r#"<w:t xml:space="preserve">{}</w:t>"#, escape(words));
            }
            match piece.chars().next_back() {
                Some('\n') => self.content += "<w:br/>",
                Some('\t') => self.content += "<w:tab/>",
                _ => {}
            }
        }
        self.content += "</w:r>";
    }

    /// Adds markup that holds none of the caller's text.
    pub fn add_markup(&mut self, markup: &str) {
        self.content += markup;
    }

    #[must_use]
    pub fn between(self, before: &str, after: &str) -> Self {
        Self { content: format!("{before}{}{after}", self.content), ..self }
    }

    /// Adds the `index`th image at 96 dpi, or smaller if that is wider than `room` twips or taller
    /// than a page. `id` is unique in the report.
    pub fn add_image(&mut self, image: &Image, index: usize, id: usize, alt: &str, room: usize) {
        let (width, height) = (image.width as f64, image.height as f64);
        let scale = TWIPS_PER_PIXEL.min(room as f64 / width).min(IMAGE_HEIGHT as f64 / height) * EMU_PER_TWIP;
        let extent =
            format!(r#"cx="{}" cy="{}""#, ((width * scale) as u64).max(1), ((height * scale) as u64).max(1));
        let names = format!(r#"id="{id}" name="Picture {id}" descr="{}""#, escape(alt));
        self.content +=
            &format!(include_str!("parts/picture.xml"), extent = extent, names = names, index = index);
        self.has_image = true;
    }

    pub fn finish(self, layout: Layout<'_>) -> String {
        let mut properties = format!(r#"<w:pStyle w:val="{}"/>"#, layout.style);
        if layout.keep_with_next {
            properties += "<w:keepNext/>";
        }
        if let Some((list, level)) = layout.list {
            properties +=
                &format!(r#"<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list}"/></w:numPr>"#);
        }
        if layout.style != "Code" && Direction::of_paragraph(&self.plain) == Direction::RightToLeft {
            properties += "<w:bidi/>";
        }
        if let Some(indent) = layout.indent {
            properties += &format!(r#"<w:ind w:left="{indent}"/>"#);
        }
        if let Some(align) = layout.align {
            properties += &format!(r#"<w:jc w:val="{align}"/>"#);
        }
        format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", self.content)
    }
}
