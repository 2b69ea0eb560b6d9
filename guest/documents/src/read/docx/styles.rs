//! What styles and direct properties mean for the structure of the text.

use std::collections::BTreeMap;

use crate::read::flow::{Format, Role};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Styles can be based on each other in a loop.
const MAX_ANCESTORS: usize = 16;
/// Ids are compared for every paragraph, so long ones would make that slow.
const MAX_ID: usize = 1024;

/// What a paragraph is. A field without a value is inherited.
#[derive(Clone, Copy, Default)]
pub struct Shape {
    pub role: Option<Role>,
    pub list: Option<u32>,
    pub level: Option<usize>,
}

#[derive(Default)]
struct Style {
    based_on: Option<String>,
    shape: Shape,
    format: Format,
}

#[derive(Default)]
pub struct Styles(BTreeMap<String, Style>);

impl Styles {
    pub fn parse(source: &str) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let mut styles = Self::default();
        while let Some(element) = xml.child(&root)? {
            let Some(id) = element.attribute("styleId").filter(|id| id.len() <= MAX_ID) else { continue };
            let (mut style, mut named_role) = (Style::default(), None);
            while let Some(property) = xml.child(&element)? {
                match property.name() {
                    "name" => named_role = role_named(&property.attribute("val").unwrap_or_default()),
                    "basedOn" => style.based_on = property.attribute("val").map(String::from),
                    "pPr" => style.shape = styles.shape(&mut xml, &property)?,
                    "rPr" => style.format = styles.format(&mut xml, &property)?,
                    _ => {}
                }
            }
            style.shape.role = named_role.or(style.shape.role);
            style.format.code = named_role == Some(Role::Code);
            styles.0.insert(id.into(), style);
        }
        Ok(styles)
    }

    /// Reads a `pPr` element.
    pub fn shape(&self, xml: &mut Xml<'_>, properties: &Element<'_>) -> Outcome<Shape> {
        let (mut own, mut inherited) = (Shape::default(), Shape::default());
        while let Some(property) = xml.child(properties)? {
            match property.name() {
                "pStyle" => inherited = self.inherited(&property.attribute("val").unwrap_or_default()),
                "outlineLvl" => {
                    let level = property.number::<usize>("val").filter(|level| *level < 9);
                    own.role = Some(level.map_or(Role::Text, |level| Role::Heading(level + 1)));
                }
                "numPr" => {
                    while let Some(setting) = xml.child(&property)? {
                        match setting.name() {
                            "numId" => own.list = setting.number("val"),
                            "ilvl" => own.level = setting.number("val"),
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(own.or(inherited))
    }

    /// Reads an `rPr` element.
    pub fn format(&self, xml: &mut Xml<'_>, properties: &Element<'_>) -> Outcome<Format> {
        let mut format = Format::default();
        while let Some(property) = xml.child(properties)? {
            match property.name() {
                "rStyle" => {
                    let style = property.attribute("val").and_then(|id| self.0.get(&*id));
                    format = style.map_or(format, |style| style.format);
                }
                "b" => format.bold = property.flag("val", true),
                "i" => format.italic = property.flag("val", true),
                "strike" | "dstrike" => format.strike |= property.flag("val", true),
                "vertAlign" => format.raised = property.attribute("val").as_deref() == Some("superscript"),
                _ => {}
            }
        }
        Ok(format)
    }

    fn inherited(&self, id: &str) -> Shape {
        let ancestors = std::iter::successors(self.0.get(id), |style| self.0.get(style.based_on.as_deref()?));
        ancestors.take(MAX_ANCESTORS).fold(Shape::default(), |shape, style| shape.or(style.shape))
    }
}

impl Shape {
    fn or(self, base: Self) -> Self {
        Self {
            role: self.role.or(base.role),
            list: self.list.or(base.list),
            level: self.level.or(base.level),
        }
    }
}

/// By the names that Word, LibreOffice, pandoc and `write_report` use. Unlike ids, the names of
/// built-in styles are the same in every language.
fn role_named(name: &str) -> Option<Role> {
    match &*name.to_ascii_lowercase() {
        "title" => Some(Role::Heading(1)),
        "subtitle" | "author" | "date" => Some(Role::Text),
        "quote" | "intense quote" | "quotations" | "block text" => Some(Role::Quote),
        "code" | "source code" | "preformatted text" | "html preformatted" => Some(Role::Code),
        "inline code" | "verbatim char" | "source text" | "html code" => Some(Role::Code),
        name => name.strip_prefix("heading ")?.parse().ok().map(Role::Heading),
    }
}
