//! The mode of a copy, which is never open to more people than its source is.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::sync::Arc;

use crate::wall::names::Purpose;
use crate::wall::resolve::Place;
use crate::wall::sys::{self, Kind, Stat};

const MAX_SOURCES: usize = 16;
const SETGID: u32 = 0o2000;
const READ_BY_GROUP_OR_OTHERS: u32 = 0o044;

/// What the call has lately opened for reading, newest first. A copy's name says which is its source.
#[derive(Default)]
pub struct Sources(VecDeque<(Source, Place)>);

#[derive(Clone)]
pub struct Source {
    inode: u64,
    kind: Kind,
    mode: u32,
    /// The group that the mode's group bits are for. With an access list, there is none.
    group: Option<u32>,
    pub(super) size: u64,
    pub folder: Option<Arc<File>>,
}

impl Sources {
    pub fn note(&mut self, file: &Arc<File>, place: &Place) -> io::Result<()> {
        self.0.truncate(MAX_SOURCES - 1);
        self.0.push_front((Source::new(file)?, place.clone()));
        Ok(())
    }

    /// The source of a temporary file or folder, if it is a copy.
    pub fn of(&self, purpose: Purpose, kind: Kind) -> Option<Source> {
        let is_copy = matches!(purpose, Purpose::Copy { .. });
        let named = self.named_by(purpose, kind).map(|(source, _)| source.clone());
        named.or_else(|| is_copy.then(|| Source::private(kind)))
    }

    /// The source that a copy's name gives, and where that was opened.
    pub fn named_by(&self, purpose: Purpose, kind: Kind) -> Option<&(Source, Place)> {
        let Purpose::Copy { source: inode, .. } = purpose else { return None };
        self.0.iter().find(|(source, _)| source.inode == inode && source.kind == kind)
    }
}

impl Source {
    pub fn new(file: &Arc<File>) -> io::Result<Self> {
        let stat = sys::stat(file)?;
        Ok(Self {
            inode: stat.id.inode,
            kind: stat.kind,
            mode: stat.mode,
            group: (!sys::has_access_list(file)).then_some(stat.group),
            size: stat.size,
            folder: (stat.kind == Kind::Folder).then(|| file.clone()),
        })
    }

    /// This stands for a source that is not known.
    fn private(kind: Kind) -> Self {
        Self { inode: 0, kind, mode: 0o600, group: None, size: 0, folder: None }
    }

    /// The source of what a copy of this folder holds at the path `inner`.
    pub fn below(&self, inner: &str, kind: Kind) -> Self {
        let find = || {
            let mut found = self.folder.clone()?;
            for name in inner.split('/') {
                // Merely opening a device can act on it.
                sys::stat_at(&found, name)
                    .ok()?
                    .filter(|stat| matches!(stat.kind, Kind::File | Kind::Folder))?;
                found = sys::open_file(&found, name).ok()?.into();
            }
            Self::new(&found).ok().filter(|source| source.kind == kind)
        };
        find().unwrap_or_else(|| Self::private(kind))
    }

    /// Whether people could read `file` who cannot read this.
    pub fn is_more_private_than(&self, file: &Stat) -> bool {
        file.mode & !self.mode_for(file) & READ_BY_GROUP_OR_OTHERS != 0
    }

    pub fn mode_for(&self, copy: &Stat) -> u32 {
        let mut mode = self.mode & 0o777;
        if self.group != Some(copy.group) {
            // To the source, the members of the copy's group are just others.
            let others = mode & 0o007;
            mode &= 0o707 | others << 3;
        }
        if copy.kind == Kind::Folder {
            // A folder must stay fillable, and keeps a setgid bit that it inherited.
            mode |= 0o700 | (copy.mode & SETGID);
        }
        mode
    }
}
