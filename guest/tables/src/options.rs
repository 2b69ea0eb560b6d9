//! A table's name: a path, then perhaps `#PART`, then any `#OPTION=VALUE`.

use encoding_rs::Encoding;
use rootbound_kit::{Error, Result, excerpt};

use crate::values::date::Order;
use crate::values::number::Mark;

/// Each option, and the values that it takes.
const OPTIONS: [(&str, &str); 11] = [
    ("header", "a row's number, or 0 for none"),
    ("delimiter", "one character, or tab"),
    ("quote", "none"),
    ("encoding", "a name such as windows-1252"),
    ("decimal", ". or ,"),
    ("dates", "dmy, mdy or ymd"),
    ("types", "text"),
    ("misfits", "null"),
    ("ragged", "skip or cut"),
    ("rows", "all"),
    ("ignored", "include"),
];

#[derive(Clone, Default)]
pub struct Options {
    pub header: Option<u32>,
    pub delimiter: Option<u8>,
    pub has_no_quotes: bool,
    pub encoding: Option<&'static Encoding>,
    pub decimal: Option<Mark>,
    pub dates: Option<Order>,
    pub is_all_text: bool,
    pub drops_misfits: bool,
    pub ragged: Option<Ragged>,
    /// Whether totals, footers and repeated headers stay.
    pub keeps_all_rows: bool,
    pub includes_ignored: bool,
}

/// What to do with a row that has more fields than the header.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ragged {
    Skip,
    Cut,
}

impl Options {
    /// Takes the options off the end of `name`.
    pub fn split(mut name: &str) -> Result<(&str, Self)> {
        let mut options = Self::default();
        while let Some((rest, last)) = name.rsplit_once('#')
            && let Some((key, value)) = last.split_once('=')
            && let Some((key, wanted)) = OPTIONS.iter().find(|option| option.0.eq_ignore_ascii_case(key))
        {
            let wrong =
                || Error::invalid(format!("the option {key} takes {wanted}, not {}.", excerpt(value)));
            options.set(key, value).ok_or_else(wrong)?;
            name = rest;
        }
        Ok((name, options))
    }

    pub fn names() -> String {
        OPTIONS.map(|option| option.0).join(", ")
    }

    fn set(&mut self, key: &str, value: &str) -> Option<()> {
        match (key, &*value.to_ascii_lowercase()) {
            ("header", row) => self.header = Some(row.parse().ok()?),
            ("delimiter", "tab" | "\\t") => self.delimiter = Some(b'\t'),
            ("delimiter", one) if one.len() == 1 && !one.contains(['"', '\r', '\n']) => {
                self.delimiter = value.bytes().next();
            }
            ("quote", "none") => self.has_no_quotes = true,
            ("encoding", label) => {
                self.encoding = Some(Encoding::for_label_no_replacement(label.as_bytes())?)
            }
            ("decimal", mark) => self.decimal = Some(Mark::named(mark)?),
            ("dates", order) => self.dates = Some(Order::named(order)?),
            ("types", "text") => self.is_all_text = true,
            ("misfits", "null") => self.drops_misfits = true,
            ("ragged", "skip") => self.ragged = Some(Ragged::Skip),
            ("ragged", "cut") => self.ragged = Some(Ragged::Cut),
            ("rows", "all") => self.keeps_all_rows = true,
            ("ignored", "include") => self.includes_ignored = true,
            _ => return None,
        }
        Some(())
    }
}

/// The table `name` with one more option, as SQL.
pub fn with_option(name: &str, option: &str) -> String {
    format!("'{}#{option}'", name.replace('\'', "''"))
}
