//! XLS, as Excel 5 to 2003 write it: one stream of records, with shared definitions and then each sheet.

mod globals;
mod notes;
mod order;
mod records;
mod rows;
#[cfg(test)]
mod tests;

use self::globals::{Body, Globals};
use self::records::{BROKEN, Record, Records, kind};
use self::rows::RowMark;
use super::model::{Note, Sheet, Tab, VisitNote, VisitRow, Workbook};
use crate::read::content::Content;
use crate::read::limits::{self, Limit};
use crate::read::problem::{Outcome, Problem};

const COLUMN_IS_HIDDEN: u16 = 0x0001;

pub struct Xls<'a> {
    stream: &'a Content<'a>,
    globals: Globals<'a>,
    /// Every sheet that is opened counts, because many can name the same records.
    room: Limit,
}

impl<'a> Xls<'a> {
    pub fn new(stream: &'a Content<'a>) -> Outcome<Self> {
        Ok(Self { stream, globals: Globals::parse(stream)?, room: limits::ARCHIVE })
    }

    /// Only a sheet of cells has records that are read.
    fn records(&self, sheet: usize) -> Outcome<Option<Records<'a>>> {
        let body = self.globals.bodies.get(sheet).ok_or(Problem::BadCursor)?;
        let Body::Cells { offset } = *body else { return Ok(None) };
        let first = Record::at(self.stream, offset)?;
        if first.kind != kind::BOF {
            return Err(BROKEN);
        }
        Ok(Some(Records { stream: self.stream, offset: first.end() }))
    }
}

impl Workbook for Xls<'_> {
    type RowMark = RowMark;
    /// How many notes come before.
    type NoteMark = usize;

    fn tabs(&mut self) -> Outcome<&[Tab]> {
        Ok(&self.globals.tabs)
    }

    fn open(&mut self, index: usize) -> Outcome<Sheet> {
        let mut sheet = Sheet::default();
        let Some(mut records) = self.records(index)? else { return Ok(sheet) };
        let start = records.offset;
        while let Some(Record { kind, mut fields, .. }) = records.next()? {
            sheet.has_comments |= kind == kind::NOTE;
            if kind == kind::COL_INFO {
                let (first, last) = (u32::from(fields.u16()?), u32::from(fields.u16()?));
                let (width, _style) = (fields.u16()?, fields.u16()?);
                if fields.u16()? & COLUMN_IS_HIDDEN != 0 || width == 0 {
                    sheet.hide(first + 1..=last + 1)?;
                }
            }
        }
        self.room.spend(records.offset - start)?;
        Ok(sheet)
    }

    fn rows(&mut self, sheet: usize, from: Option<RowMark>, visit: VisitRow<'_, RowMark>) -> Outcome<()> {
        let Some(records) = self.records(sheet)? else { return Ok(()) };
        let needs_sorting = match from {
            Some(mark) => mark.needs_sorting,
            None => !order::is_by_row(records)?,
        };
        let sorted = needs_sorting.then(|| order::sorted_by_row(records)).transpose()?.map(Content::Held);
        let records = sorted.as_ref().map_or(records, |stream| Records { stream, offset: 0 });
        let start = RowMark::first(records.offset, needs_sorting);
        rows::walk(records.stream, &mut self.globals, from.unwrap_or(start), visit)
    }

    fn notes(&mut self, sheet: usize, from: Option<usize>, visit: VisitNote<'_, usize>) -> Outcome<()> {
        match self.records(sheet)? {
            Some(records) => notes::walk(records, self.globals.charset, from.unwrap_or(0), visit),
            None if matches!(self.globals.bodies.get(sheet), Some(Body::Chart)) => visit(Note::Chart, None),
            None => Ok(()),
        }
    }
}
