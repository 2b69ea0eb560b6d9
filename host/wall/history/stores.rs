//! A grant's histories: one for each root.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::store::{Marker, Result, Store, Trouble};
use crate::history::History;
use crate::wall::bounds::Bounds;
use crate::wall::names;
use crate::wall::sys::start::boot_id;
use crate::wall::sys::{Disk, OwnFolder, Reserve};

pub struct Stores {
    pub settings: History,
    pub(super) boot_id: String,
    disk: Disk,
    /// In the order of the roots.
    slots: Vec<Slot>,
}

struct Slot {
    path: PathBuf,
    /// The store stays open between calls, since closing it costs two syncs.
    idle: Mutex<Option<Store>>,
}

impl Stores {
    /// This makes and opens no history.
    pub fn new(settings: &History, bounds: &Bounds) -> Self {
        let top = std::path::absolute(&settings.folder).unwrap_or_else(|_| settings.folder.clone());
        let slot = |key| Slot { path: top.join(names::history_folder(key)), idle: Mutex::default() };
        Self {
            settings: settings.clone(),
            boot_id: boot_id(),
            disk: Disk::at(&top),
            slots: bounds.roots.iter().map(|root| slot(&root.history_key)).collect(),
        }
    }

    pub fn path(&self, root: usize) -> &Path {
        &self.slots[root].path
    }

    /// The number of entries and of bytes, if the root has a history.
    #[cfg(feature = "cli")]
    pub fn measure(&self, root: usize) -> Result<Option<(u32, u64)>> {
        let Some(store) = Store::open(self.path(root))? else { return Ok(None) };
        // Each write reads these two, so damage to them stops all recording.
        store.oldest()?;
        store.newest_before(i64::MAX)?;
        Ok(Some((store.count()?, store.size()?)))
    }

    /// Makes a root's folder now, for a process that is about to give up the right to.
    #[cfg(feature = "cli")]
    pub fn make_folder(&self, root: usize) -> Result<()> {
        OwnFolder::make(self.path(root))?;
        Ok(())
    }

    /// Holds room on the disk of a root's history until the result is dropped.
    pub fn reserve(&self, root: usize, bytes: u64) -> Result<Reserve> {
        Ok(OwnFolder::make(self.path(root))?.reserve(bytes)?)
    }

    /// Whether a root's history has this marker. On a local disk it opens nothing.
    pub fn is_marked(&self, root: usize, marker: Marker) -> bool {
        let path = self.path(root).join(marker.name());
        self.disk.refresh_path(self.path(root));
        self.disk.refresh_path(&path);
        path.exists()
    }

    /// Whether nothing that the unfinished call in `store` wrote there can have been lost. Without a log,
    /// every transaction is synced. With one, the system must have kept running.
    pub fn has_all_of_call(&self, store: &Store) -> bool {
        !store.has_log()
            || store.marked_word(Marker::Running, 1).is_some_and(|boot_id| boot_id == self.boot_id)
    }

    /// The store for writing. Only the holder of the root's write lock may take it.
    pub(super) fn take(&self, root: usize) -> Result<Store> {
        let idle = self.idle(root).take();
        match idle.filter(Store::is_in_place) {
            // A newer program may have changed the format meanwhile.
            Some(store) if store.has_tables()? => Ok(store),
            _ => Store::open_or_make(self.path(root)),
        }
    }

    pub(super) fn put_back(&self, root: usize, store: Store) {
        // Only opening it again drops what is cached of a database that other machines write.
        if store.folder.disk == Disk::Local {
            *self.idle(root) = Some(store);
        }
    }

    /// Tells the operator, now and at the next undo, that a change was not recorded.
    pub(super) fn note_missed(&self, root: usize, trouble: &Trouble) {
        tracing::warn!("a change cannot be undone, because {}", trouble.about(self.path(root)));
        if !matches!(trouble, Trouble::Newer(_)) {
            // If even this fails, the warning above is all that can be done.
            let _ = OwnFolder::open(self.path(root)).and_then(|folder| folder.stamp(Marker::Missed.name()));
        }
    }

    fn idle(&self, root: usize) -> MutexGuard<'_, Option<Store>> {
        self.slots[root].idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
