//! WordprocessingML for paragraphs and what is in them. All of the caller's text passes [`escape`].

use super::images::Image;
use super::page::Size;
use crate::direction::Direction;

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

/// The runs that start a field. Its result follows, and then [`field_end`].
pub fn field_start(code: &str, properties: &str) -> String {
    let code = format!(r#"<w:r>{properties}<w:instrText xml:space="preserve"> {code} </w:instrText></w:r>"#);
    field_mark("begin", properties) + &code + &field_mark("separate", properties)
}

pub fn field_end(properties: &str) -> String {
    field_mark("end", properties)
}

/// A field whose result is a number.
pub fn number_field(code: &str, number: usize, properties: &str) -> String {
    let result = format!("<w:r>{properties}<w:t>{number}</w:t></w:r>");
    field_start(code, properties) + &result + &field_end(properties)
}

fn field_mark(kind: &str, properties: &str) -> String {
    format!(r#"<w:r>{properties}<w:fldChar w:fldCharType="{kind}"/></w:r>"#)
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
    /// In twips, or 0 if it has no image.
    pub widest_image: usize,
    /// Where in `content` the latest reference to a footnote ends.
    note_mark_end: Option<usize>,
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

    pub fn add_note_mark(&mut self, markup: &str) {
        self.add_markup(markup);
        self.note_mark_end = Some(self.size());
    }

    pub fn ends_with_note_mark(&self) -> bool {
        self.note_mark_end == Some(self.size())
    }

    #[must_use]
    pub fn between(self, before: &str, after: &str) -> Self {
        Self { content: format!("{before}{}{after}", self.content), ..self }
    }

    /// Adds the `index`th image at 96 dpi, or smaller if that does not fit `room`. `id` is unique in the report.
    pub fn add_image(&mut self, image: &Image, index: usize, id: usize, alt: &str, room: Size) {
        let (width, height) = (image.width as f64, image.height as f64);
        let twips_per_pixel = TWIPS_PER_PIXEL.min(room.width as f64 / width).min(room.height as f64 / height);
        let scale = twips_per_pixel * EMU_PER_TWIP;
        let extent =
            format!(r#"cx="{}" cy="{}""#, ((width * scale) as u64).max(1), ((height * scale) as u64).max(1));
        let names = format!(r#"id="{id}" name="Picture {id}" descr="{}""#, escape(alt));
        self.content +=
            &format!(include_str!("parts/picture.xml"), extent = extent, names = names, index = index);
        self.widest_image = self.widest_image.max((width * twips_per_pixel) as usize).max(1);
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
