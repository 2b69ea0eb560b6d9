//! Walks some of a sheet's rows, at no more cost than they need.

use std::borrow::Cow;
use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::RangeInclusive;

use super::model::{Row, Workbook};
use super::table::Survey;
use crate::read::limits::{self, Limit};
use crate::read::problem::{Outcome, Problem};

pub const ALL_ROWS: RangeInclusive<u32> = 0..=u32::MAX;
/// How many rows of titles may stand above a header.
const MAX_TITLES: usize = 5;

pub struct Rows<Book> {
    pub book: Book,
    /// One string can fill any number of cells, and blank text never reaches the output's limit.
    room: Limit,
}

impl<Book: Workbook> Rows<Book> {
    pub fn new(book: Book) -> Self {
        Self { book, room: limits::CELL_TEXT }
    }

    /// Visits the filled rows within `range`. Gives the number of the sheet's last filled row, if the walk
    /// has come to the end and has passed one.
    pub fn walk(
        &mut self,
        sheet: usize,
        from: Option<Book::RowMark>,
        range: &RangeInclusive<u32>,
        mut visit: impl FnMut(&Row, Book::RowMark) -> Outcome<ControlFlow<()>>,
    ) -> Outcome<Option<u32>> {
        let (mut last, mut is_stopped) = (None, false);
        let outcome = self.book.rows(sheet, from, &mut |row, mark| {
            self.room.spend(row.size)?;
            if row.cells.is_empty() {
                return Ok(());
            }
            last = last.max(Some(row.last_number()));
            is_stopped = match within(row, range) {
                Some(row) => visit(&row, mark)?.is_break(),
                None => row.number > *range.end(),
            };
            if is_stopped { Err(Problem::PageFull) } else { Ok(()) }
        });
        if is_stopped { Ok(None) } else { outcome.map(|()| last) }
    }

    /// Surveys the rows within `range`, until they make a table of `size` bytes.
    pub fn survey(
        &mut self,
        sheet: usize,
        from: Option<Book::RowMark>,
        range: &RangeInclusive<u32>,
        size: usize,
    ) -> Outcome<Survey> {
        let mut survey = Survey::default();
        let last_row = self.walk(sheet, from, range, |row, _| {
            survey.is_partial = survey.table_size() > size;
            if survey.is_partial {
                return Ok(Break(()));
            }
            survey.add(row);
            Ok(Continue(()))
        })?;
        survey.last_row = last_row;
        Ok(survey)
    }

    /// The header row and the titles above it, as far as they lie before the row `end`. A title is a row with
    /// a single cell.
    pub fn header(&mut self, sheet: usize, end: u32) -> Outcome<Vec<Row>> {
        let mut rows = Vec::new();
        self.walk(sheet, None, &(0..=end.saturating_sub(1)), |row, _| {
            rows.push(Row { count: 1, ..row.clone() });
            limits::TEXT.check(rows.iter().map(|row| row.size).sum())?;
            Ok(if row.cells.len() > 1 || rows.len() > MAX_TITLES { Break(()) } else { Continue(()) })
        })?;
        if rows.last().is_some_and(|row| row.cells.len() == 1) {
            rows.truncate(1);
        }
        Ok(rows)
    }

    /// The number of the last filled row, or 0.
    pub fn last(&mut self, sheet: usize) -> Outcome<u32> {
        let near_end = self.book.seek(sheet, u32::MAX)?;
        let mut walk = |from| self.walk(sheet, from, &ALL_ROWS, |_, _| Ok(Continue(())));
        Ok(match walk(near_end)? {
            // A scan cannot tell that a value is blank.
            None if near_end.is_some() => walk(None)?.unwrap_or(0),
            last => last.unwrap_or(0),
        })
    }
}

/// A row that stands for several may lie partly outside the range.
fn within<'a>(row: &'a Row, range: &RangeInclusive<u32>) -> Option<Cow<'a, Row>> {
    let number = row.number.max(*range.start());
    let count = row.last_number().min(*range.end()).checked_sub(number)?.saturating_add(1);
    let is_whole = range.contains(&row.number) && range.contains(&row.last_number());
    Some(if is_whole { Cow::Borrowed(row) } else { Cow::Owned(Row { number, count, ..row.clone() }) })
}
