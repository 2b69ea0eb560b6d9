//! Finds the sheets and some of their rows by a scan, so that reading one does not parse the others.

use std::collections::BTreeSet;
use std::mem::take;
use std::ops::ControlFlow;

use super::{Mark, notes, row_count};
use crate::read::limits;
use crate::read::package::Stream;
use crate::read::problem::{Outcome, Problem};
use crate::read::sheets::model::Tab;
use crate::read::sheets::scan::{self, Tag};
use crate::read::xml::{Place, Xml};

const CUT_SHORT: Problem = Problem::Damaged("its sheets are cut short");
/// How many bytes of XML lie between the rows whose marks are kept.
const MARK_SPACING: usize = 64 << 10;
/// No program allows so long a name for a sheet or its style.
const MAX_NAME: usize = 1024;

#[derive(Default)]
pub struct Tables {
    pub tabs: Vec<Tab>,
    tables: Vec<Table>,
}

#[derive(Default)]
pub struct Table {
    /// There is none if the table's element is empty.
    pub start: Option<Mark>,
    /// Of rows that have a paragraph, and among them the last.
    pub marks: Vec<Mark>,
    pub has_comments: bool,
    pub has_notes: bool,
}

#[derive(Default)]
struct Scan {
    found: Tables,
    is_complete: bool,
    /// The names of the styles that hide a sheet.
    hidden_styles: BTreeSet<String>,
    /// The start tag of the last style.
    style: String,
    open_tables: usize,
    open_groups: u8,
    next_row: u32,
    /// Of the row that is being scanned, until its first paragraph.
    row: Option<Mark>,
}

impl Tables {
    pub fn find(content: &mut Stream<'_>) -> Outcome<Self> {
        let mut scan = Scan::default();
        scan::stream(content, 0, |tag, text| scan.add(tag, text))?;
        if scan.is_complete { Ok(scan.found) } else { Err(CUT_SHORT) }
    }

    pub fn get(&self, sheet: usize) -> Outcome<&Table> {
        self.tables.get(sheet).ok_or(Problem::BadCursor)
    }
}

impl Scan {
    fn add(&mut self, tag: &Tag<'_>, text: &str) -> Outcome<ControlFlow<()>> {
        match (tag.name, tag.is_end, self.open_tables) {
            // The tables within links are copies of other programs' data.
            (b"dde-links", _, 0) | (b"body", true, 0) => {
                self.is_complete = true;
                return Ok(ControlFlow::Break(()));
            }
            (b"style", false, 0) if text.len() <= MAX_NAME => text.clone_into(&mut self.style),
            (b"table-properties", false, 0) => self.add_table_style(text)?,
            (b"table", true, _) => self.open_tables = self.open_tables.checked_sub(1).ok_or(CUT_SHORT)?,
            (b"table", false, 0) => self.add_table(tag.offset, text)?,
            (b"table", false, _) => self.open_tables += usize::from(!is_empty(text)),
            (b"table-row-group" | b"table-header-rows" | b"table-rows", is_end, 1) => {
                let change = if is_end { -1 } else { i8::from(!is_empty(text)) };
                self.open_groups = self.open_groups.saturating_add_signed(change);
            }
            (_, false, 1..) => self.add_content(tag, text)?,
            _ => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn add_table_style(&mut self, properties: &str) -> Outcome<()> {
        let style = take(&mut self.style);
        if !style.is_empty() && !Xml::open(properties)?.1.flag("display", true) {
            self.hidden_styles.extend(Xml::open(&style)?.1.attribute("name").map(String::from));
        }
        limits::SHEETS.check(self.hidden_styles.len())
    }

    fn add_table(&mut self, offset: usize, text: &str) -> Outcome<()> {
        let (_, table) = Xml::open(text)?;
        self.found.tabs.push(Tab {
            name: table.attribute("name").unwrap_or_default().chars().take(MAX_NAME).collect(),
            is_hidden: table
                .attribute("style-name")
                .is_some_and(|style| self.hidden_styles.contains(&*style)),
        });
        let columns = offset + text.len();
        let start =
            (!is_empty(text)).then_some(Mark { place: Place::below_root(columns, 0), row: 1, columns });
        self.found.tables.push(Table { start, ..Table::default() });
        (self.open_tables, self.open_groups, self.next_row, self.row) = (start.is_some().into(), 0, 1, None);
        limits::SHEETS.check(self.found.tabs.len())
    }

    fn add_content(&mut self, tag: &Tag<'_>, text: &str) -> Outcome<()> {
        let Some(table) = self.found.tables.last_mut() else { return Ok(()) };
        match tag.name {
            b"table-cell" => {}
            b"table-row" if self.open_tables == 1 => {
                let place = Place::below_root(tag.offset, self.open_groups);
                self.row = table.start.map(|start| Mark { place, row: self.next_row, ..start });
                self.next_row = self.next_row.saturating_add(row_count(&Xml::open(text)?.1));
            }
            b"p" => {
                let Some(mark) = self.row.take() else { return Ok(()) };
                if let [.., kept, last] = table.marks[..]
                    && last.place.offset - kept.place.offset < MARK_SPACING
                {
                    table.marks.pop();
                }
                table.marks.push(mark);
            }
            name => {
                table.has_comments |= name == notes::COMMENT.as_bytes();
                table.has_notes |= notes::is_note(name);
            }
        }
        Ok(())
    }
}

/// Whether the tag that `text` starts with is its own end.
fn is_empty(text: &str) -> bool {
    text.trim_end().ends_with("/>")
}
