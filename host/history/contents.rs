//! The contents that a store keeps, each once, and how it makes room for more.

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::time::{Duration, SystemTime};

use super::model::system_time;
use super::node::Digest;
use super::store::{Durability, MISSED, Result, Store, Trouble};
use crate::grant::History;
use crate::sys;

/// Content up to this size is in the database, where it needs no sync of its own.
const MAX_INLINE: u64 = 128 << 10;
/// Size never removes entries this young, so that an agent cannot flush its own activity by writing a lot.
const SAFE_AGE: Duration = Duration::from_hours(24);
const SHA256_DIGITS: usize = 64;

pub trait Kept: Read + Seek {}
impl<T: Read + Seek> Kept for T {}

impl Store {
    /// The bytes that it takes, apart from SQLite's log.
    pub fn size(&self) -> Result<u64> {
        let number = |query| Ok::<_, Trouble>(self.value::<i64>(query, ())?.unwrap_or(0).unsigned_abs());
        let pages = number("PRAGMA page_count")?.saturating_sub(number("PRAGMA freelist_count")?);
        Ok(pages * number("PRAGMA page_size")? + number("SELECT file_bytes FROM totals")?)
    }

    pub fn has(&self, digest: &Digest) -> Result<bool> {
        if digest.length == 0 {
            return Ok(true);
        }
        let query = "SELECT typeof(bytes) = 'blob' FROM contents WHERE sha256 = ?";
        Ok(match self.value(query, [&digest.sha256])? {
            Some(true) => true,
            Some(false) => self.folder.stat(&digest.sha256)?.is_some_and(|stat| stat.size == digest.length),
            None => false,
        })
    }

    /// Returns `None` if it was not kept. What this gives has not been compared with the digest.
    pub fn open_content(&self, digest: &Digest) -> Result<Option<Box<dyn Kept>>> {
        if digest.length == 0 {
            return Ok(Some(Box::new(Cursor::new([]))));
        }
        if !self.has(digest)? {
            return Ok(None);
        }
        let query = "SELECT bytes FROM contents WHERE sha256 = ?";
        Ok(Some(match self.value::<Option<Vec<u8>>>(query, [&digest.sha256])?.flatten() {
            Some(bytes) => Box::new(Cursor::new(bytes)),
            None => Box::new(self.folder.open_file(&digest.sha256)?),
        }))
    }

    /// Returns `None` if it was not kept, or is not what it was.
    pub fn read_content(&self, digest: &Digest) -> Result<Option<Vec<u8>>> {
        let Some(content) = self.open_content(digest)? else { return Ok(None) };
        let mut bytes = Vec::new();
        content.take(digest.length).read_to_end(&mut bytes)?;
        Ok((Digest::of(&*bytes)? == *digest).then_some(bytes))
    }

    /// Notes that the entry `sequence` needs this content too. Returns false if it is not there.
    pub(super) fn use_again(&self, digest: &Digest, sequence: i64) -> Result<bool> {
        self.execute("UPDATE contents SET last_used = ? WHERE sha256 = ?", (sequence, &digest.sha256))?;
        self.has(digest)
    }

    /// Keeps the part of `file` from `offset` on that has `digest`, for the entry `sequence`.
    pub(super) fn keep(&self, file: &File, offset: u64, digest: &Digest, sequence: i64) -> Result<()> {
        let Digest { sha256, length, .. } = digest;
        let mut tail = sys::section(file, offset, *length)?;
        let mut inline = None;
        if *length <= MAX_INLINE {
            tail.read_to_end(inline.insert(Vec::with_capacity(*length as usize)))?;
        } else {
            let changed = || sys::stat(file).map(|stat| stat.changed).ok();
            let at_start = changed();
            self.folder.put_copy(sha256, tail, || changed() == at_start)?;
            // A row whose file had gone is replaced.
            self.execute("DELETE FROM contents WHERE sha256 = ?", [sha256])?;
        }
        self.execute(
            "INSERT INTO contents VALUES (?, ?, ?, ?)",
            (sha256, sequence, length.cast_signed(), inline),
        )
    }

    /// Removes entries by age, and then by size until `wanted` more bytes fit, oldest first.
    pub(super) fn prune(&self, settings: &History, wanted: u64) -> Result<()> {
        let age = |time: SystemTime| time.elapsed().unwrap_or_default();
        let next_to_go = || {
            let Some(oldest) = self.oldest()? else { return Ok(None) };
            let age = age(oldest.system_time());
            let is_in_the_way = age > SAFE_AGE && self.size()?.saturating_add(wanted) > settings.max_size;
            Ok::<_, Trouble>((age > settings.keep || is_in_the_way).then_some(oldest))
        };
        if next_to_go()?.is_none() {
            return Ok(());
        }
        self.transaction(Durability::Written, || {
            while let Some(oldest) = next_to_go()? {
                self.remove_entry(oldest.sequence)?;
                self.remove_contents_up_to(oldest.sequence)?;
                self.execute("UPDATE totals SET pruned_until = ?", [oldest.time])?;
            }
            self.execute("PRAGMA incremental_vacuum", ())
        })?;
        if self.last_missed().is_some_and(|time| age(time) > settings.keep) {
            self.folder.remove(MISSED)?;
        }
        Ok(())
    }

    pub(super) fn pruned_until(&self) -> Result<Option<SystemTime>> {
        Ok(self.value::<Option<i64>>("SELECT pruned_until FROM totals", ())?.flatten().map(system_time))
    }

    fn remove_contents_up_to(&self, sequence: i64) -> Result<()> {
        let query = "DELETE FROM contents WHERE last_used <= ? RETURNING sha256, length";
        let removed =
            self.rows(query, [sequence], |row| Ok((row.get::<_, String>(0)?, row.get::<_, i64>(1)?)))?;
        for (sha256, _) in
            removed.iter().filter(|(name, length)| is_sha256(name) && *length > MAX_INLINE as i64)
        {
            self.folder.remove(sha256)?;
        }
        Ok(())
    }

    /// Removes the files that a failed or killed transaction had copied.
    pub fn sweep(&self) -> Result<()> {
        self.folder.remove_incoming();
        for name in self.folder.names()?.iter().filter(|name| is_sha256(name)) {
            if self.value::<bool>("SELECT true FROM contents WHERE sha256 = ?", [name])?.is_none() {
                self.folder.remove(name)?;
            }
        }
        Ok(())
    }
}

fn is_sha256(name: &str) -> bool {
    name.len() == SHA256_DIGITS && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}
