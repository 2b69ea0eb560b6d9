//! The fonts and number formats of cells, and the fonts of the spans within them.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::codes::Codes;
use crate::read::limits::{self, Limit};
use crate::read::odf::Properties;
use crate::read::package::Stream;
use crate::read::problem::Outcome;
use crate::read::sheets::style::{Font, NumberFormat, Style};
use crate::read::xml::{Element, Xml};

/// Styles can inherit from each other in a loop.
const MAX_ANCESTORS: usize = 16;
/// What a style takes in memory besides its names.
const STYLE_COST: usize = 48;

/// The styles as they are written.
pub struct Definitions {
    cells: BTreeMap<String, Definition>,
    spans: BTreeMap<String, Properties>,
    codes: Codes,
    room: Limit,
}

struct Definition {
    parent: Option<String>,
    number_style: Option<String>,
    properties: Properties,
}

#[derive(Default)]
pub struct Styles {
    cells: BTreeMap<String, (Rc<NumberFormat>, Font)>,
    spans: BTreeMap<String, Properties>,
    general: Rc<NumberFormat>,
}

impl Definitions {
    pub fn new() -> Self {
        Self {
            cells: BTreeMap::new(),
            spans: BTreeMap::new(),
            codes: Codes::default(),
            room: limits::DEFINITIONS,
        }
    }

    /// Reads `part` up to the first element with the name `end`.
    pub fn add(&mut self, part: &mut Stream<'_>, end: &str) -> Outcome<()> {
        part.walk(None, &mut |xml, element| {
            match element.name() {
                name if name == end => return Ok(ControlFlow::Break(())),
                "style" => self.add_style(xml, element)?,
                "number-style" | "currency-style" | "percentage-style" | "text-style" => {
                    let size = self.codes.add(xml, element)?;
                    self.room.spend(STYLE_COST + size)?;
                }
                "time-style" if !element.flag("truncate-on-overflow", true) => {
                    let size = self.codes.add(xml, element)?;
                    self.room.spend(STYLE_COST + size)?;
                }
                _ => {}
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    fn add_style(&mut self, xml: &mut Xml<'_>, style: &Element<'_>) -> Outcome<()> {
        let mut properties = Properties::default();
        while let Some(child) = xml.child(style)? {
            if child.name() == "text-properties" {
                properties = Properties::of_text(&child);
            }
        }
        let names = ["name", "parent-style-name", "data-style-name"]
            .map(|key| style.attribute(key).map(String::from));
        let size = STYLE_COST + names.iter().flatten().map(String::len).sum::<usize>();
        let [Some(name), parent, number_style] = names else { return Ok(()) };
        match style.attribute("family").as_deref() {
            Some("table-cell") => {
                _ = self.cells.insert(name, Definition { parent, number_style, properties })
            }
            Some("text") => _ = self.spans.insert(name, properties),
            _ => return Ok(()),
        }
        self.room.spend(size)
    }

    pub fn resolve(self) -> Styles {
        let (mut styles, mut formats) = (Styles::default(), BTreeMap::new());
        for (name, own) in &self.cells {
            let lineage = || {
                std::iter::successors(Some(own), |style| self.cells.get(style.parent.as_ref()?))
                    .take(MAX_ANCESTORS)
            };
            let properties = lineage().fold(Properties::default(), |own, style| own.or(style.properties));
            let format = match lineage().find_map(|style| style.number_style.as_deref()) {
                Some(name) => {
                    formats.entry(name).or_insert_with(|| Rc::new(NumberFormat::parse(&self.codes.get(name))))
                }
                None => &styles.general,
            };
            styles.cells.insert(name.clone(), (format.clone(), font_of(properties, Font::default())));
        }
        Styles { spans: self.spans, ..styles }
    }
}

impl Styles {
    pub fn of_cell(&self, name: Option<&str>) -> Style<'_> {
        match name.and_then(|name| self.cells.get(name)) {
            Some((format, font)) => Style { format, font: *font },
            None => Style { format: &self.general, font: Font::default() },
        }
    }

    pub fn font_within(&self, span: &Element<'_>, outer: Font) -> Font {
        let properties = span.attribute("style-name").and_then(|name| self.spans.get(&*name));
        properties.map_or(outer, |properties| font_of(*properties, outer))
    }
}

fn font_of(properties: Properties, outer: Font) -> Font {
    Font { bold: false, italic: false, ..properties.applied_to(outer) }
}
