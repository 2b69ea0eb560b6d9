//! What the resolver hands out. The fields are private to it, so holding one of these proves that
//! the runtime confined its path and that no deny pattern or guard hides it.

use std::fs::File;
use std::sync::Arc;

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::tracked::Tracked;
use crate::commit::Place;
use crate::sys::{self, Stat};
use crate::wall::fault::Result;

/// One name in an open folder, whether or not anything has it.
#[derive(Clone)]
pub struct Entry {
    pub(super) dir: Dir,
    pub(super) name: String,
    pub(super) stat: Option<Stat>,
    pub(super) place: Place,
    /// How many folders that are yet to be made lie between `dir` and the name.
    pub(super) missing_folders: usize,
    pub(super) wants_folder: bool,
    pub(super) aliases: Vec<Place>,
}

#[derive(Clone)]
pub struct Folder {
    pub(super) dir: Dir,
    pub(super) place: Tracked,
    pub(super) aliases: Vec<Place>,
}

#[derive(Clone)]
pub struct OpenFile {
    pub(super) file: Arc<File>,
    pub(super) place: Tracked,
    pub(super) aliases: Vec<Place>,
    pub(super) is_in_writable_preopen: bool,
    pub(super) opened_size: u64,
}

impl Entry {
    /// The open folder that it is in, or else the nearest one above that.
    pub fn folder(&self) -> &Arc<File> {
        &self.dir.dir
    }

    /// Where [`Self::folder`] is.
    pub fn folder_place(&self) -> Place {
        let mut place = self.place.clone();
        (0..self.missing_folders + usize::from(self.name != ".")).for_each(|_| place.pop());
        place
    }

    /// The name is never `..` and holds no slash. `.` stands for the folder itself.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn stat(&self) -> Option<&Stat> {
        self.stat.as_ref()
    }

    pub fn existing(&self) -> Result<&Stat> {
        self.stat().ok_or(ErrorCode::NoEntry.into())
    }

    /// The stat of an entry that is named by its own name, and not as `.` or `..`.
    pub fn own_stat(&self) -> Result<&Stat> {
        if self.name == "." { Err(ErrorCode::Invalid.into()) } else { self.existing() }
    }

    /// The same name, once what has it is gone.
    pub fn as_free(&self) -> Self {
        Self { stat: None, ..self.clone() }
    }

    /// Whether its folder has it under just this spelling.
    pub fn is_listed(&self) -> Result<bool> {
        Ok(sys::names(self.folder())?.flatten().any(|(name, _)| name.to_bytes() == self.name.as_bytes()))
    }

    pub fn add_aliases(&mut self, aliases: &[Place]) {
        self.aliases.extend_from_slice(aliases);
    }

    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Its true place, and the other paths by which the guest came here, through links.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        [&self.place].into_iter().chain(&self.aliases)
    }

    /// Whether the path ended in a slash.
    pub fn wants_folder(&self) -> bool {
        self.wants_folder
    }

    pub fn is_in_writable_preopen(&self) -> bool {
        !self.dir.perms.write_not_permitted()
    }
}

impl Folder {
    pub fn file(&self) -> &Arc<File> {
        &self.dir.dir
    }

    pub fn place(&self) -> Result<Place> {
        self.place.get()
    }

    /// The other paths by which it was opened, through links.
    pub fn aliases(&self) -> &[Place] {
        &self.aliases
    }

    pub fn is_in_writable_preopen(&self) -> bool {
        !self.dir.perms.write_not_permitted()
    }
}

impl OpenFile {
    pub fn file(&self) -> &Arc<File> {
        &self.file
    }

    pub fn place(&self) -> Result<Place> {
        self.place.get()
    }

    pub fn aliases(&self) -> &[Place] {
        &self.aliases
    }

    pub fn opened_size(&self) -> u64 {
        self.opened_size
    }

    pub fn is_in_writable_preopen(&self) -> bool {
        self.is_in_writable_preopen
    }
}
