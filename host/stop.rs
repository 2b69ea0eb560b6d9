//! When a call has to end. Guest code is checked at each tick of the engine's epoch, and host code
//! wherever it loops or waits.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::Thread;
use std::time::{Duration, Instant};

use crate::error::{Code, Error};

/// How long a wait may go without a look at the deadline.
pub const NAP: Duration = Duration::from_millis(10);

/// A limit was passed, or the call was cancelled.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}{advice}")]
pub struct Limit {
    pub cause: String,
    pub advice: &'static str,
}

impl Limit {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), advice: "" }
    }

    /// `name` is the limit's key in a config file.
    pub fn passed(name: &str, most: u64) -> Self {
        let cause = format!("the call went past limits.{name} ({most}) and was stopped.");
        Self { cause, advice: " Ask for less at a time." }
    }

    pub fn check(name: &str, used: u64, most: u64) -> Result<(), Self> {
        if used > most { Err(Self::passed(name, most)) } else { Ok(()) }
    }
}

impl From<Limit> for Error {
    fn from(limit: Limit) -> Self {
        Self::new(Code::Limit, limit.to_string())
    }
}

#[derive(Clone, Default)]
pub struct Cancel(Arc<AtomicBool>);

#[derive(Clone)]
pub struct Stop {
    started: Instant,
    timeout: Duration,
    /// The microseconds that do not count.
    paused: Arc<AtomicU64>,
    cancel: Cancel,
}

impl Cancel {
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Stop {
    pub fn new(timeout: Duration, cancel: Cancel) -> Self {
        Self { started: Instant::now(), timeout, paused: Arc::default(), cancel }
    }

    /// For work that must not end half done.
    pub fn never() -> Self {
        Self::new(Duration::MAX, Cancel::default())
    }

    /// The same cancellation, without a deadline.
    pub fn without_deadline(&self) -> Self {
        Self::new(Duration::MAX, self.cancel.clone())
    }

    /// Moves the deadline by as long as `work` takes, so that a recovery does not use up a call's time.
    pub fn pause_during<T>(&self, work: impl FnOnce() -> T) -> T {
        let started = Instant::now();
        let done = work();
        self.paused.fetch_add(started.elapsed().as_micros() as u64, Ordering::Relaxed);
        done
    }

    /// The same stop, unless it allows more than `timeout`. Then it is one that ends that long from now.
    pub fn at_most(&self, timeout: Duration) -> Self {
        if self.timeout <= timeout { self.clone() } else { Self::new(timeout, self.cancel.clone()) }
    }

    /// The same deadline, for work that is cancelled apart from the call.
    pub fn with_cancel(&self, cancel: Cancel) -> Self {
        Self { cancel, ..self.clone() }
    }

    pub fn check(&self) -> Result<(), Limit> {
        if self.cancel.0.load(Ordering::Relaxed) {
            return Err(Limit::new("the call was cancelled."));
        }
        let paused = Duration::from_micros(self.paused.load(Ordering::Relaxed));
        if self.started.elapsed().saturating_sub(paused) > self.timeout {
            return Err(Limit::passed("timeoutMs", self.timeout.as_millis() as u64));
        }
        Ok(())
    }

    /// Calls `attempt` until it gives a value. This is for what cannot wake a waiter.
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

    pub fn block_on<T>(&self, future: impl Future<Output = T>) -> Result<T, Limit> {
        let waker = Waker::from(Arc::new(Unpark(std::thread::current())));
        let mut future = std::pin::pin!(future);
        loop {
            self.check()?;
            if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Ok(value);
            }
            std::thread::park_timeout(NAP);
        }
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}
