//! The text of cells. A cell holds both its value and how that was displayed, which may be rounded.

use super::column_count;
use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::sheets::format::{Clock, Currency, Format};
use crate::read::sheets::model::{Row, truth};
use crate::read::sheets::numbers::{Epoch, SECONDS_IN_DAY, show, show_written};
use crate::read::xml::{Element, Node, Xml};

/// One short tag can stand for any number of spaces.
const MAX_SPACES: usize = 100;
/// What a date has in place of a time of day.
const MIDNIGHT: &str = "T00:00:00";

pub fn fill(row: &mut Row, xml: &mut Xml<'_>, element: &Element<'_>) -> Outcome<()> {
    let mut column = 1_u32;
    while let Some(cell) = xml.child(element)? {
        if !is_cell(&cell) {
            continue;
        }
        let displayed = paragraphs(xml, &cell)?;
        let is_computed = displayed.is_some();
        let displayed = displayed.unwrap_or_default();
        let text = match (cell.attribute("formula"), value(&cell, &displayed)) {
            // An error is stored as the number 0.
            (Some(_), _) if is_error(&displayed) => displayed,
            (_, Some(value)) => value,
            (Some(formula), None) if !is_computed => {
                row.shows_formula = true;
                plain_formula(&formula)
            }
            (_, None) => displayed,
        };
        let next = column.saturating_add(column_count(&cell));
        if !text.trim().is_empty() {
            for column in column..next {
                row.push(column, text.clone())?;
            }
        }
        column = next;
    }
    Ok(())
}

pub fn is_cell(element: &Element<'_>) -> bool {
    matches!(element.name(), "table-cell" | "covered-table-cell")
}

/// The stored value, if it says more than the displayed text.
fn value(cell: &Element<'_>, displayed: &str) -> Option<String> {
    let number = |format| Some(show_written(&cell.attribute("value")?, &format, Epoch::default()));
    match &*cell.attribute("value-type")? {
        "percentage" => number(Format::Percent),
        // LibreOffice stores the truth values of a converted workbook so.
        "float" if matches!(displayed, "TRUE" | "FALSE") => None,
        "float" => number(displayed_currency(displayed).map_or(Format::Number, Format::Money)),
        "currency" => {
            let named = cell.attribute("currency").and_then(|code| Currency::new(&code, true));
            number(named.or_else(|| displayed_currency(displayed)).map_or(Format::Number, Format::Money))
        }
        "date" => {
            let date = cell.attribute("date-value")?;
            Some(date.strip_suffix(MIDNIGHT).unwrap_or(&date).replace('T', " "))
        }
        "time" => {
            let seconds = seconds_of(&cell.attribute("time-value")?)?;
            let has_fraction = (seconds * 1000.0).round() % 1000.0 != 0.0;
            let format = Format::Clock { kind: Clock::Duration, second_digits: has_fraction.into() };
            Some(show(seconds / SECONDS_IN_DAY, &format, Epoch::default()))
        }
        "boolean" => cell.attribute("boolean-value").map(|_| truth(cell.flag("boolean-value", false))),
        _ => cell.attribute("string-value").filter(|_| displayed.is_empty()).map(String::from),
    }
}

fn is_error(displayed: &str) -> bool {
    let after_hash = displayed.strip_prefix('#');
    displayed.starts_with("Err:") || after_hash.is_some_and(|name| name.starts_with(char::is_alphabetic))
}

fn displayed_currency(displayed: &str) -> Option<Currency> {
    let is_digit = |character: char| character.is_ascii_digit();
    let before = displayed.split(is_digit).next()?;
    let after = displayed.rsplit(is_digit).next()?;
    Currency::around(before, after)
}

/// Reads a duration such as `PT12H30M05.5S`. There is none if it counts months or years.
fn seconds_of(duration: &str) -> Option<f64> {
    let sign = if duration.starts_with('-') { -1.0 } else { 1.0 };
    let unsigned = duration.trim_start_matches('-').strip_prefix('P')?;
    let (days, mut time) = unsigned.split_once('T').unwrap_or((unsigned, ""));
    let days: f64 = if days.is_empty() { 0.0 } else { days.strip_suffix('D')?.parse().ok()? };
    let mut seconds = days * SECONDS_IN_DAY;
    for (letter, unit) in [('H', 3600.0), ('M', 60.0), ('S', 1.0)] {
        if let Some((count, rest)) = time.split_once(letter) {
            seconds += unit * count.parse::<f64>().ok()?;
            time = rest;
        }
    }
    time.is_empty().then_some(sign * seconds)
}

/// Turns `of:=SUM([.A1:.B2])` into `=SUM(A1:B2)`.
fn plain_formula(formula: &str) -> String {
    let formula = formula.split_once('=').map_or(formula, |(_, expression)| expression);
    let plain = |(index, piece): (usize, &str)| {
        let is_quoted = index % 2 == 1;
        if is_quoted {
            piece.into()
        } else {
            piece.replace("[.", "").replace(":.", ":").replace(['[', ']'], "")
        }
    };
    format!("={}", formula.split('"').enumerate().map(plain).collect::<Vec<String>>().join("\""))
}

/// The paragraphs of a cell, without those of its comment and shapes.
fn paragraphs(xml: &mut Xml<'_>, cell: &Element<'_>) -> Outcome<Option<String>> {
    let mut text = None;
    while let Some(child) = xml.child(cell)? {
        if matches!(child.name(), "p" | "h" | "list") {
            add_paragraph(xml, &child, text.get_or_insert_default())?;
        }
    }
    Ok(text)
}

pub fn add_paragraph(xml: &mut Xml<'_>, paragraph: &Element<'_>, text: &mut String) -> Outcome<()> {
    if !text.is_empty() {
        text.push('\n');
    }
    add_content(xml, paragraph, text)
}

fn add_content(xml: &mut Xml<'_>, parent: &Element<'_>, text: &mut String) -> Outcome<()> {
    while let Some(node) = xml.node(parent)? {
        match node {
            // A line break in the XML itself is only a space.
            Node::Text(piece) => text.push_str(&piece.replace('\n', " ")),
            Node::Element(element) => match element.name() {
                "s" => text.push_str(&" ".repeat(element.number("c").unwrap_or(1).min(MAX_SPACES))),
                "tab" => text.push('\t'),
                "line-break" => text.push('\n'),
                "p" | "h" => add_paragraph(xml, &element, text)?,
                "ruby-text" | "annotation" => {}
                _ => add_content(xml, &element, text)?,
            },
        }
        limits::XML_TOKEN.check(text.len())?;
    }
    Ok(())
}
