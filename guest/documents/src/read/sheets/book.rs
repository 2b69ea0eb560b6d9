//! Goes through the sheets that are asked for, from the start or from a bookmark.

use rootbound_kit::excerpt;
use serde::{Deserialize, Serialize};

use super::model::{Note, Tab, Workbook};
use super::table::{Layout, Survey, Table};
use crate::read::conversion::{Conversion, Purpose};
use crate::read::limits::{self, Limit};
use crate::read::overview::{list, title_of};
use crate::read::problem::{Outcome, Problem};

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
    book: Book,
    conversion: &'a mut Conversion<'b>,
    sheet: usize,
    title: String,
    /// The size of each sheet that has been surveyed.
    sizes: Vec<String>,
    /// One string can fill any number of cells, so surveys count the text that they make.
    survey_room: Limit,
}

pub fn convert<Book: Workbook>(book: Book, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let is_first_page = conversion.is_first_page() && conversion.purpose() == Purpose::Reading;
    let gives_overview = is_first_page && conversion.selection().is_whole();
    // This lets a first page stop when it is full. The real overview is made after that.
    conversion.overview(String::new());
    let mut writer = Writer {
        book,
        conversion,
        sheet: 0,
        title: String::new(),
        sizes: Vec::new(),
        survey_room: limits::TEXT,
    };
    let outcome = writer.write_sheets();
    if gives_overview && matches!(outcome, Ok(()) | Err(Problem::PageFull)) {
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
        } else if !self.book.tabs()?.is_empty() {
            self.write_sheet(0)?;
        }
        while wanted.is_none() && self.sheet.saturating_add(1) < self.book.tabs()?.len() {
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
        let sheet = find(self.book.tabs()?, wanted)?;
        self.write_sheet(sheet)
    }

    fn write_sheet(&mut self, index: usize) -> Outcome<()> {
        let Tab { name, is_hidden } = self.book.tabs()?.get(index).ok_or(Problem::BadCursor)?.clone();
        self.enter(index, &name);
        self.conversion.output.heading(2, &(name + if is_hidden { " (hidden)" } else { "" }))?;
        let sheet = self.book.open(index)?;
        let survey = self.survey(index)?;
        if let Some(table) = Table::start(&survey, &sheet, &mut self.conversion.output)? {
            self.write_rows(table, None)?;
        }
        self.write_notes(None)
    }

    fn enter(&mut self, sheet: usize, name: &str) {
        self.sheet = sheet;
        self.title = title_of(name);
        self.conversion.section(format!("sheet {}", self.title));
    }

    fn survey(&mut self, sheet: usize) -> Outcome<Survey> {
        let mut survey = Survey::default();
        self.book.rows(sheet, None, &mut |row, _| {
            survey.add(row);
            self.survey_room.spend(row.size)
        })?;
        survey.spend_on_bars(&mut self.survey_room)?;
        self.sizes.push(survey.size());
        Ok(survey)
    }

    fn write_rows(&mut self, mut table: Table, from: Option<Book::RowMark>) -> Outcome<()> {
        // A walk from a cursor has had no survey, and blank text never reaches the output's limit.
        let mut room = limits::TEXT;
        self.book.rows(self.sheet, from, &mut |row, mark| {
            room.spend(row.size)?;
            if row.cells.is_empty() {
                return Ok(());
            }
            if table.can_resume() {
                self.conversion.bookmark(|| State {
                    row: Some((table.layout.clone(), mark)),
                    ..state_before::<Book>(self.sheet, &self.title)
                })?;
            }
            table.write(row, &mut self.conversion.output)
        })
    }

    fn write_notes(&mut self, from: Option<Book::NoteMark>) -> Outcome<()> {
        let line_break = if self.conversion.purpose() == Purpose::Searching { " " } else { "<br>" };
        self.book.notes(self.sheet, from, &mut |note, mark| {
            if mark.is_some() {
                let state = || State { note: mark, ..state_before::<Book>(self.sheet, &self.title) };
                self.conversion.bookmark(state)?;
            }
            match describe(note) {
                Some(text) => self.conversion.output.block(&on_one_line(&text, line_break)),
                None => Ok(()),
            }
        })
    }

    fn give_overview(&mut self) -> Outcome<()> {
        for sheet in self.sizes.len()..self.book.tabs()?.len() {
            self.book.open(sheet)?;
            self.survey(sheet)?;
        }
        self.conversion.overview(overview(self.book.tabs()?, &self.sizes));
        Ok(())
    }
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

fn overview(tabs: &[Tab], sizes: &[String]) -> String {
    let items = tabs.iter().zip(sizes).zip(1..).map(|((tab, size), number)| {
        format!("{} ({}{size})", numbered(tab, number), if tab.is_hidden { "hidden, " } else { "" })
    });
    let advice = if tabs.len() > 1 { " Go to any with `sheet`." } else { "" };
    format!("Sheets: {}.{advice}", list(items))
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
