//! Says how a table was read.

use rootbound_kit::excerpt;

use super::Table;
use super::column::Kind;
use super::profile::Profile;
use super::survey::Rows;
use super::totals::is_about;
use crate::options::{Ragged, with_option};

const MAX_DESCRIBED: usize = 40;
const MAX_LISTED: usize = 300;
/// Among fewer rows, one is too often the sum of the others by chance.
const LEAST_ROWS_FOR_A_TOTAL: u64 = 4;

impl Table {
    /// Such as `"a.csv": CSV, 5 rows; price real, day date.`
    pub fn description(&self) -> String {
        let columns =
            listed(self.used.iter().map(|column| self.columns[*column].description()), MAX_DESCRIBED);
        let separator = if columns.is_empty() { "" } else { "; " };
        format!(
            "{}: {}, {}{separator}{columns}.",
            excerpt(&self.name),
            self.manner(),
            counted(self.row_count(), "row")
        )
    }

    /// All columns, with the types that their first rows suggest.
    pub fn overview(&self) -> String {
        let columns = listed(self.columns.iter().map(|column| column.description()), MAX_LISTED);
        format!("The columns of {} ({}): {columns}.", excerpt(&self.name), self.manner())
    }

    fn manner(&self) -> String {
        match &self.sources[..] {
            [] if self.options.includes_ignored => "the tree".into(),
            [] => "the tree without ignored files".into(),
            [only] => only.manner(),
            [first, ..] => format!("{} files, the first as {}", self.sources.len(), first.manner()),
        }
    }

    /// What could make an answer wrong, with the way out.
    pub fn notes(&self) -> Vec<String> {
        let columns = || self.used.iter().map(|column| &self.columns[*column]);
        let mut notes: Vec<_> =
            columns().filter_map(|column| Some(column.doubt.as_ref()?.error.message.clone())).collect();
        notes.extend(self.notes_on_rows());
        notes.extend(self.sources.iter().find_map(|source| source.flaw(&self.name)));
        notes.extend(self.absent_column());
        notes.extend(self.durations());
        notes.extend(self.notes.iter().cloned());
        notes.extend(
            self.unreadable.get().map(|why| format!("Files that cannot be read have NULL, first: {why}")),
        );
        notes.extend(columns().flat_map(|column| column.notes.iter().cloned()));
        notes
    }

    fn notes_on_rows(&self) -> Vec<String> {
        let findings = &self.findings;
        let keep = format!("{} keeps all rows", with_option(&self.name, "rows=all"));
        let rowids: Vec<_> = findings.like_totals.rowids.iter().map(i64::to_string).collect();
        let filter = match findings.like_totals.count {
            ..=10 => format!("WHERE rowid NOT IN ({})", rowids.join(", ")),
            _ => "WHERE on that text".into(),
        };
        let long = if self.options.ragged == Some(Ragged::Skip) { "Left out" } else { "Cut" };
        let widen = "give the column a name in the file";
        let kinds: [(&Rows, &str, &str); 7] = [
            (
                &findings.like_totals,
                "Counted, but named like a total",
                &format!("{filter} leaves out a total"),
            ),
            (&findings.totals, "Left out as a total of other rows", &keep),
            (&findings.headers, "Left out as a repeated header", &keep),
            (&findings.footers, "Left out as a footer", &keep),
            (
                &findings.short,
                "Too few fields",
                "the last columns are NULL there, and WHERE on rowid leaves a row out",
            ),
            (&findings.long, &format!("{long} for too many fields"), "mend the file to read all of it"),
            (&findings.stray, "A value outside the columns is left out", widen),
        ];
        let words = |(rows, what, way_out): (&Rows, &str, &str)| {
            let more = if rows.count > 1 { format!(" and {} more", rows.count - 1) } else { String::new() };
            Some(format!("{what}: {} ({}){more}; {way_out}.", self.place(*rows.rowids.first()?), rows.text))
        };
        let mut notes: Vec<_> = kinds.into_iter().filter_map(words).collect();
        if let Some(source) = self.sources.iter().find(|source| source.layout.titles > 0) {
            let (rows, path) = (counted(source.layout.titles as u64, "row"), excerpt(&source.path));
            notes.push(format!(
                "Left out as a title: {rows} at the top of {path}; #header=ROW names the header."
            ));
        }
        notes
    }

    fn durations(&self) -> Option<String> {
        let has_durations = |column: &&usize| {
            self.sources.iter().zip(&self.fields).any(|(source, fields)| {
                fields
                    .get(**column)
                    .copied()
                    .flatten()
                    .is_some_and(|field| source.has_durations(field.into()))
            })
        };
        let names: Vec<_> = self
            .used
            .iter()
            .filter(has_durations)
            .map(|column| self.columns[*column].quoted_name())
            .collect();
        (!names.is_empty()).then(|| {
            format!(
                "Durations in {} are read as hours: 1:30:00 is 1.5.",
                listed(names.into_iter(), MAX_DESCRIBED)
            )
        })
    }

    fn absent_column(&self) -> Option<String> {
        let mut sources = self.sources.iter().zip(&self.fields).filter(|(source, _)| !source.is_json());
        sources.find_map(|(source, fields)| {
            let column = self.used.iter().find(|column| fields.get(**column) == Some(&None))?;
            let (path, name) = (excerpt(&source.path), self.columns[*column].quoted_name());
            (!source.layout.columns.is_empty())
                .then(|| format!("{path} has no column {name}, so its rows have NULL there."))
        })
    }

    /// A total can be named in any language, but it still adds up.
    pub(super) fn unnamed_total(&self, column: usize, profile: &Profile) -> Option<String> {
        let Kind::Number { mark, .. } = self.columns[column].kind else { return None };
        let (rowid, last) = (profile.numbers.last.0, profile.numbers.last.1[mark as usize]);
        let is_total = rowid == self.findings.last_rowid
            && profile.values >= LEAST_ROWS_FOR_A_TOTAL
            && is_about(last, profile.numbers.sums[mark as usize] - last)
            && !self.options.keeps_all_rows
            && !self.findings.like_totals.rowids.contains(&rowid);
        is_total.then(|| {
            let (place, name) = (self.place(rowid), self.columns[column].quoted_name());
            format!("Counted, but the sum of the other rows in {name}: {place}; WHERE rowid <> {rowid} leaves out a total.")
        })
    }
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn listed(items: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = items.len().checked_sub(most).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    items.take(most).chain(more).collect::<Vec<_>>().join(", ")
}
