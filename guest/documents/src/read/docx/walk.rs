//! Walks WordprocessingML. Unknown elements are entered, so that no wrapper can hide text.

use std::mem::take;

use super::numbering::{LEVELS, Numbering};
use super::styles::{Shape, Styles};
use crate::read::conversion::Purpose;
use crate::read::flow::{Format, Line, Lines, Marker, Paragraph, Role, Sink};
use crate::read::limits::{self, Limit};
use crate::read::package::Relationships;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Deleted and moved-away text, second copies for older programs, and settings.
const SKIPPED: [&str; 6] = ["del", "moveFrom", "Fallback", "sdtPr", "sectPr", "rt"];
/// What a cell takes in memory while its table is held.
const CELL_COST: usize = 12;
const MAX_SPAN: usize = 63;

pub struct Walker {
    /// Of the part that is being walked.
    pub links: Relationships,
    purpose: Purpose,
    styles: Styles,
    numbering: Numbering,
    /// Text is held in paragraphs and tables before it is written, so it counts when it is read.
    room: Limit,
    /// The description of the drawing that is being walked.
    alt: String,
    saw_text: bool,
    saw_image: bool,
}

impl Walker {
    pub fn new(purpose: Purpose, styles: Styles, numbering: Numbering) -> Self {
        let links = Relationships::default();
        Self {
            links,
            purpose,
            styles,
            numbering,
            room: limits::TEXT,
            alt: String::new(),
            saw_text: false,
            saw_image: false,
        }
    }

    pub fn only_saw_images(&self) -> bool {
        self.saw_image && !self.saw_text
    }

    pub fn blocks(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>, sink: &mut dyn Sink) -> Outcome<()> {
        while let Some(element) = xml.child(parent)? {
            match element.name() {
                "p" => sink.paragraph(self.paragraph(xml, &element)?)?,
                "tbl" => {
                    let mut rows = Vec::new();
                    self.rows(xml, &element, &mut rows)?;
                    rows.retain(|row| !row.is_empty());
                    sink.table(&rows)?;
                }
                "altChunk" => {
                    let text = "[embedded file]".into();
                    sink.paragraph(Paragraph { text, role: Role::Text, marker: None, level: 0 })?;
                }
                name if SKIPPED.contains(&name) => {}
                _ => self.blocks(xml, &element, sink)?,
            }
        }
        Ok(())
    }

    /// The blocks within `parent` as plain lines.
    pub fn flattened(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>) -> Outcome<String> {
        let mut lines = Lines::default();
        self.blocks(xml, parent, &mut lines)?;
        Ok(lines.0.finish()?.trim_end().into())
    }

    fn rows(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>, rows: &mut Vec<Vec<String>>) -> Outcome<()> {
        while let Some(element) = xml.child(parent)? {
            match (element.name(), rows.last_mut()) {
                ("tr", _) => {
                    self.room.spend(CELL_COST)?;
                    rows.push(Vec::new());
                    self.rows(xml, &element, rows)?;
                }
                ("gridBefore", Some(row)) => self.pad(row, element.number("val").unwrap_or(0))?,
                ("tc", Some(row)) => self.cell(xml, &element, row)?,
                (name, _) if SKIPPED.contains(&name) => {}
                _ => self.rows(xml, &element, rows)?,
            }
        }
        Ok(())
    }

    fn cell(&mut self, xml: &mut Xml<'_>, cell: &Element<'_>, row: &mut Vec<String>) -> Outcome<()> {
        let mut span = 1_usize;
        if let Some(properties) = xml.child_if(cell, "tcPr")? {
            while let Some(property) = xml.child(&properties)? {
                if property.name() == "gridSpan" {
                    span = property.number("val").unwrap_or(1);
                }
            }
        }
        self.room.spend(CELL_COST)?;
        row.push(self.flattened(xml, cell)?);
        self.pad(row, span.saturating_sub(1))
    }

    /// Markdown has no merged cells. Empty ones keep the others under their headers.
    fn pad(&mut self, row: &mut Vec<String>, cells: usize) -> Outcome<()> {
        let cells = cells.min(MAX_SPAN);
        self.room.spend(cells * CELL_COST)?;
        row.resize(row.len() + cells, String::new());
        Ok(())
    }

    fn paragraph(&mut self, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<Paragraph> {
        let shape = match xml.child_if(element, "pPr")? {
            Some(properties) => self.styles.shape(xml, &properties)?,
            None => Shape::default(),
        };
        let (role, level) = (shape.role.unwrap_or(Role::Text), shape.level.unwrap_or(0).min(LEVELS - 1));
        let marker = shape.list.and_then(|list| self.numbering.next(list, level));
        self.room.spend(if let Some(Marker::Label(label)) = &marker { label.len() + 1 } else { 1 })?;
        let mut line = Line::new(self.purpose);
        self.inline(xml, element, role, &mut line)?;
        Ok(Paragraph { text: line.finish(), role, marker, level })
    }

    fn inline(
        &mut self,
        xml: &mut Xml<'_>,
        parent: &Element<'_>,
        role: Role,
        line: &mut Line,
    ) -> Outcome<()> {
        let mut format = Format::default();
        while let Some(element) = xml.child(parent)? {
            match element.name() {
                "rPr" if matches!(role, Role::Text | Role::Quote) => {
                    format = self.styles.format(xml, &element)?
                }
                "t" => {
                    let text = xml.text(&element)?;
                    self.saw_text |= !text.trim().is_empty();
                    self.add(line, &text, format)?;
                }
                "tab" | "ptab" => self.add(line, "\t", format)?,
                "noBreakHyphen" => self.add(line, "-", format)?,
                "sym" => self.add(line, &symbol(&element).to_string(), format)?,
                "docPr" => self.alt = element.attribute("descr").unwrap_or_default().into(),
                "pPr" | "rPr" => {}
                name if SKIPPED.contains(&name) => {}
                _ => self.structure(xml, &element, role, line)?,
            }
        }
        Ok(())
    }

    /// The parts of a paragraph that are not its plain text.
    fn structure(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        role: Role,
        line: &mut Line,
    ) -> Outcome<()> {
        let link = if element.name() == "hyperlink" { element.attribute("id") } else { None };
        let (before, after) = match (element.name(), link.and_then(|id| self.links.target(&id))) {
            (_, Some(url)) => ("[".into(), format!("]({url})")),
            ("br" | "cr", _) => ("\n".into(), String::new()),
            ("footnoteReference" | "endnoteReference" | "commentReference", _) => {
                (note_label(element), String::new())
            }
            ("blip" | "imagedata", _) => (self.image(), String::new()),
            ("txbxContent", _) => {
                let text = self.flattened(xml, element)?;
                return self.add(line, &format!("\n{text}\n"), Format::default());
            }
            ("chart", _) => ("[chart]".into(), String::new()),
            ("relIds", _) => ("[diagram]".into(), String::new()),
            ("OLEObject", _) => ("[embedded file]".into(), String::new()),
            // In a formula, the digits of these would otherwise run together.
            ("num", _) => ("(".into(), ")".into()),
            ("den", _) => ("/(".into(), ")".into()),
            ("sup", _) => ("^(".into(), ")".into()),
            ("sub", _) => ("_(".into(), ")".into()),
            ("rad", _) => ("√(".into(), ")".into()),
            _ => return self.inline(xml, element, role, line),
        };
        self.add(line, &before, Format::default())?;
        self.inline(xml, element, role, line)?;
        self.add(line, &after, Format::default())
    }

    fn image(&mut self) -> String {
        self.saw_image = true;
        let alt = take(&mut self.alt);
        if alt.is_empty() { "[image]".into() } else { format!("[image: {alt}]") }
    }

    fn add(&mut self, line: &mut Line, text: &str, format: Format) -> Outcome<()> {
        const MARKS: usize = 16;
        self.room.spend(text.len() + if format == Format::default() { 0 } else { MARKS })?;
        line.push(text, format);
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
    let character = match element.attribute("font").as_deref() {
        // The low byte is the position in the font.
        Some("Symbol") => code.and_then(|code| pdf_encoding::SYMBOL.get(code as u8)),
        _ => code.and_then(char::from_u32),
    };
    character.unwrap_or(char::REPLACEMENT_CHARACTER)
}
