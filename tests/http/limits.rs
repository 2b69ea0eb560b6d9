//! Too much, too slow and too many: each gets its status, and the server goes on.

use serde_json::json;

use super::server::{Server, hold_writes, wait_until, write};
use crate::support::{Scratch, holds};

#[test]
fn a_large_body_gets_413_whether_or_not_it_is_announced() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"http": {"maxBodyBytes": 1000}}));
    let alice = server.tenant(&scratch, "alice");
    assert_eq!(alice.with("Content-Length", "1001").begin("POST /mcp", "").finish().status, 413);
    let endless = format!("3e9\r\n{}\r\n", " ".repeat(1001));
    assert_eq!(alice.with("Transfer-Encoding", "chunked").begin("POST /mcp", &endless).finish().status, 413);
    let ping = r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#;
    assert_eq!(alice.post(&format!("{ping:1000}")).finish().status, 200);
}

#[test]
fn a_client_that_sends_everything_before_it_reads_still_learns_why_it_was_refused() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let body = " ".repeat(17 << 20);
    assert_eq!(server.tenant(&scratch, "alice").post(&body).finish().status, 413);
    assert_eq!(server.client().post(&body).finish().status, 401);
}

#[test]
fn a_body_of_countless_values_gets_413_but_text_that_looks_like_one_does_not() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    let values = json!({"note": "\\", "paths": vec![0; 100_001]});
    let refused = alice.start("read_files", values.clone()).finish();
    assert_eq!(refused.status, 413);
    holds(&refused.body, "JSON values");

    let text = format!("\"{values}");
    alice.ok("write_file", write("values.txt", &text));
    assert_eq!(scratch.text("alice/values.txt"), text);
}

#[test]
fn large_headers_get_431() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    assert_eq!(server.client().with("Cookie", &"a".repeat(200_000)).ping().status, 431);
}

#[test]
fn slow_headers_and_slow_bodies_get_408_and_idle_connections_are_closed() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"http": {"clientTimeoutMs": 2000}}));
    let alice = server.tenant(&scratch, "alice");
    let headers = alice.connect().send("POST /mcp HTTP/1.1\r\nHost: local");
    let body = alice.with("Content-Length", "100").begin("POST /mcp", "{");
    let idle = alice.with("Connection", "keep-alive").begin("GET /healthz", "");

    assert_eq!(headers.finish().status, 408);
    let body = body.finish();
    assert_eq!((body.status, body.body.as_str()), (408, "The body came too slowly.\n"));
    assert_eq!(idle.finish().body, "ok\n");
    server.wait_for_in_flight(0);
}

#[test]
fn a_busy_tenant_gets_429_and_a_busy_server_503() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"http": {"maxCallsPerTenant": 2, "maxCalls": 3}}));
    let [alice, bob] = ["alice", "bob"].map(|tenant| server.tenant(&scratch, tenant));
    let locks = ["alice", "bob"].map(|tenant| hold_writes(&scratch, tenant));

    let mut waiting = Vec::from(["a", "b"].map(|name| alice.start("write_file", write(name, "x"))));
    server.wait_for_in_flight(2);
    let refused = alice.ping();
    assert_eq!((refused.status, refused.header("Retry-After")), (429, Some("1")));

    waiting.push(bob.start("write_file", write("c", "x")));
    server.wait_for_in_flight(3);
    let refused = bob.ping();
    assert_eq!((refused.status, refused.header("Retry-After")), (503, Some("1")));
    assert_eq!(server.client().get("/healthz").status, 200);

    drop(locks);
    for call in waiting {
        call.finish().outcome().unwrap();
    }
    assert_eq!([alice, bob].map(|client| client.ping().status), [200, 200]);
}

#[test]
fn an_answered_request_no_longer_counts() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"http": {"maxCalls": 1}}));
    let alice = server.tenant(&scratch, "alice");
    for _ in 0..100 {
        alice.ok("list_dir", json!({}));
        assert_eq!(alice.ping().status, 200);
    }
}

#[test]
fn a_connection_too_many_gets_503() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"http": {"maxConnections": 2}}));
    let alice = server.tenant(&scratch, "alice");
    // Connections are accepted in order.
    let held = [alice.connect(), alice.connect()];
    let refused = alice.ping();
    assert_eq!((refused.status, refused.header("Retry-After")), (503, Some("1")));
    drop(held);
    wait_until("there is room, and the refusal is counted", || {
        server.metric("refused_connections_total") > 0
    });
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux, for its socket timeouts")]
fn a_client_that_stops_reading_loses_its_connection() {
    let scratch = Scratch::new();
    // More than the kernel buffers.
    scratch.put("alice/large", "x".repeat(12 << 20));
    let http = json!({"maxConnections": 1, "clientTimeoutMs": 2000});
    let server = Server::start(&scratch, json!({"maxBytes": "12MiB", "http": http}));
    let stalled = server.tenant(&scratch, "alice").start("read_file", json!({"path": "large"}));
    stalled.0.peek(&mut [0]).unwrap();
    wait_until("its place is free", || server.client().get("/healthz").status == 200);
}
