//! What Streamable HTTP demands of a request's method and headers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper::header::{ACCEPT, ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::{HeaderMap, Method, StatusCode};

use super::answer::Rejection;
use crate::mcp::answer::Fault;
use crate::mcp::message::{Received, Request};
use crate::mcp::{REVISIONS, STATELESS};

const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";
const VERSION: &str = "MCP-Protocol-Version";
const METHOD: &str = "Mcp-Method";
const NAME: &str = "Mcp-Name";

pub fn check_post(method: &Method, headers: &HeaderMap) -> Result<(), Rejection> {
    let accepted = || headers.get_all(ACCEPT).iter().flat_map(|value| text(value).split(','));
    let accepts = |kind| accepted().any(|entry| is_media_type(entry, kind));
    if method != Method::POST {
        let status = StatusCode::METHOD_NOT_ALLOWED;
        Err(Rejection { status, reason: "Use POST.".into(), header: (ALLOW, "POST") })
    } else if !accepts(JSON) || !accepts(EVENTS) {
        Err(Rejection::closing(StatusCode::NOT_ACCEPTABLE, format!("Send `Accept: {JSON}, {EVENTS}`.")))
    } else if !headers.get(CONTENT_TYPE).is_some_and(|value| is_media_type(text(value), JSON)) {
        // A page can send a form or plain text to any site without asking, but not JSON.
        Err(Rejection::closing(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("Send `Content-Type: {JSON}`.")))
    } else {
        Ok(())
    }
}

/// Refuses an unknown revision, unless the body names one too and so gets its answer in JSON-RPC.
pub fn check_revision(headers: &HeaderMap, received: &Received) -> Result<(), Rejection> {
    let is_known = headers.get(VERSION).is_none_or(|value| REVISIONS.contains(&text(value)));
    if is_known || received.messages.iter().flatten().all(|request| request.revision.is_some()) {
        return Ok(());
    }
    Err(Rejection::closing(StatusCode::BAD_REQUEST, format!("{VERSION} must be one of {REVISIONS:?}.")))
}

/// A gateway may decide by the headers alone, so the body must not say anything else.
pub fn check_agreement(headers: &HeaderMap, request: &Request) -> Result<(), Fault> {
    let version = single(headers, VERSION)?;
    let is_stateless = version.is_some_and(|version| version >= STATELESS);
    let is_handshake = request.is_handshake;
    if is_stateless && single(headers, METHOD)?.map_or(!is_handshake, |method| method != request.method) {
        return Err(Fault::HeaderMismatch(METHOD));
    }
    if is_stateless && request.tool.is_some() && single(headers, NAME)?.and_then(decode) != request.tool {
        return Err(Fault::HeaderMismatch(NAME));
    }
    match request.revision.as_deref() {
        _ if request.id.is_null() => Ok(()),
        None if is_stateless => Err(Fault::MissingMeta),
        Some(offered) if is_handshake && version.is_some_and(|version| version != offered) => {
            Err(Fault::InvalidRequest(format!("the {VERSION} header differs from protocolVersion")))
        }
        named @ Some(_) if !is_handshake && named != version => Err(Fault::HeaderMismatch(VERSION)),
        _ => Ok(()),
    }
}

/// A value that is not ASCII reads as empty, and so matches nothing.
pub fn text(value: &HeaderValue) -> &str {
    value.to_str().unwrap_or_default()
}

fn single<'a>(headers: &'a HeaderMap, name: &'static str) -> Result<Option<&'a str>, Fault> {
    let mut values = headers.get_all(name).iter().map(text);
    let first = values.next();
    if values.next().is_some() { Err(Fault::HeaderMismatch(name)) } else { Ok(first) }
}

fn decode(value: &str) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.into()),
    }
}

/// A weight of zero means that the type is not accepted.
fn is_media_type(entry: &str, kind: &str) -> bool {
    let mut parts = entry.split(';').map(str::trim);
    let is_refusal = |part: &str| part.strip_prefix("q=").is_some_and(|weight| weight.parse() == Ok(0.0));
    parts.next().is_some_and(|name| name.eq_ignore_ascii_case(kind)) && !parts.any(is_refusal)
}
