//! Grants whose roots lie one inside the other take turns.

use std::fs::File;
use std::time::Duration;

use rootbound::{Code, Grant, Sandbox};
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{Agent, Scratch, holds, open};

const EDITS: usize = 60;

/// Each sandbox, with its own spelling of the innermost root.
fn three_levels(scratch: &Scratch) -> [(Sandbox, &'static str); 3] {
    let below = |path| open(Grant::new().root(scratch.folder(path)));
    [(below("."), "middle/inner/"), (below("middle"), "inner/"), (below("middle/inner"), "")]
}

#[test]
fn no_edit_append_or_replacement_is_lost() {
    let scratch = Scratch::new();
    let list = |word: &str| (0..3 * EDITS).map(|item| format!("{word} {item};\n")).collect::<String>();
    scratch.put("middle/inner/list", list("open"));
    std::thread::scope(|scope| {
        for (level, (sandbox, folder)) in three_levels(&scratch).into_iter().enumerate() {
            scope.spawn(move || {
                for item in (0..EDITS).map(|number| level * EDITS + number) {
                    let (old, new) = (format!("open {item};"), format!("done {item};"));
                    if item % 2 == 0 {
                        sandbox.edit(&format!("{folder}list"), &old, &new).unwrap();
                    } else {
                        sandbox.ok("replace_text", json!({"pattern": old, "replacement": new}));
                    }
                    sandbox.append(&format!("{folder}journal"), format!("{item}\n")).unwrap();
                }
            });
        }
    });
    assert_eq!(scratch.text("middle/inner/list"), list("done"));
    let mut journal: Vec<usize> =
        scratch.text("middle/inner/journal").lines().map(|line| line.parse().unwrap()).collect();
    journal.sort();
    assert_eq!(journal, Vec::from_iter(0..3 * EDITS));
}

#[test]
fn a_mount_that_both_share_is_no_deadlock() {
    let scratch = Scratch::new();
    // Roots are locked by the order of their inodes, so each of the two folders gets to be the mount.
    for (inner, shared) in [("one", "two"), ("two", "one")] {
        let inner = scratch.folder(&format!("{inner}/held"));
        let mount = scratch.path("../mount");
        std::fs::rename(scratch.folder(&format!("{shared}/held")), &mount).unwrap();
        let below = inner.strip_prefix(&scratch.root).unwrap().join("file");
        std::thread::scope(|scope| {
            for (root, path) in [(&scratch.root, below.to_str().unwrap()), (&inner, "file")] {
                let sandbox = open(Grant::new().root(root).mount("shared", &mount));
                scope.spawn(move || (0..EDITS).for_each(|_| _ = sandbox.append(path, "x").unwrap()));
            }
        });
        assert_eq!(std::fs::read(inner.join("file")).unwrap().len(), 2 * EDITS);
        std::fs::remove_file(inner.join("file")).unwrap();
        std::fs::rename(&mount, scratch.path(&format!("{shared}/held"))).unwrap();
    }
}

#[test]
fn a_locked_folder_holds_up_only_the_writes_in_it_and_is_named() {
    let scratch = Scratch::new();
    scratch.put("inner/file", "old").link("link", "inner");
    let mut limits = scratch.grant().limits_in_force();
    limits.timeout = Duration::from_secs(2);
    let sandbox = open(scratch.grant().limits(limits));
    let lock = File::open(scratch.path("inner")).unwrap();
    lock.lock().unwrap();

    for path in ["inner/file", "link/file"] {
        let message = sandbox.fails(Code::Limit, "write_file", json!({"path": path, "content": "new"}));
        holds(&message, "keeps the folder \"inner\" locked");
    }
    assert_eq!(sandbox.ok("read_file", json!({"path": "inner/file"})), "old");
    sandbox.write("beside/file", "new").unwrap();
    lock.unlock().unwrap();
    sandbox.write("inner/file", "new").unwrap();
}

#[test]
fn what_the_outer_grant_writes_counts_against_the_inner_ones_quota_at_once() {
    let scratch = Scratch::new();
    let inner = open(Grant::new().root(scratch.folder("inner")).quota(2 * 4096));
    inner.write("first", "").unwrap();
    scratch.sandbox().write("inner/second", "").unwrap();
    assert_eq!(inner.write("third", "").unwrap_err().code(), Code::Quota);
}

#[test]
fn an_inner_roots_lock_file_does_not_show_or_keep_its_folder_from_going() {
    let scratch = Scratch::new();
    scratch.put("empty/.rootbound-tmp-lock", "").put("tree/.rootbound-tmp-lock", "").put("tree/file", "");
    let sandbox = scratch.sandbox();
    assert_eq!(sandbox.ok("list_dir", json!({"path": "empty"})), "(empty directory)");
    sandbox.write("tree/other", "").unwrap();
    assert!(scratch.has("tree/.rootbound-tmp-lock"));
    sandbox.copy_file("tree", "copy").unwrap();
    assert!(!scratch.has("copy/.rootbound-tmp-lock"));
    assert_eq!(Probe::new(scratch.grant()).one(json!(["remove-directory-at", 0, "tree"])), "!not-empty");
    assert!(scratch.has("tree/.rootbound-tmp-lock"));
    sandbox.ok("remove_dir", json!({"path": "empty"}));
    sandbox.delete_tree("tree").unwrap();
    assert!(!scratch.has("empty") && !scratch.has("tree"));
}
