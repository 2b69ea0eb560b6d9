//! Keeps web pages out. A page of another site gives itself away by its `Origin`, and one whose name has
//! been rebound to this server's address by its `Host`.

use std::net::{Ipv6Addr, SocketAddr};

use hyper::header::{HOST, HeaderValue, ORIGIN};
use hyper::{HeaderMap, StatusCode};

use super::answer::Rejection;
use crate::config::Http;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub struct Sites {
    hosts: Vec<Site>,
    origins: Vec<Site>,
}

struct Site {
    /// In lower case, and with the scheme if it is an origin. Names are only ever compared whole.
    name: String,
    /// An allowed site without a port allows any.
    port: Option<u16>,
}

impl Sites {
    pub fn new(http: &Http, address: SocketAddr) -> Self {
        let own = Some(address.ip()).filter(|ip| !ip.is_unspecified()).map(|ip| ip.to_string());
        let hosts = http.allowed_hosts.iter().map(|host| host.0.as_str()).chain(own.as_deref());
        // A page that this server's own address served is not another site.
        let own_origins = LOOPBACK.map(|host| format!("http://{host}:{}", address.port()));
        let origins = http.allowed_origins.iter().map(|origin| &origin.0).chain(&own_origins);
        Self {
            hosts: hosts.chain(LOOPBACK).map(Site::allowed).collect(),
            origins: origins.map(|origin| Site::allowed(origin)).collect(),
        }
    }

    /// A request needs a `Host`, but no `Origin`: only browsers send one.
    pub fn check(&self, headers: &HeaderMap) -> Result<(), Rejection> {
        if !headers.contains_key(HOST) {
            Err(Rejection::closing(StatusCode::BAD_REQUEST, "Send a Host header."))
        } else if !headers.get_all(HOST).iter().all(|host| is_listed(&self.hosts, host)) {
            Err(Rejection::closing(StatusCode::FORBIDDEN, "This Host is not in http.allowedHosts."))
        } else if !headers.get_all(ORIGIN).iter().all(|origin| is_listed(&self.origins, origin)) {
            Err(Rejection::closing(StatusCode::FORBIDDEN, "This Origin is not in http.allowedOrigins."))
        } else {
            Ok(())
        }
    }
}

impl Site {
    fn new(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let usual_port = match text.split_once("://") {
            Some(("http", _)) => Some(80),
            Some(("https", _)) => Some(443),
            _ => None,
        };
        match text.rsplit_once(':').map(|(name, port)| (name, port.parse())) {
            Some((name, Ok(port))) => Self { name: name.into(), port: Some(port) },
            _ => Self { name: text, port: usual_port },
        }
    }

    /// An operator may also write `:*` for any port, and an IPv6 address without its brackets.
    fn allowed(text: &str) -> Self {
        let text = text.trim();
        match text.strip_suffix(":*") {
            Some(name) => Self { name: name.to_ascii_lowercase(), port: None },
            None if text.parse::<Ipv6Addr>().is_ok() => Self::new(&format!("[{text}]")),
            None => Self::new(text),
        }
    }
}

fn is_listed(allowed: &[Site], header: &HeaderValue) -> bool {
    let Ok(Site { name, port }) = header.to_str().map(Site::new) else { return false };
    allowed.iter().any(|site| site.name == name && (site.port.is_none() || site.port == port))
}
