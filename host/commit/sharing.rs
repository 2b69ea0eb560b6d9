//! Whether the writers on other machines can take turns with this one's in a folder.

use std::fs::{File, TryLockError};

use super::lock_file;
use super::names::LOCK;
use crate::sys::{self, Disk};

#[derive(Clone, PartialEq, Eq)]
pub enum Sharing {
    /// Only this machine writes here, as far as is known.
    Alone,
    /// Machines take turns by a lock on a file, because Linux never shares the lock on a folder.
    ByLockFile,
    /// The grant only reads, and no writer had made the lock file when it was opened.
    NoWriterYet,
    /// The lock file could not be opened, for the reason given. That may pass, so each write tries again.
    Obstructed(String),
    /// Other machines may write here, and no lock keeps them out. The text says why.
    Unguarded(String),
}

/// What the caller is going to do in the folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Reading,
    Writing,
    /// It only asks what a writer would find, and leaves no lock file behind.
    Trial,
}

impl Sharing {
    pub fn of(folder: &File, disk: Disk, usage: Use) -> Self {
        if disk == Disk::Local || disk.is_local_fuse(folder) {
            return Self::Alone;
        }
        let had_lock_file = has_lock_file(folder, disk);
        if usage == Use::Reading {
            return if had_lock_file { Self::ByLockFile } else { Self::NoWriterYet };
        }
        let file = match lock_file::open_or_make(folder, LOCK) {
            Ok(file) => file,
            Err(error) => return Self::Obstructed(format!("{LOCK} cannot be written there: {error}")),
        };
        let why_not = match file.try_lock() {
            Ok(()) => disk.why_unshared(&file),
            Err(TryLockError::Error(error)) => Some(format!("no file can be locked there: {error}")),
            // A writer is using it.
            Err(TryLockError::WouldBlock) => return Self::ByLockFile,
        };
        if !had_lock_file && (why_not.is_some() || usage == Use::Trial) {
            lock_file::remove_held(folder, LOCK);
        }
        // Closing it frees nothing while a child that another thread is starting has it open.
        let _ = file.unlock();
        why_not.map_or(Self::ByLockFile, Self::Unguarded)
    }
}

pub fn has_lock_file(folder: &File, disk: Disk) -> bool {
    disk.refresh(folder, LOCK);
    sys::stat_at(folder, LOCK).is_ok_and(|stat| stat.is_some())
}
