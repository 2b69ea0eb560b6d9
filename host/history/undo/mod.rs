//! Taking changes back. An undo is a call like any other: under the lock, through the wall and the engine, and
//! recorded. No guest runs, and none can ask for one.

mod body;
mod compare;
mod difference;
mod operation;
mod plan;
mod select;
mod tree;

use std::sync::Arc;

pub use self::compare::{Comparison, Difference, Version};
use self::operation::Operation;
use self::plan::Plan;
pub use self::select::Selected;
use super::api::{HistoryError, Selection, UndoOptions, Undone};
use super::stores::Stores;
use crate::commit::{self, Caller, Ending, Recorder, Transaction};
use crate::error::{Code, Error};
use crate::stop::{Cancel, Stop};
use crate::wall::for_undo::{Author, Gate, Resolver};
use crate::wall::{Activity, Bounds};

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
        let stop = Stop::new(self.bounds.limits.timeout, self.cancel.clone());
        let lock = self.bounds.lock(&stop)?;
        let recorder: Arc<dyn Recorder> = self.stores.clone();
        if !options.is_dry_run {
            commit::recover(lock.locks(), &self.bounds.folders(), Some(&recorder));
        }
        // An undo's work is as large as what the history has kept, so it has no deadline.
        let mut resolver =
            Resolver::new(self.bounds.clone(), stop.without_deadline(), Some(lock.locks().clone()))
                .without_guards();
        let mut selected = Selected::new(self.stores, self.bounds, selection)?;
        let chosen = selected.steps_to_undo()?;
        let mut plan = Plan::new(&mut resolver);
        for (entry, steps) in &chosen {
            plan.add_entry(entry, steps)?;
        }
        let (operations, settled, conflicts) = plan.finish(options.is_forced)?;
        if !options.is_dry_run {
            let mut transaction =
                Transaction::begin(lock.locks(), self.bounds.folders(), Some(recorder), self.caller);
            transaction.label.settles = settled;
            carry_out(Gate::new(Author::Undo, transaction, None), &mut resolver, &operations, activity)?;
        }
        Ok(Undone {
            id: activity.changes.entry.clone(),
            entries: chosen.iter().map(|(entry, _)| entry.header.id.clone()).collect(),
            changes: operations.into_iter().filter_map(|operation| operation.change).collect(),
            overridden: conflicts,
            warnings: selected.warnings(),
        })
    }
}

/// Does all of the operations, or none.
fn carry_out(
    mut gate: Gate,
    resolver: &mut Resolver,
    operations: &[Operation],
    activity: &mut Activity,
) -> Result<(), Error> {
    let steps: Result<Vec<_>, _> = operations.iter().map(|operation| operation.to_step(resolver)).collect();
    let steps = steps.map_err(|fault| fault.to_error())?;
    let filled: Vec<_> = steps.iter().map(|(step, content)| (step, content.clone())).collect();
    let refusal = gate.commit_in_rounds(resolver, &filled, activity).err();
    let finished = gate.finish(resolver.view(), refusal.is_none().then_some(Ending::Done));
    activity.changes = finished.changes;
    let (code, cause) = match (refusal, finished.fault) {
        (None, None) => return Ok(()),
        (Some((number, fault)), _) => {
            let path = operations[number].change.as_ref().map_or(".", |change| &change.path);
            (fault.to_error().code(), format!("{path:?} could not be restored: {}", fault.cause()))
        }
        (None, Some(fault)) => (fault.to_error().code(), fault.cause()),
    };
    let aftermath = finished.aftermath.unwrap_or_else(|| "Nothing was changed.".into());
    let code = if code == Code::Changed { code } else { Code::Io };
    Err(Error::new(code, format!("the undo failed, because {cause}. {aftermath}")))
}
