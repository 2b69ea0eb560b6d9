//! Components that write through plain WASI.

use rootbound::Code;
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::world::{World, assert_same};
use crate::support::{Agent, Scratch, contents, holds, open_exported};

#[test]
fn a_guest_sees_its_own_writes() {
    let scratch = Scratch::new();
    let results = Probe::new(scratch.put("old", "0123").grant()).run(json!([
        ["open-at", 0, "new", "create write"],
        ["write", 1, "abc", 0],
        ["read", 1],
        ["stat-at", 0, "new"],
        ["write", 1, "X", 1],
        ["open-at", 0, "old", "write"],
        ["append-via-stream", 2, "45", 1],
        ["set-size", 2, 5],
        ["open-at", 0, "old"],
        ["read", 3],
        ["open-at", 0, "listed", "create write"],
        ["read-directory", 0],
    ]));
    assert_eq!(results, json!([1, 3, "abc", 3, 1, 2, "ok", "ok", 3, "01234", 4, ["listed", "new", "old"]]));
    assert_eq!(scratch.text("new"), "aXc");
}

#[test]
fn what_is_made_is_no_more_widely_readable_than_what_was_read() {
    let scratch = Scratch::new();
    scratch.put("usual", "").put("private/key", "key").chmod("private/key", 0o600).chmod("private", 0o700);
    scratch.put("public", "old").chmod("public", 0o644).put("script", "old").chmod("script", 0o755);
    let agent = open_exported(scratch.grant());
    agent.copy_file("private", "copy").unwrap();
    agent.ok("copy_file", json!({"source": "private/key", "destination": "public", "overwrite": true}));
    agent.replace_text(".", "old|key", "new").unwrap();
    agent.write("new", "").unwrap();
    let modes = ["copy", "copy/key", "public", "script", "new"].map(|path| scratch.mode(path));
    assert_eq!(modes, [0o700, 0o600, 0o600, 0o755, scratch.mode("usual")]);
}

#[test]
fn the_exported_tools_are_all_or_none_and_one_undo() {
    let world = World::new();
    world.scratch.put("a", "old\n").put("tree/b", "b").put("tree/in/.env", "secret").put("z.lock", "old\n");
    let (agent, before) = (open_exported(world.grant().deny_write("new.lock")), world.snapshot());
    let patch = "*** Update File: a\n-old\n+new\n*** Delete File: tree/b\n*** Add File: new/file\n+x\n";
    holds(
        &agent.fails(
            Code::ReadOnly,
            "apply_patch",
            json!({"patch": format!("{patch}*** Add File: new.lock\n")}),
        ),
        "new.lock",
    );
    holds(&agent.fails(Code::NotEmpty, "delete_tree", json!({"path": "tree"})), "Nothing was changed");
    assert_same(&world.snapshot(), &before, "after the refusals");
    assert!(world.log().is_empty());

    agent.apply_patch(patch).unwrap();
    assert_eq!((world.scratch.text("a"), world.scratch.text("new/file")), ("new\n".into(), "x\n".into()));
    world.undo_last();
    assert_same(&world.snapshot(), &before, "after the undo");
}

#[test]
fn a_refusal_that_the_guest_could_not_be_told_fails_the_call() {
    let scratch = Scratch::new();
    let calls = json!([
        ["create-directory-at", 0, "new"],
        ["open-at", 0, "file", "create write"],
        ["set-size", 1, 9000]
    ]);
    let error = Probe::new(scratch.grant().quota(10_000)).attempt("change", calls).unwrap_err();
    assert_eq!((error.code(), contents(&scratch.root).len()), (Code::Quota, 0));
}
