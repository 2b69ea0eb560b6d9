//! The text of cells. A cell holds both its value and how that was displayed, which may be rounded.

use super::styles::Styles;
use super::{Columns, column_count};
use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::sheets::format::{Clock, Currency, Format};
use crate::read::sheets::model::{Row, truth};
use crate::read::sheets::numbers::{Epoch, SECONDS_IN_DAY, show, show_written};
use crate::read::sheets::style::{Font, RichText, Stored};
use crate::read::xml::{Element, Node, Xml};

/// One short tag can stand for any number of spaces.
const MAX_SPACES: usize = 100;
/// What a date has in place of a time of day.
const MIDNIGHT: &str = "T00:00:00";

/// The styles of spans, and the cell's font. Without these, text is read plain.
type Fonts<'a> = Option<(&'a Styles, Font)>;

pub fn fill(
    row: &mut Row,
    xml: &mut Xml<'_>,
    element: &Element<'_>,
    styles: &Styles,
    columns: &[Columns],
) -> Outcome<()> {
    let row_style = element.attribute("default-cell-style-name");
    let mut next = 1_u32;
    while let Some(cell) = xml.child(element)? {
        if !is_cell(&cell) {
            continue;
        }
        let own_style = cell.attribute("style-name");
        let style_in = |column: u32| {
            let of_column =
                || columns.get(columns.partition_point(|alike| alike.last < column))?.style.as_deref();
            styles.of_cell(own_style.as_deref().or(row_style.as_deref()).or_else(of_column))
        };
        let first = next;
        next = first.saturating_add(column_count(&cell));
        let displayed = paragraphs(xml, &cell, Some((styles, style_in(first).font)))?;
        let is_computed = displayed.is_some();
        let displayed = displayed.unwrap_or_default();
        let mut is_formula = false;
        let stored = match (cell.attribute("formula"), value(&cell, &displayed.text)) {
            // An error is stored as the number 0.
            (Some(_), _) if is_error(&displayed.text) => None,
            (Some(formula), None) if !is_computed => {
                (row.shows_formula, is_formula) = (true, true);
                Some(plain_formula(&formula))
            }
            (_, value) => value,
        };
        if stored.as_ref().unwrap_or(&displayed.text).trim().is_empty() {
            continue;
        }
        let value_type = cell.attribute("value-type").unwrap_or_default();
        for column in first..next {
            let style = style_in(column);
            let is_elapsed = matches!(style.format.meaning, Format::Clock { kind: Clock::Duration, .. });
            let text = match (stored.clone(), &*value_type) {
                (Some(formula), _) if is_formula => style.holding(formula, Stored::Formula),
                (Some(plain), "float" | "percentage" | "currency") => {
                    style.around_number(plain, || cell.number("value"))
                }
                (Some(plain), "time") if is_elapsed => style.holding(plain, Stored::Duration),
                (Some(plain), _) => style.other(plain),
                (None, _) => displayed.clone().in_font(style.font),
            };
            row.push(column, text)?;
        }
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
fn paragraphs(xml: &mut Xml<'_>, cell: &Element<'_>, fonts: Fonts<'_>) -> Outcome<Option<RichText>> {
    let mut text = None;
    while let Some(child) = xml.child(cell)? {
        if matches!(child.name(), "p" | "h" | "list") {
            add_paragraph(xml, &child, fonts, text.get_or_insert_default())?;
        }
    }
    Ok(text)
}

pub fn add_paragraph(
    xml: &mut Xml<'_>,
    paragraph: &Element<'_>,
    fonts: Fonts<'_>,
    text: &mut RichText,
) -> Outcome<()> {
    if !text.text.is_empty() {
        text.push("\n", None);
    }
    add_content(xml, paragraph, fonts, None, text)
}

/// `font` is that of the span around `parent`'s content, if there is one.
fn add_content(
    xml: &mut Xml<'_>,
    parent: &Element<'_>,
    fonts: Fonts<'_>,
    font: Option<Font>,
    text: &mut RichText,
) -> Outcome<()> {
    while let Some(node) = xml.node(parent)? {
        match node {
            // A line break in the XML itself is only a space.
            Node::Text(piece) => text.push(&piece.replace('\n', " "), font),
            Node::Element(element) => match element.name() {
                "s" => text.push(&" ".repeat(element.number("c").unwrap_or(1).min(MAX_SPACES)), font),
                "tab" => text.push("\t", font),
                "line-break" => text.push("\n", font),
                "p" | "h" => add_paragraph(xml, &element, fonts, text)?,
                "ruby-text" | "annotation" => {}
                _ => {
                    let inner =
                        fonts.map(|(styles, of_cell)| styles.font_within(&element, font.unwrap_or(of_cell)));
                    add_content(xml, &element, fonts, inner, text)?;
                }
            },
        }
        limits::XML_TOKEN.check(text.size())?;
    }
    Ok(())
}
