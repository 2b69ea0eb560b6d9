//! Finds the folder whose history a command means, and says where to look if it is another's.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use rootbound::internal::{self, KnownHistory};
use rootbound::{HistoryError, Sandbox, Selection, Status};

use crate::terminal::printable_path;

/// The histories in one folder.
pub struct Histories {
    top: PathBuf,
    known: Vec<KnownHistory>,
}

impl Histories {
    pub fn new(top: PathBuf) -> Self {
        Self { known: internal::known_histories(&top), top }
    }

    /// The nearest folder from `start` up that has a history, with the time of its latest change.
    pub fn nearest(&self, start: &Path) -> Option<(PathBuf, SystemTime)> {
        let start = crate::sys::real_path(start)?;
        start.ancestors().find_map(|folder| Some((folder.into(), self.last_change(folder)?)))
    }

    /// A history that cannot be read counts as the latest, so that the command says what is wrong with it.
    pub fn last_change(&self, real: &Path) -> Option<SystemTime> {
        self.own_last_change(real).or_else(|| last_change(&self.former(real)?.folder))
    }

    fn own_last_change(&self, real: &Path) -> Option<SystemTime> {
        last_change(&internal::history_of(&self.top, real)?)
    }

    /// If the folder `real` has no history, the latest of another folder that has had its path.
    pub fn former(&self, real: &Path) -> Option<&KnownHistory> {
        let had_path =
            self.known.iter().filter(|known| known.root.as_ref().is_some_and(|(path, _)| path == real));
        let latest = had_path
            .filter_map(|known| Some((last_change(&known.folder)?, known)))
            .max_by_key(|(time, _)| *time);
        latest.map(|(_, known)| known).filter(|_| self.own_last_change(real).is_none())
    }

    /// Like [`Self::former`], or the history of a folder that `real` may be, on a disk that cannot tell for sure.
    pub fn likely(&self, real: &Path) -> Option<&KnownHistory> {
        let is_renamed = |known: &&KnownHistory| {
            internal::may_be_renamed(known, real) && self.own_last_change(real).is_none()
        };
        self.former(real).or_else(|| self.known.iter().find(is_renamed))
    }

    /// The root in whose history the change `id` has been held.
    pub fn holding(&self, id: &str) -> Option<PathBuf> {
        let known = self.known.iter().find(|known| internal::has_held(&known.folder, id))?;
        known.root.as_ref().map(|(path, _)| path.clone()).filter(|path| {
            internal::history_of(&self.top, path).is_some_and(|history| history == known.folder)
        })
    }

    /// The roots inside `real` that have histories of their own.
    pub fn inside<'a>(&'a self, real: &'a Path) -> impl Iterator<Item = &'a Path> {
        let paths = self.known.iter().filter_map(|known| Some(known.root.as_ref()?.0.as_path()));
        paths.filter(move |path| path.starts_with(real) && *path != real && path.is_dir())
    }
}

fn last_change(history: &Path) -> Option<SystemTime> {
    internal::measure_history(history).map_or(Some(SystemTime::now()), |measure| measure?.last_change)
}

/// When the call was made that a plain `undo` would take back.
pub fn latest_call(sandbox: &Sandbox) -> Option<SystemTime> {
    let mut entries = sandbox.log(&Selection::new()).ok()?.map_while(Result::ok);
    entries
        .find(|entry| entry.undoes.is_empty() && !entry.is_undone && entry.status != Status::Held)
        .map(|entry| entry.time)
}

pub fn of_another_folder(real: &Path, history: &KnownHistory) -> HistoryError {
    let then = history.root.as_ref().map_or(real, |(path, _)| path);
    HistoryError::Unavailable(format!(
        "{} has no history. There is one of a folder that was at {}. If that was moved, give its new place. If this is \
         the same one, as after a restore from a backup, add --force",
        printable_path(real),
        printable_path(then)
    ))
}
