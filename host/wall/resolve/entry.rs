//! What the resolver hands out. The fields are private to it, so holding one of these proves that
//! the runtime confined its path and that no deny pattern or guard hides it.

use std::fs::File;
use std::sync::Arc;

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::place::{Place, Tracked};
use crate::wall::fault::Result;
use crate::wall::names::Purpose;
use crate::wall::sys::{self, Id, Stat};

/// One name in an open folder, whether or not anything has it.
pub struct Entry {
    pub(super) dir: Dir,
    pub(super) name: String,
    pub(super) stat: Option<Stat>,
    pub(super) place: Place,
    pub(super) role: Role,
    pub(super) wants_folder: bool,
    pub(super) aliases: Vec<Place>,
}

/// Whose an entry is.
#[derive(Clone, PartialEq, Eq)]
pub enum Role {
    /// It is the user's, or will be.
    Ordinary,
    /// It is a temporary file or folder of this call.
    Temporary,
    /// It lies in this call's temporary folder `id`, at the path `inner`.
    InTemporary { id: Id, inner: String },
    /// Its name is reserved. If another call has it, it does not exist as far as the guest can tell.
    /// `is_ours` says that Rootbound's own tools give out exactly this name.
    Reserved { purpose: Purpose, is_ours: bool },
}

/// What a guest's descriptor stands for.
#[derive(Clone)]
pub enum Handle {
    Folder(Folder),
    File(OpenFile),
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
    pub(super) is_open_for_writing: bool,
    pub(super) opened_size: u64,
}

impl Entry {
    pub fn folder(&self) -> &Arc<File> {
        &self.dir.dir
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

    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Its true place, and the other paths by which the guest came here, through links.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        [&self.place].into_iter().chain(&self.aliases)
    }

    /// What would be lost here if `other` were renamed to this name.
    pub fn replaced_by(&self, other: &Self) -> Option<&Stat> {
        self.stat().filter(|stat| other.stat.is_none_or(|other| other.id != stat.id))
    }

    pub fn role(&self) -> &Role {
        &self.role
    }

    /// Whether the path ended in a slash.
    pub fn wants_folder(&self) -> bool {
        self.wants_folder
    }

    pub fn is_in_writable_preopen(&self) -> bool {
        !self.dir.perms.write_not_permitted()
    }
}

impl Handle {
    pub fn file(&self) -> &Arc<File> {
        match self {
            Self::Folder(folder) => folder.file(),
            Self::File(open) => open.file(),
        }
    }

    pub fn place(&self) -> Result<Place> {
        match self {
            Self::Folder(folder) => folder.place(),
            Self::File(open) => open.place(),
        }
    }

    /// The other paths by which it was opened, through links.
    pub fn aliases(&self) -> &[Place] {
        match self {
            Self::Folder(folder) => &folder.aliases,
            Self::File(open) => &open.aliases,
        }
    }

    pub fn stat(&self) -> Result<Stat> {
        Ok(sys::stat(self.file())?)
    }

    pub fn is_in_writable_preopen(&self) -> bool {
        match self {
            Self::Folder(folder) => !folder.dir.perms.write_not_permitted(),
            Self::File(open) => open.is_in_writable_preopen,
        }
    }

    pub fn is_open_for_writing(&self) -> bool {
        matches!(self, Self::File(open) if open.is_open_for_writing)
    }
}

impl Folder {
    pub fn file(&self) -> &Arc<File> {
        &self.dir.dir
    }

    pub fn place(&self) -> Result<Place> {
        self.place.get()
    }
}

impl OpenFile {
    pub fn file(&self) -> &Arc<File> {
        &self.file
    }

    pub fn place(&self) -> Result<Place> {
        self.place.get()
    }

    pub fn opened_size(&self) -> u64 {
        self.opened_size
    }

    pub fn is_in_writable_preopen(&self) -> bool {
        self.is_in_writable_preopen
    }

    pub fn require_writable(&self) -> Result<()> {
        match (self.is_in_writable_preopen, self.is_open_for_writing) {
            (false, _) => Err(ErrorCode::NotPermitted.into()),
            (true, false) => Err(ErrorCode::BadDescriptor.into()),
            (true, true) => Ok(()),
        }
    }
}
