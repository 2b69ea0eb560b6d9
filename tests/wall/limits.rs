//! Past a limit the call ends with `limit`, and the next one works.

use std::time::Duration;

use rootbound::{Code, Limits};
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::{Agent, Scratch, holds};

/// `within` passes under the limit that `set` makes, and `past` does not.
#[track_caller]
fn assert_limit(name: &str, set: impl Fn(&mut Limits), within: Value, past: Value) {
    let scratch = Scratch::new();
    (0..20).for_each(|number| _ = scratch.put(&format!("crowded/{number}"), ""));
    let mut limits = Limits::default();
    set(&mut limits);
    let probe = Probe::new(scratch.grant().limits(limits));
    let error = probe.attempt("change", past).unwrap_err();
    assert_eq!(error.code(), Code::Limit, "{error}");
    holds(error.message(), name);
    assert!(!probe.run(within).to_string().contains('!'));
}

#[test]
fn time() {
    let set = |limits: &mut Limits| limits.timeout = Duration::from_secs(1);
    assert_limit("timeoutMs", set, json!([["sleep", 1000]]), json!([["spin"]]));
    assert_limit("timeoutMs", set, json!([]), json!([["sleep", u64::MAX]]));
}

#[test]
fn memory() {
    let set = |limits: &mut Limits| limits.memory = 8 << 20;
    assert_limit("memory", set, json!([["allocate", 2 << 20]]), json!([["allocate", 9 << 20]]));
}

#[test]
fn handles() {
    let opens = |count| Value::from(vec![json!(["open-at", 0, "crowded/1"]); count]);
    assert_limit("handles", |limits| limits.handles = 10, opens(5), opens(11));
}

#[test]
fn path_length() {
    let stat = |dots: usize| json!([["stat-at", 0, "./".repeat(dots) + "crowded"]]);
    assert_limit("pathLength", |limits| limits.path_length = 100, stat(40), stat(50));
    // Nor does an open folder make room for more.
    let name = "x".repeat(60);
    let past = json!([["create-directory-at", 0, name], ["open-at", 0, name], ["stat-at", 1, name]]);
    assert_limit("pathLength", |limits| limits.path_length = 100, stat(40), past);
}

#[test]
fn directory_size() {
    let past = json!([["open-at", 0, "crowded"], ["read-directory", 1]]);
    assert_limit(
        "directoryEntries",
        |limits| limits.directory_entries = 19,
        json!([["read-directory", 0]]),
        past,
    );
}

#[test]
fn bytes_written() {
    let (create, block) = (json!(["open-at", 0, "file", "create write truncate"]), "x".repeat(4000));
    let folders: Vec<_> =
        (0..30).map(|number| json!(["create-directory-at", 0, number.to_string()])).collect();
    for past in [
        json!([create, ["write-via-stream", 1, block, 30]]),
        json!([create, ["append-via-stream", 1, block, 30]]),
        json!([create, ["write", 1, "x".repeat(100_000), 0]]),
        json!([create, ["write", 1, "x", 1_u64 << 40]]),
        json!([create, ["set-size", 1, 1_u64 << 40]]),
        folders.into(),
    ] {
        let within = json!([create, ["write-via-stream", 1, block, 20], ["read-via-stream", 1]]);
        assert_limit("bytesWritten", |limits| limits.bytes_written = 100_000, within, past);
    }
}

#[test]
fn bytes_returned() {
    for size in [2000, 20 << 20] {
        let set = |limits: &mut Limits| limits.bytes_returned = 1000;
        assert_limit("bytesReturned", set, json!([["return", 900]]), json!([["return", size]]));
    }
}

#[test]
fn a_trap_is_an_error_and_the_next_call_works() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.grant());
    assert_eq!(probe.attempt("change", json!([["trap"]])).unwrap_err().code(), Code::Io);
    assert_eq!(probe.one(json!(["create-directory-at", 0, "after"])), "ok");
}

#[test]
fn pipes_and_sockets_never_block() {
    let scratch = Scratch::new();
    scratch.pipe("pipe").link("to-pipe", "pipe");
    let _socket = std::os::unix::net::UnixListener::bind(scratch.path("socket")).unwrap();
    let (probe, sandbox) = (Probe::new(scratch.grant()), scratch.sandbox());
    for path in ["pipe", "to-pipe", "socket"] {
        let results = probe.run(json!([
            ["open-at", 0, path, ""],
            ["open-at", 0, path, "write"],
            ["set-times-at", 0, path],
            ["open-at", 0, path, "directory"],
            ["open-at", 0, format!("{path}/below")],
        ]));
        assert_eq!(
            results,
            json!(["!no-device", "!no-device", "!no-device", "!not-directory", "!not-directory"])
        );
        sandbox.fails(Code::NotRegularFile, "read_file", json!({"path": path}));
        sandbox.fails(Code::NotRegularFile, "grep", json!({"path": path, "pattern": "x"}));
        sandbox.fails(Code::NotRegularFile, "write_file", json!({"path": path, "content": ""}));
        sandbox.fails(Code::NotRegularFile, "copy_file", json!({"source": path, "destination": "copy"}));
        sandbox.fails(Code::NotDirectory, "list_dir", json!({"path": path}));
    }
    holds(&sandbox.ok("grep", json!({"pattern": "x"})), "2 not a regular file (pipe, socket)");
}

#[test]
#[ignore = "needs root, to make a device"]
fn a_device_is_not_opened() {
    let scratch = Scratch::new();
    let made = std::process::Command::new("mknod").arg(scratch.path("zero")).args(["c", "1", "5"]).status();
    assert!(made.unwrap().success());
    assert_eq!(Probe::new(scratch.grant()).one(json!(["open-at", 0, "zero"])), "!no-device");
    scratch.sandbox().fails(Code::NotRegularFile, "read_file", json!({"path": "zero"}));
}

#[test]
fn a_wait_for_another_writer_ends_at_the_deadline_and_stops_no_reader() {
    let scratch = Scratch::new();
    let mut limits = Limits::default();
    limits.timeout = Duration::from_secs(1);
    let sandbox = crate::support::open(scratch.put("file", "text").grant().limits(limits));
    let other_writer = std::fs::File::open(&scratch.root).unwrap();
    other_writer.lock().unwrap();
    assert_eq!(sandbox.write("file", "new").unwrap_err().code(), Code::Limit);
    assert_eq!(sandbox.read("file").unwrap(), b"text");
}

#[tokio::test]
async fn dropping_the_future_stops_the_call() {
    let scratch = Scratch::new();
    let mut limits = Limits::default();
    limits.timeout = Duration::from_secs(3600);
    let endless = Probe::new(scratch.grant().limits(limits)).0;
    let calls = json!({"calls": [["create-directory-at", 0, "started"], ["spin"]]}).to_string();
    let has_started = async {
        while !scratch.has("started") {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::select! {
        result = endless.call_async("change", calls) => panic!("{result:?}"),
        () = has_started => {}
    }
    // The spinning call held the write lock.
    scratch.sandbox().unblock(|sandbox| sandbox.write("after", "")).await.unwrap();
}
