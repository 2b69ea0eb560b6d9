//! A grant's histories: one for each root's real path.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use sha2::{Digest, Sha256};

use super::store::{Marker, Result, Store, Trouble};
use crate::history::History;
use crate::wall::bounds::Bounds;
use crate::wall::names::HISTORY_ENDING;
use crate::wall::sys::start::boot_id;
use crate::wall::sys::{OwnFolder, Reserve};

pub struct Stores {
    pub settings: History,
    pub(super) boot_id: String,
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
        let slot = |real| Slot { path: top.join(folder_name(real)), idle: Mutex::default() };
        Self {
            settings: settings.clone(),
            boot_id: boot_id(),
            slots: bounds.roots.iter().map(|root| slot(&root.real)).collect(),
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

    /// Whether the system has kept running since the unfinished call in `store` began. If so, nothing that
    /// the call wrote to the history can have been lost.
    pub fn has_run_since(&self, store: &Store) -> bool {
        store.marked_word(Marker::Running, 1).is_some_and(|boot_id| boot_id == self.boot_id)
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
        *self.idle(root) = Some(store);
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

/// The root's own name is there for people, and the hash tells roots apart.
fn folder_name(real: &Path) -> String {
    let own = real.file_name().unwrap_or_default().to_string_lossy();
    let own: String = own.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
    let hash = format!("{:x}", Sha256::digest(real.as_os_str().as_encoded_bytes()));
    format!("{own}_{}{HISTORY_ENDING}", &hash[..32])
}
