//! Histories that released versions wrote. They are never made again: each later version must open them.

use std::path::Path;

use rootbound::Selection;

use crate::support::world::{World, described};
use crate::support::{holds, state};

/// The root as the calls in `format-1` left it, with that history.
fn with_format_1() -> World {
    let world = World::new();
    let scratch = &world.scratch;
    for (path, text) in
        [("notes.md", "one\n2\n"), ("large", "short\n"), ("final/a", "draft\n"), ("log", "start\nmore\n")]
    {
        scratch.put(path, text).chmod(path, 0o644);
    }
    scratch.chmod("final", 0o755);
    rootbound::internal::histories(&world.files)[0].make_folder().unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/history/format-1");
    for file in fixture.read_dir().unwrap().map(Result::unwrap) {
        let copy = world.store().join(file.file_name());
        std::fs::copy(file.path(), &copy).unwrap();
        scratch.chmod(copy.to_str().unwrap(), 0o600);
    }
    world
}

#[test]
fn format_1_is_listed_compared_and_undone() {
    let world = with_format_1();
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
