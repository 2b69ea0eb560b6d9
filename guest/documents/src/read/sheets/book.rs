//! Goes through the sheets that are asked for, from the start or from a bookmark.

use std::mem::take;
use std::ops::ControlFlow::Continue;
use std::ops::RangeInclusive;

use rootbound_kit::excerpt;
use serde::{Deserialize, Serialize};

use super::model::{Note, Sheet, Tab, Workbook, row_of};
use super::range::{ALL_ROWS, Rows};
use super::table::{Layout, Survey, Table};
use crate::read::conversion::{Conversion, Purpose};
use crate::read::overview::{list, title_of};
use crate::read::problem::{Outcome, Problem};

/// How many bytes of a sheet's table decide its columns. In the overview all sheets share as many, though each
/// gets the least.
const SURVEY: usize = 4 << 20;
const LEAST_SURVEY: usize = 8 << 10;
const GAPS: &str = "Empty rows or columns are left out. For cells' addresses, read with `rows`.";

/// A bookmark: before a row, before a note, or with neither before the sheet.
#[derive(Deserialize, Serialize)]
struct State<RowMark, NoteMark> {
    sheet: usize,
    /// It is kept because finding it again can cost a pass over the file.
    title: String,
    row: Option<(Layout, RowMark)>,
    note: Option<NoteMark>,
}

type StateOf<Book> = State<<Book as Workbook>::RowMark, <Book as Workbook>::NoteMark>;

struct Writer<'a, 'b, Book> {
    rows: Rows<Book>,
    conversion: &'a mut Conversion<'b>,
    sheet: usize,
    title: String,
    /// Of the sheets that have been written, until the overview is made.
    surveys: Vec<Survey>,
}

pub fn convert<Book: Workbook>(book: Book, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let selection = conversion.selection();
    if selection.section.is_some() {
        return Err(Problem::NoSuchPart(
            "is a workbook, which has no sections. Use `sheet` and `rows`.".into(),
        ));
    }
    let is_first_page = conversion.is_first_page() && conversion.purpose() == Purpose::Reading;
    conversion.findings.has_rows = true;
    // This lets a first page stop when it is full. The real overview is made after that.
    conversion.overview(String::new());
    let mut writer =
        Writer { rows: Rows::new(book), conversion, sheet: 0, title: String::new(), surveys: Vec::new() };
    let outcome = writer.write_sheets();
    if is_first_page && selection.is_whole() && matches!(outcome, Ok(()) | Err(Problem::PageFull)) {
        writer.give_overview()?;
    }
    outcome
}

impl<Book: Workbook> Writer<'_, '_, Book> {
    fn write_sheets(&mut self) -> Outcome<()> {
        let wanted = self.conversion.selection().sheet.as_deref();
        if let Some(state) = self.conversion.resumed()? {
            self.resume(state)?;
        } else if let Some(wanted) = wanted {
            self.write_sheet_named(wanted)?;
        } else if !self.rows.book.tabs()?.is_empty() {
            self.write_sheet(0)?;
        }
        while wanted.is_none() && self.sheet.saturating_add(1) < self.rows.book.tabs()?.len() {
            let sheet = self.sheet + 1;
            self.conversion.bookmark(|| state_before::<Book>(sheet, ""))?;
            self.write_sheet(sheet)?;
        }
        Ok(())
    }

    fn resume(&mut self, state: StateOf<Book>) -> Outcome<()> {
        if state.row.is_none() && state.note.is_none() {
            return self.write_sheet(state.sheet);
        }
        self.enter(state.sheet, &state.title);
        if let Some((layout, mark)) = state.row {
            self.write_rows(Table::resume(layout)?, Some(mark))?;
        }
        self.write_notes(state.note)
    }

    fn write_sheet_named(&mut self, wanted: &str) -> Outcome<()> {
        let sheet = find(self.rows.book.tabs()?, wanted)?;
        self.write_sheet(sheet)
    }

    fn write_sheet(&mut self, index: usize) -> Outcome<()> {
        let Tab { name, is_hidden } = self.rows.book.tabs()?.get(index).ok_or(Problem::BadCursor)?.clone();
        self.enter(index, &name);
        self.conversion.output.heading(2, &(name + if is_hidden { " (hidden)" } else { "" }))?;
        let sheet = self.rows.book.open(index)?;
        if let Some(range) = &self.conversion.selection().rows {
            self.write_range(&sheet, range)?;
            return if sheet.has_comments { self.write_notes(None) } else { Ok(()) };
        }
        let survey = self.rows.survey(index, None, &ALL_ROWS, SURVEY)?;
        let output = &mut self.conversion.output;
        let table = (!survey.is_empty()).then(|| Table::start(&survey, &sheet, false, output)).transpose()?;
        let hides_addresses = survey.leaves_gaps() && table.as_ref().is_some_and(|it| !it.layout.has_numbers);
        if hides_addresses && !self.conversion.findings.remarks.iter().any(|remark| remark == GAPS) {
            self.conversion.remark(GAPS.into());
        }
        self.surveys.push(survey);
        match table {
            Some(table) => self.write_rows(table, None)?,
            None => self.conversion.output.block("(no cells)")?,
        }
        self.write_notes(None)
    }

    fn write_range(&mut self, sheet: &Sheet, range: &RangeInclusive<u32>) -> Outcome<()> {
        let header = self.rows.header(self.sheet, *range.start())?;
        let from = self.rows.book.seek(self.sheet, *range.start())?;
        let mut survey = self.rows.survey(self.sheet, from, range, SURVEY)?;
        if survey.is_empty() {
            let last = survey.last_row.map_or_else(|| self.rows.last(self.sheet), Ok)?;
            return self.write_empty_range(*range.start(), last);
        }
        if let Some(last) = survey.last_row.filter(|last| last < range.end()) {
            self.conversion.output.block(&format!("(the last row is {last})"))?;
        }
        header.iter().for_each(|row| survey.add(row));
        let mut table = Table::start(&survey, sheet, true, &mut self.conversion.output)?;
        for row in &header {
            table.write(row, self.conversion.purpose(), &mut self.conversion.output)?;
        }
        self.write_rows(table, from)
    }

    fn write_empty_range(&mut self, first: u32, last: u32) -> Outcome<()> {
        let is_only_sheet = self.conversion.selection().sheet.is_some() || self.rows.book.tabs()?.len() == 1;
        if is_only_sheet && (1..first).contains(&last) {
            let sheet = excerpt(&self.title);
            return Err(Problem::NoSuchPart(format!(
                "has no row {first} in sheet {sheet}: its last is {last}."
            )));
        }
        self.conversion.output.block(&match last {
            0 => "(no cells)".into(),
            last => format!("(no cells in these rows; the last row is {last})"),
        })
    }

    fn enter(&mut self, sheet: usize, name: &str) {
        self.sheet = sheet;
        self.title = title_of(name);
        self.conversion.section(format!("sheet {}", self.title));
    }

    fn write_rows(&mut self, mut table: Table, from: Option<Book::RowMark>) -> Outcome<()> {
        let range = self.conversion.selection().rows.as_ref().unwrap_or(&ALL_ROWS);
        self.rows.walk(self.sheet, from, range, |row, mark| {
            if table.can_resume() {
                self.conversion.bookmark(|| State {
                    row: Some((table.layout.clone(), mark)),
                    ..state_before::<Book>(self.sheet, &self.title)
                })?;
            }
            table.write(row, self.conversion.purpose(), &mut self.conversion.output).map(Continue)
        })?;
        Ok(())
    }

    fn write_notes(&mut self, from: Option<Book::NoteMark>) -> Outcome<()> {
        let line_break = if self.conversion.purpose() == Purpose::Searching { " " } else { "<br>" };
        let range = self.conversion.selection().rows.as_ref();
        self.rows.book.notes(self.sheet, from, &mut |note, mark| {
            if mark.is_some() {
                let state = || State { note: mark, ..state_before::<Book>(self.sheet, &self.title) };
                self.conversion.bookmark(state)?;
            }
            match Some(note)
                .filter(|note| range.is_none_or(|range| is_within(note, range)))
                .and_then(describe)
            {
                Some(text) => self.conversion.output.block(&on_one_line(&text, line_break)),
                None => Ok(()),
            }
        })
    }

    fn give_overview(&mut self) -> Outcome<()> {
        let tabs = self.rows.book.tabs()?.to_vec();
        let (mut surveys, mut room) = (take(&mut self.surveys).into_iter(), SURVEY);
        let is_chosen = self.conversion.selection().sheet.is_some();
        let mut items = Vec::new();
        for sheet in if is_chosen { self.sheet..self.sheet + 1 } else { 0..tabs.len() } {
            let mut survey = match surveys.next() {
                Some(survey) => survey,
                None => self.rows.survey(sheet, None, &ALL_ROWS, room.max(LEAST_SURVEY))?,
            };
            room = room.saturating_sub(survey.table_size());
            if survey.is_partial {
                survey.last_row = Some(self.rows.last(sheet)?);
            }
            let hidden = if tabs[sheet].is_hidden { "hidden, " } else { "" };
            items.push(format!("{} ({hidden}{})", numbered(&tabs[sheet], sheet + 1), survey.size()));
        }
        let advice =
            if items.len() > 1 { "Go to any with `sheet`, and to its rows" } else { "Go to any rows" };
        let noun = if is_chosen { "Sheet" } else { "Sheets" };
        self.conversion.overview(format!("{noun}: {}. {advice} with `rows`.", list(items.into_iter())));
        Ok(())
    }
}

/// Only a comment belongs to a row.
fn is_within(note: &Note, rows: &RangeInclusive<u32>) -> bool {
    matches!(note, Note::Comment { cell, .. } if row_of(cell).is_none_or(|row| rows.contains(&row)))
}

fn state_before<Book: Workbook>(sheet: usize, title: &str) -> StateOf<Book> {
    State { sheet, title: title.into(), row: None, note: None }
}

/// A name wins over a number, since sheets are often named after years.
pub fn find(tabs: &[Tab], wanted: &str) -> Outcome<usize> {
    let folded = |name: &str| name.trim().to_lowercase();
    let folded_wanted = folded(wanted);
    let exactly = tabs.iter().position(|tab| tab.name == wanted);
    let in_any_case = || tabs.iter().position(|tab| folded(&tab.name) == folded_wanted);
    let by_number =
        || folded_wanted.parse::<usize>().ok()?.checked_sub(1).filter(|index| *index < tabs.len());
    exactly.or_else(in_any_case).or_else(by_number).ok_or_else(|| {
        let names = list(tabs.iter().zip(1..).map(|(tab, number)| numbered(tab, number)));
        Problem::NoSuchPart(format!("has no sheet {}. Its sheets: {names}.", excerpt(wanted)))
    })
}

fn numbered(tab: &Tab, number: usize) -> String {
    format!("{number}. {}", title_of(&tab.name))
}

/// A shape without text has nothing to say.
fn describe(note: Note) -> Option<String> {
    Some(match note {
        Note::Comment { cell, author, text, is_reply } => {
            let kind = if is_reply { "Reply" } else { "Comment" };
            let by = if author.trim().is_empty() { "" } else { " by " };
            format!("{kind} on {cell}{by}{}: {}", author.trim(), text.trim())
        }
        Note::TextBox(text) if text.trim().is_empty() => return None,
        Note::TextBox(text) => format!("Text box: {}", text.trim()),
        Note::Image { description } if description.trim().is_empty() => "[image]".into(),
        Note::Image { description } => format!("[image: {}]", description.trim()),
        Note::Chart => "[chart]".into(),
        Note::Object => "[object]".into(),
    })
}

fn on_one_line(text: &str, line_break: &str) -> String {
    text.trim_end().replace("\r\n", "\n").replace(['\r', '\n'], line_break)
}
