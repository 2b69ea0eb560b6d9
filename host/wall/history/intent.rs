//! What a change is about to do to something of the user's.

use std::fs::File;
use std::io;
use std::sync::Arc;

use crate::wall::change::{Change, Write};
use crate::wall::fault::Result;
use crate::wall::node::Node;
use crate::wall::resolve::{Entry, Place, Role, View};
use crate::wall::sys::{self, Flow, Kind, Stat, Unreadable};

/// Temporary files do not count until they get a real name.
pub enum Intent<'a> {
    Make {
        entry: &'a Entry,
        kind: Kind,
    },
    Link {
        entry: &'a Entry,
        link: &'a Node,
    },
    Remove {
        entry: &'a Entry,
        stat: &'a Stat,
    },
    RemoveTree(&'a Entry),
    /// A file that has the name `staged` beside `target` takes its place.
    Put {
        staged: &'a str,
        target: &'a Entry,
    },
    Move {
        from: &'a Entry,
        stat: &'a Stat,
        to: &'a Entry,
    },
    Arrive {
        temp: &'a Entry,
        stat: &'a Stat,
        target: &'a Entry,
    },
    InPlace {
        place: Place,
        file: &'a Arc<File>,
        stat: Stat,
        write: Option<Write<'a>>,
    },
    /// An undo found nothing left to do.
    Nothing {
        root: usize,
    },
}

impl<'a> Intent<'a> {
    pub fn of(view: &View, change: Change<'a>) -> Result<Option<Self>> {
        let is_users = |entry: &Entry| *entry.role() == Role::Ordinary;
        let in_place = |place: Place, file: &'a Arc<File>, write| {
            let stat = (!view.is_temporary(&place)).then(|| sys::stat(file)).transpose()?;
            // A file that has lost its name is in no root.
            Ok(stat.filter(|stat| stat.links > 0).map(|stat| Self::InPlace { place, file, stat, write }))
        };
        Ok(Some(match change {
            Change::Make { entry, kind } if is_users(entry) => Self::Make { entry, kind },
            Change::MakeLink { entry, link } => Self::Link { entry, link },
            Change::Remove { entry, .. } if is_users(entry) => {
                Self::Remove { entry, stat: entry.existing()? }
            }
            Change::RemoveTree(entry) | Change::SetAside { entry, .. } => match entry.existing()? {
                stat if stat.kind == Kind::Folder => Self::RemoveTree(entry),
                stat => Self::Remove { entry, stat },
            },
            Change::Put { entry, staged, .. } => Self::Put { staged, target: entry },
            Change::Replace { temp: from, target: to } | Change::Rename { from, to } if is_users(to) => {
                let stat = from.existing()?;
                match is_users(from) {
                    _ if does_nothing(from, to) => return Ok(None),
                    true => Self::Move { from, stat, to },
                    false => Self::Arrive { temp: from, stat, target: to },
                }
            }
            Change::WriteInPlace { file, write } => return in_place(file.place()?, file.file(), Some(write)),
            Change::SetTimes { handle, .. } => return in_place(handle.place()?, handle.file(), None),
            _ => return Ok(None),
        }))
    }

    pub(super) fn root(&self) -> usize {
        self.roots()[0]
    }

    pub(super) fn roots(&self) -> [usize; 2] {
        match self {
            Self::Make { entry, .. }
            | Self::Link { entry, .. }
            | Self::Remove { entry, .. }
            | Self::RemoveTree(entry) => [entry.place().root; 2],
            Self::Move { from, to, .. } => [from.place().root, to.place().root],
            Self::Arrive { target, .. } | Self::Put { target, .. } => [target.place().root; 2],
            Self::InPlace { place, .. } => [place.root; 2],
            Self::Nothing { root } => [*root; 2],
        }
    }

    /// The bytes that the change would destroy.
    pub(super) fn bytes_at_stake(&self) -> u64 {
        match self {
            Self::Remove { stat, .. } => stat.size,
            Self::RemoveTree(entry) => bytes_in_tree(entry).unwrap_or(0),
            Self::Put { target, .. } => target.stat().map_or(0, |stat| stat.size),
            Self::Move { from, to, .. } | Self::Arrive { temp: from, target: to, .. } => {
                to.replaced_by(from).map_or(0, |stat| stat.size)
            }
            Self::InPlace { stat, write: Some(write), .. } => stat.size - start_of(*write, stat.size),
            _ => 0,
        }
    }
}

fn bytes_in_tree(entry: &Entry) -> io::Result<u64> {
    let mut total = 0_u64;
    sys::walk::<io::Error>(&sys::open_folder(entry.folder(), entry.name())?, Unreadable::Skip, |found| {
        if found.stat.kind == Kind::File {
            total = total.saturating_add(found.stat.size);
        }
        Ok(Flow::Go)
    })?;
    Ok(total)
}

/// A rename from one name of a file to another does nothing, unless it changes how the name is spelt.
fn does_nothing(from: &Entry, to: &Entry) -> bool {
    let is_respelt = from.place() != to.place() && from.place().folded() == to.place().folded();
    to.stat().is_some() && to.replaced_by(from).is_none() && !is_respelt
}

/// The first byte that `write` can change in a file of `size`. A guest that overwrites one byte may
/// well go on to any other.
pub fn start_of(write: Write<'_>, size: u64) -> u64 {
    match write {
        Write::At { offset, .. } if offset < size => 0,
        Write::At { .. } | Write::Append(_) => size,
        Write::SetSize(new_size) => new_size.min(size),
    }
}
