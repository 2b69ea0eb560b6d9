//! The rows of a sheet.

use std::ops::ControlFlow::{Break, Continue};

use serde::{Deserialize, Serialize};

use super::strings::{Strings, rich_text, unescape};
use super::styles::Styles;
use crate::read::package::{Package, Stream};
use crate::read::problem::Outcome;
use crate::read::sheets::model::{NO_TEXT, Row, Sheet, VisitRow, row_of, truth};
use crate::read::sheets::numbers::Epoch;
use crate::read::sheets::starts::Anchor;
use crate::read::sheets::style::{RichText, Stored, Styled};
use crate::read::xml::{Element, Place, Xml};

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct RowMark {
    place: Place,
    /// A row without a number follows the one before.
    number_before: u32,
    strings: Option<Anchor<usize>>,
}

/// What it takes to show a cell.
pub struct Cells<'a> {
    pub strings: Strings<'a>,
    pub styles: Styles,
    pub epoch: Epoch,
    /// Whether the workbook asks to be computed when it is opened, in the spelling that `edit_document` does not use.
    pub is_uncomputed: bool,
}

#[derive(Default)]
struct Content {
    value: Option<String>,
    formula: Option<String>,
    inline_text: Option<RichText>,
}

impl RowMark {
    pub fn new(place: Place, number_before: u32) -> Self {
        Self { place, number_before, strings: None }
    }
}

impl<'a> Cells<'a> {
    pub fn walk(
        &mut self,
        package: &mut Package<'a>,
        sheet: &mut Stream<'_>,
        from: Option<RowMark>,
        visit: VisitRow<'_, RowMark>,
    ) -> Outcome<()> {
        let mut number_before = from.map_or(0, |mark| mark.number_before);
        self.strings.starts.rewind(from.and_then(|mark| mark.strings));
        sheet.walk(from.map(|mark| mark.place), &mut |xml, element| {
            if element.name() == "row" {
                let mark =
                    RowMark { place: element.place(), number_before, strings: self.strings.starts.furthest };
                let number = element.number("r").unwrap_or(number_before.saturating_add(1));
                let mut row = Row::new(number, is_hidden(element, "ht"));
                self.fill(&mut row, package, xml, element)?;
                number_before = row.number;
                visit(&row, mark)?;
            }
            Ok(Continue(()))
        })
    }

    fn fill(
        &mut self,
        row: &mut Row,
        package: &mut Package<'a>,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
    ) -> Outcome<()> {
        let mut column = 0;
        while let Some(cell) = xml.child(element)? {
            let address = cell.attribute("r").unwrap_or_default();
            row.number = row_of(&address).unwrap_or(row.number);
            // A cell without an address of its own follows the one before.
            column = match column_of(&address) {
                named if named == 0 || named == column => column + 1,
                named => named,
            };
            let mut content = Content::parse(xml, &cell)?;
            let kind = cell.attribute("t").unwrap_or_default();
            if content.inline_text.is_some() || !self.lacks_result(&kind, content.value.as_deref()) {
                content.formula = None;
            }
            row.shows_formula |= content.formula.is_some();
            let text = self.show(package, &cell, &kind, content)?;
            row.push(column, text)?;
        }
        Ok(())
    }

    /// Libraries write formulas without computing them, and some store 0 in place of the result.
    fn lacks_result(&self, kind: &str, value: Option<&str>) -> bool {
        match value {
            None => true,
            Some("") => kind != "str",
            Some("0") => self.is_uncomputed && matches!(kind, "" | "n"),
            Some(_) => false,
        }
    }

    fn show(
        &mut self,
        package: &mut Package<'a>,
        cell: &Element<'_>,
        kind: &str,
        content: Content,
    ) -> Outcome<Styled> {
        let Content { value, formula, inline_text } = content;
        let value = value.unwrap_or_default();
        if formula.is_none() && inline_text.is_none() && value.trim().is_empty() {
            return Ok(Styled::default());
        }
        let style = self.styles.get(package, cell.number("s").unwrap_or(0))?;
        Ok(match (formula, inline_text, kind) {
            (Some(formula), ..) => style.holding(formula, Stored::Formula),
            (_, Some(text), _) => style.string(text),
            (.., "str") => style.string(unescape(&value).into()),
            (.., "s") => style.string(self.strings.get(package, value.trim().parse().map_err(|_| NO_TEXT)?)?),
            (.., "b") => style.other(truth(!matches!(value.trim(), "0" | "false"))),
            (.., "" | "n") => style.written_number(&value, self.epoch),
            _ => style.other(value),
        })
    }
}

impl Content {
    fn parse(xml: &mut Xml<'_>, cell: &Element<'_>) -> Outcome<Self> {
        let mut content = Self::default();
        while let Some(element) = xml.child(cell)? {
            match element.name() {
                "v" => content.value = Some(xml.text(&element)?),
                "f" => content.formula = Some(formula(&element, &xml.text(&element)?)),
                "is" => content.inline_text = Some(rich_text(xml, &element)?),
                _ => {}
            }
        }
        Ok(content)
    }
}

/// A formula that is filled over a range is stored only in the first cell of it.
fn formula(element: &Element<'_>, text: &str) -> String {
    match element.attribute("ref") {
        _ if text.is_empty() => "[filled formula]".into(),
        Some(range) if range.contains(':') => format!("={text} [filled over {range}]"),
        _ => format!("={text}"),
    }
}

pub fn find_hidden_columns(stream: &mut Stream<'_>, sheet: &mut Sheet) -> Outcome<()> {
    stream.walk(None, &mut |_, element| {
        match (element.name(), element.number("min"), element.number("max")) {
            ("row", ..) => return Ok(Break(())),
            ("col", Some(first), Some(last)) if is_hidden(element, "width") => sheet.hide(first..=last)?,
            _ => {}
        }
        Ok(Continue(()))
    })
}

/// `extent` names the attribute for its height or width.
fn is_hidden(element: &Element<'_>, extent: &str) -> bool {
    element.flag("hidden", false) || element.attribute(extent).is_some_and(|extent| extent == "0")
}

/// The column of an address such as `AB12`, or 0 if it names none.
fn column_of(address: &str) -> u32 {
    let letters = address.bytes().take_while(u8::is_ascii_alphabetic);
    let values = letters.map(|letter| u32::from(letter.to_ascii_uppercase() - b'A') + 1);
    values.fold(0, |column, value| column.saturating_mul(26).saturating_add(value))
}
