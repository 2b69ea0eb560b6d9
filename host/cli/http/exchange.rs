//! From an admitted request's messages to their answers.

use std::sync::Arc;
use std::time::Instant;

use hyper::header::USER_AGENT;
use hyper::{HeaderMap, StatusCode};
use rootbound::Sandbox;

use super::admission::Ticket;
use super::answer::{Response, respond_with_json};
use super::headers;
use super::metrics::Metrics;
use crate::config::Config;
use crate::mcp::answer::{Answer, Fault};
use crate::mcp::cancellations::{Cancellations, unless_cancelled};
use crate::mcp::message::{Id, Received, Request};
use crate::mcp::{Call, Session, Step};

/// One HTTP request.
pub struct Exchange<'a> {
    pub config: &'a Config,
    pub cancellations: &'a Cancellations,
    /// There are no sessions, so a client is known by the hash of its token.
    pub client: &'a str,
    pub headers: &'a HeaderMap,
}

pub struct Admitted {
    pub sandbox: Sandbox,
    pub ticket: Ticket,
    pub metrics: Arc<Metrics>,
}

impl Exchange<'_> {
    /// The messages of a batch are answered one after the other.
    pub async fn answer(
        &self,
        Received { messages, is_batch }: Received,
        admitted: Arc<Admitted>,
    ) -> Response {
        // A call can be cancelled while it waits for those before it.
        let ids = messages.iter().map(|message| message.as_ref().map_or(&Id::Null, |request| &request.id));
        let tokens: Vec<_> = ids.map(|id| self.cancellations.register(self.client, id)).collect();
        let (mut status, mut body) = (StatusCode::ACCEPTED, Vec::new());
        for (message, token) in messages.into_iter().zip(tokens) {
            let names_revision = message.as_ref().is_ok_and(|request| request.revision.is_some());
            let answer = match message {
                Err(answer) => Some(answer),
                Ok(request) => {
                    let cancelled = Some(Answer::error(request.id.clone(), Fault::Cancelled));
                    unless_cancelled(&token, self.answer_one(request, &admitted)).await.unwrap_or(cancelled)
                }
            };
            let Some(answer) = answer else { continue };
            if is_batch {
                let held = body.len();
                answer.add_to_batch(&mut body, held);
                status = StatusCode::OK;
            } else {
                (status, body) = (status_of(&answer, names_revision), answer.to_bytes());
            }
        }
        body.extend((is_batch && !body.is_empty()).then_some(b']'));
        respond_with_json(status, admitted.ticket.count_as_unread(body.into_boxed_slice().into()))
    }

    /// Checks a message against the headers, and carries it out if it is a cancellation.
    pub fn take_in(&self, request: &Request) -> Result<(), Fault> {
        headers::check_agreement(self.headers, request)?;
        let meant = request.cancels.as_ref().map(|id| self.cancellations.find(self.client, id));
        // Several clients can share a token. If they use the same id, there is no telling whose is meant.
        if let Some([token]) = meant.as_deref() {
            token.cancel();
        }
        Ok(())
    }

    async fn answer_one(&self, request: Request, admitted: &Arc<Admitted>) -> Option<Answer> {
        match self.take_in(&request) {
            Err(fault) => return Some(Answer::error(request.id, fault)),
            Ok(()) if request.id.is_null() => return None,
            Ok(()) => {}
        }
        // Any replica may have had the handshake, so only this header is left to name the client.
        let client = Some(self.headers.get(USER_AGENT).map_or("", headers::text).into());
        let mut session = Session { config: self.config, sandbox: &admitted.sandbox, client };
        Some(match session.handle(request) {
            Step::Answer(answer) => answer,
            Step::Call(call) => run(call, admitted.clone()).await,
        })
    }
}

async fn run(call: Call, admitted: Arc<Admitted>) -> Answer {
    let writing = if call.writes() {
        Some(admitted.ticket.wait_to_write().await)
    } else {
        admitted.ticket.wait_to_read().await;
        None
    };
    let started = Instant::now();
    // The turns and the ticket go with the call, so hanging up does not free them before it ends.
    let finish = move |tool: &str, outcome: &str| {
        drop(writing);
        admitted.metrics.count_call(tool, outcome, started.elapsed());
    };
    call.run(finish).await
}

fn status_of(answer: &Answer, names_revision: bool) -> StatusCode {
    match answer.outcome {
        // To a client that had a handshake, 404 would mean that its session has ended.
        Err(Fault::UnknownMethod(_)) if names_revision => StatusCode::NOT_FOUND,
        Ok(_) | Err(Fault::UnknownMethod(_) | Fault::InvalidParams(_) | Fault::Cancelled) => StatusCode::OK,
        Err(_) => StatusCode::BAD_REQUEST,
    }
}
