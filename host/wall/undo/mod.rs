//! Taking changes back. An undo is a call like any other: under the lock, through the resolver and the
//! gate, and recorded. No guest runs, and none can ask for one.

mod body;
mod compare;
mod difference;
mod plan;
mod recover;
mod restore;
mod select;
mod tree;

use std::sync::Arc;

pub use self::compare::{Comparison, Difference, Version};
use self::plan::Plan;
pub use self::recover::{Whose, recover};
use self::restore::{Operation, Restorer};
pub use self::select::Selected;
use super::activity::Activity;
use super::bounds::Bounds;
use super::explain;
use super::gate::clear_after_killed_batch;
use super::history::{Caller, Ending, Header, Recorder, Stores};
use super::lock::{Locks, WriteLock};
use super::stop::{Cancel, Stop};
use crate::error::{Code, Error};
use crate::history::{HistoryError, Selection, Span, UndoOptions, Undone};

const UNCHANGED: &str = "Nothing was changed";
const PARTLY_CHANGED: &str = "Not all that it had done could be taken back: the log shows what stands";

pub struct Undo<'a> {
    pub bounds: &'a Arc<Bounds>,
    pub stores: &'a Arc<Stores>,
    pub caller: Caller,
    pub cancel: Cancel,
}

impl Undo<'_> {
    /// `activity` gets what was changed.
    pub fn run(
        self,
        selection: &Selection,
        options: UndoOptions,
        activity: &mut Activity,
    ) -> Result<Undone, HistoryError> {
        let waiting = Stop::new(self.bounds.limits.timeout, self.cancel.clone());
        let lock = WriteLock::acquire(self.bounds, &waiting)?;
        let locks = lock.locks();
        let mut recovered = Vec::new();
        if !options.is_dry_run {
            clear_after_killed_batch(self.bounds, locks);
            recovered = recover(self.bounds, locks, self.stores, Whose::Earlier);
        }
        let Some(call) =
            recovered.into_iter().find(|call| call.is_taken_back() && covers(selection, &call.header))
        else {
            return self.undo_entries(locks, selection, options, activity);
        };
        // Whoever asks for an undo after a crash means the call that crashed, and not the one before it.
        let is_all = match &selection.span {
            Span::SinceEntry(id) => *id == call.header.id,
            Span::Since(_) => false,
            Span::Usual | Span::Entry(_) => true,
        };
        let first = Undone::from(call);
        if is_all {
            return Ok(first);
        }
        match self.undo_entries(locks, selection, options, activity) {
            Ok(rest) => Ok(Undone {
                entries: [first.entries, rest.entries].concat(),
                changes: [first.changes, rest.changes].concat(),
                ..rest
            }),
            Err(HistoryError::NothingSelected(_)) if matches!(selection.span, Span::Since(_)) => Ok(first),
            Err(error) => Err(error),
        }
    }

    fn undo_entries(
        &self,
        locks: &Locks,
        selection: &Selection,
        options: UndoOptions,
        activity: &mut Activity,
    ) -> Result<Undone, HistoryError> {
        let recorder = Recorder::new(Some(self.stores.clone()), self.caller.clone());
        let mut restorer = Restorer::new(self.bounds, locks, &self.cancel, recorder);
        let mut selected = Selected::new(self.stores, self.bounds, selection)?;
        let chosen = selected.steps_to_undo()?;
        let mut plan = Plan::new(&mut restorer.resolver);
        for (entry, steps) in &chosen {
            plan.add_entry(entry, steps)?;
        }
        let bytes_to_roll_back = plan.bytes_to_roll_back();
        let (operations, conflicts) = plan.finish(options.is_forced)?;
        if !options.is_dry_run {
            self.carry_out(locks, restorer, &operations, bytes_to_roll_back, activity)?;
        }
        Ok(Undone {
            id: activity.changes.entry.clone(),
            entries: chosen.iter().map(|(entry, _)| entry.header.id.clone()).collect(),
            changes: operations.into_iter().filter_map(|operation| operation.change).collect(),
            overridden: conflicts,
            warnings: selected.warnings(),
        })
    }

    /// Does all of the operations, or takes back those that it has done.
    fn carry_out(
        &self,
        locks: &Locks,
        mut restorer: Restorer,
        operations: &[Operation],
        bytes_to_roll_back: u64,
        activity: &mut Activity,
    ) -> Result<(), Error> {
        let failed = |cause: &str, outcome: &str| {
            Error::new(Code::Io, format!("the undo failed, because {cause}. {outcome}."))
        };
        // On a disk that it shares with the root, the history could use up the room that the undo frees.
        let home = operations.first().map_or(0, |operation| operation.root);
        let reserve = self.stores.reserve(home, bytes_to_roll_back);
        let reserve = reserve.map_err(|trouble| failed(&trouble.about(self.stores.path(home)), UNCHANGED))?;
        let restored = operations.iter().try_for_each(|operation| restorer.run(operation));
        drop(reserve);

        let finished = restorer.finish(if restored.is_ok() { Ending::Done } else { Ending::CutShort });
        if let Err(cause) = restored {
            let recovered = recover(self.bounds, locks, self.stores, Whose::Own);
            let is_taken_back =
                finished.changes.listed.is_empty() || recovered.iter().any(|call| call.standing_steps == 0);
            return Err(failed(&cause, if is_taken_back { UNCHANGED } else { PARTLY_CHANGED }));
        }
        activity.changes = finished.changes;
        finished.synced.map_err(|error| explain::failed_sync(&error))
    }
}

/// Whether the selection has all of the newest call, which is no longer in the history.
fn covers(selection: &Selection, newest: &Header) -> bool {
    let is_in_span = match &selection.span {
        Span::Usual => !newest.caller.is_undo,
        Span::Entry(id) => *id == newest.id,
        Span::SinceEntry(_) => true,
        Span::Since(time) => newest.system_time() >= *time,
    };
    is_in_span && selection.paths.is_empty() && newest.caller.may_be(selection.tenant.as_deref())
}
