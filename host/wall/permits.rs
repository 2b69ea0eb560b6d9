//! A bound on the memory of all calls together.
//!
//! Only so many calls run at once, and fewer of them may grow large. A call waits for its permit, and
//! again before it grows large. A large call waits for nothing more, so the waits cannot deadlock.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::stop::{Limit, Stop};

/// A call is large once its guest has more memory than this.
pub const SMALL_CALL: u64 = 12 << 20;

pub const LARGEST_HELPER: u64 = 48 << 20;

pub type Permit = OwnedSemaphorePermit;

#[derive(Clone, Debug)]
pub struct Permits {
    calls: Arc<Semaphore>,
    large_calls: Arc<Semaphore>,
}

/// How an instance pays for growing large.
#[derive(Clone)]
pub enum Admission {
    Unlimited,
    /// It waits for a large permit.
    Call(Permits),
    /// Its call may hold the last large permit, so it takes further spare ones, or fails.
    Helper(Permits),
    /// Where there are no permits, a helper fails past [`LARGEST_HELPER`].
    HelperWithoutPermits,
}

impl Permits {
    pub fn new(calls: usize, large_calls: usize) -> Self {
        let permits = |count: usize| Arc::new(Semaphore::new(count.clamp(1, Semaphore::MAX_PERMITS)));
        Self { calls: permits(calls), large_calls: permits(large_calls) }
    }

    pub fn take(&self, stop: &Stop) -> Result<Permit, Limit> {
        take(&self.calls, stop)
    }

    /// A permit for a helper, which never gets the last one.
    pub fn take_spare(&self) -> Option<Permit> {
        self.calls.clone().try_acquire_many_owned(2).ok()?.split(1)
    }

    pub fn are_all_taken(&self) -> bool {
        self.calls.available_permits() == 0
    }

    pub fn take_large(&self, stop: &Stop) -> Result<Permit, Limit> {
        take(&self.large_calls, stop)
    }
}

fn take(permits: &Arc<Semaphore>, stop: &Stop) -> Result<Permit, Limit> {
    // The caller may be inside a tokio task, whose budget would otherwise run out and never be renewed.
    let permit = stop.block_on(tokio::task::coop::unconstrained(permits.clone().acquire_owned()))?;
    Ok(permit.expect("the semaphore is never closed"))
}
