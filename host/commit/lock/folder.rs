//! The lock on one folder.

use std::fs::{File, TryLockError};
use std::io;
use std::sync::Arc;

use super::tally::Tally;
use crate::commit::lock_file::{self, NoteStore};
use crate::commit::locked::{Locked, LockedFolder};
use crate::commit::names::LOCK;
use crate::commit::root::RootFolder;
use crate::commit::sharing::Sharing;
use crate::sys::{self, Disk};

/// `flock` on the folder, for this machine, and on its lock file if it has one, for all machines.
/// The system frees both if the holder is killed. A root that cannot be locked itself has the lock file alone.
pub struct FolderLock {
    // The file is let go first, so that the next in line here does not find it taken.
    file: Option<Locked>,
    folder: LockedFolder,
    /// What the last holder wrote down.
    note: String,
}

/// It fails with `WouldBlock` while another holds the lock.
pub type Attempt<T> = Result<T, TryLockError>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum LockFile {
    Required,
    /// It is made if it can be.
    Wanted,
    IfThere,
}

impl FolderLock {
    pub fn of_root(root: &RootFolder, keeps_tally: bool) -> Attempt<Self> {
        let lock_file = match root.sharing() {
            Sharing::ByLockFile => LockFile::Required,
            Sharing::Obstructed(_) => LockFile::Wanted,
            _ if keeps_tally && !lock_file::has_attributes(&root.file) => LockFile::Wanted,
            _ => LockFile::IfThere,
        };
        Self::take(&root.file, ".", root.caches(), lock_file, LockFile::Required)
    }

    /// For a folder in a root, which may be the root of another grant. The top of a shared disk gets a lock file.
    pub fn of_inner(parent: &File, name: &str, disk: Disk, is_top_of_disk: bool) -> Attempt<Self> {
        let is_shared = is_top_of_disk && disk != Disk::Local;
        let lock_file = if is_shared { LockFile::Wanted } else { LockFile::IfThere };
        Self::take(parent, name, disk, lock_file, lock_file)
    }

    /// `if_alone` stands for `lock_file` where the folder itself cannot be locked.
    fn take(parent: &File, name: &str, disk: Disk, lock_file: LockFile, if_alone: LockFile) -> Attempt<Self> {
        // A lock belongs to one opening of the folder, so each call needs its own.
        let opened = Arc::new(sys::open_folder(parent, name).map_err(TryLockError::Error)?);
        let folder = LockedFolder::new(&opened)?;
        let lock_file = if folder.keeps_out_other_processes() { lock_file } else { if_alone };
        match lock_the_file(&opened, disk, lock_file) {
            Ok(Some((file, note))) => Ok(Self { file: Some(file), folder, note }),
            Err(TryLockError::WouldBlock) => Err(TryLockError::WouldBlock),
            Err(error) if lock_file == LockFile::Required => Err(error),
            Ok(None) | Err(_) => Ok(Self { file: None, note: folder.note_store().read(), folder }),
        }
    }

    /// Wipes the last holder's tally, in case this one never finishes, and returns it if it is still good.
    pub fn take_tally(&self) -> Option<Tally> {
        if self.note.is_empty() {
            return None;
        }
        self.note_store().write("").ok()?;
        Tally::parse(&self.note, self.folder.inode().ok()?)
    }

    pub fn write_down(&self, tally: &Tally) {
        // Without it, the next holder counts for itself.
        let _ = self.folder.inode().and_then(|inode| self.note_store().write(&tally.note(inode)));
    }

    fn note_store(&self) -> NoteStore<'_> {
        match &self.file {
            Some(file) => NoteStore::Content(&file.0),
            None => self.folder.note_store(),
        }
    }
}

/// Also returns the note in the file.
fn lock_the_file(folder: &File, disk: Disk, lock_file: LockFile) -> Attempt<Option<(Locked, String)>> {
    disk.refresh(folder, LOCK);
    let opened = match lock_file {
        LockFile::IfThere => lock_file::open(folder, LOCK),
        LockFile::Required | LockFile::Wanted => lock_file::open_or_make(folder, LOCK).map(Some),
    };
    let Some(file) = opened.map_err(TryLockError::Error)? else { return Ok(None) };
    let locked = Locked::new(file.into())?;
    disk.refresh(folder, LOCK);
    let note = read_note(folder, &locked.0).map_err(TryLockError::Error)?;
    Ok(Some((locked, note.ok_or(TryLockError::WouldBlock)?)))
}

/// Returns `None` if the last holder has removed the file. Opening it again also drops its cached content.
fn read_note(folder: &File, locked: &File) -> io::Result<Option<String>> {
    let Some(current) = lock_file::open(folder, LOCK)? else { return Ok(None) };
    let is_the_same = sys::stat(&current)?.id == sys::stat(locked)?.id;
    Ok(is_the_same.then(|| NoteStore::Content(&current).read()))
}
