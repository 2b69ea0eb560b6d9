//! Calls take effect in the order in which they were sent, since that is the order that the model meant.

use std::time::Duration;

use rootbound::{Sandbox, internal};
use tokio::sync::{Semaphore, SemaphorePermit};

/// Further reading calls wait, so that a burst cannot take all memory.
pub const MAX_READING: usize = 8;
/// How often a read that waits looks whether the write before it is held up.
const PATIENCE: Duration = Duration::from_millis(200);
/// A write that takes longer no longer keeps reads waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub struct Lanes {
    sandbox: Sandbox,
    /// A fair queue, in which a read takes one permit and a write takes all.
    order: Semaphore,
    reading: Semaphore,
}

impl Lanes {
    pub fn new(sandbox: Sandbox) -> Self {
        Self { sandbox, order: Semaphore::new(MAX_READING), reading: Semaphore::new(MAX_READING) }
    }

    /// A read goes ahead of a write that another program keeps waiting, so that a held lock stops only writes.
    pub async fn wait_for_turn(&self, writes: bool) -> [Option<SemaphorePermit<'_>>; 2] {
        if writes {
            return [self.order.acquire_many(MAX_READING as u32).await.ok(), None];
        }
        let in_order = tokio::select! {
            biased;
            permit = self.order.acquire() => permit.ok(),
            _ = tokio::time::timeout(LONGEST_WAIT, self.write_is_held_up()) => None,
        };
        [in_order, self.reading.acquire().await.ok()]
    }

    /// It takes two looks in a row, since every write waits for its lock for a moment.
    async fn write_is_held_up(&self) {
        let mut was_waiting = false;
        loop {
            tokio::time::sleep(PATIENCE).await;
            let is_waiting = internal::is_waiting_for_lock(&self.sandbox);
            if was_waiting && is_waiting {
                return;
            }
            was_waiting = is_waiting;
        }
    }
}
