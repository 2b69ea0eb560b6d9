//! What becomes of a call that was killed, once a person has gone on working.

use std::os::unix::fs::MetadataExt;

use rootbound::{HistoryError, Selection, Status};
use serde_json::json;

use crate::support::world::{World, assert_same};
use crate::support::{Agent, BINARY, contents, holds, open};

const FILES: usize = 40;

fn planted() -> World {
    let world = World::new();
    (0..FILES).for_each(|number| _ = world.scratch.put(&format!("{}/{number:02}", number / 10), "old"));
    world
}

/// Replaces a word in every file, and is killed before the system call that `injection` names.
fn kill(world: &World, injection: &str, flags: &[&str]) {
    let mut traced = world.scratch.program("strace");
    traced.args(["-f", "-o", "/dev/null", "-e", &format!("inject={injection}:signal=KILL")]).arg(BINARY);
    let replace = json!({"pattern": "old", "replacement": "new"}).to_string();
    let output =
        traced.args(["call", "replace_text", &replace, "--root", "root"]).args(flags).output().unwrap();
    assert_eq!(output.status.code(), None, "{output:?}");
}

fn count(world: &World, text: &str) -> usize {
    contents(&world.scratch.root)
        .iter()
        .filter(|(path, own)| !path.contains("rootbound") && *own == text)
        .count()
}

#[test]
#[ignore = "needs strace"]
fn without_a_history_it_is_all_or_none_after_the_next_start_or_write() {
    for (injection, is_made) in
        [("renameat2:when=1", false), ("renameat2:when=17", false), ("unlinkat:when=9", true)]
    {
        for starts_anew in [true, false] {
            let world = planted();
            let (before, running) = (world.snapshot(), world.scratch.sandbox());
            kill(&world, injection, &["--no-history"]);
            assert!(world.snapshot().len() > before.len() + 9);
            if starts_anew {
                world.scratch.sandbox();
            } else {
                running.delete_file("missing").unwrap_err();
            }
            assert_eq!(
                (count(&world, "new"), world.snapshot().len()),
                (if is_made { FILES } else { 0 }, before.len())
            );
            assert!(is_made || world.snapshot() == before);
        }
    }
}

#[test]
#[ignore = "needs strace"]
fn what_was_fully_made_stands_and_can_be_undone() {
    let world = planted();
    let before = world.snapshot();
    // The first write to the history comes after the last rename.
    kill(&world, "fdatasync:when=1", &[]);
    assert_eq!(count(&world, "new"), FILES);
    world.scratch.put("0/00", "new, and edited");

    world.files.write("unrelated", "").unwrap();
    assert_eq!((count(&world, "new"), world.snapshot().len()), (FILES - 1, before.len() + 1));
    let killed = world.log().remove(1);
    assert_eq!((killed.status, killed.changes.len()), (Status::CutShort, FILES));
    assert!(
        matches!(world.refused(Selection::entry(&killed.id)), HistoryError::Conflict(conflicts) if conflicts.len() == 1)
    );
    world.undo(Selection::entry(killed.id).path("/[1-3]/"));
    assert_eq!((count(&world, "old"), world.scratch.text("0/00")), (30, "new, and edited".into()));
}

#[test]
#[ignore = "needs strace"]
fn a_take_back_spares_a_later_save_is_reported_and_can_be_undone() {
    let world = planted();
    world.files.write("earlier", "").unwrap();
    kill(&world, "renameat2:when=17", &[]);
    world.scratch.put("0/03", "by a person");

    let report = world.files.ok("write_file", json!({"path": "unrelated", "content": ""}));
    holds(
        &report,
        "\"replace_text\" was killed half way, and has been taken back, except where someone has changed",
    );
    assert_eq!((count(&world, "old"), world.scratch.text("0/03")), (FILES - 1, "by a person".into()));
    assert!(contents(&world.scratch.root).keys().all(|path| !path.contains("rootbound")));
    let recovery = world.log().remove(1);
    holds(&report, &recovery.id);
    world.undo(Selection::entry(recovery.id));
    assert_eq!(count(&world, "new"), 15);
}

#[test]
#[ignore = "needs strace"]
fn a_bare_undo_after_a_kill_does_not_take_the_call_before() {
    let world = planted();
    world.files.write("earlier", "").unwrap();
    let before = world.snapshot();
    kill(&world, "renameat2:when=17", &[]);
    let undone = world.scratch.binary(&[]).run(&["undo"]);
    holds(&undone.stderr, "was killed half way, and has been taken back");
    assert_same(&world.snapshot(), &before, "after the undo");
    world.undo(Selection::since(std::time::UNIX_EPOCH));
    assert_eq!((count(&world, "old"), world.scratch.has("earlier")), (FILES, false));
}

#[test]
#[ignore = "needs strace"]
fn a_journal_that_came_with_the_tree_is_not_obeyed() {
    let world = planted();
    kill(&world, "renameat2:when=17", &["--no-history"]);
    let journal = contents(&world.scratch.root).into_keys().find(|path| path.ends_with("-journal")).unwrap();
    let inode = world.scratch.path(&journal).metadata().unwrap().ino();
    std::fs::copy(world.scratch.path(&journal), world.scratch.path("../copy")).unwrap();
    std::fs::rename(world.scratch.path("../copy"), world.scratch.path(&journal)).unwrap();
    assert_ne!(world.scratch.path(&journal).metadata().unwrap().ino(), inode);
    open(world.scratch.grant());
    assert_eq!((count(&world, "new"), world.scratch.has(&journal)), (16, false));
}

#[test]
#[ignore = "needs strace"]
fn a_journal_with_a_guessed_inode_or_in_a_bad_state_is_cleared_away() {
    let world = planted();
    kill(&world, "renameat2:when=1", &["--no-history"]);
    let name = contents(&world.scratch.root).into_keys().find(|path| path.ends_with("-journal")).unwrap();
    let mut start: serde_json::Value =
        serde_json::from_str(world.scratch.text(&name).lines().next().unwrap()).unwrap();
    open(world.scratch.grant());
    let before = world.snapshot();

    let place = |path| json!({"root": 0, "path": path});
    let old = json!({"kind": "file", "size": 0, "modified": {"seconds": 0, "nanoseconds": 0}, "inode": 0, "mode": 0, "tree": 0});
    let swap =
        json!({"place": place("shown"), "old": old, "how": {"Exchange": place("0/00")}, "reverts": []});
    let swaps = json!({"Swaps": {"is_whole": false, "swaps": [swap]}});
    for line in [json!({"Discard": [place("0")]}), swaps, json!({"Blob": u64::MAX - 29})] {
        let inode = world.scratch.put(&name, "").path(&name).metadata().unwrap().ino();
        start["Start"]["identity"]["inode"] = inode.into();
        start["Start"]["identity"]["born"]["secs_since_epoch"] = 1.into();
        world.scratch.put(&name, format!("{start}\n{line}\n"));
        open(world.scratch.grant());
        assert_same(&world.snapshot(), &before, &line.to_string());
    }
    world.scratch.folder(&name);
    world.files.write("new", "").unwrap();
    assert!(!world.scratch.has(&name));
}

#[test]
#[ignore = "needs strace"]
fn a_folder_that_is_gone_does_not_make_half_a_call_look_whole() {
    let world = planted();
    kill(&world, "renameat2:when=17", &["--no-history"]);
    std::fs::remove_dir_all(world.scratch.path("3")).unwrap();
    // The original of a file whose mode alone has been changed is not given up.
    world.scratch.chmod("0/00", 0o700);
    holds(&world.files.ok("make_dir", json!({"path": "unrelated"})), "was killed half way");
    assert_eq!((count(&world, "old"), count(&world, "new")), (29, 1));
    let (kept, text) =
        contents(&world.scratch.root).into_iter().find(|(path, _)| path.contains("-kept-")).unwrap();
    assert_eq!(text, "old");
    holds(world.files.delete_tree("0").unwrap_err().message(), &kept);
}

#[test]
#[ignore = "needs strace"]
fn an_outer_root_does_not_delete_what_a_killed_call_has_set_aside() {
    let world = planted();
    kill(&world, "renameat2:when=17", &["--no-history"]);
    let outer = crate::support::Scratch::new();
    std::fs::rename(&world.scratch.root, outer.path("inner")).unwrap();
    holds(
        outer.sandbox().delete_tree("inner").unwrap_err().message(),
        "an interrupted call has kept old content",
    );
}
