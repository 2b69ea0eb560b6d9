//! When a call has to end. Guest code is checked at each tick of the engine's epoch, and host code
//! wherever it loops or waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Limit;

#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

#[derive(Clone)]
pub struct Stop {
    started: Instant,
    timeout: Duration,
    cancel: Cancel,
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Stop {
    pub fn new(timeout: Duration, cancel: Cancel) -> Self {
        Self { started: Instant::now(), timeout, cancel }
    }

    pub fn check(&self) -> Result<(), Limit> {
        if self.cancel.0.load(Ordering::Relaxed) {
            return Err(Limit("the call was cancelled.".into()));
        }
        if self.started.elapsed() > self.timeout {
            return Err(Limit::passed("timeoutMs", self.timeout.as_millis() as u64));
        }
        Ok(())
    }

    /// Calls `attempt` until it gives a value, for what has no way to wait with a deadline.
    pub fn wait_for<T>(&self, mut attempt: impl FnMut() -> Option<T>) -> Result<T, Limit> {
        loop {
            self.check()?;
            if let Some(value) = attempt() {
                return Ok(value);
            }
            // The same pause for every waiter, so that none is passed over for having waited longer.
            std::thread::sleep(Duration::from_micros(500));
        }
    }
}
