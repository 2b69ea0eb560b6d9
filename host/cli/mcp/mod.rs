//! The MCP server, whatever the transport: `message` parses what a client sends, and a `Session` turns
//! each request into an answer or a tool call. The tools are whatever the sandbox offers.
//!
//! The client has no say in the grant. In particular, its MCP Roots are never asked for.

pub mod answer;
pub mod cancellations;
mod clients;
mod instructions;
pub mod message;
mod tools;

use rootbound::{Sandbox, internal};
use serde_json::{Value, json};

use self::answer::{Answer, Fault};
use self::clients::page_limit;
use self::instructions::instructions;
use self::message::Request;
pub use self::tools::{Call, base64, definitions, error_text};
use crate::config::Config;

pub const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", LAST_WITH_HANDSHAKE, STATELESS];
const LAST_WITH_HANDSHAKE: &str = "2025-11-25";
/// The revision in which each request's `_meta` takes the place of the handshake.
pub const STATELESS: &str = "2026-07-28";

pub struct Session<'a> {
    pub config: &'a Config,
    pub sandbox: &'a Sandbox,
    /// The client's name, once there has been a handshake.
    pub client: Option<String>,
}

pub enum Step {
    Answer(Answer),
    /// The transport decides when the call runs.
    Call(Call),
}

impl Session<'_> {
    /// `request` must have an id: a notification gets no answer.
    pub fn handle(&mut self, request: Request) -> Step {
        let is_stateless = request.revision.as_deref() == Some(STATELESS);
        let outcome = match (request.method.as_str(), self.check_meta(&request)) {
            _ if request.is_handshake => self.initialize(&request),
            (_, Err(fault)) => Err(fault),
            ("ping", _) if !is_stateless => Ok(json!({})),
            ("server/discover", _) => Ok(with_cache_hints(json!({
                "supportedVersions": REVISIONS,
                "capabilities": {"tools": {}},
                "instructions": instructions(self.config, self.sandbox),
                "_meta": {"io.modelcontextprotocol/serverInfo": server_info()},
            }))),
            ("tools/list", _) => {
                let list = json!({"tools": definitions(self.sandbox)});
                Ok(if is_stateless { with_cache_hints(list) } else { list })
            }
            ("tools/call", _) if request.tool.is_some() && request.arguments.starts_with('{') => {
                return Step::Call(self.call(request, is_stateless));
            }
            ("tools/call", _) => Err(Fault::InvalidParams("a call needs a name, and an object as arguments")),
            _ => Err(Fault::UnknownMethod(request.method)),
        };
        Step::Answer(Answer { id: request.id, outcome })
    }

    fn check_meta(&self, Request { method, revision, has_capabilities, .. }: &Request) -> Result<(), Fault> {
        let needs_meta = method == "server/discover" || (self.client.is_none() && method != "ping");
        match revision.as_deref() {
            Some(revision) if !REVISIONS.contains(&revision) => Err(Fault::UnknownRevision(revision.into())),
            Some(_) if *has_capabilities => Ok(()),
            revision if needs_meta || revision == Some(STATELESS) => Err(Fault::MissingMeta),
            _ => Ok(()),
        }
    }

    fn initialize(&mut self, request: &Request) -> Result<Value, Fault> {
        let Request { revision: Some(offered), client: Some(client), has_capabilities: true, .. } = request
        else {
            return Err(Fault::InvalidParams(
                "initialize needs protocolVersion, capabilities and clientInfo",
            ));
        };
        self.client = Some(client.clone());
        let is_served = offered != STATELESS && REVISIONS.contains(&offered.as_str());
        Ok(json!({
            "protocolVersion": if is_served { offered } else { LAST_WITH_HANDSHAKE },
            "capabilities": {"tools": {}},
            "serverInfo": server_info(),
            "instructions": instructions(self.config, self.sandbox),
        }))
    }

    fn call(&self, request: Request, is_stateless: bool) -> Call {
        let Request { id, tool, arguments, client, wants_json, is_typed, .. } = request;
        let mut sandbox = if is_typed {
            internal::with_setting(self.sandbox.clone(), "asIs", true)
        } else {
            clients::fit(self.sandbox, client.iter().chain(&self.client).find_map(|name| page_limit(name)))
        };
        if let Some(name) = client.as_ref().or(self.client.as_ref()).filter(|name| !name.is_empty()) {
            sandbox = internal::with_client(sandbox, name);
        }
        if wants_json {
            sandbox = internal::with_setting(sandbox, "json", true);
        }
        let as_json = self.config.json || wants_json;
        Call { id, sandbox, tool: tool.unwrap_or_default(), arguments, as_json, is_stateless }
    }
}

fn server_info() -> Value {
    json!({"name": "rootbound", "version": env!("CARGO_PKG_VERSION")})
}

/// A result depends on the grant, so no cache may share or keep it.
fn with_cache_hints(mut result: Value) -> Value {
    result["resultType"] = "complete".into();
    result["ttlMs"] = 0.into();
    result["cacheScope"] = "private".into();
    result
}
