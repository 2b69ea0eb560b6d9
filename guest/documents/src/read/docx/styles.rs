//! What styles and direct properties mean for the structure of the text.

use std::collections::BTreeMap;

use crate::read::flow::{Format, Role, SymbolFont};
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
    /// Whether its style hides its text.
    pub is_hidden: Option<bool>,
    /// Whether its style strikes its text out.
    is_struck: Option<bool>,
    /// Whether its end is a tracked deletion, which joins it to the next paragraph.
    pub is_joined: bool,
    pub ends_section: bool,
}

/// How a run of text looks.
#[derive(Clone, Copy, Default)]
pub struct Look {
    pub format: Format,
    pub font: Option<SymbolFont>,
    /// What the run's own properties say about hiding it.
    vanishes: Option<bool>,
    /// And about striking it out.
    strikes: Option<bool>,
}

#[derive(Default)]
struct Style {
    based_on: Option<String>,
    shape: Shape,
    look: Look,
}

#[derive(Default)]
pub struct Styles {
    by_id: BTreeMap<String, Style>,
    /// Of a paragraph that names no style.
    default_shape: Shape,
    is_hidden_by_default: bool,
}

impl Styles {
    pub fn parse(source: &str) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let (mut styles, mut default_id) = (Self::default(), String::new());
        while let Some(element) = xml.child(&root)? {
            if element.name() == "docDefaults" {
                while let Some(property) = xml.descendant(&element)? {
                    styles.is_hidden_by_default |= property.name() == "vanish" && property.flag("val", true);
                }
            }
            let Some(id) = element.attribute("styleId").filter(|id| id.len() <= MAX_ID) else { continue };
            if element.flag("default", false) && element.attribute("type").as_deref() == Some("paragraph") {
                default_id = id.to_string();
            }
            let style = styles.style(&mut xml, &element)?;
            styles.by_id.insert(id.into(), style);
        }
        styles.default_shape = styles.inherited(&default_id);
        Ok(styles)
    }

    fn style(&self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<Style> {
        let (mut style, mut named_role) = (Style::default(), None);
        while let Some(property) = xml.child(element)? {
            match property.name() {
                "name" => named_role = role_named(&property.attribute("val").unwrap_or_default()),
                "basedOn" => style.based_on = property.attribute("val").map(String::from),
                "pPr" => style.shape = self.shape(xml, &property)?,
                "rPr" => style.look = self.look(xml, &property, Look::default())?,
                _ => {}
            }
        }
        style.shape.role = named_role.or(style.shape.role);
        style.shape.is_hidden = style.look.vanishes;
        style.shape.is_struck = style.look.strikes;
        style.look.format.code = named_role == Some(Role::Code);
        Ok(style)
    }

    /// The list that a list style stands for.
    pub fn list(&self, id: &str) -> Option<u32> {
        self.by_id.get(id)?.shape.list
    }

    pub fn default_shape(&self) -> Shape {
        self.default_shape
    }

    /// Reads a `pPr` element.
    pub fn shape(&self, xml: &mut Xml<'_>, properties: &Element<'_>) -> Outcome<Shape> {
        let (mut own, mut inherited) = (Shape::default(), self.default_shape);
        while let Some(property) = xml.child(properties)? {
            match property.name() {
                "pStyle" => inherited = self.inherited(&property.attribute("val").unwrap_or_default()),
                "outlineLvl" => {
                    let level = property.number::<usize>("val").filter(|level| *level < 9);
                    own.role = Some(level.map_or(Role::Text, |level| Role::Heading(level + 1)));
                }
                "sectPr" => own.ends_section = true,
                "numPr" | "rPr" => {
                    while let Some(setting) = xml.child(&property)? {
                        match setting.name() {
                            "numId" => own.list = setting.number("val"),
                            "ilvl" => own.level = setting.number("val"),
                            "del" | "moveFrom" => own.is_joined = true,
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(own.or(inherited))
    }

    /// The look of a run without properties in a paragraph of this shape.
    pub fn plain_look(&self, shape: Shape) -> Look {
        let hidden = shape.is_hidden.unwrap_or(self.is_hidden_by_default);
        Look {
            format: Format { hidden, strike: shape.is_struck == Some(true), ..Format::default() },
            ..Look::default()
        }
    }

    /// Reads an `rPr` element.
    pub fn look(&self, xml: &mut Xml<'_>, properties: &Element<'_>, plain: Look) -> Outcome<Look> {
        let (mut look, mut of_style) = (Look::default(), Shape::default());
        while let Some(property) = xml.child(properties)? {
            let format = &mut look.format;
            match property.name() {
                "rStyle" => {
                    let id = property.attribute("val").unwrap_or_default();
                    if let Some(style) = self.by_id.get(&*id) {
                        look = Look { vanishes: look.vanishes, strikes: look.strikes, ..style.look };
                    }
                    of_style = self.inherited(&id);
                }
                "rFonts" => look.font = property.attribute("ascii").and_then(|name| SymbolFont::named(&name)),
                "b" => format.bold = property.flag("val", true),
                "i" => format.italic = property.flag("val", true),
                "strike" => look.strikes = look.strikes.max(Some(property.flag("val", true))),
                "dstrike" if property.flag("val", true) => look.strikes = Some(true),
                "vanish" => look.vanishes = Some(property.flag("val", true)),
                "vertAlign" => {
                    let position = property.attribute("val").unwrap_or_default();
                    format.raised = position == "superscript";
                    format.lowered = position == "subscript";
                }
                _ => {}
            }
        }
        // A character style that hides text shows it again in a paragraph whose style hides it.
        look.format.hidden =
            look.vanishes.unwrap_or(plain.format.hidden != (of_style.is_hidden == Some(true)));
        look.format.strike =
            look.strikes.unwrap_or(plain.format.strike != (of_style.is_struck == Some(true)));
        Ok(look)
    }

    fn inherited(&self, id: &str) -> Shape {
        let base = |style: &&Style| self.by_id.get(style.based_on.as_deref()?);
        let ancestors = std::iter::successors(self.by_id.get(id), base);
        ancestors.take(MAX_ANCESTORS).fold(Shape::default(), |shape, style| shape.or(style.shape))
    }
}

impl Shape {
    fn or(self, base: Self) -> Self {
        Self {
            role: self.role.or(base.role),
            list: self.list.or(base.list),
            level: self.level.or(base.level),
            is_hidden: self.is_hidden.or(base.is_hidden),
            is_struck: self.is_struck.or(base.is_struck),
            ..self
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
