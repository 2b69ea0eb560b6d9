//! Enough of a file or tree to tell whether someone has changed it.

use std::io;

use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::names;
use super::place::Place;
use crate::sys::{self, Flow, Kind, Stat, Time, Unreadable};

/// It holds nothing that a rename changes.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Version {
    pub kind: Kind,
    /// For a folder, the size of all files in it.
    pub size: u64,
    pub modified: Time,
    inode: u64,
    mode: u32,
    /// For a folder, the sum of a hash for each entry in it, at any depth.
    tree: u64,
}

impl Version {
    /// A folder counts as empty until its entries are [added](Self::add).
    pub fn of(stat: &Stat) -> Self {
        let size = if stat.kind == Kind::File { stat.size } else { 0 };
        Self {
            kind: stat.kind,
            size,
            modified: stat.modified,
            inode: stat.id.inode,
            mode: stat.mode,
            tree: 0,
        }
    }

    /// What is at `place` now, with all that it holds.
    pub fn at(folders: &mut Folders, place: &Place) -> io::Result<Option<Self>> {
        let Some(mut version) = folders.stat(place)?.as_ref().map(Self::of) else { return Ok(None) };
        if version.kind == Kind::Folder {
            sys::walk::<io::Error>(&folders.open(place)?, Unreadable::Fail, |found| {
                if found.is_done || names::is_ours(&found.name.to_string_lossy()) {
                    return Ok(Flow::Skip);
                }
                version.add(found.path, found.stat);
                Ok(Flow::Go)
            })?;
        }
        Ok(Some(version))
    }

    /// Adds what this folder holds at `path`.
    pub fn add(&mut self, path: &str, stat: &Stat) {
        let mut hasher = crc32fast::Hasher::new();
        hasher.update(path.as_bytes());
        // A folder's time changes with temporary files too.
        if stat.kind != Kind::Folder {
            hasher.update(&stat.size.to_le_bytes());
            hasher.update(&stat.modified.seconds.to_le_bytes());
            hasher.update(&stat.modified.nanoseconds.to_le_bytes());
        }
        self.tree = self.tree.wrapping_add(u64::from(hasher.finalize()) + 1);
        self.size = self.size.saturating_add(Self::of(stat).size);
    }

    pub fn is_empty_folder(&self) -> bool {
        self.kind == Kind::Folder && self.tree == 0
    }

    /// Whether nothing but the mode can differ.
    pub fn has_content_of(&self, other: &Self) -> bool {
        *self == Self { mode: self.mode, ..*other }
    }

    /// Whether `stat` is of this very file or folder, changed or not.
    pub fn is_identity_of(&self, stat: &Stat) -> bool {
        (self.kind, self.inode) == (stat.kind, stat.id.inode)
    }

    /// Like [`Self::is_identity_of`], for a file that has been renamed. Some disks then give it another inode.
    pub fn may_be(&self, stat: &Stat) -> bool {
        self.is_identity_of(stat) || (self.size, self.modified) == (Self::of(stat).size, stat.modified)
    }

    /// Whether `stat` is of this version, as far as that shows without a look into a folder.
    pub fn fits(&self, stat: &Stat) -> bool {
        if self.kind == Kind::Folder { self.is_identity_of(stat) } else { *self == Self::of(stat) }
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        let facts = |version: &Self| {
            let modified = (version.kind != Kind::Folder).then_some(version.modified);
            (version.kind, version.inode, version.size, version.mode, version.tree, modified)
        };
        facts(self) == facts(other)
    }
}
