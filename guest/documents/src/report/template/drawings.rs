//! Copies the drawings of a header or footer. One that needs more than an embedded image is left out whole.

use std::mem::{replace, take};

use super::copy::Copier;
use super::grammar::Name;
use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};
use crate::report::images::MAX_SOURCES;

pub const DRAWINGS: &str = "objects, charts, and pictures that are linked, too large or not PNG, JPEG or GIF";

const GRAPHIC_KINDS: [&str; 3] = [
    "http://schemas.openxmlformats.org/drawingml/2006/picture",
    "http://schemas.microsoft.com/office/word/2010/wordprocessingShape",
    "http://schemas.microsoft.com/office/word/2010/wordprocessingGroup",
];
/// Ids are unique in a report, and those of the body's pictures count from 1.
const FIRST_ID: usize = 1 << 24;
/// A name is compared each time that its image is used.
const MAX_PART_NAME: usize = 255;

impl Copier<'_, '_> {
    pub fn drawing(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, name: Name) -> Outcome<()> {
        // A text box has fields and drawings of its own.
        let outer_fields = take(&mut self.part.fields);
        let is_outer_broken = take(&mut self.part.is_drawing_broken);
        let start = self.part.xml.len();
        self.element(xml, element, name)?;
        self.part.fields = outer_fields;
        if replace(&mut self.part.is_drawing_broken, is_outer_broken) {
            self.part.xml.truncate(start);
            self.left_out.insert(DRAWINGS);
        }
        Ok(())
    }

    /// Word writes a shape twice, in the newer markup and in the older. One is enough.
    pub fn drawing_or_fallback(&mut self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<()> {
        while let Some(choice) = xml.child(element)? {
            let required = choice.attribute("Requires");
            let known = ["wps", "wpg"].into_iter().find(|known| required.as_deref() == Some(known));
            if known.is_none() && choice.name() != "Fallback" {
                continue;
            }
            let Some(content) = xml.child(&choice)? else { continue };
            let Some(name) = self.grammar.child("w:r", content.name()) else { continue };
            let Some(known) = known else { return self.drawing(xml, &content, name) };
            self.part.xml += &format!(r#"<mc:AlternateContent><mc:Choice Requires="{known}">"#);
            self.drawing(xml, &content, name)?;
            self.part.xml += "</mc:Choice></mc:AlternateContent>";
            return Ok(());
        }
        self.left_out.insert(DRAWINGS);
        Ok(())
    }

    /// The value that an attribute has in the copy.
    pub fn drawing_value(&mut self, name: Name, attribute: Name, value: &str) -> Option<String> {
        match (name, attribute) {
            ("wp:docPr", "id") => {
                self.drawings += 1;
                Some((FIRST_ID + self.drawings).to_string())
            }
            ("a:graphicData", _) => {
                // The strict schema has other addresses with the same last word.
                let kind = GRAPHIC_KINDS
                    .into_iter()
                    .find(|kind| kind.rsplit('/').next() == value.rsplit('/').next());
                self.part.is_drawing_broken |= kind.is_none();
                kind.map(Into::into)
            }
            // In the older markup, these two could hold an address.
            ("v:shape", "type") if !value.starts_with('#') => None,
            (_, "style") if value.contains(['(', '\\', '/']) => None,
            _ => Some(value.into()),
        }
    }

    /// Embeds the image that the template has under this `id`, and returns its id in the report.
    pub fn image_id(&mut self, id: Option<&str>) -> Option<String> {
        let index = id.and_then(|id| self.embed(id));
        self.part.is_drawing_broken |= index.is_none();
        self.part.relations.images.extend(index);
        Some(format!("image{}", index?))
    }

    /// The target is only ever a key into the template's archive, even if it is meant as an external one.
    fn embed(&mut self, id: &str) -> Option<usize> {
        let part = self.part.relationships.target(id).filter(|part| part.len() <= MAX_PART_NAME)?;
        if let Some(known) = self.image_parts.get(part) {
            return *known;
        }
        if self.image_parts.len() == MAX_SOURCES {
            return None;
        }
        let bytes = self.package.read_bytes(part, limits::TEMPLATE_IMAGE).ok();
        let index = bytes.and_then(|bytes| self.images.embed_bytes(bytes));
        self.image_parts.insert(part.into(), index);
        index
    }
}
