//! Taking changes back. An undo is a call like any other: under the lock, through the wall and the engine, and
//! recorded. No guest runs.

mod body;
mod compare;
mod difference;
mod guarded;
mod later;
mod merge;
mod operation;
mod paths;
mod plan;
mod runs;
mod select;
mod tree;

use std::collections::HashSet;
use std::sync::Arc;

pub use self::compare::{Comparison, Difference, Version};
use self::guarded::Guarded;
use self::operation::Operation;
use self::plan::{Plan, Planned};
use self::runs::Runs;
pub use self::select::Selected;
use self::select::{Cast, Role};
use super::api::{HistoryError, Selection, UndoOptions, Undone};
use super::stores::Stores;
use crate::commit::{self, Caller, Ending, Recorder, Transaction};
use crate::error::{Code, Error};
use crate::stop::{Cancel, Stop};
use crate::wall::for_undo::{Author, Gate, Resolver};
use crate::wall::{Activity, Bounds, Session};

pub struct Undo<'a> {
    pub bounds: &'a Arc<Bounds>,
    pub stores: &'a Arc<Stores>,
    pub caller: Caller,
    pub cancel: Cancel,
    /// The session of an agent that takes back its own calls. The guards and the quota bind it.
    pub agent: Option<Arc<Session>>,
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
        let cast = selected.cast()?;
        let is_taken = |(_, steps): &&Cast| steps.iter().any(|(_, role)| *role == Role::Taken);
        let approved =
            cast.iter().filter(is_taken).find_map(|(entry, _)| entry.header.caller.approved_as.as_ref());
        if let Some(id) = approved.filter(|_| self.agent.is_some()) {
            let why = format!(
                "the person approved {id}, so only they can undo it. Nothing was changed. Give a `path` to reach an earlier call."
            );
            return Err(Error::new(Code::Denied, why).into());
        }
        let guarded =
            self.agent.as_ref().map(|_| Guarded(Resolver::new(self.bounds.clone(), Stop::never(), None)));
        let mut plan = Plan::new(&mut resolver, guarded, Runs::of(&cast));
        for (entry, steps) in &cast {
            plan.add_entry(entry, steps)?;
        }
        let Planned { operations, settled, conflicts, remarks } = plan.finish(options.is_forced)?;
        if !options.is_dry_run {
            let mut transaction =
                Transaction::begin(lock.locks(), self.bounds.folders(), Some(recorder), self.caller);
            transaction.label.settles = settled;
            let has_quota = self.agent.is_some();
            let gate = Gate::new(Author::Undo, transaction, None).in_session(self.agent, false);
            carry_out(gate, &mut resolver, &operations, has_quota, activity)?;
            for (store, name) in operations.iter().filter_map(Operation::kept_file) {
                // If the history keeps a second name of the file, its size shows whether it has been changed.
                let _ = store.give_back(std::slice::from_ref(name));
            }
        }
        Ok(Undone {
            id: activity.changes.entry.clone(),
            entries: cast.iter().filter(is_taken).map(|(entry, _)| entry.header.id.clone()).collect(),
            changes: operations.into_iter().filter_map(|operation| operation.change).collect(),
            overridden: conflicts,
            warnings: [remarks, selected.warnings()].concat(),
        })
    }
}

/// Does all of the operations, or none.
fn carry_out(
    mut gate: Gate,
    resolver: &mut Resolver,
    operations: &[Operation],
    has_quota: bool,
    activity: &mut Activity,
) -> Result<(), Error> {
    let mut taken = HashSet::new();
    let steps: Result<Vec<_>, _> =
        operations.iter().map(|operation| operation.to_step(resolver, &mut taken)).collect();
    let steps = steps.map_err(|fault| fault.to_error())?;
    let filled: Vec<_> = steps.iter().map(|(step, content)| (step, content.clone())).collect();
    let refusal = gate.commit_in_rounds(resolver, &filled, has_quota, activity).err();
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
    let code = if matches!(code, Code::Changed | Code::Quota) { code } else { Code::Io };
    Err(Error::new(code, format!("the undo failed, because {cause}. {aftermath}")))
}
