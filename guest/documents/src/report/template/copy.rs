//! Writes anew what the [`Grammar`] allows of a template's markup.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use super::fields::Fields;
use super::grammar::{Grammar, Name, local};
use crate::read::limits;
use crate::read::package::{Package, Relationships};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};
use crate::report::front::Front;
use crate::report::images::Images;
use crate::report::lists::Numbering;
use crate::report::markup::escape;
use crate::report::relations::Relations;

/// Elements whose content is copied as if it were their parent's.
const WRAPPERS: [&str; 8] =
    ["sdtContent", "smartTag", "customXml", "ins", "moveTo", "dir", "bdo", "hyperlink"];
const STYLE_REFERENCES: [Name; 8] =
    ["w:pStyle", "w:rStyle", "w:tblStyle", "w:basedOn", "w:next", "w:link", "w:styleLink", "w:numStyleLink"];
/// The only elements whose text is copied.
const TEXT_ELEMENTS: [Name; 5] = ["w:t", "wp:align", "wp:posOffset", "wp14:pctWidth", "wp14:pctHeight"];
/// Word wants a paragraph at the end of each.
const PARAGRAPH_HOLDERS: [Name; 4] = ["w:hdr", "w:ftr", "w:tc", "w:txbxContent"];
/// The report's own lists are numbered from the template's highest on, and must stay within 31 bits.
const MAX_LIST_ID: usize = 1 << 30;

const LINKS: &str = "links (their text stays)";

pub struct Copier<'a, 'b> {
    pub package: Package<'a>,
    pub images: &'a mut Images<'b>,
    pub front: &'a Front<'a>,
    pub grammar: &'a Grammar,
    /// The id in the report of each of the template's styles.
    pub style_ids: BTreeMap<String, String>,
    /// For each part that has been tried as an image, its index in `images`.
    pub image_parts: BTreeMap<String, Option<usize>>,
    pub numbering: Numbering,
    pub drawings: usize,
    pub numbers_pages: bool,
    pub left_out: BTreeSet<&'static str>,
    pub part: PartCopy,
}

/// The copy of one part, while it is made.
#[derive(Default)]
pub struct PartCopy {
    pub xml: String,
    pub relations: Relations,
    /// Those of the template's part.
    pub relationships: Relationships,
    pub fields: Fields,
    /// Whether the current drawing needs something that cannot be copied.
    pub is_drawing_broken: bool,
}

impl Copier<'_, '_> {
    /// The markup that has been written since the last call.
    pub fn take(&mut self) -> String {
        take(&mut self.part.xml)
    }

    /// Returns the copy of `element` instead of adding it to the part.
    pub fn element_apart(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, name: Name) -> Outcome<String> {
        let start = self.part.xml.len();
        self.element(xml, element, name)?;
        Ok(self.part.xml.split_off(start))
    }

    /// The same for what is in `element`.
    pub fn content_apart(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, name: Name) -> Outcome<String> {
        let start = self.part.xml.len();
        self.content(xml, element, name)?;
        Ok(self.part.xml.split_off(start))
    }

    /// Copies `element` as a `name`.
    pub fn element(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, name: Name) -> Outcome<()> {
        if self.is_void(element, name) {
            return Ok(());
        }
        self.start_tag(element, name);
        if TEXT_ELEMENTS.contains(&name) {
            self.part.xml += &escape(&xml.text(element)?);
        } else {
            self.content(xml, element, name)?;
        }
        self.part.xml.extend(["</", name, ">"]);
        limits::TEMPLATE_PART.check(self.part.xml.len())
    }

    /// Copies what a `name` may hold.
    pub fn content(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, name: Name) -> Outcome<()> {
        self.children(xml, element, name)?;
        if PARAGRAPH_HOLDERS.contains(&name) && !self.part.xml.ends_with("</w:p>") {
            self.part.xml += "<w:p></w:p>";
        }
        Ok(())
    }

    /// Copies the children of `element` into a `parent`. The reader's limit on nesting bounds the recursion.
    pub fn children(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, parent: Name) -> Outcome<()> {
        while let Some(child) = xml.child(element)? {
            match (self.grammar.child(parent, child.name()), child.name()) {
                (Some("w:r"), _) => self.run(xml, &child)?,
                (Some(name), _) => self.element(xml, &child, name)?,
                (None, "AlternateContent") => self.fallback(xml, &child, parent)?,
                (None, "sdt") => self.content_control(xml, &child, parent)?,
                (None, "fldSimple") if parent == "w:p" => self.simple_field(xml, &child)?,
                (None, wrapper) if WRAPPERS.contains(&wrapper) => {
                    self.left_out.extend((wrapper == "hyperlink").then_some(LINKS));
                    self.children(xml, &child, parent)?;
                }
                (None, _) => {}
            }
            limits::TEMPLATE_PART.check(self.part.xml.len())?;
        }
        Ok(())
    }

    /// Of markup for newer programs and its fallback, this copies the fallback.
    fn fallback(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, parent: Name) -> Outcome<()> {
        while let Some(child) = xml.child(element)? {
            if child.name() == "Fallback" {
                self.children(xml, &child, parent)?;
            }
        }
        Ok(())
    }

    /// Whether an allowed element has no use in the report.
    fn is_void(&self, element: &Element<'_>, name: Name) -> bool {
        match name {
            "w:lang" => self.front.language.is_some(),
            // Some programs put one that names no image into every shape.
            "v:imagedata" => {
                ["id", "relid", "href", "src"].iter().all(|name| element.attribute(name).is_none())
            }
            _ if STYLE_REFERENCES.contains(&name) => {
                !element.attribute("val").is_some_and(|id| self.style_ids.contains_key(&*id))
            }
            _ => false,
        }
    }

    fn start_tag(&mut self, element: &Element<'_>, name: Name) {
        self.part.xml.extend(["<", name]);
        let prefix = if name.starts_with("w:") { "w:" } else { "" };
        for attribute in self.grammar.attributes(name) {
            if let Some(value) = self.value(element, name, attribute) {
                self.part.xml.extend([" ", prefix, attribute, "=\"", &escape(&value), "\""]);
            }
        }
        self.part.xml += if name == "w:t" { r#" xml:space="preserve">"# } else { ">" };
    }

    /// The value that `attribute` has in the copy of `element`.
    fn value(&mut self, element: &Element<'_>, name: Name, attribute: Name) -> Option<String> {
        if attribute.starts_with("r:") {
            return self.image_id(element.prefixed_attribute(local(attribute)).as_deref());
        }
        let value = element.attribute(local(attribute))?;
        match (name, attribute) {
            ("w:style", "styleId") => self.style_ids.get(&*value).cloned(),
            _ if STYLE_REFERENCES.contains(&name) => self.style_ids.get(&*value).cloned(),
            ("w:num" | "w:numId", _) => Some(list_id(&value, &mut self.numbering.highest_list)),
            ("w:abstractNum" | "w:abstractNumId", _) => {
                Some(list_id(&value, &mut self.numbering.highest_scheme))
            }
            _ if name.starts_with("w:") => Some(value.into()),
            _ => self.drawing_value(name, attribute, &value),
        }
    }
}

fn list_id(value: &str, highest: &mut usize) -> String {
    let id = value.trim().parse().unwrap_or(0).min(MAX_LIST_ID);
    *highest = id.max(*highest);
    id.to_string()
}
