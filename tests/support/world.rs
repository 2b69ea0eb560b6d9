//! A scratch root with a history, and exact snapshots of it.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rootbound::{
    Grant, History, HistoryEntry, HistoryError, Sandbox, Selection, UndoOptions, Undone, internal,
};

use crate::support::probe::Probe;
use crate::support::{Scratch, contents, open};

pub type Snapshot = BTreeMap<String, Seen>;

#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    /// As [`state`] gives it.
    pub content: String,
    pub mode: u32,
    pub owner: (u32, u32),
    /// A folder's changes with all that happens in it, so it is left out.
    pub modified: Option<(i64, i64)>,
}

/// The history is where the binary has it by default, so that library and binary share it.
pub struct World {
    pub scratch: Scratch,
    pub files: Sandbox,
}

impl World {
    pub fn new() -> Self {
        Self::with(|history| history)
    }

    pub fn with(settings: impl FnOnce(History) -> History) -> Self {
        let scratch = Scratch::new();
        let files = open(scratch.grant().history(settings(history(&scratch))));
        Self { scratch, files }
    }

    pub fn grant(&self) -> Grant {
        self.scratch.grant().history(history(&self.scratch))
    }

    pub fn probe(&self) -> Probe {
        Probe::new(self.grant())
    }

    /// The root's own folder in the history.
    pub fn store(&self) -> PathBuf {
        internal::histories(&self.files).remove(0).folder
    }

    pub fn snapshot(&self) -> Snapshot {
        snapshot(&self.scratch.root)
    }

    pub fn log(&self) -> Vec<HistoryEntry> {
        log(&self.files, &Selection::new())
    }

    pub fn newest(&self) -> Option<String> {
        self.files.log(&Selection::new()).unwrap().next().map(|entry| entry.unwrap().id)
    }

    #[track_caller]
    pub fn undo(&self, selection: Selection) -> Undone {
        self.files.undo(&selection, UndoOptions::new()).unwrap()
    }

    #[track_caller]
    pub fn undo_last(&self) -> Undone {
        self.undo(Selection::new())
    }

    #[track_caller]
    pub fn redo(&self, undone: Undone) -> Undone {
        self.undo(Selection::entry(undone.id.unwrap()))
    }

    /// Asserts that the undo fails and changes nothing, and returns the error.
    #[track_caller]
    pub fn refused(&self, selection: Selection) -> HistoryError {
        let before = self.snapshot();
        let error = self.files.undo(&selection, UndoOptions::new()).unwrap_err();
        assert_same(&self.snapshot(), &before, &error.to_string());
        error
    }
}

pub fn history(scratch: &Scratch) -> History {
    History::new(scratch.state_home.path().join("rootbound"))
}

pub fn log(files: &Sandbox, selection: &Selection) -> Vec<HistoryEntry> {
    files.log(selection).unwrap().map(Result::unwrap).collect()
}

/// An entry's changes as `created a, moved b to c`.
pub fn described(entry: &HistoryEntry) -> String {
    let describe = |change: &rootbound::PathChange| {
        let to = change.to.as_ref().map(|to| format!(" to {to}")).unwrap_or_default();
        format!("{} {}{to}", change.action.as_str(), change.path)
    };
    entry.changes.iter().map(describe).collect::<Vec<_>>().join(", ")
}

pub fn snapshot(folder: &Path) -> Snapshot {
    let see = |(path, content): (String, String)| {
        let found = folder.join(&path).symlink_metadata().unwrap();
        let modified = (!found.is_dir()).then(|| (found.mtime(), found.mtime_nsec()));
        (path, Seen { content, mode: found.mode(), owner: (found.uid(), found.gid()), modified })
    };
    contents(folder).into_iter().map(see).collect()
}

/// Shows only the first path that differs, since whole snapshots are long.
#[track_caller]
pub fn assert_same(found: &Snapshot, expected: &Snapshot, context: &str) {
    if let Some(path) =
        found.keys().chain(expected.keys()).find(|path| found.get(*path) != expected.get(*path))
    {
        let show = |snapshot: &Snapshot| {
            snapshot
                .get(path)
                .map(|seen| Seen { content: seen.content.chars().take(200).collect(), ..seen.clone() })
        };
        panic!("{context}: {path} is {:?}, and should be {:?}", show(found), show(expected));
    }
}
