//! What styles say about the meaning of text. Automatic styles hold what was formatted by hand.

use std::collections::BTreeMap;

use super::list_style::ListStyle;
use super::{CONTENT, STYLES};
use crate::read::flow::{Format, Role};
use crate::read::limits::{self, Limit};
use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Source, Xml};

/// Styles can inherit from each other in a loop.
const MAX_ANCESTORS: usize = 16;
/// What a style takes in memory besides its names.
const STYLE_COST: usize = 48;
const LEAST_BOLD_WEIGHT: u32 = 600;

/// Each family has names of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    Paragraph,
    Text,
    Slide,
}

/// What is not set is inherited.
#[derive(Clone, Copy, Default)]
pub struct Properties {
    bold: Option<bool>,
    italic: Option<bool>,
    strike: Option<bool>,
    raised: Option<bool>,
    lowered: Option<bool>,
    pub hidden: Option<bool>,
    pub role: Option<Role>,
}

struct Style {
    parent: Option<Box<str>>,
    /// The name of a list style. An empty one turns numbering off.
    list: Option<Box<str>>,
    properties: Properties,
}

pub struct Styles {
    by_family: [BTreeMap<String, Style>; 3],
    lists: Vec<ListStyle>,
    list_indexes: BTreeMap<String, usize>,
    /// The index of the list style that numbers headings.
    pub outline: Option<usize>,
    room: Limit,
}

impl Styles {
    /// The styles that the body can use.
    pub fn of_content(package: &mut Package<'_>) -> Outcome<Self> {
        let mut styles = Self::new();
        if package.has(STYLES) {
            styles.add(&package.read_from(STYLES, None)?, &["styles"])?;
        }
        styles.add(&package.read_start(CONTENT)?, &["automatic-styles"])?;
        Ok(styles)
    }

    /// The styles that headers and footers can use. Their automatic styles reuse the names of the body's.
    pub fn of_master_pages(source: &Source) -> Outcome<Self> {
        let mut styles = Self::new();
        styles.add(source, &["styles", "automatic-styles"])?;
        Ok(styles)
    }

    /// The properties of the style that `element` names.
    pub fn properties(&self, family: Family, element: &Element<'_>) -> Properties {
        self.lineage(family, element).fold(Properties::default(), |own, style| own.or(style.properties))
    }

    /// The name of the list style that a paragraph's style asks for.
    pub fn list_name_of(&self, paragraph: &Element<'_>) -> Option<&str> {
        self.lineage(Family::Paragraph, paragraph).find_map(|style| style.list.as_deref())
    }

    pub fn list_index(&self, name: &str) -> Option<usize> {
        self.list_indexes.get(name).copied()
    }

    pub fn list(&self, index: Option<usize>) -> Option<&ListStyle> {
        self.lists.get(index?)
    }

    fn new() -> Self {
        Self {
            by_family: Default::default(),
            lists: Vec::new(),
            list_indexes: BTreeMap::new(),
            outline: None,
            room: limits::DEFINITIONS,
        }
    }

    fn lineage(&self, family: Family, element: &Element<'_>) -> impl Iterator<Item = &Style> {
        let styles = &self.by_family[family as usize];
        let own = element.attribute("style-name").and_then(|name| styles.get(&*name));
        std::iter::successors(own, |style| styles.get(style.parent.as_deref()?)).take(MAX_ANCESTORS)
    }

    fn add(&mut self, source: &Source, groups: &[&str]) -> Outcome<()> {
        let (mut xml, root) = source.open()?;
        while let Some(group) = xml.child(&root)? {
            if matches!(group.name(), "body" | "master-styles") {
                break;
            }
            while groups.contains(&group.name())
                && let Some(element) = xml.child(&group)?
            {
                match element.name() {
                    "style" => self.add_style(&mut xml, &element, group.name() == "automatic-styles")?,
                    "list-style" | "outline-style" => self.add_list(&mut xml, &element)?,
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn add_style(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, is_automatic: bool) -> Outcome<()> {
        let family = match element.attribute("family").as_deref() {
            Some("paragraph") => Family::Paragraph,
            Some("text") => Family::Text,
            Some("drawing-page") => Family::Slide,
            _ => return Ok(()),
        };
        let name = element.attribute("name").unwrap_or_default();
        let mut properties = Properties::default();
        while let Some(child) = xml.child(element)? {
            match child.name() {
                "text-properties" => properties = Properties::of_text(&child),
                "drawing-page-properties" => {
                    properties.hidden = child.attribute("visibility").map(|value| value == "hidden");
                }
                _ => {}
            }
        }
        if family == Family::Paragraph && !is_automatic {
            // That every caption is in italics emphasises nothing.
            properties =
                Properties { hidden: properties.hidden, strike: properties.strike, ..Properties::default() };
        }
        properties.role = role_named(&name);
        let [parent, list] =
            ["parent-style-name", "list-style-name"].map(|key| element.attribute(key).map(Box::<str>::from));
        let names: usize = [&parent, &list].into_iter().flatten().map(|name| name.len()).sum();
        self.room.spend(STYLE_COST + name.len() + names)?;
        self.by_family[family as usize].insert(name.into(), Style { parent, list, properties });
        Ok(())
    }

    fn add_list(&mut self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<()> {
        let name = element.attribute("name").unwrap_or_default();
        self.room.spend(STYLE_COST + name.len())?;
        if element.name() == "outline-style" {
            self.outline = Some(self.lists.len());
        }
        if !name.is_empty() {
            self.list_indexes.insert(name.into(), self.lists.len());
        }
        self.lists.push(ListStyle::parse(xml, element, &mut self.room)?);
        Ok(())
    }
}

impl Properties {
    pub fn applied_to(self, outer: Format) -> Format {
        let mut format = outer;
        format.bold = self.bold.unwrap_or(outer.bold);
        format.italic = self.italic.unwrap_or(outer.italic);
        format.strike = self.strike.unwrap_or(outer.strike);
        format.raised = self.raised.unwrap_or(outer.raised);
        format.lowered = self.lowered.unwrap_or(outer.lowered);
        format.code |= self.role == Some(Role::Code);
        format
    }

    pub fn of_text(element: &Element<'_>) -> Self {
        let is_bold = |weight: &str| weight.parse().map_or(weight == "bold", |n: u32| n >= LEAST_BOLD_WEIGHT);
        Self {
            bold: element.attribute("font-weight").map(|weight| is_bold(&weight)),
            italic: element.attribute("font-style").map(|style| style != "normal"),
            // LibreOffice writes only the type for a run within a cell.
            strike: ["text-line-through-style", "text-line-through-type"]
                .iter()
                .find_map(|name| element.attribute(name))
                .map(|line| line != "none"),
            raised: element.attribute("text-position").map(|position| height(&position) > 0),
            lowered: element.attribute("text-position").map(|position| height(&position) < 0),
            hidden: element.attribute("display").map(|display| display == "none"),
            role: None,
        }
    }

    pub fn or(self, inherited: Self) -> Self {
        Self {
            bold: self.bold.or(inherited.bold),
            italic: self.italic.or(inherited.italic),
            strike: self.strike.or(inherited.strike),
            raised: self.raised.or(inherited.raised),
            lowered: self.lowered.or(inherited.lowered),
            hidden: self.hidden.or(inherited.hidden),
            role: self.role.or(inherited.role),
        }
    }
}

/// A position is written like `super 58%` or `-33% 100%`.
fn height(position: &str) -> i32 {
    match position.split([' ', '%', '.']).next().unwrap_or_default() {
        "super" => 1,
        "sub" => -1,
        percent => percent.parse().unwrap_or(0),
    }
}

/// Built-in styles have these names in every language.
fn role_named(name: &str) -> Option<Role> {
    match name {
        "Title" => Some(Role::Heading(1)),
        "Subtitle" | "Author" | "Date" => Some(Role::Text),
        "Quotations" | "Quote" => Some(Role::Quote),
        "Preformatted_20_Text" | "Source_20_Text" | "Source_Text" => Some(Role::Code),
        _ => name.strip_prefix("Heading_20_")?.parse().ok().map(Role::Heading),
    }
}
