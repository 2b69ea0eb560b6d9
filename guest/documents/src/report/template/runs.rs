//! Copies the runs of a header or footer, and writes what stands in for its fields.

use super::copy::Copier;
use super::drawings::DRAWINGS;
use super::fields::StandIn;
use super::grammar::Name;
use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};
use crate::report::markup::number_field;

const FIELDS: &str = "fields other than page numbers (the text that they last showed stays)";

impl Copier<'_, '_> {
    /// Each thing in the run gets a run of its own, so that a field can be put between them.
    pub fn run(&mut self, xml: &mut Xml<'_>, run: &Element<'_>) -> Outcome<()> {
        let mut format = String::new();
        while let Some(child) = xml.child(run)? {
            match child.name() {
                "rPr" => format = self.element_apart(xml, &child, "w:rPr")?,
                "fldChar" => match child.attribute("fldCharType").as_deref() {
                    Some("begin") => self.part.fields.begin(),
                    Some("separate") => self.begin_result(),
                    _ => self.end_field(&format),
                },
                "instrText" => self.part.fields.add_code(&xml.text(&child)?),
                _ if self.part.fields.hides_content() => self.write_stand_in(&format),
                "object" => _ = self.left_out.insert(DRAWINGS),
                _ => self.run_content(xml, &child, &format)?,
            }
            limits::TEMPLATE_PART.check(self.part.xml.len())?;
        }
        Ok(())
    }

    fn run_content(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, format: &str) -> Outcome<()> {
        let start = self.part.xml.len();
        match (self.grammar.child("w:r", element.name()), element.name()) {
            (Some(name @ ("w:drawing" | "w:pict")), _) => self.drawing(xml, element, name)?,
            (Some(name), _) => self.element(xml, element, name)?,
            (None, "AlternateContent") => self.drawing_or_fallback(xml, element)?,
            (None, _) => {}
        }
        let content = self.part.xml.split_off(start);
        if !content.is_empty() {
            self.part.xml.extend(["<w:r>", format, &content, "</w:r>"]);
        }
        Ok(())
    }

    pub fn simple_field(&mut self, xml: &mut Xml<'_>, field: &Element<'_>) -> Outcome<()> {
        self.part.fields.begin();
        self.part.fields.add_code(&field.attribute("instr").unwrap_or_default());
        self.begin_result();
        self.children(xml, field, "w:p")?;
        self.end_field("");
        Ok(())
    }

    /// Copies its content. If that is the template's title or author, the report's takes its place.
    pub fn content_control(&mut self, xml: &mut Xml<'_>, control: &Element<'_>, parent: Name) -> Outcome<()> {
        let mut stand_in = None;
        if let Some(properties) = xml.child_if(control, "sdtPr")? {
            while let Some(property) = xml.child(&properties)? {
                if let Some(path) = property.attribute("xpath") {
                    stand_in = StandIn::for_binding(&path, self.front);
                }
            }
        }
        if stand_in.is_none() {
            return self.children(xml, control, parent);
        }
        self.part.fields.begin();
        self.part.fields.begin_result(stand_in);
        self.children(xml, control, parent)?;
        self.part.fields.end();
        Ok(())
    }

    fn begin_result(&mut self) {
        if let Some(code) = self.part.fields.code() {
            let stand_in = StandIn::for_code(code, self.front);
            self.left_out.extend(stand_in.is_none().then_some(FIELDS));
            self.part.fields.begin_result(stand_in);
        }
    }

    /// A field need not have a result.
    fn end_field(&mut self, format: &str) {
        self.begin_result();
        self.write_stand_in(format);
        self.part.fields.end();
    }

    fn write_stand_in(&mut self, format: &str) {
        match self.part.fields.take_stand_in() {
            Some(StandIn::PageField(code)) => {
                self.numbers_pages = true;
                self.part.xml += &number_field(code, 1, format);
            }
            Some(StandIn::Text(text)) => {
                self.part.xml += &format!(r#"<w:r>{format}<w:t xml:space="preserve">{text}</w:t></w:r>"#);
            }
            None => {}
        }
    }
}
