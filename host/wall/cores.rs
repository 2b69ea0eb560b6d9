//! How many cores the calls are using. A call always runs, and a helper only where a core is idle.

use std::sync::atomic::{AtomicUsize, Ordering};

pub struct Cores {
    pub count: usize,
    /// How many tasks helpers have done. Results cannot show it, since they are the same without helpers.
    pub tasks_of_helpers: AtomicUsize,
    busy: AtomicUsize,
}

/// One core counts as busy while this lives.
pub struct Busy<'a>(&'a Cores);

impl Cores {
    pub fn new(count: usize) -> Self {
        Self { count, tasks_of_helpers: AtomicUsize::new(0), busy: AtomicUsize::new(0) }
    }

    pub fn take(&self) -> Busy<'_> {
        self.busy.fetch_add(1, Ordering::Relaxed);
        Busy(self)
    }

    pub fn take_idle(&self) -> Option<Busy<'_>> {
        let one_more = |busy| (busy < self.count).then_some(busy + 1);
        self.busy.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more).ok()?;
        Some(Busy(self))
    }

    pub fn are_overbooked(&self) -> bool {
        self.busy.load(Ordering::Relaxed) > self.count
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.busy.fetch_sub(1, Ordering::Relaxed);
    }
}
