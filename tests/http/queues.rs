//! The bytes in flight are bounded, for each tenant and for all.

use serde_json::json;

use super::server::{Server, hold_writes, write};
use crate::support::{Scratch, holds};

#[test]
fn writes_that_wait_for_the_lock_keep_no_read_waiting() {
    let scratch = Scratch::new();
    scratch.put("alice/other", "text");
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    let lock = hold_writes(&scratch, "alice");
    let waiting: Vec<_> =
        (0..20).map(|number| alice.start("write_file", write(&number.to_string(), ""))).collect();
    server.wait_for_in_flight(20);
    assert_eq!(alice.ok("read_file", json!({"path": "other"})), "text");
    drop(lock);
    assert!(waiting.into_iter().all(|call| call.finish().outcome().is_ok()));
}

#[test]
fn a_tenants_large_bodies_wait_for_room_and_leave_room_for_others() {
    let scratch = Scratch::new();
    let config = json!({"maxBytes": "16MiB", "http": {"clientTimeoutMs": 4000}});
    let server = Server::start(&scratch, config);
    let [alice, bob] = ["alice", "bob"].map(|tenant| server.tenant(&scratch, tenant));
    let large = "x".repeat(10 << 20);
    let lock = hold_writes(&scratch, "alice");
    let first = alice.start("write_file", write("first", &large));

    let refused = alice.with("Content-Length", "10000000").begin("POST /mcp", &" ".repeat(70_000)).finish();
    assert_eq!((refused.status, refused.header("Retry-After")), (429, Some("1")));
    holds(&refused.body, "large requests");
    assert_eq!(alice.ping().status, 200);
    bob.ok("write_file", write("own", &large));
    drop(lock);
    first.finish().outcome().unwrap();
    alice.ok("write_file", write("second", &large));
}

#[test]
fn a_tenant_that_does_not_read_its_answers_gets_no_more_made() {
    let scratch = Scratch::new();
    // This is more than the kernel buffers.
    scratch.put("alice/large", "x".repeat(12 << 20)).put("bob/small", "text");
    let server = Server::start(&scratch, json!({"maxBytes": "12MiB"}));
    let [alice, bob] = ["alice", "bob"].map(|tenant| server.tenant(&scratch, tenant));
    let unread = alice.start("read_file", json!({"path": "large"}));
    unread.0.peek(&mut [0]).unwrap();
    let next = alice.start("list_dir", json!({}));
    server.wait_for_in_flight(1);

    assert_eq!(bob.ok("read_file", json!({"path": "small"})), "text");
    assert_eq!(server.metric(r#"calls_total{tool="list_dir",outcome="ok"}"#), 0);
    assert_eq!(unread.finish().outcome().unwrap().len(), 12 << 20);
    holds(&next.finish().outcome().unwrap(), "large");
}

#[test]
fn what_stands_beside_the_arguments_is_bounded_too() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    for meta in [json!({"padding": "x".repeat(300_000)}), json!({"padding": vec![0; 2000]})] {
        assert_eq!(alice.request("ping", json!({"_meta": meta})).finish().status, 413);
    }
}
