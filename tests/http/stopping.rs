//! A signal ends the server without cutting a call short.

use std::io::Read;

use rustix::process::Signal;
use serde_json::json;

use super::server::{Server, hold_writes, wait_until, write};
use crate::support::Scratch;

fn begin_to_stop(server: &Server, signal: Signal) {
    server.signal(signal);
    wait_until("the server takes no more", || server.log().contains("finishing the calls in flight"));
}

#[test]
fn sigterm_finishes_running_and_waiting_calls_and_closes_idle_connections() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"http": {"maxRunningPerTenant": 1}}));
    let alice = server.tenant(&scratch, "alice").with("Connection", "keep-alive");
    let lock = hold_writes(&scratch, "alice");
    let mut idle = alice.connect();
    let calls = ["a", "b"].map(|name| alice.start("write_file", write(name, "landed")));
    server.wait_for_in_flight(2);

    begin_to_stop(&server, Signal::TERM);
    assert_eq!(idle.0.read(&mut [0]).unwrap(), 0);
    drop(lock);
    for call in calls {
        call.finish().outcome().unwrap();
    }
    assert_eq!(server.exit_code(), Some(0));
    assert_eq!(["alice/a", "alice/b"].map(|path| scratch.text(path)), ["landed", "landed"]);
}

#[test]
fn a_second_signal_does_not_wait() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({}));
    let _lock = hold_writes(&scratch, "alice");
    let _call = server.tenant(&scratch, "alice").start("write_file", write("a", "x"));
    server.wait_for_in_flight(1);

    begin_to_stop(&server, Signal::INT);
    server.signal(Signal::INT);
    assert_eq!(server.exit_code(), Some(2));
    assert!(!scratch.has("alice/a"));
}
