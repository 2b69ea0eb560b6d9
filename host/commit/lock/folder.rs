//! The lock on one folder.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use super::tally::Tally;
use crate::commit::lock_file::{self, NoteStore};
use crate::commit::names::LOCK;
use crate::commit::root::RootFolder;
use crate::commit::sharing::Sharing;
use crate::sys::{self, Disk, Id};

/// `flock` on the folder, for this machine, and on its lock file if it has one, for all machines.
/// The system frees both if the holder is killed. A root that cannot be locked itself has the lock file alone.
pub struct FolderLock {
    // The file is let go first, so that the next in line here does not find it taken.
    file: Option<Locked>,
    folder: Locked,
    _claim: Option<Claim>,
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

struct Locked(File);

/// Keeps this process's other calls out of a folder that cannot be locked. The lock file does not, since the SMB client
/// of macOS grants a lock again to the process that holds it.
struct Claim(Id);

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
        let folder = sys::open_folder(parent, name).map_err(TryLockError::Error)?;
        let (lock_file, _claim) = match lock_file::try_lock_folder(&folder)? {
            true => (lock_file, None),
            false => (if_alone, Some(Claim::new(&folder)?)),
        };
        let folder = Locked(folder);
        match lock_the_file(&folder.0, disk, lock_file) {
            Ok(Some((file, note))) => Ok(Self { file: Some(file), folder, _claim, note }),
            Err(TryLockError::WouldBlock) => Err(TryLockError::WouldBlock),
            Err(error) if lock_file == LockFile::Required => Err(error),
            Ok(None) | Err(_) => {
                Ok(Self { file: None, note: NoteStore::Attribute(&folder.0).read(), folder, _claim })
            }
        }
    }

    /// Wipes the last holder's tally, in case this one never finishes, and returns it if it is still good.
    pub fn take_tally(&self) -> Option<Tally> {
        if self.note.is_empty() {
            return None;
        }
        self.note_store().write("").ok()?;
        Tally::parse(&self.note, sys::stat(&self.folder.0).ok()?.id.inode)
    }

    pub fn write_down(&self, tally: &Tally) {
        // Without it, the next holder counts for itself.
        let _ =
            sys::stat(&self.folder.0).and_then(|stat| self.note_store().write(&tally.note(stat.id.inode)));
    }

    fn note_store(&self) -> NoteStore<'_> {
        match &self.file {
            Some(file) => NoteStore::Content(&file.0),
            None => NoteStore::Attribute(&self.folder.0),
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
    let locked = Locked::new(file)?;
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

impl Locked {
    fn new(file: File) -> Attempt<Self> {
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

impl Claim {
    fn new(folder: &File) -> Attempt<Self> {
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
