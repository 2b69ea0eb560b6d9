//! The text of cells. Of the strings that a workbook shares, only those in use are parsed.

use std::collections::BTreeMap;
use std::mem::replace;

use crate::read::limits;
use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::sheets::model::NO_TEXT;
use crate::read::sheets::scan;
use crate::read::sheets::starts::Starts;
use crate::read::xml::{Element, Source, Xml};

/// A string with more XML than this is parsed only once, however many cells use it.
const LONG_ITEM: usize = 512;

pub struct Strings {
    part: Option<String>,
    /// All of the part, or its start.
    source: Option<Source>,
    pub starts: Starts<usize>,
    long_ones: BTreeMap<usize, String>,
}

impl Strings {
    pub fn new(part: Option<String>) -> Self {
        Self { part, source: None, starts: Starts::new(), long_ones: BTreeMap::new() }
    }

    pub fn get(&mut self, package: &mut Package<'_>, index: usize) -> Outcome<String> {
        if let Some(text) = self.loaded(index)? {
            return Ok(text);
        }
        self.load_more(package)?;
        self.get(package, index)
    }

    /// Reads as far as a page is likely to need, then all of the part, and then fails.
    fn load_more(&mut self, package: &mut Package<'_>) -> Outcome<()> {
        let part = self.part.as_deref().ok_or(NO_TEXT)?;
        let was_cut = self.source.take().map(|source| source.is_cut);
        self.source = Some(match (was_cut, self.starts.furthest) {
            (Some(false), _) => return Err(NO_TEXT),
            (None, Some(anchor)) => {
                let length = anchor.start.saturating_add(package.slice);
                let usual = replace(&mut package.slice, length);
                let start = package.read_start(part);
                package.slice = usual;
                start?
            }
            _ => package.read_from(part, None)?,
        });
        Ok(())
    }

    fn loaded(&mut self, index: usize) -> Outcome<Option<String>> {
        let Some(Source { text, is_cut, .. }) = &self.source else { return Ok(None) };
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
