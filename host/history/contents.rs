//! The contents that a store keeps, each once: in a row, as chunks, or as a file beside the database.

use std::fs::File;
use std::io::{Cursor, Read, Seek};
use std::sync::{Arc, Weak};

use super::node::{Digest, MAX_TEXT, Node};
use super::store::{Durability, Result, Store, Trouble};
use crate::sys;

/// Content up to this size is not cut into chunks.
const MAX_WHOLE: usize = 8 << 10;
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
        if let Some(bytes) = self.lent.borrow().get(&digest.sha256).and_then(Weak::upgrade) {
            return Ok(Some(Box::new(Cursor::new(bytes))));
        }
        if !self.has(digest)? {
            return Ok(None);
        }
        let query = "SELECT bytes, is_chunked FROM contents WHERE sha256 = ? AND bytes IS NOT NULL";
        Ok(Some(
            match self.rows(query, [&digest.sha256], |row| Ok(<(Vec<u8>, bool)>::try_from(row)?))?.pop() {
                Some((list, true)) => Box::new(Cursor::new(self.read_chunks(&list)?)),
                Some((bytes, false)) => Box::new(Cursor::new(bytes)),
                None => Box::new(self.folder.open_kept(&digest.sha256)?),
            },
        ))
    }

    /// Returns `None` if it was not kept, or is not what it was.
    pub fn read_content(&self, digest: &Digest) -> Result<Option<Vec<u8>>> {
        let Some(content) = self.open_content(digest)? else { return Ok(None) };
        let mut bytes = Vec::new();
        content.take(digest.length).read_to_end(&mut bytes)?;
        Ok((digest.is_unread || Digest::of(&*bytes)?.sha256 == digest.sha256).then_some(bytes))
    }

    /// All of a file's bytes, if they were kept and are not too many for a text.
    pub fn read_whole(&self, node: &Node) -> Option<Vec<u8>> {
        let content = node.content.as_ref().filter(|_| node.size <= MAX_TEXT)?;
        let head = if content.start == 0 {
            Vec::new()
        } else {
            self.read_content(&content.head_digest()?).ok()??
        };
        Some([head, self.read_content(&content.tail).ok()??].concat())
    }

    /// Lets this connection give out `bytes` as if they were kept, for as long as the result lives.
    pub(super) fn lend(&self, digest: &Digest, bytes: Vec<u8>) -> Arc<[u8]> {
        let mut lent = self.lent.borrow_mut();
        lent.retain(|_, bytes| bytes.strong_count() > 0);
        let bytes = lent.get(&digest.sha256).and_then(Weak::upgrade).unwrap_or_else(|| bytes.into());
        lent.insert(digest.sha256.clone(), Arc::downgrade(&bytes));
        bytes
    }

    /// Notes that the entry `sequence` needs this content too. Returns false if it is not there.
    pub(super) fn use_again(&self, digest: &Digest, sequence: i64) -> Result<bool> {
        self.execute("UPDATE contents SET last_used = ? WHERE sha256 = ?", (sequence, &digest.sha256))?;
        self.has(digest)
    }

    pub(super) fn keep_bytes(&self, bytes: &[u8], digest: &Digest, sequence: i64) -> Result<()> {
        let chunks = (bytes.len() > MAX_WHOLE).then(|| self.add_chunks(bytes)).transpose()?;
        self.add_row(digest, sequence, Some(chunks.as_deref().unwrap_or(bytes)), chunks.is_some())
    }

    /// Keeps a copy of the part of `file` from `offset` on.
    pub(super) fn keep_copy(&self, file: &File, offset: u64, digest: &Digest, sequence: i64) -> Result<()> {
        let changed = || sys::stat(file).map(|stat| stat.changed).ok();
        let (at_start, part) = (changed(), sys::section(file, offset, digest.length)?);
        self.folder.put_copy(&digest.sha256, part, || changed() == at_start)?;
        self.add_row(digest, sequence, None, false)
    }

    /// Keeps the very file that has `name` in `folder`, which is about to lose that name. Returns false if it cannot.
    /// The history's folder must then be synced.
    pub(super) fn keep_file(
        &self,
        folder: &File,
        name: &str,
        digest: &Digest,
        sequence: i64,
    ) -> Result<bool> {
        if self.folder.link(folder, name, &digest.sha256).is_err() {
            return Ok(false);
        }
        self.add_row(digest, sequence, None, false).map(|()| true)
    }

    fn add_row(&self, digest: &Digest, sequence: i64, bytes: Option<&[u8]>, is_chunked: bool) -> Result<()> {
        // A row whose file had gone is replaced.
        self.execute("DELETE FROM contents WHERE sha256 = ?", [&digest.sha256])?;
        let row = (&digest.sha256, sequence, digest.length.cast_signed(), bytes, is_chunked);
        self.execute("INSERT INTO contents VALUES (?, ?, ?, ?, ?)", row)
    }

    /// Returns the names of those that are files.
    pub(super) fn remove_contents_up_to(&self, sequence: i64) -> Result<Vec<String>> {
        let query = "DELETE FROM contents WHERE last_used <= ?
            RETURNING iif(bytes IS NULL, sha256, NULL), iif(is_chunked, bytes, NULL)";
        let removed: Vec<(Option<String>, Option<Vec<u8>>)> =
            self.rows(query, [sequence], |row| Ok(row.try_into()?))?;
        removed.iter().flat_map(|(_, chunks)| chunks).try_for_each(|chunks| self.remove_chunks(chunks))?;
        Ok(removed.into_iter().filter_map(|(file, _)| file).collect())
    }

    /// Lets go of those of these files that are in a root again, where anyone may change them.
    pub(super) fn give_back(&self, names: &[String]) -> Result<()> {
        for name in names {
            if self.folder.stat(name)?.is_some_and(|stat| stat.links > 1) {
                // The file goes first, since that needs no room. A row without one counts as not kept.
                self.folder.remove(name)?;
                self.execute("DELETE FROM contents WHERE sha256 = ? AND bytes IS NULL", [name])?;
            }
        }
        Ok(())
    }

    pub(super) fn files_used_by(&self, sequence: i64) -> Result<Vec<String>> {
        let query = "SELECT sha256 FROM contents WHERE last_used = ? AND bytes IS NULL";
        self.rows(query, [sequence], |row| Ok(row.get(0)?))
    }

    /// Removes the files that a failed or killed transaction had added.
    pub fn sweep(&self) -> Result<()> {
        self.folder.remove_incoming();
        self.remove_unused(&self.folder.names()?)
    }

    /// The transaction keeps out a writer that would take up one of these files meanwhile.
    pub(super) fn remove_unused(&self, names: &[String]) -> Result<()> {
        if !names.iter().any(|name| is_sha256(name)) {
            return Ok(());
        }
        self.transaction(Durability::Written, || {
            for name in names.iter().filter(|name| is_sha256(name)) {
                let query = "SELECT true FROM contents WHERE sha256 = ? AND bytes IS NULL";
                if self.value::<bool>(query, [name])?.is_none() {
                    self.folder.remove(name)?;
                }
            }
            Ok(())
        })
    }
}

fn is_sha256(name: &str) -> bool {
    name.len() == SHA256_DIGITS && name.bytes().all(|digit| digit.is_ascii_hexdigit())
}
