//! A guest's only way in. Each call gets a fresh instance, and only one that holds the lock can write.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use super::activity::Activity;
use super::bounds::Bounds;
use super::call::Call;
use super::cores::Cores;
use super::explain;
use super::gate::Gate;
use super::instances::Instances;
use super::parts::Helpers;
use super::permits::{Admission, Permits};
use super::proposal::Holder;
use super::session::Session;
use super::step::Author;
use super::ticker::{Running, Ticker};
use super::wasi::State;
use crate::commit::{self, Caller, Ending, Recorder, Transaction, WriteLock};
use crate::error::{Code, Error, joined};
use crate::stop::{Cancel, Stop};
use crate::{bindings, engine};

/// One component, ready to be run under any bounds.
pub struct Wall {
    instances: Instances,
    permits: Option<Permits>,
    /// A call cannot wait for room in the pool once it is under way, so only so many run at once.
    pool: Permits,
    pub cores: Cores,
    ticker: OnceLock<std::io::Result<Ticker>>,
}

#[derive(Default)]
pub struct Request {
    /// Whether the tool declares that it writes.
    pub writes: bool,
    /// Whether its result shows the files that it opens.
    pub shows: bool,
    /// Whether a program makes the call, whose rewrites are not checked against what the session has seen.
    pub is_typed: bool,
    pub session: Option<Arc<Session>>,
    pub is_audited: bool,
    pub cancel: Cancel,
    /// Where the call is recorded, if it writes, and as what.
    pub history: Option<Arc<dyn Recorder>>,
    pub caller: Caller,
    pub holder: Option<Arc<dyn Holder>>,
}

pub struct Outcome<T> {
    pub result: Result<T, Error>,
    pub activity: Activity,
}

/// A guest function's result: a trap, the guest's own error, or a value.
pub type Answer<T> = wasmtime::Result<Result<T, bindings::Error>>;

impl Wall {
    /// The first call starts a thread that keeps deadlines. It ends when this is dropped.
    pub fn new(linked: InstancePre<State>, permits: Option<Permits>, cores: usize) -> Self {
        Self {
            instances: Instances::new(linked),
            permits,
            pool: Permits::new(engine::CALLS, 1),
            cores: Cores::new(cores),
            ticker: OnceLock::new(),
        }
    }

    /// Makes the next call's instance now. It is given no folder until that call.
    pub fn prepare(&self) {
        self.instances.prepare();
    }

    pub fn run<T>(
        &self,
        bounds: &Arc<Bounds>,
        request: &Request,
        guest: impl FnOnce(&mut Store<State>, &Instance, &Helpers<'_>) -> Answer<T>,
    ) -> Outcome<T> {
        self.try_run(bounds, request, guest)
            .unwrap_or_else(|error| Outcome { result: Err(error), activity: Activity::default() })
    }

    fn try_run<T>(
        &self,
        bounds: &Arc<Bounds>,
        request: &Request,
        guest: impl FnOnce(&mut Store<State>, &Instance, &Helpers<'_>) -> Answer<T>,
    ) -> Result<Outcome<T>, Error> {
        let stop = Stop::new(bounds.limits.timeout, request.cancel.clone());
        let _running = self.keep_time()?;
        let lock = request.writes.then(|| bounds.lock(&stop)).transpose()?;
        let recover =
            |lock: &WriteLock| commit::recover(lock.locks(), &bounds.folders(), request.history.as_ref());
        let recovered = lock.as_ref().and_then(|lock| stop.pause_during(|| recover(lock)));
        let writer = lock.as_ref().map(|lock| (lock.locks().clone(), open_gate(bounds, lock, request)));
        // The permit comes second, so that calls which wait for the lock keep no reader out.
        let _core = self.cores.take();
        let _permit = self.permits.as_ref().map(|permits| permits.take(&stop)).transpose()?;
        let _room = self.pool.take(&stop)?;
        let call = Call::new(bounds.clone(), stop.clone(), writer, request.is_audited);
        call.lock().shown = request.shows.then(Vec::new);

        let helpers = Helpers {
            call: &call,
            instances: &self.instances,
            permits: self.permits.as_ref(),
            cores: &self.cores,
        };
        let admission = self.permits.clone().map_or(Admission::Unlimited, Admission::Call);
        let ran = self.instances.with_fresh(&call, admission, |store, instance| {
            let answer = guest(store, instance, &helpers);
            store.data_mut().close_handles();
            answer
        });
        let mut call = call.lock();
        let finished = call.finish(
            ran.as_ref().ok().map(|answer| if answer.is_ok() { Ending::Done } else { Ending::Failed }),
        );
        let mut activity = std::mem::take(&mut call.activity);
        let mut result = match ran {
            Ok(answer) => answer.map_err(|error| explain::guest_error(error, &activity)),
            Err(trap) => Err(explain::trap(&trap, &bounds.limits)),
        };
        if let Some((lock, finished)) = lock.zip(finished) {
            lock.write_down(&finished.tallies.unwrap_or_default());
            activity.changes = finished.changes;
            result = result.and_then(|value| finished.fault.map_or(Ok(value), |fault| Err(fault.to_error())));
            result =
                result.map_err(|error| error.followed_by(finished.aftermath).followed_by(recovered.clone()));
            activity.changes.note = joined(recovered, activity.changes.note.take());
        }
        if let (Ok(_), Some(session), Some(shown)) = (&result, &request.session, call.shown.take()) {
            session.see(shown);
        }
        Ok(Outcome { result, activity })
    }

    /// Deadlines are kept while the result lives.
    fn keep_time(&self) -> Result<Running, Error> {
        match self.ticker.get_or_init(|| Ticker::start(self.instances.engine())) {
            Ok(ticker) => Ok(ticker.run()),
            Err(error) => Err(Error::new(Code::Io, format!("no thread can keep the deadline: {error}"))),
        }
    }
}

fn open_gate(bounds: &Bounds, lock: &WriteLock, request: &Request) -> Gate {
    let transaction =
        Transaction::begin(lock.locks(), bounds.folders(), request.history.clone(), request.caller.clone());
    Gate::new(Author::Guest, transaction, lock.tallies())
        .in_session(request.session.clone(), !request.is_typed)
        .holding_in(request.holder.clone())
}

/// Ends a call that was killed in these roots. If the lock is taken, its holder has done that.
pub fn recover_unless_locked(bounds: &Bounds, history: Option<&Arc<dyn Recorder>>) {
    let briefly = Stop::new(Duration::from_millis(100), Cancel::default());
    if commit::has_journal(&bounds.folders())
        && let Ok(lock) = bounds.lock(&briefly)
    {
        commit::recover(lock.locks(), &bounds.folders(), history);
    }
}
