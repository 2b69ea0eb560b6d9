//! XLSX: a part for each sheet, beside the strings and styles that they share.

mod notes;
mod rows;
mod seek;
pub mod strings;
mod styles;
#[cfg(test)]
mod tests;

use self::notes::NoteMark;
use self::rows::{Cells, RowMark};
use self::strings::Strings;
use self::styles::Styles;
use super::model::{Sheet, Tab, VisitNote, VisitRow, Workbook};
use super::numbers::Epoch;
use crate::read::limits;
use crate::read::package::{MISSING, Package, Relationships, Stream};
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::Xml;

pub struct Xlsx<'a, 'b> {
    package: &'a mut Package<'b>,
    relationships: Relationships,
    tabs: Vec<Tab>,
    /// The relationship of each sheet.
    sheet_ids: Vec<String>,
    cells: Cells<'b>,
    /// Its number, and its part.
    open_sheet: Option<(usize, Stream<'b>)>,
}

impl<'a, 'b> Xlsx<'a, 'b> {
    pub fn new(package: &'a mut Package<'b>, main: &str) -> Outcome<Self> {
        let relationships = package.relationships(main)?;
        let part = |kind| relationships.first(kind).filter(|part| package.has(part)).map(String::from);
        let mut cells = Cells {
            strings: Strings::new(part("sharedStrings")),
            styles: Styles::new(part("styles")),
            epoch: Epoch::Year1900,
            is_uncomputed: false,
        };
        let (mut tabs, mut sheet_ids) = (Vec::new(), Vec::new());
        let source = package.read(main)?;
        let (mut xml, root) = Xml::open(&source)?;
        while let Some(element) = xml.descendant(&root)? {
            match element.name() {
                "workbookPr" if element.flag("date1904", false) => cells.epoch = Epoch::Year1904,
                "calcPr" => cells.is_uncomputed = element.attribute("fullCalcOnLoad").as_deref() == Some("1"),
                "sheet" => {
                    tabs.push(Tab {
                        name: strings::unescape(&element.attribute("name").unwrap_or_default()),
                        is_hidden: matches!(
                            element.attribute("state").as_deref(),
                            Some("hidden" | "veryHidden")
                        ),
                    });
                    sheet_ids.push(element.attribute("id").ok_or(MISSING)?.into());
                    limits::SHEETS.check(tabs.len())?;
                }
                _ => {}
            }
        }
        Ok(Self { package, relationships, tabs, sheet_ids, cells, open_sheet: None })
    }

    /// A module of macros is listed as a sheet, and has no part.
    fn part(&self, sheet: usize) -> Outcome<Option<String>> {
        match &**self.sheet_ids.get(sheet).ok_or(Problem::BadCursor)? {
            "" => Ok(None),
            id => Ok(Some(self.relationships.target(id).ok_or(MISSING)?.into())),
        }
    }

    fn enter(&mut self, sheet: usize) -> Outcome<()> {
        if self.open_sheet.as_ref().is_none_or(|(open, _)| *open != sheet) {
            self.open_sheet = None;
            if let Some(part) = self.part(sheet)? {
                self.open_sheet = Some((sheet, self.package.stream(&part)?));
            }
        }
        Ok(())
    }
}

impl Workbook for Xlsx<'_, '_> {
    type RowMark = RowMark;
    type NoteMark = NoteMark;

    fn tabs(&mut self) -> Outcome<&[Tab]> {
        Ok(&self.tabs)
    }

    fn open(&mut self, index: usize) -> Outcome<Sheet> {
        let mut sheet = Sheet::default();
        let Some(part) = self.part(index)? else { return Ok(sheet) };
        sheet.has_comments = notes::has_comments(&self.package.relationships(&part)?);
        self.enter(index)?;
        if let Some((_, stream)) = &mut self.open_sheet {
            rows::find_hidden_columns(stream, &mut sheet)?;
        }
        Ok(sheet)
    }

    fn rows(&mut self, sheet: usize, from: Option<RowMark>, visit: VisitRow<'_, RowMark>) -> Outcome<()> {
        self.enter(sheet)?;
        let Some((_, stream)) = &mut self.open_sheet else { return Ok(()) };
        self.cells.walk(self.package, stream, from, visit)
    }

    fn seek(&mut self, sheet: usize, row: u32) -> Outcome<Option<RowMark>> {
        self.enter(sheet)?;
        self.open_sheet.as_mut().map_or(Ok(None), |(_, stream)| seek::seek(stream, row))
    }

    fn notes(&mut self, sheet: usize, from: Option<NoteMark>, visit: VisitNote<'_, NoteMark>) -> Outcome<()> {
        let Some(part) = self.part(sheet)? else { return Ok(()) };
        notes::walk(self.package, &part, self.relationships.first("person"), from, visit)
    }
}
