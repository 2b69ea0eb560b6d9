//! The number format and font of each style. Only the styles in use are parsed.

use std::collections::BTreeMap;

use crate::read::limits;
use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::sheets::scan;
use crate::read::sheets::style::{Font, NumberFormat, Style};
use crate::read::xml::{Element, Xml};

/// Excel allows fewer.
const MAX_STYLES: usize = 1 << 16;

#[derive(Default)]
pub struct Styles {
    /// It is taken when the part is read.
    unread_part: Option<String>,
    text: String,
    /// Where each cell style starts in the text, and each font.
    style_starts: Vec<usize>,
    font_starts: Vec<usize>,
    /// The codes of the workbook's own formats, by their ids.
    codes: BTreeMap<u16, String>,
    formats: BTreeMap<u16, NumberFormat>,
    fonts: BTreeMap<u16, Font>,
    /// The id of a style's format, and its font.
    by_style: BTreeMap<u16, (u16, Font)>,
}

impl Styles {
    pub fn new(part: Option<String>) -> Self {
        Self { unread_part: part, ..Self::default() }
    }

    pub fn get(&mut self, package: &mut Package<'_>, style: u16) -> Outcome<Style<'_>> {
        if let Some(part) = self.unread_part.take() {
            self.load(package.read(&part)?)?;
        }
        let (id, font) = match self.by_style.get(&style) {
            Some(known) => *known,
            None => self.parse_style(style)?,
        };
        let parse = || {
            self.codes.get(&id).map_or_else(|| NumberFormat::built_in(id), |code| NumberFormat::parse(code))
        };
        Ok(Style { format: self.formats.entry(id).or_insert_with(parse), font })
    }

    fn load(&mut self, source: String) -> Outcome<()> {
        if let Some(start) = scan::find(&source, 0, "numFmts") {
            let (mut xml, list) = Xml::open(&source[start..])?;
            let mut room = limits::NUMBER_FORMATS;
            while let Some(item) = xml.child(&list)? {
                if let (Some(id), Some(code)) = (item.number("numFmtId"), item.attribute("formatCode")) {
                    room.spend(code.len())?;
                    self.codes.insert(id, code.into());
                }
            }
        }
        self.style_starts = starts(&source, "cellXfs", "xf");
        self.font_starts = starts(&source, "fonts", "font");
        self.text = source;
        Ok(())
    }

    fn parse_style(&mut self, style: u16) -> Outcome<(u16, Font)> {
        let [id, font_id] = match item(&self.text, &self.style_starts, style) {
            Some(text) => {
                let (_, element) = Xml::open(text)?;
                ["numFmtId", "fontId"].map(|name| element.number(name).unwrap_or(0))
            }
            None => [0, 0],
        };
        if !self.fonts.contains_key(&font_id)
            && let Some(text) = item(&self.text, &self.font_starts, font_id)
        {
            let (mut xml, element) = Xml::open(text)?;
            self.fonts.insert(font_id, font(&mut xml, &element)?);
        }
        Ok(*self.by_style.entry(style).or_insert((id, self.fonts.get(&font_id).copied().unwrap_or_default())))
    }
}

/// Reads a style's `font` or a run's `rPr`.
pub fn font(xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<Font> {
    let mut font = Font::default();
    while let Some(property) = xml.child(element)? {
        match (property.name(), property.attribute("val").as_deref()) {
            ("strike", _) => font.strike = property.flag("val", true),
            ("vertAlign", Some("superscript")) => font.raised = true,
            ("vertAlign", Some("subscript")) => font.lowered = true,
            _ => {}
        }
    }
    Ok(font)
}

fn starts(text: &str, list: &str, item: &str) -> Vec<usize> {
    let Some(start) = scan::find(text, 0, list) else { return Vec::new() };
    // An empty list has no end tag, and the conditional styles have fonts too.
    let tags =
        scan::tags(text, start + 1).take_while(|tag| tag.name != list.as_bytes() && tag.name != b"dxfs");
    tags.filter(|tag| tag.name == item.as_bytes() && !tag.is_end)
        .map(|tag| tag.offset)
        .take(MAX_STYLES)
        .collect()
}

fn item<'a>(text: &'a str, starts: &[usize], index: u16) -> Option<&'a str> {
    let index = usize::from(index);
    Some(&text[*starts.get(index)?..starts.get(index + 1).copied().unwrap_or(text.len())])
}
