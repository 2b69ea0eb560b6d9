//! The inner side of a join, in memory: the columns that the query uses, found by a hash of the keys.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use rootbound_kit::{Code, Error, Result, excerpt};
use rusqlite::types::ValueRef;

use super::packing::{decode, encode, not_loaded};
use crate::table::Table;
use crate::table::rows::Rows;

const MAX_SIZE: usize = 160 << 20;
/// A row starts within this many bits of its block's start.
const OFFSET_BITS: u32 = 16;

pub struct Index {
    /// A row is its rowid and then its values.
    blocks: Vec<Vec<u8>>,
    /// Each row's hash and place, sorted.
    entries: Vec<(u32, u32)>,
}

#[derive(Clone)]
pub struct Matches<'a> {
    index: Arc<Index>,
    used: &'a [usize],
    entries: Range<usize>,
    place: u32,
}

impl Index {
    pub fn load(table: &Table, keys: &[usize]) -> Result<Self> {
        let too_large = || {
            Error::new(
                Code::LIMIT,
                format!(
                    "{} is too large for the inner side of a join or for a subquery that runs for each row. Use \
                     fewer of its columns, or filter or group it first: WITH t AS MATERIALIZED (…).",
                    excerpt(&table.name)
                ),
            )
        };
        let mut size = usize::try_from(table.row_count() * 8)
            .ok()
            .filter(|size| *size < MAX_SIZE)
            .ok_or_else(too_large)?;
        let (mut blocks, mut entries) =
            (Vec::<Vec<u8>>::new(), Vec::with_capacity(table.row_count() as usize));
        let (mut rows, mut row) = (table.rows(), Vec::new());
        'rows: while rows.advance()? {
            let mut hasher = DefaultHasher::new();
            for key in keys {
                match rows.value(*key)? {
                    ValueRef::Null => continue 'rows,
                    value => hash(value, &mut hasher),
                }
            }
            row.clear();
            encode(ValueRef::Integer(rows.rowid()), &mut row);
            for column in &table.used {
                encode(rows.value(*column)?, &mut row);
            }
            if blocks.last().is_none_or(|block| block.len() + row.len() > 1 << OFFSET_BITS) {
                let capacity = row.len().max(1 << OFFSET_BITS);
                size = Some(size + capacity).filter(|size| *size < MAX_SIZE).ok_or_else(too_large)?;
                blocks.push(Vec::with_capacity(capacity));
            }
            let last = blocks.len() - 1;
            entries.push((hasher.finish() as u32, (last << OFFSET_BITS | blocks[last].len()) as u32));
            blocks[last].extend(&row);
        }
        entries.sort_unstable();
        Ok(Self { blocks, entries })
    }

    /// The rows whose keys may equal `values`, in the order of the files.
    pub fn find<'a, 'b>(
        self: &Arc<Self>,
        used: &'a [usize],
        values: impl Iterator<Item = ValueRef<'b>>,
    ) -> Matches<'a> {
        let mut hasher = DefaultHasher::new();
        values.for_each(|value| hash(value, &mut hasher));
        let wanted = hasher.finish() as u32;
        let start = self.entries.partition_point(|entry| entry.0 < wanted);
        let length = self.entries[start..].iter().take_while(|entry| entry.0 == wanted).count();
        Matches { index: self.clone(), used, entries: start..start + length, place: 0 }
    }
}

/// SQLite can find `7`, `7.0` and `'007'` equal, so they hash alike.
fn hash(value: ValueRef<'_>, hasher: &mut DefaultHasher) {
    let number = match value {
        ValueRef::Null => return,
        ValueRef::Integer(number) => number as f64,
        ValueRef::Real(number) => number,
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
            // Ids of more digits than any integer would share a few floats.
            let is_id = bytes.len() > 19 && bytes[0] != b'0' && bytes.iter().all(u8::is_ascii_digit);
            let text = std::str::from_utf8(bytes.trim_ascii()).ok().filter(|_| !is_id);
            let Some(number) = text.and_then(|text| text.parse().ok()) else { return bytes.hash(hasher) };
            number
        }
    };
    // Adding zero turns -0 into 0.
    (number + 0.0).to_bits().hash(hasher);
}

impl Matches<'_> {
    fn nth(&self, place: usize) -> Option<ValueRef<'_>> {
        let block = &self.index.blocks[(self.place >> OFFSET_BITS) as usize];
        let mut row = &block[(self.place % (1 << OFFSET_BITS)) as usize..];
        std::iter::from_fn(|| decode(&mut row)).nth(place)
    }
}

impl Rows for Matches<'_> {
    fn advance(&mut self) -> Result<bool> {
        Ok(self.entries.next().map(|entry| self.place = self.index.entries[entry].1).is_some())
    }

    fn rowid(&self) -> i64 {
        self.nth(0).and_then(|rowid| rowid.as_i64().ok()).unwrap_or(0)
    }

    fn value(&mut self, column: usize) -> Result<ValueRef<'_>> {
        let value = self.used.binary_search(&column).ok().and_then(|place| self.nth(place + 1));
        value.ok_or_else(not_loaded)
    }
}
