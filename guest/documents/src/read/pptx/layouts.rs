//! The bullets that a slide's placeholders inherit from its layout, and through that from its master.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::bullets::ListStyle;
use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Further ones of a layout give no bullets.
const MAX_PLACEHOLDERS: usize = 100;
const MAX_CACHED: usize = 500;

#[derive(Clone, Copy)]
pub struct Placeholder {
    pub purpose: Use,
    index: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Title,
    Subtitle,
    Body,
    SlideNumber,
    /// A date, header or footer, or the picture of the slide on its page of notes.
    Margin,
}

/// A layout or a master.
#[derive(Default)]
pub struct Layout {
    placeholders: Vec<(Placeholder, ListStyle)>,
    /// The master's style for all bodies.
    body: ListStyle,
}

/// Those that have been read, by the names of their parts.
#[derive(Default)]
pub struct Layouts(BTreeMap<String, Rc<Layout>>);

impl Placeholder {
    /// Reads a `ph` element.
    pub fn of(element: &Element<'_>) -> Self {
        let purpose = match element.attribute("type").as_deref() {
            Some("title" | "ctrTitle") => Use::Title,
            Some("subTitle") => Use::Subtitle,
            Some("sldNum") => Use::SlideNumber,
            Some("dt" | "hdr" | "ftr" | "sldImg") => Use::Margin,
            _ => Use::Body,
        };
        Self { purpose, index: element.number("idx").unwrap_or(0) }
    }
}

impl Layout {
    pub fn list_style(&self, wanted: Placeholder) -> ListStyle {
        let alike = || self.placeholders.iter().filter(|(known, _)| known.purpose == wanted.purpose);
        match alike().find(|(known, _)| known.index == wanted.index).or_else(|| alike().next()) {
            Some((_, style)) => *style,
            None if wanted.purpose == Use::Body => self.body,
            None => ListStyle::default(),
        }
    }

    fn parse(source: &str, master: &Self) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let mut layout = Self { placeholders: Vec::new(), body: master.body };
        let mut is_in_placeholder = false;
        while let Some(element) = xml.descendant(&root)? {
            match element.name() {
                "cNvPr" => is_in_placeholder = false,
                "ph" if layout.placeholders.len() < MAX_PLACEHOLDERS => {
                    layout.placeholders.push((Placeholder::of(&element), ListStyle::default()));
                    is_in_placeholder = true;
                }
                "lstStyle" if is_in_placeholder => {
                    if let Some((_, style)) = layout.placeholders.last_mut() {
                        *style = ListStyle::parse(&mut xml, &element)?;
                    }
                }
                "bodyStyle" => layout.body = ListStyle::parse(&mut xml, &element)?,
                _ => {}
            }
        }
        for (placeholder, style) in &mut layout.placeholders {
            *style = style.or(master.list_style(*placeholder));
            if placeholder.purpose == Use::Body {
                *style = style.or(layout.body);
            }
        }
        Ok(layout)
    }
}

impl Layouts {
    /// A slide can be read without its layout.
    pub fn get(&mut self, package: &mut Package<'_>, part: Option<&str>) -> Outcome<Rc<Layout>> {
        let Some(part) = part.filter(|part| package.has(part)) else { return Ok(Rc::default()) };
        if let Some(layout) = self.0.get(part) {
            return Ok(layout.clone());
        }
        let master = match package.relationships(part)?.first("slideMaster").filter(|part| package.has(part))
        {
            Some(master) => self.read(package, master, &Layout::default())?,
            None => Rc::default(),
        };
        self.read(package, part, &master)
    }

    fn read(&mut self, package: &mut Package<'_>, part: &str, master: &Layout) -> Outcome<Rc<Layout>> {
        if let Some(layout) = self.0.get(part) {
            return Ok(layout.clone());
        }
        let layout = Rc::new(Layout::parse(&package.read(part)?, master)?);
        if self.0.len() < MAX_CACHED {
            self.0.insert(part.into(), layout.clone());
        }
        Ok(layout)
    }
}
