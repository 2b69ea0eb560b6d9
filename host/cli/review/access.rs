//! Who is answered: only the page itself, at the address that holds this start's secret.

use std::net::SocketAddr;

use anyhow::{Result, anyhow};
use hyper::header::{HOST, HeaderMap, HeaderName, HeaderValue, ORIGIN};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use subtle::ConstantTimeEq;

const SECRET_BYTES: usize = 16;

/// Images are `data:` addresses, of a type that the server has seen in their bytes.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; \
    img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

const HEADERS: [(&str, &str); 6] = [
    ("content-security-policy", POLICY),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
];

/// The secret is in the path, because a browser sends a cookie to every port of a host.
pub struct Access {
    host: String,
    origin: String,
    secret: String,
}

impl Access {
    pub fn new(address: SocketAddr) -> Result<Self> {
        let mut bytes = [0; SECRET_BYTES];
        getrandom::fill(&mut bytes).map_err(|error| anyhow!("the system gives no random bytes: {error}"))?;
        let secret = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self { host: address.to_string(), origin: format!("http://{address}"), secret })
    }

    pub fn address(&self) -> String {
        format!("{}/{}/", self.origin, self.secret)
    }

    /// Returns the path after the secret, which is `None` if not even a slash follows.
    pub fn admit<'a>(&self, request: &'a Parts) -> Result<Option<&'a str>, StatusCode> {
        let is_only = |name, wanted: &str| request.headers.get_all(name).iter().eq([wanted]);
        let needs_origin = request.method != Method::GET || request.headers.contains_key(ORIGIN);
        if !is_only(HOST, &self.host)
            || request.uri.authority().is_some()
            || (needs_origin && !is_only(ORIGIN, &self.origin))
        {
            return Err(StatusCode::FORBIDDEN);
        }
        let mut segments = request.uri.path().splitn(3, '/').skip(1);
        let given = segments.next().unwrap_or_default();
        let is_right = bool::from(given.as_bytes().ct_eq(self.secret.as_bytes()));
        if is_right { Ok(segments.next()) } else { Err(StatusCode::NOT_FOUND) }
    }
}

/// Adds what every response has, a refusal too.
pub fn add_headers(headers: &mut HeaderMap) {
    headers.extend(
        HEADERS.map(|(name, value)| (HeaderName::from_static(name), HeaderValue::from_static(value))),
    );
}
