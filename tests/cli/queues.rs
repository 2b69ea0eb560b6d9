//! Calls that are sent without waiting for answers.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::server::{Server, call, request, text};
use crate::support::{Scratch, holds};

/// Writing calls wait until the result is dropped.
fn hold_writes(scratch: &Scratch) -> File {
    let root = File::open(&scratch.root).unwrap();
    root.lock().unwrap();
    root
}

fn append(id: u32, content: &str) -> Value {
    call(id, "write_file", json!({"path": "log", "content": content, "mode": "append"}))
}

#[test]
fn writes_apply_in_the_order_sent_and_keep_no_read_waiting() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(scratch.put("other", "text"), &[]);
    let lock = hold_writes(&scratch);
    (1..=200).for_each(|id| server.send(append(id, &format!("{id}\n"))));
    assert_eq!(text(&server.exchange(call(0, "read_file", json!({"path": "other"})))), "text");
    drop(lock);
    (1..=200).for_each(|_| holds(&text(&server.receive()), "Appended"));
    assert_eq!(scratch.text("log"), (1..=200).map(|id| format!("{id}\n")).collect::<String>());
}

#[test]
fn reads_and_writes_take_effect_in_the_order_sent() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(scratch.put("log", "0"), &[]);
    for id in 1..=100 {
        server.send(call(id, "write_file", json!({"path": "log", "content": id.to_string()})));
        server.send(call(1000 + id, "read_file", json!({"path": "log"})));
    }
    let answers: Vec<_> = (0..200).map(|_| server.receive()).collect();
    let read = |id: u32| text(answers.iter().find(|answer| answer["id"] == 1000 + id).unwrap());
    assert_eq!(
        (1..=100).map(read).collect::<Vec<_>>(),
        (1..=100).map(|id| id.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn calls_that_wait_when_the_input_ends_are_finished_and_answered() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(&scratch, &[]);
    let lock = hold_writes(&scratch);
    // A careless script gives every request the same id.
    ["a", "b"].into_iter().for_each(|content| server.send(append(1, content)));
    drop(server.0.stdin.take());
    // A server that gave its calls only a few seconds to finish would lose these.
    std::thread::sleep(Duration::from_secs(6));
    drop(lock);
    assert_eq!([server.receive()["id"].take(), server.receive()["id"].take()], [1, 1]);
    assert!(server.0.wait().unwrap().success());
    assert_eq!(scratch.text("log"), "ab");
}

#[test]
fn no_more_is_read_while_many_bytes_wait_and_nothing_is_lost() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(&scratch, &[]);
    let lock = hold_writes(&scratch);
    let mut stdin = server.0.stdin.take().unwrap();
    let line = format!("{}\n", append(1, &"x".repeat(1_000_000)));
    let sent = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            for _ in 0..60 {
                stdin.write_all(line.as_bytes()).unwrap();
                sent.fetch_add(1, Ordering::SeqCst);
            }
        });
        while sent.load(Ordering::SeqCst) < 40 {
            std::thread::sleep(Duration::from_millis(10));
        }
        // A slow machine can only make this pass.
        std::thread::sleep(Duration::from_secs(1));
        let taken = sent.load(Ordering::SeqCst);
        drop(lock);
        (0..60).for_each(|_| holds(&text(&server.receive()), "Appended"));
        assert!(taken < 45, "{taken} MB were taken in");
    });
    assert_eq!(scratch.path("log").metadata().unwrap().len(), 60_000_000);
}

#[test]
fn a_batch_gets_one_list_of_answers() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(&scratch, &[]);
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    server.send(json!([notification]));
    let batch = json!([append(1, "a"), notification, append(2, "b"), 7, request(3, "no/such", json!({}))]);
    let mut answers = server.exchange(batch).as_array().unwrap().clone();
    answers.sort_by_key(|answer| answer["id"].as_u64());
    let outline: Vec<_> =
        answers.iter().map(|answer| json!([answer["id"], answer["error"]["code"]])).collect();
    assert_eq!(outline, [json!([null, -32600]), json!([1, null]), json!([2, null]), json!([3, -32601])]);
    assert_eq!(scratch.text("log"), "ab");
}

#[test]
fn a_batch_is_answered_without_its_cancelled_call_and_within_a_size() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(scratch.put("large", "x".repeat(1 << 20)), &["--max-bytes", "1MiB"]);
    let lock = hold_writes(&scratch);
    let reads = (2..14).map(|id| call(id, "read_file", json!({"path": "large"})));
    server.send([append(1, "a")].into_iter().chain(reads).collect::<Value>());
    let answers = server
        .exchange(json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}));
    let left_out = answers
        .as_array()
        .unwrap()
        .iter()
        .filter(|answer| answer["error"]["message"].to_string().contains("by itself"));
    assert_eq!((answers.as_array().unwrap().len(), left_out.count()), (12, 4));
    drop(server.0.stdin.take());
    assert!(server.0.wait().unwrap().success());
    drop(lock);
    assert!(!scratch.has("log"));
}

#[test]
fn a_root_that_has_been_replaced_is_not_written_or_searched() {
    let scratch = Scratch::new();
    scratch.put("old", "text").put("../data/old", "text");
    let mut server = Server::initialized(&scratch, &["--mount", "data=data"]);
    let mut ask = |tool, arguments| text(&server.exchange(call(1, tool, arguments)));
    std::fs::rename(scratch.path("../data"), scratch.path("../data-backup")).unwrap();
    holds(&ask("grep", json!({"pattern": "nothing"})), "io: data cannot be reached");
    assert_eq!(ask("read_file", json!({"path": "old"})), "text");

    std::fs::rename(&scratch.root, scratch.path("../backup")).unwrap();
    let before = scratch.put("new", "").state();
    for (tool, arguments) in [
        ("write_file", json!({"path": "sub/file", "content": ""})),
        ("delete_file", json!({"path": "old"})),
        ("make_dir", json!({"path": "sub"})),
        ("list_dir", json!({})),
        ("glob", json!({"pattern": "*"})),
    ] {
        holds(&ask(tool, arguments), "was moved, replaced or removed after the start");
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn each_cancellation_stops_the_newest_call_with_its_id() {
    let scratch = Scratch::new();
    let mut server = Server::initialized(&scratch, &[]);
    let lock = hold_writes(&scratch);
    ["a", "b", "c"].into_iter().for_each(|content| server.send(append(1, content)));
    for id in [json!(1), json!("1"), json!(1)] {
        server.send(
            json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}),
        );
    }
    assert_eq!(server.exchange(request(2, "ping", json!({})))["id"], 2);
    drop(lock);
    assert_eq!([server.exchange(append(3, "d"))["id"].take(), server.receive()["id"].take()], [1, 3]);
    assert_eq!(scratch.text("log"), "ad");
}
