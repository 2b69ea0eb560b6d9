//! From a true place to its open folder.
//!
//! The wall hands over the folders that wasmtime-wasi has opened. A transaction can have too many to hold, so one
//! that has been closed is opened again from its root, name by name and through no link.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::sync::Arc;

use super::place::Place;
use super::root::RootFolder;
use crate::sys::{self, Disk, Kind, Stat};

const MAX_OPEN: usize = 32;

pub struct Folders {
    pub(super) roots: Vec<Arc<RootFolder>>,
    open: VecDeque<Open>,
}

#[derive(Clone)]
pub struct Open {
    place: Place,
    pub file: Arc<File>,
    pub disk: Disk,
}

impl Folders {
    pub fn new(roots: Vec<Arc<RootFolder>>) -> Self {
        Self { roots, open: VecDeque::new() }
    }

    /// Says that `file` is the folder at `place`.
    pub fn insert(&mut self, place: Place, file: &Arc<File>) {
        if !place.path.is_empty() && !self.open.iter().any(|open| open.place == place) {
            self.open.truncate(MAX_OPEN - 1);
            self.open.push_front(Open { place, file: file.clone(), disk: Disk::of(file) });
        }
    }

    /// The folder that holds `place`, and its name there.
    pub fn holding<'p>(&mut self, place: &'p Place) -> io::Result<(Open, &'p str)> {
        Ok((self.at(&place.parent())?, if place.path.is_empty() { "." } else { place.name() }))
    }

    pub(super) fn at(&mut self, place: &Place) -> io::Result<Open> {
        let root = &self.roots[place.root];
        if place.path.is_empty() {
            return Ok(Open { place: place.clone(), file: root.file.clone(), disk: root.disk });
        }
        if let Some(open) = self.open.iter().find(|open| open.place == *place) {
            return Ok(open.clone());
        }
        let mut above = root.file.clone();
        for name in place.parent().path.split('/').filter(|name| !name.is_empty()) {
            above = sys::open_to_pass(&above, name)?.into();
        }
        self.insert(place.clone(), &sys::open_folder(&above, place.name())?.into());
        Ok(self.open[0].clone())
    }

    /// What is at `place`, whichever machine changed it last.
    pub fn stat(&mut self, place: &Place) -> io::Result<Option<Stat>> {
        match self.holding(place) {
            Ok((folder, name)) => {
                folder.disk.refresh(&folder.file, name);
                sys::stat_at(&folder.file, name)
            }
            Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    /// Opens a regular file or a folder for reading. Merely opening a device can act on it.
    pub fn open(&mut self, place: &Place) -> io::Result<File> {
        let stat = self.stat(place)?.ok_or(io::ErrorKind::NotFound)?;
        if !matches!(stat.kind, Kind::File | Kind::Folder) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let (folder, name) = self.holding(place)?;
        sys::open_file(&folder.file, name)
    }

    /// For a place that is about to be renamed or removed.
    pub(super) fn release(&mut self, place: &Place) {
        if sys::OPEN_FILES_BLOCK_RENAMES {
            self.forget(place);
        }
    }

    /// For a place that has been renamed.
    pub(super) fn forget(&mut self, place: &Place) {
        let place = place.folded();
        self.open.retain(|open| open.place.folded().below(&place).is_none());
    }
}
