//! Walks the paragraphs and tables of WordprocessingML. Unknown elements are entered, so that no wrapper can
//! hide text. That takes no recursion, so a walk can start again within any wrapper or table.

mod runs;

use std::mem::take;

use self::runs::Runs;
pub use self::runs::note_label;
use super::chunks::Chunks;
use super::counters::{Counters, LEVELS};
use super::numbering::Numbering;
use super::story::Story;
use super::styles::{Shape, Styles};
use crate::read::conversion::Purpose;
use crate::read::flow::{Lines, Marker, Paragraph, Role, equation};
use crate::read::limits::{self, Limit};
use crate::read::package::{Package, Relationships};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Deleted and moved-away text, earlier layouts, second copies for older programs, and settings.
pub const SKIPPED: [&str; 7] = ["del", "moveFrom", "tblGridChange", "Fallback", "sdtPr", "sectPr", "rt"];
/// What a cell takes in memory while its row is held.
const CELL_COST: usize = 12;
/// The most that Word takes.
const MAX_COLUMNS: usize = 63;

pub struct Walker<'a, 'b> {
    pub package: &'a mut Package<'b>,
    /// Of the part that is being walked.
    pub links: Relationships,
    pub chunks: Chunks,
    pub counters: Counters,
    pub styles: Styles,
    /// Text is held in paragraphs and rows before it is written, so it counts when it is read.
    pub room: Limit,
    pub saw_text: bool,
    pub saw_image: bool,
    purpose: Purpose,
    numbering: Numbering,
}

impl<'a, 'b> Walker<'a, 'b> {
    pub fn new(
        package: &'a mut Package<'b>,
        purpose: Purpose,
        styles: Styles,
        numbering: Numbering,
        counters: Counters,
    ) -> Self {
        let links = Relationships::default();
        Self {
            links,
            chunks: Chunks::default(),
            counters,
            styles,
            package,
            room: limits::TEXT,
            saw_text: false,
            saw_image: false,
            purpose,
            numbering,
        }
    }

    pub fn only_saw_images(&self) -> bool {
        self.saw_image && !self.saw_text
    }

    pub fn blocks(
        &mut self,
        xml: &mut Xml<'_>,
        parent: &Element<'_>,
        story: &mut Story<'_, '_, '_>,
    ) -> Outcome<()> {
        // The text of paragraphs whose ends are deleted.
        let mut unended = None;
        while let Some(element) = xml.descendant(parent)? {
            let name = element.name();
            if matches!(name, "tbl" | "tr" | "altChunk" | "oMath" | "oMathPara") {
                self.end_paragraph(unended.take(), Shape::default(), story)?;
            }
            if matches!(name, "p" | "tbl" | "tr") && unended.is_none() {
                story.bookmark(element.place(), &self.counters)?;
            }
            match name {
                "p" => {
                    let shape = self.paragraph(
                        xml,
                        &element,
                        unended.get_or_insert_with(|| Runs::new(self.purpose)),
                    )?;
                    if !shape.is_joined {
                        self.end_paragraph(unended.take(), shape, story)?;
                    }
                }
                "tbl" => self.start_table(xml, &element, story)?,
                "tr" => story.row(self.row(xml, &element)?)?,
                "altChunk" => {
                    let part = element.attribute("id").and_then(|id| self.links.target(&id));
                    self.saw_text |= self.chunks.write(part, self.purpose, story)?;
                }
                "oMath" | "oMathPara" => self.lone_line(equation(xml, &element)?, story)?,
                _ if SKIPPED.contains(&name) => xml.skip(&element)?,
                _ => {}
            }
        }
        self.end_paragraph(unended, Shape::default(), story)
    }

    /// The blocks within `parent` as plain lines.
    pub fn flattened(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>) -> Outcome<String> {
        let mut lines = Lines::default();
        self.blocks(xml, parent, &mut Story::Nested(&mut lines))?;
        Ok(lines.0.finish()?.trim_end().into())
    }

    fn lone_line(&mut self, text: String, story: &mut Story<'_, '_, '_>) -> Outcome<()> {
        self.room.spend(text.len())?;
        story.sink().paragraph(Paragraph { text, role: Role::Text, marker: None, level: 0 })
    }

    /// Reads `table` as far as its first row. The others are left to [`Self::blocks`].
    fn start_table(
        &mut self,
        xml: &mut Xml<'_>,
        table: &Element<'_>,
        story: &mut Story<'_, '_, '_>,
    ) -> Outcome<()> {
        let mut columns = 0;
        while let Some(element) = xml.descendant(table)? {
            match element.name() {
                "gridCol" => columns = MAX_COLUMNS.min(columns + 1),
                "tr" => {
                    let cells = self.row(xml, &element)?;
                    if !cells.is_empty() {
                        return story.first_row(cells, columns);
                    }
                }
                name if SKIPPED.contains(&name) => xml.skip(&element)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// A deleted row has no cells.
    fn row(&mut self, xml: &mut Xml<'_>, row: &Element<'_>) -> Outcome<Vec<String>> {
        let mut cells = Vec::new();
        while let Some(element) = xml.descendant(row)? {
            match element.name() {
                "trPr" => {
                    while let Some(property) = xml.child(&element)? {
                        match property.name() {
                            "gridBefore" => self.pad(&mut cells, property.number("val").unwrap_or(0))?,
                            "del" => return xml.skip(row).map(|()| Vec::new()),
                            _ => {}
                        }
                    }
                }
                "tc" => self.cell(xml, &element, &mut cells)?,
                name if SKIPPED.contains(&name) => xml.skip(&element)?,
                _ => {}
            }
        }
        Ok(cells)
    }

    fn cell(&mut self, xml: &mut Xml<'_>, cell: &Element<'_>, row: &mut Vec<String>) -> Outcome<()> {
        let (mut span, mut is_covered) = (1_usize, false);
        if let Some(properties) = xml.child_if(cell, "tcPr")? {
            while let Some(property) = xml.child(&properties)? {
                match property.name() {
                    "gridSpan" => span = property.number("val").unwrap_or(1),
                    "vMerge" => is_covered = property.attribute("val").as_deref() != Some("restart"),
                    _ => {}
                }
            }
        }
        self.room.spend(CELL_COST)?;
        // Word does not count the paragraphs of a cell that is merged into the one above.
        let suspended = is_covered.then(|| take(&mut self.numbering));
        row.push(self.flattened(xml, cell)?);
        if let Some(numbering) = suspended {
            self.numbering = numbering;
        }
        self.pad(row, span.saturating_sub(1))
    }

    /// Markdown has no merged cells. Empty ones keep the others under their headers.
    fn pad(&mut self, row: &mut Vec<String>, cells: usize) -> Outcome<()> {
        let cells = cells.min(MAX_COLUMNS);
        self.room.spend(cells * CELL_COST)?;
        row.resize(row.len() + cells, String::new());
        Ok(())
    }

    fn paragraph(&mut self, xml: &mut Xml<'_>, element: &Element<'_>, runs: &mut Runs) -> Outcome<Shape> {
        let shape = match xml.child_if(element, "pPr")? {
            Some(properties) => self.styles.shape(xml, &properties)?,
            None => self.styles.default_shape(),
        };
        runs.is_code = shape.role == Some(Role::Code);
        runs.has_emphasis = matches!(shape.role, None | Some(Role::Text | Role::Quote));
        self.inline(xml, element, self.styles.plain_look(shape), runs)?;
        Ok(shape)
    }

    fn end_paragraph(
        &mut self,
        runs: Option<Runs>,
        shape: Shape,
        story: &mut Story<'_, '_, '_>,
    ) -> Outcome<()> {
        let Some(mut runs) = runs else { return Ok(()) };
        let charts = take(&mut runs.charts);
        let mut text = runs.finish();
        let is_empty = text.trim().is_empty();
        let (role, level) = (shape.role.unwrap_or(Role::Text), shape.level.unwrap_or(0).min(LEVELS - 1));
        // A section break on a line of its own gets no number.
        let list = shape.list.filter(|_| !(is_empty && shape.ends_section));
        let mut marker = list.and_then(|list| self.numbering.next(list, level, &mut self.counters));
        self.room.spend(if let Some(Marker::Label(label)) = &marker { label.len() + 1 } else { 1 })?;
        // A number can be all that there is, as in the first column of a table or in "Article 4".
        let stands_alone = matches!(story, Story::Nested(_)) || matches!(role, Role::Heading(_));
        if is_empty
            && stands_alone
            && let Some(Marker::Label(label)) = marker.take()
        {
            text = label;
        }
        story.sink().paragraph(Paragraph { text, role, marker, level })?;
        charts.into_iter().try_for_each(|block| block.write(story.sink()))
    }
}
