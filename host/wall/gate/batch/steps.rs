//! A change of a batch that has been begun, with what it takes to end it either way.
//!
//! What it replaces or removes stays beside it under a reserved name, so taking it back is a rename,
//! which needs no room on the disk.

use std::fs::File;
use std::io;

use super::records::Record;
use crate::wall::fault::Result;
use crate::wall::gate::{attributes, leftovers, perform};
use crate::wall::names;
use crate::wall::node::Node;
use crate::wall::resolve::{Entry, Place};
use crate::wall::sys::{self, Kind, NewTime, Stat};

pub struct Step {
    /// Its record's.
    pub number: usize,
    pub place: Place,
    /// What was there.
    pub old: Option<Stat>,
    pub work: Work,
    pub is_made: bool,
}

pub enum Work {
    Put {
        size: u64,
    },
    Remove,
    MakeFolder,
    /// The old content is at this offset in the batch's file.
    Rewrite {
        kept_at: u64,
    },
}

impl Step {
    pub fn new(record: &Record, entry: &Entry, work: Work) -> Self {
        Self {
            number: record.number,
            place: entry.place().clone(),
            old: entry.stat().copied(),
            work,
            is_made: false,
        }
    }

    /// The kind that its path was judged as, which holds while nothing is there too.
    pub fn kind(&self) -> Kind {
        let made = if matches!(self.work, Work::MakeFolder) { Kind::Folder } else { Kind::File };
        self.old.map_or(made, |old| old.kind)
    }

    pub fn is_in_place(&self) -> bool {
        matches!(self.work, Work::Rewrite { .. })
    }

    /// Whether `entry` is still as it was when this was begun.
    pub fn is_about(&self, entry: &Entry) -> bool {
        let version = |stat: &Stat| (stat.id, stat.size, stat.modified);
        self.old.as_ref().map(version) == entry.stat().map(version)
    }

    /// A second name keeps the file at `entry` through its replacement. Where it can have none, a copy does.
    pub fn keep_old_file(&self, entry: &Entry) -> io::Result<()> {
        let kept = names::kept(self.number);
        if sys::change::make_hard_link(entry.folder(), entry.name(), &kept).is_ok() {
            return Ok(());
        }
        let old = sys::open_file(entry.folder(), entry.name())?;
        let copy = sys::change::create_file(entry.folder(), &kept, 0o600)?;
        sys::change::copy_to(&copy, 0, &old)?;
        attributes::restore(&copy, &Node::of_open(&old)?)?;
        sys::change::sync(&copy)
    }

    pub fn settle(&self, entry: &Entry) {
        if self.old.is_some() && !self.is_in_place() {
            leftovers::discard(entry.folder(), &names::kept(self.number));
        }
    }

    pub fn take_back(&self, entry: &Entry, batch: &File) -> Result<()> {
        let kept = names::kept(self.number);
        match (&self.work, &self.old) {
            (Work::Put { .. }, _) if !self.is_made => {
                leftovers::discard(entry.folder(), &names::staged(self.number));
                leftovers::discard(entry.folder(), &kept);
            }
            _ if !self.is_made => {}
            (Work::Rewrite { kept_at }, Some(old)) => write_back(entry, old, batch, *kept_at)?,
            (Work::MakeFolder, _) => sys::change::remove(entry.folder(), entry.name(), Kind::Folder)?,
            (_, Some(_)) => perform::rename_within(entry, &kept, entry.name())?,
            (_, None) => sys::change::remove(entry.folder(), entry.name(), Kind::File)?,
        }
        Ok(())
    }
}

fn write_back(entry: &Entry, old: &Stat, batch: &File, kept_at: u64) -> Result<()> {
    let file = perform::open_for_writing(entry, old)?;
    sys::change::set_size(&file, old.size)?;
    sys::change::copy_to(&file, 0, sys::section(batch, kept_at, old.size)?)?;
    // Only the owner may.
    let _ = sys::change::set_times(&file, NewTime::Unchanged, NewTime::At(old.modified));
    Ok(sys::change::sync(&file)?)
}
