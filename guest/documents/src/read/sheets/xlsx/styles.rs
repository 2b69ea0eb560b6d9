//! The number format of each style. Only the styles in use are parsed.

use std::collections::BTreeMap;

use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::sheets::format::Format;
use crate::read::sheets::scan;
use crate::read::xml::Xml;

/// Excel allows fewer.
const MAX_STYLES: usize = 1 << 16;

#[derive(Default)]
pub struct Styles {
    /// It is taken when the part is read.
    unread_part: Option<String>,
    text: String,
    /// Where each cell style starts in the text.
    starts: Vec<usize>,
    /// The workbook's own formats, by their ids.
    custom: BTreeMap<u16, Format>,
    by_style: BTreeMap<u16, Format>,
}

impl Styles {
    pub fn new(part: Option<String>) -> Self {
        Self { unread_part: part, ..Self::default() }
    }

    pub fn format(&mut self, package: &mut Package<'_>, style: u16) -> Outcome<&Format> {
        if let Some(part) = self.unread_part.take() {
            self.load(package.read(&part)?)?;
        }
        if !self.by_style.contains_key(&style) {
            let format = self.parse_style(style)?;
            self.by_style.insert(style, format);
        }
        Ok(&self.by_style[&style])
    }

    fn load(&mut self, source: String) -> Outcome<()> {
        if let Some(start) = scan::find(&source, 0, "numFmts") {
            let (mut xml, list) = Xml::open(&source[start..])?;
            while let Some(item) = xml.child(&list)? {
                if let (Some(id), Some(code)) = (item.number("numFmtId"), item.attribute("formatCode")) {
                    self.custom.insert(id, Format::parse(&code));
                }
            }
        }
        let Some(start) = scan::find(&source, 0, "cellXfs") else { return Ok(()) };
        let list = scan::tags(&source, start + 1).take_while(|tag| tag.name != b"cellXfs");
        let styles = list.filter(|tag| tag.name == b"xf" && !tag.is_end);
        self.starts = styles.map(|tag| tag.offset).take(MAX_STYLES).collect();
        self.text = source;
        Ok(())
    }

    fn parse_style(&self, style: u16) -> Outcome<Format> {
        let Some(&start) = self.starts.get(usize::from(style)) else { return Ok(Format::Number) };
        let end = self.starts.get(usize::from(style) + 1).copied().unwrap_or(self.text.len());
        let id = Xml::open(&self.text[start..end])?.1.number("numFmtId").unwrap_or(0);
        Ok(self.custom.get(&id).cloned().unwrap_or_else(|| Format::built_in(id)))
    }
}
