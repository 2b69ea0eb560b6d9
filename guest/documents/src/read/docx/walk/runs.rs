//! Walks what is within a paragraph.

use std::mem::take;

use super::{SKIPPED, Walker};
use crate::read::conversion::Purpose;
use crate::read::docx::fields::Fields;
use crate::read::docx::forms;
use crate::read::docx::styles::Look;
use crate::read::flow::{Format, Line, SymbolFont, equation, placeholder};
use crate::read::pptx::{Block, read_chart};
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::{Element, Xml};

/// About what the marks around a run with a format take.
const MARKS_COST: usize = 16;

/// The text of a paragraph so far.
pub struct Runs {
    /// Headings and code have none.
    pub has_emphasis: bool,
    pub is_code: bool,
    /// The values of its charts, which follow it.
    pub charts: Vec<Block>,
    line: Line,
    fields: Fields,
    /// The description of the drawing that is being walked.
    alt: String,
    /// The state of the check box that is being walked, until it has replaced the box's own symbol.
    check_box: Option<char>,
    /// Whether the content control that is being walked has had no text yet.
    is_control_empty: bool,
}

impl Runs {
    pub fn new(purpose: Purpose) -> Self {
        let (line, fields) = (Line::new(purpose), Fields::default());
        Self {
            has_emphasis: true,
            is_code: false,
            charts: Vec::new(),
            line,
            fields,
            alt: String::new(),
            check_box: None,
            is_control_empty: false,
        }
    }

    pub fn finish(mut self) -> String {
        self.fields.finish(&mut self.line);
        self.line.finish()
    }
}

impl Walker<'_, '_> {
    pub fn inline(
        &mut self,
        xml: &mut Xml<'_>,
        parent: &Element<'_>,
        inherited: Look,
        runs: &mut Runs,
    ) -> Outcome<()> {
        let mut look = inherited;
        while let Some(element) = xml.child(parent)? {
            match element.name() {
                "rPr" => look = self.styles.look(xml, &element, inherited)?,
                "t" => {
                    let mut text = xml.text(&element)?;
                    if let Some(font) = look.font {
                        text = text.chars().map(|character| font.shown(character)).collect();
                    }
                    self.text(&text, look.format, runs)?;
                }
                "sym" | "symEx" => self.text(&symbol(&element).to_string(), look.format, runs)?,
                "tab" | "ptab" => self.add("\t", look.format, runs)?,
                "noBreakHyphen" => self.add("-", look.format, runs)?,
                "docPr" => {
                    runs.alt = element.attribute("descr").unwrap_or_default().into();
                    self.room.spend(runs.alt.len())?;
                }
                "instrText" | "fldChar" | "fldSimple" => self.field(xml, &element, look, runs)?,
                "hyperlink" => self.hyperlink(xml, &element, look, runs)?,
                "sdt" => self.control(xml, &element, look, runs)?,
                "oMath" | "oMathPara" => {
                    self.text(&equation(xml, &element)?, look.format.for_marks(), runs)?
                }
                "txbxContent" => {
                    let text = self.flattened(xml, &element)?;
                    self.add(&format!("\n{text}\n"), look.format.for_marks(), runs)?;
                }
                name if name == "pPr" || SKIPPED.contains(&name) => {}
                _ => {
                    if let Some(mark) = self.mark(&element, runs) {
                        self.add(&mark, look.format.for_marks(), runs)?;
                    }
                    if element.name() == "chart" && !look.format.hidden {
                        self.chart(&element, runs)?;
                    }
                    self.inline(xml, &element, look, runs)?;
                }
            }
        }
        Ok(())
    }

    fn chart(&mut self, element: &Element<'_>, runs: &mut Runs) -> Outcome<()> {
        let Some(part) = element.attribute("id").and_then(|id| self.links.target(&id)) else { return Ok(()) };
        match self.package.read(part).and_then(|source| read_chart(&source, &mut self.room)) {
            Ok(blocks) => runs.charts.extend(blocks),
            // The chart's mark still stands, and the document's own text is sound.
            Err(Problem::Damaged(_)) => {}
            Err(problem) => return Err(problem),
        }
        self.saw_text |= !runs.charts.is_empty();
        Ok(())
    }

    /// What stands for an element that is not text.
    fn mark(&mut self, element: &Element<'_>, runs: &mut Runs) -> Option<String> {
        let kind = match element.name() {
            "br" | "cr" => return Some("\n".into()),
            "footnoteReference" | "endnoteReference" | "commentReference" => {
                return Some(note_label(element));
            }
            "blip" | "imagedata" => "image",
            "chart" => "chart",
            "relIds" => "diagram",
            "OLEObject" => "embedded file",
            _ => return None,
        };
        self.saw_image |= kind == "image";
        // The picture of an embedded file is no scan.
        self.saw_text |= kind == "embedded file";
        Some(placeholder(kind, &take(&mut runs.alt)))
    }

    fn hyperlink(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        look: Look,
        runs: &mut Runs,
    ) -> Outcome<()> {
        let Some(url) = element.attribute("id").and_then(|id| self.links.target(&id)) else {
            return self.inline(xml, element, look, runs);
        };
        let anchor = element.attribute("anchor").map(|anchor| format!("#{anchor}")).unwrap_or_default();
        let end = format!("]({url}{anchor})");
        // It is held while the link's text is walked, which may hold further links.
        self.room.spend(end.len())?;
        self.add("[", look.format.for_marks(), runs)?;
        self.inline(xml, element, look, runs)?;
        runs.line.push(&end, look.format.for_marks());
        Ok(())
    }

    fn field(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        look: Look,
        runs: &mut Runs,
    ) -> Outcome<()> {
        let format = look.format.for_marks();
        match (element.name(), element.attribute("fldCharType").as_deref()) {
            ("instrText", _) => runs.fields.instruct(&xml.text(element)?, &mut self.room)?,
            ("fldSimple", _) => {
                runs.fields.begin(format, &mut self.room)?;
                runs.fields.instruct(&element.attribute("instr").unwrap_or_default(), &mut self.room)?;
                runs.fields.separate(&mut runs.line);
                self.inline(xml, element, look, runs)?;
                runs.fields.end(&mut runs.line);
            }
            (_, Some("begin")) => {
                let value = forms::field_value(xml, element)?;
                if let Some(value) = &value {
                    self.text(value, format, runs)?;
                }
                runs.fields.begin(format, &mut self.room)?;
                if value.is_some() {
                    runs.fields.drop_result();
                }
            }
            (_, Some("separate")) => runs.fields.separate(&mut runs.line),
            (_, Some("end")) => runs.fields.end(&mut runs.line),
            _ => {}
        }
        Ok(())
    }

    fn control(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        look: Look,
        runs: &mut Runs,
    ) -> Outcome<()> {
        let control = match xml.child_if(element, "sdtPr")? {
            Some(properties) => forms::Control::parse(xml, &properties)?,
            None => forms::Control::default(),
        };
        runs.check_box = control.check_box;
        runs.is_control_empty = true;
        self.room.spend(control.choice.len())?;
        self.inline(xml, element, look, runs)?;
        if runs.is_control_empty {
            self.text(&control.choice, look.format, runs)?;
        }
        Ok(())
    }

    fn text(&mut self, mut text: &str, format: Format, runs: &mut Runs) -> Outcome<()> {
        if let Some(check_box) = runs.check_box.take() {
            self.text(&check_box.to_string(), format.for_marks(), runs)?;
            if text.chars().count() == 1 {
                text = "";
            }
        }
        if !text.trim().is_empty() {
            self.saw_text = true;
            runs.is_control_empty = false;
        }
        if runs.fields.takes_text() {
            return runs.fields.instruct(text, &mut self.room);
        }
        self.add(text, format, runs)
    }

    fn add(&mut self, text: &str, mut format: Format, runs: &mut Runs) -> Outcome<()> {
        if !runs.has_emphasis {
            let strike = format.strike && !runs.is_code;
            format = Format { strike, raised: format.raised, lowered: format.lowered, ..format.for_marks() };
        }
        self.room.spend(text.len() + if format == Format::default() { 0 } else { MARKS_COST })?;
        runs.line.push(text, format);
        Ok(())
    }
}

/// The same for a note and for a reference to it.
pub fn note_label(element: &Element<'_>) -> String {
    let kind = element.name().trim_end_matches("Reference");
    let id = element.attribute("id").unwrap_or_default();
    if kind == "footnote" { format!("[^{id}]") } else { format!("[^{kind}-{id}]") }
}

fn symbol(element: &Element<'_>) -> char {
    let code = element.attribute("char").and_then(|hex| u32::from_str_radix(&hex, 16).ok());
    let font = element.attribute("font").and_then(|name| SymbolFont::named(&name));
    match (code.and_then(char::from_u32), font) {
        (Some(character), Some(font)) => font.shown(character),
        (Some(character), None) if !SymbolFont::is_private_code(character) => character,
        _ => char::REPLACEMENT_CHARACTER,
    }
}
