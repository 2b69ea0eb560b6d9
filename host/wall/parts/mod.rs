//! A reading call's work, shared with helpers on idle cores.
//!
//! A helper is a fresh instance under the call's own bounds and deadline, with read-only preopens. It
//! leaves after its task if another call wants its core, and at once if one may want its permit.

mod queue;

use std::sync::atomic::Ordering;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::Scope;

use wasmtime::Store;
use wasmtime::component::Instance;

pub use self::queue::Part;
use self::queue::TaskQueue;
use super::bounds::Bounds;
use super::call::{Call, SharedCall};
use super::cores::{Busy, Cores};
use super::instances::Instances;
use super::permits::{Admission, Permit, Permits};
use super::wasi::State;
use crate::stop::{Cancel, NAP, Stop};

/// How many tasks one may leave, for each core.
const PIECES_FOR_EACH_CORE: usize = 4;

/// Has an instance do a task, and leave at most so many others.
pub trait Work: Fn(&mut Store<State>, &Instance, &str, u32) -> wasmtime::Result<Option<Part>> + Sync {}
impl<T: Fn(&mut Store<State>, &Instance, &str, u32) -> wasmtime::Result<Option<Part>> + Sync> Work for T {}

/// What helpers are made from.
pub struct Helpers<'a> {
    pub(super) call: &'a SharedCall,
    pub(super) instances: &'a Instances,
    pub(super) permits: Option<&'a Permits>,
    pub(super) cores: &'a Cores,
}

struct Pool<'a, W> {
    helpers: &'a Helpers<'a>,
    work: W,
    bounds: Arc<Bounds>,
    stop: Stop,
    is_audited: bool,
    /// It stops the helpers alone.
    cancel_helpers: Cancel,
    shared: Mutex<Shared>,
    has_changed: Condvar,
}

struct Shared {
    queue: TaskQueue,
    /// After one helper has failed, for want of memory perhaps, no other is started.
    has_failed: bool,
}

impl Helpers<'_> {
    /// Shares out `work`, and then gives its results to `finish`. They may end early, or be none at all.
    pub fn share<T>(
        &self,
        store: &mut Store<State>,
        instance: &Instance,
        work: impl Work,
        finish: impl FnOnce(&mut Store<State>, &Instance, Vec<String>) -> wasmtime::Result<T>,
    ) -> wasmtime::Result<T> {
        if self.cores.count == 1 {
            return finish(store, instance, Vec::new());
        }
        let call = self.call.lock();
        let pool = Pool {
            helpers: self,
            work,
            bounds: call.view().bounds.clone(),
            stop: call.view().stop.clone(),
            is_audited: call.activity.notes_paths(),
            cancel_helpers: Cancel::default(),
            shared: Mutex::new(Shared { queue: TaskQueue::new(), has_failed: false }),
            has_changed: Condvar::new(),
        };
        drop(call);
        std::thread::scope(|scope| {
            let led = pool.lead(scope, store, *instance);
            pool.cancel_helpers.cancel();
            let results = pool.shared().queue.close();
            pool.has_changed.notify_all();
            finish(store, &led?, results)
        })
    }
}

impl<W: Work> Pool<'_, W> {
    /// The call's own instance takes tasks too, so it needs no helper to come through. Returns the instance
    /// to finish with.
    fn lead<'scope>(
        &'scope self,
        scope: &'scope Scope<'scope, '_>,
        store: &mut Store<State>,
        mut instance: Instance,
    ) -> wasmtime::Result<Instance> {
        loop {
            self.stop.check()?;
            let mut shared = self.shared();
            if shared.queue.is_complete() {
                return Ok(instance);
            }
            let Some((key, task)) = shared.queue.take() else {
                self.wait(shared);
                continue;
            };
            let wanted = if shared.has_failed { 0 } else { shared.queue.count_waiting() };
            drop(shared);
            self.spawn_helpers(scope, wanted);
            let part = match (self.work)(store, &instance, &task, self.pieces()) {
                Ok(part) => part,
                Err(trap) if key.is_empty() => return Err(trap),
                // The page may end before this task. If it does not, the ordinary call meets the same trap.
                Err(_) => {
                    let Helpers { instances, call, permits, .. } = *self.helpers;
                    instance = instances.renew(
                        store,
                        call,
                        permits.cloned().map_or(Admission::Unlimited, Admission::Call),
                    )?;
                    None
                }
            };
            self.shared().queue.record(key, part);
            self.has_changed.notify_all();
        }
    }

    fn spawn_helpers<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, wanted: usize) {
        for _ in 0..wanted {
            let Some(core) = self.helpers.cores.take_idle() else { return };
            let permit = match self.helpers.permits.map(Permits::take_spare) {
                Some(None) => return,
                permit => permit.flatten(),
            };
            // Without a thread, the call does the task itself.
            let _ = std::thread::Builder::new().spawn_scoped(scope, move || self.help(core, permit));
        }
    }

    fn help(&self, _core: Busy<'_>, _permit: Option<Permit>) {
        let stop = self.stop.with_cancel(self.cancel_helpers.clone());
        let call = Call::new(self.bounds.clone(), stop.clone(), None, self.is_audited);
        let admission =
            self.helpers.permits.cloned().map_or(Admission::HelperWithoutPermits, Admission::Helper);
        let helped = self.helpers.instances.with_another(&call, admission, |store, instance| {
            while let Some((key, task)) = self.next_for_helper(&stop) {
                match (self.work)(store, instance, &task, self.pieces()) {
                    Ok(part) => {
                        self.helpers.cores.tasks_of_helpers.fetch_add(1, Ordering::Relaxed);
                        self.shared().queue.record(key, part);
                    }
                    Err(trap) => {
                        self.shared().queue.put_back(key, task);
                        return Err(trap);
                    }
                }
                self.has_changed.notify_all();
            }
            Ok(())
        });
        self.shared().has_failed |= helped.is_err();
        self.has_changed.notify_all();
        let activity = std::mem::take(&mut call.lock().activity);
        self.helpers.call.lock().activity.add_reads(activity);
    }

    fn next_for_helper(&self, stop: &Stop) -> Option<(queue::Key, String)> {
        loop {
            let mut shared = self.shared();
            let is_in_the_way = self.helpers.cores.are_overbooked()
                || self.helpers.permits.is_some_and(Permits::are_all_taken);
            if is_in_the_way || stop.check().is_err() {
                return None;
            }
            if let Some(task) = shared.queue.take() {
                return Some(task);
            }
            self.wait(shared);
        }
    }

    fn pieces(&self) -> u32 {
        (self.helpers.cores.count * PIECES_FOR_EACH_CORE) as u32
    }

    fn wait(&self, shared: MutexGuard<'_, Shared>) {
        drop(self.has_changed.wait_timeout(shared, NAP));
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
