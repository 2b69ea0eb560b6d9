//! What is reported as done can be undone, however little room there is.

use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use fastrand::Rng;
use rootbound::{Code, History, Selection, UndoOptions, internal};
use serde_json::json;

use super::random;
use crate::support::mounts::{Mounted, succeed};
use crate::support::world::{World, assert_same};
use crate::support::{Agent, holds, open};

const LARGE: usize = 20 << 20;

fn noise(random: &mut Rng, length: usize) -> String {
    (0..length).map(|index| if index % 64 == 63 { '\n' } else { random.alphanumeric() }).collect()
}

fn size(world: &World) -> u64 {
    internal::measure_history(&world.store()).unwrap().unwrap().bytes
}

#[test]
fn versions_of_a_file_share_their_room() {
    let world = World::new();
    let mut random = Rng::with_seed(1);
    let mut text = noise(&mut random, 1_000_000);
    let before = (world.scratch.put("file", &text), world.snapshot()).1;
    for edit in 0..50 {
        text.insert_str(random.usize(..text.len()), &format!("edit {edit}"));
        world.files.write("file", &text).unwrap();
    }
    assert!(size(&world) < 1_000_000 + 50 * 25_000, "{}", size(&world));
    world.undo(Selection::since(std::time::UNIX_EPOCH));
    assert_same(&world.snapshot(), &before, "after the undo");
}

#[test]
fn a_large_file_goes_and_comes_back_without_a_copy() {
    let world = World::new();
    let found =
        |path: &str| world.scratch.path(path).metadata().map(|found| (found.ino(), found.nlink())).unwrap();
    world
        .scratch
        .put("tree/large", vec![1; LARGE])
        .put("tree/shared", vec![2; LARGE])
        .put("tree/source", "code");
    std::fs::hard_link(world.scratch.path("tree/shared"), world.scratch.path("../other name")).unwrap();
    let (before, large) = (world.snapshot(), found("tree/large"));
    world.files.delete_tree("tree").unwrap();
    world.scratch.put("../other name", "changed through its other name");
    for _ in 0..2 {
        let undone = world.undo_last();
        assert_eq!(found("tree/large"), large);
        assert_same(&world.snapshot(), &before, "after the undo");
        world.redo(undone);
    }
}

#[test]
fn at_its_cap_only_new_files_are_made_and_say_that_they_are_not_recorded() {
    let world = World::with(|history| history.max_size(500_000));
    let mut random = Rng::with_seed(1);
    for name in ["a", "b", "c"] {
        world.scratch.put(name, noise(&mut random, 200_000));
    }
    let before = world.snapshot();
    world.files.delete_file("a").unwrap();
    world.files.delete_file("b").unwrap();
    let patch = |dry_run| json!({"patch": "*** Delete File: c\n", "dry_run": dry_run});
    for refusal in [true, false].map(|dry_run| world.files.fails(Code::Limit, "apply_patch", patch(dry_run)))
    {
        for part in ["history.maxSize", "rootbound history forget", "--history", "--no-history"] {
            holds(&refusal, part);
        }
    }
    assert_eq!((world.scratch.path("c").metadata().unwrap().nlink(), world.log().len()), (1, 2));
    assert!(size(&world) <= 500_000);

    let tiny = open(world.scratch.grant().history(History::new(world.store().parent().unwrap()).max_size(1)));
    holds(&tiny.ok("make_dir", json!({"path": "new"})), "not recorded");
    holds(&world.refused(Selection::new()).to_string(), "the latest change could not be recorded");
    std::fs::remove_dir(world.scratch.path("new")).unwrap();
    world.undo(Selection::since(std::time::UNIX_EPOCH));
    assert_same(&world.snapshot(), &before, "after the undo");
}

#[test]
fn if_it_is_not_required_the_result_says_what_cannot_be_undone() {
    let world = World::with(|history| history.max_size(200_000).required(false));
    world.scratch.put("file", noise(&mut Rng::with_seed(1), 300_000));
    holds(&world.files.ok("delete_file", json!({"path": "file"})), "this change cannot be undone");
    holds(&world.scratch.binary(&[]).run(&["log"]).stdout, "[cannot be undone: content not kept]");
    holds(&world.refused(Selection::new()).to_string(), "\"file\" cannot be restored");
}

/// Two sessions and a person, with a small cap, and a disk that another program fills and frees.
#[test]
#[ignore = "needs root, to mount a small disk"]
fn each_acknowledged_call_can_be_undone_and_each_refused_one_has_no_effect() {
    let (mut undone, mut at_cap, mut without_room, mut unrecorded) = (0, 0, 0, 0);
    for seed in 0..6 {
        let (mut world, mut random) = (World::new(), Rng::with_seed(seed));
        let disk =
            Mounted::by(&["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs"], world.scratch.state_home.path());
        // With odd seeds, the root is on that disk too, so that files are kept by their names.
        if seed % 2 == 1 {
            world.scratch.root = disk.0.join("root");
        }
        random::seed_root(&world.scratch);
        let history = crate::support::world::history(&world.scratch);
        let capped = world.scratch.grant().history(history.max_size(400_000));
        let (mut other, probe) = (open(capped.clone()), crate::support::probe::Probe::new(capped.clone()));
        world.files = open(capped);
        // Each acknowledged call, with the root before it and a copy of the root after it.
        let mut calls = Vec::new();
        for step in 0..200 {
            let before = world.snapshot();
            let path = random::path(&mut random, &before);
            match random.u8(..20) {
                0 => {
                    let mut filler = std::fs::File::create(disk.0.join("filler")).unwrap();
                    while filler.write_all(&[0; 65536]).is_ok() {}
                    filler
                        .set_len(filler.metadata().unwrap().len().saturating_sub(random.u64(..120_000)))
                        .unwrap();
                }
                1 | 2 => std::fs::write(disk.0.join("filler"), "").unwrap(),
                3..6 if !world.scratch.path(&path).is_symlink() => {
                    let length = random.usize(..60_000);
                    _ = std::fs::write(world.scratch.path(&path), noise(&mut random, length));
                }
                _ => {
                    if random.bool() {
                        std::mem::swap(&mut world.files, &mut other);
                    }
                    let newest = world.newest();
                    let said = random::call(&world, &probe, &mut random, &before);
                    let (after, context) = (world.snapshot(), format!("seed {seed}, step {step}: {said}"));
                    at_cap += usize::from(said.contains("is at history.maxSize"));
                    without_room += usize::from(said.contains("has no room on its disk"));
                    if said.contains("could not be undone") {
                        assert_same(&after, &before, &context);
                    }
                    match world.newest().filter(|id| Some(id) != newest.as_ref()) {
                        Some(id) => {
                            succeed(
                                Command::new("cp")
                                    .arg("-a")
                                    .arg(&world.scratch.root)
                                    .arg(world.scratch.top.join(&id)),
                            );
                            calls.push((id, before, context));
                        }
                        None => {
                            let mut old = after.clone();
                            old.retain(|path, _| before.contains_key(path));
                            assert_same(&old, &before, &context);
                            unrecorded += usize::from(old != after);
                        }
                    }
                }
            }
        }
        std::fs::write(disk.0.join("filler"), "").unwrap();
        disk.remount("size=64m");
        for (id, before, context) in calls.iter().rev() {
            // The person's later edits are taken out by hand, so that the undo must be exact.
            succeed(Command::new("find").arg(&world.scratch.root).args(["-mindepth", "1", "-delete"]));
            succeed(
                Command::new("cp")
                    .arg("-a")
                    .arg(world.scratch.top.join(id).join("."))
                    .arg(&world.scratch.root),
            );
            let result = world.files.undo(&Selection::entry(id), UndoOptions::new());
            assert!(result.is_ok(), "{context}: {result:?}");
            assert_same(&world.snapshot(), before, context);
            undone += 1;
        }
    }
    println!(
        "{undone} undone, {at_cap} refused at the cap, {without_room} without room, {unrecorded} unrecorded"
    );
    assert!(undone > 100 && at_cap > 10 && without_room > 10 && unrecorded > 0);
}
