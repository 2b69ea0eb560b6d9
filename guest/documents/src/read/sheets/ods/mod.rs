//! ODS: one part holds all sheets, with their comments and drawings inside their cells.

mod cell;
mod notes;
mod tables;
#[cfg(test)]
mod tests;

use serde::{Deserialize, Serialize};

use self::tables::Tables;
use super::model::{Row, Sheet, Tab, VisitNote, VisitRow, Workbook};
use super::scan;
use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Place, Xml};

const CONTENT: &str = "content.xml";

pub struct Ods<'a, 'b> {
    package: &'a mut Package<'b>,
    /// A page that stays within one sheet's rows does without these.
    tables: Option<Tables>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Mark {
    /// Its depth counts from the table, as if that were the root.
    place: Place,
    /// The number of the row that starts here, or next.
    row: u32,
}

/// Takes an element of a table. It must read or skip a row's content.
type VisitElement<'a> = &'a mut dyn FnMut(&mut Xml<'_>, &Element<'_>, Mark) -> Outcome<()>;

impl<'a, 'b> Ods<'a, 'b> {
    pub fn new(package: &'a mut Package<'b>) -> Self {
        Self { package, tables: None }
    }

    fn tables(&mut self) -> Outcome<&Tables> {
        let tables = match self.tables.take() {
            Some(tables) => tables,
            None => Tables::find(self.package.read(CONTENT)?)?,
        };
        Ok(self.tables.insert(tables))
    }

    fn walk(&mut self, sheet: usize, from: Option<Mark>, visit: VisitElement<'_>) -> Outcome<()> {
        let slice;
        let ((mut xml, table), start) = match from {
            Some(mark) => {
                slice = self.package.read_from(CONTENT, Some(mark.place))?;
                (slice.open()?, 0)
            }
            None => {
                let (start, text) = self.tables()?.get(sheet)?;
                (Xml::open(text)?, start)
            }
        };
        let mut row = from.map_or(1, |mark| mark.row);
        while let Some(element) = xml.descendant(&table)? {
            let mut place = element.place();
            place.offset += start;
            visit(&mut xml, &element, Mark { place, row })?;
            if element.name() == "table-row" {
                row = row.saturating_add(row_count(&element));
            }
        }
        Ok(())
    }
}

impl Workbook for Ods<'_, '_> {
    type RowMark = Mark;
    type NoteMark = Mark;

    fn tabs(&mut self) -> Outcome<&[Tab]> {
        Ok(&self.tables()?.tabs)
    }

    fn open(&mut self, index: usize) -> Outcome<Sheet> {
        let (_, text) = self.tables()?.get(index)?;
        let mut sheet = Sheet::default();
        sheet.has_comments = scan::find(text, 0, "annotation").is_some();
        let (mut xml, table) = Xml::open(text)?;
        let mut column = 1_u32;
        while let Some(element) = xml.descendant(&table)? {
            match element.name() {
                "table-row" => break,
                "shapes" => xml.skip(&element)?,
                "table-column" => {
                    let next = column.saturating_add(column_count(&element));
                    if is_hidden(&element) {
                        sheet.hide(column..=next - 1)?;
                    }
                    column = next;
                }
                _ => {}
            }
        }
        Ok(sheet)
    }

    fn rows(&mut self, sheet: usize, from: Option<Mark>, visit: VisitRow<'_, Mark>) -> Outcome<()> {
        self.walk(sheet, from, &mut |xml, element, mark| match element.name() {
            "table-row" => {
                let mut row = Row { count: row_count(element), ..Row::new(mark.row, is_hidden(element)) };
                cell::fill(&mut row, xml, element)?;
                visit(&row, mark)
            }
            // A shape can hold a table of its own.
            "shapes" => xml.skip(element),
            _ => Ok(()),
        })
    }

    fn notes(&mut self, sheet: usize, from: Option<Mark>, visit: VisitNote<'_, Mark>) -> Outcome<()> {
        if from.is_none() && !notes::has_any(self.tables()?.get(sheet)?.1) {
            return Ok(());
        }
        self.walk(sheet, from, &mut |xml, element, mark| {
            let mut unused_mark = Some(mark);
            notes::walk(xml, element, mark.row, &mut |note| visit(note, unused_mark.take()))
        })
    }
}

fn is_hidden(row_or_column: &Element<'_>) -> bool {
    matches!(row_or_column.attribute("visibility").as_deref(), Some("collapse" | "filter"))
}

fn row_count(row: &Element<'_>) -> u32 {
    row.number("number-rows-repeated").unwrap_or(1).max(1)
}

fn column_count(cell_or_column: &Element<'_>) -> u32 {
    cell_or_column.number("number-columns-repeated").unwrap_or(1).max(1)
}
