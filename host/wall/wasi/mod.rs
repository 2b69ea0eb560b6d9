//! WASI as the guest sees it. Each function converts its arguments and passes them to the call.

mod bindings;
mod changes;
mod clocks;
mod convert;
mod descriptors;
mod folders;
mod imports;
mod memory;
mod streams;

use std::sync::Arc;

use wasmtime::component::ResourceTable;
use wasmtime::{Engine, Store, UpdateDeadline};
use wasmtime_wasi::WasiCtx;

pub use self::imports::{is_allowed, linker};
use self::memory::Memory;
use super::bounds::Bounds;
use super::call::{Call, SharedCall};
use super::layers::Started;
use super::permits::{Admission, Permit};
use crate::grant::Limits;
use crate::stop::{Cancel, Limit, Stop};

/// What a single WASI call may pass beyond the result limit, so that a low one does not stop writes.
const CALL_ALLOWANCE: u64 = 2 << 20;

/// What a store holds. Its call is the only authority that the guest has.
pub struct State {
    call: SharedCall,
    stop: Stop,
    engine: Engine,
    table: ResourceTable,
    /// This gives clocks and random numbers, and no environment, stdio or network.
    wasi: WasiCtx,
    memory: Memory,
    pub(super) started: Option<Started>,
}

impl State {
    /// A store that reaches nothing, under the default limits, until it is [assigned](Self::assign).
    pub(super) fn store(engine: &Engine) -> Store<Self> {
        let bounds = Arc::new(Bounds::default());
        let stop = Stop::new(bounds.limits.timeout, Cancel::default());
        let state = Self {
            call: Call::new(bounds.clone(), stop.clone(), None, false),
            memory: Memory::new(bounds.limits.memory, stop.clone()),
            stop,
            engine: engine.clone(),
            table: ResourceTable::new(),
            started: None,
            wasi: WasiCtx::builder().max_random_size(1 << 20).build(),
        };
        let mut store = Store::new(engine, state);
        store.limiter(|state| &mut state.memory);
        store.epoch_deadline_callback(|store| {
            store.data().stop.check()?;
            store.data().memory.check_permits()?;
            Ok(UpdateDeadline::Continue(1))
        });
        apply_limits(&mut store, &bounds.limits);
        store
    }

    /// Gives a store to its one call.
    pub(super) fn assign(
        store: &mut Store<Self>,
        call: &SharedCall,
        admission: Admission,
    ) -> Result<(), Limit> {
        let stop = call.lock().view().stop.clone();
        let limits = call.lock().view().bounds.limits.clone();
        stop.check()?;
        let state = store.data_mut();
        state.memory.assign(limits.memory, stop.clone(), admission)?;
        state.stop = stop;
        state.call = call.clone();
        apply_limits(store, &limits);
        Ok(())
    }

    pub(super) fn stop(&self) -> &Stop {
        &self.stop
    }

    pub(super) fn memory_limit(&self) -> u64 {
        self.call.lock().view().bounds.limits.memory
    }

    pub(super) fn close_handles(&mut self) {
        self.table = ResourceTable::new();
    }

    pub(super) fn is_large(&self) -> bool {
        self.memory.is_large()
    }

    pub(super) fn take_permits(&mut self) -> Vec<Permit> {
        self.memory.take_permits()
    }
}

fn apply_limits(store: &mut Store<State>, limits: &Limits) {
    store.data_mut().table.set_max_capacity(limits.handles);
    store.set_max_component_handles(limits.handles);
    let bytes_in_one_call = limits.bytes_returned.saturating_add(CALL_ALLOWANCE);
    store.set_hostcall_fuel(bytes_in_one_call.try_into().unwrap_or(usize::MAX));
    store.set_epoch_deadline(1);
}
