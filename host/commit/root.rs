//! A granted folder, held open so that no later rename can redirect it.

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use super::sharing::{Sharing, Use, has_lock_file};
use crate::sys::{self, Disk, Id};

pub struct RootFolder {
    pub file: Arc<File>,
    pub id: Id,
    pub writable: bool,
    pub disk: Disk,
    sharing: OnceLock<Sharing>,
    /// Whether a call has since found the lock file, under [`Sharing::NoWriterYet`].
    has_writer_come: AtomicBool,
    /// The folders in it that have been cleared of leftover temporary files.
    pub(super) swept: Mutex<HashSet<Id>>,
    /// How many calls are waiting for its lock, or for that of a folder in it.
    pub(super) waiters: AtomicUsize,
}

impl RootFolder {
    pub fn open(path: &Path, writable: bool) -> io::Result<Self> {
        let file = sys::start::open_root(path)?;
        if writable {
            sys::start::require_changeable_disk(&file)?;
        }
        Ok(Self {
            id: sys::stat(&file)?.id,
            disk: Disk::of(&file),
            file: file.into(),
            writable,
            sharing: OnceLock::new(),
            has_writer_come: AtomicBool::new(false),
            swept: Mutex::default(),
            waiters: AtomicUsize::new(0),
        })
    }

    /// Finds out whether other machines can take turns here. Returns the reason if they cannot.
    pub fn settle_sharing(&self, is_trial: bool) -> Option<&str> {
        let usage = match (self.writable, is_trial) {
            (false, _) => Use::Reading,
            (true, false) => Use::Writing,
            (true, true) => Use::Trial,
        };
        match self.sharing.get_or_init(|| Sharing::of(&self.file, self.disk, usage)) {
            Sharing::Unguarded(why) | Sharing::Obstructed(why) => Some(why),
            _ => None,
        }
    }

    pub(super) fn sharing(&self) -> &Sharing {
        self.sharing.get().unwrap_or(&Sharing::Alone)
    }

    /// The caches to get past. Where no other machine is known to write, they are right.
    pub fn caches(&self) -> Disk {
        match self.sharing() {
            Sharing::ByLockFile | Sharing::Obstructed(_) => self.disk,
            Sharing::NoWriterYet if self.has_writer_come.load(Ordering::Relaxed) => self.disk,
            Sharing::NoWriterYet | Sharing::Alone | Sharing::Unguarded(_) => Disk::Local,
        }
    }

    /// A reader may have started before the first writer.
    pub fn look_for_writer(&self) {
        let is_awaited =
            *self.sharing() == Sharing::NoWriterYet && !self.has_writer_come.load(Ordering::Relaxed);
        if is_awaited && has_lock_file(&self.file, self.disk) {
            self.has_writer_come.store(true, Ordering::Relaxed);
        }
    }

    #[cfg(feature = "cli")]
    pub fn is_waited_for(&self) -> bool {
        self.waiters.load(Ordering::Relaxed) > 0
    }
}
