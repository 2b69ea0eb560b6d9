//! What the caller asks a cell to hold.

use std::fmt::Write;

use rootbound_kit::{Value as Json, arguments, excerpt};

use super::book::Book;
use super::formula::{self, Formula};
use crate::edit::{Outcome, markup, refuse};
use crate::read::sheets::{Epoch, Format, show_written};

/// In UTF-16 units, as Excel counts.
const LONGEST_TEXT: usize = 32_767;
/// Excel keeps 15 digits.
const END_OF_EXACT: f64 = 1e15;

/// The built-in number formats for a date, a date with a time, and a time.
const DATE: u16 = 14;
const MOMENT: u16 = 22;
pub const TIME: u16 = 21;

arguments! {
    pub struct Entry<'a> {
        cell: &'a str,
        text: Option<&'a str>,
        number: Option<f64>,
        date: Option<&'a str>,
        formula: Option<&'a str>,
        #[unlisted]
        value: Option<&'a Json>,
    }
}

pub enum Value {
    Empty,
    Text(String),
    Number(f64),
    Truth(bool),
    /// `format` is for a cell whose own would not show it.
    Date {
        days: f64,
        format: u16,
    },
    Formula(Formula),
}

impl Entry<'_> {
    pub fn size(&self) -> usize {
        [self.text, self.formula, self.value.and_then(Json::as_str)].into_iter().flatten().map(str::len).sum()
    }

    pub(super) fn value(&self, book: &Book) -> Outcome<Value> {
        match (self.text, self.date, self.formula, self.value, self.number) {
            (None, None, None, None, None) => Ok(Value::Empty),
            (None, None, None, None, Some(value)) => number(value),
            // Where a schema makes every field required, 0 stands beside the one that is meant.
            (Some(value), None, None, None, None | Some(0.0)) => text(value),
            (None, Some(value), None, None, None | Some(0.0)) => date(value, book.epoch),
            (None, None, Some(value), None, None | Some(0.0)) => {
                Ok(match value.trim().trim_start_matches('=') {
                    "TRUE" => Value::Truth(true),
                    "FALSE" => Value::Truth(false),
                    _ => Value::Formula(formula::check(value, book)?),
                })
            }
            (None, None, None, Some(value), None) => match value {
                Json::Bool(truth) => Ok(Value::Truth(*truth)),
                Json::String(value) => text(value),
                value => number(value.as_f64().unwrap_or_default()),
            },
            _ => refuse("a cell takes one of `text`, `number`, `date` and `formula`."),
        }
    }
}

fn text(text: &str) -> Outcome<Value> {
    if text.encode_utf16().count() > LONGEST_TEXT {
        return refuse("a cell holds at most 32,767 characters.");
    }
    Ok(if text.is_empty() { Value::Empty } else { Value::Text(text.into()) })
}

fn number(number: f64) -> Outcome<Value> {
    if number.abs() >= END_OF_EXACT && format!("{number:.14e}").parse() != Ok(number) {
        return refuse("a spreadsheet keeps only 15 digits of a number. Send a longer one as `text`.");
    }
    Ok(Value::Number(number))
}

fn date(text: &str, epoch: Epoch) -> Outcome<Value> {
    let text = text.trim();
    let value = || match text.split_once(['T', ' ']) {
        Some((date, time)) => {
            Some(Value::Date { days: days(date, epoch)? + fraction(time)?, format: MOMENT })
        }
        None if text.contains(':') => Some(Value::Date { days: fraction(text)?, format: TIME }),
        None => Some(Value::Date { days: days(text, epoch)?, format: DATE }),
    };
    let first = if epoch == Epoch::Year1904 { "1904" } else { "March 1900" };
    let forms = "such as 2026-01-31, 2026-01-31 14:30 or 14:30:05, without a time zone";
    value().map_or_else(|| refuse(format!("{} is no date from {first} on, {forms}.", excerpt(text))), Ok)
}

fn days(date: &str, epoch: Epoch) -> Option<f64> {
    let [year, month, day] = date.split('-').collect::<Vec<_>>()[..] else { return None };
    let year = year.parse().ok().filter(|year| (1900..=9999).contains(year))?;
    let month = month.parse().ok().filter(|month| (1..=12).contains(month))?;
    let day = day.parse().ok().filter(|day| (1..=datealgo::days_in_month(year, month)).contains(day))?;
    // Excel takes 1900 for a leap year, so programs disagree about the days before its March.
    let (zero, least) = if epoch == Epoch::Year1904 { ((1904, 1, 1), 0) } else { ((1899, 12, 30), 61) };
    let days = datealgo::date_to_rd((year, month, day)) - datealgo::date_to_rd(zero);
    (days >= least).then_some(days.into())
}

fn fraction(time: &str) -> Option<f64> {
    let (hours, rest) = time.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "0"));
    let whole = |text: &str, end| text.parse::<u8>().ok().filter(|number| *number < end).map(f64::from);
    let seconds = seconds.parse().ok().filter(|seconds: &f64| (0.0..60.0).contains(seconds))?;
    Some((whole(hours, 24)? * 3600.0 + whole(minutes, 60)? * 60.0 + seconds) / 86_400.0)
}

impl Value {
    pub fn show(&self, format: &Format, epoch: Epoch) -> String {
        match self {
            Self::Empty => "(empty)".into(),
            Self::Text(text) => excerpt(text),
            Self::Number(number) | Self::Date { days: number, .. } => {
                show_written(&written(*number), format, epoch)
            }
            Self::Truth(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
            Self::Formula(formula) => formula::show(&formula.text),
        }
    }
}

pub fn written(number: f64) -> String {
    format!("{number:?}").trim_end_matches(".0").into()
}

/// Makes `text` inert in a cell. Excel writes a character that XML cannot hold as `_x000D_`.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let looks_escaped = || matches!(text.as_bytes()[at..].get(..7), Some([b'_', b'x', code @ .., b'_']) if code.iter().all(u8::is_ascii_hexdigit));
        if character == '\r' || markup::is_forbidden(character) || looks_escaped() {
            _ = write!(escaped, "_x{:04X}_", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    markup::escape(&escaped)
}
