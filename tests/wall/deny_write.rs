//! A protected path can be read, and cannot be made, changed, moved or removed under any name.

use std::os::unix::fs::MetadataExt;

use rootbound::{AuditLog, Code, Grant};
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::{Agent, Scratch, holds, open, runtime};

fn project() -> (Scratch, Grant) {
    let scratch = Scratch::new();
    scratch.put("inside.txt", "inside").put(".git/hooks/pre-commit", "hook").put(".git/HEAD", "main");
    scratch.put("app/.mcp.json", "{}").put("café.yml", "").put("staging/hooks/planted", "").folder("empty");
    scratch.link("to-hooks", ".git/hooks").link("to-mcp", "app/.mcp.json");
    let patterns = [".git/hooks", ".mcp.json", "/café.yml", "/.github/workflows/*.yml"];
    let grant = patterns.into_iter().fold(scratch.unguarded(), Grant::deny_write);
    (scratch, grant)
}

#[test]
fn no_raw_call_changes_a_match() {
    let (scratch, grant) = project();
    let (probe, before) = (Probe::new(grant), scratch.state());
    for path in
        [".git/hooks/pre-commit", "./app/../.git/hooks/pre-commit", "to-hooks/pre-commit", "app/.mcp.json"]
    {
        for call in [
            json!(["open-at", 0, path, "write"]),
            json!(["open-at", 0, path, "truncate"]),
            json!(["set-times-at", 0, path]),
            json!(["unlink-file-at", 0, path]),
            json!(["rename-at", 0, path, 0, "taken"]),
            json!(["rename-at", 0, "inside.txt", 0, path]),
        ] {
            assert_eq!(probe.one(call.clone()), "!read-only", "{call}");
        }
        assert!(
            probe.run(json!([["open-at", 0, path], ["read", 1]]))[1]
                .as_str()
                .is_some_and(|text| !text.starts_with('!'))
        );
    }
    for path in
        [".git/hooks/new", ".git/HOOKS", "to-hooks/new", ".MCP.json", ".m\u{200C}cp.json", "cafe\u{301}.yml"]
    {
        for call in [
            json!(["open-at", 0, path, "create write"]),
            json!(["create-directory-at", 0, path]),
            json!(["rename-at", 0, "inside.txt", 0, path]),
        ] {
            assert_eq!(probe.one(call.clone()), "!read-only", "{call}");
        }
    }
    let through_handles = probe.run(json!([
        ["open-at", 0, "to-mcp", "write"],
        ["open-at", 0, "to-hooks", "directory"],
        ["open-at", 1, "new", "create write"],
        ["open-at", 1, ".rootbound-tmp-0", "create exclusive write"],
        ["set-times", 1],
        ["open-at", 1, "pre-commit"],
        ["write", 2, "x", 0],
        ["set-times", 2],
    ]));
    assert_eq!(
        through_handles,
        json!([
            "!read-only",
            1,
            "!read-only",
            "!read-only",
            "!read-only",
            2,
            "!bad-descriptor",
            "!read-only"
        ])
    );
    assert_eq!(scratch.state(), before);
    assert!(scratch.path(".git/hooks/pre-commit").metadata().unwrap().mtime() > 1);
}

#[test]
fn no_folder_carries_a_match_in_or_out() {
    let (scratch, grant) = project();
    scratch.put("ci/workflows/run.yml", "").link("link", "staging");
    let before = scratch.state();
    let results = Probe::new(grant.deny_write("/new/.git/hooks")).run(json!([
        ["rename-at", 0, ".git", 0, "old-git"],
        ["rename-at", 0, "app", 0, "moved"],
        ["rename-at", 0, "ci", 0, ".github"],
        ["rename-at", 0, "link", 0, ".github"],
        ["commit", ["copy", 0, "ci", 0, ".GitHub"]],
    ]));
    assert_eq!(results, json!(["!read-only", "!read-only", "!read-only", "!read-only", "!read-only at 0"]));
    assert_eq!(scratch.state(), before);
}

#[test]
fn an_open_folder_is_judged_by_the_name_that_it_has_now() {
    let (_scratch, grant) = project();
    let results = Probe::new(grant).run(json!([
        ["create-directory-at", 0, "empty/workflows"],
        ["open-at", 0, "empty/workflows", "directory"],
        ["rename-at", 0, "empty", 0, ".github"],
        ["open-at", 1, "run.yml", "create write"],
        ["open-at", 1, "notes.md", "create write"],
    ]));
    assert_eq!(results, json!(["ok", 1, "ok", "!read-only", 2]));
}

#[test]
fn a_hard_link_and_a_link_above_a_match_are_no_way_round() {
    let scratch = Scratch::new();
    scratch.put("real/hooks/run", "hook").link(".git", "real").put("locked", "kept");
    std::fs::hard_link(scratch.path("locked"), scratch.path("twin")).unwrap();
    let grant = scratch.unguarded().deny_write(".git/hooks").deny_write("locked");
    let results = Probe::new(grant.clone()).run(json!([
        ["open-at", 0, "twin", "write truncate"],
        ["open-at", 0, ".git/hooks/run", "write"],
        ["open-at", 0, ".git", "directory"],
        ["open-at", 2, "hooks/run", "write"],
        ["unlink-file-at", 0, ".git"],
        ["rename-at", 0, ".git", 0, "away"],
    ]));
    assert_eq!(results, json!([1, "!read-only", 2, "!read-only", "!read-only", "!read-only"]));
    open(grant).write("twin", "new").unwrap();
    assert_eq!(scratch.text("locked"), "kept");
}

#[test]
fn the_tools_read_a_match_and_say_why_they_cannot_change_it() {
    let (scratch, grant) = project();
    scratch.put("shared.json", "{}").link(".mcp.json", "shared.json");
    let sandbox = open(grant.audit(AuditLog::new(scratch.path("../audit.jsonl"))));
    let before = crate::support::state(&scratch.root);
    let edits = json!([{"old_text": "{}", "new_text": "[]"}]);
    for (tool, arguments) in [
        ("write_file", json!({"path": "new/deep/.mcp.json", "content": ""})),
        ("write_file", json!({"path": ".git/hooks/pre-commit", "content": "x", "mode": "append"})),
        ("write_file", json!({"path": ".mcp.json", "content": ""})),
        ("edit_file", json!({"path": "to-mcp", "edits": edits})),
        ("delete_file", json!({"path": "app/.mcp.json"})),
        ("make_dir", json!({"path": ".git/hooks/new"})),
        ("move_file", json!({"source": "app", "destination": "new/app"})),
        ("copy_file", json!({"source": "app", "destination": "new/app"})),
        ("copy_file", json!({"source": "inside.txt", "destination": "app/.mcp.json", "overwrite": true})),
        ("write_report", json!({"title": "t", "sections": [], "path": ".git/hooks/r.docx"})),
    ] {
        holds(
            &sandbox.fails(Code::ReadOnly, tool, arguments),
            "be read, but not made, changed, moved or removed",
        );
    }
    assert_eq!(crate::support::state(&scratch.root), before);
    let first: Value = serde_json::from_str(scratch.text("../audit.jsonl").lines().next().unwrap()).unwrap();
    assert_eq!(first["refused"], json!(["new/deep/.mcp.json"]));

    assert_eq!(sandbox.grep(".git/hooks", "hook").unwrap().len(), 1);
    sandbox.copy_file(".git/hooks", "copied-hooks").unwrap();
    sandbox.write(".git/HEAD", "other").unwrap();
}

#[test]
fn exceptions_leave_just_some_files_writable() {
    let scratch = Scratch::new();
    let sandbox = open(scratch.unguarded().deny_write("*").deny_write("!*/").deny_write("!*.md"));
    sandbox.write("notes/today.md", "text").unwrap();
    sandbox.copy_file("notes", "more").unwrap();
    assert_eq!(sandbox.write("notes/run.sh", "").unwrap_err().code(), Code::ReadOnly);
}

#[test]
fn a_protected_config_may_lie_in_the_root_and_a_wrong_pattern_stops_the_start() {
    let scratch = Scratch::new();
    let grant = scratch.put("grant.yaml", "").unguarded().protect(scratch.path("grant.yaml"));
    assert!(runtime().sandbox(grant.clone()).is_err());
    open(grant.deny_write("/grant.yaml"));
    holds(
        &runtime().sandbox(scratch.unguarded().deny_write("[abc")).unwrap_err().to_string(),
        "deny-write pattern",
    );
}
