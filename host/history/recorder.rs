//! Writes a call's entry, and decides what happens when that fails.

use std::collections::BTreeSet;

use super::model::{Header, State, random_id};
use super::steps::StepWriter;
use super::store::{Durability, Result, Store, Trouble};
use super::stores::Stores;
use crate::commit::{Ending, How, Label, Made, Record, Recorder};
use crate::stop::Limit;

/// Steps take room too. Past its size and this much more, a history records nothing.
const ROOM_FOR_STEPS: u64 = 64 << 20;

impl Recorder for Stores {
    fn record(&self, mut call: Record<'_>) -> std::result::Result<Option<String>, Limit> {
        // An undo that went unrecorded could not be undone, and could be done twice.
        call.is_required |= self.settings.is_required || call.label.caller.is_undo;
        let trouble = match self.with_store(call.root, |store| self.write_entry(store, &mut call)) {
            Ok(id) => return Ok(Some(id)),
            Err(Trouble::Stopped(limit)) => return Err(limit),
            Err(trouble) => trouble,
        };
        if call.is_required {
            return Err(self.refusal(&call, &trouble));
        }
        self.note_missed(call.root, &trouble);
        Ok(None)
    }

    fn forget(&self, root: usize, label: &Label) {
        let remove = |store: &Store| {
            let sequences = store.sequences_at(label.time)?;
            store.transaction(Durability::Written, || {
                sequences.iter().try_for_each(|entry| store.remove_entry(*entry))
            })?;
            store.sweep()
        };
        // An entry that stays describes changes that are not there, which an undo takes as a conflict.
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
    /// All of an entry is one transaction of the database, which is on disk when this returns.
    fn write_entry(&self, store: &Store, call: &mut Record<'_>) -> Result<String> {
        let header = new_header(store, call)?;
        let room = self.make_room(store, call)?;
        let mut write = |room| {
            store.transaction(Durability::OnDisk, || {
                store.put_header(&header)?;
                let loss = StepWriter::new(self, store, &header, call, room)?.write_all()?;
                loss.clone().filter(|_| call.is_required).map_or(Ok(loss), Err)
            })
        };
        let loss = write(room).or_else(|trouble| {
            store.sweep()?;
            match trouble {
                // A disk that has no room for the content may still have some for the steps.
                Trouble::Unusable(_) => write(0).map(|loss| loss.and(Some(trouble.clone()))).or(Err(trouble)),
                trouble => Err(trouble),
            }
        })?;
        if let Some(loss) = loss {
            tracing::warn!("a change cannot be undone, because {}", loss.about(&store.path));
        }
        self.point_from_others(&header, call)?;
        Ok(header.id)
    }

    /// Makes room for what the call displaces as far as may be, and returns how much there is.
    fn make_room(&self, store: &Store, call: &Record<'_>) -> Result<u64> {
        // An undo must be able to keep what it replaces, and must not prune what it is restoring.
        if call.label.caller.is_undo {
            return Ok(u64::MAX);
        }
        let displaced = |made: &Made<'_>| match &made.swap.how {
            How::InPlace(tail) => tail.old.length,
            How::Exchange(_) | How::Move(_) => made.swap.old.map_or(0, |old| old.size),
        };
        let (wanted, most) =
            (call.changes.iter().map(displaced).fold(0, u64::saturating_add), self.settings.max_size);
        // What could never fit must not push everything else out.
        store.prune(&self.settings, if wanted <= most { wanted } else { 0 })?;
        let size = store.size()?;
        if size > most.saturating_add(ROOM_FOR_STEPS) {
            Err(Trouble::Full)
        } else {
            Ok(most.saturating_sub(size))
        }
    }

    /// Makes the entry show in the history of each other root that the call has changed.
    fn point_from_others(&self, header: &Header, call: &Record<'_>) -> Result<()> {
        let roots = |made: &Made<'_>| match &made.swap.how {
            How::Move(from) => [from.root, made.swap.place.root],
            How::Exchange(_) | How::InPlace(_) => [made.swap.place.root; 2],
        };
        let others: BTreeSet<_> =
            call.changes.iter().flat_map(roots).filter(|root| *root != call.root).collect();
        let pointer = Header { home: Some(self.key(call.root).into()), ..header.clone() };
        others.into_iter().try_for_each(|root| {
            self.with_store(root, |other| {
                other.prune(&self.settings, 0)?;
                other.transaction(Durability::Written, || other.put_header(&pointer))
            })
        })
    }

    /// An agent is not told where the history is.
    fn refusal(&self, call: &Record<'_>, trouble: &Trouble) -> Limit {
        let sentence = trouble.about(self.path(call.root));
        if call.label.caller.is_undo {
            return Limit::new(sentence);
        }
        tracing::warn!("a change was refused, because {sentence}");
        let cause = match trouble {
            Trouble::Full | Trouble::Unkeepable => trouble.to_string(),
            _ => "cannot be written".into(),
        };
        Limit::new(format!(
            "a change was refused, since it could not be undone: the required history {cause}."
        ))
    }
}

fn new_header(store: &Store, call: &Record<'_>) -> Result<Header> {
    let Label { caller, time, .. } = call.label.clone();
    let sequence = store.newest_before(i64::MAX)?.map_or(time, |newest| time.max(newest.sequence + 1));
    let mut id = random_id();
    while store.find(&id)?.is_some() {
        id = random_id();
    }
    let state = match call.ending {
        Ending::Done => State::Done,
        Ending::Failed => State::Failed,
        Ending::CutShort => State::CutShort,
    };
    Ok(Header { id, sequence, time, caller, state, has_several_changes: call.changes.len() > 1, home: None })
}
