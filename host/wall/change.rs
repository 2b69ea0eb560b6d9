//! Each thing that can happen to a root.

use super::fault::Result;
use super::node::Node;
use super::resolve::{Entry, Handle, OpenFile};
use super::sys::{Kind, NewTime};

/// Who asks for a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Guest,
    /// The host, which puts back what was there.
    Undo,
}

#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// Makes an empty file or folder, which is temporary if its name is reserved.
    Make {
        entry: &'a Entry,
        kind: Kind,
    },
    /// Opens a file that is there, for [`Self::WriteInPlace`].
    OpenForWriting(&'a Entry),
    WriteInPlace {
        file: &'a OpenFile,
        write: Write<'a>,
    },
    /// Gives a temporary file or folder its real name, in place of whatever has it.
    Replace {
        temp: &'a Entry,
        target: &'a Entry,
    },
    Rename {
        from: &'a Entry,
        to: &'a Entry,
    },
    /// Removes an empty folder if `kind` is that, and otherwise anything but a folder.
    Remove {
        entry: &'a Entry,
        kind: Kind,
    },
    /// Removes a folder and all that it holds.
    RemoveTree(&'a Entry),
    /// In a batch: removes anything, by giving it the reserved name `kept` in its folder.
    SetAside {
        entry: &'a Entry,
        kept: &'a str,
    },
    /// In a batch: gives `entry` the file of `size` bytes that has the reserved name `staged` beside it.
    Put {
        entry: &'a Entry,
        staged: &'a str,
        size: u64,
    },
    SetTimes {
        handle: &'a Handle,
        accessed: NewTime,
        modified: NewTime,
    },
    /// Only an undo may do this.
    MakeLink {
        entry: &'a Entry,
        link: &'a Node,
    },
    /// Gives a temporary file or folder the mode, owner, attributes and time of `node`. Only an undo may.
    SetAttributes {
        temp: &'a Entry,
        node: &'a Node,
    },
}

#[derive(Clone, Copy)]
pub enum Write<'a> {
    At { offset: u64, bytes: &'a [u8] },
    Append(&'a [u8]),
    SetSize(u64),
}

impl Change<'_> {
    /// The roots that it goes from and to, by their index.
    pub fn roots(self) -> Result<[usize; 2]> {
        Ok(match self {
            Self::Make { entry, .. }
            | Self::OpenForWriting(entry)
            | Self::Remove { entry, .. }
            | Self::RemoveTree(entry)
            | Self::SetAside { entry, .. }
            | Self::Put { entry, .. }
            | Self::MakeLink { entry, .. }
            | Self::SetAttributes { temp: entry, .. } => [entry.place().root; 2],
            Self::Replace { temp: from, target: to } | Self::Rename { from, to } => {
                [from.place().root, to.place().root]
            }
            Self::WriteInPlace { file, .. } => [file.place()?.root; 2],
            Self::SetTimes { handle, .. } => [handle.place()?.root; 2],
        })
    }
}

impl Write<'_> {
    pub fn length(self) -> u64 {
        match self {
            Self::At { bytes, .. } | Self::Append(bytes) => bytes.len() as u64,
            Self::SetSize(_) => 0,
        }
    }

    /// The size that it gives to a file of `size`.
    pub fn new_size(self, size: u64) -> u64 {
        match self {
            Self::At { bytes: [], .. } => size,
            Self::At { offset, .. } => size.max(offset.saturating_add(self.length())),
            Self::Append(_) => size.saturating_add(self.length()),
            Self::SetSize(new_size) => new_size,
        }
    }
}
