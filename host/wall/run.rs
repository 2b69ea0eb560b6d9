//! A guest's only way in. Each call gets a fresh instance, and only one that holds the lock can write.

use std::sync::{Arc, OnceLock};

use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use super::activity::{Activity, Changes};
use super::bounds::Bounds;
use super::call::Call;
use super::cores::Cores;
use super::explain;
use super::gate::{Finished, clear_after_killed_batch};
use super::history::{Caller, Ending, Recorder, Stores};
use super::instances::Instances;
use super::lock::{Locks, Tallies, WriteLock};
use super::parts::Helpers;
use super::permits::{Admission, Permits};
use super::stop::{Cancel, Stop};
use super::ticker::{Running, Ticker};
use super::undo::{Whose, recover};
use super::wasi::State;
use crate::bindings;
use crate::error::{Code, Error};

/// One component, ready to be run under any bounds.
pub struct Wall {
    instances: Instances,
    permits: Option<Permits>,
    pub cores: Cores,
    ticker: OnceLock<std::io::Result<Ticker>>,
}

#[derive(Default)]
pub struct Request {
    /// Whether the tool declares that it writes.
    pub writes: bool,
    pub is_audited: bool,
    pub cancel: Cancel,
    /// Where the call is recorded, if it writes, and as what.
    pub history: Option<Arc<Stores>>,
    pub caller: Caller,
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
        Self { instances: Instances::new(linked), permits, cores: Cores::new(cores), ticker: OnceLock::new() }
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
        let lock = request.writes.then(|| WriteLock::acquire(bounds, &stop)).transpose()?;
        let locks = lock.as_ref().map(WriteLock::locks);
        let history = request.history.as_ref().filter(|_| lock.is_some());
        let tallies = lock.as_ref().and_then(|lock| stop.pause_during(|| take_over(bounds, lock, history)));
        // The permit comes second, so that calls which wait for the lock keep no reader out.
        let _core = self.cores.take();
        let _permit = self.permits.as_ref().map(|permits| permits.take(&stop)).transpose()?;
        let recorder = Recorder::new(history.cloned(), request.caller.clone());
        let call = Call::new(bounds.clone(), stop.clone(), locks.cloned(), request.is_audited, recorder);
        if let Some(tallies) = tallies {
            call.lock().take_over(tallies);
        }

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
        let ending = match &ran {
            Ok(Ok(_)) => Ending::Done,
            Ok(Err(_)) => Ending::Failed,
            Err(_) => Ending::CutShort,
        };
        let (mut finished, mut activity) = call.lock().finish(ending);
        if let Some(lock) = &lock {
            if let Some(stores) = history.filter(|_| finished.is_to_be_taken_back) {
                take_back(bounds, lock.locks(), stores, &mut finished);
            }
            lock.write_down(&finished.tallies);
        }
        activity.changes = finished.changes;
        // Only now are the call's changes on disk, and its temporary files gone.
        drop(lock);

        let result = match (ran, finished.synced) {
            (Err(trap), _) => Err(explain::trap(&trap, &bounds.limits, finished.standing)),
            (Ok(Err(error)), _) => Err(explain::guest_error(error, &activity)),
            (Ok(Ok(_)), Err(error)) => Err(explain::failed_sync(&error)),
            (Ok(Ok(value)), Ok(())) => Ok(value),
        };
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

/// Clears up after an earlier call that was killed. Returns the tallies, if they still hold.
fn take_over(bounds: &Arc<Bounds>, lock: &WriteLock, history: Option<&Arc<Stores>>) -> Option<Tallies> {
    clear_after_killed_batch(bounds, lock.locks());
    let recovered = history.map(|stores| recover(bounds, lock.locks(), stores, Whose::Earlier));
    lock.tallies().filter(|_| recovered.is_none_or(|calls| calls.is_empty()))
}

fn take_back(bounds: &Arc<Bounds>, locks: &Locks, stores: &Stores, finished: &mut Finished) {
    let recovered = recover(bounds, locks, stores, Whose::Own);
    let own = recovered.iter().find(|call| Some(&call.header.id) == finished.changes.entry.as_ref());
    match own {
        Some(call) if call.standing_steps == 0 => {
            finished.changes = Changes::default();
            finished.standing = None;
        }
        Some(_) => finished.standing = Some("Only some of its changes could be taken back.".into()),
        None => {}
    }
}
