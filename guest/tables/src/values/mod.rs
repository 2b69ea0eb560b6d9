//! Single values: how people spell them, and how an answer shows them.

pub mod date;
pub mod number;

use std::borrow::Cow;

use rusqlite::types::ValueRef;
use unicode_normalization::{UnicodeNormalization, is_nfc};

/// What exports write in place of a number or a date that they lack.
const MISSING: [&str; 12] = ["na", "n/a", "n.a.", "nan", "nat", "null", "none", "\\n", "-", "--", "–", "—"];
/// Spreadsheets show this many digits. Further ones are the noise of binary fractions.
pub const DIGITS: usize = 15;

pub fn is_missing(text: &str) -> bool {
    MISSING.iter().any(|mark| text.eq_ignore_ascii_case(mark))
}

pub fn truth(text: &str) -> Option<bool> {
    [true, false].into_iter().find(|truth| text.eq_ignore_ascii_case(if *truth { "true" } else { "false" }))
}

/// Joins letters and their accents, which macOS stores apart, so that equal words compare as equal.
#[inline]
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { text.into() } else { text.nfc().collect::<String>().into() }
}

/// `number` to [`DIGITS`] digits. A whole number that a float holds exactly keeps all of its own.
pub fn rounded(number: f64) -> f64 {
    if number.fract() == 0.0 && number.abs() < number::END_OF_EXACT {
        return number;
    }
    format!("{number:.*e}", DIGITS - 1).parse().unwrap_or(number)
}

pub fn decimal(number: f64) -> String {
    match number.abs() {
        0.0 => "0".into(),
        1e-9..number::END_OF_EXACT => number.to_string(),
        _ => format!("{number:e}"),
    }
}

/// A value as plain text. NULL is empty.
pub fn text(value: ValueRef<'_>) -> Cow<'_, str> {
    match value {
        ValueRef::Null => "".into(),
        ValueRef::Integer(number) => number.to_string().into(),
        ValueRef::Real(number) => decimal(rounded(number)).into(),
        ValueRef::Text(bytes) => String::from_utf8_lossy(bytes),
        ValueRef::Blob(bytes) => {
            format!("x'{}'", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()).into()
        }
    }
}

/// A file's text, quoted and short, for a message.
pub fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(60);
    rootbound_kit::excerpt(&format!("{}{}", &text[..end], if end < text.len() { "…" } else { "" }))
}
