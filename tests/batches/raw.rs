//! Batches and removed trees from a guest that writes whatever it likes.

use rootbound::Grant;
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::world::{World, assert_same};
use crate::support::{Scratch, contents, state};

const BATCH: &str = ".rootbound-tmp-batch-0";

fn record(action: &str, path: &str, content: &str) -> String {
    format!(
        "{}\n{content}",
        json!({"action": action, "at": {"root": ".", "path": path}, "size": content.len()})
    )
}

fn handing_over(batch: &str) -> Vec<Value> {
    vec![
        json!(["open-at", 0, BATCH, "write create exclusive"]),
        json!(["write", 1, batch, 0]),
        json!(["rename-at", 0, BATCH, 0, BATCH]),
        json!(["stat-at", 0, BATCH]),
    ]
}

/// The outcome, and the length that the batch was cut to.
fn run(grant: Grant, batch: &str) -> (String, u64) {
    let results = Probe::new(grant).run(handing_over(batch).into());
    (results[2].as_str().unwrap().into(), results[3].as_u64().unwrap())
}

#[test]
fn a_record_gets_no_further_than_a_single_call_would() {
    let scratch = Scratch::new();
    scratch.put("a", "a").put(".env", "secret").put("locked/file", "").put("tree/.env", "").pipe("pipe");
    scratch.link("out", "../outside").link("secret", "../outside/secret.txt").link("alias", "locked");
    let before = scratch.state();
    let outside = scratch.outside.join("new");
    let like = |path: &str| {
        format!(
            "{}\n",
            json!({"action": "put", "at": {"root": ".", "path": "n"}, "like": {"root": ".", "path": path}})
        )
    };
    for (second, expected) in [
        (record("put", "../outside/new", "x"), "!not-permitted"),
        (record("put", "out/new", "x"), "!not-permitted"),
        (record("put", outside.to_str().unwrap(), "x"), "!not-permitted"),
        (record("remove-tree", "..", ""), "!not-permitted"),
        (record("remove-tree", ".", ""), "!invalid"),
        (record("remove-tree", "tree/..", ""), "!not-permitted"),
        (record("put", "secret", "x"), "!no-device"),
        (record("put", "pipe", "x"), "!no-device"),
        (record("put", ".ENV", "x"), "!access"),
        (record("remove", ".env", ""), "!access"),
        (record("remove-tree", "tree", ""), "!access"),
        (record("put", "alias/file", "x"), "!read-only"),
        (record("make-folder", "locked/new", ""), "!read-only"),
        (record("put", ".rootbound-tmp-new-0", "x"), "!access"),
        (record("remove", BATCH, ""), "!access"),
        (record("put", "x.rootbound-history", "x"), "!access"),
        (record("put", "a", "twice"), "!interrupted"),
        (record("put", "missing/file", "x"), "!no-entry"),
        (record("put", "n", "x").replace(r#""root":".""#, r#""root":"other""#), "!invalid"),
        (like(".env"), "!access"),
        (like("pipe"), "!no-device"),
    ] {
        let grant = scratch.unguarded().deny(".env").deny_write("locked");
        assert_eq!(run(grant, &(record("put", "a", "new") + &second)), (expected.into(), 1), "{second}");
        assert_eq!(scratch.state(), before, "{second}");
    }
    let too_long = record("put", "a", "new").replace(":3", &format!(":{}", u64::MAX));
    for batch in ["not JSON", &too_long, &record("chmod", "a", "")] {
        assert_eq!(run(scratch.grant(), batch).0, "!invalid");
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_read_only_mount_stays_so() {
    let scratch = Scratch::new();
    scratch.put("../data/tree/file", "kept");
    let probe = Probe::new(scratch.grant().mount_read_only("data", scratch.path("../data")));
    let before = scratch.state();
    let mut calls =
        handing_over(&record("put", "tree/file", "x").replace(r#""root":".""#, r#""root":"data""#));
    calls[1][1] = 2.into();
    calls.push(json!(["rename-at", 1, "tree", 0, ".rootbound-tmp-gone-0"]));
    let results = probe.run(calls.into());
    assert_eq!([&results[2], &results[4]], ["!not-permitted"; 2]);
    assert_eq!(scratch.state(), before);
}

#[test]
fn the_quota_is_not_fooled_by_freeing_one_file_twice() {
    let scratch = Scratch::new();
    scratch.put("large", "x".repeat(50_000));
    let content = "x".repeat(45_000);
    let batch =
        record("remove", "large", "") + &record("put", "large", &content) + &record("put", "more", &content);
    let before = state(&scratch.root);
    assert_eq!(run(scratch.grant().quota(60_000), &batch).0, "!quota");
    assert_eq!(state(&scratch.root), before);
}

#[test]
fn a_trap_before_a_batch_changes_nothing_and_one_after_it_leaves_it_whole() {
    let world = World::new();
    world.scratch.put("a", "a").put("tree/b", "b");
    let before = world.snapshot();
    let calls = handing_over(&(record("put", "a", "new") + &record("remove-tree", "tree", "")));
    let trapping_after = |count: usize| Value::from([&calls[..count], &[json!(["trap"])]].concat());
    let unrecorded = Probe::new(world.scratch.grant());

    unrecorded.attempt("change", trapping_after(2)).unwrap_err();
    world.probe().attempt("change", trapping_after(3)).unwrap_err();
    assert_same(&world.snapshot(), &before, "after the traps");

    let error = unrecorded.attempt("change", trapping_after(3)).unwrap_err();
    assert!(error.message().contains(r#"written "a" whole, and removed "tree". That stands."#), "{error}");
    assert_eq!(contents(&world.scratch.root).into_iter().collect::<Vec<_>>(), [("a".into(), "new".into())]);
}
