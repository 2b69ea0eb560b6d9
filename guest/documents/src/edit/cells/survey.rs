//! The first pass over a sheet: what the cells to set hold now, and what forbids changing them.

use std::collections::BTreeMap;

use rootbound_kit::excerpt;

use super::address::{Area, Cell};
use super::book::{Book, Sheet};
use super::sheet::{self, Item, Row};
use super::stale::Graph;
use super::value::Value;
use super::{Targets, formula};
use crate::edit::archive::Archive;
use crate::edit::tree::Node;
use crate::edit::{Outcome, limits};
use crate::read::limits::Limit;
use crate::read::problem::Problem;
use crate::read::sheets::{Epoch, Format, rich_text, show_written, unescape};
use crate::read::xml::Xml;

/// More than a cell can hold, so that no text is cut to equal a new one.
const LONGEST_KEPT: usize = 128 << 10;

pub struct Target {
    pub new: Value,
    pub old: Old,
    /// The cell's own, or else its row's or column's.
    pub style: usize,
    pub is_protected: bool,
    pub has_link: bool,
    /// Completes "B2 is ".
    pub refusal: Option<String>,
    /// The name of a table that ends just above a new cell.
    pub table_above: Option<String>,
}

pub enum Old {
    Empty,
    Text(String),
    /// A shared string that has yet to be looked up.
    Shared(usize),
    Number(String),
    Truth(bool),
    /// An error, or a date as text.
    Other(String),
    /// `group` is there if other cells were filled from this one.
    Formula {
        text: String,
        group: Option<u32>,
    },
}

struct Survey<'a> {
    targets: &'a mut BTreeMap<Cell, Target>,
    last_row: u32,
    checks: Limit,
    /// What is left for the text of old cells.
    room: Limit,
}

pub fn survey(
    book: &Book,
    index: usize,
    source: &str,
    targets: &mut BTreeMap<Cell, Target>,
    graph: &mut Graph<'_>,
) -> Outcome<()> {
    let mut survey = Survey { targets, last_row: 0, checks: limits::CELL_CHECKS, room: limits::TEXT };
    let mut has_rows = false;
    graph.start_sheet(index);
    sheet::walk(source, &mut |item| match item {
        Item::Setting(setting) => survey.setting(setting),
        Item::Row(row) => {
            row.cells.iter().try_for_each(|(cell, node)| graph.add(*cell, *node))?;
            if survey.targets.is_empty() { Ok(()) } else { survey.row(&row) }
        }
        Item::EndOfRows(_) => {
            has_rows = true;
            Ok(())
        }
    })?;
    if !has_rows && !survey.targets.is_empty() {
        return Err(Problem::Damaged("the sheet has no list of rows").into());
    }
    survey.tables(&book.sheets[index])
}

impl Survey<'_> {
    fn within(&mut self, area: Area, mut visit: impl FnMut(Cell, &mut Target)) -> Outcome<()> {
        for (cell, target) in self.targets.range_mut(area.first..=area.last) {
            self.checks.spend(1)?;
            if area.contains(*cell) {
                visit(*cell, target);
            }
        }
        Ok(())
    }

    fn forbid(&mut self, area: Area, reason: impl Fn() -> String) -> Outcome<()> {
        self.within(area, |_, target| _ = target.refusal.get_or_insert_with(&reason))
    }

    fn setting(&mut self, setting: Node<'_>) -> Outcome<()> {
        if setting.name() == "sheetProtection" && setting.flag("sheet", false) {
            self.checks.spend(self.targets.len())?;
            self.targets.values_mut().for_each(|target| target.is_protected = true);
        }
        for item in setting.children() {
            if let ("col", Some(min), Some(max), Some(style)) =
                (item.name(), item.number("min"), item.number("max"), item.number("style"))
            {
                self.checks.spend(self.targets.len())?;
                let covered = self.targets.iter_mut().filter(|(cell, _)| (min..=max).contains(&cell.column));
                covered.for_each(|(_, target)| target.style = style);
            }
            let area = item.attribute("ref").and_then(|range| Area::parse(&range));
            if let Some(area) = area.filter(|_| item.name() == "hyperlink") {
                self.within(area, |_, target| target.has_link = true)?;
            }
            if let Some(area) = area.filter(|_| item.name() == "mergeCell") {
                self.within(area, |cell, target| {
                    if cell != area.first && !matches!(target.new, Value::Empty) && target.refusal.is_none() {
                        target.refusal =
                            Some(format!("hidden in the merged cells {area}. Set {}.", area.first));
                    }
                })?;
            }
        }
        Ok(())
    }

    fn row(&mut self, Row { number, node, cells }: &Row<'_>) -> Outcome<()> {
        let is_in_order =
            cells.is_sorted_by(|left, right| left.0 < right.0) && cells.iter().all(|it| it.0.row == *number);
        if *number <= self.last_row || !is_in_order {
            return Err(Problem::Damaged("the sheet's cells are out of order").into());
        }
        self.last_row = *number;
        if let Some(style) = node.number("s").filter(|_| node.flag("customFormat", false)) {
            let [first, last] = [0, u32::MAX].map(|column| Cell { row: *number, column });
            self.within(Area { first, last }, |_, target| target.style = style)?;
        }
        for (cell, node) in cells {
            if let Some(target) = self.targets.get_mut(cell) {
                self.room.spend(node.inner().len())?;
                (target.old, target.style) = (Old::of(*node)?, node.number("s").unwrap_or(0));
            }
            let Some(formula) = node.child("f") else { continue };
            if let Some(area) = sheet::filled_area(formula, *cell).filter(|area| area.first != area.last) {
                let kind = if formula.has("t", "array") { "array formula" } else { "data table" };
                self.forbid(area, || format!("part of the {kind} in {area}, which only changes as a whole. Set the cells that it reads."))?;
            }
        }
        Ok(())
    }

    fn tables(&mut self, sheet: &Sheet) -> Outcome<()> {
        for table in &sheet.tables {
            let (Area { first, last }, name) = (table.area, excerpt(&table.name));
            let row = |row| Area { first: Cell { row, ..first }, last: Cell { row, ..last } };
            if table.has_header {
                self.forbid(row(first.row), || format!("a header of the table {name}, and formulas know the column by it. Rename it in a spreadsheet program."))?;
            }
            if table.has_totals {
                self.forbid(row(last.row), || format!("in the totals row of the table {name}, which the table defines. Change it in a spreadsheet program."))?;
            }
            self.within(row(last.row + 1), |_, target| {
                if matches!(target.old, Old::Empty) {
                    target.table_above = Some(name.clone());
                }
            })?;
        }
        let reason =
            || "part of a pivot table, which a refresh overwrites. Set the cells of its source.".into();
        sheet.pivots.iter().try_for_each(|area| self.forbid(*area, reason))
    }
}

pub fn look_up_strings(archive: &mut Archive<'_>, book: &Book, targets: &mut Targets) -> Outcome<()> {
    let mut wanted = BTreeMap::<usize, Vec<&mut Old>>::new();
    for Target { old, .. } in targets.values_mut().flat_map(BTreeMap::values_mut) {
        if let Old::Shared(index) = *old {
            wanted.entry(index).or_default().push(old);
        }
    }
    let Some(part) = book.strings.as_ref().filter(|_| !wanted.is_empty()) else { return Ok(()) };
    let source = archive.read(part)?;
    let ((mut xml, root), mut index, mut room) = (Xml::open(&source)?, 0, limits::FILLED);
    while let Some(item) = xml.child(&root)?.filter(|_| !wanted.is_empty()) {
        if let Some(cells) = wanted.remove(&index) {
            let text = rich_text(&mut xml, &item)?.text;
            for old in cells {
                let kept = &text[..text.floor_char_boundary(LONGEST_KEPT)];
                room.spend(kept.len())?;
                *old = Old::Text(kept.into());
            }
        }
        index += 1;
    }
    Ok(())
}

impl Target {
    pub fn new(new: Value) -> Self {
        Self {
            new,
            old: Old::Empty,
            style: 0,
            is_protected: false,
            has_link: false,
            refusal: None,
            table_above: None,
        }
    }

    pub fn is_as_asked(&self) -> bool {
        match (&self.old, &self.new) {
            // The cells of an array formula are empty until it is computed.
            (Old::Empty, Value::Empty) => self.refusal.is_none(),
            (Old::Text(old), Value::Text(new)) => old == new,
            (Old::Number(old), Value::Number(new)) => old.parse() == Ok(*new) && self.refusal.is_none(),
            (Old::Truth(old), Value::Truth(new)) => old == new,
            _ => false,
        }
    }
}

impl Old {
    fn of(cell: Node<'_>) -> Outcome<Self> {
        if let Some(formula) = cell.child("f") {
            let text = formula.text()?.into_owned();
            let group = sheet::shared_group(formula)
                .filter(|_| !text.is_empty() && formula.attribute("ref").is_some());
            return Ok(Self::Formula { text, group });
        }
        if let Some(inline) = cell.child("is") {
            let (mut xml, root) = Xml::open(inline.xml())?;
            return Ok(Self::Text(rich_text(&mut xml, &root)?.text));
        }
        let value = cell.child("v").map(Node::text).transpose()?.unwrap_or_default();
        Ok(match &*cell.attribute("t").unwrap_or_default() {
            _ if value.is_empty() => Self::Empty,
            "s" => Self::Shared(value.trim().parse().unwrap_or(usize::MAX)),
            "str" => Self::Text(unescape(&value)),
            "b" => Self::Truth(!matches!(value.trim(), "0" | "false")),
            "" | "n" => Self::Number(value.trim().into()),
            _ => Self::Other(value.into()),
        })
    }

    pub fn show(&self, format: &Format, epoch: Epoch) -> String {
        match self {
            Self::Empty | Self::Shared(_) => Value::Empty.show(format, epoch),
            Self::Text(text) => excerpt(text),
            Self::Number(number) => show_written(number, format, epoch),
            Self::Truth(truth) => Value::Truth(*truth).show(format, epoch),
            Self::Other(text) => text.clone(),
            Self::Formula { text, .. } if text.is_empty() => "[filled formula]".into(),
            Self::Formula { text, .. } => formula::show(text),
        }
    }
}
