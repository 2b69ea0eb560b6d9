//! ODS: one part holds all sheets, with their comments and drawings inside their cells.

mod cell;
mod codes;
mod notes;
mod styles;
mod tables;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow::{self, Break, Continue};

use serde::{Deserialize, Serialize};

use self::styles::{Definitions, Styles};
use self::tables::Tables;
use super::model::{COLUMNS, Row, Sheet, Tab, VisitNote, VisitRow, Workbook};
use crate::read::limits;
use crate::read::package::{Package, Stream};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Place, Xml};

const CONTENT: &str = "content.xml";
const STYLES: &str = "styles.xml";

pub struct Ods<'a, 'b> {
    package: &'a mut Package<'b>,
    content: Option<(Stream<'b>, Styles)>,
    /// A page that stays within one sheet's rows does without these.
    tables: Option<Tables>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Mark {
    /// Its depth counts from the table, as if that were the root.
    place: Place,
    /// The number of the row that starts here, or next.
    row: u32,
    /// Where the table's content starts, with its columns.
    columns: usize,
}

/// Adjacent columns that are alike.
struct Columns {
    first: u32,
    last: u32,
    is_hidden: bool,
    /// Of the cells that name none.
    style: Option<String>,
}

impl<'a, 'b> Ods<'a, 'b> {
    pub fn new(package: &'a mut Package<'b>) -> Self {
        Self { package, content: None, tables: None }
    }

    fn content(&mut self) -> Outcome<&mut (Stream<'b>, Styles)> {
        let content = match self.content.take() {
            Some(content) => content,
            None => {
                let (mut content, mut definitions) = (self.package.stream(CONTENT)?, Definitions::new());
                if self.package.has(STYLES) {
                    definitions.add(&mut self.package.stream(STYLES)?, "master-styles")?;
                }
                definitions.add(&mut content, "body")?;
                (content, definitions.resolve())
            }
        };
        Ok(self.content.insert(content))
    }

    fn tables(&mut self) -> Outcome<&Tables> {
        let tables = match self.tables.take() {
            Some(tables) => tables,
            None => Tables::find(&mut self.content()?.0)?,
        };
        Ok(self.tables.insert(tables))
    }

    fn start(&mut self, sheet: usize, from: Option<Mark>) -> Outcome<Option<Mark>> {
        if from.is_some() { Ok(from) } else { Ok(self.tables()?.get(sheet)?.start) }
    }

    fn columns(&mut self, mark: Mark) -> Outcome<Vec<Columns>> {
        let (mut all, mut room) = (Vec::<Columns>::new(), limits::DEFINITIONS);
        self.content()?.0.walk(Some(Place::below_root(mark.columns, 0)), &mut |xml, element| {
            let first = all.last().map_or(1, |columns| columns.last.saturating_add(1));
            match element.name() {
                "table-row" => return Ok(Break(())),
                "shapes" => xml.skip(element)?,
                "table-column" if first <= COLUMNS => {
                    let style = element.attribute("default-cell-style-name").map(String::from);
                    room.spend(style.as_ref().map_or(0, String::len))?;
                    let last = first.saturating_add(column_count(element) - 1);
                    all.push(Columns { first, last, is_hidden: is_hidden(element), style });
                }
                _ => {}
            }
            Ok(Continue(()))
        })?;
        Ok(all)
    }
}

impl Workbook for Ods<'_, '_> {
    type RowMark = Mark;
    type NoteMark = Mark;

    fn tabs(&mut self) -> Outcome<&[Tab]> {
        Ok(&self.tables()?.tabs)
    }

    fn open(&mut self, index: usize) -> Outcome<Sheet> {
        let mut sheet = Sheet::default();
        sheet.has_comments = self.tables()?.get(index)?.has_comments;
        let Some(start) = self.start(index, None)? else { return Ok(sheet) };
        for columns in self.columns(start)?.iter().filter(|columns| columns.is_hidden) {
            sheet.hide(columns.first..=columns.last)?;
        }
        Ok(sheet)
    }

    fn rows(&mut self, sheet: usize, from: Option<Mark>, visit: VisitRow<'_, Mark>) -> Outcome<()> {
        let Some(start) = self.start(sheet, from)? else { return Ok(()) };
        let columns = self.columns(start)?;
        let (content, styles) = self.content()?;
        walk(content, start, |xml, element, mark| match element.name() {
            "table-row" => {
                let mut row = Row { count: row_count(element), ..Row::new(mark.row, is_hidden(element)) };
                cell::fill(&mut row, xml, element, styles, &columns)?;
                visit(&row, mark)
            }
            // A shape can hold a table of its own.
            "shapes" => xml.skip(element),
            _ => Ok(()),
        })
    }

    fn seek(&mut self, sheet: usize, row: u32) -> Outcome<Option<Mark>> {
        Ok(self.tables()?.get(sheet)?.marks.iter().rfind(|mark| mark.row <= row).copied())
    }

    fn notes(&mut self, sheet: usize, from: Option<Mark>, visit: VisitNote<'_, Mark>) -> Outcome<()> {
        if from.is_none() && !self.tables()?.get(sheet)?.has_notes {
            return Ok(());
        }
        let Some(start) = self.start(sheet, from)? else { return Ok(()) };
        // A row is read again if the window ends within it, and its earlier notes must not come twice.
        let mut visited = 0;
        walk(&mut self.content()?.0, start, |xml, element, mark| {
            let mut count = 0;
            notes::walk(xml, element, mark.row, &mut |note| {
                count += 1;
                if count <= visited {
                    return Ok(());
                }
                visited = count;
                visit(note, (count == 1).then_some(mark))
            })?;
            visited = 0;
            Ok(())
        })
    }
}

/// Visits the elements of a table. `visit` must read or skip a row's content.
fn walk(
    content: &mut Stream<'_>,
    mut mark: Mark,
    mut visit: impl FnMut(&mut Xml<'_>, &Element<'_>, Mark) -> Outcome<()>,
) -> Outcome<()> {
    content.walk(Some(mark.place), &mut |xml, element| -> Outcome<ControlFlow<()>> {
        visit(xml, element, Mark { place: element.place(), ..mark })?;
        if element.name() == "table-row" {
            mark.row = mark.row.saturating_add(row_count(element));
        }
        Ok(Continue(()))
    })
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
