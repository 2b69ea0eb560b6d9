//! Read-only holds below the guest.

use rootbound::{Code, Grant};
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::{Agent, Scratch, open};

/// The first opens the file for reading; every other is a change.
fn changes() -> Value {
    json!([
        ["open-at", 0, "file.txt", ""],
        ["open-at", 0, "file.txt", "truncate"],
        ["open-at", 0, "file.txt", "write"],
        ["open-at", 0, "new.txt", "create"],
        ["open-at", 0, ".rootbound-tmp-0", "create exclusive write"],
        ["write", 1, "x", 0],
        ["write-via-stream", 1, "x", 1],
        ["append-via-stream", 1, "x", 1],
        ["set-size", 1, 0],
        ["set-times", 1],
        ["set-times", 0],
        ["set-times-at", 0, "file.txt"],
        ["create-directory-at", 0, "new"],
        ["remove-directory-at", 0, "empty"],
        ["unlink-file-at", 0, "file.txt"],
        ["rename-at", 0, "file.txt", 0, "moved.txt"],
    ])
}

fn assert_nothing_changes(grant: impl Fn(&Scratch) -> Grant, tool: &str) {
    let scratch = Scratch::new();
    scratch.put("file.txt", "kept").folder("empty");
    let modified = || scratch.path("file.txt").metadata().unwrap().modified().unwrap();
    let before = (scratch.state(), modified());
    let results = Probe::new(grant(&scratch)).attempt(tool, changes()).unwrap();
    assert_eq!(results[0], 1);
    assert!(results.as_array().unwrap()[1..].iter().all(|result| result == "!not-permitted"), "{results}");
    assert_eq!((scratch.state(), modified()), before);
}

#[test]
fn a_read_only_grant_refuses_every_change() {
    assert_nothing_changes(|scratch| scratch.grant().read_only(true), "look");
}

#[test]
fn a_tool_that_does_not_declare_writes_cannot_write() {
    assert_nothing_changes(Scratch::grant, "look");
}

#[test]
fn nothing_crosses_between_a_read_only_and_a_writable_mount() {
    let scratch = Scratch::new();
    scratch.put("ro/kept.txt", "kept").put("rw/mine.txt", "mine");
    let before = scratch.state();
    let probe =
        Probe::new(Grant::new().mount_read_only("ro", scratch.path("ro")).mount("rw", scratch.path("rw")));
    let results = probe.run(json!([
        ["open-at", 0, "kept.txt", "truncate"],
        ["rename-at", 0, "kept.txt", 1, "taken.txt"],
        ["rename-at", 1, "mine.txt", 0, "kept.txt"],
        ["link-at", 0, "kept.txt", 1, "linked.txt"],
        ["link-at", 1, "mine.txt", 0, "planted.txt"],
    ]));
    assert_eq!(results, json!(["!not-permitted", "!not-permitted", "!not-permitted", "!access", "!access"]));
    assert_eq!(scratch.state(), before);
}

/// Neither the host nor the guest looks at the grant for these calls.
#[test]
fn the_runtime_refuses_the_typed_write_interface() {
    let scratch = Scratch::new();
    scratch.put("file.txt", "kept").folder("empty");
    let (sandbox, before) = (open(scratch.grant().read_only(true)), scratch.state());
    for result in [
        sandbox.write("file.txt", "x").map(drop),
        sandbox.write("new/file.txt", "x").map(drop),
        sandbox.append("file.txt", "x").map(drop),
        sandbox.edit("file.txt", "kept", "lost").map(drop),
        sandbox.delete_file("file.txt").map(drop),
        sandbox.make_dir("new").map(drop),
        sandbox.remove_dir("empty").map(drop),
        sandbox.move_file("file.txt", "moved.txt").map(drop),
        sandbox.copy_file("file.txt", "copy.txt").map(drop),
    ] {
        assert_eq!(result.unwrap_err().code(), Code::ReadOnly);
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn writing_tools_are_neither_listed_nor_run() {
    let scratch = Scratch::new();
    for grant in [scratch.grant().read_only(true), Grant::new().mount_read_only("data", &scratch.root)] {
        let sandbox = open(grant);
        assert_eq!(sandbox.tools().filter(|tool| tool.writes).count(), 0);
        assert!(sandbox.tools().any(|tool| tool.name == "read_file"));
        sandbox.fails(Code::ReadOnly, "fs.write_file", json!({"path": "a", "content": ""}));
    }
}
