//! A call's changes, from the first to the point of no return.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::time::{SystemTime, UNIX_EPOCH};

use super::folders::Folders;
use super::journal::{Journal, Line, is_full};
use super::lock::Locks;
use super::place::Place;
use super::plan::{Change, Content, Failure, Work};
use super::record::{Caller, Ending, Label, Made, Receipt, Record, Recorder};
use super::root::RootFolder;
use super::stage::{self, Stage};
use super::swap::{How, Swap};
use super::tracker::{Handle, Tracker};
use super::unsynced::Unsynced;
use super::version::Version;
use super::{change, leftovers, names};
use crate::stop::{Limit, Stop};
use crate::sys::{self, Kind};

pub struct Transaction {
    pub folders: Folders,
    pub label: Label,
    /// Whether something has been deleted that only a history can make safe to delete.
    pub needs_history: bool,
    pub(super) recorder: Option<Arc<dyn Recorder>>,
    pub(super) journal: Option<Journal>,
    pub(super) tracker: Tracker,
    /// Oldest first.
    pub(super) made: Vec<Done>,
    /// The swaps that could not be taken back, newest first.
    pub(super) standing: Vec<Done>,
    /// Where what could not go back to its place is now.
    pub(super) kept: Vec<Place>,
    pub(super) unsynced: Unsynced,
    /// Whether a power cut could leave a journal that says less than is true, and would then be taken back.
    pub(super) must_sync_end: bool,
    pub(super) token: u64,
    pub(super) names_given: usize,
}

/// A swap that has been made, with the two things that it is about.
pub(super) struct Done {
    pub swap: Swap,
    pub old: Option<Handle>,
    pub new: Option<Handle>,
    /// Whether it is a removal that could not be a rename, and so waits for the point of no return.
    pub is_deferred: bool,
}

/// How a transaction ended.
#[derive(Default)]
pub struct Outcome {
    /// Why it was taken back, unless the caller asked for that.
    pub failure: Option<Failure>,
    /// The swaps that stand, oldest first. After a rollback, these are the ones that could not be taken back.
    pub swaps: Vec<Swap>,
    /// The new names of what could not go back to its place.
    pub kept: Vec<Place>,
    pub receipt: Receipt,
}

/// A private file, which goes with its transaction.
pub struct Scratch(Arc<File>);

impl Transaction {
    /// Only a call that holds the write lock can begin one.
    pub fn begin(
        _: &Locks,
        roots: Vec<Arc<RootFolder>>,
        recorder: Option<Arc<dyn Recorder>>,
        caller: Caller,
    ) -> Self {
        let time = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros() as i64);
        Self {
            folders: Folders::new(roots),
            label: Label { caller, time, settles: Vec::new() },
            needs_history: false,
            recorder,
            journal: None,
            tracker: Tracker::default(),
            made: Vec::new(),
            standing: Vec::new(),
            kept: Vec::new(),
            unsynced: Unsynced::default(),
            must_sync_end: false,
            token: RandomState::new().hash_one(time),
            names_given: 0,
        }
    }

    pub fn has_history(&self) -> bool {
        self.recorder.is_some()
    }

    pub fn has_changes(&self) -> bool {
        !self.made.is_empty() || self.is_broken()
    }

    /// Fails if the history would refuse `changes`. It counts what is removed in full, and a replaced file as nothing,
    /// since its versions share their room.
    pub fn foresee(&self, changes: &[Change]) -> Result<(), Limit> {
        // A tool asks whether a file is protected with an append of nothing.
        let only_adds = changes.iter().all(|change| match &change.work {
            Work::Put { .. } => change.old.is_none(),
            Work::InPlace { start, content, .. } => start.is_none() && content.size() == 0,
            Work::Remove | Work::Move { .. } => false,
        });
        let Some(recorder) = self.recorder.as_ref().filter(|_| !only_adds) else { return Ok(()) };
        let removed = changes.iter().filter(|change| matches!(change.work, Work::Remove));
        let size =
            removed.filter_map(|change| change.old).fold(0_u64, |sum, old| sum.saturating_add(old.size));
        recorder.foresee(changes[0].place.root, &self.label, size)
    }

    /// Whether a failed [`Self::apply`] could not be taken back whole. All that is left to do then is to abort.
    pub fn is_broken(&self) -> bool {
        !self.standing.is_empty() || !self.kept.is_empty()
    }

    /// What this transaction has put at `place`, if anything.
    pub fn left_at(&self, place: &Place) -> Option<Version> {
        let is_there = |done: &&Done| done.new.is_some_and(|new| self.tracker.place(new) == place);
        self.made.iter().rev().find(is_there)?.swap.new
    }

    /// Makes all of `changes` or none, and returns how many files that could not be replaced were rewritten in place.
    /// With `is_whole`, they stand if the call is killed afterwards. A failure comes with the index of its change.
    pub fn apply(
        &mut self,
        changes: &[Change],
        is_whole: bool,
        stop: &Stop,
    ) -> Result<usize, (usize, Failure)> {
        let Some(first) = changes.first() else { return Ok(0) };
        let mut temps = Vec::new();
        for change in changes {
            let folder =
                if let Work::Put { stage_in, .. } = &change.work { stage_in } else { &change.place.parent() };
            temps.push(self.temporary_name(folder));
        }
        self.announce(first.place.root, &temps).map_err(|error| (0, error.into()))?;
        let (mark, journal_mark) = (self.made.len(), self.journal().end);
        let mut index = 0;
        let made = self.make_all(changes, &temps, is_whole, &mut index, stop);
        made.map_err(|failure| {
            self.roll_back(mark);
            if !self.is_broken() {
                // If this fails, the journal says to take the whole call back, which is safe.
                let _ = self.journal().truncate(journal_mark);
            }
            (index, failure)
        })
    }

    /// `index` is kept at the change that is being worked on.
    fn make_all(
        &mut self,
        changes: &[Change],
        temps: &[Place],
        is_whole: bool,
        index: &mut usize,
        stop: &Stop,
    ) -> Result<usize, Failure> {
        let journal = self.journal.as_mut().expect("the names have been announced");
        let mut stage = Stage { folders: &mut self.folders, journal, unsynced: &mut self.unsynced, stop };
        let mut swaps = Vec::new();
        for (change, temp) in changes.iter().zip(temps) {
            *index = swaps.len();
            swaps.push(stage.prepare(change, temp)?);
        }
        let is_fallback = |(change, swap): &(&Change, &Swap)| {
            matches!((&change.work, &swap.how), (Work::Put { .. }, How::InPlace(_)))
        };
        let fallbacks = changes.iter().zip(&swaps).filter(is_fallback).count();
        self.write_ahead(&swaps, is_whole)?;
        for (number, swap) in swaps.into_iter().enumerate() {
            *index = number;
            stop.check()?;
            self.perform(swap, false)?;
        }
        Ok(fallbacks)
    }

    /// Puts the staged files on disk, and the journal too where a power cut could otherwise lose something.
    fn write_ahead(&mut self, swaps: &[Swap], is_whole: bool) -> io::Result<()> {
        let is_single = swaps.len() == 1 && self.made.is_empty() && is_whole;
        let is_rewrite = |swap: &Swap| matches!(swap.how, How::InPlace(tail) if tail.old.length > 0);
        let displaces = |swap: &Swap| matches!(swap.how, How::Exchange(_)) && swap.old.is_some();
        let must_sync = swaps.len() > 1
            || swaps.iter().any(is_rewrite)
            || (self.has_history() && swaps.iter().any(displaces));
        self.must_sync_end |= !is_single;

        let journal = self.journal.as_mut().expect("the names have been announced");
        let written = journal.write(&Line::Swaps { swaps: swaps.to_vec(), is_whole });
        // A deletion must be possible on a full disk.
        written.or_else(|error| {
            if is_full(&error) && swaps.iter().all(|swap| swap.new.is_none()) { Ok(()) } else { Err(error) }
        })?;
        let Some(root) = journal.root.as_ref().filter(|_| must_sync) else { return self.unsynced.sync_all() };
        if is_single {
            let (staged, journaled) = self.unsynced.sync_during(|| sys::sync_data(&journal.file));
            return staged.and(journaled);
        }
        self.unsynced.insert(&journal.file)?;
        self.unsynced.insert(&root.file)?;
        self.unsynced.sync_all()
    }

    /// Makes one swap. If it fails once something has changed, it counts as made, and is taken back like any other.
    pub(super) fn perform(&mut self, mut swap: Swap, is_inverse: bool) -> Result<(), Failure> {
        let changed = Failure::Changed(swap.place.clone());
        let Some(other) = swap.other().cloned() else { return self.write_in_place(swap, is_inverse) };
        // The folders that wait for their sync are open, and may lie in this one.
        if sys::OPEN_FILES_BLOCK_RENAMES && swap.old.or(swap.new).is_some_and(|it| it.kind == Kind::Folder) {
            // A failure shows again at the next sync, and must not stop a rollback.
            let _ = self.unsynced.sync_all();
        }
        let is_as_expected = match swap.rename(&mut self.folders, &other) {
            // overlayfs cannot rename a folder of a lower layer, and a new name can need room.
            Err(Failure::Io(error))
                if swap.new.is_none()
                    && !is_inverse
                    && (is_full(&error) || error.kind() == ErrorKind::CrossesDevices) =>
            {
                let old = Some(self.tracker.follow(&swap.place));
                self.made.push(Done { swap, old, new: None, is_deferred: true });
                return Ok(());
            }
            renamed => renamed?,
        };
        let folders = [swap.place.parent(), other.parent()];
        self.note_made(swap);
        for folder in &folders[..if folders[0] == folders[1] { 1 } else { 2 }] {
            self.unsynced.insert(&self.folders.at(folder)?.file)?;
        }
        if is_as_expected { Ok(()) } else { Err(changed) }
    }

    fn write_in_place(&mut self, mut swap: Swap, is_inverse: bool) -> Result<(), Failure> {
        let How::InPlace(mut tail) = swap.how else { return Ok(()) };
        let journal = self.journal().file.clone();
        let is_expected = |found| is_inverse || tail.is_append || swap.old == Some(found);
        let file = tail.open(&swap, &mut self.folders, is_expected)?;
        if is_inverse && !tail.is_untouched(&file, &journal)? {
            return Err(Failure::Changed(swap.place));
        }
        let written = tail.write(&file, &journal);
        self.unsynced.insert_synced(file.into());
        swap.new = written.as_ref().ok().copied().or(swap.new);
        swap.how = How::InPlace(tail);
        self.note_made(swap);
        Ok(written.map(drop)?)
    }

    pub(super) fn note_made(&mut self, swap: Swap) {
        let old = swap.old.map(|_| self.tracker.follow(&swap.place));
        let new = swap.new.map(|_| self.tracker.follow(swap.other().unwrap_or(&swap.place)));
        if let Some(other) = swap.other() {
            self.tracker.exchange(&swap.place, other);
        }
        self.made.push(Done { swap, old, new, is_deferred: false });
    }

    /// Makes a private file in `folder`, or in memory if that cannot be changed.
    pub fn scratch(&mut self, folder: &Place) -> io::Result<Scratch> {
        let temp = self.temporary_name(folder);
        self.announce(folder.root, std::slice::from_ref(&temp))?;
        let made = change::create_private_file(&self.folders.at(folder)?.file, temp.name());
        let file =
            made.or_else(|error| if sys::is_forbidden(&error) { sys::anonymous_file() } else { Err(error) })?;
        Ok(Scratch(file.into()))
    }

    /// Writes `content` into `scratch`.
    pub fn fill(&mut self, scratch: &Scratch, content: &Content, stop: &Stop) -> Result<(), Failure> {
        stage::write(&mut self.folders, content, &scratch.0, 0, stop).map(drop)
    }

    fn temporary_name(&mut self, folder: &Place) -> Place {
        self.names_given += 1;
        folder.join(&names::temporary(self.token, self.names_given))
    }

    /// Lists temporary names in the journal before anything has them, so that no kill leaves one unknown.
    fn announce(&mut self, root: usize, temps: &[Place]) -> io::Result<()> {
        if self.journal.is_none() {
            self.journal = Some(Journal::create(&self.folders.roots, root, &self.label)?);
        }
        let mut last_folder = None;
        for temp in temps {
            self.tracker.follow(temp);
            // A folder that is not there yet has no leftovers.
            if last_folder.replace(temp.parent()) != last_folder
                && let Ok((folder, _)) = self.folders.holding(temp)
            {
                let _ = leftovers::sweep_once(&self.folders.roots[temp.root], &folder.file);
            }
        }
        self.journal()
            .write(&Line::Temporary(temps.to_vec()))
            .or_else(|error| if is_full(&error) { Ok(()) } else { Err(error) })
    }

    pub(super) fn journal(&mut self) -> &mut Journal {
        self.journal.as_mut().expect("a change begins the journal")
    }

    /// Syncs the changes, has the history record them, and lets go of what they displaced. The last step is the
    /// point of no return: a failure or a cancellation before it takes everything back.
    pub fn commit(mut self, ending: Ending, stop: &Stop) -> Outcome {
        if self.made.is_empty() && self.label.settles.is_empty() {
            return self.end(Receipt::default(), None);
        }
        let mut unsynced = std::mem::take(&mut self.unsynced);
        // Keeping old content takes as long as that is large, which the guest cannot help.
        let stop = stop.without_deadline();
        let (synced, recorded) = match self.has_history() {
            true => unsynced.sync_during(|| self.record(ending, None, &stop)),
            false => (unsynced.sync_all(), Ok(Receipt::default())),
        };
        let checked = recorded.map_err(Failure::from).and_then(|receipt| {
            synced?;
            self.require_displaced_unchanged()?;
            stop.check()?;
            Ok(receipt)
        });
        match checked {
            Ok(receipt) => self.end(receipt, None),
            Err(failure) => {
                self.roll_back(0);
                self.forget();
                self.end_rolled_back(Some(failure))
            }
        }
    }

    /// Takes everything back.
    pub fn abort(mut self) -> Outcome {
        self.roll_back(0);
        self.end_rolled_back(None)
    }

    /// A program may have written to a file, or into a folder, that it had open before the swap.
    fn require_displaced_unchanged(&mut self) -> Result<(), Failure> {
        let made = std::mem::take(&mut self.made);
        let changed =
            made.iter().find(|done| !self.is_displaced_unchanged(done)).map(|done| done.swap.place.clone());
        self.made = made;
        changed.map_or(Ok(()), |place| Err(Failure::Changed(place)))
    }

    pub(super) fn is_displaced_unchanged(&mut self, done: &Done) -> bool {
        let (How::Exchange(_), Some(old)) = (&done.swap.how, done.old) else { return true };
        Version::at(&mut self.folders, self.tracker.place(old))
            .is_ok_and(|found| found.is_none() || found == done.swap.old)
    }

    pub(super) fn record(
        &mut self,
        ending: Ending,
        takes_back: Option<&str>,
        stop: &Stop,
    ) -> Result<Receipt, Limit> {
        let Some(recorder) = &self.recorder else { return Ok(Receipt::default()) };
        let place = |handle| self.tracker.place(handle).clone();
        let changes = self.made.iter().map(|done| Made {
            swap: &done.swap,
            old_at: done.old.map(place),
            new_at: done.new.map(place),
        });
        recorder.record(Record {
            root: self.first_root(),
            label: &self.label,
            ending,
            takes_back,
            is_required: self.needs_history,
            changes: changes.collect(),
            folders: &mut self.folders,
            journal: self.journal.as_ref().map(|journal| &*journal.file),
            stop,
        })
    }

    pub(super) fn forget(&self) {
        let writable = self.folders.roots.iter().enumerate().filter(|(_, root)| root.writable);
        if let Some(recorder) = &self.recorder {
            writable.for_each(|(root, _)| recorder.forget(root, &self.label));
        }
    }

    pub(super) fn first_root(&self) -> usize {
        let first_writable = || self.folders.roots.iter().position(|root| root.writable).unwrap_or(0);
        self.made
            .first()
            .map_or_else(first_writable, |done| done.swap.other().unwrap_or(&done.swap.place).root)
    }

    /// What could not be taken back is recorded as a call that was cut short.
    fn end_rolled_back(mut self, failure: Option<Failure>) -> Outcome {
        self.made = std::mem::take(&mut self.standing).into_iter().rev().collect();
        self.label.settles.clear();
        let recorded =
            (!self.made.is_empty()).then(|| self.record(Ending::CutShort, None, &Stop::never()).ok());
        self.end(recorded.flatten().unwrap_or_default(), failure)
    }

    /// Removes the temporary files, and last the journal.
    pub(super) fn end(mut self, receipt: Receipt, failure: Option<Failure>) -> Outcome {
        if let Some(mut journal) = self.journal.take() {
            let deferred = self.made.iter().filter(|done| done.is_deferred).filter_map(|done| done.old);
            let temps = self.tracker.places().filter(|place| names::as_temporary(place.name()).is_some());
            let doomed: Vec<_> = deferred.map(|old| self.tracker.place(old)).chain(temps).cloned().collect();
            let marked = journal.write(&Line::Discard(doomed.clone()));
            if marked
                .and_then(|()| if self.must_sync_end { sys::sync_data(&journal.file) } else { Ok(()) })
                .is_err()
            {
                // Without that line, a journal that outlived its temporary files would be taken back.
                journal.remove();
            }
            discard(&mut self.folders, &doomed);
            journal.remove();
        }
        Outcome {
            failure,
            swaps: self.made.into_iter().map(|done| done.swap).collect(),
            kept: self.kept,
            receipt,
        }
    }
}

pub(super) fn discard(folders: &mut Folders, places: &[Place]) {
    for place in places {
        folders.release(place);
        // A folder that cannot be opened has gone with one above it.
        if let Ok((folder, name)) = folders.holding(place)
            && let Err(error) = leftovers::remove_whole(&folder.file, name)
        {
            tracing::warn!(%error, "{:?} could not be removed", place.path);
        }
    }
}

impl Scratch {
    pub fn file(&self) -> &Arc<File> {
        &self.0
    }

    pub fn write(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        change::write_at(&self.0, bytes, offset)
    }

    pub fn set_size(&self, size: u64) -> io::Result<()> {
        self.0.set_len(size)
    }
}
