//! A person's answer to a held change. No tool leads here.

use std::sync::Arc;
use std::time::Instant;

use super::{Found, HeldStore, State};
use crate::commit::{self, Caller, Ending, Recorder, Transaction, WriteLock};
use crate::grant::Folder;
use crate::history::store::{Store, Trouble};
use crate::sandbox::Request;
use crate::stop::Stop;
use crate::wall::for_undo::{Author, Gate, Resolver};
use crate::wall::{Activity, Bounds};
use crate::{Code, Error, Grant, HistoryEntry, HistoryError, Sandbox};

type Result<T> = std::result::Result<T, HistoryError>;

impl Sandbox {
    /// Makes the held change `id` just as [`Self::diff`] shows it, if its files are still as they were. The rules of the
    /// grant that held it apply, and this grant's `deny` and `deny_write` too. Its entry keeps the id, and can be undone.
    pub fn approve(&self, id: &str) -> Result<HistoryEntry> {
        self.answer("approve", id, |found, activity| {
            let (own, stop) = (&self.shared.bounds, self.stop());
            let as_person = |lock: &WriteLock| self.resolver(own, lock).without_guards();
            own.lock(&stop)
                .map_err(Into::into)
                .and_then(|lock| self.pass(found, &lock, as_person(&lock), None))?;

            let bounds = Arc::new(self.bounds_of_caller(found)?);
            let lock = bounds.lock(&stop)?;
            self.pass(found, &lock, self.resolver(&bounds, &lock).approved(), Some(activity))?;
            // The history's entry says the same, so the change counts as approved even if this fails.
            let _ = self.end(found, State::Approved);
            Ok(HistoryEntry { status: crate::Status::Done, is_approved: true, ..found.held.to_entry() })
        })
    }

    /// Drops the held change `id`. Its agent can see that it was rejected.
    pub fn reject(&self, id: &str) -> Result<()> {
        self.answer("reject", id, |found, _| {
            let _lock = self.shared.bounds.lock(&self.stop())?;
            self.require_waiting(found)?;
            self.end(found, State::Rejected)
        })
    }

    fn answer<T>(
        &self,
        name: &str,
        id: &str,
        work: impl FnOnce(&Found, &mut Activity) -> Result<T>,
    ) -> Result<T> {
        if self.shared.is_read_only {
            return Err(HistoryError::Usage(format!(
                "this grant is read-only, so it cannot {name} a change"
            )));
        }
        let (started, mut activity) = (Instant::now(), Activity::default());
        let unknown =
            || HistoryError::NothingSelected(format!("this root's history has no held change {id:?}"));
        let found = self.held()?.into_iter().find(|found| found.held.id == id).ok_or_else(unknown);
        let answered = found.and_then(|found| work(&found, &mut activity));
        let request = Request { name, writes: true, shows: false, is_typed: true, paths: &Vec::new };
        self.audit(&request, &activity, answered.as_ref().err().map(HistoryError::code), started);
        answered
    }

    /// Takes the steps through the gate. Without an `activity` for their changes, it is a dry run.
    fn pass(
        &self,
        found: &Found,
        lock: &WriteLock,
        mut resolver: Resolver,
        activity: Option<&mut Activity>,
    ) -> Result<()> {
        let (stores, folders, id) = (self.stores()?, resolver.view().bounds.folders(), &found.held.id);
        let recorder: Arc<dyn Recorder> = stores.clone();
        commit::recover(lock.locks(), &folders, Some(&recorder));
        self.require_waiting(found)?;
        let refusal = |code, cause: &str| Error::new(code, format!("{id} was not approved: {cause}."));
        let failed = |fault: crate::wall::for_undo::Fault| refusal(fault.to_error().code(), &fault.cause());
        let (proposal, contents) = found.load(stores)?;
        let outdated = || {
            refusal(
                Code::Changed,
                "its files have changed since it was held. Reject it, and ask the agent again",
            )
        };
        let steps = proposal.to_steps(&mut resolver, &contents).map_err(failed)?.ok_or_else(outdated)?;
        let filled: Vec<_> = steps.iter().map(|(step, content)| (step, content.clone())).collect();

        let caller = Caller { approved_as: Some(id.clone()), ..found.held.caller.clone() };
        let mut transaction = Transaction::begin(lock.locks(), folders, Some(recorder), caller);
        // Its entry is what shows that it has been made.
        transaction.needs_history = true;
        let mut gate = Gate::new(Author::Guest, transaction, None);
        let Some(activity) = activity else {
            return Ok(gate
                .check(&mut resolver, &filled, true)
                .map(drop)
                .map_err(|(_, fault)| failed(fault))?);
        };
        // An ignore file that has changed since can let a copy take other files.
        if gate.propose(&mut resolver, &filled).map_err(failed)? != proposal {
            return Err(outdated().into());
        }
        let refused = gate.commit(&mut resolver, &filled, true, activity).err().map(|(_, fault)| fault);
        let finished = gate.finish(resolver.view(), refused.is_none().then_some(Ending::Done));
        activity.changes = finished.changes;
        refused
            .or(finished.fault)
            .map_or(Ok(()), |fault| Err(failed(fault).followed_by(finished.aftermath).into()))
    }

    /// Another process may have answered meanwhile, or been killed between its commit and saying so.
    fn require_waiting(&self, found: &Found) -> Result<()> {
        let (path, id) = (self.stores()?.path(found.root), &found.held.id);
        let look = || {
            let has_entry = Store::open(path)?.map(|store| store.find(id)).transpose()?.flatten().is_some();
            if has_entry { Ok(State::Approved) } else { HeldStore::make(path)?.state_of(id) }
        };
        match look().map_err(|trouble: Trouble| HistoryError::Unavailable(trouble.about(path)))? {
            State::Waiting => Ok(()),
            ended => {
                let _ = found.held.is_waiting().then(|| self.end(found, ended));
                Err(HistoryError::NothingSelected(format!("{id} no longer waits: it is {}", ended.as_str())))
            }
        }
    }

    fn end(&self, found: &Found, state: State) -> Result<()> {
        let path = self.stores()?.path(found.root);
        let ended = HeldStore::make(path).and_then(|store| store.end(found.held.clone(), state));
        ended.map_err(|trouble| HistoryError::Unavailable(trouble.about(path)))
    }

    /// This sandbox's roots in their order, under the names and rules of the grant that held the change.
    fn bounds_of_caller(&self, found: &Found) -> Result<Bounds> {
        let (stores, rules) = (self.stores()?, found.held.rules.clone());
        let folder = |(index, root): (usize, &crate::wall::Root)| {
            let mut known = rules.roots.iter().enumerate();
            let known =
                known.find(|(then, _)| found.index_of(stores, *then) == Some(index)).map(|(_, known)| known);
            Folder {
                name: known.map_or_else(|| format!("not granted {index}"), |known| known.name.clone()),
                path: root.real.clone(),
                writable: root.writable && known.is_some_and(|known| known.writable),
            }
        };
        let grant = Grant {
            folders: self.shared.bounds.roots.iter().enumerate().map(folder).collect(),
            deny: rules.deny,
            deny_write: rules.deny_write,
            allow: rules.allow,
            quota: rules.quota,
            history: self.shared.grant.history.clone(),
            ..Grant::new()
        };
        Bounds::new(&grant, &[], &[], || Ok(())).map_err(|error| HistoryError::Unavailable(error.to_string()))
    }

    fn stop(&self) -> Stop {
        Stop::new(self.limits().timeout, self.cancel.clone())
    }

    /// The work is as large as the call that passed its own limits, so it has no deadline.
    fn resolver(&self, bounds: &Arc<Bounds>, lock: &WriteLock) -> Resolver {
        Resolver::new(bounds.clone(), self.stop().without_deadline(), Some(lock.locks().clone()))
    }
}
