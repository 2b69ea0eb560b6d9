//! Every revision of MCP is served, and none leaves anything on the server.

use serde_json::{Value, json};

use crate::client::{Client, Response};
use crate::server::Server;
use crate::support::Scratch;

const NEWEST: &str = "2026-07-28";

/// From the newest revision on, each request says what the handshake used to.
fn without_handshake(client: &Client, revision: &str, method: &str, mut params: Value) -> Response {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": revision,
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let client = client.with("MCP-Protocol-Version", revision).with("Mcp-Method", method);
    let client = params["name"].as_str().map_or(client.clone(), |name| client.with("Mcp-Name", name));
    client.request(method, params).finish()
}

#[test]
fn a_handshake_with_one_server_is_good_for_another() {
    let scratch = Scratch::new();
    scratch.put("alice/a.txt", "hello");
    let servers = [(); 2].map(|()| Server::start(&scratch, json!({})));
    let [one, other] = servers.each_ref().map(|server| server.tenant(&scratch, "alice"));
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let about = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": about});
        let response = one.request("initialize", hello).finish();
        assert_eq!(response.result()["protocolVersion"], revision);
        assert_eq!(response.header("Mcp-Session-Id"), None);

        let other = other.with("MCP-Protocol-Version", revision);
        assert_eq!(
            other.post(r#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#).finish().status,
            202
        );
        assert_eq!(other.ok("read_file", json!({"path": "a.txt"})), "hello");
    }
}

#[test]
fn the_newest_revision_needs_no_handshake() {
    let scratch = Scratch::new();
    scratch.put("alice/a.txt", "hello");
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    let read = json!({"name": "read_file", "arguments": {"path": "a.txt"}});
    assert_eq!(without_handshake(&alice, NEWEST, "tools/call", read).outcome().unwrap(), "hello");

    let found = without_handshake(&alice, NEWEST, "server/discover", json!({})).result();
    assert!(found["supportedVersions"].as_array().unwrap().contains(&json!(NEWEST)), "{found}");
    // The list differs from tenant to tenant, so no shared cache may keep it.
    assert_eq!(without_handshake(&alice, NEWEST, "tools/list", json!({})).result()["cacheScope"], "private");
    assert_eq!(without_handshake(&alice, "2099-01-01", "tools/list", json!({})).status, 400);
}

#[test]
fn there_is_no_stream_to_open_and_no_session_to_end() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    for request in ["GET /mcp", "DELETE /mcp"] {
        let response = alice.begin(request, "").finish();
        assert_eq!((response.status, response.header("Allow")), (405, Some("POST")));
    }
}

#[test]
fn a_malformed_message_gets_an_error_and_the_next_an_answer() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    for (body, code) in [("", -32700), ("{", -32700), (r#"{"id": 1}"#, -32600)] {
        let response = alice.post(body).finish();
        assert_eq!((response.status, &response.json()["error"]["code"]), (400, &json!(code)), "{body}");
    }
    assert_eq!(alice.post(&"[".repeat(50_000)).finish().status, 400);
    assert_eq!(alice.request("no/such", json!({})).finish().json()["error"]["code"], -32601);
    assert_eq!(alice.ping().status, 200);
}
