//! One pass over a source before the query: it profiles the columns in use, and finds the rows that are no data.

use rootbound_kit::{Error, Result, excerpt};

use super::profile::Profile;
use super::totals::{self, Suspect};
use super::unsettled::Before;
use super::{Table, rowid};
use crate::options::{Ragged, with_option};
use crate::source::Source;
use crate::source::record::Record;
use crate::values::{date, number, quoted};

const MAX_FOOTER: usize = 50;
/// Bounds the rows that are remembered to be left out.
const MAX_ROWS: usize = 100_000;

/// Rows of one kind: how many, and the first few.
#[derive(Default)]
pub struct Rows {
    pub count: u64,
    pub rowids: Vec<i64>,
    /// The text of the first.
    pub text: String,
}

#[derive(Default)]
pub struct Findings {
    pub rows: u64,
    pub last_rowid: i64,
    pub short: Rows,
    pub long: Rows,
    /// These have a value under no name, in a place where the first rows have none.
    pub stray: Rows,
    pub headers: Rows,
    pub footers: Rows,
    pub totals: Rows,
    /// These are named like totals, and stay.
    pub like_totals: Rows,
}

impl Rows {
    pub fn add(&mut self, rowid: i64, text: &str) {
        if self.count == 0 {
            self.text = quoted(text);
        }
        self.count += 1;
        self.rowids.extend((self.rowids.len() < 10).then_some(rowid));
    }
}

/// Adds source `index` to `profiles` and `findings`. With `judges`, it returns the rows to leave out, and
/// if there are any, the profiles must be made again.
pub fn survey(
    table: &Table,
    index: usize,
    profiles: &mut [(usize, Profile)],
    findings: &mut Findings,
    judges: bool,
) -> Result<Vec<u32>> {
    let (source, fields) = (&table.sources[index], &table.fields[index]);
    let layout = &source.layout;
    let judges = judges && !source.is_json();
    let drops_rows = judges && !table.options.keeps_all_rows;
    let first_field = layout.columns.first().map_or(0, |column| column.1);
    let first_name = layout.header.as_ref().map(|header| header.cell(first_field).text);
    let mut unnamed = vec![true; layout.width];
    layout.columns.iter().for_each(|column| unnamed[column.1] = false);
    let unnamed: Vec<_> = (0..layout.width).filter(|field| unnamed[*field]).collect();

    let (mut record, mut last) = (Record::default(), Record::default());
    let (mut left_out, mut suspects, mut footer) = (Vec::new(), Vec::new(), Vec::<Record>::new());
    let before: Vec<_> = profiles.iter_mut().map(|(_, profile)| Before::take(profile)).collect();
    let mut body = source.body(&*table.tree, &table.name)?;
    while body.read(&mut record)? {
        let rowid = rowid(index, record.row);
        let beyond = (layout.width..record.fields.len()).find(|field| !record.cell(*field).text.is_empty());
        if beyond.is_some() && source.is_csv() {
            let ragged = table.options.ragged.ok_or_else(|| too_long(table, source, &record))?;
            if judges {
                findings.long.add(rowid, &record.text);
            }
            if ragged == Ragged::Skip {
                continue;
            }
        }
        let is_short = source.is_csv() && record.fields.len() < layout.width;
        if drops_rows {
            if is_header(source, &record, first_field, first_name) && left_out.len() < MAX_ROWS {
                findings.headers.add(rowid, &record.text);
                left_out.push(record.row);
                continue;
            }
            let is_apart = body.follows_gap || !footer.is_empty();
            if findings.rows > 0
                && footer.len() < MAX_FOOTER
                && is_remark(source, &record, is_apart, is_short)
            {
                footer.push(record.clone());
            } else {
                for kept in footer.iter().filter(|kept| source.is_csv() && kept.fields.len() < layout.width) {
                    findings.short.add(super::rowid(index, kept.row), &kept.text);
                }
                footer.clear();
                if let Some(suspect) = Suspect::of(&record, first_field, false)
                    && suspects.len() < MAX_ROWS
                {
                    suspects.push(suspect);
                }
            }
        }
        if judges && is_short && footer.is_empty() {
            findings.short.add(rowid, &record.text);
        }
        let stray = unnamed.iter().copied().find(|field| !record.cell(*field).text.is_empty());
        if let Some(field) = stray.or(beyond.filter(|_| !source.is_csv())).filter(|_| judges) {
            findings.stray.add(rowid, record.cell(field).text);
        }
        for (column, profile) in &mut *profiles {
            if let Some(field) = fields[*column] {
                profile.add(record.cell(field as usize), rowid, table.options.dates);
            }
        }
        (findings.rows, findings.last_rowid) = (findings.rows + 1, rowid);
        if footer.is_empty() {
            std::mem::swap(&mut record, &mut last);
        }
    }
    before.into_iter().zip(profiles).for_each(|(before, (_, profile))| before.restore(table, profile));
    for remark in footer {
        findings.footers.add(rowid(index, remark.row), remark.cell(first_field).text);
        left_out.push(remark.row);
    }
    if drops_rows && last.row > 0 {
        suspects.pop_if(|suspect| suspect.row == last.row);
        suspects.extend(Suspect::of(&last, first_field, true));
        left_out.extend(totals::judge(table, index, suspects, findings)?);
    }
    left_out.sort_unstable();
    Ok(left_out)
}

/// Files that were joined end to end repeat their header.
#[inline]
fn is_header(source: &Source, record: &Record, first_field: usize, first_name: Option<&str>) -> bool {
    first_name == Some(record.cell(first_field).text)
        && source.layout.columns.len() > 1
        && source.layout.header.as_ref().is_some_and(|header| header.texts().eq(record.texts()))
}

/// Whether this could be a line below the table, such as `Source: our own survey`.
fn is_remark(source: &Source, record: &Record, is_apart: bool, is_short: bool) -> bool {
    let [(_, first_field), _, ..] = source.layout.columns[..] else { return false };
    let text = || record.cell(first_field).text;
    (is_apart || (is_short && (text().contains(' ') || text().starts_with(['#', '`']))))
        && !text().is_empty()
        && record.filled() == 1
        && number::readings(text()) == [None; 2]
        && date::readings(text()) == [None; 2]
}

fn too_long(table: &Table, source: &Source, record: &Record) -> Error {
    let [skip, cut] = ["ragged=skip", "ragged=cut"].map(|option| with_option(&table.name, option));
    let (row, path, text) = (record.row, excerpt(&source.path), quoted(&record.text));
    Error::invalid(format!(
        "row {row} of {path} has {} fields where {} are expected, so its values may be in the wrong columns: {text}. \
         Mend it, or use {skip} to leave such rows out, or {cut} to drop their last fields. It was read as {}; \
         #header=ROW and #delimiter=X change that.",
        record.fields.len(),
        source.layout.width,
        source.manner(),
    ))
}
