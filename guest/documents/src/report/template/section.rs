//! Reads the page set-up of a template's last section. An earlier one is often a cover.

use std::collections::BTreeMap;

use super::copy::Copier;
use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};
use crate::report::design::Edge;
use crate::report::markup::escape;
use crate::report::page::{INCH, MAX_SIDE, Margins, PageSetup, Size};

const PAGES: [&str; 3] = ["default", "first", "even"];
const UNITS_PER_INCH: [(&str, f64); 6] =
    [("in", 1.0), ("cm", 2.54), ("mm", 25.4), ("pt", 72.0), ("pc", 6.0), ("", INCH as f64)];

#[derive(Default)]
pub struct Section {
    pub page: PageSetup,
    /// The relationship id of each header and footer, by its edge and the pages that it is for.
    pub references: BTreeMap<(Edge, &'static str), String>,
}

impl Copier<'_, '_> {
    pub fn last_section(&mut self, source: &str) -> Outcome<Section> {
        let (mut xml, root) = Xml::open(source)?;
        let mut section = Section::default();
        while let Some(element) = xml.descendant(&root)? {
            if element.name() == "sectPr" {
                // A section inherits headers and footers from the one before, and nothing else.
                section.page = PageSetup::default();
                while let Some(property) = xml.child(&element)? {
                    self.read_property(&mut xml, &property, &mut section)?;
                }
            }
        }
        Ok(section)
    }

    fn read_property(
        &mut self,
        xml: &mut Xml<'_>,
        property: &Element<'_>,
        section: &mut Section,
    ) -> Outcome<()> {
        let page = &mut section.page;
        match property.name() {
            "headerReference" => section.add_reference(Edge::Header, property),
            "footerReference" => section.add_reference(Edge::Footer, property),
            "pgSz" => page.size = size(property).unwrap_or_default(),
            "pgMar" => page.margins = margins(property),
            "titlePg" => page.has_title_page = property.flag("val", true),
            "pgNumType" => {
                let format =
                    property.attribute("fmt").map(|format| format!(r#" w:fmt="{}""#, escape(&format)));
                page.number_format = format.unwrap_or_default();
                page.first_number = property.number("start");
            }
            "pgBorders" => page.borders = self.element_apart(xml, property, "w:pgBorders")?,
            "docGrid" => page.grid = self.element_apart(xml, property, "w:docGrid")?,
            _ => {}
        }
        // These are written again for each section of the report.
        let page = &section.page;
        limits::TEMPLATE_PAGE.check(page.number_format.len() + page.borders.len() + page.grid.len())
    }
}

impl Section {
    fn add_reference(&mut self, edge: Edge, reference: &Element<'_>) {
        let kind = reference.attribute("type").unwrap_or("default".into());
        if let Some((pages, id)) =
            PAGES.into_iter().find(|pages| *pages == kind).zip(reference.attribute("id"))
        {
            self.references.insert((edge, pages), id.into());
        }
    }
}

fn size(element: &Element<'_>) -> Option<Size> {
    let side = |name| Some(usize::try_from(twips(element, name)?).ok()?.min(MAX_SIDE));
    Some(Size { width: side("w")?, height: side("h")? })
}

fn margins(element: &Element<'_>) -> Margins {
    let usual = Margins::default();
    let signed = |name, usual| twips(element, name).unwrap_or(usual);
    let unsigned = |name, usual| signed(name, usual).max(0);
    Margins {
        top: signed("top", usual.top),
        right: unsigned("right", usual.right),
        bottom: signed("bottom", usual.bottom),
        left: unsigned("left", usual.left),
        header: unsigned("header", usual.header),
        footer: unsigned("footer", usual.footer),
        gutter: unsigned("gutter", usual.gutter),
    }
}

/// A length may have a fraction and a unit.
fn twips(element: &Element<'_>, name: &str) -> Option<i16> {
    let value = element.attribute(name)?;
    UNITS_PER_INCH.into_iter().find_map(|(unit, per_inch)| {
        let number: f64 = value.trim().strip_suffix(unit)?.parse().ok()?;
        Some((number / per_inch * INCH as f64).round() as i16)
    })
}
