//! Sets cells of an XLSX file.
//!
//! Sheets are streamed twice, one at a time: to [`survey`] the cells to set and all formulas, and to [`rewrite`]
//! those with a new cell or a [`stale`] result. New text is stored in its cell, so the shared strings stay as they are.

mod address;
mod book;
mod formula;
mod rewrite;
mod sheet;
mod stale;
mod styles;
mod survey;
mod value;

use std::collections::BTreeMap;

use rootbound_kit::excerpt;

use self::address::Cell;
use self::book::Book;
use self::stale::Graph;
use self::styles::Styles;
use self::survey::{Old, Target};
pub use self::value::Entry;
use self::value::Value;
use super::archive::Archive;
use super::{Outcome, Report, limits, refuse};
use crate::read::sheets::{Clock, Format};

/// The cells to set, by the index of their sheet.
type Targets = BTreeMap<usize, BTreeMap<Cell, Target>>;

pub(super) fn set(archive: &mut Archive<'_>, entries: &[Entry<'_>], sheet: Option<&str>) -> Outcome<Report> {
    limits::CELLS.check(entries.len())?;
    let (book, mut report) = (Book::open(archive)?, Report::default());
    let mut targets = parse(&book, entries, sheet, &mut report)?;
    let mut graph = Graph::new(&book);
    for (index, sheet) in book.sheets.iter().enumerate() {
        if let Some(part) = &sheet.part {
            let source = archive.read(part)?;
            survey::survey(
                &book,
                index,
                &source,
                targets.get_mut(&index).unwrap_or(&mut BTreeMap::new()),
                &mut graph,
            )?;
        }
    }
    survey::look_up_strings(archive, &book, &mut targets)?;
    targets.values_mut().for_each(|cells| cells.retain(|_, target| !target.is_as_asked()));
    targets.retain(|_, cells| !cells.is_empty());
    if targets.is_empty() {
        return Ok(Report::default());
    }
    check(archive, &book, &mut targets, &mut report)?;

    let all = || targets.values().flat_map(BTreeMap::values);
    if graph.has_formulas() || all().any(|target| matches!(target.new, Value::Formula(_))) {
        book.ask_to_recalculate(archive, &mut report)?;
    }
    // Excel calls a file corrupt whose chain of calculation lists a cell without a formula, and makes a missing one.
    if all().any(|target| matches!(target.old, Old::Formula { .. })) {
        book.chain.iter().try_for_each(|chain| archive.remove(chain))?;
    }
    let stale =
        graph.stale(targets.iter().flat_map(|(sheet, cells)| cells.keys().map(|cell| (*sheet, *cell))));
    archive.package.start_over(archive.package.slice);
    let mut dropped = 0;
    for (index, sheet) in book.sheets.iter().enumerate() {
        if let Some(part) = sheet.part.as_ref().filter(|_| targets.contains_key(&index) || stale.is_on(index))
        {
            let is_stale = |cell| stale.has(index, cell);
            dropped +=
                rewrite::rewrite(archive, part, targets.get(&index).unwrap_or(&BTreeMap::new()), &is_stale)?;
        }
    }
    if dropped > 0 {
        report.remark(format!(
            "Dropped the stored result of {dropped} {} that may depend on the change. Until a spreadsheet program \
            opens and saves the file, read_document and query have no value there.",
            if dropped == 1 { "formula" } else { "formulas" }
        ));
    }
    if archive.has_folder("charts") {
        report.remark("Charts keep their old values until the file is opened.");
    }
    if archive.has_folder("pivotTables") {
        report.remark("Pivot tables keep their old values until they are refreshed.");
    }
    Ok(report)
}

fn parse(book: &Book, entries: &[Entry<'_>], sheet: Option<&str>, report: &mut Report) -> Outcome<Targets> {
    let (chosen, mut targets) = (book.choose(sheet)?, Targets::new());
    for entry in entries {
        let (index, address) = match entry.cell.rsplit_once('!') {
            Some((name, address)) => (book.choose(Some(&formula::unquote(name)))?, address),
            None => (chosen, entry.cell),
        };
        let Some(cell) = Cell::parse(address.trim()) else {
            return refuse(format!(
                "{} is not one cell from A1 to XFD1048576, such as B2.",
                excerpt(entry.cell)
            ));
        };
        if sheet.is_none() && address == entry.cell && book.sheets.len() > 1 {
            report.remark(format!("Without `sheet`, cells are on {}.", excerpt(&book.sheets[index].name)));
        }
        let new = entry.value(book).map_err(|failure| failure.within(&cell.to_string()))?;
        if targets.entry(index).or_default().insert(cell, Target::new(new)).is_some() {
            return refuse(format!("{cell} is given twice."));
        }
    }
    Ok(targets)
}

/// Refuses the cells that must not change, gives dates a format, and reports the changes.
fn check(archive: &mut Archive<'_>, book: &Book, targets: &mut Targets, report: &mut Report) -> Outcome<()> {
    let (mut styles, mut count) = (Styles::read(archive, book.styles.as_deref())?, 0);
    for (sheet, cells) in targets {
        for (cell, target) in cells {
            let name = format!("{}!{cell}", book.sheets[*sheet].name);
            if let Some(reason) = &target.refusal {
                return refuse(format!("{name} is {reason}"));
            }
            if target.is_protected && styles.is_locked(target.style) {
                return refuse(format!(
                    "{name} is locked, on a protected sheet. Only its unlocked cells can be set."
                ));
            }
            let format = styles.format(target.style);
            let is_clock = matches!(format, Format::Clock { .. });
            let shows_dates = matches!(format, Format::Clock { kind: Clock::Date, .. });
            match &target.new {
                Value::Date { format, .. } if !is_clock || shows_dates == (*format == value::TIME) => {
                    target.style = styles.with_format(target.style, *format)?
                }
                Value::Text(text) if text.starts_with('=') => {
                    report.remark(format!("{name} is text. For a formula, pass `formula`."));
                }
                Value::Text(text)
                    if matches!(target.old, Old::Number(_))
                        && text.contains(|it: char| it.is_ascii_digit()) =>
                {
                    let field = if is_clock { "date" } else { "number" };
                    report.remark(format!(
                        "{name} is now text, which sums leave out. For a {field}, pass `{field}`."
                    ));
                }
                Value::Formula(formula) if formula.may_spill => {
                    report.remark(format!("{name} shows only the first value if its formula gives several."));
                }
                _ => {}
            }
            if target.has_link {
                report.remark(format!("{name} keeps its link to the old address."));
            }
            if let Some(table) = &target.table_above {
                report.remark(format!("The table {table} does not grow to take in the row below it."));
            }
            count += 1;
            if count <= limits::SHOWN {
                let new = target.new.show(&styles.format(target.style), book.epoch);
                report.diff += &format!("{name}: {} → {new}\n", target.old.show(&format, book.epoch));
            }
        }
    }
    if count > limits::SHOWN {
        report.diff += &format!("… and {} more", count - limits::SHOWN);
    }
    styles.save(archive)
}
