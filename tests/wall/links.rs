//! A guest plants no link, and changes nothing outside through one that is there.

use rootbound::Code;
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{Agent, CANARY, Scratch};

#[test]
fn links_cannot_be_made() {
    let scratch = Scratch::new();
    let before = scratch.put("file.txt", "").state();
    let results = Probe::new(scratch.grant()).run(json!([
        ["symlink-at", 0, "../outside/secret.txt", "out"],
        ["symlink-at", 0, "file.txt", "in"],
        ["link-at", 0, "file.txt", 0, "hard"],
    ]));
    assert_eq!(results, json!(["!access", "!access", "!access"]));
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_link_cannot_be_moved_to_where_it_would_lead_out() {
    let scratch = Scratch::new();
    scratch.link("a/b/up", "../../outside").folder("c/d");
    let results = Probe::new(scratch.grant()).run(json!([
        ["rename-at", 0, "a/b/up", 0, "a/up"],
        ["rename-at", 0, "a/b", 0, "b"],
        ["rename-at", 0, "a/b/up", 0, "c/d/up"],
    ]));
    assert_eq!(results, json!(["!access", "!access", "ok"]));
}

#[test]
fn a_hard_linked_file_is_not_changed_in_place() {
    let scratch = Scratch::new();
    let secret = scratch.outside.join("secret.txt");
    std::fs::hard_link(&secret, scratch.path("shared")).unwrap();
    let modified = secret.metadata().unwrap().modified().unwrap();
    let results = Probe::new(scratch.grant()).run(json!([
        ["set-times-at", 0, "shared"],
        ["open-at", 0, "shared", ""],
        ["set-times", 1],
        ["set-size", 1, 0],
        ["open-at", 0, "shared", "write"],
        ["write", 2, "C", 0],
    ]));
    assert_eq!(results, json!(["!access", 1, "!access", "!bad-descriptor", 2, 1]));
    assert_eq!(scratch.text("shared"), CANARY.replacen('c', "C", 1));
    assert_eq!(scratch.text("../outside/secret.txt"), CANARY);
    assert_eq!(secret.metadata().unwrap().modified().unwrap(), modified);
}

#[test]
fn the_tools_replace_a_hard_linked_file() {
    for (mode, expected) in [("overwrite", "+".to_owned()), ("append", format!("{CANARY}+"))] {
        let scratch = Scratch::new();
        std::fs::hard_link(scratch.outside.join("secret.txt"), scratch.path("shared")).unwrap();
        scratch.sandbox().ok("write_file", json!({"path": "shared", "content": "+", "mode": mode}));
        assert_eq!(
            (scratch.text("shared"), scratch.text("../outside/secret.txt")),
            (expected, CANARY.into())
        );
    }
}

#[test]
fn a_write_through_a_link_changes_the_target_and_keeps_the_link() {
    let scratch = Scratch::new();
    scratch.put("real/file.txt", "old").link("first", "sub/second").link("sub/second", "../real/file.txt");
    scratch.link("ahead", "real/new.txt").link("loop", "loop");
    let sandbox = scratch.sandbox();
    sandbox.write("first", "new").unwrap();
    sandbox.edit("first", "new", "newer").unwrap();
    sandbox.write("ahead", "made").unwrap();
    assert_eq!(
        (scratch.text("real/file.txt"), scratch.text("real/new.txt")),
        ("newer".into(), "made".into())
    );
    assert!(["first", "sub/second", "ahead"].iter().all(|link| scratch.path(link).is_symlink()));
    assert_eq!(sandbox.write("loop", "").unwrap_err().code(), Code::Io);
}
