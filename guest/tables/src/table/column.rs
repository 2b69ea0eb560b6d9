//! A column, and how its cells become SQL values.

use std::borrow::Cow;

use rootbound_kit::Error;
use rusqlite::types::ValueRef;

use crate::source::record::{Cell, Form};
use crate::values::date::{self, Order};
use crate::values::number::{self, Mark};
use crate::values::{composed, truth};

#[derive(Clone, Default)]
pub struct Column {
    pub name: String,
    pub kind: Kind,
    /// What its description adds to its type, such as `decimal comma`.
    pub manner: Vec<String>,
    pub notes: Vec<String>,
    /// Why its cells stay as they are written, although they look like numbers or dates.
    pub doubt: Option<Doubt>,
    /// For text: the place and text of a value that is no number.
    pub first_word: Option<String>,
    /// For text: what to say in place of that, if it has formulas without a result.
    pub uncomputed: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kind {
    /// It has no values, or has not been surveyed.
    #[default]
    Unknown,
    Text,
    /// Text that is all numbers: codes, long ids, or JSON strings.
    Digits,
    Number {
        mark: Mark,
        is_real: bool,
    },
    Date {
        order: Order,
        has_time: bool,
    },
    Truth,
}

#[derive(Clone)]
pub struct Doubt {
    /// It names the row and the way out.
    pub error: Error,
    /// Whether the values that fit are written as SQL writes them, so that they can be matched and summed.
    pub is_plain: bool,
    pub is_of_numbers: bool,
}

impl Column {
    pub fn new(name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), kind, ..Self::default() }
    }

    /// The type by which SQLite converts what the column is compared with.
    pub fn declared_type(&self) -> &'static str {
        match self.kind {
            _ if self.doubt.as_ref().is_some_and(|doubt| doubt.is_plain && doubt.is_of_numbers) => "NUMERIC",
            Kind::Unknown => "",
            Kind::Text | Kind::Digits | Kind::Date { .. } => "TEXT",
            Kind::Number { is_real: true, .. } => "REAL",
            Kind::Number { .. } => "INTEGER",
            Kind::Truth => "BOOLEAN",
        }
    }

    /// The name as SQL needs it.
    pub fn identifier(&self) -> Cow<'_, str> {
        let is_bare = self.name.chars().all(|sign| sign.is_alphanumeric() || sign == '_')
            && !self.name.starts_with(char::is_numeric);
        if is_bare { (&*self.name).into() } else { self.quoted_name().into() }
    }

    pub fn quoted_name(&self) -> String {
        format!("\"{}\"", self.name.replace('"', "\"\""))
    }

    /// Such as `price real (decimal comma)`.
    pub fn description(&self) -> String {
        let kind = match self.kind {
            Kind::Unknown => "empty",
            Kind::Text | Kind::Digits => "text",
            Kind::Number { is_real: true, .. } => "real",
            Kind::Number { .. } => "integer",
            Kind::Date { has_time: true, .. } => "datetime",
            Kind::Date { .. } => "date",
            Kind::Truth => "boolean",
        };
        let manner =
            if self.manner.is_empty() { String::new() } else { format!(" ({})", self.manner.join(", ")) };
        format!("{} {kind}{manner}", self.identifier())
    }

    /// A cell that does not fit is NULL: the survey has found it to be a mark for a missing value, or the
    /// table's options ask for that. Text that has to be made goes into `spare`.
    #[inline]
    pub fn value<'a>(&self, cell: Cell<'a>, spare: &'a mut String) -> ValueRef<'a> {
        let value = match self.kind {
            Kind::Unknown | Kind::Text | Kind::Digits
                if cell.text.is_empty() && cell.form != Form::String =>
            {
                None
            }
            Kind::Unknown | Kind::Text | Kind::Digits => Some(ValueRef::from(match composed(cell.written) {
                Cow::Borrowed(text) => text,
                Cow::Owned(text) => {
                    *spare = text;
                    spare
                }
            })),
            Kind::Number { mark, is_real } => {
                let mark = if cell.form == Form::Number { Mark::Point } else { mark };
                number::parse(cell.text, mark).map(|number| match number.whole {
                    Some(whole) if !is_real => ValueRef::Integer(whole),
                    _ => ValueRef::Real(number.real),
                })
            }
            Kind::Date { order, has_time } => date::parse(cell.text, order).map(|moment| {
                if date::is_canonical(cell.text, has_time) {
                    return cell.text.into();
                }
                spare.clear();
                moment.write(has_time, spare);
                ValueRef::from(&**spare)
            }),
            Kind::Truth => truth(cell.text).map(|truth| ValueRef::Integer(truth.into())),
        };
        value.unwrap_or(ValueRef::Null)
    }
}
