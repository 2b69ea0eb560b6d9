//! Frames and shapes: their text, or a mark for what has none.

use super::{Scope, Walker};
use crate::read::flow::{Sink, image_mark};
use crate::read::html;
use crate::read::odf::CONTENT;
use crate::read::odf::held::{HELD_COST, plain};
use crate::read::odf::manifest::{Manifest, Object};
use crate::read::package::resolve;
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::{Element, Xml};

const SHAPES: [&str; 14] = [
    "g",
    "custom-shape",
    "rect",
    "ellipse",
    "circle",
    "line",
    "polyline",
    "polygon",
    "regular-polygon",
    "path",
    "connector",
    "caption",
    "measure",
    "scene",
];
const EMBEDDED: &str = "[embedded file]";

pub fn is_drawing(name: &str) -> bool {
    matches!(name, "frame" | "control") || SHAPES.contains(&name)
}

impl Walker<'_, '_> {
    /// Writes the text within a drawing, and gives the mark that stands for it, if any.
    pub fn drawing(
        &mut self,
        xml: &mut Xml<'_>,
        drawing: &Element<'_>,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<String> {
        match drawing.name() {
            "frame" => self.frame(xml, drawing, scope, sink),
            "control" => Ok("[form field]".into()),
            _ => self.blocks(xml, drawing, scope, sink).map(|()| String::new()),
        }
    }

    pub fn drawing_as_block(
        &mut self,
        xml: &mut Xml<'_>,
        drawing: &Element<'_>,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<()> {
        let mark = self.drawing(xml, drawing, scope, sink)?;
        if mark.is_empty() {
            return Ok(());
        }
        self.room.spend(HELD_COST + mark.len())?;
        sink.paragraph(plain(if scope.is_hidden { format!("[hidden: {mark}]") } else { mark }))
    }

    /// A frame holds one thing in several forms, such as a chart and a picture of it. The first is the best.
    fn frame(
        &mut self,
        xml: &mut Xml<'_>,
        frame: &Element<'_>,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<String> {
        if frame.flag("placeholder", false) {
            return Ok(String::new());
        }
        let mut mark = None;
        let mut is_image = false;
        let mut description = String::new();
        while let Some(element) = xml.child(frame)? {
            match element.name() {
                "title" | "desc" => {
                    let text = xml.text(&element)?;
                    if text.trim() != description.trim() {
                        self.room.spend(text.len())?;
                        description.extend([" ", &text]);
                    }
                }
                _ if mark.is_some() => {}
                "text-box" | "table" | "image" => {
                    is_image = element.name() == "image";
                    self.block(xml, &element, scope, sink)?;
                    mark = Some(String::new());
                }
                "object" => mark = Some(self.object(&element)?),
                "object-ole" | "plugin" | "applet" | "floating-frame" => mark = Some(EMBEDDED.into()),
                _ => {}
            }
        }
        Ok(if is_image { image_mark(&description) } else { mark.unwrap_or_default() })
    }

    fn object(&mut self, object: &Element<'_>) -> Outcome<String> {
        if self.manifest.is_none() {
            self.manifest = Some(Manifest::read(self.package)?);
        }
        let folder = resolve("", &object.attribute("href").unwrap_or_default());
        match self.manifest.as_ref().and_then(|manifest| manifest.objects.get(&folder)) {
            Some(Object::Chart) => Ok("[chart]".into()),
            Some(Object::Formula) => match self.package.read_definitions(&resolve(&folder, CONTENT)) {
                Ok(source) => html::plain_text(&source, self.purpose),
                Err(Problem::Damaged(_)) => Ok(EMBEDDED.into()),
                Err(problem) => Err(problem),
            },
            None => Ok(EMBEDDED.into()),
        }
    }
}
