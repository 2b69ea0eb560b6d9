//! A table's rows as SQL values. A cell is parsed when it is asked for.

use rootbound_kit::Result;
use rusqlite::types::ValueRef;

use super::listing::Listing;
use super::{Table, rowid};
use crate::options::Ragged;
use crate::source::Body;
use crate::source::record::Record;

pub trait Rows {
    /// Moves to the next row, at first to the first. False at the end.
    fn advance(&mut self) -> Result<bool>;
    fn rowid(&self) -> i64;
    fn value(&mut self, column: usize) -> Result<ValueRef<'_>>;
}

struct Scan<'a> {
    table: &'a Table,
    source: usize,
    body: Option<Body<'a>>,
    record: Record,
    spare: String,
}

impl Table {
    pub fn rows(&self) -> Box<dyn Rows + '_> {
        match &self.entries {
            Some(entries) => Box::new(Listing::new(self, entries)),
            None => Box::new(Scan {
                table: self,
                source: 0,
                body: None,
                record: Record::default(),
                spare: String::new(),
            }),
        }
    }
}

impl Rows for Scan<'_> {
    fn advance(&mut self) -> Result<bool> {
        while let Some(source) = self.table.sources.get(self.source) {
            let body = match &mut self.body {
                Some(body) => body,
                None => self.body.insert(source.body(&*self.table.tree, &self.table.name)?),
            };
            let skips_long = self.table.options.ragged == Some(Ragged::Skip) && source.is_csv();
            while body.read(&mut self.record)? {
                if !skips_long || self.record.texts().skip(source.layout.width).all(str::is_empty) {
                    return Ok(true);
                }
            }
            (self.source, self.body) = (self.source + 1, None);
        }
        Ok(false)
    }

    fn rowid(&self) -> i64 {
        rowid(self.source, self.record.row)
    }

    fn value(&mut self, column: usize) -> Result<ValueRef<'_>> {
        Ok(match self.table.fields[self.source].get(column) {
            Some(Some(field)) => {
                self.table.columns[column].value(self.record.cell(*field as usize), &mut self.spare)
            }
            Some(None) => ValueRef::Null,
            None => self.table.sources[self.source].path.as_str().into(),
        })
    }
}
