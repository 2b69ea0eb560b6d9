//! What the write lock keeps in a root: its file, and a short note for the next holder. This is a private module of
//! `commit`.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;

use rustix::fs::XattrFlags;
use rustix::io::Errno;

use super::attributes::{set_mode, set_owner};
use super::change::{create_private_file, open_for_writing, remove};
use crate::sys::{Kind, is_unsupported, stat};

const NOTE_ATTRIBUTE: &str = "user.rootbound.tally";
/// Every note has this length, so that one write replaces the last.
const NOTE_LENGTH: usize = 60;

/// Where a note is kept.
#[derive(Clone, Copy)]
pub enum NoteStore<'a> {
    /// In a lock file.
    Content(&'a File),
    /// In an extended attribute of a folder.
    Attribute(&'a File),
}

/// Returns false where folders cannot be locked. macOS gives EISDIR on an SMB share.
pub fn try_lock_folder(folder: &File) -> Result<bool, TryLockError> {
    let is_impossible = |errno| errno == Errno::ISDIR || is_unsupported(errno);
    match folder.try_lock() {
        Err(TryLockError::Error(error)) if Errno::from_io_error(&error).is_some_and(is_impossible) => {
            Ok(false)
        }
        locked => locked.map(|()| true),
    }
}

/// NFS grants an exclusive lock only on a file that is open for writing.
pub fn open(folder: &File, name: &str) -> io::Result<Option<File>> {
    let file = match open_for_writing(folder, name) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    let stat = stat(&file)?;
    if stat.kind != Kind::File || stat.links > 1 {
        return Err(io::Error::other(format!("{name} is not a plain file")));
    }
    Ok(Some(file))
}

/// Whoever may write the folder may then take the lock, whichever user came first.
pub fn open_or_make(folder: &File, name: &str) -> io::Result<File> {
    if let Some(file) = open(folder, name)? {
        return Ok(file);
    }
    let made = match create_private_file(folder, name) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return open(folder, name)?.ok_or(error),
        made => made?,
    };
    let above = stat(folder)?;
    // Only root may give a file away, and some disks have no modes.
    let _ = set_owner(&made, above.owner, above.group)
        .or_else(|_| set_owner(&made, stat(&made)?.owner, above.group));
    let writers = above.mode & 0o222;
    let _ = set_mode(&made, 0o600 | writers | writers << 1);
    Ok(made)
}

/// The caller holds the lock on it, so whoever waits for it finds it gone and makes another.
pub fn remove_held(folder: &File, name: &str) {
    // If it stays, it is hidden and does no harm.
    let _ = remove(folder, name, Kind::File);
}

pub fn has_attributes(folder: &File) -> bool {
    let asked = rustix::fs::fgetxattr(folder, NOTE_ATTRIBUTE, &mut [0_u8; 0]);
    !asked.is_err_and(is_unsupported)
}

impl NoteStore<'_> {
    /// It is empty if there is no note, or if that cannot be read.
    pub fn read(self) -> String {
        let mut note = [0; NOTE_LENGTH];
        let length = match self {
            Self::Content(file) => file.read_at(&mut note, 0).ok(),
            Self::Attribute(folder) => rustix::fs::fgetxattr(folder, NOTE_ATTRIBUTE, &mut note).ok(),
        };
        String::from_utf8_lossy(&note[..length.unwrap_or(0)]).trim_end().into()
    }

    pub fn write(self, note: &str) -> io::Result<()> {
        let note = format!("{note:NOTE_LENGTH$}");
        match self {
            Self::Content(file) => file.write_all_at(note.as_bytes(), 0),
            Self::Attribute(folder) => {
                Ok(rustix::fs::fsetxattr(folder, NOTE_ATTRIBUTE, note.as_bytes(), XattrFlags::empty())?)
            }
        }
    }
}
