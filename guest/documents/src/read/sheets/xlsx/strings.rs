//! The text of cells. Of the strings that a workbook shares, only those in use are parsed.

use std::collections::BTreeMap;

use super::styles::font;
use crate::read::limits;
use crate::read::package::{Package, Window};
use crate::read::problem::Outcome;
use crate::read::sheets::model::NO_TEXT;
use crate::read::sheets::scan;
use crate::read::sheets::starts::Starts;
use crate::read::sheets::style::RichText;
use crate::read::xml::{Element, Xml};

/// A string with more XML than this is parsed only once, however many cells use it.
const LONG_ITEM: usize = 512;

pub struct Strings<'a> {
    part: Option<String>,
    /// The start of the part, as far as it has been needed.
    window: Option<Window<'a>>,
    pub starts: Starts<usize>,
    long_ones: BTreeMap<usize, RichText>,
}

impl<'a> Strings<'a> {
    pub fn new(part: Option<String>) -> Self {
        Self { part, window: None, starts: Starts::new(), long_ones: BTreeMap::new() }
    }

    pub fn get(&mut self, package: &mut Package<'a>, index: usize) -> Outcome<RichText> {
        loop {
            if let Some(text) = self.loaded(index)? {
                return Ok(text);
            }
            match &mut self.window {
                Some(window) if window.is_cut() => window.grow()?,
                Some(_) => return Err(NO_TEXT),
                None => self.window = Some(package.growing_window(self.part.as_deref().ok_or(NO_TEXT)?)?),
            }
        }
    }

    fn loaded(&mut self, index: usize) -> Outcome<Option<RichText>> {
        let Some(window) = &self.window else { return Ok(None) };
        let (text, is_cut) = (&window.text, window.is_cut());
        let after = |start: Option<usize>| scan::find(text, start.map_or(0, |at| at.saturating_add(1)), "si");
        let Some(start) = self.starts.get(index, after)? else { return Ok(None) };
        if let Some(long) = self.long_ones.get(&index) {
            return Ok(Some(long.clone()));
        }
        let end = after(Some(start)).or((!is_cut).then_some(text.len()));
        let Some(item) = end.and_then(|end| text.get(start..end)) else { return Ok(None) };
        let (mut xml, root) = Xml::open(item)?;
        let string = rich_text(&mut xml, &root)?;
        if item.len() > LONG_ITEM {
            self.long_ones.insert(index, string.clone());
        }
        Ok(Some(string))
    }
}

/// The text of the runs in `parent`, without the guides to pronunciation beside them.
pub fn rich_text(xml: &mut Xml<'_>, parent: &Element<'_>) -> Outcome<RichText> {
    let mut text = RichText::default();
    add_runs(xml, parent, &mut text)?;
    Ok(text)
}

fn add_runs(xml: &mut Xml<'_>, parent: &Element<'_>, text: &mut RichText) -> Outcome<()> {
    let mut own_font = None;
    while let Some(element) = xml.child(parent)? {
        match element.name() {
            "rPr" => own_font = Some(font(xml, &element)?),
            "t" => text.push(&unescape(&xml.text(&element)?), own_font),
            "r" => add_runs(xml, &element, text)?,
            _ => {}
        }
        limits::XML_TOKEN.check(text.size())?;
    }
    Ok(())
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
