//! The monotonic clock. Epochs cannot interrupt a sleeping guest, so its sleep ends with the call.

use std::time::{Duration, Instant};

use wasmtime::component::Resource;
use wasmtime::{Engine, Result};
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock::Host;
use wasmtime_wasi::p2::{DynPollable, Pollable, subscribe};

use super::State;
use crate::stop::{NAP, Stop};

struct Sleep {
    started: Instant,
    length: Duration,
    stop: Stop,
    engine: Engine,
}

#[wasmtime_wasi::async_trait]
impl Pollable for Sleep {
    async fn ready(&mut self) {
        while let Some(left) = self.length.checked_sub(self.started.elapsed()) {
            if self.stop.check().is_err() {
                // The guest then traps as soon as it runs again.
                return self.engine.increment_epoch();
            }
            tokio::time::sleep(left.min(NAP)).await;
        }
    }
}

impl Host for State {
    fn now(&mut self) -> Result<u64> {
        self.clocks().now()
    }

    fn resolution(&mut self) -> Result<u64> {
        self.clocks().resolution()
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = self.now()?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        let (started, length) = (Instant::now(), Duration::from_nanos(nanoseconds));
        let sleep = self.table.push(Sleep {
            started,
            length,
            stop: self.stop.clone(),
            engine: self.engine.clone(),
        })?;
        subscribe(&mut self.table, sleep)
    }
}
