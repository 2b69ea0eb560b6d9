//! A grant's histories: one for each root.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::catalog::{About, Home};
use super::expiry;
use super::store::{Result, Store, Trouble};
use crate::grant::History;
use crate::sys::{self, Disk, OwnFolder};
use crate::wall::{Bounds, Root};

/// Stores stay open between calls, since closing one costs two syncs. Each holds four files, so only this many of the
/// whole process's do.
const MAX_IDLE: usize = 32;

/// The one that was used last comes last.
static IDLE: Mutex<VecDeque<Store>> = Mutex::new(VecDeque::new());

pub struct Stores {
    pub(super) settings: History,
    /// In the order of the roots.
    slots: Vec<Slot>,
}

struct Slot {
    /// What other roots' histories know this root by.
    key: String,
    path: PathBuf,
    about: About,
}

impl Stores {
    /// This makes no history. Unless it `is_trial`, all that are beside this grant's are expired.
    pub fn new(settings: &History, bounds: &Bounds, is_trial: bool) -> Self {
        let top = std::path::absolute(&settings.folder).unwrap_or_else(|_| settings.folder.clone());
        let slot = |root: &Root| {
            let mut home = Home::of(&top, &root.real, &root.folder.file);
            if !is_trial {
                home.adopt();
            }
            let given = settings.given.iter().find(|(real, _)| *real == root.real);
            let about = About {
                path: root.real.to_string_lossy().into(),
                inode: root.folder.id.inode,
                keep_seconds: settings.keep.as_secs(),
            };
            let path = given.map_or(home.folder, |(_, folder)| folder.clone());
            Slot { key: home.key.to_string_lossy().into(), path, about }
        };
        let slots = bounds.roots.iter().map(slot).collect();
        if !is_trial {
            expiry::expire_all(&top);
        }
        Self { settings: settings.clone(), slots }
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
        let store = match take_idle(self.path(root)).filter(Store::is_in_place) {
            // A newer program may have changed the format meanwhile.
            Some(store) if store.format()? > 0 => store,
            _ => Store::open_or_make(self.path(root))?,
        };
        let done = work(&store);
        // Only opening it again drops what is cached of a database that other machines write. On Windows, an open
        // database could not be moved or forgotten.
        if store.folder.disk == Disk::Local && !sys::OPEN_FILES_BLOCK_RENAMES {
            let mut idle = idle();
            let evicted = (idle.len() == MAX_IDLE).then(|| idle.pop_front());
            idle.push_back(store);
            drop((idle, evicted));
        }
        done
    }

    /// Has the history say whose it is. A person's undo is often run without the server's config, so it leaves `keep`.
    pub(super) fn sign(&self, root: usize, store: &Store, is_undo: bool) -> Result<()> {
        let mut known = store.about.borrow_mut();
        let stored = known.clone().or_else(|| About::read(&store.path));
        let mut about = self.slots[root].about.clone();
        if let Some(stored) = stored.as_ref().filter(|_| is_undo) {
            about.keep_seconds = stored.keep_seconds;
        }
        if stored.as_ref() != Some(&about) {
            about.write(&store.folder)?;
        }
        *known = Some(about);
        Ok(())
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

impl Drop for Stores {
    fn drop(&mut self) {
        self.slots.iter().for_each(|slot| drop(take_idle(&slot.path)));
    }
}

fn idle() -> MutexGuard<'static, VecDeque<Store>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_idle(path: &Path) -> Option<Store> {
    let mut idle = idle();
    let index = idle.iter().position(|store| store.path == path)?;
    idle.remove(index)
}
