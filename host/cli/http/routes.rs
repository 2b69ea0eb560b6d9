//! From a request to its answer: the route, the token, the limits, and then rmcp.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use bytes::Bytes;
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::header::{
    ALLOW, AUTHORIZATION, CONNECTION, CONTENT_TYPE, HeaderName, HeaderValue, RETRY_AFTER, WWW_AUTHENTICATE,
};
use hyper::{Method, Request, StatusCode};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rootbound::{Error, Output, Sandbox};
use tokio::sync::OwnedSemaphorePermit;

use super::admission::{self, Admission, Ticket};
use super::body;
use super::metrics::{self, Metrics};
use super::tenants::Tenants;
use crate::mcp::{Caller, ENVELOPE, Server};
use crate::tokens::Tokens;

type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

pub struct Routes {
    pub tenants: Tenants,
    pub admission: Arc<Admission>,
    pub metrics: Arc<Metrics>,
    tokens: Option<Tokens>,
    mcp: StreamableHttpService<Server<Remote>, NeverSessionManager>,
}

/// An admitted request's tenant.
struct Remote {
    sandbox: Sandbox,
    ticket: Ticket,
    /// The turn of a request that needed it before its call.
    turn: Option<OwnedSemaphorePermit>,
    metrics: Arc<Metrics>,
}

/// An answer that comes before MCP: a status, a reason, and a header that goes with them.
struct Rejection(StatusCode, String, (HeaderName, &'static str));

impl Routes {
    pub fn new(tenants: Tenants, tokens: Option<Tokens>, address: SocketAddr) -> Self {
        let (http, json) = (&tenants.config.http, tenants.config.json);
        let own = Some(address.ip()).filter(|ip| !ip.is_unspecified()).map(|ip| ip.to_string());
        let hosts = ["localhost", "127.0.0.1", "::1"].map(String::from).into_iter().chain(own);
        // A page that this server's own address served is not another site.
        let origins =
            ["localhost", "127.0.0.1", "[::1]"].map(|host| format!("http://{host}:{}", address.port()));
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_allowed_hosts(hosts.chain(http.allowed_hosts.clone()))
            .with_allowed_origins(origins.into_iter().chain(http.allowed_origins.clone()))
            // The body has been read, within the tenant's limit, before rmcp sees it.
            .with_max_request_body_bytes(usize::MAX);
        let mcp =
            StreamableHttpService::new(move || Ok(Server { caller: None, json }), Arc::default(), config);
        Self {
            admission: Arc::new(Admission::new(http)),
            metrics: Arc::new(Metrics::new()),
            tenants,
            tokens,
            mcp,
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
        let tenant = self.authenticate(&mut request);
        let logged = tenant.as_ref().ok().filter(|tenant| !tenant.is_empty()).cloned();
        let response = match async { self.admit(tenant?, request).await }.await {
            Ok(request) => self.mcp.handle(request).await,
            Err(Rejection(status, reason, header)) => respond(status, reason + "\n", Some(header)),
        };
        self.metrics.count_request(response.status());
        let micros = started.elapsed().as_micros() as u64;
        tracing::info!(tenant = logged, status = response.status().as_u16(), micros, "request");
        response
    }

    /// The tenant, which is empty on a server without tokens. The token goes no further than this.
    fn authenticate(&self, request: &mut Request<Incoming>) -> Result<String, Rejection> {
        let header = request.headers_mut().remove(AUTHORIZATION);
        let Some(tokens) = &self.tokens else { return Ok(String::new()) };
        let unauthorized = |reason: &str, challenge| {
            Rejection(StatusCode::UNAUTHORIZED, reason.into(), (WWW_AUTHENTICATE, challenge))
        };
        let credentials = header.as_ref().and_then(|header| header.to_str().ok()?.split_once(' '));
        let Some((_, token)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(unauthorized("Send `Authorization: Bearer TOKEN`.", r#"Bearer realm="rootbound""#));
        };
        let tenant =
            tokens.tenant(token.trim()).map_err(|error| unavailable("Tokens cannot be checked.", &error))?;
        tenant.ok_or_else(|| {
            unauthorized(
                "The token is wrong or revoked.",
                r#"Bearer realm="rootbound", error="invalid_token""#,
            )
        })
    }

    /// The request with its whole body, and with its caller attached.
    async fn admit(
        self: &Arc<Self>,
        tenant: String,
        request: Request<Incoming>,
    ) -> Result<Request<Full<Bytes>>, Rejection> {
        // Before the body is read, so that the limits on calls bound memory too.
        let ticket = self.admission.admit(&tenant).map_err(|full| {
            let (status, whose) = match full {
                admission::Full::Tenant => (StatusCode::TOO_MANY_REQUESTS, "This tenant"),
                admission::Full::Server => (StatusCode::SERVICE_UNAVAILABLE, "The server"),
            };
            Rejection(status, format!("{whose} has too many calls in flight."), (RETRY_AFTER, "1"))
        })?;
        let routes = self.clone();
        let open = blocking::unblock(move || routes.tenants.open(&tenant)).await;
        let open = open.map_err(|error| unavailable("This tenant's root cannot be opened.", &error))?;

        let http = &self.tenants.config.http;
        let most = http.max_body_bytes.unwrap_or(open.max_argument_bytes.saturating_add(ENVELOPE));
        let (mut parts, body) = request.into_parts();
        let body = body::read(body, most, http.client_timeout).await;
        let body = body.map_err(|(status, reason)| Rejection(status, reason, (CONNECTION, "close")))?;
        // Parsing a large body is work too, on threads that all tenants share.
        let turn = if body.len() as u64 > ENVELOPE { Some(ticket.turn().await) } else { None };
        let remote = Remote { sandbox: open.sandbox, ticket, turn, metrics: self.metrics.clone() };
        parts.extensions.insert(Arc::new(remote));
        Ok(Request::from_parts(parts, Full::new(body)))
    }
}

impl Caller for Remote {
    fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    async fn call(self: Arc<Self>, tool: String, arguments: String) -> Result<Output, Error> {
        let turn = if self.turn.is_none() { Some(self.ticket.turn().await) } else { None };
        let remote = self.clone();
        // The turn and the ticket go with the call, so hanging up does not free them before it ends.
        let call = move |sandbox: &Sandbox| {
            let (_turn, started) = (turn, Instant::now());
            let result = sandbox.call(&tool, &arguments);
            let known = sandbox.tools().find(|known| tool.strip_prefix("fs.").unwrap_or(&tool) == known.name);
            let outcome = result.as_ref().map_or_else(|error| error.code().as_str(), |_| "ok");
            remote.metrics.count_call(known.map_or("other", |known| &known.name), outcome, started.elapsed());
            result
        };
        self.sandbox.unblock(call).await
    }
}

/// The cause may name paths, so it goes to the operator's log only.
fn unavailable(reason: &str, cause: &anyhow::Error) -> Rejection {
    tracing::error!(cause = format!("{cause:#}"), "{reason}");
    Rejection(StatusCode::SERVICE_UNAVAILABLE, reason.into(), (RETRY_AFTER, "10"))
}

fn respond(status: StatusCode, text: String, header: Option<(HeaderName, &'static str)>) -> Response {
    let mut response = Response::new(Full::from(text).boxed());
    *response.status_mut() = status;
    for (name, value) in [(CONTENT_TYPE, "text/plain; charset=utf-8")].into_iter().chain(header) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
