//! A call that waits for a person: its steps at their true places, and a fingerprint of the files that they are about.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::bounds::Shape;
use super::fault::{Fault, Refusal, Result};
use super::gate::Filled;
use super::plan::Planned;
use super::resolve::{Location, Resolver};
use super::step::{Action, Expected, Removal, Step};
use crate::commit::{Caller, Change, Content, New, Piece, Place, Work, names};
use crate::error::Error;
use crate::sys::{self, Flow, Kind, Permissions, Stat, Unreadable};

/// Where proposals wait.
pub trait Holder: Send + Sync {
    /// `contents` has what each step writes. Returns the id by which a person approves it.
    fn hold(
        &self,
        caller: &Caller,
        proposal: Proposal,
        contents: &[&[u8]],
    ) -> std::result::Result<String, Error>;
}

/// Serde's form of this is a part of the history's format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub steps: Vec<Proposed>,
    fingerprint: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Proposed {
    pub at: Place,
    pub verb: Verb,
    /// The file or folder that is moved or copied, or that a put takes its permissions from.
    pub source: Option<Place>,
    /// Whether the step finds something at its place.
    pub has_old: bool,
    pub is_folder: bool,
    /// The length of its content.
    pub length: u64,
    /// For a copy of a folder, the files that go along.
    pub files: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verb {
    Put,
    Append,
    MakeFolder,
    Remove(Removal),
    Rename,
    Copy,
    MoveByCopy,
}

type Stats = BTreeMap<Place, Option<Stat>>;

impl Proposal {
    /// `planned` is what `steps` come to.
    pub(super) fn new(resolver: &mut Resolver, steps: &[Filled<'_>], planned: &Planned) -> Result<Self> {
        let (mut proposed, mut rest) = (Vec::new(), &planned.changes[..]);
        for (number, (step, content)) in steps.iter().enumerate() {
            let made = planned.changes.len() - rest.len();
            let count = planned.steps[made..].iter().take_while(|step| **step == number).count();
            let changes = rest.split_off(..count).unwrap_or_default();
            proposed.push(Proposed::new(resolver, step, content, changes)?);
        }
        let fingerprint = survey(resolver, &proposed)?.0;
        Ok(Self { steps: proposed, fingerprint })
    }

    /// The same for a grant that has the roots in another order. Returns `None` if it lacks one.
    pub fn in_roots(mut self, index_of: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        for place in self.steps.iter_mut().flat_map(|step| [&mut step.at].into_iter().chain(&mut step.source))
        {
            place.root = index_of(place.root)?;
        }
        Some(self)
    }

    /// The steps again, or `None` if any of their files is no longer as it was.
    pub fn to_steps(
        &self,
        resolver: &mut Resolver,
        contents: &[Arc<Vec<u8>>],
    ) -> Result<Option<Vec<(Step, Content)>>> {
        let Some(stats) = self.if_unchanged(resolver)? else { return Ok(None) };
        let convert = |(step, bytes): (&Proposed, &Arc<Vec<u8>>)| {
            let old = Expected::of(stats[&step.at].as_ref().filter(|_| step.has_old));
            let source = step.source.as_ref().map(|place| resolver.location(place, &[])).transpose()?;
            let step = Step::new(resolver.location(&step.at, &[])?, old, step.verb.with(source)?);
            Ok((step, Content(vec![Piece::Bytes(bytes.clone())])))
        };
        self.steps.iter().zip(contents).map(convert).collect::<Result<_>>().map(Some)
    }

    /// What is at each of the steps' places, unless any of it has changed.
    pub fn if_unchanged(&self, resolver: &Resolver) -> Result<Option<Stats>> {
        let (fingerprint, stats) = survey(resolver, &self.steps)?;
        Ok((fingerprint == self.fingerprint).then_some(stats))
    }
}

impl Proposed {
    fn new(resolver: &mut Resolver, step: &Step, content: &Content, changes: &[Change]) -> Result<Self> {
        let (verb, source) = match &step.action {
            Action::Put { like, .. } => (Verb::Put, like.as_ref()),
            Action::Append => (Verb::Append, None),
            Action::MakeFolder { .. } => (Verb::MakeFolder, None),
            Action::Remove(what) => (Verb::Remove(*what), None),
            Action::Rename { from } => (Verb::Rename, Some(from)),
            Action::Copy { from, is_move } => {
                (if *is_move { Verb::MoveByCopy } else { Verb::Copy }, Some(from))
            }
            Action::SetTimes { .. } | Action::Restore(_) => return Err(ErrorCode::Unsupported.into()),
        };
        let source =
            source.map(|at| resolver.resolve(&at.base, &at.path, at.links, Shape::Either)).transpose()?;
        // A step's other changes make the folders above it, or remove what it replaces or moves.
        let is_own =
            |change: &&Change| matches!(verb, Verb::Remove(_)) || !matches!(change.work, Work::Remove);
        let own = changes.iter().rfind(is_own).ok_or(Refusal::Overlaps)?;
        let (files, kind) = match &own.work {
            Work::Put { new: New::Tree { entries, .. }, .. } => (&entries[..], Some(Kind::Folder)),
            Work::Put { new: New::Folder(_), .. } => (&[][..], Some(Kind::Folder)),
            Work::Move { moved, .. } => (&[][..], Some(moved.kind)),
            _ => (&[][..], own.old.map(|old| old.kind)),
        };
        Ok(Self {
            at: own.place.clone(),
            verb,
            source: source.map(|entry| entry.place().clone()),
            has_old: changes.iter().any(|change| change.place == own.place && change.old.is_some()),
            is_folder: kind == Some(Kind::Folder),
            length: content.size(),
            files: files
                .iter()
                .filter(|(_, kind)| *kind == Kind::File)
                .map(|(path, _)| path.clone())
                .collect(),
        })
    }
}

impl Verb {
    fn with(self, source: Option<Location>) -> Result<Action> {
        Ok(match (self, source) {
            (Self::Put, like) => Action::Put { like, widest: Permissions::OPEN, modified: None },
            (Self::Append, _) => Action::Append,
            (Self::MakeFolder, _) => Action::MakeFolder { widest: Permissions::OPEN },
            (Self::Remove(what), _) => Action::Remove(what),
            (Self::Rename, Some(from)) => Action::Rename { from },
            (Self::Copy | Self::MoveByCopy, Some(from)) => {
                Action::Copy { from, is_move: self == Self::MoveByCopy }
            }
            (_, None) => return Err(ErrorCode::Invalid.into()),
        })
    }
}

/// A file's time of change is a part of the fingerprint, since a guest can set its size and its other times. Two files
/// can share all of these, so its inode is too, or its content on a disk whose inodes do not last.
fn survey(resolver: &Resolver, steps: &[Proposed]) -> Result<(String, Stats)> {
    let view = resolver.view();
    let mut resolver = Resolver::new(view.bounds.clone(), view.stop.clone(), None).without_guards();
    let facts = |folder: &File, name: &str, stat: &Stat| {
        let mut identity = Sha256::new_with_prefix(stat.size.to_le_bytes());
        if stat.kind == Kind::File && !sys::has_lasting_inodes(folder) {
            std::io::copy(&mut sys::open_file(folder, name)?, &mut identity)?;
        } else if stat.kind == Kind::Link {
            identity.update(sys::read_link(folder, name)?.as_bytes());
        } else {
            identity.update(stat.id.inode.to_le_bytes());
        }
        // A folder's times change with temporary files too.
        let version =
            (stat.kind != Kind::Folder).then(|| (identity.finalize().to_vec(), stat.modified, stat.changed));
        Ok::<_, Fault>((stat.kind, stat.mode, version))
    };
    let (mut hasher, mut stats) = (Sha256::new(), Stats::new());
    for place in steps.iter().flat_map(|step| [&step.at].into_iter().chain(&step.source)) {
        let entry = match resolver.entry_at(place) {
            Err(Fault::Failed(ErrorCode::NoEntry | ErrorCode::NotDirectory)) => None,
            found => Some(found?),
        };
        let stat = entry.as_ref().and_then(|entry| entry.stat().copied());
        let own = entry.as_ref().zip(stat).map(|(entry, stat)| facts(entry.folder(), entry.name(), &stat));
        let mut tree = BTreeMap::from([(String::new(), own.transpose()?)]);
        if let Some(entry) = entry.filter(|_| stat.is_some_and(|stat| stat.kind == Kind::Folder)) {
            sys::walk::<Fault>(
                &sys::open_folder(entry.folder(), entry.name())?,
                Unreadable::Fail,
                |found| {
                    view.stop.check()?;
                    if found.is_done || names::is_ours(&found.name.to_string_lossy()) {
                        return Ok(Flow::Skip);
                    }
                    tree.insert(
                        found.path.into(),
                        Some(facts(found.folder, &found.name.to_string_lossy(), found.stat)?),
                    );
                    Ok(Flow::Go)
                },
            )?;
        }
        hasher.update(serde_json::to_vec(&tree).unwrap_or_default());
        stats.insert(place.clone(), stat);
    }
    Ok((format!("{:x}", hasher.finalize()), stats))
}
