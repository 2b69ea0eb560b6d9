//! What the engine is asked to do, and the ways in which that fails.

use std::fs::File;
use std::io::{self, Read};
use std::rc::Rc;
use std::sync::Arc;

use super::place::Place;
use super::record::StepId;
use super::version::Version;
use crate::stop::Limit;
use crate::sys::{Attributes, Kind, Permissions, Time};

/// One change that the wall has permitted.
pub struct Change {
    pub place: Place,
    /// What must still be there.
    pub old: Option<Version>,
    pub work: Work,
    /// In an undo, the steps that this takes back.
    pub reverts: Vec<StepId>,
}

pub enum Work {
    /// Makes something under a temporary name in the folder `stage_in`, and swaps it in. Only a file replaces anything.
    Put {
        new: New,
        stage_in: Place,
    },
    Remove,
    Move {
        from: Place,
        moved: Version,
    },
    /// Gives the file that is there new content from `start` on, or with no `start` adds to its end.
    InPlace {
        start: Option<u64>,
        content: Content,
        accessed: Option<Time>,
        modified: Option<Time>,
    },
}

pub enum New {
    File {
        content: Content,
        access: Access,
        rewrite: Rewrite,
        modified: Option<Time>,
    },
    Folder(Access),
    Link {
        target: Vec<u8>,
        attributes: Attributes,
    },
    /// A copy of the folder `source` with these of its entries, parents first.
    Tree {
        source: Place,
        entries: Vec<(String, Kind)>,
        is_move: bool,
    },
}

/// Where something new gets its mode, owner and extended attributes from.
#[derive(Clone)]
pub enum Access {
    /// From the file that it replaces, or else as is usual in its folder, but open to no more people than this.
    Inherit(Permissions),
    /// From the file that it replaces, but open to no more people than this, which a new file gets as it is.
    Copy(Permissions),
    /// From the file at this place, as after a rename. Where that cannot be, it gets these permissions.
    Move(Option<Place>, Permissions),
    Restore(Attributes),
}

/// Whether the old file may be rewritten in place, if a new one cannot have its attributes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rewrite {
    Never,
    IfNeeded,
}

#[derive(Clone, Default)]
pub struct Content(pub Vec<Piece>);

/// Each but the first is the start of something, with its length.
#[derive(Clone)]
pub enum Piece {
    Bytes(Arc<Vec<u8>>),
    Open(Arc<File>, u64),
    File(Place, u64),
    Stream(Rc<dyn Fn() -> io::Result<Box<dyn Read>>>, u64),
    /// A file in a history's folder, by its name. Where it is the whole content, it is itself put into the root.
    Kept(Arc<File>, String, u64),
}

pub enum Failure {
    Io(io::Error),
    /// Someone else has changed what is at this place.
    Changed(Place),
    /// Another program has the file open for writing, and would go on writing to the one that is replaced.
    InUse(Place),
    /// A replacement could not have the old file's owner or attributes.
    Attributes,
    Stopped(Limit),
}

impl Content {
    /// The bytes, if they are one piece in memory, as those of a guest's transaction are.
    pub fn in_memory(&self) -> Option<&[u8]> {
        if let [Piece::Bytes(bytes)] = &self.0[..] { Some(bytes) } else { None }
    }

    pub fn size(&self) -> u64 {
        let length = |piece: &Piece| match piece {
            Piece::Bytes(bytes) => bytes.len() as u64,
            Piece::Open(_, length)
            | Piece::File(_, length)
            | Piece::Stream(_, length)
            | Piece::Kept(.., length) => *length,
        };
        self.0.iter().map(length).sum()
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

impl From<Limit> for Failure {
    fn from(limit: Limit) -> Self {
        Self::Stopped(limit)
    }
}
