//! The text of cells.

use std::ops::Range;

use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Many strings in one allocation.
#[derive(Default)]
pub struct Strings {
    text: String,
    spans: Vec<Range<usize>>,
}

impl Strings {
    /// Reads the strings that the cells of a workbook share.
    pub fn parse(source: &str) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let mut strings = Self::default();
        while let Some(item) = xml.child(&root)? {
            strings.push(&rich_text(&mut xml, &item)?)?;
        }
        Ok(strings)
    }

    /// Returns the new string's index.
    pub fn push(&mut self, text: &str) -> Outcome<usize> {
        let span = self.text.len()..self.text.len() + text.len();
        limits::TEXT.check(span.end)?;
        limits::CELLS.check(self.spans.len() + 1)?;
        self.text += text;
        self.spans.push(span);
        Ok(self.spans.len() - 1)
    }

    pub fn get(&self, index: usize) -> Option<&str> {
        Some(&self.text[self.spans.get(index)?.clone()])
    }
}

/// The text of the runs in `parent`, without the guides to pronunciation beside them.
pub fn rich_text(xml: &mut Xml<'_>, parent: &Element<'_>) -> Outcome<String> {
    let mut text = String::new();
    while let Some(element) = xml.child(parent)? {
        match element.name() {
            "t" => text += &unescape(&xml.text(&element)?),
            "r" => text += &rich_text(xml, &element)?,
            _ => {}
        }
        limits::XML_TOKEN.check(text.len())?;
    }
    Ok(text)
}

/// Excel writes a character that XML cannot hold as `_x000D_`.
pub fn unescape(mut text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once("_x") {
        plain += before;
        let digits = after.get(..5).and_then(|escape| escape.strip_suffix('_'));
        match digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?)) {
            Some(character) => {
                plain.push(character);
                text = &after[5..];
            }
            None => {
                plain += "_x";
                text = after;
            }
        }
    }
    plain + text
}
