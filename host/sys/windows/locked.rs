//! Held locks, which the system frees if the process is killed. This is a private module of `commit`.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::Arc;

use super::lock_file::{NOTE_LENGTH, NoteStore};
use crate::sys::{self, Id, raw};

/// A lock keeps every other handle from reading its bytes, so it lies past the note.
const LOCKED_BYTE: u32 = NOTE_LENGTH as u32;

pub struct Locked(pub Arc<File>);

/// Windows locks no folder, and a lock file that is open in one would keep the folders above from being moved. So the
/// lock is the existence of a kernel object, named after the folder's id, which all users and sessions see.
pub struct LockedFolder {
    _object: raw::Mutex,
    inode: u64,
}

impl Locked {
    pub fn new(file: Arc<File>) -> Result<Self, TryLockError> {
        let is_locked = raw::try_lock_byte(&file, LOCKED_BYTE).map_err(TryLockError::Error)?;
        if is_locked { Ok(Self(file)) } else { Err(TryLockError::WouldBlock) }
    }
}

impl Drop for Locked {
    fn drop(&mut self) {
        // Closing it would do too, but the system may act on that only later.
        let _ = raw::unlock_byte(&self.0, LOCKED_BYTE);
    }
}

impl LockedFolder {
    pub fn new(folder: &Arc<File>) -> Result<Self, TryLockError> {
        let Id { device, inode } = sys::stat(folder).map_err(TryLockError::Error)?.id;
        let made = raw::Mutex::create_new(&format!(r"Global\rootbound-{device:x}-{inode:x}"));
        Ok(Self { _object: made.map_err(TryLockError::Error)?.ok_or(TryLockError::WouldBlock)?, inode })
    }

    pub fn keeps_out_other_processes(&self) -> bool {
        true
    }

    pub fn inode(&self) -> io::Result<u64> {
        Ok(self.inode)
    }

    pub fn note_store(&self) -> NoteStore<'_> {
        NoteStore::Nowhere
    }
}
