//! A transaction's journal: lines of JSON in a file at the top of a root, from which a killed call is finished or
//! taken back. It is there only while a call is changing something, so its format may change in any release.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Seek, SeekFrom};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::place::Place;
use super::record::Label;
use super::root::RootFolder;
use super::swap::Swap;
use super::{change, leftovers, names};
use crate::sys::{self, Identity, Kind};

/// The line before a blob is written last, in this much room.
const BLOB_LINE: usize = 32;

#[derive(Serialize, Deserialize)]
pub enum Line {
    /// The journal's own identity shows that it was not brought in with a clone or an archive. Places name a root by
    /// its index in `roots`, which holds their inodes.
    Start {
        identity: Identity,
        roots: Vec<u64>,
        label: Label,
    },
    /// These temporary names are about to be made.
    Temporary(Vec<Place>),
    /// So many bytes follow.
    Blob(u64),
    /// These swaps are about to be made, in order. With `is_whole`, the call stands once the last one is made.
    Swaps {
        swaps: Vec<Swap>,
        is_whole: bool,
    },
    RollBack,
    /// The point of no return. All that is left to do is to remove these.
    Discard(Vec<Place>),
}

/// Bytes in the journal.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Blob {
    pub offset: u64,
    pub length: u64,
}

pub struct Journal {
    pub file: Arc<File>,
    /// The root that holds it. Where that cannot be written, the journal is in memory and serves only its own call.
    pub root: Option<Arc<RootFolder>>,
    name: String,
    pub end: u64,
}

/// Only a grant with the same writable roots can finish a call, and only its user can read the journal.
pub fn name(roots: &[Arc<RootFolder>]) -> String {
    let mut keys: Vec<_> = roots.iter().filter(|root| root.writable).map(|root| root.id.inode).collect();
    keys.sort();
    keys.push(sys::user().into());
    let hash = Sha256::digest(keys.into_iter().flat_map(u64::to_le_bytes).collect::<Vec<_>>());
    names::journal(hash.iter().take(8).fold(0, |key, byte| key << 8 | u64::from(*byte)))
}

impl Journal {
    pub fn create(roots: &[Arc<RootFolder>], root: usize, label: &Label) -> io::Result<Self> {
        let name = name(roots);
        let start = |file: File, root| {
            let identity = Identity::of(&file)?;
            let mut journal = Self { file: file.into(), root, name: name.clone(), end: 0 };
            let roots = roots.iter().map(|root| root.id.inode).collect();
            let written = journal.write(&Line::Start { identity, roots, label: label.clone() });
            written.inspect_err(|_| journal.remove()).map(|()| journal)
        };
        let made = change::create_private_file(&roots[root].file, &name);
        match made.and_then(|file| start(file, Some(roots[root].clone()))) {
            // A deletion must be possible on a full disk, and a write below a folder that cannot be changed.
            Err(error)
                if is_full(&error)
                    || sys::is_forbidden(&error)
                    || error.kind() == ErrorKind::ReadOnlyFilesystem =>
            {
                start(sys::anonymous_file()?, None)
            }
            journal => journal,
        }
    }

    /// The journal that a killed call left in `root`, with its whole lines. One that was brought in has none.
    pub fn find(root: &Arc<RootFolder>, name: &str) -> io::Result<Option<(Self, Vec<Line>)>> {
        root.caches().refresh(&root.file, name);
        let Some(stat) = sys::stat_at(&root.file, name)? else { return Ok(None) };
        if stat.kind != Kind::File || stat.links > 1 {
            return leftovers::remove_whole(&root.file, name).map(|()| None);
        }
        let file = change::open_for_writing(&root.file, name)?;
        let (own, mut lines, mut end) = (Identity::of(&file)?, Vec::new(), 0_u64);
        let mut reader = BufReader::new(&file);
        let mut text = Vec::new();
        while reader.read_until(b'\n', &mut text)? > 0 && text.ends_with(b"\n") {
            let Ok(line) = serde_json::from_slice(&text) else { break };
            end += std::mem::take(&mut text).len() as u64;
            match line {
                // An inode can be guessed, but not a time of birth, and git checks out no private file.
                Line::Start { identity, .. }
                    if identity.is(own) && (own.has_birth() || sys::is_private(&file)) => {}
                _ if lines.is_empty() => break,
                Line::Blob(length) if length > stat.size => break,
                Line::Blob(length) => end = reader.seek(SeekFrom::Start(end + length))?,
                _ => {}
            }
            lines.push(line);
        }
        Ok(Some((Self { file: file.into(), root: Some(root.clone()), name: name.into(), end }, lines)))
    }

    pub fn write(&mut self, line: &Line) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(line)?;
        bytes.push(b'\n');
        change::write_at(&self.file, &bytes, self.end)?;
        self.end += bytes.len() as u64;
        Ok(())
    }

    /// `fill` writes the bytes at the offset that it is given, and returns how many there were.
    pub fn add_blob<E: From<io::Error>>(
        &mut self,
        fill: impl FnOnce(&File, u64) -> Result<u64, E>,
    ) -> Result<Blob, E> {
        let offset = self.end + BLOB_LINE as u64;
        let length = fill(&self.file, offset)?;
        let line = serde_json::to_string(&Line::Blob(length)).map_err(io::Error::from)?;
        change::write_at(&self.file, format!("{line:0$}\n", BLOB_LINE - 1).as_bytes(), self.end)?;
        self.end = offset + length;
        Ok(Blob { offset, length })
    }

    /// Drops the lines from `end` on.
    pub fn truncate(&mut self, end: u64) -> io::Result<()> {
        self.end = end;
        self.file.set_len(end)
    }

    pub fn remove(&self) {
        if let Some(Err(error)) =
            self.root.as_ref().map(|root| change::remove(&root.file, &self.name, Kind::File))
            && error.kind() != ErrorKind::NotFound
        {
            tracing::warn!(%error, "{} could not be removed", self.name);
        }
    }
}

pub fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}
