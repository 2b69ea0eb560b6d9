//! Decides how each of a call's contents is kept: by the file itself where that is being removed, and else by a copy.

use std::fs::File;
use std::io::Read;

use super::node::{Digest, MAX_TEXT};
use super::store::{Result, Store, Trouble};
use crate::sys::{self, Stat};

/// The content of a new file is kept up to this size, so that a diff can show it after it has gone.
const MAX_SHOWN: u64 = 1 << 20;
/// Content that is not kept is not hashed either, if it is larger than this. Its size and time then stand for it.
const MAX_HASHED: u64 = 64 << 20;
/// A smaller file takes less room in the database than on its own.
const MIN_FILE: u64 = 16 << 10;

/// What content is kept for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It is only described, to be recognised later.
    Nothing,
    Diff,
    /// It replaced other content, and an undo compares later changes with it.
    Merge,
    Replaced,
    Removed,
}

/// How much of a call is kept.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    All,
    WhatUndoNeeds,
    Steps,
}

pub struct Keeper<'a> {
    pub store: &'a Store,
    pub sequence: i64,
    pub extent: Extent,
    /// How many more bytes may be kept as files. It spares copying what could never fit.
    pub room: u64,
    pub has_linked: bool,
}

impl Need {
    pub fn is_for_undo(self) -> bool {
        matches!(self, Self::Replaced | Self::Removed)
    }
}

impl Keeper<'_> {
    /// Keeps the whole of what has `name` in `folder`. `file` is that, unless it cannot be read.
    pub fn keep_whole(
        &mut self,
        folder: &File,
        name: &str,
        stat: &Stat,
        file: Option<&File>,
        need: Need,
    ) -> Result<Option<Digest>> {
        // Through another name or an open descriptor, the file could still change.
        let may_take = need.is_for_undo()
            && self.is_wanted(need, stat.size)
            && stat.links == 1
            && (file.is_none() || stat.size > if need == Need::Removed { MIN_FILE } else { MAX_TEXT })
            && !file.is_some_and(sys::is_open_for_writing);
        if may_take {
            let digest = match file.filter(|_| stat.size <= MAX_TEXT) {
                Some(file) => Digest::of(sys::section(file, 0, stat.size)?)?,
                None => Digest::unread(stat),
            };
            if self.store.use_again(&digest, self.sequence)? {
                return Ok(Some(digest));
            }
            if self.store.keep_file(folder, name, &digest, self.sequence)? {
                self.has_linked = true;
                return self.take_room(stat.size).map(|()| Some(digest));
            }
        }
        match file {
            Some(file) => self.keep_part(file, 0, stat.size, need),
            None => self.lose(need).map(|()| None),
        }
    }

    /// Returns the digest of a part of `file`, and keeps a copy of that part if it is needed.
    pub fn keep_part(&mut self, file: &File, offset: u64, length: u64, need: Need) -> Result<Option<Digest>> {
        let is_wanted = self.is_wanted(need, length);
        if !is_wanted {
            return Ok((length <= MAX_HASHED)
                .then(|| Digest::of(sys::section(file, offset, length)?))
                .transpose()?);
        }
        if length > MAX_TEXT {
            self.take_room(length)?;
            let digest = Digest::of(sys::section(file, offset, length)?)?;
            if !self.store.use_again(&digest, self.sequence)? {
                self.store.keep_copy(file, offset, &digest, self.sequence)?;
            }
            return Ok(Some(digest));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        sys::section(file, offset, length)?.read_to_end(&mut bytes)?;
        let digest = Digest::of(&*bytes)?;
        if !self.store.use_again(&digest, self.sequence)? {
            self.store.keep_bytes(&bytes, &digest, self.sequence)?;
        }
        Ok(Some(digest))
    }

    /// Fails if content that cannot be had is needed.
    pub fn lose(&self, need: Need) -> Result<()> {
        if need.is_for_undo() && self.extent != Extent::Steps { Err(Trouble::Unkeepable) } else { Ok(()) }
    }

    /// Fails if `file` is being removed from `folder`, and an undo would give back only part of it.
    pub fn require_restorable(&self, folder: &File, file: &File, need: Need) -> Result<()> {
        let is_kept = need == Need::Removed && self.extent != Extent::Steps;
        if is_kept && !sys::is_restorable(folder, file)? { Err(Trouble::Unrestorable) } else { Ok(()) }
    }

    fn is_wanted(&self, need: Need, length: u64) -> bool {
        match (need, self.extent) {
            (Need::Diff, Extent::All) => length <= MAX_SHOWN,
            (Need::Merge, Extent::All) => length <= MAX_TEXT,
            (need, extent) => need.is_for_undo() && extent != Extent::Steps,
        }
    }

    fn take_room(&mut self, bytes: u64) -> Result<()> {
        self.room = self.room.checked_sub(bytes).ok_or(Trouble::Full)?;
        Ok(())
    }
}
