//! Fresh instances. Each serves one call and is then dropped; at most, it is made a little early.

use std::sync::{Mutex, MutexGuard, PoisonError};

use wasmtime::component::{Instance, InstancePre};
use wasmtime::{Engine, PoolConcurrencyLimitError, Result, Store};

use super::call::SharedCall;
use super::permits::Admission;
use super::wasi::State;

pub struct Instances {
    linked: InstancePre<State>,
    /// This one has served no call and been given no folder.
    unused: Mutex<Option<(Store<State>, Instance)>>,
    /// This one only waits to be dropped. Its instance's handle is gone, so it cannot be called again.
    spent: Mutex<Option<Store<State>>>,
}

impl Instances {
    pub fn new(linked: InstancePre<State>) -> Self {
        Self { linked, unused: Mutex::default(), spent: Mutex::default() }
    }

    pub fn engine(&self) -> &Engine {
        self.linked.engine()
    }

    pub fn prepare(&self) {
        let spent = lock(&self.spent).take();
        drop(spent);
        if lock(&self.unused).is_none() {
            let mut store = State::store(self.engine());
            // If it fails, so will the next call's own attempt, which reports why.
            let instance = self.linked.instantiate(&mut store).ok();
            *lock(&self.unused) = instance.map(|instance| (store, instance));
        }
    }

    pub fn with_fresh<T>(
        &self,
        call: &SharedCall,
        admission: Admission,
        guest: impl FnOnce(&mut Store<State>, &Instance) -> Result<T>,
    ) -> Result<T> {
        let unused = lock(&self.unused).take();
        let Some((mut store, instance)) = unused else { return self.with_another(call, admission, guest) };
        State::assign(&mut store, call, admission)?;
        let result = guest(&mut store, &instance);
        if store.data().is_large() {
            discard(store);
        } else {
            *lock(&self.spent) = Some(store);
        }
        result
    }

    /// Like [`Self::with_fresh`], but it leaves the prepared instance to the next call.
    pub fn with_another<T>(
        &self,
        call: &SharedCall,
        admission: Admission,
        guest: impl FnOnce(&mut Store<State>, &Instance) -> Result<T>,
    ) -> Result<T> {
        let (mut store, instance) = self.instantiate(call, admission)?;
        let result = guest(&mut store, &instance);
        discard(store);
        result
    }

    /// Gives a call whose instance has trapped a new one, in a new store.
    pub fn renew(
        &self,
        store: &mut Store<State>,
        call: &SharedCall,
        admission: Admission,
    ) -> Result<Instance> {
        // The old one goes first, since it may hold the only large permit.
        discard(std::mem::replace(store, State::store(self.engine())));
        let (new_store, instance) = self.instantiate(call, admission)?;
        *store = new_store;
        Ok(instance)
    }

    fn instantiate(&self, call: &SharedCall, admission: Admission) -> Result<(Store<State>, Instance)> {
        let attempt = || {
            let mut store = State::store(self.engine());
            State::assign(&mut store, call, admission.clone())?;
            self.linked.instantiate(&mut store).map(|instance| (store, instance))
        };
        let pool_has_room =
            |made: &Result<_>| !made.as_ref().is_err_and(wasmtime::Error::is::<PoolConcurrencyLimitError>);
        let stop = call.lock().view().stop.clone();
        stop.wait_for(|| Some(attempt()).filter(pool_has_room))?
    }
}

/// A large instance keeps its permits until its memory is free.
fn discard(mut store: Store<State>) {
    let permits = store.data_mut().take_permits();
    drop(store);
    drop(permits);
}

fn lock<T>(slot: &Mutex<T>) -> MutexGuard<'_, T> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}
