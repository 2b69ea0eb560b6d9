//! A grant's histories: one for each root.

use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::store::{Result, Store, Trouble};
use crate::commit::names;
use crate::grant::History;
use crate::sys::{self, Disk, OwnFolder};
use crate::wall::{Bounds, Root, real_as_far_as_it_exists};

pub struct Stores {
    pub(super) settings: History,
    /// In the order of the roots.
    slots: Vec<Slot>,
}

struct Slot {
    /// What the history knows the root by.
    key: String,
    path: PathBuf,
    /// The store stays open between calls, since closing it costs two syncs.
    idle: Mutex<Option<Store>>,
}

impl Stores {
    /// This makes and opens no history.
    pub fn new(settings: &History, bounds: &Bounds) -> Self {
        let top = std::path::absolute(&settings.folder).unwrap_or_else(|_| settings.folder.clone());
        let slot = |root| {
            let key = shared_key(root, &top).unwrap_or_else(|| root.real.clone());
            let path = top.join(names::history_folder(&key));
            Slot { key: key.to_string_lossy().into_owned(), path, idle: Mutex::default() }
        };
        Self { settings: settings.clone(), slots: bounds.roots.iter().map(slot).collect() }
    }

    pub fn path(&self, root: usize) -> &Path {
        &self.slots[root].path
    }

    pub(super) fn key(&self, root: usize) -> &str {
        &self.slots[root].key
    }

    pub(super) fn root_with_key(&self, key: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.key == key)
    }

    /// The number of entries and of bytes, if the root has a history. The error is a sentence about the history.
    #[cfg(feature = "cli")]
    pub fn measure(&self, root: usize) -> std::result::Result<Option<(u32, u64)>, String> {
        let measure = |store: Store| {
            // Each write reads these two, so damage to them stops all recording.
            store.oldest()?;
            store.newest_before(i64::MAX)?;
            Ok((store.count()?, store.size()?))
        };
        let measured = Store::open(self.path(root)).and_then(|store| store.map(measure).transpose());
        measured.map_err(|trouble| trouble.about(self.path(root)))
    }

    /// Makes a root's folder now, for a process that is about to give up the right to.
    #[cfg(feature = "cli")]
    pub fn make_folder(&self, root: usize) -> std::result::Result<(), String> {
        OwnFolder::make(self.path(root))
            .map(drop)
            .map_err(|error| Trouble::from(error).about(self.path(root)))
    }

    pub(super) fn exists(&self, root: usize) -> bool {
        Store::exists(self.path(root)).unwrap_or(false)
    }

    /// Does `work` with the store for writing. Only the holder of the root's write lock may.
    pub(super) fn with_store<T>(&self, root: usize, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let idle = || self.slots[root].idle.lock().unwrap_or_else(PoisonError::into_inner);
        let last = idle().take();
        let store = match last.filter(Store::is_in_place) {
            // A newer program may have changed the format meanwhile.
            Some(store) if store.has_tables()? => store,
            _ => Store::open_or_make(self.path(root))?,
        };
        let done = work(&store);
        // Only opening it again drops what is cached of a database that other machines write.
        *idle() = Some(store).filter(|store| store.folder.disk == Disk::Local);
        done
    }

    /// Tells the operator, now and at the next undo, that a change was not recorded.
    pub(super) fn note_missed(&self, root: usize, trouble: &Trouble) {
        tracing::warn!("a change cannot be undone, because {}", trouble.about(self.path(root)));
        if !matches!(trouble, Trouble::Newer(_)) {
            // If even this fails, the warning above is all that can be done.
            let _ = OwnFolder::open(self.path(root)).and_then(|folder| folder.stamp(super::store::MISSED));
        }
    }
}

/// Machines can mount a disk in different places. So a history on the root's own shared disk goes by the way from the
/// one to the other, unless it has been begun under the real path.
fn shared_key(root: &Root, history: &Path) -> Option<PathBuf> {
    let history = (root.folder.disk != Disk::Local).then(|| real_as_far_as_it_exists(history))?;
    let common = history.ancestors().find(|above| root.real.starts_with(above))?;
    let is_on_this_disk = sys::stat_path(common).is_ok_and(|stat| stat.id.device == root.folder.id.device);
    let shared = common.components().count();
    let up = history.components().skip(shared).map(|_| Component::ParentDir);
    let key = up.chain(root.real.components().skip(shared)).collect();
    (is_on_this_disk && !history.join(names::history_folder(&root.real)).exists()).then_some(key)
}
