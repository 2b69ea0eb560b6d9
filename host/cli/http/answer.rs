//! HTTP responses, and the rejections that come before MCP.

use bytes::Bytes;
use http_body_util::Full;
use hyper::StatusCode;
use hyper::header::{CONNECTION, CONTENT_TYPE, HeaderName, HeaderValue, RETRY_AFTER};

pub type Response = hyper::Response<Full<Bytes>>;

pub struct Rejection {
    pub status: StatusCode,
    pub reason: String,
    pub header: (HeaderName, &'static str),
}

impl Rejection {
    /// For a request whose body is not read to its end.
    pub fn closing(status: StatusCode, reason: impl Into<String>) -> Self {
        Self { status, reason: reason.into(), header: (CONNECTION, "close") }
    }

    pub fn busy(status: StatusCode, reason: &str) -> Self {
        Self { status, reason: reason.into(), header: (RETRY_AFTER, "1") }
    }

    /// The cause may name paths, so it goes to the operator's log only.
    pub fn unavailable(reason: &str, cause: &anyhow::Error) -> Self {
        tracing::error!(cause = format!("{cause:#}"), "{reason}");
        Self { status: StatusCode::SERVICE_UNAVAILABLE, reason: reason.into(), header: (RETRY_AFTER, "10") }
    }

    pub fn into_response(self) -> Response {
        respond(self.status, self.reason + "\n", Some(self.header))
    }
}

pub fn respond(status: StatusCode, text: String, header: Option<(HeaderName, &'static str)>) -> Response {
    let mut response = Response::new(Full::from(text));
    *response.status_mut() = status;
    for (name, value) in [(CONTENT_TYPE, "text/plain; charset=utf-8")].into_iter().chain(header) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub fn respond_with_json(status: StatusCode, json: Bytes) -> Response {
    let content_type = (!json.is_empty()).then_some(HeaderValue::from_static("application/json"));
    let mut response = Response::new(Full::new(json));
    *response.status_mut() = status;
    response.headers_mut().extend(content_type.map(|value| (CONTENT_TYPE, value)));
    response
}
