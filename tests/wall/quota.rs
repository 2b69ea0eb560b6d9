//! The writable roots never come to hold more than the quota.

use rootbound::{Code, Grant};
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{Scratch, contents, holds, open, state};

const BLOCK: usize = 4096;

#[test]
fn every_way_of_growing_is_counted() {
    let scratch = Scratch::new();
    let (probe, block) = (Probe::new(scratch.grant().quota(3 * BLOCK as u64)), "x".repeat(BLOCK));
    let results = probe.run(json!([
        ["open-at", 0, "file", "create write"],
        ["write", 1, "x", 3 * BLOCK],
        ["set-size", 1, 3 * BLOCK + 1],
        ["append-via-stream", 1, block, 4],
        ["create-directory-at", 0, "folder"],
        ["open-at", 0, "empty", "create write"],
    ]));
    assert_eq!(results, json!([1, "!quota", "!quota", "!quota", "!quota", "!quota"]));
    assert_eq!(scratch.bytes("file").len(), 3 * BLOCK);
}

#[test]
fn a_temporary_file_is_no_way_around_it() {
    let scratch = Scratch::new();
    let results = Probe::new(scratch.grant().quota(2 * BLOCK as u64)).run(json!([
        ["open-at", 0, ".rootbound-tmp-0", "create exclusive write"],
        ["set-size", 1, 5 * BLOCK],
        ["set-size", 1, 3 * BLOCK],
        ["rename-at", 0, ".rootbound-tmp-0", 0, "large"],
    ]));
    assert_eq!(results, json!([1, "!quota", "ok", "!quota"]));
    let results = Probe::new(scratch.grant().quota(2 * BLOCK as u64)).run(json!([
        ["open-at", 0, ".rootbound-tmp-0", "create exclusive write"],
        ["rename-at", 0, ".rootbound-tmp-0", 0, "small"],
        ["set-size", 1, 3 * BLOCK],
    ]));
    assert_eq!(results, json!([1, "ok", "!quota"]));
}

#[test]
fn a_removed_file_counts_while_it_is_held_open() {
    let scratch = Scratch::new();
    let results = Probe::new(scratch.put("closed", "").grant().quota(2 * BLOCK as u64)).run(json!([
        ["open-at", 0, "held", "create write"],
        ["unlink-file-at", 0, "held"],
        ["create-directory-at", 0, "new"],
        ["unlink-file-at", 0, "closed"],
        ["create-directory-at", 0, "new"],
    ]));
    assert_eq!(results, json!([1, "ok", "!quota", "ok", "ok"]));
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
    assert_eq!(state(&scratch.root).into_keys().collect::<Vec<_>>(), ["deep", "file"]);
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
