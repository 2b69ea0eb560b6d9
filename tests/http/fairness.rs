//! Calls that never end cost only the tenant that makes them, and only while it waits.

use serde_json::json;

use super::client::{Client, Pending};
use super::server::{Server, wait_until};
use crate::support::{PROBE, Scratch};

/// Makes the folder `name` to show that it has begun, and then never ends.
fn spin(client: &Client, name: &str) -> Pending {
    client.start("change", json!({"calls": [["create-directory-at", 0, name], ["spin"]]}))
}

#[test]
fn one_tenants_endless_calls_do_not_starve_another() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"component": PROBE}));
    let [busy, quiet] = ["busy", "quiet"].map(|tenant| server.tenant(&scratch, tenant));
    let _endless: Vec<_> = (0..32).map(|_| busy.start("look", json!({"calls": [["spin"]]}))).collect();
    server.wait_for_in_flight(32);

    assert_eq!(busy.ping().status, 429);
    for _ in 0..20 {
        assert_eq!(quiet.ok("look", json!({"calls": [["read-directory", 0]]})), "[[]]");
    }
    assert_eq!(server.metric("requests_in_flight"), 32);
}

#[test]
fn four_tenants_with_slow_requests_leave_room_for_a_fifth() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let slow = ["a", "b", "c", "d"].map(|tenant| server.tenant(&scratch, tenant));
    let stall = |client: &Client| client.with("Content-Length", "100").begin("POST /mcp", "{");
    let _stalled: Vec<_> = slow.iter().flat_map(|client| (0..28).map(|_| stall(client))).collect();
    server.wait_for_in_flight(112);

    assert_eq!(slow.each_ref().map(|client| client.ping().status), [503; 4]);
    let fifth = server.tenant(&scratch, "e");
    fifth.ok("write_file", json!({"path": "file", "content": "served"}));
    assert_eq!(fifth.ok("read_file", json!({"path": "file"})), "served");
}

#[test]
fn a_tenants_further_calls_wait_for_their_turn() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"component": PROBE, "http": {"maxRunningPerTenant": 1}}));
    let [busy, quiet] = ["busy", "quiet"].map(|tenant| server.tenant(&scratch, tenant));
    let running = spin(&busy, "began");
    wait_until("the first call runs", || scratch.has("busy/began"));

    // A reading call does not wait for the write lock, so only its turn holds it back.
    let look = json!({"calls": [["stat-at", 0, "later"]]});
    let large = json!({"calls": look["calls"], "padding": " ".repeat(100_000)});
    let waiting = [look, large].map(|arguments| busy.start("look", arguments));
    server.wait_for_in_flight(3);
    quiet.ok("look", json!({"calls": []}));
    assert_eq!(busy.ping().status, 200);

    scratch.put("busy/later", "12345");
    drop(running);
    assert_eq!(waiting.map(|call| call.finish().outcome().unwrap()), ["[5]", "[5]"]);
}

#[test]
fn hanging_up_stops_a_call_and_drops_those_that_wait() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"component": PROBE, "http": {"maxRunningPerTenant": 1}}));
    let alice = server.tenant(&scratch, "alice");
    let running = spin(&alice, "first");
    wait_until("the first call runs", || scratch.has("alice/first"));
    let waiting = spin(&alice, "second");
    server.wait_for_in_flight(2);

    drop(waiting);
    server.wait_for_in_flight(1);
    drop(running);
    server.wait_for_in_flight(0);
    assert_eq!(server.metric(r#"calls_total{tool="change",outcome="limit"}"#), 1);
    assert_eq!(alice.ok("change", json!({"calls": [["read-directory", 0]]})), "[[]]");
}

#[test]
fn the_deadline_ends_a_call_whose_client_stays() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"component": PROBE, "limits": {"timeoutMs": 100}}));
    server.tenant(&scratch, "alice").fails("limit", "look", json!({"calls": [["spin"]]}));
}
