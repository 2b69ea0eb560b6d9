//! What the write lock keeps in a root: its file, and a short note for the next holder. This is a private module of
//! `commit`.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::fs::FileExt;

use windows_sys::Win32::Storage::FileSystem::FILE_ATTRIBUTE_HIDDEN;

use super::attributes::set_mode;
use super::change::{create_file, open_for_writing, remove, write_at};
use crate::sys::{ATTRIBUTES_SHIFT, Kind, stat};

/// Every note has this length, so that one write replaces the last.
pub const NOTE_LENGTH: usize = 60;

/// Where a note is kept.
#[derive(Clone, Copy)]
pub enum NoteStore<'a> {
    /// In a lock file.
    Content(&'a File),
    Nowhere,
}

pub fn open(folder: &File, name: &str) -> io::Result<Option<File>> {
    let file = match open_for_writing(folder, name) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened?,
    };
    if stat(&file)?.links > 1 {
        return Err(io::Error::other(format!("{name} is not a plain file")));
    }
    Ok(Some(file))
}

/// The file inherits its access list, so whoever may write the folder may take the lock.
pub fn open_or_make(folder: &File, name: &str) -> io::Result<File> {
    if let Some(file) = open(folder, name)? {
        return Ok(file);
    }
    let made = match create_file(folder, name, 0o666) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => return open(folder, name)?.ok_or(error),
        made => made?,
    };
    // A visible file serves as well.
    let _ = set_mode(&made, 0o666 | FILE_ATTRIBUTE_HIDDEN << ATTRIBUTES_SHIFT);
    Ok(made)
}

/// The caller holds the lock on it, so whoever waits for it finds it gone and makes another.
pub fn remove_held(folder: &File, name: &str) {
    // If it stays, it is hidden and does no harm.
    let _ = remove(folder, name, Kind::File);
}

/// A folder could keep the note only in a stream, and none is made.
pub fn has_attributes(_folder: &File) -> bool {
    false
}

impl NoteStore<'_> {
    /// It is empty if there is no note, or if that cannot be read.
    pub fn read(self) -> String {
        let Self::Content(file) = self else { return String::new() };
        let mut note = [0; NOTE_LENGTH];
        let length = file.seek_read(&mut note, 0).unwrap_or(0);
        String::from_utf8_lossy(&note[..length]).trim_end().into()
    }

    pub fn write(self, note: &str) -> io::Result<()> {
        let Self::Content(file) = self else { return Err(ErrorKind::Unsupported.into()) };
        write_at(file, format!("{note:NOTE_LENGTH$}").as_bytes(), 0)
    }
}
