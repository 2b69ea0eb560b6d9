//! The diff is a patch that git applies, in both directions.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use rootbound::Selection;
use serde_json::json;

use super::random;
use crate::support::mounts::succeed;
use crate::support::world::{World, snapshot};
use crate::support::{finish, holds};

fn patch(world: &World, selection: &Selection) -> Vec<u8> {
    world.files.diff(selection).unwrap().flat_map(|file| file.patch).collect()
}

/// Git knows no folders, and of a mode only whether the owner may run the file.
fn as_git_sees(folder: &Path) -> Vec<(String, String, bool)> {
    let files = snapshot(folder).into_iter().filter(|(_, seen)| seen.modified.is_some());
    files.map(|(path, seen)| (path, seen.content, seen.mode & 0o100 != 0)).collect()
}

/// Runs `calls`, and checks that their diff leads from the root before them to the root after, and back.
fn check_with_git(world: &World, calls: impl FnOnce()) {
    let scratch = &world.scratch;
    let copy = scratch.path("../copy");
    let _ = std::fs::remove_dir_all(&copy);
    succeed(Command::new("cp").arg("-a").arg(&scratch.root).arg(&copy));
    // Git cannot put a file where it finds a tree of empty folders.
    succeed(Command::new("find").arg(&copy).args(["-mindepth", "1", "-type", "d", "-empty", "-delete"]));
    let (before, since) = (as_git_sees(&copy), Selection::since(std::time::SystemTime::now()));
    calls();
    let patch = patch(world, &since);
    scratch.put("../patch", &patch);
    let apply = |flags: &[&str]| {
        let mut git = Command::new("git");
        let applied =
            finish(git.args(["apply", "--allow-empty", "../patch"]).args(flags).current_dir(&copy), "");
        assert_eq!(applied.code, 0, "{applied:?}\n{}", String::from_utf8_lossy(&patch));
        as_git_sees(&copy)
    };
    assert_eq!(apply(&[]), as_git_sees(&scratch.root), "{}", String::from_utf8_lossy(&patch));
    // In reverse, git makes a deleted link or program as a plain file.
    let contents = |files: Vec<(String, String, bool)>| -> Vec<_> {
        files.into_iter().map(|(path, content, _)| (path, content.replace("-> ", ""))).collect()
    };
    assert_eq!(contents(apply(&["--reverse"])), contents(before));
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff_of_awkward_names_and_contents() {
    let world = World::new();
    let names = [
        "plain",
        "with space",
        "tab\there",
        "new\nline",
        "quo\"te\\",
        "ü/日本",
        "\x1b[31m",
        "-dash",
        "trailing ",
    ];
    let contents: [&[u8]; 8] = [
        b"",
        b"no end",
        b"one\ntwo\n",
        b"one\r\ntwo\r\n",
        b"lone\rreturn\n",
        b"caf\xe9\n",
        b"\0binary\xff",
        b"--- a\n+++ b\n@@ -1 +1 @@\n",
    ];
    // The tools take only some of these names for new files.
    for (index, name) in names.iter().enumerate() {
        world.scratch.put(name, contents[index % contents.len()]);
    }
    let probe = world.probe();
    for shift in 1..contents.len() {
        check_with_git(&world, || {
            for (index, name) in names.iter().enumerate() {
                world.files.write("staged", contents[(index + shift) % contents.len()]).unwrap();
                assert_eq!(probe.one(json!(["rename-at", 0, "staged", 0, name])), "ok");
            }
        });
    }
    check_with_git(&world, || {
        names.iter().for_each(|name| _ = probe.one(json!(["rename-at", 0, name, 0, format!("{name} 2")])))
    });
    check_with_git(&world, || {
        names.iter().for_each(|name| _ = probe.one(json!(["unlink-file-at", 0, format!("{name} 2")])))
    });
    check_with_git(&world, || _ = world.undo(Selection::since_entry(&world.log()[names.len() - 1].id)));
}

#[test]
#[ignore = "needs git"]
fn git_applies_the_diff_of_random_calls() {
    for seed in 0..8 {
        let (world, mut random) = (World::new(), Rng::with_seed(seed));
        random::seed_root(&world.scratch);
        let probe = world.probe();
        for count in [1, 2, 3, 5, 8, 13, 21] {
            check_with_git(&world, || {
                (0..count).for_each(|_| _ = random::call(&world, &probe, &mut random, &world.snapshot()))
            });
        }
    }
}

#[test]
fn a_diff_has_hunks_with_context_and_outlasts_later_changes() {
    let world = World::new();
    world.scratch.put("list", (1..=20).map(|number| format!("{number}\n")).collect::<String>());
    world.files.edit("list", "\n5\n", "\nfive\n").unwrap();
    let edit = Selection::entry(world.newest().unwrap());
    world.files.append("list", "21").unwrap();
    let head = "diff --git a/list b/list\n--- a/list\n+++ b/list\n";
    let appended = format!("{head}@@ -18,3 +18,4 @@\n 18\n 19\n 20\n+21\n\\ No newline at end of file\n");
    assert_eq!(String::from_utf8(patch(&world, &Selection::new())).unwrap(), appended);

    world.scratch.put("list", "a person's");
    let edited = format!("{head}@@ -2,7 +2,7 @@\n 2\n 3\n 4\n-5\n+five\n 6\n 7\n 8\n");
    assert_eq!(String::from_utf8(patch(&world, &edit)).unwrap(), edited);
}

#[test]
#[ignore = "needs git"]
fn a_patch_that_lacks_content_says_so_and_does_not_apply() {
    let world = World::new();
    world.scratch.put("large", vec![b'x'; 17 << 20]);
    world.files.append("large", "more").unwrap();
    world.files.write("small", "text").unwrap();
    let diff = world.scratch.binary(&[]).run(&["diff", "--since", "1h"]);
    holds(&diff.stderr, "the patch lacks the content of \"large\"");
    world.undo(Selection::since(std::time::UNIX_EPOCH));
    let applied = finish(Command::new("git").arg("apply").current_dir(&world.scratch.root), &diff.stdout);
    assert!(applied.code != 0 && !world.scratch.has("small"), "{applied:?}");
}
