//! What a call has changed, so that one which is cut short can say what stands.

use std::fs::File;

use crate::wall::change::Change;
use crate::wall::fault::Result;
use crate::wall::resolve::{Entry, Place, Role, View};
use crate::wall::sys::{self, Id, Kind};

/// Folders beyond these are reported, but not removed again.
const MAX_MADE_FOLDERS: usize = 1024;

#[derive(Clone, Default)]
pub struct Summary {
    /// Oldest first.
    made_folders: Vec<(Id, Place)>,
    made: Paths,
    written: Paths,
    written_in_place: Paths,
    moved_from: Paths,
    moved_to: Paths,
    removed: Paths,
}

/// Any number of paths, in a fixed amount of memory.
#[derive(Clone, Default)]
struct Paths {
    count: u64,
    last: String,
    /// The deepest path that is or holds each of them.
    common: String,
}

impl Summary {
    pub fn add(&mut self, view: &View, change: Change<'_>, opened: Option<&File>) -> Result<()> {
        let is_users = |entry: &Entry| *entry.role() == Role::Ordinary;
        match change {
            Change::Make { entry, kind } if is_users(entry) => match opened {
                Some(folder) if kind == Kind::Folder && self.made_folders.len() < MAX_MADE_FOLDERS => {
                    self.made_folders.push((sys::stat(folder)?.id, entry.place().clone()));
                }
                _ => self.made.add(view.shown(entry.place())),
            },
            Change::WriteInPlace { file, .. } => {
                if let Some(place) = file.place().ok().filter(|place| !view.is_temporary(place)) {
                    self.written_in_place.add(view.shown(&place));
                }
            }
            Change::Rename { from, to } if is_users(from) => {
                self.moved_from.add(view.shown(from.place()));
                self.moved_to.add(view.shown(to.place()));
            }
            Change::Replace { target: to, .. } | Change::Rename { to, .. } if is_users(to) => {
                self.written.add(view.shown(to.place()));
            }
            Change::Remove { entry, .. } if is_users(entry) => {
                let id = entry.existing()?.id;
                match self.made_folders.iter().rposition(|(made, _)| *made == id) {
                    Some(index) => drop(self.made_folders.remove(index)),
                    None => self.removed.add(view.shown(entry.place())),
                }
            }
            Change::Put { entry, .. } => self.written.add(view.shown(entry.place())),
            Change::RemoveTree(entry) | Change::SetAside { entry, .. } => {
                self.removed.add(view.shown(entry.place()));
            }
            _ => {}
        }
        Ok(())
    }

    pub fn made_folders(&self) -> Vec<(Id, Place)> {
        self.made_folders.clone()
    }

    pub fn standing(&self, view: &View) -> Option<String> {
        let mut made = self.made.clone();
        for (_, place) in &self.made_folders {
            made.add(view.shown(place));
        }
        let moved = self.moved_from.describe().zip(self.moved_to.describe());
        let clauses = [
            made.describe().map(|paths| format!("made {paths}")),
            self.written.describe().map(|paths| format!("written {paths} whole")),
            self.written_in_place.describe().map(|paths| format!("begun to write {paths} in place")),
            moved.map(|(from, to)| format!("moved {from} to {to}")),
            self.removed.describe().map(|paths| format!("removed {paths}")),
        ];
        let clauses: Vec<_> = clauses.into_iter().flatten().collect();
        (!clauses.is_empty()).then(|| format!("By then it had {}. That stands.", clauses.join(", and ")))
    }
}

impl Paths {
    fn add(&mut self, path: String) {
        if self.count == 0 {
            self.common.clone_from(&path);
        } else if path == self.last {
            return;
        } else {
            let shared = self.common.split('/').zip(path.split('/')).take_while(|(one, other)| one == other);
            self.common = shared.map(|(name, _)| name).collect::<Vec<_>>().join("/");
        }
        self.count += 1;
        self.last = path;
    }

    fn describe(&self) -> Option<String> {
        match (self.count, self.common.as_str()) {
            (0, _) => None,
            (1, path) => Some(format!("{path:?}")),
            (count, "") => Some(format!("{count} entries")),
            (count, common) => Some(format!("{count} entries in {common:?}")),
        }
    }
}
