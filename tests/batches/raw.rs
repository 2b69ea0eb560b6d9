//! Transactions from a guest that asks for whatever it likes.

use rootbound::{Code, Grant};
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::world::{World, assert_same};
use crate::support::{Scratch, holds, state};

/// The verdict, which the dry run must share.
#[track_caller]
fn commit(grant: Grant, steps: &[Value]) -> Value {
    let call = |name: &str| Value::from([&[name.into()], steps].concat());
    let results = Probe::new(grant).run(json!([call("check"), call("commit")]));
    assert_eq!(results[0], results[1], "the dry run of {steps:?}");
    results[1].clone()
}

#[test]
fn no_step_gets_past_the_wall() {
    let scratch = Scratch::new();
    scratch.put("a", "a").put("b", "b").put(".env", "secret").put("locked/file", "").put("tree/.env", "");
    scratch
        .link("out", "../outside")
        .link("secret", "../outside/secret.txt")
        .link("alias", "locked")
        .pipe("pipe");
    scratch.put("holder/locked/file", "");
    let before = scratch.state();
    let outside = scratch.outside.join("new");
    let put = |path: &str| json!(["put", 0, path, "x"]);
    for (second, expected) in [
        (put("../outside/new"), "!not-permitted"),
        (put("out/new"), "!not-permitted"),
        (put("out/missing/new"), "!not-permitted"),
        (put("missing/../../outside/new"), "!no-entry"),
        (put(outside.to_str().unwrap()), "!not-permitted"),
        (json!(["remove-tree", 0, ".."]), "!not-permitted"),
        (json!(["remove-tree", 0, "."]), "!invalid"),
        (json!(["remove-tree", 0, "tree/.."]), "!invalid"),
        (json!(["copy", 0, "out/secret.txt", 0, "n"]), "!not-permitted"),
        (json!(["copy", 0, "secret", 0, "n"]), "!no-device"),
        (json!(["copy", 0, "pipe", 0, "n"]), "!no-device"),
        (json!(["copy", 0, ".env", 0, "n"]), "!access"),
        (json!(["copy", 0, "holder", 0, "n"]), "!read-only"),
        (json!(["copy", 0, "tree", 0, "tree/n"]), "!invalid"),
        (json!(["move", 0, "tree", 0, "n"]), "!access"),
        (json!(["rename", 0, "b", 0, "out/b"]), "!not-permitted"),
        (put("secret"), "!no-device"),
        (json!(["append", 0, "secret", "x"]), "!no-device"),
        (put("pipe"), "!no-device"),
        (put(".ENV"), "!access"),
        (put("missing/.env"), "!access"),
        (json!(["remove", 0, ".env"]), "!access"),
        (json!(["remove-tree", 0, "tree"]), "!access"),
        (json!(["remove-folder", 0, "tree"]), "!not-empty"),
        (put("alias/file"), "!read-only"),
        (put("missing/locked/file"), "!read-only"),
        (json!(["make-folder", 0, "locked/new"]), "!read-only"),
        (put(".rootbound-tmp-0"), "!access"),
        (put(".rootbound-tmp-0/file"), "!access"),
        (json!(["rename", 0, "b", 0, ".Rootbound-tmp-lock"]), "!access"),
        (put("x.rootbound-history"), "!access"),
        (put("missing/x.rootbound-history/file"), "!access"),
        (put("a"), "!interrupted"),
        (put("a/below"), "!interrupted"),
    ] {
        let grant = scratch.unguarded().deny(".env").deny_write("locked");
        assert_eq!(commit(grant, &[put("a"), second.clone()]), format!("{expected} at 1"), "{second}");
        assert_eq!(scratch.state(), before, "{second}");
    }
    for (source, expected) in [(".env", "!access at 0"), ("pipe", "!no-device at 0")] {
        assert_eq!(commit(scratch.grant(), &[put("n"), json!(["take-permissions", 0, source])]), expected);
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_folder_is_not_moved_with_what_an_earlier_step_puts_in_it() {
    let scratch = Scratch::new();
    let before = scratch.put("ci/notes", "").state();
    let plant = json!(["put", 0, "ci/hooks/run.json", "planted"]);
    for second in [json!(["rename", 0, "ci", 0, ".github"]), json!(["remove-tree", 0, "ci"])] {
        assert_eq!(commit(scratch.grant(), &[plant.clone(), second]), "!interrupted at 1");
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_step_needs_a_writable_preopen() {
    let scratch = Scratch::new();
    scratch.put("../data/tree/file", "kept").put("own", "own");
    let (grant, before) = (scratch.grant().mount_read_only("data", scratch.path("../data")), scratch.state());
    for step in [
        json!(["put", 1, "tree/file", "x"]),
        json!(["append", 1, "new/file", "x"]),
        json!(["remove-tree", 1, "tree"]),
        json!(["rename", 1, "tree", 0, "taken"]),
        json!(["move", 1, "tree", 0, "taken"]),
        json!(["copy", 0, "own", 1, "planted"]),
    ] {
        assert_eq!(commit(grant.clone(), &[step]), "!not-permitted at 0");
    }
    let in_a_read =
        Probe::new(grant.clone()).attempt("look", json!([["commit", ["put", 0, "own", "x"]], ["commit"]]));
    assert_eq!(in_a_read.unwrap()[0], "!not-permitted at 0");
    assert_eq!(scratch.state(), before);
    assert_eq!(commit(grant, &[json!(["copy", 1, "tree", 0, "copy"])]), "ok");
}

#[test]
fn the_quota_is_not_fooled_by_freeing_one_file_twice() {
    let scratch = Scratch::new();
    let before = state(&scratch.put("large", "x".repeat(50_000)).root);
    let put = |path: &str| json!(["put", 0, path, "x".repeat(45_000)]);
    let steps = [json!(["remove", 0, "large"]), put("large"), put("more")];
    assert_eq!(commit(scratch.grant().quota(60_000), &steps), "!quota at 2");
    assert_eq!(state(&scratch.root), before);
}

#[test]
fn the_steps_count_against_the_memory_limit() {
    let scratch = Scratch::new();
    let mut limits = scratch.grant().limits_in_force();
    limits.memory = 8 << 20;
    let large = json!([["commit", ["put", 0, "file", "x".repeat(100_000), 100]]]);
    let error = Probe::new(scratch.grant().limits(limits)).attempt("change", large).unwrap_err();
    assert_eq!((error.code(), scratch.has("file")), (Code::Limit, false));
    holds(error.message(), "limits.memory");
}

#[test]
fn a_trap_takes_back_what_the_call_has_committed_with_a_history_or_without() {
    let world = World::new();
    world.scratch.put("a", "a").put("tree/b", "b");
    let before = world.snapshot();
    let calls = json!([
        ["commit", ["put", 0, "a", "new"], ["put", 0, "tree/deep/c", "c"]],
        ["commit", ["rename", 0, "tree", 0, "moved"]],
        ["commit", ["append", 0, "moved/b", "more"]],
        ["commit", ["remove-tree", 0, "moved"]],
        ["trap"]
    ]);
    for probe in [Probe::new(world.scratch.grant()), world.probe()] {
        holds(probe.attempt("change", calls.clone()).unwrap_err().message(), "Nothing was changed.");
        assert_same(&world.snapshot(), &before, "after the trap");
    }
    assert!(world.log().is_empty());
}
