//! The gate: both doors and every undo pass their steps here, and nothing else reaches the engine.

use std::sync::Arc;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::activity::{Activity, Changes};
use super::explain;
use super::fault::{Fault, Refusal, Result};
use super::plan::{Plan, Planned};
use super::proposal::{Holder, Proposal};
use super::resolve::{Resolver, View};
use super::rules::{DenyWrite, Quota};
use super::session::Session;
use super::step::{Action, Author, Expected, Step};
use crate::commit::{Content, Ending, Failure, Outcome, Place, Tallies, Transaction};

/// A step with the content that it writes.
pub type Filled<'a> = (&'a Step, Content);

pub struct Gate {
    author: Author,
    pub transaction: Transaction,
    pub deny_write: DenyWrite,
    pub quota: Quota,
    /// The session that sees the changes, and whether it is kept from stale rewrites.
    session: Option<(Arc<Session>, bool)>,
    /// The files that were replaced whole without that check.
    unchecked: Vec<Place>,
    /// Where a call waits for approval. Without one, such a call is refused.
    holder: Option<Arc<dyn Holder>>,
    hidden_deleted: u64,
    has_refused: bool,
}

/// A refusal, and the number of the step that it is about.
pub type Verdict = std::result::Result<Option<String>, (usize, Fault)>;

pub struct Finished {
    /// Why the call was taken back at its end.
    pub fault: Option<Fault>,
    /// A sentence on what became of the changes, if any were taken back.
    pub aftermath: Option<String>,
    pub changes: Changes,
    /// What the roots hold now, if that is known.
    pub tallies: Option<Tallies>,
}

impl Gate {
    pub fn new(author: Author, transaction: Transaction, tallies: Option<Tallies>) -> Self {
        Self {
            author,
            transaction,
            deny_write: DenyWrite::default(),
            quota: Quota::new(tallies),
            session: None,
            unchecked: Vec::new(),
            holder: None,
            hidden_deleted: 0,
            has_refused: false,
        }
    }

    pub fn in_session(self, session: Option<Arc<Session>>, is_checked: bool) -> Self {
        Self { session: session.map(|session| (session, is_checked)), ..self }
    }

    pub fn holding_in(self, holder: Option<Arc<dyn Holder>>) -> Self {
        Self { holder, ..self }
    }

    /// The dry run: all of [`Self::commit`] up to its first change.
    pub fn check(&mut self, resolver: &mut Resolver, steps: &[Filled<'_>], is_whole: bool) -> Verdict {
        // A tool asks whether a file is guarded with an append of nothing, and must hear the answer.
        let is_probe =
            matches!(steps, [(Step { action: Action::Append, .. }, content)] if content.size() == 0);
        let planned = self.plan_or_hold(resolver, steps, is_whole && !is_probe, true)?;
        self.transaction.foresee(&planned.changes).map_err(|limit| (0, limit.into()))?;
        Ok(explain::note(&planned, 0))
    }

    /// Makes all of the steps or none, and returns a note. With `is_whole`, they stand if the call is then killed.
    pub fn commit(
        &mut self,
        resolver: &mut Resolver,
        steps: &[Filled<'_>],
        is_whole: bool,
        activity: &mut Activity,
    ) -> Verdict {
        let planned = self.plan_or_hold(resolver, steps, is_whole, false)?;
        let fallbacks = self.apply(resolver.view(), &planned, is_whole, activity)?;
        let is_unchecked = |number: usize| {
            let Step { old, action, .. } = steps[number].0;
            matches!(
                (old, action, &self.session),
                (Expected::Anything, Action::Put { .. } | Action::Copy { .. }, Some((_, false)))
            )
        };
        let unchecked = planned.changes.iter().zip(&planned.steps).filter(|(_, step)| is_unchecked(**step));
        let unchecked: Vec<_> = unchecked.map(|(change, _)| change.place.clone()).collect();
        self.unchecked.extend(unchecked);
        Ok(explain::note(&planned, fallbacks))
    }

    /// [`Self::commit`] for steps that may build on each other, as an undo's do. It commits in as many rounds as that takes.
    pub fn commit_in_rounds(
        &mut self,
        resolver: &mut Resolver,
        steps: &[Filled<'_>],
        has_quota: bool,
        activity: &mut Activity,
    ) -> Verdict {
        let mut next = 0;
        while next < steps.len() {
            let mut plan = self.begin_plan(resolver);
            for (step, content) in &steps[next..] {
                match plan.add(next, step, content.clone()) {
                    // The step may be possible once the earlier ones are made.
                    Err(_) if plan.drop_unfinished_step() => break,
                    added => added.map_err(|fault| (next, fault))?,
                }
                next += 1;
            }
            let planned = plan.planned;
            if has_quota {
                let growth = planned.cost.net_growth();
                self.quota.written = 0;
                self.quota.require_room(resolver.view(), 0, growth).map_err(|fault| (next - 1, fault))?;
            }
            self.apply(resolver.view(), &planned, next == steps.len(), activity)?;
        }
        Ok(None)
    }

    /// What the steps would be stored as now. An approval compares that with what was shown.
    pub fn propose(&mut self, resolver: &mut Resolver, steps: &[Filled<'_>]) -> Result<Proposal> {
        let planned = self.plan(resolver, steps).map_err(|(_, fault)| fault)?;
        Proposal::new(resolver, steps, &planned)
    }

    /// Steps that lack only a person's approval end the call with `held`, if they are all that it does.
    fn plan_or_hold(
        &mut self,
        resolver: &mut Resolver,
        steps: &[Filled<'_>],
        is_whole: bool,
        is_dry_run: bool,
    ) -> std::result::Result<Planned, (usize, Fault)> {
        let planned = self.plan(resolver, steps).inspect_err(|_| self.has_refused = true);
        let Err((number, Fault::Refused(refusal))) = &planned else { return planned };
        let holder = self.holder.clone().filter(|_| is_whole && !self.transaction.has_changes());
        let Some((holder, question)) = holder.zip(refusal.question()) else { return planned };
        // A tool asks this way whether its destination will do, and must go on to the change that is to wait.
        if is_dry_run && matches!(steps, [(Step { action: Action::MakeFolder { .. }, .. }, _)]) {
            return resolver.supposing_approval(|resolver| self.plan(resolver, steps));
        }
        let proposal = resolver.supposing_approval(|resolver| {
            let planned = self.plan(resolver, steps)?;
            self.transaction.foresee(&planned.changes).map_err(|limit| (0, limit.into()))?;
            let proposal = Proposal::new(resolver, steps, &planned).map_err(|fault| (*number, fault))?;
            // A save since the plan would otherwise pass for what the steps were based on.
            self.plan(resolver, steps).map(|_| proposal)
        })?;
        let contents: Vec<_> =
            steps.iter().map(|(_, content)| content.in_memory().unwrap_or_default()).collect();
        let id = (!is_dry_run).then(|| holder.hold(&self.transaction.label.caller, proposal, &contents));
        let error = id.transpose().map_or_else(|error| error, |id| explain::held(&question, id.as_deref()));
        Err((*number, Fault::Ended(error.into())))
    }

    fn begin_plan<'a>(&'a mut self, resolver: &'a mut Resolver) -> Plan<'a> {
        Plan {
            resolver,
            author: self.author,
            deny_write: &self.deny_write,
            session: self
                .session
                .as_ref()
                .filter(|(_, is_checked)| *is_checked)
                .map(|(session, _)| &**session),
            transaction: &mut self.transaction,
            planned: Planned::default(),
        }
    }

    fn plan(
        &mut self,
        resolver: &mut Resolver,
        steps: &[Filled<'_>],
    ) -> std::result::Result<Planned, (usize, Fault)> {
        let mut plan = self.begin_plan(resolver);
        let mut last_to_grow = 0;
        for (number, (step, content)) in steps.iter().enumerate() {
            let before = plan.planned.cost.net_growth();
            plan.add(number, step, content.clone()).map_err(|fault| (number, fault))?;
            if plan.planned.cost.net_growth() > before {
                last_to_grow = number;
            }
        }
        let (planned, view) = (plan.planned, resolver.view());
        let has_room = self.quota.require_room(view, planned.cost.written, planned.cost.net_growth());
        has_room.and_then(|()| planned.cost.require_room(view)).map_err(|fault| (last_to_grow, fault))?;
        Ok(planned)
    }

    fn apply(
        &mut self,
        view: &View,
        planned: &Planned,
        is_whole: bool,
        activity: &mut Activity,
    ) -> std::result::Result<usize, (usize, Fault)> {
        // A failed attempt has used the disk too.
        self.quota.written += planned.cost.written;
        let fallbacks =
            self.transaction.apply(&planned.changes, is_whole, &view.stop).map_err(|(index, failure)| {
                self.has_refused = true;
                let fault = as_fault(view, failure);
                // The guest would say that nothing was changed.
                (planned.steps[index], if self.transaction.is_broken() { fault.ending() } else { fault })
            })?;
        self.quota.grow(&planned.cost.growth);
        if planned.cost.moves_between_roots {
            self.quota.forget();
        }
        self.transaction.needs_history |= planned.hidden.precious.is_some();
        self.hidden_deleted += planned.hidden.files;
        activity.note_changes(view, planned);
        Ok(fallbacks)
    }

    /// Charges bytes that a guest writes before they are a step.
    pub fn charge(&mut self, view: &View, bytes: u64) -> Result<()> {
        self.quota.require_room(view, bytes, 0).inspect_err(|_| self.has_refused = true)?;
        self.quota.written += bytes;
        Ok(())
    }

    /// Ends the call. Without an `ending` it is taken back, and so is one that fails after a change of its was refused.
    pub fn finish(mut self, view: &View, ending: Option<Ending>) -> Finished {
        let ending = ending.filter(|ending| *ending == Ending::Done || !self.has_refused);
        let had_changes = self.transaction.has_changes();
        let Outcome { failure, swaps, kept, receipt } = match ending {
            Some(ending) => self.transaction.commit(ending, &view.stop),
            None => self.transaction.abort(),
        };
        let stands = ending.is_some() && failure.is_none();
        if let Some((session, _)) = self.session.filter(|_| stands) {
            session.follow(&swaps, &self.unchecked);
        }
        Finished {
            fault: failure.map(|failure| as_fault(view, failure)),
            aftermath: (had_changes && !stands).then(|| explain::aftermath(view, &swaps, &kept)),
            changes: Changes::new(view, &swaps, receipt, self.hidden_deleted),
            tallies: self.quota.tallies.take().filter(|_| stands || !had_changes),
        }
    }
}

pub fn as_fault(view: &View, failure: Failure) -> Fault {
    match failure {
        Failure::Io(error) => error.into(),
        Failure::Changed(place) => Refusal::Changed(view.shown(&place)).into(),
        Failure::InUse(place) => Refusal::InUse(view.shown(&place)).into(),
        Failure::Attributes => Refusal::Attributes.into(),
        Failure::Stopped(limit) => limit.into(),
    }
}

/// A call that does not hold the write lock has no gate.
pub fn require(gate: &mut Option<Gate>) -> Result<&mut Gate> {
    gate.as_mut().ok_or(ErrorCode::NotPermitted.into())
}
