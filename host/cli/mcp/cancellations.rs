//! The requests in flight, for `notifications/cancelled`.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio_util::sync::CancellationToken;

use super::message::Id;

/// Each request's client and id. A request can be cancelled while its token lives.
#[derive(Default)]
pub struct Cancellations(Mutex<Vec<(String, Id, Weak<CancellationToken>)>>);

impl Cancellations {
    pub fn register(&self, client: &str, id: &Id) -> Arc<CancellationToken> {
        let token = Arc::default();
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|(.., token)| token.strong_count() > 0);
        known.push((client.into(), id.clone(), Arc::downgrade(&token)));
        token
    }

    /// The client's requests with this id that are not cancelled yet, oldest first.
    pub fn find(&self, client: &str, id: &Id) -> Vec<Arc<CancellationToken>> {
        let known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let meant = known.iter().filter(|(its_client, its_id, _)| its_client == client && its_id == id);
        meant.filter_map(|(.., token)| token.upgrade()).filter(|token| !token.is_cancelled()).collect()
    }
}

/// Dropping `work` stops its call. The token is looked at first, so that a cancelled call never starts.
pub async fn unless_cancelled<T>(token: &CancellationToken, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        () = token.cancelled() => None,
        done = work => Some(done),
    }
}
