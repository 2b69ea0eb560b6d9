//! From a request to its answer: the route, the token, the headers and the limits.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use hyper::body::Incoming;
use hyper::header::{ALLOW, AUTHORIZATION, CONTENT_TYPE, WWW_AUTHENTICATE};
use hyper::{HeaderMap, Method, Request, StatusCode};
use tokio::sync::Notify;

use super::admission::{self, Admission};
use super::answer::{Rejection, Response, respond, respond_with_json};
use super::body::Reader;
use super::exchange::{Admitted, Exchange};
use super::headers;
use super::metrics::{self, Metrics};
use super::sites::Sites;
use super::tenants::Tenants;
use crate::mcp::cancellations::Cancellations;
use crate::mcp::message::ENVELOPE;
use crate::tokens::{self, Tokens};

/// No cancellation needs more.
const MAX_CANCELLATION: u64 = 2048;

pub struct Routes {
    pub tenants: Tenants,
    pub admission: Admission,
    pub metrics: Arc<Metrics>,
    /// It is notified when a request or a connection has ended, and so has freed memory.
    pub has_freed: Notify,
    tokens: Option<Tokens>,
    sites: Sites,
    cancellations: Cancellations,
}

/// Both are empty on a server without tokens.
#[derive(Default)]
struct Identity {
    tenant: String,
    token_hash: String,
}

impl Routes {
    pub fn new(tenants: Tenants, tokens: Option<Tokens>, address: SocketAddr) -> Self {
        Self {
            admission: Admission::new(&tenants.config.http, tokens.is_some()),
            metrics: Arc::new(Metrics::new()),
            has_freed: Notify::new(),
            sites: Sites::new(&tenants.config.http, address),
            cancellations: Cancellations::default(),
            tenants,
            tokens,
        }
    }

    pub async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Response {
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        match request.uri().path() {
            "/mcp" | "/mcp/" => self.answer_mcp(request).await,
            "/healthz" if is_read => respond(StatusCode::OK, "ok\n".into(), None),
            "/metrics" if is_read => {
                let text = self.metrics.text(self.admission.in_flight(), self.tenants.count());
                respond(StatusCode::OK, text, Some((CONTENT_TYPE, metrics::CONTENT_TYPE)))
            }
            "/healthz" | "/metrics" => {
                respond(StatusCode::METHOD_NOT_ALLOWED, "Use GET.\n".into(), Some((ALLOW, "GET")))
            }
            _ => respond(StatusCode::NOT_FOUND, "MCP is served at /mcp.\n".into(), None),
        }
    }

    async fn answer_mcp(self: Arc<Self>, mut request: Request<Incoming>) -> Response {
        let started = Instant::now();
        let identity = self.authenticate(&mut request);
        let tenant = identity.as_ref().ok().map(|identity| identity.tenant.clone());
        let answered = async { self.admit(identity?, request).await }.await;
        let response = answered.unwrap_or_else(Rejection::into_response);
        self.metrics.count_request(response.status());
        self.has_freed.notify_one();
        let tenant = tenant.filter(|tenant| !tenant.is_empty());
        let micros = started.elapsed().as_micros() as u64;
        tracing::info!(tenant, status = response.status().as_u16(), micros, "request");
        response
    }

    /// The token goes no further than this.
    fn authenticate(&self, request: &mut Request<Incoming>) -> Result<Identity, Rejection> {
        let header = request.headers_mut().remove(AUTHORIZATION);
        let Some(known) = &self.tokens else { return Ok(Identity::default()) };
        let unauthorized = |reason: &str, challenge| Rejection {
            status: StatusCode::UNAUTHORIZED,
            reason: reason.into(),
            header: (WWW_AUTHENTICATE, challenge),
        };
        let credentials = header.as_ref().and_then(|header| header.to_str().ok()?.split_once(' '));
        let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(unauthorized("Send `Authorization: Bearer TOKEN`.", r#"Bearer realm="rootbound""#));
        };
        let token = token.trim();
        match known.tenant(token) {
            Ok(Some(tenant)) => Ok(Identity { tenant, token_hash: tokens::hash(token) }),
            Ok(None) => Err(unauthorized(
                "The token is wrong or revoked.",
                r#"Bearer realm="rootbound", error="invalid_token""#,
            )),
            Err(error) => Err(Rejection::unavailable("Tokens cannot be checked.", &error)),
        }
    }

    async fn admit(
        self: &Arc<Self>,
        identity: Identity,
        request: Request<Incoming>,
    ) -> Result<Response, Rejection> {
        self.sites.check(request.headers())?;
        headers::check_post(request.method(), request.headers())?;
        // Admission comes before the body is read, so that the limits on calls bound memory too.
        let mut ticket = match self.admission.admit(&identity.tenant) {
            Ok(ticket) => ticket,
            Err(full) => {
                return self.pass_only_cancellation(&identity, request).await.ok_or_else(|| busy(&full));
            }
        };
        let routes = self.clone();
        let open = blocking::unblock(move || routes.tenants.open(&identity.tenant)).await;
        let open =
            open.map_err(|error| Rejection::unavailable("This tenant's root cannot be opened.", &error))?;

        let http = &self.tenants.config.http;
        let most =
            http.max_body_bytes.map_or(open.max_argument_bytes.saturating_add(ENVELOPE), |most| most.0);
        let (head, body) = request.into_parts();
        let received = Reader { body, most, patience: http.client_timeout() }.read(Some(&mut ticket)).await?;
        headers::check_revision(&head.headers, &received)?;
        let admitted = Admitted { sandbox: open.sandbox, ticket, metrics: self.metrics.clone() };
        Ok(self.exchange(&identity.token_hash, &head.headers).answer(received, admitted.into()).await)
    }

    /// A client whose calls fill its share must still be able to stop one.
    async fn pass_only_cancellation(
        &self,
        identity: &Identity,
        request: Request<Incoming>,
    ) -> Option<Response> {
        let (head, body) = request.into_parts();
        let reader =
            Reader { body, most: MAX_CANCELLATION, patience: self.tenants.config.http.client_timeout() };
        let mut received = reader.read(None).await.ok().filter(|received| !received.is_batch)?;
        headers::check_revision(&head.headers, &received).ok()?;
        let message = received.messages.pop()?.ok().filter(|message| message.cancels.is_some())?;
        self.exchange(&identity.token_hash, &head.headers).take_in(&message).ok()?;
        Some(respond_with_json(StatusCode::ACCEPTED, Bytes::new()))
    }

    fn exchange<'a>(&'a self, client: &'a str, headers: &'a HeaderMap) -> Exchange<'a> {
        Exchange { config: &self.tenants.config, cancellations: &self.cancellations, client, headers }
    }
}

fn busy(full: &admission::Full) -> Rejection {
    match full {
        admission::Full::Tenant => {
            Rejection::busy(StatusCode::TOO_MANY_REQUESTS, "This tenant has too many calls in flight.")
        }
        admission::Full::Server => {
            Rejection::busy(StatusCode::SERVICE_UNAVAILABLE, "The server has too many calls in flight.")
        }
    }
}
