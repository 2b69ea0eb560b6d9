//! A request's body, bounded in bytes, in time, and in what it would take to parse.

use std::time::Duration;

use http_body_util::BodyExt;
use hyper::StatusCode;
use hyper::body::{Body, Incoming};
use tokio::time::{Instant, timeout, timeout_at};

use super::admission::Ticket;
use super::answer::Rejection;
use crate::mcp::message::{self, ENVELOPE, Received};

/// A body of this size needs no room of its own: the limit on requests bounds those.
const SMALL: usize = ENVELOPE as usize;

pub struct Reader {
    pub body: Incoming,
    pub most: u64,
    /// The time to send the body, and apart from that the longest wait for room.
    pub patience: Duration,
}

impl Reader {
    /// Without a ticket, `most` must be small.
    pub async fn read(mut self, mut ticket: Option<&mut Ticket>) -> Result<Received, Rejection> {
        let announced = self.body.size_hint();
        if announced.lower() > self.most {
            return Err(self.too_long());
        }
        let longest = announced.exact().unwrap_or(self.most) as usize;
        let mut bytes = Vec::new();
        let mut deadline = Instant::now() + self.patience;
        if !self.read_past(SMALL, &mut bytes, deadline).await? {
            return parse(bytes);
        }
        if let Some(ticket) = &mut ticket {
            let waiting_since = Instant::now();
            let no_room =
                |_| Rejection::busy(StatusCode::TOO_MANY_REQUESTS, "Too many large requests are in flight.");
            timeout(self.patience, ticket.wait_for_body_room(longest)).await.map_err(no_room)?;
            deadline += waiting_since.elapsed();
        }
        bytes.reserve_exact(announced.lower().saturating_sub(bytes.len() as u64) as usize);
        self.read_past(usize::MAX, &mut bytes, deadline).await?;
        if let Some(ticket) = ticket {
            ticket.shrink_body_room(bytes.len());
        }
        // This is too much work for the threads that all tenants' connections share.
        blocking::unblock(|| parse(bytes)).await
    }

    /// Reads until `bytes` is longer than `length`. Returns false if the body ended first.
    async fn read_past(
        &mut self,
        length: usize,
        bytes: &mut Vec<u8>,
        deadline: Instant,
    ) -> Result<bool, Rejection> {
        while bytes.len() <= length {
            let frame = match timeout_at(deadline, self.body.frame()).await {
                Ok(Some(Ok(frame))) => frame,
                Ok(None) => return Ok(false),
                Ok(Some(Err(_))) => {
                    return Err(Rejection::closing(StatusCode::BAD_REQUEST, "The body is broken."));
                }
                Err(_) => {
                    return Err(Rejection::closing(StatusCode::REQUEST_TIMEOUT, "The body came too slowly."));
                }
            };
            bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            if bytes.len() as u64 > self.most {
                return Err(self.too_long());
            }
        }
        Ok(true)
    }

    fn too_long(&self) -> Rejection {
        Rejection::closing(StatusCode::PAYLOAD_TOO_LARGE, format!("The body is over {} bytes.", self.most))
    }
}

fn parse(bytes: Vec<u8>) -> Result<Received, Rejection> {
    message::parse(bytes)
        .map_err(|too_large| Rejection::closing(StatusCode::PAYLOAD_TOO_LARGE, too_large.reason))
}
