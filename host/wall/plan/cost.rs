//! What a plan takes: of the call's limit, of the quota, and of the disks.

use std::collections::BTreeMap;
use std::fs::File;
use std::sync::Arc;

use crate::commit::Place;
use crate::sys::{self, Disk, Room, Stat};
use crate::wall::fault::Result;
use crate::wall::resolve::{Entry, View};
use crate::wall::rules::{self, ENTRY_COST};

/// More than the journal takes for one change, besides its paths.
const JOURNAL_BYTES: u64 = 1024;

#[derive(Default)]
pub struct Cost {
    /// Content, with 4 KiB for each new entry.
    pub written: u64,
    /// Content alone.
    pub content: u64,
    /// The content that copies read.
    pub read: u64,
    /// How much each root's count against the quota changes.
    pub growth: BTreeMap<usize, i64>,
    pub moves_between_roots: bool,
    /// For each device, a folder on it and the sizes of what is staged there.
    staged: BTreeMap<u64, (Arc<File>, Vec<u64>)>,
    journal: u64,
}

impl Cost {
    /// Counts a new file of `size`, or an entry of another kind, in the folder of `entry`.
    pub fn add(&mut self, entry: &Entry, size: u64) {
        self.written = self.written.saturating_add(size).saturating_add(ENTRY_COST);
        self.content = self.content.saturating_add(size);
        self.grow(entry.place(), size.max(ENTRY_COST).cast_signed());
        self.stage(entry, size);
    }

    /// Counts `length` bytes that take the place of the end of the file `old`, from `start` on.
    pub fn add_in_place(&mut self, entry: &Entry, old: &Stat, start: u64, length: u64) {
        let size = start.saturating_add(length);
        self.written = self.written.saturating_add(length);
        self.content = self.content.saturating_add(length);
        self.grow(entry.place(), size.max(ENTRY_COST).cast_signed() - rules::cost(old).cast_signed());
        self.stage(entry, size.saturating_sub(old.size));
        self.journal += old.size.saturating_sub(start) + length;
    }

    pub fn free(&mut self, place: &Place, cost: u64) {
        self.grow(place, -cost.cast_signed());
    }

    pub fn net_growth(&self) -> i64 {
        self.growth.values().fold(0, |sum, growth| sum.saturating_add(*growth))
    }

    /// Refuses what a local disk has no room for, so that a dry run does too.
    pub fn require_room(&self, view: &View) -> Result<()> {
        for (device, (folder, sizes)) in &self.staged {
            let Some(mut room) = Room::of(folder).filter(|_| Disk::of(folder) == Disk::Local) else {
                continue;
            };
            sizes.iter().try_for_each(|size| room.take(*size))?;
            if view.bounds.roots.iter().any(|root| root.folder.id.device == *device) {
                room.take(JOURNAL_BYTES + self.journal)?;
            }
        }
        Ok(())
    }

    fn grow(&mut self, place: &Place, bytes: i64) {
        let growth = self.growth.entry(place.root).or_default();
        *growth = growth.saturating_add(bytes);
        self.journal += JOURNAL_BYTES + 4 * place.path.len() as u64;
    }

    fn stage(&mut self, entry: &Entry, size: u64) {
        let device = sys::stat(entry.folder()).map_or(0, |stat| stat.id.device);
        self.staged.entry(device).or_insert_with(|| (entry.folder().clone(), Vec::new())).1.push(size);
    }
}
