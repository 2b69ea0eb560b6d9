//! Histories that released versions wrote. They are never made again: each later version must open them.

use std::path::Path;

use rootbound::Selection;
use sha2::{Digest, Sha256};

use crate::support::world::{World, described};
use crate::support::{BINARY, holds, open, state};

/// The root as the calls in a fixture left it, with that history where its release had it.
fn with_fixture(format: u8) -> World {
    let mut world = World::new();
    let scratch = &world.scratch;
    for (path, text) in
        [("notes.md", "one\n2\n"), ("large", "short\n"), ("final/a", "draft\n"), ("log", "start\nmore\n")]
    {
        scratch.put(path, text).chmod(path, 0o644);
    }
    scratch.chmod("final", 0o755);
    let by_path = format!(
        "root_{:.32}.rootbound-history",
        format!("{:x}", Sha256::digest(scratch.root.to_str().unwrap()))
    );
    let store = if format == 1 { world.store().with_file_name(by_path) } else { world.store() };
    rootbound::internal::make_history_folder(&store).unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/history/format-{format}"));
    for file in fixture.read_dir().unwrap().map(Result::unwrap) {
        let copy = store.join(file.file_name());
        std::fs::copy(file.path(), &copy).unwrap();
        scratch.chmod(copy.to_str().unwrap(), 0o600);
    }
    world.files = open(rootbound::internal::as_trial(world.grant()));
    world
}

#[test]
fn each_format_is_listed_compared_and_undone() {
    [1, 2].map(with_fixture).into_iter().for_each(check);
}

#[test]
fn a_history_of_format_1_adopts_the_folder_at_its_path() {
    let world = with_fixture(1);
    holds(&world.scratch.run(&["history"]).stdout, "root_");
    world.scratch.binary(&[]).run(&["log"]);
    std::fs::rename(&world.scratch.root, world.scratch.path("../renamed")).unwrap();
    world.scratch.folder("../root");
    let count = |dir| world.scratch.run(&["log", dir, "--json"]).stdout.lines().count();
    assert_eq!([count("root"), count("renamed")], [0, 9]);
}

#[test]
#[ignore = "needs strace"]
fn a_kill_at_any_point_of_the_migration_loses_nothing() {
    let mut kills = 0;
    for call in ["rename", "pwrite64", "fsync", "fdatasync", "ftruncate", "unlink"] {
        for number in 1.. {
            let world = with_fixture(1);
            let mut traced = world.scratch.program("strace");
            traced.args([
                "-f",
                "-o",
                "/dev/null",
                "-e",
                &format!("inject=/^{call}:signal=KILL:when={number}"),
            ]);
            let status = traced.args([BINARY, "log", "root"]).output().unwrap().status;
            check(world);
            if status.success() {
                break;
            }
            assert_eq!(status.code(), None);
            kills += 1;
        }
    }
    assert!(kills > 20, "{kills}");
}

fn check(mut world: World) {
    world.files = open(world.grant());
    let log = world.log();
    let listed: Vec<_> =
        log.iter().rev().map(|entry| format!("{}: {}", entry.tool, described(entry))).collect();
    let expected = [
        "edit_file: modified notes.md",
        "delete_file: removed run.sh",
        "write_file: modified large",
        "delete_file: removed link",
        "remove_dir: removed empty/",
        "move_file: moved drafts/ to final/",
        "write_file: appended log",
        "write_file: created new/, created new/file",
        "undo: removed new/file, removed new/",
    ];
    assert_eq!(listed, expected);
    assert!(log[1].is_undone && log.iter().all(|entry| entry.is_restorable));

    let everything = Selection::since(std::time::UNIX_EPOCH);
    let patch: Vec<_> = world.files.diff(&everything).unwrap().flat_map(|file| file.patch).collect();
    holds(&String::from_utf8(patch).unwrap(), " one\n-two\n+2\n");

    world.undo(everything);
    let scratch = &world.scratch;
    let paths: Vec<_> = state(&scratch.root).into_keys().collect();
    assert_eq!(paths, ["drafts", "drafts/a", "empty", "large", "link", "log", "notes.md", "run.sh"]);
    assert_eq!(scratch.text("large"), "0123456789abcde\n".repeat(9000));
    assert_eq!(
        [scratch.text("link"), scratch.text("log"), scratch.text("run.sh")],
        ["one\ntwo\n", "start\n", "#!/bin/sh\n"]
    );
    assert_eq!((scratch.mode("run.sh"), scratch.mode("empty")), (0o750, 0o700));
}
