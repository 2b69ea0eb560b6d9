//! Each file that a held change would touch, before and after.
//!
//! A move shows as a removal and a creation, since what comes to a guarded place is what a person must read.

use std::io::Read;
use std::sync::Arc;

use super::Found;
use crate::commit::{Place, names};
use crate::history::api::HistoryError;
use crate::history::node::MAX_TEXT;
use crate::history::stores::Stores;
use crate::stop::Stop;
use crate::sys::{self, Flow, Kind, Unreadable};
use crate::wall::for_undo::{Fault, Resolver, open_file};
use crate::wall::{Bounds, Proposed, Verb};

pub struct HeldFiles {
    resolver: Resolver,
    files: std::vec::IntoIter<File>,
    pub is_outdated: bool,
}

pub struct HeldSide {
    /// As the agent sees it.
    pub path: String,
    pub is_link: bool,
    pub mode: u32,
    /// `None` if they cannot be had.
    pub bytes: Option<Vec<u8>>,
}

struct File {
    at: Place,
    has_old: bool,
    new: Option<New>,
}

struct New {
    /// The file that gives the mode, and with `is_copy` the start of the content.
    like: Option<Place>,
    is_copy: bool,
    added: Arc<Vec<u8>>,
}

impl HeldFiles {
    pub fn new(found: &Found, stores: &Stores, bounds: &Arc<Bounds>) -> Result<Self, HistoryError> {
        let (proposal, contents) = found.load(stores)?;
        let mut resolver = Resolver::new(bounds.clone(), Stop::never(), None).without_guards();
        let is_outdated = !proposal.if_unchanged(&resolver).is_ok_and(|stats| stats.is_some());
        let mut files = Vec::new();
        for (Proposed { at, verb, source, has_old, is_folder, files: copied, .. }, added) in
            proposal.steps.into_iter().zip(contents)
        {
            let own = has_old.then(|| at.clone());
            let removed = |at| File { at, has_old: true, new: None };
            match (verb, source) {
                (Verb::Put | Verb::Append, like) => {
                    let new = New { like: like.or(own), is_copy: verb == Verb::Append, added };
                    files.push(File { at, has_old, new: Some(new) });
                }
                (Verb::Remove(_), _) => {
                    files.extend(inside(&mut resolver, &at).iter().map(|path| removed(at.join(path))))
                }
                (_, Some(from)) => {
                    let paths = if verb == Verb::Copy && is_folder {
                        copied.into_iter().collect()
                    } else {
                        inside(&mut resolver, &from)
                    };
                    files.extend(paths.iter().map(|path| {
                        let new = New { like: Some(from.join(path)), is_copy: true, added: added.clone() };
                        File { at: at.join(path), has_old: has_old && !is_folder, new: Some(new) }
                    }));
                    files.extend(
                        paths.iter().filter(|_| verb != Verb::Copy).map(|path| removed(from.join(path))),
                    );
                }
                (_, None) => {}
            }
        }
        Ok(Self { resolver, files: files.into_iter(), is_outdated })
    }

    pub fn next(&mut self) -> Option<[Option<HeldSide>; 2]> {
        let File { at, has_old, new } = self.files.next()?;
        let new = new.map(|New { like, is_copy, added }| {
            let mut side = self.side(&at, like.as_ref(), is_copy);
            side.bytes.iter_mut().for_each(|bytes| bytes.extend_from_slice(&added));
            HeldSide { bytes: side.bytes.filter(|bytes| bytes.len() as u64 <= MAX_TEXT), ..side }
        });
        Some([has_old.then(|| self.side(&at, Some(&at), true)), new])
    }

    /// A side at `place` that has the mode of `like`, and with `is_copy` its content.
    fn side(&mut self, place: &Place, like: Option<&Place>, is_copy: bool) -> HeldSide {
        let entry = like.and_then(|like| self.resolver.entry_at(like).ok());
        let stat = entry.as_ref().and_then(|entry| entry.stat().copied());
        let is_link = is_copy && stat.is_some_and(|stat| stat.kind == Kind::Link);
        let read = || {
            let (entry, mut bytes) = (entry.as_ref()?, Vec::new());
            if is_link {
                return Some(sys::read_link(entry.folder(), entry.name()).ok()?.into_bytes());
            }
            stat.filter(|stat| stat.size <= MAX_TEXT)?;
            open_file(entry).ok()?.take(MAX_TEXT).read_to_end(&mut bytes).ok().map(|_| bytes)
        };
        let bytes = if is_copy && like.is_some() { read() } else { Some(Vec::new()) };
        HeldSide {
            path: self.resolver.view().shown(place),
            is_link,
            mode: stat.map_or(0, |stat| stat.mode),
            bytes,
        }
    }
}

/// The paths of the files and links in the folder at `place`, or `.` for anything else.
fn inside(resolver: &mut Resolver, place: &Place) -> Vec<String> {
    let folder = resolver
        .entry_at(place)
        .ok()
        .filter(|entry| entry.stat().is_some_and(|stat| stat.kind == Kind::Folder));
    let Some(Ok(folder)) = folder.map(|entry| sys::open_folder(entry.folder(), entry.name())) else {
        return vec![".".into()];
    };
    let mut paths = Vec::new();
    // If this fails, so has the fingerprint, and the change is shown as outdated.
    let _ = sys::walk::<Fault>(&folder, Unreadable::Skip, |found| {
        if names::is_ours(&found.name.to_string_lossy()) {
            return Ok(Flow::Skip);
        }
        paths.extend(matches!(found.stat.kind, Kind::File | Kind::Link).then(|| found.path.to_owned()));
        Ok(Flow::Go)
    });
    paths.sort();
    paths
}
