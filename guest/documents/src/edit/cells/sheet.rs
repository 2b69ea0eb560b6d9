//! Streams a sheet, one row at a time.

use super::address::{Area, COLUMNS, Cell, ROWS};
use crate::edit::Outcome;
use crate::edit::tree::{Kind, Node, Tag, Tags};
use crate::read::problem::Problem;

const OUTSIDE: Problem = Problem::Damaged("a cell lies outside its sheet");

pub enum Item<'a> {
    /// A child of the sheet other than its rows, such as `mergeCells`.
    Setting(Node<'a>),
    Row(Row<'a>),
    /// The last tag of `sheetData`.
    EndOfRows(&'a Tag<'a>),
}

pub struct Row<'a> {
    pub number: u32,
    pub node: Node<'a>,
    pub cells: Vec<(Cell, Node<'a>)>,
}

pub fn walk(source: &str, visit: &mut dyn FnMut(Item<'_>) -> Outcome<()>) -> Outcome<()> {
    let mut tags = Tags::new(source)?;
    if tags.next()?.kind == Kind::Empty {
        return Ok(());
    }
    let (mut is_in_rows, mut number) = (false, 0);
    loop {
        let tag = tags.next()?;
        match (tag.name(), tag.kind) {
            ("sheetData", Kind::Start) => is_in_rows = true,
            ("sheetData", _) => {
                is_in_rows = false;
                visit(Item::EndOfRows(&tag))?;
            }
            (_, Kind::End) => return Ok(()),
            (name, _) => {
                let tree = tags.tree(tag)?;
                if !is_in_rows {
                    visit(Item::Setting(tree.root(source)))?;
                } else if name == "row" {
                    let row = Row::new(tree.root(source), number)?;
                    number = row.number;
                    visit(Item::Row(row))?;
                }
            }
        }
    }
}

impl<'a> Row<'a> {
    /// A row or cell without an address follows the one before.
    fn new(node: Node<'a>, number_before: u32) -> Outcome<Self> {
        let nodes = || node.children().filter(|child| child.name() == "c");
        let address = |cell: Node<'_>| Cell::parse(&cell.attribute("r")?);
        let row =
            node.number("r").or_else(|| Some(nodes().find_map(address)?.row)).unwrap_or(number_before + 1);
        let mut column = 0;
        let place = |node| {
            let cell = address(node).unwrap_or(Cell { row, column: column + 1 });
            column = cell.column;
            (cell, node)
        };
        let cells: Vec<_> = nodes().map(place).collect();
        if row > ROWS || cells.iter().any(|(cell, _)| cell.column > COLUMNS) {
            return Err(OUTSIDE.into());
        }
        Ok(Self { number: row, node, cells })
    }
}

/// The cells that an array formula or data table in `cell` fills.
pub fn filled_area(formula: Node<'_>, cell: Cell) -> Option<Area> {
    let area = || formula.attribute("ref").and_then(|range| Area::parse(&range)).unwrap_or(Area::of(cell));
    matches!(&*formula.attribute("t")?, "array" | "dataTable").then(|| area().including(cell))
}

/// The group of a formula that is stored once for several cells.
pub fn shared_group(formula: Node<'_>) -> Option<u32> {
    formula.number("si").filter(|_| formula.has("t", "shared"))
}
