//! An undo puts back exactly what was there.

use std::os::unix::fs::{chown, lchown};

use rootbound::{Code, Selection, Status};
use rustix::fs::{XattrFlags, getxattr, setxattr};
use serde_json::json;

use crate::support::binary::NOBODY;
use crate::support::world::{World, assert_same, described, log, snapshot};
use crate::support::{Agent, holds, open};

#[test]
fn each_tool_is_one_entry_that_can_be_undone_and_redone() {
    let world = World::new();
    let scratch = &world.scratch;
    scratch
        .put("notes", "one\ntwo\n")
        .put("run.sh", "echo")
        .chmod("run.sh", 0o751)
        .put("locked", "")
        .chmod("locked", 0o400);
    scratch.put("tree/inner/file", b"\0\xff").link("link", "/absolute/elsewhere").folder("empty");
    scratch.chmod("empty", 0o1750).put("large", "0123456789".repeat(50_000));
    let before = world.snapshot();
    for (tool, arguments, expected) in [
        ("write_file", json!({"path": "run.sh", "content": "new"}), "modified run.sh"),
        ("write_file", json!({"path": "a/b/c", "content": "new"}), "created a/, created a/b/, created a/b/c"),
        ("write_file", json!({"path": "notes", "content": "three\n", "mode": "append"}), "appended notes"),
        ("write_file", json!({"path": "large", "content": "more", "mode": "append"}), "appended large"),
        ("write_file", json!({"path": "large", "content": "a summary"}), "modified large"),
        ("edit_file", json!({"path": "notes", "old_text": "two", "new_text": "2"}), "modified notes"),
        ("delete_file", json!({"path": "locked"}), "removed locked"),
        ("delete_file", json!({"path": "link"}), "removed link"),
        ("remove_dir", json!({"path": "empty"}), "removed empty/"),
        ("make_dir", json!({"path": "new"}), "created new/"),
        ("move_file", json!({"source": "tree", "destination": "moved"}), "moved tree/ to moved/"),
        (
            "move_file",
            json!({"source": "notes", "destination": "run.sh", "overwrite": true}),
            "removed run.sh, moved notes to run.sh",
        ),
        (
            "copy_file",
            json!({"source": "tree", "destination": "copy"}),
            "created copy/, created copy/inner/, created copy/inner/file",
        ),
        (
            "write_report",
            json!({"path": "report.docx", "title": "Title", "sections": [{"heading": "One", "markdown": "Text"}]}),
            "created report.docx",
        ),
    ] {
        let entries = world.log().len();
        // The undos below are changes that a session would have to read first.
        open(world.grant()).ok(tool, arguments);
        let (after, log) = (world.snapshot(), world.log());
        assert_eq!((log.len(), &*log[0].tool, &*described(&log[0])), (entries + 1, tool, expected));
        let undone = world.undo_last();
        assert_same(&world.snapshot(), &before, expected);
        world.redo(undone);
        assert_same(&world.snapshot(), &after, expected);
        world.undo_last();
        assert_same(&world.snapshot(), &before, expected);
    }
}

#[test]
fn reads_dry_runs_and_refusals_leave_no_entry() {
    let world = World::new();
    world.scratch.put("file", "old");
    world.files.ok("read_file", json!({"path": "file"}));
    world
        .files
        .ok("edit_file", json!({"path": "file", "old_text": "old", "new_text": "new", "dry_run": true}));
    world.files.fails(Code::NoMatch, "edit_file", json!({"path": "file", "old_text": "x", "new_text": "y"}));
    let limited = open(world.grant().quota(20_000));
    limited.fails(Code::Quota, "write_file", json!({"path": "new/large", "content": "x".repeat(30_000)}));
    assert!(world.log().is_empty());
}

#[test]
fn what_a_component_overwrites_in_place_comes_back() {
    let world = World::new();
    world.scratch.put("file", "0123456789".repeat(40_000));
    let (before, probe) = (world.snapshot(), world.probe());
    for writes in [
        json!([["write", 1, "middle", 200_000]]),
        json!([["set-size", 1, 10], ["write", 1, "start", 0]]),
        json!([["append-via-stream", 1, "end", 2], ["write", 1, "start", 0], ["set-size", 1, 0]]),
        json!([
            ["rename-at", 0, "file", 0, "other"],
            ["write", 1, "moved", 5],
            ["unlink-file-at", 0, "other"],
            ["write", 1, "gone", 0]
        ]),
        json!([["set-times", 1]]),
    ] {
        let calls =
            [&[json!(["open-at", 0, "file", "write"])], writes.as_array().unwrap().as_slice()].concat();
        assert!(!probe.run(calls.into()).to_string().contains('!'));
        assert_ne!(world.snapshot(), before);
        world.undo_last();
        assert_same(&world.snapshot(), &before, &writes.to_string());
    }
}

#[test]
fn a_call_that_traps_is_taken_back_and_one_that_fails_stands() {
    let world = World::new();
    world.scratch.put("a", "a").put("b", "b");
    let (before, probe) = (world.snapshot(), world.probe());
    let ending_in = |last| json!([["unlink-file-at", 0, "a"], ["open-at", 0, "b", "write truncate"], last]);
    let error = probe.attempt("change", ending_in(json!(["trap"]))).unwrap_err();
    assert!(!error.message().contains("stands"), "{error}");
    assert_same(&world.snapshot(), &before, "after the trap");
    assert!(world.log().is_empty());

    probe.attempt("change", ending_in(json!(["fail", "io"]))).unwrap_err();
    world.files.write("later", "").unwrap();
    assert_eq!(
        (world.log()[1].status, &*described(&world.log()[1])),
        (Status::Failed, "removed a, modified b")
    );
    assert!(!world.scratch.has("a"));
}

#[test]
fn a_call_that_spans_roots_is_one_entry() {
    let world = World::new();
    let mount = world.scratch.put("tree/file", "text").folder("../mount");
    let both = open(world.grant().mount("data", &mount));
    let before = snapshot(&world.scratch.top);
    both.move_file("tree", "data/tree").unwrap();
    assert_eq!(
        log(&both, &Selection::new()).iter().map(described).collect::<Vec<_>>(),
        ["moved tree/ to data/tree/"]
    );
    holds(&world.refused(Selection::new()).to_string(), "its folder is not granted");

    let only_mount =
        open(rootbound::Grant::new().root(&mount).history(crate::support::world::history(&world.scratch)));
    assert_eq!(log(&only_mount, &Selection::new())[0].status, Status::Elsewhere);
    both.undo(&Selection::new(), Default::default()).unwrap();
    assert_same(&snapshot(&world.scratch.top), &before, "after the undo");
}

#[test]
fn an_undo_is_not_held_to_the_quota_or_the_limits_of_a_call() {
    let world = World::new();
    world.scratch.put("large", vec![b'x'; 3 << 20]);
    let mut limits = rootbound::Limits::default();
    limits.bytes_written = 1 << 20;
    let limited = open(world.grant().quota(1 << 20).limits(limits));
    limited.delete_file("large").unwrap();
    limited.undo(&Selection::new(), Default::default()).unwrap();
    assert_eq!(world.scratch.bytes("large").len(), 3 << 20);
}

#[test]
#[ignore = "needs root, to give files away"]
fn owners_and_attributes_come_back() {
    let world = World::new();
    let scratch = &world.scratch;
    scratch.put("program", "code").link("link", "program").folder("folder");
    for path in ["program", "folder"] {
        chown(scratch.path(path), Some(NOBODY), Some(7)).unwrap();
        setxattr(scratch.path(path), "user.origin", b"\0kept", XattrFlags::empty()).unwrap();
    }
    lchown(scratch.path("link"), Some(NOBODY), Some(7)).unwrap();
    scratch.chmod("program", 0o4755).chmod("folder", 0o2775);
    let before = world.snapshot();
    world.probe().run(json!([
        ["unlink-file-at", 0, "program"],
        ["unlink-file-at", 0, "link"],
        ["remove-directory-at", 0, "folder"]
    ]));
    assert!(world.snapshot().is_empty());
    world.undo_last();
    assert_same(&world.snapshot(), &before, "after the undo");
    for path in ["program", "folder"] {
        let mut value = [0; 5];
        getxattr(scratch.path(path), "user.origin", &mut value).unwrap();
        assert_eq!(&value, b"\0kept");
    }
}

#[test]
#[ignore = "needs root, to become another user"]
fn an_ordinary_user_restores_what_they_may() {
    let world = World::new();
    let scratch = &world.scratch;
    scratch.put("shared", "theirs").chmod("shared", 0o666).put("program", "code").chmod("program", 0o4755);
    let user = scratch.binary(&[]).by_nobody();
    holds(&user.ok("write_file", json!({"path": "shared", "content": "rewritten"})), "in place");
    user.ok("delete_file", json!({"path": "program"}));
    let undone = user.run(&["undo", "--since", "1h"]);
    assert_eq!(undone.code, 0, "{undone:?}");
    let found = world.snapshot();
    assert_eq!((&*found["shared"].content, found["shared"].owner), ("theirs", (0, 0)));
    // It would otherwise run as the user who undid.
    assert_eq!(
        (&*found["program"].content, found["program"].owner.0, scratch.mode("program")),
        ("code", NOBODY, 0o755)
    );
}
