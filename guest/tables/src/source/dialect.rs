//! Finds a text's delimiter.

use super::csv::{Dialect, Split};
use super::header::most_common;
use super::record::Record;
use crate::options::Options;
use crate::values::number::{self, Mark};

/// In a tie the later wins, since commas are also common inside values.
const DELIMITERS: [u8; 4] = *b",|;\t";
const ONE_COLUMN: u8 = b'\n';
const ROWS: usize = 100;

/// `head` is the start of the text, or all of it if `is_whole`.
pub fn recognise(head: &str, is_whole: bool, options: &Options) -> Dialect {
    let dialect = |delimiter| Dialect { delimiter, has_quotes: !options.has_no_quotes };
    let declared = match head.trim_start_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', delimiter @ ..=b'~', b'\r' | b'\n' | b'"', ..] => Some(*delimiter),
        _ => None,
    };
    if let Some(delimiter) = options.delimiter.or(declared) {
        return dialect(delimiter);
    }
    let lines = rows(dialect(ONE_COLUMN), head, is_whole);
    let is_number =
        |line: &Record| Mark::BOTH.iter().any(|mark| number::parse(line.cell(0).text, *mark).is_some());
    if let [first, rest @ ..] = &lines[..]
        && !first.text.bytes().any(|byte| DELIMITERS.contains(&byte))
        && rest.iter().all(is_number)
    {
        return dialect(ONE_COLUMN);
    }
    let fitting = DELIMITERS.into_iter().filter_map(|delimiter| {
        let rows = rows(dialect(delimiter), head, is_whole);
        let width = most_common(rows.iter().map(|row| row.fields.len()));
        let splits_first =
            rows.first().map_or(head.as_bytes().contains(&delimiter), |row| row.fields.len() > 1);
        let even = rows.iter().filter(|row| width > 1 && row.fields.len() == width).count();
        (width > 1 || splits_first).then_some((delimiter, (even + usize::from(splits_first), splits_first)))
    });
    dialect(fitting.max_by_key(|(_, score)| *score).map_or(ONE_COLUMN, |(delimiter, _)| delimiter))
}

/// The first rows that are not blank.
fn rows(dialect: Dialect, mut head: &str, is_whole: bool) -> Vec<Record> {
    let (mut rows, mut record) = (Vec::new(), Record::default());
    while rows.len() < ROWS
        && !head.is_empty()
        && let Split::Row { length, .. } = dialect.split(head, is_whole, &mut record)
    {
        head = &head[length..];
        rows.extend(Some(std::mem::take(&mut record)).filter(|record| !record.is_blank()));
    }
    rows
}
