//! The stored values of one sheet, for other layers.

use std::fmt;

use rootbound_kit::{Result, excerpt};

pub use super::model::Cell;
use super::model::Workbook;
pub use super::style::Stored;
use super::{book, ods, xls, xlsx};
use crate::files::Files;
use crate::read::content::Content;
use crate::read::overview::list;
use crate::read::package::Package;
use crate::read::problem::{Outcome, Problem};
use crate::read::{compound, limits, odf};

/// Takes a row's number and its filled cells, in any order.
pub type Visit<'a> = &'a mut dyn FnMut(u32, &[Cell]) -> Result<()>;

/// What was read. It is displayed as part of a sentence.
#[derive(Default)]
pub struct Found {
    sheet: String,
    /// The other sheets, if none was asked for.
    others: Vec<String>,
    hidden_rows: u64,
    /// The first row with a formula that has no stored result. Such a cell holds the formula.
    pub uncomputed_row: Option<u32>,
}

/// Reads the sheet with this name or number, or else the first that is visible and has cells.
pub fn read(files: &dyn Files, path: &str, sheet: Option<&str>, visit: Visit<'_>) -> Result<Found> {
    let file = Content::Held(files.read_whole(path, limits::FILE)?);
    let mut failure = None;
    let outcome = read_any(&file, sheet, &mut |row, cells| {
        failure = visit(row, cells).err();
        if failure.is_some() { Err(Problem::PageFull) } else { Ok(()) }
    });
    outcome.map_err(|problem| failure.unwrap_or_else(|| problem.about(path)))
}

type Sink<'a> = &'a mut dyn FnMut(u32, &[Cell]) -> Outcome<()>;

fn read_any(file: &Content<'_>, sheet: Option<&str>, sink: Sink<'_>) -> Outcome<Found> {
    if file.up_to(0, compound::SIGNATURE.len())?.starts_with(compound::SIGNATURE) {
        return read_book(xls::Xls::new(&compound::workbook(file)?)?, sheet, sink);
    }
    let mut package = Package::open(file)?;
    package.start_over(usize::MAX);
    package.require_readable()?;
    if package.has("_rels/.rels")
        && let Some(main) = package.relationships("")?.first("officeDocument")
    {
        if main.ends_with(".bin") {
            return Err(Problem::Unread { format: "a binary Excel workbook (XLSB)", save_as: "XLSX" });
        }
        if package.root_name(main)? == "workbook" {
            return read_book(xlsx::Xlsx::new(&mut package, main)?, sheet, sink);
        }
    } else if odf::could_be(&package) && matches!(odf::Kind::of(&mut package)?, odf::Kind::Sheets) {
        return read_book(ods::Ods::new(&mut package), sheet, sink);
    }
    Err(Problem::NoSuchPart("is no workbook. Use read_document to see what it holds.".into()))
}

fn read_book(mut book: impl Workbook, wanted: Option<&str>, sink: Sink<'_>) -> Outcome<Found> {
    let tabs = book.tabs()?.to_vec();
    let candidates: Vec<_> = match wanted {
        Some(wanted) => vec![book::find(&tabs, wanted)?],
        None => (0..tabs.len()).filter(|index| !tabs[*index].is_hidden).collect(),
    };
    let mut found = Found::default();
    for index in candidates {
        let mut has_cells = false;
        book.open(index)?;
        book.rows(index, None, &mut |row, _| {
            if row.cells.is_empty() {
                return Ok(());
            }
            has_cells = true;
            found.hidden_rows += if row.is_hidden { row.count.into() } else { 0 };
            found.uncomputed_row = found.uncomputed_row.or(row.shows_formula.then_some(row.number));
            (0..row.count).try_for_each(|repeat| sink(row.number.saturating_add(repeat), &row.cells))
        })?;
        found.sheet.clone_from(&tabs[index].name);
        if has_cells {
            break;
        }
    }
    if wanted.is_none() {
        found.others = tabs.into_iter().map(|tab| tab.name).filter(|name| *name != found.sheet).collect();
    }
    Ok(found)
}

impl fmt::Display for Found {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sheet {}", excerpt(&self.sheet))?;
        if !self.others.is_empty() {
            write!(formatter, " (others, by #NAME: {})", list(self.others.iter().map(|name| excerpt(name))))?;
        }
        if self.hidden_rows > 0 {
            write!(formatter, " with its hidden rows ({})", self.hidden_rows)?;
        }
        Ok(())
    }
}
