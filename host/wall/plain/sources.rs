//! What a call has read. WASI does not say what a write is based on, so any of it may be.

use std::collections::HashMap;
use std::fs::File;
use std::io;

use crate::commit::Place;
use crate::sys::{self, Permissions, Stat};
use crate::wall::resolve::Entry;
use crate::wall::step::Expected;

pub struct Sources {
    /// Each file as it was when the call first opened it, or last wrote it.
    versions: HashMap<Place, Expected>,
    /// Who could read all of those files, and all folders that were listed.
    files: Permissions,
    pub folders: Permissions,
}

impl Default for Sources {
    fn default() -> Self {
        Self { versions: HashMap::new(), files: Permissions::OPEN, folders: Permissions::OPEN }
    }
}

impl Sources {
    pub fn note_file(&mut self, place: &Place, file: &File, stat: &Stat) {
        self.versions.entry(place.clone()).or_insert(Expected::of(Some(stat)));
        self.files = self.files.narrowed_by(Permissions::of(file, stat));
    }

    /// All that a call makes is in a root, so a root's own mode needs no repeating.
    pub fn note_folder(&mut self, place: &Place, folder: &File) -> io::Result<()> {
        if !place.path.is_empty() {
            self.folders = self.folders.narrowed_by(Permissions::of(folder, &sys::stat(folder)?));
        }
        Ok(())
    }

    /// For a place that the call has changed.
    pub fn forget(&mut self, place: &Place) {
        if let Some(version) = self.versions.get_mut(place) {
            *version = Expected::Anything;
        }
    }

    pub fn expected(&self, entry: &Entry) -> Expected {
        self.versions
            .get(entry.place())
            .copied()
            .filter(|_| entry.stat().is_some())
            .unwrap_or(Expected::Anything)
    }

    /// Who may read what the call writes at `place`. An edit of a file leaves that as it is.
    pub fn widest(&self, place: &Place) -> Permissions {
        if self.versions.contains_key(place) { Permissions::OPEN } else { self.files }
    }
}
