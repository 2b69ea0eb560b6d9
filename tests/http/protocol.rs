//! Batches and cancellations.

use serde_json::{Value, json};

use super::client::Client;
use super::server::{Server, hold_writes, wait_until, write};
use crate::support::{PROBE, Scratch, holds};

fn call(id: u32, tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

fn cancel(client: &Client, id: u32) -> u16 {
    let message = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}});
    client.post(&message.to_string()).finish().status
}

#[test]
fn a_batch_is_answered_in_order() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"http": {"maxRunningPerTenant": 1}}));
    let alice = server.tenant(&scratch, "alice").with("MCP-Protocol-Version", "2025-03-26");
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let read = call(2, "read_file", json!({"path": "a"}));
    let batch = json!([
        call(1, "write_file", write("a", "text")),
        notification,
        read,
        7,
        call(3, "write_file", write("b", ""))
    ]);
    let response = alice.post(&batch.to_string()).finish();
    let outline = |answer: &Value| {
        json!([answer["id"], answer["result"]["content"][0]["text"], answer["error"]["code"]])
    };
    assert_eq!(
        response.json().as_array().unwrap().iter().map(outline).collect::<Value>(),
        json!([
            [1, "Wrote 4 bytes to a", null],
            [2, "text", null],
            [null, null, -32600],
            [3, "Wrote 0 bytes to b", null]
        ])
    );
    assert_eq!(alice.post(&json!([notification]).to_string()).finish().status, 202);
    assert_eq!(alice.post("[]").finish().status, 400);
    assert_eq!(alice.post(&json!(vec![7; 1001]).to_string()).finish().status, 413);

    let from_elsewhere = alice.with("Origin", "https://elsewhere.example");
    assert_eq!(
        from_elsewhere.post(&json!([call(1, "write_file", write("c", ""))]).to_string()).finish().status,
        403
    );
    assert!(!scratch.has("alice/c"));
}

#[test]
fn a_cancellation_stops_its_own_clients_call_even_when_the_tenant_is_full() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"component": PROBE, "http": {"maxCallsPerTenant": 1}}));
    let [alice, colleague, bob] = ["alice", "alice", "bob"].map(|tenant| server.tenant(&scratch, tenant));
    let running = alice.start("change", json!({"calls": [["create-directory-at", 0, "began"], ["spin"]]}));
    wait_until("the call runs", || scratch.has("alice/began"));

    assert_eq!([cancel(&bob, 1), cancel(&colleague, 1), cancel(&alice, 2)], [202; 3]);
    assert_eq!(cancel(&alice.with("Origin", "https://elsewhere.example"), 1), 403);
    assert_eq!(alice.ping().status, 429);
    assert_eq!(cancel(&alice, 1), 202);
    holds(&running.finish().body, "cancelled");
    server.wait_for_in_flight(0);
}

#[test]
fn a_cancellation_that_could_mean_two_calls_stops_neither() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let alice = server.tenant(&scratch, "alice");
    let lock = hold_writes(&scratch, "alice");
    let waiting = ["a", "b"].map(|name| alice.start("write_file", write(name, "")));
    server.wait_for_in_flight(2);
    // A request is in flight a moment before its id has been read.
    std::thread::sleep(std::time::Duration::from_millis(500));
    assert_eq!(cancel(&alice, 1), 202);
    drop(lock);
    assert!(waiting.into_iter().all(|call| call.finish().outcome().is_ok()));
}
