//! Finds the formulas whose stored result an edit may have made wrong.
//!
//! A result is kept only if its formula names all that it reads as plain cells and ranges, and none of them has
//! changed or is stale. Where that is too much work to show, every result counts as stale.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::address::{Area, Cell};
use super::book::Book;
use super::formula::{self, Reference};
use super::sheet;
use crate::edit::Outcome;
use crate::edit::tree::Node;

/// The most formulas, references and stale cells to hold, each.
const MOST_HELD: usize = 400_000;
const MOST_STEPS: usize = 10_000_000;

pub struct Graph<'a> {
    book: &'a Book,
    formulas: Vec<Formula>,
    /// Sheets and areas that formulas read.
    inputs: Vec<(usize, Area)>,
    sheet: usize,
    /// For each shared formula of this sheet: its first cell, and what it reads there.
    groups: BTreeMap<u32, (Cell, Vec<(usize, Reference)>)>,
    sheets_with_formulas: BTreeSet<usize>,
    keeps_nothing: bool,
}

struct Formula {
    sheet: usize,
    results: Area,
    /// None if it could read any cell.
    inputs: Option<Range<usize>>,
}

pub struct Stale {
    /// Sheet, column and row. None stands for all.
    cells: Option<BTreeSet<(usize, u32, u32)>>,
    sheets: BTreeSet<usize>,
}

impl<'a> Graph<'a> {
    pub fn new(book: &'a Book) -> Self {
        Self {
            book,
            formulas: Vec::new(),
            inputs: Vec::new(),
            sheet: 0,
            groups: BTreeMap::new(),
            sheets_with_formulas: BTreeSet::new(),
            // A function of a macro can read any cell.
            keeps_nothing: book.has_macros,
        }
    }

    pub fn start_sheet(&mut self, index: usize) {
        self.sheet = index;
        self.groups.clear();
    }

    pub fn add(&mut self, cell: Cell, node: Node<'_>) -> Outcome<()> {
        let Some(formula) = node.child("f") else { return Ok(()) };
        self.sheets_with_formulas.insert(self.sheet);
        // A formula that spills can grow into any cell.
        self.keeps_nothing |=
            node.attribute("cm").is_some() || self.formulas.len().max(self.inputs.len()) > MOST_HELD;
        if self.keeps_nothing {
            return Ok(());
        }
        let (text, group, start) = (formula.text()?, sheet::shared_group(formula), self.inputs.len());
        let own = formula::inputs(&text, self.sheet, self.book).map(|inputs| (cell, inputs));
        let known =
            if text.is_empty() { group.and_then(|group| self.groups.get(&group)) } else { own.as_ref() };
        let areas = known.and_then(|(origin, inputs)| {
            let moved =
                |(sheet, input): &(usize, Reference)| Some((*sheet, input.moved(*origin, cell)?.area()));
            inputs.iter().map(moved).collect::<Option<Vec<_>>>()
        });
        let inputs = areas.map(|areas| {
            self.inputs.extend(areas);
            start..self.inputs.len()
        });
        if let Some(group) = group.filter(|_| !text.is_empty()) {
            self.groups.remove(&group);
            self.groups.extend(own.map(|own| (group, own)));
        }
        let results = sheet::filled_area(formula, cell).unwrap_or(Area::of(cell));
        self.formulas.push(Formula { sheet: self.sheet, results, inputs });
        Ok(())
    }

    pub fn has_formulas(&self) -> bool {
        !self.sheets_with_formulas.is_empty()
    }

    pub fn stale(mut self, changed: impl Iterator<Item = (usize, Cell)>) -> Stale {
        let mut cells = changed.map(|(sheet, cell)| (sheet, cell.column, cell.row)).collect();
        match self.spread(&mut cells) {
            Some(sheets) => Stale { cells: Some(cells), sheets },
            None => Stale { cells: None, sheets: self.sheets_with_formulas },
        }
    }

    /// Adds to `cells` all that depend on them, and returns the sheets of those. Gives up at a limit.
    fn spread(&mut self, cells: &mut BTreeSet<(usize, u32, u32)>) -> Option<BTreeSet<usize>> {
        let (mut sheets, mut steps) = (BTreeSet::new(), 0);
        let mut fresh = (!self.keeps_nothing).then(|| std::mem::take(&mut self.formulas))?;
        loop {
            let count = fresh.len();
            let mut is_within_limits = true;
            fresh.retain(|Formula { sheet, results, inputs }| {
                steps += 1;
                is_within_limits &= steps < MOST_STEPS && cells.len() < MOST_HELD;
                let reads = |inputs: Range<usize>| {
                    self.inputs[inputs].iter().any(|(sheet, area)| overlaps(cells, *sheet, *area, &mut steps))
                };
                let is_stale = is_within_limits && inputs.clone().is_none_or(reads);
                if is_stale {
                    sheets.insert(*sheet);
                    let (Area { first, last }, sheet) = (*results, *sheet);
                    let all = (first.column..=last.column)
                        .flat_map(|column| (first.row..=last.row).map(move |row| (sheet, column, row)));
                    cells.extend(all.take(MOST_HELD).inspect(|_| steps += 1));
                }
                !is_stale
            });
            if !is_within_limits || cells.len() >= MOST_HELD {
                return None;
            }
            if fresh.len() == count {
                return Some(sheets);
            }
            // A chain of formulas that runs against the order of the file is followed in the next round.
            fresh.reverse();
        }
    }
}

fn overlaps(
    cells: &BTreeSet<(usize, u32, u32)>,
    sheet: usize,
    Area { first, last }: Area,
    steps: &mut usize,
) -> bool {
    let mut column = first.column;
    while column <= last.column {
        *steps += 1;
        match cells.range((sheet, column, first.row)..=(sheet, last.column, last.row)).next() {
            None => break,
            Some((_, _, row)) if (first.row..=last.row).contains(row) => return true,
            Some((_, found, row)) => column = found + u32::from(*row > last.row),
        }
    }
    false
}

impl Stale {
    pub fn is_on(&self, sheet: usize) -> bool {
        self.sheets.contains(&sheet)
    }

    pub fn has(&self, sheet: usize, cell: Cell) -> bool {
        self.cells.as_ref().is_none_or(|cells| cells.contains(&(sheet, cell.column, cell.row)))
    }
}
