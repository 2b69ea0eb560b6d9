//! Ends a call that was killed, from its journal. One that was fully made stands, and any other is taken back.

use std::io;
use std::sync::Arc;

use super::journal::{self, Journal, Line};
use super::lock::Locks;
use super::place::Place;
use super::record::{Caller, Ending, Receipt, Recorder};
use super::root::RootFolder;
use super::swap::How;
use super::transaction::{Transaction, discard};
use super::{leftovers, names};
use crate::stop::Stop;
use crate::sys;

/// What the history calls the taking back of a killed call.
pub const RECOVERY: &str = "recovery";

/// Whether a call is changing these roots, or was killed while it did.
pub fn has_journal(roots: &[Arc<RootFolder>]) -> bool {
    let name = journal::name(roots);
    roots.iter().any(|root| root.writable && sys::stat_at(&root.file, &name).is_ok_and(|stat| stat.is_some()))
}

/// Returns a sentence on the call that it has taken back, if there was one.
pub fn recover(
    locks: &Locks,
    roots: &[Arc<RootFolder>],
    recorder: Option<&Arc<dyn Recorder>>,
) -> Option<String> {
    let (name, mut report) = (journal::name(roots), None);
    for root in roots.iter().filter(|root| root.writable) {
        let transaction = || Transaction::begin(locks, roots.to_vec(), recorder.cloned(), Caller::default());
        let ended = leftovers::sweep_after_old_batch(root).and_then(|()| match Journal::find(root, &name)? {
            Some((journal, lines)) => transaction().resume(journal, lines),
            None => Ok(None),
        });
        match ended {
            Ok(sentence) => report = sentence.inspect(|sentence| tracing::warn!("{sentence}")).or(report),
            Err(error) => tracing::warn!(%error, "a call that was killed could not be ended"),
        }
    }
    report
}

impl Transaction {
    fn resume(mut self, journal: Journal, lines: Vec<Line>) -> io::Result<Option<String>> {
        let mut lines = lines.into_iter();
        let Some(Line::Start { roots: inodes, label, .. }) = lines.next() else {
            journal.remove();
            return Ok(None);
        };
        self.label = label;
        let file = journal.file.clone();
        (self.journal, self.must_sync_end) = (Some(journal), true);
        let (mut is_whole, mut is_rolling_back) = (false, false);
        for line in lines {
            match line {
                Line::Temporary(temps) => {
                    for temp in temps {
                        let temp = self.locate(temp, &inodes)?;
                        self.tracker.follow(&temp);
                    }
                }
                Line::Swaps { swaps, is_whole: says_whole } => {
                    is_whole = says_whole;
                    for mut swap in swaps {
                        swap.place = self.locate(swap.place, &inodes)?;
                        if let How::Exchange(other) | How::Move(other) = &mut swap.how {
                            *other = self.locate(other.clone(), &inodes)?;
                        }
                        self.note_made(swap);
                    }
                }
                Line::RollBack => is_rolling_back = true,
                Line::Discard(places) => {
                    let places: io::Result<Vec<_>> =
                        places.into_iter().map(|place| self.locate(place, &inodes)).collect();
                    // What had to be removed under its own name may be a person's by now.
                    let mut places = places?;
                    places.retain(|place| names::as_temporary(place.name()).is_some());
                    discard(&mut self.folders, &places);
                    self.journal().remove();
                    return Ok(None);
                }
                Line::Start { .. } | Line::Blob(_) => {}
            }
        }
        if !is_rolling_back
            && self.recorder.as_ref().is_some_and(|recorder| recorder.has(self.first_root(), &self.label))
        {
            self.keep_what_changed();
            self.end(Receipt::default(), None);
            return Ok(None);
        }
        self.forget();
        let is_fully_made = self.drop_unmade(&file, is_rolling_back);
        if self.made.is_empty() {
            self.abort();
        } else if is_whole
            && is_fully_made
            && !is_rolling_back
            && self.record(Ending::CutShort, None, &Stop::never()).is_ok()
        {
            self.keep_what_changed();
            self.end(Receipt::default(), None);
        } else {
            return Ok(Some(self.take_back_killed()));
        }
        Ok(None)
    }

    /// A place of the journal as this grant knows it. A journal may come with a tree, so it gets no way out of a root.
    fn locate(&self, place: Place, inodes: &[u64]) -> io::Result<Place> {
        let is_its_root =
            |root: &Arc<RootFolder>| root.writable && Some(&root.id.inode) == inodes.get(place.root);
        let is_plain =
            place.path.is_empty() || place.path.split('/').all(|name| !matches!(name, "" | "." | ".."));
        let root = self.folders.roots.iter().position(is_its_root).filter(|_| is_plain);
        Ok(Place { root: root.ok_or(io::ErrorKind::InvalidData)?, ..place })
    }

    /// Forgets the last swaps, as far as they have left no sign of being made. Returns false if any is known not to be.
    fn drop_unmade(&mut self, journal: &std::fs::File, was_rolling_back: bool) -> bool {
        let mut is_fully_made = true;
        let mut later = Vec::new();
        while let Some(done) = self.made.pop() {
            let is_made = done.swap.is_made(&mut self.folders, journal).ok().flatten();
            is_fully_made &= is_made != Some(false);
            if is_made == Some(true) || done.swap.is_torn(&mut self.folders, journal).unwrap_or(false) {
                // Only a rollback that had to leave this swap standing can have taken back earlier ones.
                let may_have_gaps = was_rolling_back && !matches!(done.swap.how, How::Move(_));
                later.push(done);
                if !may_have_gaps {
                    break;
                }
            } else if let Some(other) = done.swap.other() {
                self.tracker.exchange(&done.swap.place, other);
            }
        }
        self.made.extend(later.into_iter().rev());
        is_fully_made
    }

    /// A person may have saved in the moment of a swap, and the call been killed before it looked.
    fn keep_what_changed(&mut self) {
        let made = std::mem::take(&mut self.made);
        for done in &made {
            if let Some(old) = done.old.filter(|_| !self.is_displaced_unchanged(done)) {
                self.keep(old, done.swap.place.name());
            }
        }
        self.made = made;
    }

    /// The history gets the call as far as it came, and the rollback as an undo of it, which can be undone in turn.
    fn take_back_killed(mut self) -> String {
        let _ = self.journal().write(&Line::RollBack);
        self.label.settles.clear();
        let killed =
            self.record(Ending::CutShort, None, &Stop::never()).ok().and_then(|receipt| receipt.entry);
        let tool = std::mem::replace(&mut self.label.caller.tool, RECOVERY.into());
        self.label.caller.is_undo = true;
        self.made = self.roll_back(0);
        let entry =
            killed.and_then(|killed| self.record(Ending::Done, Some(&killed), &Stop::never()).ok()?.entry);
        let extent = if self.is_broken() { ", except where someone has changed its files since" } else { "" };
        let redo = entry.map(|id| format!(" The history has that as {id}.")).unwrap_or_default();
        self.end(Receipt::default(), None);
        format!("An earlier call to {tool:?} was killed half way, and has been taken back{extent}.{redo}")
    }
}
