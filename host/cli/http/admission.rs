//! Who gets in, and who runs. A tenant has a share of the requests in flight and a smaller one of
//! the cores, so that its busiest hour is another tenant's ordinary one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::config::Http;

pub struct Admission {
    max_calls: usize,
    max_calls_per_tenant: usize,
    max_running_per_tenant: usize,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    all: usize,
    /// Only tenants with a request in flight: how many, and their turns to run.
    tenants: HashMap<String, (usize, Arc<Semaphore>)>,
}

pub enum Full {
    Tenant,
    Server,
}

/// One request in flight.
pub struct Ticket {
    admission: Arc<Admission>,
    tenant: String,
    turns: Arc<Semaphore>,
}

impl Admission {
    pub fn new(http: &Http) -> Self {
        let half_the_cores = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(2));
        Self {
            max_calls: http.max_calls,
            max_calls_per_tenant: http.max_calls_per_tenant,
            max_running_per_tenant: http.max_running_per_tenant.unwrap_or(half_the_cores),
            counts: Mutex::default(),
        }
    }

    pub fn admit(self: &Arc<Self>, tenant: &str) -> Result<Ticket, Full> {
        let mut counts = self.counts();
        if counts.tenants.get(tenant).is_some_and(|(count, _)| *count >= self.max_calls_per_tenant) {
            return Err(Full::Tenant);
        }
        if counts.all >= self.max_calls {
            return Err(Full::Server);
        }
        counts.all += 1;
        let idle = || (0, Arc::new(Semaphore::new(self.max_running_per_tenant)));
        let (count, turns) = counts.tenants.entry(tenant.into()).or_insert_with(idle);
        *count += 1;
        Ok(Ticket { admission: self.clone(), tenant: tenant.into(), turns: turns.clone() })
    }

    pub fn in_flight(&self) -> usize {
        self.counts().all
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Ticket {
    /// Waits until fewer than the tenant's share of calls are running.
    pub async fn turn(&self) -> OwnedSemaphorePermit {
        self.turns.clone().acquire_owned().await.expect("the semaphore is never closed")
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut counts = self.admission.counts();
        counts.all -= 1;
        match counts.tenants.get_mut(&self.tenant) {
            Some((count @ 2.., _)) => *count -= 1,
            _ => drop(counts.tenants.remove(&self.tenant)),
        }
    }
}
