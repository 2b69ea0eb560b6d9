//! What was at a path: enough to tell whether it still is, and with its content, to make it again.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use crate::commit::Version;
use crate::path_change::Action;
use crate::sys::{self, Attributes, Kind, Stat, Time};

/// Up to this size, the part of a file that a change leaves alone is read too. Past it, the file's
/// size and time are compared instead, so that an append or a rename does not cost as much as the file is large.
const MAX_HEAD: u64 = 256 << 10;
/// Lines are counted in this much of a text.
pub const MAX_TEXT: u64 = 16 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub kind: Kind,
    pub size: u64,
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
    pub modified: Time,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attributes: Vec<Attribute>,
    /// A link's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Bytes>,
    /// A file's, unless it could not be read or was too large.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<Content>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub name: Bytes,
    pub value: Bytes,
}

/// A file's bytes, in two parts. A change to the file began at `start`, and the head is kept only if it is short.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Content {
    pub start: u64,
    /// The SHA-256 of the bytes before `start`, if there are some and they are few.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<String>,
    pub tail: Digest,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Digest {
    pub sha256: String,
    pub length: u64,
    /// Binary and very long content has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<u64>,
    /// Whether the file itself was kept without being read. The hash is then of its inode, size and time.
    #[serde(default, rename = "isUnread", skip_serializing_if = "std::ops::Not::not")]
    pub is_unread: bool,
}

/// They are stored as base64.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Bytes(pub Vec<u8>);

impl Node {
    fn new(kind: Kind, size: u64, attributes: Attributes) -> Self {
        let Attributes { mode, owner, group, modified, extended } = attributes;
        let attribute = |(name, value)| Attribute { name: Bytes(name), value: Bytes(value) };
        let (size, attributes) =
            (if kind == Kind::File { size } else { 0 }, extended.into_iter().map(attribute).collect());
        Self { kind, size, mode, owner, group, modified, attributes, target: None, content: None }
    }

    /// Describes something that is gone, as far as its version tells.
    pub fn of_version(version: &Version) -> Self {
        let attributes =
            Attributes { mode: 0, owner: 0, group: 0, modified: version.modified, extended: Vec::new() };
        Self::new(version.kind, version.size, attributes)
    }

    /// Describes an open file or folder, but for its content.
    pub fn of_open(file: &File) -> io::Result<Self> {
        let stat = sys::stat(file)?;
        Ok(Self::new(stat.kind, stat.size, Attributes::of(file, &stat)?))
    }

    pub fn attributes(&self) -> Attributes {
        let extended =
            self.attributes.iter().map(|attribute| (attribute.name.0.clone(), attribute.value.0.clone()));
        Attributes {
            mode: self.mode,
            owner: self.owner,
            group: self.group,
            modified: self.modified,
            extended: extended.collect(),
        }
    }

    /// Describes what has `name` in `folder`, but for its content. Returns it open, if it can be.
    pub fn at(folder: &File, name: &str, stat: &Stat) -> io::Result<(Self, Option<File>)> {
        let mut node = Self::new(stat.kind, stat.size, Attributes::of_stat(stat));
        match stat.kind {
            Kind::Link => node.target = Some(Bytes(sys::read_link(folder, name)?.into_bytes())),
            Kind::File | Kind::Folder => match sys::open_file(folder, name) {
                Ok(file) => return Ok((Self::of_open(&file)?, Some(file))),
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
                Err(error) => return Err(error),
            },
            // Merely opening a device can act on it.
            _ => {}
        }
        Ok((node, None))
    }

    /// Like [`Self::at`], for a name whose `stat` may be outdated, as FUSE and network disks cache it.
    pub fn if_at(folder: &File, name: &str, stat: &Stat) -> io::Result<Option<(Self, Option<File>)>> {
        match Self::at(folder, name, stat) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            found => found.map(Some),
        }
    }

    /// What it is to go from `old` to `new` at one path.
    pub fn action(old: Option<&Self>, new: Option<&Self>) -> Option<Action> {
        let (Some(old), Some(new)) = (old, new) else {
            return old.map(|_| Action::Removed).or(new.map(|_| Action::Created));
        };
        let has_old_start =
            old.kind == new.kind && new.start() == old.size && (old.size > 0 || new.size == 0);
        Some(match new.size.cmp(&old.size) {
            Ordering::Equal if has_old_start && old.target == new.target => Action::Touched,
            Ordering::Greater if has_old_start => Action::Appended,
            _ => Action::Modified,
        })
    }

    pub fn is_folder(&self) -> bool {
        self.kind == Kind::Folder
    }

    pub fn is_file(&self) -> bool {
        self.kind == Kind::File
    }

    /// Whether it is a pipe, socket or device, which no undo makes again.
    pub fn is_special(&self) -> bool {
        !matches!(self.kind, Kind::File | Kind::Folder | Kind::Link)
    }

    /// How many of the file's bytes the change left alone.
    pub fn start(&self) -> u64 {
        self.content.as_ref().map_or(0, |content| content.start)
    }

    /// Whether the digests cover every byte.
    pub fn is_fully_known(&self) -> bool {
        let is_known =
            |content: &Content| !content.tail.is_unread && (content.start == 0 || content.head.is_some());
        self.content.as_ref().is_some_and(is_known)
    }
}

impl Content {
    /// What the bytes before `start` are kept as, if they are.
    pub fn head_digest(&self) -> Option<Digest> {
        Some(Digest { sha256: self.head.clone()?, length: self.start, lines: None, is_unread: false })
    }

    /// The [`Self::head`] of `file` for a change that began at `start`.
    pub fn head(file: &File, start: u64) -> io::Result<Option<String>> {
        let head = (1..=MAX_HEAD).contains(&start).then(|| Digest::of(sys::section(file, 0, start)?));
        Ok(head.transpose()?.map(|head| head.sha256))
    }
}

impl Digest {
    pub fn of(bytes: impl Read) -> io::Result<Self> {
        let mut reader = BufReader::with_capacity(64 << 10, bytes);
        let mut hasher = Sha256::new();
        let mut length = 0;
        let mut line_ends = Some(0);
        let mut has_open_line = false;
        while let block @ [.., last] = reader.fill_buf()? {
            hasher.update(block);
            length += block.len() as u64;
            line_ends = line_ends.filter(|_| length <= MAX_TEXT && !block.contains(&0));
            line_ends = line_ends.map(|count| count + block.iter().filter(|byte| **byte == b'\n').count());
            has_open_line = *last != b'\n';
            let count = block.len();
            reader.consume(count);
        }
        let lines = line_ends.map(|count| count as u64 + u64::from(has_open_line));
        Ok(Self { sha256: format!("{:x}", hasher.finalize()), length, lines, is_unread: false })
    }

    pub fn unread(stat: &Stat) -> Self {
        let Time { seconds, nanoseconds } = stat.modified;
        let facts = format!("{} {} {seconds} {nanoseconds}", stat.id.inode, stat.size);
        // The prefix keeps a file that holds these very words from getting the same name.
        let sha256 = format!("00000000{:.56}", format!("{:x}", Sha256::digest(facts)));
        Self { sha256, length: stat.size, lines: None, is_unread: true }
    }
}

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        STANDARD.encode(bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        STANDARD.decode(text).map(Self)
    }
}
