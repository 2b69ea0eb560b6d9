//! A walk through a tree of any depth. It goes by open folders, so no rename or link can lead it
//! elsewhere, which a library that walks by paths could not promise.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io;

use super::{Disk, Id, Kind, Stat, names, open_folder, stat, stat_at};

/// The folders further up are closed, and opened again on the way back.
const MAX_OPEN: usize = 32;

pub struct Found<'a> {
    pub folder: &'a File,
    pub name: &'a CStr,
    /// The path from where the walk began.
    pub path: &'a str,
    pub stat: &'a Stat,
    /// A folder is found twice: before what it holds, and then again with this set.
    pub is_done: bool,
}

#[derive(PartialEq, Eq)]
pub enum Flow {
    Go,
    /// The walk goes on, but not into this folder.
    Skip,
}

/// What a walk does about a folder that it cannot read, such as `lost+found`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unreadable {
    Skip,
    Fail,
}

struct Level {
    folder: Option<File>,
    name: CString,
    stat: Stat,
    unvisited: Vec<CString>,
    /// The length of this folder's own path.
    path_length: usize,
}

pub fn walk<E: From<io::Error>>(
    top: &File,
    unreadable: Unreadable,
    mut visit: impl FnMut(Found<'_>) -> Result<Flow, E>,
) -> Result<(), E> {
    let mut levels = vec![Level::open(top, c".".into(), 0)?];
    let mut path = String::new();
    let disk = Disk::of(top);
    while let Some(level) = levels.last_mut() {
        path.truncate(level.path_length);
        let Some(name) = level.unvisited.pop() else {
            let Some(done) = levels.pop() else { break };
            let Some(parent) = levels.last_mut() else { break };
            parent.reopen(&done)?;
            let Level { name, stat, .. } = done;
            visit(Found { folder: parent.folder()?, name: &name, path: &path, stat: &stat, is_done: true })?;
            continue;
        };
        let folder = level.folder()?;
        disk.refresh(folder, &*name);
        let Some(stat) = unreadable.allow(stat_at(folder, &name))?.flatten() else { continue };
        if !path.is_empty() {
            path.push('/');
        }
        path.push_str(&name.to_string_lossy());
        let flow = visit(Found { folder, name: &name, path: &path, stat: &stat, is_done: false })?;
        if stat.kind != Kind::Folder || flow == Flow::Skip {
            continue;
        }
        let inner = unreadable.allow(Level::open(folder, name, path.len()))?;
        levels.extend(inner);
        if let Some(far) = levels.len().checked_sub(MAX_OPEN) {
            levels[far].folder = None;
        }
    }
    Ok(())
}

impl Unreadable {
    fn allow<T>(self, result: io::Result<T>) -> io::Result<Option<T>> {
        use io::ErrorKind::{NotFound, PermissionDenied};
        match result {
            Ok(value) => Ok(Some(value)),
            Err(error) if self == Self::Skip && matches!(error.kind(), PermissionDenied | NotFound) => {
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

impl Level {
    fn open(parent: &File, name: CString, path_length: usize) -> io::Result<Self> {
        let folder = open_folder(parent, &name)?;
        let unvisited = names(&folder)?.map(|entry| Ok(entry?.0)).collect::<io::Result<_>>()?;
        Ok(Self { stat: stat(&folder)?, folder: Some(folder), name, unvisited, path_length })
    }

    fn folder(&self) -> io::Result<&File> {
        self.folder.as_ref().ok_or_else(moved)
    }

    fn reopen(&mut self, child: &Self) -> io::Result<()> {
        if self.folder.is_none() {
            let above = open_folder(child.folder()?, "..")?;
            self.folder = Some(require_same(above, self.stat.id)?);
        }
        Ok(())
    }
}

/// If another program has moved the folder below, its `..` may be outside the root.
fn require_same(folder: File, id: Id) -> io::Result<File> {
    if stat(&folder)?.id == id { Ok(folder) } else { Err(moved()) }
}

fn moved() -> io::Error {
    super::platform::interrupted()
}
