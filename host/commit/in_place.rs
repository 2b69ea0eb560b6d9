//! Changing the end of a file that stays the same file: an append, or a rewrite of one that cannot be replaced.
//!
//! Both versions of that end are in the journal, so even a write that was cut short can be told from a person's.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::journal::Blob;
use super::plan::Failure;
use super::swap::Swap;
use super::version::Version;
use super::{attributes, change, unsynced};
use crate::sys::{self, Kind, Time};

/// An append up to this size is one write, so that no other program's lands inside it.
const BLOCK: u64 = 4 << 20;

/// A file's bytes from `start` on, before and after.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Tail {
    pub start: u64,
    pub old: Blob,
    pub new: Blob,
    pub(super) is_append: bool,
    pub(super) accessed: Option<Time>,
    pub(super) modified: Option<Time>,
}

impl Tail {
    pub(super) fn inverse(&self, old: Option<Version>) -> Self {
        let modified = old.map(|old| old.modified);
        Self { start: self.start, old: self.new, new: self.old, is_append: false, accessed: None, modified }
    }

    /// Opens the file of `swap`, if that is still the same file and `is_expected` of its version.
    pub(super) fn open(
        &self,
        swap: &Swap,
        folders: &mut Folders,
        is_expected: impl Fn(Version) -> bool,
    ) -> Result<File, Failure> {
        let (folder, name) = folders.holding(&swap.place).map_err(|error| swap.blame(error))?;
        let opened = match (self.is_append, self.old.length + self.new.length) {
            (_, 0) => folders.open(&swap.place),
            (true, _) => change::open_for_appending(&folder.file, name),
            (false, _) => change::open_for_writing(&folder.file, name),
        };
        let file = opened.map_err(|error| swap.blame(error))?;
        let stat = sys::stat(&file)?;
        // Another name of the file may lie outside the root.
        let has_one_name = stat.kind == Kind::Folder || stat.links <= 1;
        if !swap.old.is_some_and(|old| old.is_identity_of(&stat))
            || !has_one_name
            || !is_expected(Version::of(&stat))
        {
            return Err(Failure::Changed(swap.place.clone()));
        }
        Ok(file)
    }

    /// Writes the new end, syncs the file, and returns its version.
    pub(super) fn write(&mut self, mut file: &File, journal: &File) -> io::Result<Version> {
        if self.is_append {
            self.start = sys::stat(file)?.size;
            for offset in (0..self.new.length).step_by(BLOCK as usize) {
                let block = self.block(journal, offset, self.new.length)?;
                file.write_all(&block)?;
                if offset == 0 {
                    self.start = file.stream_position()? - block.len() as u64;
                }
            }
        } else if self.old.length + self.new.length > 0 {
            // The file grows first, so that a full disk shows before any old byte is lost.
            let shared = self.old.length.min(self.new.length);
            for part in [shared..self.new.length, 0..shared] {
                for offset in part.clone().step_by(BLOCK as usize) {
                    change::write_at(file, &self.block(journal, offset, part.end)?, self.start + offset)?;
                }
            }
            file.set_len(self.start + self.new.length)?;
        }
        if self.accessed.or(self.modified).is_some() {
            let set = attributes::set_times(file, self.accessed, self.modified);
            // Only the owner may, and for new content the time is not what was asked for.
            if self.old.length + self.new.length > 0 { attributes::if_allowed(set) } else { set }?;
        }
        attributes::if_allowed(change::settle_time(file))?;
        unsynced::sync_file(file)?;
        Ok(Version::of(&sys::stat(file)?))
    }

    /// Whether `file` has the whole new end.
    pub(super) fn is_written(&self, file: &File, journal: &File) -> io::Result<bool> {
        let length = self.length_in(file)?;
        let has_length =
            length == Some(self.new.length) || (self.is_append && length > Some(self.new.length));
        Ok(has_length && self.has_only(file, journal, self.new.length, [self.new; 2])?)
    }

    /// Whether `file` holds nothing but what it had and what was written to it, however far that came.
    pub(super) fn is_untouched(&self, file: &File, journal: &File) -> io::Result<bool> {
        let lengths = self.old.length.min(self.new.length)..=self.old.length.max(self.new.length);
        let length = self.length_in(file)?.filter(|length| lengths.contains(length));
        length.map_or(Ok(false), |length| self.has_only(file, journal, length, [self.old, self.new]))
    }

    /// Whether `file` has a part of the new end, and nothing of anyone else's.
    pub(super) fn is_torn(&self, file: &File, journal: &File) -> io::Result<bool> {
        Ok(self.is_untouched(file, journal)? && !self.inverse(None).is_written(file, journal)?)
    }

    fn length_in(&self, file: &File) -> io::Result<Option<u64>> {
        Ok(Version::of(&sys::stat(file)?).size.checked_sub(self.start))
    }

    /// Whether each of `length` bytes is the one that either of `blobs` has there.
    fn has_only(&self, file: &File, journal: &File, length: u64, blobs: [Blob; 2]) -> io::Result<bool> {
        for offset in (0..length).step_by(BLOCK as usize) {
            let found = read(file, Blob { offset: self.start, length }, offset, length)?;
            let (one, other) =
                (read(journal, blobs[0], offset, length)?, read(journal, blobs[1], offset, length)?);
            if !found
                .iter()
                .enumerate()
                .all(|(at, byte)| one.get(at) == Some(byte) || other.get(at) == Some(byte))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn block(&self, journal: &File, offset: u64, end: u64) -> io::Result<Vec<u8>> {
        read(journal, self.new, offset, end)
    }
}

/// A block of `blob` from `offset` on, which goes no further than `end`.
fn read(file: &File, blob: Blob, offset: u64, end: u64) -> io::Result<Vec<u8>> {
    let length = end.min(blob.length).saturating_sub(offset).min(BLOCK);
    let mut bytes = Vec::with_capacity(length as usize);
    sys::section(file, blob.offset + offset, length)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}
