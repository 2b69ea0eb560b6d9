//! The wall: everything that decides what a guest may do, whoever wrote it.
//!
//! wasmtime-wasi confines: it alone turns a guest's path into an open folder ([`runtime`]). The wall
//! then acts on one plain name inside that folder, and adds what a preopen does not give.
//!
//! | File | Decides |
//! |---|---|
//! | [`imports`] | which interfaces a guest gets at all |
//! | [`bounds`], [`exposure`] | which roots are opened, and which are refused at the start |
//! | [`descriptors`] | which of the checks below each WASI call goes through |
//! | [`resolve`], [`deny`] | what a path leads to, and whether it may be seen |
//! | [`open`], [`listing`], [`change`] | opening, listing, making, removing and renaming |
//! | [`staging`], [`attributes`] | temporary files, and what a replaced file keeps |
//! | [`ledger`], [`files`] | bytes written, quota and durability, for plain calls and streams alike |
//! | [`stop`], [`lock`], [`clocks`] | deadline, cancellation, and waiting within them |

mod attributes;
mod bounds;
mod change;
mod clocks;
mod convert;
mod deny;
mod descriptors;
mod exposure;
mod files;
mod imports;
mod ledger;
mod listing;
mod lock;
mod open;
mod refusal;
mod resolve;
mod runtime;
mod staging;
mod stop;
mod trail;
mod tree;

use std::sync::Arc;

use wasmtime::component::ResourceTable;
use wasmtime::{Engine, ResourceLimiter, Store, UpdateDeadline};
use wasmtime_wasi::WasiCtx;

pub(crate) use self::bounds::Bounds;
pub(crate) use self::imports::{is_allowed, linker};
use self::ledger::Ledger;
pub(crate) use self::lock::WriteLock;
pub(crate) use self::refusal::{Limit, Refusal};
pub(crate) use self::stop::{Cancel, Stop};
pub(crate) use self::trail::Trail;
use crate::Limits;

/// The most core instances, memories or tables in one component.
const MAX_PARTS: usize = 64;
/// What a single WASI call may pass beyond the result limit, so that a low one does not stop writes.
const CALL_ALLOWANCE: u64 = 2 << 20;

/// The state of one call. It is the only authority that the guest has.
pub(crate) struct Wall {
    bounds: Arc<Bounds>,
    /// Held by a call that may write. Without it, every preopen is read-only.
    lock: Option<WriteLock>,
    stop: Stop,
    engine: Engine,
    table: ResourceTable,
    /// Clocks and random numbers, with no environment, stdio or network.
    wasi: WasiCtx,
    ledger: Ledger,
    staging: staging::Staging,
    memory_used: u64,
    trail: Trail,
}

impl Wall {
    /// A store that reaches nothing, under the default limits, until it is [assigned](Self::assign).
    pub fn store(engine: &Engine) -> Store<Self> {
        let bounds = Arc::new(Bounds::default());
        let stop = Stop::new(bounds.limits.timeout, Cancel::default());
        let wall = Self {
            ledger: Ledger::new(bounds.clone(), stop.clone()),
            bounds,
            lock: None,
            stop,
            engine: engine.clone(),
            table: ResourceTable::new(),
            wasi: WasiCtx::builder().max_random_size(1 << 20).build(),
            staging: staging::Staging::default(),
            memory_used: 0,
            trail: Trail::default(),
        };
        let mut store = Store::new(engine, wall);
        store.limiter(|wall| wall);
        store.epoch_deadline_callback(|store| {
            store.data().stop.check()?;
            Ok(UpdateDeadline::Continue(1))
        });
        Self::apply_limits(&mut store);
        store
    }

    /// Gives a store to its one call. `is_audited` says whether to note the paths that it touches.
    pub fn assign(
        store: &mut Store<Self>,
        bounds: &Arc<Bounds>,
        stop: &Stop,
        is_audited: bool,
    ) -> Result<(), Limit> {
        let wall = store.data_mut();
        (wall.bounds, wall.stop, wall.trail) = (bounds.clone(), stop.clone(), Trail::new(is_audited));
        wall.ledger = Ledger::new(bounds.clone(), stop.clone());
        Limit::check("memory", wall.memory_used, bounds.limits.memory)?;
        Self::apply_limits(store);
        Ok(())
    }

    fn apply_limits(store: &mut Store<Self>) {
        let Limits { handles, bytes_returned, .. } = store.data().bounds.limits;
        store.data_mut().table.set_max_capacity(handles);
        store.set_max_component_handles(handles);
        store.set_hostcall_fuel(
            bytes_returned.saturating_add(CALL_ALLOWANCE).try_into().unwrap_or(usize::MAX),
        );
        store.set_epoch_deadline(1);
    }

    /// From here on, writable roots are preopened as such.
    pub fn allow_writes(&mut self, lock: Option<WriteLock>) {
        self.lock = lock;
    }

    /// Ends the call, however the guest did: removes its temporary files, puts its changes on disk,
    /// and only then lets the next writer in.
    pub fn finish(&mut self) -> (Trail, std::io::Result<()>) {
        self.table = ResourceTable::new();
        self.staging.discard_all();
        let mut ledger = self.ledger.lock();
        let synced = ledger.sync_all();
        self.lock = None;
        (self.trail.bytes_read, self.trail.bytes_written) = (ledger.read, ledger.written);
        (std::mem::take(&mut self.trail), synced)
    }

    /// One sum for all memories and tables, since a component can have several.
    fn grow(&mut self, bytes: usize) -> wasmtime::Result<bool> {
        self.memory_used = self.memory_used.saturating_add(bytes as u64);
        Limit::check("memory", self.memory_used, self.bounds.limits.memory)?;
        Ok(true)
    }
}

impl ResourceLimiter for Wall {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(desired - current)
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        self.grow((desired - current).saturating_mul(size_of::<usize>()))
    }

    fn instances(&self) -> usize {
        MAX_PARTS
    }

    fn tables(&self) -> usize {
        MAX_PARTS
    }

    fn memories(&self) -> usize {
        MAX_PARTS
    }
}
