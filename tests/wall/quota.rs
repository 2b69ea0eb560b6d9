//! The writable roots never come to hold more than the quota.

use rootbound::{Code, Grant};
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{Scratch, contents, holds, open, state};

const BLOCK: usize = 4096;

#[test]
fn every_way_of_growing_is_counted() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.put("file", [b'x'; 3 * BLOCK]).grant().quota(3 * BLOCK as u64));
    let before = scratch.state();
    for growing in [
        json!(["write", 1, "x", 3 * BLOCK]),
        json!(["set-size", 1, 3 * BLOCK + 1]),
        json!(["append-via-stream", 1, "x", 1]),
    ] {
        let error = probe.attempt("change", json!([["open-at", 0, "file", "write"], growing])).unwrap_err();
        assert_eq!(error.code(), Code::Quota, "{growing}");
    }
    let results = probe.run(json!([
        ["create-directory-at", 0, "folder"],
        ["open-at", 0, "empty", "create write"],
        ["commit", ["append", 0, "file", "x"]],
        ["commit", ["copy", 0, "file", 0, "copy"]],
    ]));
    assert_eq!(results, json!(["!quota", "!quota", "!quota at 0", "!quota at 0"]));
    assert_eq!(scratch.state(), before);
}

#[test]
fn what_a_call_holds_until_its_end_is_bounded_too() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.grant().quota(2 * BLOCK as u64));
    let results = probe.run(json!([
        ["open-at", 0, ".rootbound-tmp-0", "create exclusive write"],
        ["set-size", 1, 9 * BLOCK],
        ["set-size", 1, 3 * BLOCK],
        ["rename-at", 0, ".rootbound-tmp-0", 0, "large"],
        ["set-size", 1, 6 * BLOCK],
        ["rename-at", 0, ".rootbound-tmp-0", 0, "large"],
        ["set-size", 1, 9 * BLOCK],
    ]));
    assert_eq!(results, json!([1, "!quota", "ok", "!quota", "ok", "!quota", "!quota"]));
    let rewrites = probe.run(vec![json!(["commit", ["put", 0, "file", "x".repeat(BLOCK)]]); 5].into());
    assert_eq!(rewrites, json!(["ok", "ok", "ok", "ok", "!quota at 0"]));
}

#[test]
fn no_tree_is_made_too_deep_to_measure() {
    let scratch = Scratch::new();
    let sandbox = open(scratch.grant().quota(1 << 30));
    sandbox.make_dir(&"a/".repeat(256)).unwrap();
    sandbox.make_dir("b").unwrap();
    assert_eq!(sandbox.make_dir(&"a/".repeat(257)).unwrap_err().code(), Code::Limit);
    assert_eq!(sandbox.move_file("a", "b/a").unwrap_err().code(), Code::Limit);
    sandbox.write("file", "").unwrap();
}

#[test]
fn a_full_root_can_be_rewritten_and_an_overfull_one_shrunk() {
    let scratch = Scratch::new();
    let sandbox = open(scratch.put("file", [b'a'; 4 * BLOCK]).grant().quota(2 * BLOCK as u64));
    sandbox.write("file", [b'b'; 2 * BLOCK]).unwrap();
    sandbox.write("file", [b'c'; 2 * BLOCK]).unwrap();
    for refused in
        [sandbox.append("file", "d"), sandbox.write("new/file", ""), sandbox.write("file", [0; 3 * BLOCK])]
    {
        let error = refused.unwrap_err();
        assert_eq!(error.code(), Code::Quota);
        holds(error.message(), "8192 bytes");
    }
    assert_eq!(contents(&scratch.root), [("file".into(), "c".repeat(2 * BLOCK))].into());
    sandbox.delete_file("file").unwrap();
    sandbox.write("new/file", "").unwrap();
}

#[test]
fn it_holds_under_parallel_calls_and_across_mounts() {
    let scratch = Scratch::new();
    scratch.put("../manuals/large", [0; 100 * BLOCK]);
    let grant = Grant::new().mount("0", scratch.folder("0")).mount("1", scratch.folder("1"));
    let grant = grant.mount_read_only("manuals", scratch.path("../manuals")).quota(10 * BLOCK as u64);
    let written = std::thread::scope(|scope| {
        let writer = |number: usize| {
            let sandbox = open(grant.clone());
            scope.spawn(move || sandbox.write(&format!("{}/{number}", number % 2), [b'x'; BLOCK]))
        };
        let writers: Vec<_> = (0..32).map(writer).collect();
        writers.into_iter().filter_map(|writer| writer.join().unwrap().ok()).count()
    });
    assert_eq!((written, state(&scratch.root).len()), (10, 12));
}

#[test]
fn the_leftover_of_a_crashed_copy_does_not_count() {
    let scratch = Scratch::new();
    scratch.put("deep/.rootbound-tmp-copy-0/inner/large", [0; 10 * BLOCK]);
    open(scratch.grant().quota(3 * BLOCK as u64)).write("file", "fits").unwrap();
    assert_eq!(scratch.text("file"), "fits");
}

#[test]
fn a_tree_that_another_program_made_very_deep_is_counted_and_can_be_renamed() {
    let scratch = Scratch::new();
    scratch.put(&format!("{}file", "d/".repeat(900)), "");
    let sandbox = open(scratch.grant().quota(902 * BLOCK as u64));
    sandbox.write("fits", "").unwrap();
    assert_eq!(sandbox.write("one-too-many", "").unwrap_err().code(), Code::Quota);
    sandbox.move_file("d", "e").unwrap();
}
