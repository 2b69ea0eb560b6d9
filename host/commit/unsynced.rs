//! The files and folders that must be on disk before a transaction goes on.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::sync::Arc;

use super::attributes;
use crate::sys::{self, Disk, Id, Kind};

/// Each of them is held open.
const MAX_UNSYNCED: usize = 32;
const MAX_DISKS: usize = 8;

#[derive(Default)]
pub struct Unsynced {
    /// Oldest first.
    files: Vec<(Id, Arc<File>)>,
    /// Where there are more files than that, their filesystem is synced as a whole if it can be, which is
    /// many times faster. Each is known by its device, and by the oldest of its files.
    disks: HashMap<u64, Arc<File>>,
    /// Where a sync stops at the drive's cache, one synced file of each device, by which that cache is flushed once for all.
    drives: HashMap<u64, Arc<File>>,
    /// The system reports a failure only once, and a second sync would seem to succeed.
    failure: Option<io::Error>,
}

impl Unsynced {
    pub fn insert(&mut self, file: &Arc<File>) -> io::Result<()> {
        let id = sys::stat(file)?.id;
        if !self.disks.contains_key(&id.device) && !self.files.iter().any(|(held, _)| *held == id) {
            self.files.push((id, file.clone()));
        }
        if self.files.len() > MAX_UNSYNCED {
            self.close_files();
        }
        Ok(())
    }

    /// For a file that has had [`sync_file`].
    pub fn insert_synced(&mut self, file: Arc<File>) {
        if !sys::needs_flush() {
            return;
        }
        match sys::stat(&file) {
            // An SMB share flushes only by a plain file.
            Ok(stat) if stat.kind == Kind::File => _ = self.drives.insert(stat.id.device, file),
            Ok(stat) => _ = self.drives.entry(stat.id.device).or_insert(file),
            Err(error) => self.note(Err(error)),
        }
        if self.drives.len() > MAX_DISKS {
            self.flush_drives();
        }
    }

    pub fn sync_all(&mut self) -> io::Result<()> {
        for disk in std::mem::take(&mut self.disks).values() {
            self.note(sys::sync_disk(disk));
        }
        for (_, file) in std::mem::take(&mut self.files) {
            self.sync_to_drive(file);
        }
        self.flush_drives();
        let again = |error: &io::Error| {
            error.raw_os_error().map_or(error.kind().into(), io::Error::from_raw_os_error)
        };
        self.failure.as_ref().map_or(Ok(()), |error| Err(again(error)))
    }

    /// Syncs on another thread while this one does `work`, so that their waits for the disk overlap.
    pub fn sync_during<T>(&mut self, work: impl FnOnce() -> T) -> (io::Result<()>, T) {
        let done = std::thread::scope(|scope| {
            // Without a thread, the sync below does it all.
            let _ = std::thread::Builder::new().spawn_scoped(scope, || self.sync_all());
            work()
        });
        (self.sync_all(), done)
    }

    fn sync_to_drive(&mut self, file: Arc<File>) {
        self.note(sys::sync_to_drive(&file));
        self.insert_synced(file);
    }

    fn flush_drives(&mut self) {
        for file in std::mem::take(&mut self.drives).values() {
            self.note(sys::flush_drive(file));
        }
    }

    fn note(&mut self, synced: io::Result<()>) {
        self.failure = self.failure.take().or(synced.err());
    }

    fn close_files(&mut self) {
        for (id, file) in std::mem::take(&mut self.files) {
            if self.disks.contains_key(&id.device) {
                continue;
            }
            if self.disks.len() < MAX_DISKS && sys::can_sync_disk(&file) {
                self.disks.insert(id.device, file);
            } else {
                self.sync_to_drive(file);
            }
        }
    }
}

/// Syncs a file that has been written, which must then go to [`Unsynced::insert_synced`].
pub fn sync_file(file: &File) -> io::Result<()> {
    // MooseFS tells other machines the time of a write only a second later, unless that time is set.
    if Disk::of(file) == Disk::Fuse {
        // Only the owner may.
        let _ = attributes::set_times(file, None, Some(sys::stat(file)?.modified));
    }
    sys::sync_to_drive(file)
}
