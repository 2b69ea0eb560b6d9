//! What a guest or an undo asks for, before anything is known of its paths.

use serde::{Deserialize, Serialize};

use super::resolve::Location;
use crate::commit::StepId;
use crate::sys::{Attributes, Kind, Permissions, Stat, Time};

/// Who asks for a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Guest,
    /// The host, which puts back what was there. It is spared the rules against making what was not.
    Undo,
}

pub struct Step {
    pub at: Location,
    pub old: Expected,
    pub action: Action,
    /// In an undo, the steps of the history that this takes back.
    pub reverts: Vec<StepId>,
}

#[derive(Clone, Copy)]
pub enum Expected {
    Anything,
    Absent,
    /// A time that is `None` is not compared, and of a folder only the kind is.
    Version {
        kind: Kind,
        size: u64,
        modified: Option<Time>,
        changed: Option<Time>,
    },
}

pub enum Action {
    /// `like` is the file that it is moved or copied from. It is open to no more people than `widest`.
    Put {
        like: Option<Location>,
        widest: Permissions,
        modified: Option<Time>,
    },
    Append,
    MakeFolder {
        widest: Permissions,
    },
    Remove(Removal),
    Rename {
        from: Location,
    },
    Copy {
        from: Location,
        is_move: bool,
    },
    SetTimes {
        accessed: Option<Time>,
        modified: Option<Time>,
    },
    /// No door leads a guest here.
    Restore(Restored),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Removal {
    /// Anything but a folder.
    File,
    EmptyFolder,
    Tree,
}

/// Something as the history has it. A file's content goes on from the first `start` bytes of the file that is there.
pub struct Restored {
    pub kind: Kind,
    pub attributes: Attributes,
    pub link_target: Vec<u8>,
    pub start: u64,
    pub was_in_place: bool,
}

impl Step {
    pub fn new(at: Location, old: Expected, action: Action) -> Self {
        Self { at, old, action, reverts: Vec::new() }
    }
}

impl Expected {
    pub fn of(stat: Option<&Stat>) -> Self {
        stat.map_or(Self::Absent, |&Stat { kind, size, modified, changed, .. }| Self::Version {
            kind,
            size,
            modified: Some(modified),
            changed: Some(changed),
        })
    }

    pub fn fits(self, found: Option<&Stat>) -> bool {
        match (self, found) {
            (Self::Anything, _) | (Self::Absent, None) => true,
            (Self::Version { kind, size, modified, changed }, Some(stat)) => {
                let has_times = modified.is_none_or(|time| time == stat.modified)
                    && changed.is_none_or(|time| time == stat.changed);
                kind == stat.kind && (kind != Kind::File || (size == stat.size && has_times))
            }
            _ => false,
        }
    }
}
