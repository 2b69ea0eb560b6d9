//! Fresh instances. Each serves one call and is then dropped; at most, it is made a little early.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wasmtime::component::{Instance, InstancePre};
use wasmtime::{PoolConcurrencyLimitError, Result, Store};

use crate::wall::{Bounds, Stop, Wall};

pub struct Instances {
    linked: InstancePre<Wall>,
    /// Has served no call and been given no folder.
    unused: Mutex<Option<(Store<Wall>, Instance)>>,
    /// Waits only to be dropped. Its instance's handle is gone, so it cannot be called again.
    spent: Mutex<Option<Store<Wall>>>,
}

impl Instances {
    pub fn new(linked: InstancePre<Wall>) -> Self {
        Self { linked, unused: Mutex::default(), spent: Mutex::default() }
    }

    pub fn prepare(&self) {
        let spent = lock(&self.spent).take();
        drop(spent);
        if lock(&self.unused).is_none() {
            let mut store = Wall::store(self.linked.engine());
            // If it fails, so will the next call's own attempt, which reports why.
            let instance = self.linked.instantiate(&mut store).ok();
            *lock(&self.unused) = instance.map(|instance| (store, instance));
        }
    }

    pub fn with_fresh<T>(
        &self,
        bounds: &Arc<Bounds>,
        stop: &Stop,
        is_audited: bool,
        call: impl FnOnce(&mut Store<Wall>, &Instance) -> Result<T>,
    ) -> Result<T> {
        stop.check()?;
        let unused = lock(&self.unused).take();
        if let Some((mut store, instance)) = unused {
            Wall::assign(&mut store, bounds, stop, is_audited)?;
            let result = call(&mut store, &instance);
            *lock(&self.spent) = Some(store);
            return result;
        }
        let instantiate = || {
            let mut store = Wall::store(self.linked.engine());
            Wall::assign(&mut store, bounds, stop, is_audited)?;
            self.linked.instantiate(&mut store).map(|instance| (store, instance))
        };
        let pool_has_room =
            |made: &Result<_>| !made.as_ref().is_err_and(wasmtime::Error::is::<PoolConcurrencyLimitError>);
        let (mut store, instance) = stop.wait_for(|| Some(instantiate()).filter(pool_has_room))??;
        call(&mut store, &instance)
    }
}

fn lock<T>(slot: &Mutex<T>) -> MutexGuard<'_, T> {
    slot.lock().unwrap_or_else(PoisonError::into_inner)
}
