//! The binary as an ordinary user, among files of another.

use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, finish, holds};

const NOBODY: u32 = 65534;

#[test]
#[ignore = "needs root, to become another user"]
fn other_users_files_are_neither_exposed_nor_in_the_way() {
    let scratch = Scratch::new();
    scratch
        .put("shared", "theirs")
        .chmod("shared", 0o666)
        .put("theirs", "theirs")
        .put("grouped", "")
        .chmod("grouped", 0o640);
    scratch.put("tree/private/key", "").chmod("tree/private", 0o711).chmod("../", 0o755).folder("../cache");
    for path in ["", "../cache", "grouped", "tree"] {
        chown(scratch.path(path), Some(NOBODY), None).unwrap();
    }
    // By another process: a file that this one had open for writing could be "busy" in its children.
    let copy = Command::new("install").arg(env!("CARGO_BIN_EXE_rootbound")).arg(&scratch.top).status();
    assert!(copy.unwrap().success());
    let call = |tool: &str, arguments: Value| {
        let mut command = Command::new(scratch.path("../rootbound"));
        command
            .args(["call", tool, &arguments.to_string(), "--root", "root", "--quota", "1MB"])
            .current_dir(&scratch.top);
        finish(command.env("ROOTBOUND_CACHE_DIR", scratch.path("../cache")).uid(NOBODY).gid(NOBODY), "")
            .stderr
    };
    assert_eq!(call("write_file", json!({"path": "mine", "content": ""})), "");
    holds(&call("write_file", json!({"path": "theirs", "content": ""})), "read-only:");
    holds(
        &call("write_file", json!({"path": "shared", "content": ""})),
        "owner or attributes could not be kept",
    );
    holds(&call("move_file", json!({"source": "tree", "destination": "moved"})), "denied:");
    assert_eq!(call("copy_file", json!({"source": "grouped", "destination": "copy"})), "");
    assert_eq!((scratch.mode("copy"), scratch.text("shared")), (0o600, "theirs".into()));
}
