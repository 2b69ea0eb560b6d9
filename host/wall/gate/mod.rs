//! The gate: the only code that changes a root. Every change takes the same steps in one order.

mod attributes;
mod audited;
mod batch;
mod leftovers;
mod perform;
mod summary;
mod temps;
mod unsynced;

use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use self::leftovers::Sweep;
pub use self::leftovers::clear_after_killed_batch;
use self::summary::Summary;
use self::temps::Temps;
use self::unsynced::Unsynced;
use super::activity::Changes;
use super::bounds::Bounds;
use super::change::{Author, Change};
use super::fault::Result;
use super::history::{Ending, Recorder};
use super::lock::Tallies;
use super::names::Purpose;
use super::resolve::{Access, Entry, Place, Resolver, Role, View};
use super::rules::{Hidden, Ledger, Rules, Sources, check_copy};
use super::stop::{Cancel, Stop};
use super::sys::{Id, Kind};
use crate::history::PathChange;

/// Cleaning up goes on past the call's deadline, but not for ever.
const CLEAN_UP_TIME: Duration = Duration::from_secs(10);

pub struct Gate {
    author: Author,
    rules: Rules,
    ledger: Ledger,
    sources: Sources,
    temps: Temps,
    pub recorder: Recorder,
    summary: Summary,
    changes: Changes,
    unsynced: Unsynced,
}

pub struct Finished {
    pub changes: Changes,
    pub synced: std::io::Result<()>,
    /// A sentence on what a call that was cut short had changed.
    pub standing: Option<String>,
    /// Whether the history is waiting to take the call back.
    pub is_to_be_taken_back: bool,
    /// What the roots hold now, for those where that is known.
    pub tallies: Tallies,
}

impl Gate {
    pub fn new(bounds: &Bounds, author: Author, recorder: Recorder) -> Self {
        Self {
            author,
            rules: Rules::new(author),
            ledger: Ledger::default(),
            sources: Sources::default(),
            temps: Temps::default(),
            recorder,
            summary: Summary::default(),
            changes: Changes::default(),
            unsynced: Unsynced::new(bounds),
        }
    }

    /// Spares the call a walk of the roots, unless it comes to the quota.
    pub fn take_over(&mut self, view: &View, tallies: Tallies) {
        if let Some(quota) = view.bounds.quota {
            self.ledger.take_over(quota, tallies);
        }
    }

    /// Returns the file or folder that the change made or opened, if it is of that kind.
    pub fn apply(&mut self, resolver: &mut Resolver, change: Change<'_>) -> Result<Option<Arc<File>>> {
        let view = resolver.view();
        self.admit(view, change)?;
        let audited = audited::describe(view, change)?;
        let ready = self.record(view, change);
        let performed =
            ready.and_then(|()| perform::change(resolver, change, &mut self.temps, &self.sources));
        self.recorder.after(&performed);
        let opened = performed?;
        self.account(resolver.view(), change, audited, opened.as_ref())?;
        Ok(opened)
    }

    /// Changes nothing, and fails if the grant protects `entry` or a part of it.
    pub fn judge(&mut self, view: &View, entry: &Entry) -> Result<()> {
        let hidden = self.rules.judge(view, entry)?;
        self.accept_loss(&hidden)
    }

    fn accept_loss(&mut self, hidden: &Hidden) -> Result<()> {
        hidden.require_history(self.recorder.is_on())?;
        if hidden.precious.is_some() {
            self.recorder.require();
        }
        // A deletion may be judged before it is made.
        self.changes.hidden_deleted = self.changes.hidden_deleted.max(hidden.files);
        Ok(())
    }

    /// Permits a change, clears its way and charges it.
    fn admit(&mut self, view: &View, change: Change<'_>) -> Result<()> {
        let hidden = self.rules.permit(view, change)?;
        self.accept_loss(&hidden)?;
        leftovers::clear_the_way(view, change)?;
        if self.author == Author::Undo {
            return Ok(());
        }
        let count = || leftovers::clear_and_count(view, Sweep::Routine);
        if let Change::Make { entry, kind } = change
            && let Role::Reserved { purpose, .. } = entry.role()
            && let Some((source, place)) = self.sources.named_by(*purpose, kind)
        {
            if let Some(folder) = &source.folder {
                let is_move = matches!(purpose, Purpose::Copy { is_move: true, .. });
                self.changes.hidden_left_out += check_copy(view, folder, place, is_move)?;
            }
            self.ledger.foresee_copy(view, source, place, count)?;
        }
        self.ledger.charge(view, change, count)
    }

    /// Notes a change that has been made: for the audit log, the next sync and the quota.
    fn account(
        &mut self,
        view: &View,
        change: Change<'_>,
        audited: Option<PathChange>,
        opened: Option<&Arc<File>>,
    ) -> Result<()> {
        audited::add(&mut self.changes, audited);
        self.summary.add(view, change, opened.map(Arc::as_ref))?;
        self.unsynced.add(view, change, opened)?;
        self.ledger.settle(view, change, opened)
    }

    /// Puts on disk what the history needs, and the temporary file that is about to get its real name.
    fn record(&mut self, view: &View, change: Change<'_>) -> Result<()> {
        if matches!(change, Change::Rename { from, .. } if matches!(from.role(), Role::InTemporary { .. })) {
            // The guest's own sync of it was put off.
            self.sync_all()?;
        }
        let Change::Replace { temp, target } = change else { return self.recorder.before(view, change) };
        let temp = self.temps.prepare(temp, target, &mut self.unsynced)?;
        if !self.recorder.is_on() {
            return Ok(self.unsynced.sync(&temp)?);
        }
        let (synced, recorded) = self.unsynced.sync_during(&temp, || self.recorder.before(view, change));
        recorded?;
        Ok(synced?)
    }

    /// Notes what was opened for reading. It may be the source of a copy, and its space stays in use.
    pub fn note_read(&mut self, resolver: &Resolver, entry: &Entry, file: &Arc<File>) -> Result<()> {
        if resolver.access() == Access::Write {
            self.sources.note(file, entry.place())?;
            self.ledger.note_open(resolver.view(), file)?;
        }
        Ok(())
    }

    /// Notes that the guest has read `link`, and so may go to `end` by its own name.
    pub fn note_link(&mut self, view: &View, link: &Entry, end: &Entry) {
        self.rules.note_link(view, link, end);
    }

    pub fn sync(&mut self, file: &File) -> Result<()> {
        Ok(self.unsynced.sync_if_changed(file)?)
    }

    pub fn sync_all(&mut self) -> std::io::Result<()> {
        self.unsynced.sync_all()
    }

    pub fn clear_leftovers_beside(&self, view: &View, entry: &Entry) {
        // What stays is cleared by a later write.
        let _ = leftovers::sweep(view, entry.folder(), Sweep::Thorough);
    }

    /// Removes the call's temporary files, puts its changes on disk, and then ends its entry in the history.
    pub fn finish(&mut self, resolver: &mut Resolver, ending: Ending) -> Finished {
        let was_cut_short = ending == Ending::CutShort;
        let is_to_be_taken_back = was_cut_short && self.recorder.has_entry();
        // A call that is cancelled between two changes has left nothing half done.
        let was_between_changes = resolver.view().stop.is_cancelled() && self.temps.is_empty();
        resolver.restart(Stop::new(CLEAN_UP_TIME, Cancel::default()));
        self.temps.discard_all(&resolver.view().stop);
        if was_cut_short && !was_between_changes && !is_to_be_taken_back {
            for (id, place) in self.summary.made_folders().into_iter().rev() {
                // One that holds something stays, and is reported.
                let _ = self.remove_own_folder(resolver, id, &place);
            }
        }
        let view = resolver.view();
        let synced = self.sync_all();
        let ended = if is_to_be_taken_back {
            Ok(self.recorder.leave_unfinished(view))
        } else {
            self.recorder.finish(view, ending)
        };
        let mut changes = std::mem::take(&mut self.changes);
        let ended = ended.map(|entry| changes.entry = entry);
        let standing = self.summary.standing(view).filter(|_| was_cut_short);
        let tallies = if was_cut_short { Tallies::new() } else { self.ledger.hand_over() };
        Finished { changes, synced: synced.and(ended), standing, is_to_be_taken_back, tallies }
    }

    fn remove_own_folder(&mut self, resolver: &mut Resolver, id: Id, place: &Place) -> Result<()> {
        let entry = resolver.entry_at(place)?;
        if entry.existing()?.id == id {
            self.apply(resolver, Change::Remove { entry: &entry, kind: Kind::Folder })?;
        }
        Ok(())
    }
}
