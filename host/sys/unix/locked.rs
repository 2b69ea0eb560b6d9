//! Held locks, which the system frees if the process is killed. This is a private module of `commit`.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use super::lock_file::{NoteStore, try_lock_folder};
use crate::sys::{self, Id};

pub struct Locked(pub Arc<File>);

pub struct LockedFolder(Locked, Option<Claim>);

/// Keeps this process's other calls out of a folder that cannot be locked. The lock file does not, since the SMB client
/// of macOS grants a lock again to the process that holds it.
struct Claim(Id);

impl Locked {
    pub fn new(file: Arc<File>) -> Result<Self, TryLockError> {
        file.try_lock()?;
        Ok(Self(file))
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing it would do too, but FUSE acts on that only later.
        let _ = self.0.unlock();
    }
}

impl LockedFolder {
    pub fn new(folder: &Arc<File>) -> Result<Self, TryLockError> {
        let claim = if try_lock_folder(folder)? { None } else { Some(Claim::new(folder)?) };
        Ok(Self(Locked(folder.clone()), claim))
    }

    /// It does not where folders cannot be locked.
    pub fn keeps_out_other_processes(&self) -> bool {
        self.1.is_none()
    }

    pub fn inode(&self) -> io::Result<u64> {
        Ok(sys::stat(&self.0.0)?.id.inode)
    }

    pub fn note_store(&self) -> NoteStore<'_> {
        NoteStore::Attribute(&self.0.0)
    }
}

impl Claim {
    fn new(folder: &File) -> Result<Self, TryLockError> {
        let id = sys::stat(folder).map_err(TryLockError::Error)?.id;
        if Self::all().insert(id) { Ok(Self(id)) } else { Err(TryLockError::WouldBlock) }
    }

    fn all() -> MutexGuard<'static, HashSet<Id>> {
        static CLAIMED: LazyLock<Mutex<HashSet<Id>>> = LazyLock::new(Mutex::default);
        CLAIMED.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        Self::all().remove(&self.0);
    }
}
