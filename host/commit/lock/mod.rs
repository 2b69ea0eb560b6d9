//! One writer at a time in a folder, across threads, processes and machines.
//!
//! A call locks its writable roots first. It then locks each folder that it enters, since that may be the
//! root of another grant. That goes from the outside in, so two calls can wait for each other only if each
//! has a root inside one of the other's. Their deadlines end that.

mod folder;
mod tally;

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::io;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use self::folder::{Attempt, FolderLock};
pub use self::tally::Tally;
use super::root::RootFolder;
use crate::error::{Code, Error};
use crate::stop::{Limit, Stop};
use crate::sys::{self, Disk, Id};

/// A call's locks take at most one in this many of the files that the process may have open.
const SHARE_OF_FILES: u64 = 16;

/// One for each writable root, by its index.
pub type Tallies = BTreeMap<usize, Tally>;

/// Dropping it frees every lock of the call.
pub struct WriteLock {
    locks: Locks,
    /// The writable roots, by their index.
    roots: BTreeMap<usize, Id>,
    tallies: Option<Tallies>,
}

/// The right to write, and to lock further folders. It may outlive the [`WriteLock`], and then holds nothing.
#[derive(Clone)]
pub struct Locks(Arc<Mutex<HashMap<Id, FolderLock>>>);

impl WriteLock {
    pub fn acquire(roots: &[Arc<RootFolder>], keeps_tally: bool, stop: &Stop) -> Result<Self, Error> {
        let mut roots: Vec<_> =
            roots.iter().map(Arc::as_ref).enumerate().filter(|(_, root)| root.writable).collect();
        // One order for everyone, so that grants which share roots do not keep getting one each.
        roots.sort_by_key(|(_, root)| (root.id.inode, root.id.device));
        // It is all or none, because whoever holds one of them may be about to enter another.
        let lock = |(_, root): &(usize, &RootFolder)| Ok((root.id, FolderLock::of_root(root, keeps_tally)?));
        let held: HashMap<_, _> =
            wait_for(roots.first().map(|(_, root)| *root), stop, || roots.iter().map(lock).collect())?
                .map_err(|error| Error::new(Code::Io, format!("the root could not be locked: {error}")))?;

        let roots: BTreeMap<_, _> = roots.into_iter().map(|(index, root)| (index, root.id)).collect();
        let found: Tallies =
            roots.iter().filter_map(|(index, id)| Some((*index, held[id].take_tally()?))).collect();
        let tallies = (found.len() == roots.len()).then_some(found);
        Ok(Self { locks: Locks(Arc::new(Mutex::new(held))), roots, tallies })
    }

    pub fn locks(&self) -> &Locks {
        &self.locks
    }

    /// What the last holders wrote down, if they did for every root.
    pub fn tallies(&self) -> Option<Tallies> {
        self.tallies.clone()
    }

    /// A root that gets no tally here has none for the next holder.
    pub fn write_down(&self, tallies: &Tallies) {
        let held = self.locks.held();
        for (index, tally) in tallies {
            held[&self.roots[index]].write_down(tally);
        }
    }
}

impl Drop for WriteLock {
    fn drop(&mut self) {
        self.locks.held().clear();
    }
}

impl Locks {
    /// Locks the folder `id`, which has `name` in `parent`, until the call ends. `disk` is the one that it is on.
    pub fn enter(
        &self,
        root: &RootFolder,
        parent: &File,
        name: &str,
        id: Id,
        disk: Disk,
        stop: &Stop,
    ) -> Result<(), Limit> {
        let mut held = self.held();
        let is_top_of_disk = !held.keys().any(|other| other.device == id.device);
        let has_room = is_top_of_disk || (held.len() as u64) < sys::open_file_limit() / SHARE_OF_FILES;
        if held.contains_key(&id) || !has_room {
            return Ok(());
        }
        // What cannot be opened or locked at all is nobody's root.
        if let Ok(lock) =
            wait_for(Some(root), stop, || FolderLock::of_inner(parent, name, disk, is_top_of_disk))?
        {
            // If it is a root with a quota, its next writer has to count.
            lock.take_tally();
            held.insert(id, lock);
        }
        Ok(())
    }

    fn held(&self) -> MutexGuard<'_, HashMap<Id, FolderLock>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The call counts among the waiters of `root` meanwhile.
fn wait_for<T>(
    root: Option<&RootFolder>,
    stop: &Stop,
    mut attempt: impl FnMut() -> Attempt<T>,
) -> Result<io::Result<T>, Limit> {
    root.inspect(|root| _ = root.waiters.fetch_add(1, Ordering::Relaxed));
    let waited = stop.wait_for(|| match attempt() {
        Ok(locked) => Some(Ok(locked)),
        Err(TryLockError::Error(error)) => Some(Err(error)),
        Err(TryLockError::WouldBlock) => None,
    });
    root.inspect(|root| _ = root.waiters.fetch_sub(1, Ordering::Relaxed));
    waited
}
