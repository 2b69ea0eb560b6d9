//! Who gets in, and who runs. A tenant has a share of the requests in flight, of their bytes and of
//! the cores, so that its busiest hour is another tenant's ordinary one.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use bytes::Bytes;
use tokio::sync::{OnceCell, OwnedSemaphorePermit, Semaphore, watch};

use super::capacity::Capacity;
use crate::config::Http;

/// A tenant may have one part in this many of the bytes in flight.
const PARTS: usize = 3;
/// One in this many of the requests in flight is kept for tenants that have none.
const KEPT_ONE_IN: usize = 8;

pub struct Admission {
    max_calls: usize,
    /// How many of those a tenant gets only while it has no other.
    kept_calls: usize,
    max_calls_per_tenant: usize,
    /// By default writes take no turn to run, so that those which wait for the lock stop no read.
    writes_take_turns: bool,
    capacity: Capacity,
    server: Arc<Share>,
    /// A tenant's share lasts while it has a request in flight or an answer unread.
    tenants: Mutex<HashMap<String, Weak<Share>>>,
}

/// What one tenant has in flight, or all of them.
struct Share {
    requests: AtomicUsize,
    turns: Arc<Semaphore>,
    /// It has one permit and is fair, so a tenant's writes apply in the order in which they came.
    writing: Arc<Semaphore>,
    body_bytes: Arc<Semaphore>,
    max_body_bytes: usize,
    unread_bytes: watch::Sender<usize>,
    max_unread_bytes: usize,
}

pub enum Full {
    Tenant,
    Server,
}

/// One request in flight.
pub struct Ticket {
    tenant: Arc<Share>,
    server: Arc<Share>,
    writes_take_turns: bool,
    body_room: Vec<OwnedSemaphorePermit>,
    tenant_turn: OnceCell<OwnedSemaphorePermit>,
    server_turn: OnceCell<OwnedSemaphorePermit>,
}

/// An answer that counts as unread until hyper has sent it and drops it.
struct Unread {
    bytes: Bytes,
    shares: [Arc<Share>; 2],
}

impl Admission {
    pub fn new(http: &Http, has_tokens: bool) -> Self {
        let capacity = Capacity::new(http);
        let max_calls = http.max_calls.0 as usize;
        Self {
            max_calls,
            kept_calls: if has_tokens { max_calls.div_ceil(KEPT_ONE_IN) } else { 0 },
            max_calls_per_tenant: http.max_calls_per_tenant.0 as usize,
            writes_take_turns: http.max_running_per_tenant.is_some(),
            server: Share::new(capacity.reading_calls, capacity.bodies, capacity.answers),
            capacity,
            tenants: Mutex::default(),
        }
    }

    pub fn admit(&self, name: &str) -> Result<Ticket, Full> {
        // Counts rise only under this lock.
        let mut tenants = self.tenants.lock().unwrap_or_else(PoisonError::into_inner);
        let known = tenants.get(name).and_then(Weak::upgrade);
        let own = known.as_ref().map_or(0, |tenant| tenant.requests.load(Ordering::SeqCst));
        if own >= self.max_calls_per_tenant {
            return Err(Full::Tenant);
        }
        let kept_for_others = if own > 0 { self.kept_calls } else { 0 };
        if self.in_flight() + kept_for_others >= self.max_calls {
            return Err(Full::Server);
        }
        let tenant = known.unwrap_or_else(|| {
            let Capacity { running_per_tenant, bodies, answers, .. } = self.capacity;
            let tenant = Share::new(running_per_tenant, bodies / PARTS, answers / PARTS);
            tenants.retain(|_, other| other.strong_count() > 0);
            tenants.insert(name.into(), Arc::downgrade(&tenant));
            tenant
        });
        tenant.requests.fetch_add(1, Ordering::SeqCst);
        self.server.requests.fetch_add(1, Ordering::SeqCst);
        Ok(Ticket {
            tenant,
            server: self.server.clone(),
            writes_take_turns: self.writes_take_turns,
            body_room: Vec::new(),
            tenant_turn: OnceCell::new(),
            server_turn: OnceCell::new(),
        })
    }

    pub fn in_flight(&self) -> usize {
        self.server.requests.load(Ordering::SeqCst)
    }
}

impl Share {
    fn new(turns: usize, max_body_bytes: usize, max_unread_bytes: usize) -> Arc<Self> {
        Arc::new(Self {
            requests: AtomicUsize::new(0),
            turns: Arc::new(Semaphore::new(turns)),
            writing: Arc::new(Semaphore::new(1)),
            body_bytes: Arc::new(Semaphore::new(max_body_bytes)),
            max_body_bytes,
            unread_bytes: watch::Sender::new(0),
            max_unread_bytes,
        })
    }

    async fn wait_for_readers(&self) {
        // The sender is `self`'s, so the channel is open.
        let _ = self.unread_bytes.subscribe().wait_for(|unread| *unread < self.max_unread_bytes).await;
    }
}

/// Each wait is for the tenant's share first, so that no tenant can fill the server's queue.
impl Ticket {
    /// A body that is larger than a share takes the whole of it.
    pub async fn wait_for_body_room(&mut self, bytes: usize) {
        for share in [&self.tenant, &self.server] {
            self.body_room.push(acquire(&share.body_bytes, bytes.min(share.max_body_bytes)).await);
        }
    }

    /// Gives back what a body of unknown length did not need.
    pub fn shrink_body_room(&mut self, bytes: usize) {
        for room in &mut self.body_room {
            drop(room.split(room.num_permits().saturating_sub(bytes)));
        }
    }

    /// The turns are kept until the answer has been counted, which bounds the answers in the making.
    pub async fn wait_to_read(&self) {
        self.wait_for_tenant_turn().await;
        let server_turn = async || {
            self.tenant.wait_for_readers().await;
            let turn = acquire(&self.server.turns, 1).await;
            self.server.wait_for_readers().await;
            turn
        };
        self.server_turn.get_or_init(server_turn).await;
    }

    pub async fn wait_to_write(&self) -> OwnedSemaphorePermit {
        if self.writes_take_turns {
            self.wait_for_tenant_turn().await;
        }
        acquire(&self.tenant.writing, 1).await
    }

    pub fn count_as_unread(&self, bytes: Bytes) -> Bytes {
        let shares = [self.tenant.clone(), self.server.clone()];
        for share in &shares {
            share.unread_bytes.send_modify(|unread| *unread += bytes.len());
        }
        Bytes::from_owner(Unread { bytes, shares })
    }

    async fn wait_for_tenant_turn(&self) {
        self.tenant_turn.get_or_init(|| acquire(&self.tenant.turns, 1)).await;
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.tenant.requests.fetch_sub(1, Ordering::SeqCst);
        self.server.requests.fetch_sub(1, Ordering::SeqCst);
    }
}

impl AsRef<[u8]> for Unread {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Drop for Unread {
    fn drop(&mut self) {
        for share in &self.shares {
            share.unread_bytes.send_modify(|unread| *unread -= self.bytes.len());
        }
    }
}

async fn acquire(semaphore: &Arc<Semaphore>, permits: usize) -> OwnedSemaphorePermit {
    semaphore.clone().acquire_many_owned(permits as u32).await.expect("the semaphore is never closed")
}
