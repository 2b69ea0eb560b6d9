//! The files and folders that must be on disk before a call reports success.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::sync::Arc;

use crate::wall::bounds::Bounds;
use crate::wall::change::Change;
use crate::wall::fault::Result;
use crate::wall::resolve::{Entry, Role, View};
use crate::wall::sys::{self, Disk, Id, Kind, NewTime, Stat};

/// Each of them is held open.
const MAX_UNSYNCED: usize = 32;
const MAX_DISKS: usize = 8;

pub struct Unsynced {
    /// Whether a root is on a FUSE filesystem that other machines write to.
    publishes_times: bool,
    /// Oldest first.
    files: Vec<(Id, Arc<File>)>,
    /// Where there are more files than that, their filesystem is synced as a whole if it can be, which is
    /// many times faster. Each is known by its device, and by the oldest of its files.
    disks: HashMap<u64, Arc<File>>,
    /// The system reports a failure only once, and a second sync would seem to succeed.
    failure: Option<io::Error>,
}

impl Unsynced {
    pub fn new(bounds: &Bounds) -> Self {
        let publishes_times = bounds.roots.iter().any(|root| root.caches() == Disk::Fuse);
        Self { publishes_times, files: Vec::new(), disks: HashMap::new(), failure: None }
    }

    /// A temporary file is left out: it is synced when it is renamed, with its final attributes.
    pub fn add(&mut self, view: &View, change: Change<'_>, opened: Option<&Arc<File>>) -> Result<()> {
        match change {
            Change::Make { entry, .. } if matches!(entry.role(), Role::Reserved { .. }) => {}
            Change::Make { entry, kind } => {
                self.insert(view, entry.folder())?;
                if let Some(file) = opened.filter(|_| kind == Kind::File) {
                    self.insert(view, file)?;
                }
            }
            Change::MakeLink { entry, .. } => self.insert(view, entry.folder())?,
            Change::OpenForWriting(_) | Change::SetAttributes { .. } => {}
            Change::WriteInPlace { file, .. } => self.insert(view, file.file())?,
            Change::SetTimes { handle, .. } => self.insert(view, handle.file())?,
            Change::Replace { temp: from, target: to } | Change::Rename { from, to } => {
                if to.replaced_by(from).is_some() {
                    self.forget(to);
                }
                self.insert(view, from.folder())?;
                self.insert(view, to.folder())?;
            }
            Change::Remove { entry, .. }
            | Change::RemoveTree(entry)
            | Change::SetAside { entry, .. }
            | Change::Put { entry, .. } => {
                self.forget(entry);
                self.insert(view, entry.folder())?;
            }
        }
        Ok(())
    }

    /// Does what the guest asks only where there is something to do.
    pub fn sync_if_changed(&mut self, file: &File) -> io::Result<()> {
        let id = sys::stat(file)?.id;
        if let Some(disk) = self.disks.remove(&id.device) {
            return self.note(sys::change::sync_disk(&disk));
        }
        match self.take(id) {
            Some(changed) => self.sync(&changed),
            None => self.outcome(),
        }
    }

    pub fn sync_all(&mut self) -> io::Result<()> {
        // The outcome below has any failure, and the others still get their turn.
        for disk in std::mem::take(&mut self.disks).values() {
            let _ = self.note(sys::change::sync_disk(disk));
        }
        for (_, file) in std::mem::take(&mut self.files) {
            let _ = self.sync(&file);
        }
        self.outcome()
    }

    pub fn sync(&mut self, file: &File) -> io::Result<()> {
        self.note(sync(file, self.publishes_times))
    }

    /// Syncs `file` on another thread while this one does `work`, so that their waits for the disk overlap.
    pub fn sync_during<T>(&mut self, file: &File, work: impl FnOnce() -> T) -> (io::Result<()>, T) {
        let publishes_times = self.publishes_times;
        let sync = || sync(file, publishes_times);
        std::thread::scope(|scope| {
            let helper = std::thread::Builder::new().spawn_scoped(scope, sync);
            let done = work();
            let synced = helper.ok().and_then(|helper| helper.join().ok()).unwrap_or_else(sync);
            (self.note(synced), done)
        })
    }

    fn note(&mut self, synced: io::Result<()>) -> io::Result<()> {
        if let Err(error) = synced {
            self.failure.get_or_insert(error);
        }
        self.outcome()
    }

    fn outcome(&self) -> io::Result<()> {
        match &self.failure {
            None => Ok(()),
            Some(error) => {
                Err(error.raw_os_error().map_or(error.kind().into(), io::Error::from_raw_os_error))
            }
        }
    }

    pub fn insert(&mut self, view: &View, file: &Arc<File>) -> io::Result<()> {
        let id = sys::stat(file)?.id;
        let is_covered =
            self.disks.contains_key(&id.device) || self.files.iter().any(|(held, _)| *held == id);
        if !is_covered && !view.is_own_temp(id) {
            self.files.push((id, file.clone()));
        }
        if self.files.len() > MAX_UNSYNCED {
            self.close_files();
        }
        Ok(())
    }

    fn close_files(&mut self) {
        for (id, file) in std::mem::take(&mut self.files) {
            if self.disks.contains_key(&id.device) {
                continue;
            }
            if self.disks.len() < MAX_DISKS && sys::can_sync_disk(&file) {
                self.disks.insert(id.device, file);
            } else {
                // The change itself has been made. A failure here is reported by the next sync.
                let _ = self.sync(&file);
            }
        }
    }

    fn take(&mut self, id: Id) -> Option<Arc<File>> {
        let index = self.files.iter().position(|(held, _)| *held == id)?;
        Some(self.files.remove(index).1)
    }

    fn forget(&mut self, removed: &Entry) {
        if let Some(stat) = removed.stat() {
            self.take(stat.id);
        }
    }
}

fn sync(file: &File, publishes_time: bool) -> io::Result<()> {
    // MooseFS tells other machines the time of a write only a second later, unless that time is set. Cursors
    // and the history go by it.
    if publishes_time && let stat @ Stat { kind: Kind::File, .. } = sys::stat(file)? {
        // Only the owner may.
        let _ = sys::change::set_times(file, NewTime::Unchanged, NewTime::At(stat.modified));
    }
    sys::change::sync(file)
}
