//! Writes a call's entry. What is reported as done can be undone, so a call whose entry fails is refused.

use std::collections::BTreeSet;
use std::time::SystemTime;

use super::keeper::{Extent, Keeper};
use super::model::{Header, State, random_id};
use super::steps::StepWriter;
use super::store::{Durability, Result, Store, Trouble};
use super::stores::Stores;
use crate::commit::{Ending, How, Label, Made, Receipt, Record, Recorder};
use crate::stop::Limit;

/// Without `maxSize`, older entries go to keep a history at this size.
const USUAL_SIZE: u64 = 1 << 30;
/// The last day may pass that size while the disk has this much free.
const RESERVE: u64 = 2 << 30;

const NOT_RECORDED: &str = "This change is not recorded in the history, so it cannot be undone.";
const NOT_KEPT: &str = "The history could not keep the old content, so this change cannot be undone.";

impl Recorder for Stores {
    fn record(&self, mut call: Record<'_>) -> std::result::Result<Receipt, Limit> {
        let only_adds = call
            .changes
            .iter()
            .all(|made| matches!(made.swap.how, How::Exchange(_)) && made.swap.old.is_none());
        // An undo that went unrecorded could not be undone, and could be done twice.
        call.is_required |= (self.settings.is_required && !only_adds) || call.label.caller.is_undo;
        match self.with_store(call.root, |store| self.write_entry(store, &mut call)) {
            Ok(receipt) => Ok(receipt),
            Err(Trouble::Stopped(limit)) => Err(limit),
            Err(trouble) if call.is_required => Err(self.refusal(call.root, &trouble, call.label)),
            Err(trouble) => {
                self.note_missed(call.root, &trouble);
                Ok(Receipt { entry: None, note: Some(NOT_RECORDED) })
            }
        }
    }

    fn foresee(&self, root: usize, label: &Label, displaced: u64) -> std::result::Result<(), Limit> {
        let try_out = |store: &Store| {
            store.newest_before(i64::MAX)?;
            // The rollback leaves the old entries that this has removed.
            let tried = store.transaction(Durability::Written, || -> Result<()> {
                self.fit(store, displaced)?;
                Err(Trouble::Unkeepable)
            });
            tried
                .or_else(|trouble| if matches!(trouble, Trouble::Unkeepable) { Ok(()) } else { Err(trouble) })
        };
        let tried = if self.settings.is_required { self.with_store(root, try_out) } else { Ok(()) };
        tried.map_err(|trouble| self.refusal(root, &trouble, label))
    }

    fn forget(&self, root: usize, label: &Label) {
        let remove = |store: &Store| {
            for sequence in store.sequences_at(label.time)? {
                store.give_back(&store.files_used_by(sequence)?)?;
                store.transaction(Durability::Written, || store.remove_entry(sequence))?;
            }
            store.sweep()
        };
        // An entry that stays describes changes that are not there, which leaves an undo nothing to do.
        let _ = self.exists(root).then(|| self.with_store(root, remove));
    }

    fn has(&self, root: usize, label: &Label) -> bool {
        self.exists(root)
            && self
                .with_store(root, |store| store.sequences_at(label.time))
                .is_ok_and(|found| !found.is_empty())
    }
}

impl Stores {
    /// Keeps as much of the call as there is room for.
    fn write_entry(&self, store: &Store, call: &mut Record<'_>) -> Result<Receipt> {
        self.prepare(call.root, store, call.label)?;
        let others = other_roots(call);
        let mut header = new_header(store, call)?;
        for root in &others {
            let newest = self.with_store(*root, |other| other.newest_before(i64::MAX))?;
            header.sequence = header.sequence.max(newest.map_or(0, |newest| newest.sequence + 1));
        }
        let mut written = self.write_to(Extent::All, store, &header, call);
        if let Err(Trouble::Full | Trouble::NoRoom) = written {
            written = self.write_to(Extent::WhatUndoNeeds, store, &header, call);
        }
        let note = match written {
            Err(
                trouble @ (Trouble::Full | Trouble::NoRoom | Trouble::Unkeepable | Trouble::Unrestorable),
            ) if !call.is_required => {
                self.write_to(Extent::Steps, store, &header, call)?;
                tracing::warn!("a change cannot be undone, because {}", trouble.about(&store.path));
                Some(NOT_KEPT)
            }
            written => written.map(|()| None)?,
        };
        // The entry shows in the history of each other root that the call has changed.
        let pointer = Header { home: Some(self.key(call.root).into()), ..header.clone() };
        for root in others {
            self.with_store(root, |other| {
                self.prepare(root, other, call.label)?;
                other.transaction(Durability::Written, || other.put_header(&pointer))
            })?;
        }
        Ok(Receipt { entry: Some(header.id), note })
    }

    fn prepare(&self, root: usize, store: &Store, label: &Label) -> Result<()> {
        self.sign(root, store, label.caller.is_undo)?;
        if label.caller.is_undo { Ok(()) } else { store.expire(self.settings.keep) }
    }

    /// All of an entry is one transaction of the database, which is on disk when this returns.
    fn write_to(&self, extent: Extent, store: &Store, header: &Header, call: &mut Record<'_>) -> Result<()> {
        // An undo must be able to keep what it replaces, and must not push out what it is restoring.
        let is_bounded = !header.caller.is_undo;
        let room = self.settings.max_size.filter(|_| is_bounded).unwrap_or(u64::MAX);
        let mut keeper = Keeper { store, sequence: header.sequence, extent, room, has_linked: false };
        let written = store.transaction(Durability::OnDisk, || {
            store.put_header(header)?;
            StepWriter::new(self, &mut keeper, call)?.write_all()?;
            if keeper.has_linked {
                store.folder.sync()?;
            }
            if is_bounded { self.fit(store, 0) } else { Ok(Vec::new()) }
        });
        // A file that stays behind is swept with the next failure.
        let _ = written.as_ref().map_or_else(|_| store.sweep(), |files| store.remove_unused(files));
        written.map(drop)
    }

    /// Removes old entries to make room for `more` bytes, and returns their files.
    fn fit(&self, store: &Store, more: u64) -> Result<Vec<String>> {
        let size = self.settings.max_size.unwrap_or(USUAL_SIZE);
        let is_over = || Ok::<_, Trouble>(store.size()?.saturating_add(more) > size);
        if !is_over()? {
            return Ok(Vec::new());
        }
        // Without a cap nothing is refused for waiting, so the day goes by the entry before, and no one wrong clock counts.
        let newest = store.newest_before(i64::MAX)?.filter(|_| self.settings.max_size.is_none());
        let before = newest.map(|newest| store.newest_before(newest.sequence)).transpose()?.flatten();
        let now = before.iter().map(Header::system_time).fold(SystemTime::now(), SystemTime::min);
        let files = store.shrink_to(size.saturating_sub(more), now)?;
        match self.settings.max_size {
            Some(_) if is_over()? => Err(Trouble::Full),
            None if is_over()? && !store.folder.has_room(RESERVE) => Err(Trouble::NoRoom),
            _ => Ok(files),
        }
    }

    /// An agent is not told where the history is.
    fn refusal(&self, root: usize, trouble: &Trouble, label: &Label) -> Limit {
        let sentence = trouble.about(self.path(root));
        if label.caller.is_undo && label.caller.session.is_none() {
            return Limit::new(sentence);
        }
        tracing::warn!("a change was refused, because {sentence}");
        let (cause, advice) = match trouble {
            Trouble::Full => {
                ("is at history.maxSize", "raise that, empty it with `rootbound history forget DIR`")
            }
            Trouble::NoRoom => ("has no room on its disk", "free some with `rootbound history forget DIR`"),
            Trouble::Unkeepable => ("cannot keep a file that cannot be read", "make it readable"),
            Trouble::Unrestorable => {
                ("cannot keep a file's own encryption, or a stream over 1 MiB", "delete it by hand")
            }
            _ => ("cannot be written", "see why with `rootbound check`, restart the server"),
        };
        Limit::new(format!(
            "the change was refused, since it could not be undone: the history {cause}. The person can {advice}, \
             keep it elsewhere with --history, or do without with --no-history."
        ))
    }
}

fn other_roots(call: &Record<'_>) -> BTreeSet<usize> {
    let roots = |made: &Made<'_>| match &made.swap.how {
        How::Move(from) => [from.root, made.swap.place.root],
        How::Exchange(_) | How::InPlace(_) => [made.swap.place.root; 2],
    };
    call.changes.iter().flat_map(roots).filter(|root| *root != call.root).collect()
}

fn new_header(store: &Store, call: &Record<'_>) -> Result<Header> {
    let Label { caller, time, .. } = call.label.clone();
    let sequence = store.newest_before(i64::MAX)?.map_or(time, |newest| time.max(newest.sequence + 1));
    let mut id = caller.approved_as.clone().unwrap_or_else(random_id);
    while store.find(&id)?.is_some() {
        id = random_id();
    }
    let state = match call.ending {
        Ending::Done => State::Done,
        Ending::Failed => State::Failed,
        Ending::CutShort => State::CutShort,
    };
    Ok(Header { id, sequence, time, caller, state, home: None })
}
