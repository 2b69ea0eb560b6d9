//! The cells of one sheet. Only filled ones take room, however far apart they are.

use std::collections::BTreeSet;

use super::numbers::Formats;
use super::strings::{Strings, rich_text, unescape};
use crate::read::markdown::Markdown;
use crate::read::problem::{Outcome, Problem};
use crate::read::xml::{Element, Xml};

/// The most that Excel has.
const COLUMNS: u16 = 16_384;

#[derive(Default)]
pub struct Cells {
    texts: Strings,
    /// The column of each text.
    columns: Vec<u16>,
    /// The index after the last cell of each row.
    row_ends: Vec<usize>,
}

impl Cells {
    pub fn parse(source: &str, shared: &Strings, formats: &Formats) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let mut cells = Self::default();
        while let Some(row) = xml.descendant(&root)? {
            if row.name() != "row" {
                continue;
            }
            let (mut column, before) = (0, cells.columns.len());
            while let Some(cell) = xml.child(&row)? {
                // A cell without an address follows the one before. None may replace an earlier one.
                column = cell.attribute("r").map_or(0, |address| column_of(&address)).max(column + 1);
                if column > COLUMNS {
                    return Err(Problem::Damaged("a cell lies outside its sheet"));
                }
                let text = cell_text(&mut xml, &cell, shared, formats)?;
                if !text.trim().is_empty() {
                    cells.texts.push(&text)?;
                    cells.columns.push(column);
                }
            }
            if cells.columns.len() > before {
                cells.row_ends.push(cells.columns.len());
            }
        }
        Ok(cells)
    }

    /// Writes a table without the empty rows and columns. The first row is its header.
    pub fn write(&self, output: &mut Markdown) -> Outcome<()> {
        if self.row_ends.is_empty() {
            return output.block("(no cells)");
        }
        let mut used = BTreeSet::new();
        used.extend(self.columns.iter().copied());
        let used = Vec::from_iter(used);
        let mut start = 0;
        for &end in &self.row_ends {
            let mut row = vec![""; used.len()];
            for index in start..end {
                let place = used.partition_point(|column| *column < self.columns[index]);
                row[place] = self.texts.get(index).unwrap_or_default();
            }
            if start == 0 { output.table(&row, used.len()) } else { output.row(&row) }?;
            start = end;
        }
        Ok(())
    }
}

/// The column of an address such as `AB12`, counted from 1.
fn column_of(address: &str) -> u16 {
    let letters = address.bytes().take_while(u8::is_ascii_uppercase);
    letters.fold(0_u16, |column, letter| column.saturating_mul(26).saturating_add((letter - b'A' + 1).into()))
}

fn cell_text(xml: &mut Xml<'_>, cell: &Element<'_>, shared: &Strings, formats: &Formats) -> Outcome<String> {
    let (mut value, mut formula) = (String::new(), None);
    while let Some(element) = xml.child(cell)? {
        match element.name() {
            "v" => value = xml.text(&element)?,
            "f" => formula = Some(xml.text(&element)?),
            "is" => return rich_text(xml, &element),
            _ => {}
        }
    }
    Ok(match cell.attribute("t").as_deref() {
        Some("str") => unescape(&value),
        // Libraries write formulas without computing them.
        _ if value.is_empty() => formula.map(|formula| format!("={formula}")).unwrap_or_default(),
        Some("s") => {
            let text = value.trim().parse().ok().and_then(|index| shared.get(index));
            text.ok_or(Problem::Damaged("the text of a cell is missing"))?.into()
        }
        Some("b") => if value.trim() == "0" { "FALSE" } else { "TRUE" }.into(),
        Some("n") | None => formats.show(&value, cell.number("s").unwrap_or(0)),
        Some(_) => value,
    })
}
