//! Every revision of MCP is served, and none leaves anything on the server.

use serde_json::{Value, json};

use super::client::{Client, Response};
use super::server::Server;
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

#[test]
fn a_call_whose_headers_say_something_else_does_not_run() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice").with("MCP-Protocol-Version", NEWEST);
    let alice = alice.with("Mcp-Method", "tools/call").with("Mcp-Name", "write_file");
    let meta = json!({"io.modelcontextprotocol/protocolVersion": NEWEST, "io.modelcontextprotocol/clientCapabilities": {}});
    let write = json!({"name": "write_file", "arguments": {"path": "a", "content": ""}, "_meta": meta});
    for client in [
        alice.without("MCP-Protocol-Version"),
        alice.without("Mcp-Method"),
        alice.without("Mcp-Name"),
        alice.with("MCP-Protocol-Version", "2025-11-25"),
        alice.with("Mcp-Method", "tools/list"),
        alice.with("Mcp-Name", "read_file"),
        alice.with("Mcp-Name", "write_file\r\nMcp-Name: read_file"),
        alice.with("Mcp-Name", "=?base64?write_file?="),
    ] {
        let response = client.request("tools/call", write.clone()).finish();
        assert_eq!((response.status, &response.json()["error"]["code"]), (400, &json!(-32020)));
    }
    assert!(!scratch.has("alice/a"));
    let encoded = alice.with("Mcp-Name", "=?base64?d3JpdGVfZmlsZQ==?=");
    assert_eq!(encoded.request("tools/call", write).finish().result()["resultType"], "complete");
    assert!(scratch.has("alice/a"));
}

#[test]
fn an_errors_status_depends_on_the_revision() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    let newest = alice.with("MCP-Protocol-Version", NEWEST).with("Mcp-Method", "tools/list");
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    for (response, status, code) in [
        (alice.request("no/such", json!({})).finish(), 200, -32601),
        (without_handshake(&alice, NEWEST, "no/such", json!({})), 404, -32601),
        (without_handshake(&alice, NEWEST, "initialize", json!({})), 404, -32601),
        (without_handshake(&alice, NEWEST, "ping", json!({})), 404, -32601),
        (without_handshake(&alice, NEWEST, "tools/call", json!({})), 200, -32602),
        (without_handshake(&alice, "2099-01-01", "tools/list", json!({})), 400, -32022),
        (newest.request("tools/list", json!({})).finish(), 400, -32602),
        (alice.request("server/discover", json!({})).finish(), 400, -32602),
        (alice.with("MCP-Protocol-Version", "2025-03-26").request("initialize", hello).finish(), 400, -32600),
    ] {
        assert_eq!(
            (response.status, &response.json()["error"]["code"]),
            (status, &json!(code)),
            "{response:?}"
        );
    }
    assert_eq!(alice.with("MCP-Protocol-Version", "1999-01-01").ping().status, 400);
    assert_eq!(alice.request("tools/list", json!({})).finish().result().get("cacheScope"), None);
}
