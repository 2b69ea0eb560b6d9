//! The Rust API as an embedder uses it.

use rootbound::{AuditLog, Code, Grant, Kind, Runtime, Sandbox};
use serde_json::{Value, json};

use crate::support::{Agent, Scratch, holds, open, runtime};

#[test]
fn typed_calls_gather_whole_results() {
    let scratch = Scratch::new();
    (0..1100).for_each(|number| _ = scratch.put(&format!("many/{number:04}.txt"), "word\n"));
    let sandbox = open(scratch.put("text", "Zoë ".repeat(50)).grant().max_bytes(64));
    assert_eq!(sandbox.read_to_string("text").unwrap().value, "Zoë ".repeat(50));
    assert_eq!(sandbox.read("text").unwrap_err().code(), Code::TooLarge);
    assert_eq!(sandbox.read_range("text", 247, 64).unwrap(), "ë ".as_bytes());

    let stat = sandbox.stat("text").unwrap();
    assert_eq!(
        (stat.kind, stat.size, stat.modified),
        (Kind::File, 250, scratch.path("text").metadata().unwrap().modified().ok())
    );
    let last = sandbox.list_dir("many").unwrap().value.pop().unwrap();
    assert_eq!((&*last.name, last.kind, last.size), ("1099.txt", Kind::File, 5));
    assert_eq!(sandbox.glob(".", "*.txt").unwrap().len(), 1100);
    let last = sandbox.grep("many", "w.rd").unwrap().value.pop().unwrap();
    assert_eq!((&*last.path, last.number, &*last.text), ("many/1099.txt", 1, "word"));
}

#[tokio::test]
async fn a_sandbox_works_from_async_code_and_other_threads() {
    fn shareable<T: Send + Sync + Clone + 'static>() {}
    shareable::<(Runtime, Sandbox)>();

    let scratch = Scratch::new();
    let sandbox = scratch.sandbox();
    sandbox.write("blocking", "even on an async worker").unwrap();
    let task = tokio::spawn(async move { sandbox.call_async("read_file", r#"{"path": "blocking"}"#).await });
    assert_eq!(task.await.unwrap().unwrap().text, "even on an async worker");
}

#[test]
fn a_grant_that_makes_no_sense_says_why() {
    let scratch = Scratch::new();
    for (grant, cause) in [
        (Grant::new(), "nothing is granted"),
        (Grant::new().root(scratch.path("missing")).read_only(true), "cannot open the root"),
        (Grant::new().root(scratch.path("missing/deeper")), "cannot create the root"),
        (Grant::new().root(scratch.path("../outside/secret.txt")), "cannot open the root"),
        (Grant::new().mount("a/b", &scratch.root), "cannot name a mount"),
        (scratch.grant().tools(["read_fil"]), "there is no tool \"read_fil\""),
        (scratch.grant().max_bytes(0), "at least 1"),
    ] {
        holds(&runtime().sandbox(grant).unwrap_err().to_string(), cause);
    }
    assert!(!scratch.has("missing"));
}

#[test]
fn the_audit_log_has_paths_and_counts_but_no_content() {
    let scratch = Scratch::new();
    let grant = scratch.put("real", "private words").link("link", "real").unguarded().deny(".env");
    let sandbox = open(grant.audit(AuditLog::new(scratch.path("../audit.jsonl"))).tenant("acme"));
    sandbox.ok("read_file", json!({"path": "link"}));
    sandbox.ok("write_file", json!({"path": "./x.rootbound-tmp-\n", "content": "private words"}));
    sandbox.fails(
        Code::NoMatch,
        "edit_file",
        json!({"path": "real", "edits": [{"old_text": "private word!", "new_text": ""}]}),
    );
    sandbox.fails(Code::Denied, "read_file", json!({"path": ".env"}));
    sandbox.fails(Code::OutsideRoot, "read_file", json!({"path": "/etc/passwd"}));
    sandbox.fails(Code::InvalidArgument, "no\ntool", json!({}));

    let log = scratch.text("../audit.jsonl");
    assert!(!log.contains("private") && scratch.mode("../audit.jsonl") == 0o600, "{log}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let fields = |line: &Value| {
        json!([line["tool"], line["outcome"], line["requested"], line["paths"], line["refused"]])
    };
    assert_eq!(
        lines.iter().map(fields).collect::<Value>(),
        json!([
            ["read_file", "ok", ["link"], ["real"], []],
            ["write_file", "ok", ["./x.rootbound-tmp-\n"], ["x.rootbound-tmp-\n"], []],
            ["edit_file", "no-match", ["real"], ["real"], []],
            ["read_file", "denied", [".env"], [], [".env"]],
            ["read_file", "outside-root", ["/etc/passwd"], [], []],
            ["no\ntool", "invalid-argument", [], [], []],
        ])
    );
    assert_eq!(
        json!([lines[0]["tenant"], lines[0]["bytesRead"], lines[1]["bytesWritten"]]),
        json!(["acme", 13, 13])
    );
    humantime::parse_rfc3339(lines[0]["time"].as_str().unwrap()).unwrap();
}

#[test]
fn typed_searches_can_say_what_they_skipped() {
    let scratch = Scratch::new();
    scratch.put(".gitignore", "*.log").put("a.log", "word").put("b.txt", "word").put("legacy", b"caf\xE9");
    let sandbox = scratch.sandbox();
    let found = sandbox.grep(".", "word").unwrap();
    assert_eq!(found.value.iter().map(|line| &line.path).collect::<Vec<_>>(), ["b.txt"]);
    assert!(found.note.unwrap().contains("1 ignored (a.log)"));
    assert!(sandbox.glob(".", "*.log").unwrap().note.unwrap().contains("1 ignored (a.log)"));
    assert!(sandbox.read_to_string("legacy").unwrap().note.unwrap().contains("windows-1252"));
    assert_eq!(sandbox.glob(".", "*.txt").unwrap().note, None);
}
