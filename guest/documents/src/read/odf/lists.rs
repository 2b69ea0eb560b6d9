//! Lists and numbered headings. A file stores where a list starts or goes on, and not its numbers.

use std::mem::{replace, take};

use serde::{Deserialize, Serialize};

use super::CONTENT;
use super::list_style::{LEVELS, depth_in};
use super::numbering::Key;
use super::walk::{Item, Scope, Walker};
use crate::read::flow::{Lines, Marker, Sink};
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::{Element, Xml};

/// What the counts under one key take in memory.
const KEY_COST: usize = 48;

/// A list that is not within another.
#[derive(Clone, Deserialize, Serialize)]
pub struct List {
    style: Option<usize>,
    /// Later lists can refer to it by any of these.
    keys: Vec<Key>,
    counts: Vec<u32>,
}

/// A list or one within it.
#[derive(Clone, Copy)]
pub struct Level {
    depth: usize,
    style: Option<usize>,
}

impl List {
    pub fn outermost(&self) -> Level {
        Level { depth: 0, style: self.style }
    }
}

impl Walker<'_, '_> {
    pub fn list(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<()> {
        let mut list = self.start_list(element)?;
        let level = list.outermost();
        if element.name() == "numbered-paragraph" {
            let level = Level { depth: depth_in(element, "level"), ..level };
            self.item(xml, element, &mut list, level, scope, sink)?;
        }
        while let Some(item) = xml.child(element)? {
            self.item(xml, &item, &mut list, level, scope, sink)?;
        }
        self.end_list(list)
    }

    pub fn start_list(&mut self, element: &Element<'_>) -> Outcome<List> {
        if self.last_list.is_some_and(|offset| element.place().offset >= offset) {
            return Err(Problem::PageFull);
        }
        let style = self.list_style(element, "style-name");
        if self.numbers_headings(style) {
            return Ok(List { style, keys: Vec::new(), counts: self.numbering.headings.clone() });
        }
        if self.styles.list(style).is_some_and(|style| !style.has_numbers()) {
            return Ok(List { style, keys: Vec::new(), counts: Vec::new() });
        }
        let id = |attribute| element.attribute(attribute).map(|id| Key::of_id(&id));
        let named = id("continue-list").or_else(|| id("list-id"));
        let last_alike = Key::of_style(style);
        let continued = named.or(element.flag("continue-numbering", false).then_some(last_alike));
        if continued.is_some_and(|key| self.numbering.may_have_forgotten(key)) {
            self.count_again(element.place().offset)?;
        }
        let counts = continued.map(|key| self.numbering.counts(key)).unwrap_or_default();
        Ok(List { style, keys: [named, Some(last_alike), id("id")].into_iter().flatten().collect(), counts })
    }

    pub fn end_list(&mut self, list: List) -> Outcome<()> {
        for key in list.keys {
            self.room.spend(KEY_COST)?;
            self.numbering.end_list(key, &list.counts);
        }
        if self.numbers_headings(list.style) {
            self.numbering.headings = list.counts;
        }
        Ok(())
    }

    /// Only an item's first paragraph has a label. An item that starts with a list has none, and is not counted.
    pub fn item(
        &mut self,
        xml: &mut Xml<'_>,
        item: &Element<'_>,
        list: &mut List,
        level: Level,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<()> {
        let Level { depth, .. } = level;
        let mut wants_label = item.name() != "list-header";
        let mut has_list = false;
        while let Some(element) = xml.child(item)? {
            match element.name() {
                "p" | "h" => {
                    let marker = if take(&mut wants_label) {
                        Some(self.next_marker(item, &element, list, level))
                    } else {
                        (item.name() != "list-header").then(|| Marker::Label(String::new()))
                    };
                    self.paragraph(xml, &element, Item { marker, depth }, scope, sink)?;
                }
                "list" => {
                    wants_label = false;
                    if replace(&mut has_list, true) && !element.flag("continue-numbering", false) {
                        list.counts.truncate(depth + 1);
                    }
                    let style = self.list_style(&element, "style-name").or(level.style);
                    let inner = Level { depth: (depth + 1).min(LEVELS - 1), style };
                    while let Some(item) = xml.child(&element)? {
                        self.item(xml, &item, list, inner, scope, sink)?;
                    }
                }
                _ => self.block(xml, &element, scope, sink)?,
            }
        }
        Ok(())
    }

    /// Counts a heading that is not in a list.
    pub fn heading_marker(&mut self, heading: &Element<'_>) -> Option<Marker> {
        let outline = self.styles.list(self.styles.outline)?;
        let is_outline = |name| self.numbers_headings(self.styles.list_index(name));
        if heading.flag("is-list-header", false) || !self.styles.list_name_of(heading).is_none_or(is_outline)
        {
            return None;
        }
        let depth = depth_in(heading, "outline-level");
        let start = heading.number("start-value").unwrap_or(outline.start(depth));
        let restart = heading.flag("restart-numbering", false).then_some(start);
        Some(outline.next(&mut self.numbering.headings, depth, restart))
    }

    fn next_marker(
        &self,
        item: &Element<'_>,
        paragraph: &Element<'_>,
        list: &mut List,
        level: Level,
    ) -> Marker {
        let of_paragraph = || self.styles.list_index(self.styles.list_name_of(paragraph)?);
        let index = self.list_style(item, "style-override").or(level.style).or_else(of_paragraph);
        match self.styles.list(index) {
            Some(style) => style.next(&mut list.counts, level.depth, item.number("start-value")),
            None => Marker::Bullet,
        }
    }

    fn list_style(&self, element: &Element<'_>, attribute: &str) -> Option<usize> {
        self.styles.list_index(&element.attribute(attribute)?)
    }

    fn numbers_headings(&self, style: Option<usize>) -> bool {
        style.is_some() && style == self.styles.outline
    }

    /// Walks the document from its start to the list at `offset`, to learn where every earlier list has ended.
    fn count_again(&mut self, offset: usize) -> Outcome<()> {
        let source = self.package.read_from(CONTENT, None)?;
        let (mut xml, root) = source.open()?;
        let mut walker = Walker::new(self.package, self.styles, self.purpose);
        walker.last_list = Some(offset);
        match walker.blocks(&mut xml, &root, Scope::default(), &mut Lines::default()) {
            Ok(()) | Err(Problem::PageFull) => {}
            Err(problem) => return Err(problem),
        }
        self.numbering = walker.numbering;
        Ok(())
    }
}
