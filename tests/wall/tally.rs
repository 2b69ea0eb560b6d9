//! The quota's tally, which each call hands to the next. A file that another program has added counts only
//! after a walk, which is how these tests tell whether there was one.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::time::{SystemTime, UNIX_EPOCH};

use rootbound::{Code, Grant, History, Selection, UndoOptions};
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{Agent, Scratch, open};

const BLOCK: usize = 4096;
const LOCK: &str = ".rootbound-tmp-lock";

fn blocks(count: usize) -> String {
    "x".repeat(count * BLOCK)
}

fn quota(scratch: &Scratch, count: usize) -> Grant {
    scratch.grant().quota((count * BLOCK) as u64)
}

#[test]
fn writes_that_fit_do_not_walk_the_tree_in_any_process() {
    let scratch = Scratch::new();
    let sandbox = open(quota(&scratch, 30));
    sandbox.write("file", blocks(1)).unwrap();
    scratch.put("foreign", blocks(100));
    for round in 0..40 {
        sandbox.write("file", blocks(2)).unwrap();
        sandbox.append("file", "more").unwrap();
        sandbox.copy_file("file", "folder/copy").unwrap();
        sandbox.move_file("folder/copy", "moved").unwrap();
        sandbox.delete_file("moved").unwrap();
        let replacement = json!({"path": "file", "pattern": "more", "replacement": round.to_string()});
        sandbox.ok("replace_text", replacement);
    }
    scratch.binary(&["--quota", "122880"]).ok("write_file", json!({"path": "other", "content": ""}));
    assert!(!scratch.has(LOCK), "a local disk needs no lock file");
}

#[test]
fn room_that_another_program_has_made_is_found_before_a_refusal() {
    type Growth = (&'static str, serde_json::Value);
    let patch = format!("*** Begin Patch\n*** Add File: new\n+{}\n*** End Patch\n", blocks(2));
    let growths: [Growth; 6] = [
        ("write_file", json!({"path": "new", "content": blocks(2)})),
        ("write_file", json!({"path": "small", "content": blocks(2), "mode": "append"})),
        ("make_dir", json!({"path": "a/b"})),
        ("copy_file", json!({"source": "small", "destination": "a/b"})),
        ("apply_patch", json!({"patch": patch})),
        ("replace_text", json!({"path": "small", "pattern": "s", "replacement": blocks(2)})),
    ];
    for (tool, arguments) in growths {
        let scratch = Scratch::new();
        let sandbox = open(quota(&scratch, 8));
        sandbox.write("large", blocks(7)).unwrap();
        sandbox.write("small", "s").unwrap();
        sandbox.fails(Code::Quota, tool, arguments.clone());
        std::fs::remove_file(scratch.path("large")).unwrap();
        sandbox.ok(tool, arguments);
    }
}

#[test]
fn a_tally_is_believed_only_for_a_minute_and_for_its_own_folder() {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    for (inode_offset, counted, is_believed) in
        [(0, now, true), (0, now - 61, false), (0, now + 3600, false), (1, now, false)]
    {
        let scratch = Scratch::new();
        let inode = scratch.root.metadata().unwrap().ino() + inode_offset;
        scratch.put("foreign", blocks(100)).put(LOCK, format!("{inode} 0 {counted}"));
        assert_eq!(open(quota(&scratch, 10)).write("file", "").is_ok(), is_believed);
    }
}

#[test]
fn changes_without_a_quota_and_undos_count_at_once() {
    let scratch = Scratch::new();
    let sandbox = open(quota(&scratch, 4).history(History::new(scratch.path("../history"))));
    sandbox.write("one", blocks(3)).unwrap();
    sandbox.delete_file("one").unwrap();
    sandbox.undo(&Selection::new(), UndoOptions::new()).unwrap();
    assert_eq!(sandbox.write("two", blocks(2)).unwrap_err().code(), Code::Quota);

    sandbox.delete_file("one").unwrap();
    sandbox.write("two", "").unwrap();
    scratch.sandbox().write("three", blocks(3)).unwrap();
    assert_eq!(sandbox.write("four", "").unwrap_err().code(), Code::Quota);
}

#[test]
fn a_call_that_is_taken_back_leaves_no_tally_that_is_too_low() {
    let scratch = Scratch::new();
    let sandbox = open(quota(&scratch, 4));
    sandbox.write("one", blocks(4)).unwrap();
    Probe::new(quota(&scratch, 4))
        .attempt("change", json!([["unlink-file-at", 0, "one"], ["trap"]]))
        .unwrap_err();
    assert_eq!(sandbox.write("two", "").unwrap_err().code(), Code::Quota);
}

#[test]
fn no_guest_can_see_make_or_change_the_lock_file() {
    let scratch = Scratch::new();
    let probe = Probe::new(quota(&scratch, 2));
    for name in [LOCK, ".Rootbound-tmp-LOCK"] {
        probe.run(json!([["open-at", 0, name, "create write"], ["write", 1, "x", 0]]));
        assert!(!scratch.has(name));
        assert_eq!(probe.one(json!(["create-directory-at", 0, name])), "!access");
    }
    scratch.put(LOCK, "");
    let results = probe.run(json!([
        ["read-directory", 0],
        ["open-at", 0, LOCK, "write"],
        ["unlink-file-at", 0, LOCK],
        ["open-at", 0, "file", "create write"],
        ["rename-at", 0, "file", 0, LOCK],
    ]));
    assert_eq!(results, json!([[], "!no-entry", "!access", 1, "!access"]));
    assert!(scratch.has(LOCK));
}

/// Two tenants share a mount. A write must be refused exactly when a count of the files says so.
#[test]
fn it_agrees_with_a_count_whoever_writes() {
    const QUOTA: usize = 12;
    let scratch = Scratch::new();
    let tenant = |name| {
        let grant = Grant::new().root(scratch.folder(name)).mount("shared", scratch.folder("shared"));
        open(grant.quota((QUOTA * BLOCK) as u64))
    };
    let tenants = [("a", tenant("a")), ("b", tenant("b"))];
    let mut sizes = BTreeMap::<(&str, usize), usize>::new();
    let mut random = fastrand::Rng::with_seed(16);
    let mut refusals = 0;
    for _ in 0..400 {
        let (own, sandbox) = random.choice(&tenants).unwrap();
        let mut pick = || (if random.bool() { *own } else { "shared" }, random.usize(..3));
        let path = |(root, name)| if root == "shared" { format!("shared/{name}") } else { format!("{name}") };
        let (file, other) = (pick(), pick());
        let used: usize =
            sizes.iter().filter(|((root, _), _)| [*own, "shared"].contains(root)).map(|(_, size)| size).sum();
        let (old, new) = (sizes.get(&file).copied().unwrap_or(0), random.usize(1..6));
        match random.u8(..4) {
            0 if old > 0 => {
                sandbox.delete_file(&path(file)).unwrap();
                sizes.remove(&file);
            }
            1 if old > 0 && !sizes.contains_key(&other) => {
                sandbox.move_file(&path(file), &path(other)).unwrap();
                sizes.remove(&file);
                sizes.insert(other, old);
            }
            _ if used - old + new <= QUOTA.max(used) => {
                sandbox.write(&path(file), blocks(new)).unwrap();
                sizes.insert(file, new);
            }
            _ => {
                assert_eq!(sandbox.write(&path(file), blocks(new)).unwrap_err().code(), Code::Quota);
                refusals += 1;
            }
        }
    }
    assert!(refusals > 20, "only {refusals} writes came to the quota");
}
