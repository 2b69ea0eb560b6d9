//! Rows in the order of a GROUP BY.
//!
//! SQLite groups by sorting all rows. A hash table that holds each key once is several times quicker, and
//! smaller. If it fills its memory, the later groups are dropped, and gathered by another scan.

use std::cmp::Ordering;
use std::collections::HashMap;

use rootbound_kit::{Code, Error, Result};
use rusqlite::types::ValueRef;

use super::packing::{decode, encode, not_loaded};
use crate::table::rows::Rows;

pub const MAX_SIZE: usize = 112 << 20;
/// About so many groups fit in [`MAX_SIZE`]. For more, SQLite's sorter is quicker than several scans.
pub const MAX_GROUPS: u64 = 500_000;
/// A group's rows grow in blocks of about this size, so that a large group is never copied.
const BLOCK: usize = 60 << 10;
/// What a group takes in the hash table and the allocator, besides its bytes.
const OVERHEAD: usize = 128;

#[derive(Clone, Copy)]
pub struct Key {
    pub column: usize,
    pub is_descending: bool,
}

type Scan<'a> = Box<dyn Fn() -> Box<dyn Rows + 'a> + 'a>;
/// Each row is its rowid, and then the values that are not in the key.
type Blocks = Vec<Vec<u8>>;

pub struct Groups<'a> {
    scan: Scan<'a>,
    keys: Vec<Key>,
    /// The other columns that the query uses.
    others: Vec<usize>,
    max_size: usize,
    /// The key from which the next scan gathers, if one is needed. No key comes before the empty one.
    next_scan: Option<Vec<u8>>,
    /// The groups that are yet to come, and their blocks, last first.
    waiting: Vec<(Vec<u8>, Blocks)>,
    key: Vec<u8>,
    blocks: Blocks,
    block: Vec<u8>,
    /// Where each value of the current row starts in `block`, and then where the row ends.
    starts: Vec<usize>,
}

impl<'a> Groups<'a> {
    pub fn new(scan: Scan<'a>, used: &[usize], keys: Vec<Key>, max_size: usize) -> Self {
        let others =
            used.iter().copied().filter(|column| keys.iter().all(|key| key.column != *column)).collect();
        let (waiting, key, blocks, block, starts) = Default::default();
        Self {
            scan,
            keys,
            others,
            max_size,
            next_scan: Some(Vec::new()),
            waiting,
            key,
            blocks,
            block,
            starts,
        }
    }

    fn gather(&mut self, from: &[u8]) -> Result<()> {
        let (mut groups, mut size) = (HashMap::<Vec<u8>, Blocks>::new(), 0);
        let (mut rows, mut key) = ((self.scan)(), Vec::new());
        while rows.advance()? {
            key.clear();
            for Key { column, .. } in &self.keys {
                encode(rows.value(*column)?, &mut key);
            }
            let is_later = |end: &Vec<u8>| self.compare(&key, end).is_ge();
            if (!from.is_empty() && self.compare(&key, from).is_lt())
                || self.next_scan.as_ref().is_some_and(is_later)
            {
                continue;
            }
            let blocks = match groups.get_mut(&key) {
                Some(blocks) => blocks,
                None => {
                    size += key.len() + OVERHEAD;
                    groups.entry(key.clone()).or_insert_with(|| vec![Vec::new()])
                }
            };
            let last = blocks.len() - 1;
            let block = &mut blocks[last];
            size -= block.capacity();
            encode(ValueRef::Integer(rows.rowid()), block);
            for column in &self.others {
                encode(rows.value(*column)?, block);
            }
            let is_full = block.len() > BLOCK;
            if is_full {
                block.shrink_to_fit();
            }
            size += block.capacity();
            blocks.extend(is_full.then(Vec::new));
            while size > self.max_size {
                size = self.drop_later(&mut groups)?;
            }
        }
        let mut waiting: Vec<_> = groups.into_iter().collect();
        waiting.sort_unstable_by(|one, other| self.compare(&other.0, &one.0));
        self.waiting = waiting;
        Ok(())
    }

    /// Leaves the last quarter of the groups to another scan. Returns the size of the rest.
    fn drop_later(&mut self, groups: &mut HashMap<Vec<u8>, Blocks>) -> Result<usize> {
        let mut keys: Vec<_> = groups.keys().collect();
        let kept = keys.len() * 3 / 4;
        let end = keys.select_nth_unstable_by(kept, |one, other| self.compare(one, other)).1.clone();
        groups.retain(|key, _| self.compare(key, &end).is_lt());
        if groups.is_empty() {
            let advice =
                "Use fewer columns, or group by an expression, GROUP BY +x, so that WHERE applies first.";
            return Err(Error::new(Code::LIMIT, format!("one group is too large for the memory. {advice}")));
        }
        self.next_scan = Some(end);
        let size = |(key, blocks): (&Vec<u8>, &Blocks)| {
            key.len() + OVERHEAD + blocks.iter().map(Vec::capacity).sum::<usize>()
        };
        Ok(groups.iter().map(size).sum())
    }

    /// In SQLite's order. A column has one type, and NULL comes first.
    fn compare(&self, mut one: &[u8], mut other: &[u8]) -> Ordering {
        use ValueRef::{Integer, Null, Real, Text};
        let order = |key: &Key| {
            let order = match (decode(&mut one).unwrap_or(Null), decode(&mut other).unwrap_or(Null)) {
                (Null, Null) => Ordering::Equal,
                (Integer(one), Integer(other)) => one.cmp(&other),
                (Real(one), Real(other)) => (one + 0.0).total_cmp(&(other + 0.0)),
                (Text(one), Text(other)) => one.cmp(other),
                (Null, _) => Ordering::Less,
                _ => Ordering::Greater,
            };
            if key.is_descending { order.reverse() } else { order }
        };
        self.keys.iter().map(order).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

impl Rows for Groups<'_> {
    fn advance(&mut self) -> Result<bool> {
        let mut start = self.starts.last().copied().unwrap_or(0);
        self.starts.clear();
        while start == self.block.len() {
            if let Some(block) = self.blocks.pop() {
                (self.block, start) = (block, 0);
            } else if let Some(group) = self.waiting.pop() {
                (self.key, self.blocks) = group;
                self.blocks.reverse();
            } else if let Some(from) = self.next_scan.take() {
                self.waiting = Vec::new();
                self.gather(&from)?;
            } else {
                return Ok(false);
            }
        }
        let mut rest = &self.block[start..];
        self.starts.push(start);
        for _ in 0..=self.others.len() {
            decode(&mut rest);
            self.starts.push(self.block.len() - rest.len());
        }
        Ok(true)
    }

    fn rowid(&self) -> i64 {
        decode(&mut &self.block[self.starts[0]..]).and_then(|rowid| rowid.as_i64().ok()).unwrap_or(0)
    }

    fn value(&mut self, column: usize) -> Result<ValueRef<'_>> {
        let value = match self.others.binary_search(&column) {
            Ok(place) => decode(&mut &self.block[self.starts[place + 1]..]),
            Err(_) => {
                let mut values = &self.key[..];
                self.keys.iter().find_map(|key| decode(&mut values).filter(|_| key.column == column))
            }
        };
        value.ok_or_else(not_loaded)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Numbers<'a>(&'a [[i64; 3]], usize);

    impl Rows for Numbers<'_> {
        fn advance(&mut self) -> Result<bool> {
            self.1 += 1;
            Ok(self.1 <= self.0.len())
        }

        fn rowid(&self) -> i64 {
            self.1 as i64 - 1
        }

        fn value(&mut self, column: usize) -> Result<ValueRef<'_>> {
            Ok(ValueRef::Integer(self.0[self.1 - 1][column]))
        }
    }

    #[test]
    fn rows_come_as_from_a_stable_sort_however_many_scans_it_takes() {
        let mut random = fastrand::Rng::with_seed(0);
        for (spread, max_size) in [(1, MAX_SIZE), (40, MAX_SIZE), (40, 100_000), (2, 150_000)] {
            let table: Vec<_> = (0..20_000)
                .map(|_| [random.i64(0..spread), random.i64(..), random.i64(-spread..0)])
                .collect();
            let mut expected: Vec<_> = (0..).zip(table.iter().copied()).collect();
            expected.sort_by_key(|(_, row)| (-row[2], row[0]));
            let keys = vec![Key { column: 2, is_descending: true }, Key { column: 0, is_descending: false }];
            let mut groups =
                Groups::new(Box::new(|| Box::new(Numbers(&table, 0))), &[0, 1, 2], keys, max_size);
            let mut rows = Vec::new();
            while groups.advance().unwrap() {
                rows.push((
                    groups.rowid(),
                    [0, 1, 2].map(|column| groups.value(column).unwrap().as_i64().unwrap()),
                ));
            }
            assert!(rows == expected, "{spread} {max_size}");
        }
    }
}
