//! Held locks, which the system frees if the process is killed. This is a private module of `commit`.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::Arc;

use super::lock_file::NoteStore;
use crate::sys;

pub struct Locked(pub Arc<File>);

pub struct LockedFolder(Locked);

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
        Locked::new(folder.clone()).map(Self)
    }

    pub fn inode(&self) -> io::Result<u64> {
        Ok(sys::stat(&self.0.0)?.id.inode)
    }

    pub fn note_store(&self) -> NoteStore<'_> {
        NoteStore::Attribute(&self.0.0)
    }
}
