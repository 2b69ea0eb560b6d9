//! The table `files`. A file is looked at only when one of its columns is asked for.

use rootbound_kit::{Code, Error, Result};
use rusqlite::types::ValueRef;

use super::Table;
use super::column::{Column, Kind};
use super::rows::Rows;
use crate::tree::{Details, Entry, Tree, gather};
use crate::values::date::{Moment, Order};
use crate::values::number::Mark;

pub const NAME: &str = "files";
const MAX_ENTRIES: usize = 1_000_000;

pub struct Listing<'a> {
    table: &'a Table,
    entries: &'a [Entry],
    /// The number of the current entry, from 1.
    number: usize,
    details: Option<Option<Details>>,
    modified: String,
}

pub fn columns() -> Vec<Column> {
    let integer = Kind::Number { mark: Mark::Point, is_real: false };
    let mut modified = Column::new("modified", Kind::Date { order: Order::Ymd, has_time: true });
    modified.manner.push("UTC".into());
    let mut kind = Column::new("kind", Kind::Text);
    kind.manner.push("file, dir, link or other".into());
    let [path, sha256] = ["path", "sha256"].map(|name| Column::new(name, Kind::Text));
    vec![path, kind, Column::new("size", integer), modified, Column::new("lines", integer), sha256]
}

/// The entries, named by their paths, and what was skipped.
pub fn list(
    tree: &dyn Tree,
    folder: Option<&str>,
    include_ignored: bool,
) -> Result<(Vec<Entry>, Vec<String>)> {
    let found = gather(MAX_ENTRIES, |resume| tree.list(folder.unwrap_or("."), include_ignored, resume))?;
    let too_many =
        || Error::new(Code::TOO_LARGE, "there are over 1,000,000 files. Name a folder: 'files#FOLDER'.");
    let (mut entries, notes) = found.ok_or_else(too_many)?;
    if let Some(folder) =
        folder.map(|folder| tree.locate(folder)).transpose()?.filter(|folder| folder.path != ".")
    {
        entries.iter_mut().for_each(|entry| entry.name = format!("{}/{}", folder.path, entry.name));
    }
    let notes = notes.iter().map(|note| note.replace("include_ignored", "'files#ignored=include'"));
    Ok((entries, notes.collect()))
}

impl<'a> Listing<'a> {
    pub fn new(table: &'a Table, entries: &'a [Entry]) -> Self {
        Self { table, entries, number: 0, details: None, modified: String::new() }
    }

    /// One file that is gone or unreadable should not stop a question about a whole tree.
    fn or_note<T>(&self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if error.code != Code::LIMIT => {
                self.table.unreadable.get_or_init(|| error.message);
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

impl Rows for Listing<'_> {
    fn advance(&mut self) -> Result<bool> {
        (self.number, self.details) = (self.number + 1, None);
        Ok(self.number <= self.entries.len())
    }

    fn rowid(&self) -> i64 {
        self.number as i64
    }

    fn value(&mut self, column: usize) -> Result<ValueRef<'_>> {
        let Entry { name, kind, size } = &self.entries[self.number - 1];
        // A name such as `~/a` or `file:/a` must not be taken for another spelling of a path.
        let path = || {
            if name.starts_with('~') || name.contains([':', '\\']) {
                format!("./{name}")
            } else {
                name.clone()
            }
        };
        let value = match (&*self.table.columns[column].name, *kind) {
            ("path", _) => Some(name.as_str().into()),
            ("kind", _) => Some((*kind).into()),
            ("size", "file") => Some(ValueRef::Integer(*size as i64)),
            ("modified", "file" | "dir") => {
                let modified =
                    self.or_note(self.table.tree.stat(&path()))?.and_then(|metadata| metadata.modified);
                modified.map(|nanoseconds| {
                    self.modified.clear();
                    let seconds = (nanoseconds / 1_000_000_000) as i64;
                    Moment { seconds, ..Moment::default() }.write(true, &mut self.modified);
                    self.modified.as_str().into()
                })
            }
            (column @ ("lines" | "sha256"), "file") => {
                if self.details.is_none() {
                    self.details = Some(self.or_note(self.table.tree.inspect(&path()))?);
                }
                self.details.iter().flatten().next().and_then(|details| match column {
                    "lines" => details.lines.map(|lines| ValueRef::Integer(lines as i64)),
                    _ => Some(details.hash.as_str().into()),
                })
            }
            _ => None,
        };
        Ok(value.unwrap_or(ValueRef::Null))
    }
}
