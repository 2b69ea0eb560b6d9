//! Nothing is lost, and nothing lands in the wrong place or stays behind.

use serde_json::{Value, json};

use crate::support::mounts::Mounted;
use crate::support::{BINARY, Scratch, finish, holds, state};

#[test]
fn a_reserved_name_is_refused_in_any_spelling() {
    let scratch = Scratch::new();
    scratch.put("project/file", "kept").link("planted", ".Rootbound-tmp-0");
    let (agent, before) = (scratch.binary(&[]), scratch.state());
    for name in [".Rootbound-tmp-x", "./.ROOTBOUND-TMP-0", "new/.root\u{200C}bound-tmp-copy-0"] {
        agent.fails(
            "denied",
            "move_file",
            json!({"source": "project", "destination": format!("{name}/project")}),
        );
        agent.fails("denied", "copy_file", json!({"source": "project", "destination": name}));
        agent.fails("denied", "write_file", json!({"path": format!("{name}/file"), "content": ""}));
        agent.fails("denied", "make_dir", json!({"path": name}));
    }
    agent.fails("denied", "write_file", json!({"path": "planted", "content": ""}));
    assert_ne!(agent.call("make_dir", &json!({"path": "planted"})).code, 0);
    assert_eq!(scratch.state(), before);
}

#[test]
fn only_names_that_the_tools_give_out_are_swept() {
    let scratch = Scratch::new();
    scratch
        .put(".Rootbound-tmp-0", "mine")
        .put(".rootbound-tmp-notes/a", "mine")
        .put(".rootbound-tmp-1", "leftover");
    scratch.binary(&["--quota", "1MB"]).ok("write_file", json!({"path": "file", "content": ""}));
    assert!(
        scratch.has(".Rootbound-tmp-0")
            && scratch.has(".rootbound-tmp-notes/a")
            && !scratch.has(".rootbound-tmp-1")
    );
}

#[test]
fn a_rewrite_says_what_it_replaced() {
    let scratch = Scratch::new();
    let agent = scratch.binary(&[]);
    agent.ok("write_report", json!({"title": "t", "sections": [], "path": "report"}));
    let wide: Vec<_> = "\u{FEFF}Zoë".encode_utf16().flat_map(u16::to_le_bytes).collect();
    scratch
        .put("wide", wide)
        .put("large", "x".repeat(120_000))
        .put("legacy", b"caf\xE9")
        .put("marked", "\u{FEFF}a\r\n");
    for (path, notes) in [
        (
            "wide",
            &[
                "a file of 8 bytes",
                r#"That was UTF-16LE, and this is UTF-8. To keep it, write again with `encoding`: "UTF-16LE""#,
            ][..],
        ),
        ("large", &["[It replaced a file of 120000 bytes.]"]),
        ("report.docx", &["not text but a Word document (DOCX)"]),
        ("legacy", &["seemed to be windows-1252"]),
        ("marked", &["byte order mark", "CRLF"]),
    ] {
        let report = agent.ok("write_file", json!({"path": path, "content": "né\n", "as_is": true}));
        notes.iter().for_each(|note| holds(&report, note));
        assert_eq!(scratch.text(path), "né\n");
    }
    agent.ok("write_file", json!({"path": "wide", "content": "a", "encoding": "UTF-16LE"}));
    let again = agent.ok("write_file", json!({"path": "wide", "content": "b", "encoding": "UTF-16LE"}));
    assert_eq!(again, "Wrote 4 bytes to wide\n[It replaced a file of 4 bytes.]");
    assert_eq!(agent.ok("write_file", json!({"path": "new", "content": "a"})), "Wrote 1 bytes to new");
}

#[test]
fn a_copy_is_never_wider_than_its_source_or_what_it_replaces() {
    let scratch = Scratch::new();
    for (source, replaced, expected) in [(0o600, 0o644, 0o600), (0o644, 0o600, 0o600), (0o750, 0o775, 0o750)]
    {
        scratch.put("source", "new").chmod("source", source).put("target", "old").chmod("target", replaced);
        scratch
            .binary(&[])
            .ok("copy_file", json!({"source": "source", "destination": "target", "overwrite": true}));
        assert_eq!((scratch.text("target"), scratch.mode("target")), ("new".into(), expected));
    }
}

#[test]
#[ignore = "needs root, to mount a second disk"]
fn a_move_to_another_disk_keeps_the_sources_mode() {
    let scratch = Scratch::new();
    let _disk = Mounted::small_disk(&scratch.folder("../disk"));
    scratch.put("key", "key").chmod("key", 0o600).put("../disk/key", "old").chmod("../disk/key", 0o644);
    let arguments = json!({"source": "key", "destination": "disk/key", "overwrite": true});
    scratch.binary(&["--mount", "disk=disk"]).ok("move_file", arguments);
    assert_eq!((scratch.text("../disk/key"), scratch.mode("../disk/key")), ("key".into(), 0o600));
}

#[test]
fn a_write_that_passes_a_limit_leaves_no_folders() {
    let scratch = Scratch::new();
    let before = scratch.put("file", "").state();
    let deep = format!("{}file", "d/".repeat(300));
    scratch.binary(&[]).fails("limit", "write_file", json!({"path": deep, "content": ""}));
    scratch.binary(&[]).fails("limit", "move_file", json!({"source": "file", "destination": deep}));
    assert_eq!(scratch.state(), before);
}

/// Runs one call, with strace doing `injection` to one of its system calls. A history would add to those.
fn call_with(
    scratch: &Scratch,
    injection: &str,
    tool: &str,
    arguments: &Value,
    flags: &[&str],
) -> crate::support::Finished {
    let mut traced = scratch.program("strace");
    traced.args(["-o", "/dev/null", "-e", &format!("inject={injection}")]).arg(BINARY);
    traced.args(["call", tool, &arguments.to_string(), "--root", "root", "--no-history"]).args(flags);
    finish(&mut traced, "")
}

#[test]
#[ignore = "needs root and strace"]
fn a_deadline_in_a_move_between_disks_leaves_everything_where_it_was() {
    let scratch = Scratch::new();
    let _disk = Mounted::small_disk(&scratch.folder("../disk"));
    scratch
        .put("tree/a", "a")
        .put("tree/b", "b")
        .put("tree/c", "c")
        .put("../limits.yaml", "limits: {timeoutMs: 3000}");
    let arguments = json!({"source": "tree", "destination": "disk/tree"});
    let flags = ["--mount", "disk=disk", "--config", "limits.yaml"];
    let error =
        call_with(&scratch, "renameat2:delay_exit=3100000:when=1", "move_file", &arguments, &flags).stderr;
    assert!(error.starts_with("limit: ") && error.contains("timeoutMs"), "{error}");
    assert_eq!((state(&scratch.path("tree")).len(), state(&scratch.path("../disk")).len()), (3, 0));
}

#[test]
#[ignore = "needs strace"]
fn no_call_is_reported_as_done_after_any_sync_has_failed() {
    for (tool, arguments, syncs) in [
        ("write_file", json!({"path": "new/deep/file", "content": "x"}), 4),
        ("write_file", json!({"path": "tree/a", "content": "x", "mode": "append"}), 1),
        ("edit_file", json!({"path": "tree/a", "old_text": "a", "new_text": "b"}), 2),
        ("delete_file", json!({"path": "tree/a"}), 1),
        ("make_dir", json!({"path": "new"}), 1),
        ("move_file", json!({"source": "tree/a", "destination": "a"}), 2),
        ("copy_file", json!({"source": "tree", "destination": "copy"}), 5),
    ] {
        for error in ["EIO", "ENOSPC"] {
            let fails_at = |number: &u32| {
                let scratch = Scratch::new();
                scratch.put("tree/a", "a").put("tree/sub/b", "b");
                let finished =
                    call_with(&scratch, &format!("fsync:error={error}:when={number}"), tool, &arguments, &[]);
                finished.code == 1 && finished.stderr.starts_with("io: ")
            };
            let failing: Vec<_> = (1..=syncs).filter(fails_at).collect();
            assert_eq!(failing, (1..=syncs).collect::<Vec<_>>(), "{tool} {arguments} with {error}");
        }
    }
}

#[test]
fn a_line_of_the_audit_log_that_was_cut_short_spoils_no_later_one() {
    let scratch = Scratch::new();
    let agent = scratch.put("../audit.jsonl", r#"{"time": "2026-"#).binary(&["--audit", "audit.jsonl"]);
    agent.ok("list_dir", json!({}));
    agent.ok("glob", json!({"pattern": "*"}));
    let log = scratch.text("../audit.jsonl");
    let tools: Vec<_> =
        log.lines().skip(1).map(|line| serde_json::from_str::<Value>(line).unwrap()["tool"].take()).collect();
    assert_eq!(tools, ["list_dir", "glob"]);
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn the_audit_log_goes_on_after_its_disk_was_full() {
    let scratch = Scratch::new();
    let disk = Mounted::small_disk(&scratch.folder("../disk"));
    let log = disk.0.join("audit.jsonl");
    let sandbox = crate::support::open(scratch.grant().audit(rootbound::AuditLog::new(&log)));
    scratch.put("../disk/filler", [0; 124 << 10]);
    (0..50).for_each(|_| drop(sandbox.list_dir(".")));
    assert!(!std::fs::read(&log).unwrap().ends_with(b"\n"), "no line was cut");
    std::fs::remove_file(scratch.path("../disk/filler")).unwrap();
    sandbox.stat(".").unwrap();
    let text = std::fs::read_to_string(&log).unwrap();
    assert_eq!(serde_json::from_str::<Value>(text.lines().last().unwrap()).unwrap()["tool"], "stat");
}
