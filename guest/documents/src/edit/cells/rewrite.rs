//! The second pass over a sheet: writes the new cells, and drops stale results.

use std::collections::{BTreeMap, btree_map};
use std::iter::Peekable;

use super::address::{Area, COLUMNS, Cell};
use super::formula;
use super::sheet::{self, Item, Row};
use super::survey::{Old, Target};
use super::value::{self, Value};
use crate::edit::archive::{Archive, Patch};
use crate::edit::markup::{self, opened};
use crate::edit::tree::{Kind, Node, Tag};
use crate::edit::{Outcome, limits};
use crate::read::limits::Limit;

struct Rewriter<'a> {
    patch: Patch<'a>,
    targets: &'a BTreeMap<Cell, Target>,
    /// The targets that have yet to be written.
    pending: Peekable<btree_map::Iter<'a, Cell, Target>>,
    is_stale: &'a dyn Fn(Cell) -> bool,
    /// The shared formulas that lose the cell which stores them: that cell, and the formula.
    orphaned: BTreeMap<u32, (Cell, &'a str)>,
    /// For each column, the last row of the stale array formulas so far.
    stale_until: Vec<u32>,
    dropped: usize,
    checks: Limit,
    room: Limit,
}

/// Returns how many formulas lost their result.
pub fn rewrite(
    archive: &mut Archive<'_>,
    part: &str,
    targets: &BTreeMap<Cell, Target>,
    is_stale: &dyn Fn(Cell) -> bool,
) -> Outcome<usize> {
    let source = archive.read(part)?;
    let orphaned = targets.iter().filter_map(|(cell, target)| match &target.old {
        Old::Formula { text, group: Some(group) } => Some((*group, (*cell, &**text))),
        _ => None,
    });
    let mut rewriter = Rewriter {
        patch: Patch::new(&source),
        targets,
        pending: targets.iter().peekable(),
        is_stale,
        orphaned: orphaned.collect(),
        stale_until: vec![0; COLUMNS as usize + 1],
        dropped: 0,
        checks: limits::CELL_CHECKS,
        room: limits::FILLED,
    };
    sheet::walk(&source, &mut |item| match item {
        Item::Setting(setting) if setting.name() == "dimension" => rewriter.dimension(setting),
        Item::Setting(_) => Ok(()),
        Item::Row(row) => rewriter.row(&row),
        Item::EndOfRows(tag) => rewriter.last_rows(tag),
    })?;
    archive.put(part, rewriter.patch)?;
    Ok(rewriter.dropped)
}

impl Rewriter<'_> {
    fn dimension(&mut self, node: Node<'_>) -> Outcome<()> {
        let Some(old) = node.attribute("ref").and_then(|range| Area::parse(&range)) else { return Ok(()) };
        self.checks.spend(self.targets.len())?;
        let new = self.targets.keys().fold(old, |area, cell| area.including(*cell));
        if new == old {
            return Ok(());
        }
        self.patch.replace(node.tag_range(), &markup::with(node.tag(), "ref", &new.to_string()))
    }

    /// The pending cells before `end`.
    fn new_cells(&mut self, prefix: &str, end: Cell) -> String {
        let cells = std::iter::from_fn(|| self.pending.next_if(|(cell, _)| **cell < end));
        cells.map(|(cell, target)| written(prefix, *cell, target)).collect()
    }

    /// The pending rows before `end`.
    fn new_rows(&mut self, prefix: &str, end: u32) -> String {
        let mut rows = String::new();
        while let Some(row) = self.pending.peek().map(|(cell, _)| cell.row).filter(|row| *row < end) {
            let cells = self.new_cells(prefix, Cell { row, column: u32::MAX });
            rows += &format!(r#"<{prefix}row r="{row}">{cells}</{prefix}row>"#);
        }
        rows
    }

    fn last_rows(&mut self, tag: &Tag<'_>) -> Outcome<()> {
        let name = markup::name_in(tag.text);
        match self.new_rows(name.trim_end_matches("sheetData"), u32::MAX) {
            rows if rows.is_empty() => Ok(()),
            rows if tag.kind == Kind::End => self.patch.insert(tag.range.start, &rows),
            rows => self.patch.replace(tag.range.clone(), &format!("{}{rows}</{name}>", opened(tag.text))),
        }
    }

    fn row(&mut self, Row { number, node, cells }: &Row<'_>) -> Outcome<()> {
        let prefix = node.prefix();
        let [start, end] = [0, u32::MAX].map(|column| Cell { row: *number, column });
        if self.pending.peek().is_none_or(|(cell, _)| **cell > end) {
            return cells.iter().try_for_each(|(cell, node)| self.other_cell(*cell, *node));
        }
        let rows = self.new_rows(prefix, *number);
        let columns = self.targets.range(start..end).map(|(cell, _)| cell.column);
        self.patch.replace(node.tag_range(), &(rows + &opened(&with_spans(*node, columns))))?;
        for (cell, node) in cells {
            let before = self.new_cells(prefix, *cell);
            self.patch.insert(node.range().start, &before)?;
            match self.pending.next_if(|(next, _)| *next == cell) {
                Some((_, target)) => self.patch.replace(node.range(), &written(prefix, *cell, target))?,
                None => self.other_cell(*cell, *node)?,
            }
        }
        let after =
            self.new_cells(prefix, end) + &if node.is_one_tag() { node.end_tag() } else { String::new() };
        self.patch.insert(cells.last().map_or(node.inner().start, |(_, last)| last.range().end), &after)
    }

    fn other_cell(&mut self, cell: Cell, node: Node<'_>) -> Outcome<()> {
        let formula = node.child("f");
        let is_stale = match formula {
            Some(_) => (self.is_stale)(cell),
            None => cell.row <= self.stale_until[cell.column as usize],
        };
        if let Some(Area { first, last }) =
            formula.filter(|_| is_stale).and_then(|it| sheet::filled_area(it, cell))
        {
            let columns = &mut self.stale_until[first.column as usize..=last.column as usize];
            self.checks.spend(columns.len())?;
            columns.iter_mut().for_each(|row| *row = last.row.max(*row));
        }
        let is_dropped =
            |child: Node<'_>| is_stale && matches!(child.name(), "v" | "is") && !child.inner().is_empty();
        let is_empty_text = is_stale && node.has("t", "str");
        let drops = is_empty_text || node.children().any(is_dropped);
        if drops {
            self.dropped += usize::from(formula.is_some());
            self.patch.replace(node.tag_range(), &markup::without(node.tag(), &["t", "vm"]))?;
        }
        for child in node.children() {
            if drops && matches!(child.name(), "v" | "is") {
                self.patch.replace(child.range(), "")?;
            } else if let Some((origin, text)) =
                sheet::shared_group(child).and_then(|group| self.orphaned.get(&group))
            {
                self.room.spend(text.len())?;
                let own = markup::escape(&formula::moved(text, *origin, cell));
                let tag = opened(&markup::without(child.tag(), &["t", "si", "ref"]));
                self.patch.replace(child.range(), &(tag + &own + &child.end_tag()))?;
            }
        }
        Ok(())
    }
}

/// The start tag of `row`, with its hint at the columns in use widened to `columns`.
fn with_spans(row: Node<'_>, columns: impl Iterator<Item = u32>) -> String {
    let Some(spans) = row.attribute("spans") else { return row.tag().into() };
    let all: Vec<_> =
        spans.split([':', ' ']).filter_map(|column| column.parse().ok()).chain(columns).collect();
    let [first, last] = [all.iter().min(), all.iter().max()].map(|column| column.copied().unwrap_or(1));
    markup::with(row.tag(), "spans", &format!("{first}:{last}"))
}

fn written(p: &str, cell: Cell, target: &Target) -> String {
    let (kind, content) = match &target.new {
        Value::Empty => ("", String::new()),
        Value::Text(text) => (
            r#" t="inlineStr""#,
            format!(r#"<{p}is><{p}t xml:space="preserve">{}</{p}t></{p}is>"#, value::escape(text)),
        ),
        Value::Number(number) | Value::Date { days: number, .. } => {
            ("", format!("<{p}v>{}</{p}v>", value::written(*number)))
        }
        Value::Truth(truth) => (r#" t="b""#, format!("<{p}v>{}</{p}v>", u8::from(*truth))),
        Value::Formula(formula) => {
            let array = if formula.is_array { format!(r#" t="array" ref="{cell}""#) } else { String::new() };
            ("", format!("<{p}f{array}>{}</{p}f>", markup::escape(&formula.text)))
        }
    };
    let style = if target.style == 0 { String::new() } else { format!(r#" s="{}""#, target.style) };
    format!(r#"<{p}c r="{cell}"{style}{kind}>{content}</{p}c>"#)
}
