//! Which entries a log or an undo takes.

use std::time::SystemTime;

use rootbound::{HistoryError, Selection, UndoOptions};

use crate::support::world::{World, described, log};
use crate::support::{holds, open};

#[test]
fn undo_again_goes_further_back() {
    let world = World::new();
    for text in ["one", "two", "three"] {
        world.files.write("file", text).unwrap();
    }
    for text in ["two", "one"] {
        world.undo_last();
        assert_eq!(world.scratch.text("file"), text);
    }
    let marks: Vec<_> = world.log().into_iter().map(|entry| (entry.undoes.len(), entry.is_undone)).collect();
    assert_eq!(marks, [(1, false), (1, false), (0, true), (0, true), (0, false)]);
    holds(&world.refused(Selection::entry(&world.log()[2].id)).to_string(), "has been undone already");
    world.undo_last();
    assert!(!world.scratch.has("file"));
    assert!(matches!(world.refused(Selection::new()), HistoryError::NothingSelected(_)));
    holds(&world.refused(Selection::entry("kkkkkkkk")).to_string(), "no entry \"kkkkkkkk\"");
}

#[test]
fn a_time_and_patterns_narrow_it() {
    let world = World::new();
    world.files.write("early.md", "").unwrap();
    let since = Selection::since(SystemTime::now());
    for path in ["a.md", "b.txt", "docs/c.md"] {
        world.files.write(path, "").unwrap();
    }
    let listed = log(&world.files, &since.clone().path("*.md"));
    assert_eq!(listed.iter().map(described).collect::<Vec<_>>(), ["created docs/c.md", "created a.md"]);
    world.undo(since.clone().path("*.md"));
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["b.txt", "docs", "early.md"]);
    world.undo(since);
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["early.md"]);
    assert!(matches!(world.refused(Selection::new().path("*[")), HistoryError::Usage(_)));
}

#[test]
fn one_file_comes_back_with_its_folders() {
    let world = World::new();
    world.scratch.put("tree/wanted", "text").put("tree/other", "").chmod("tree", 0o700);
    world.files.delete_file("tree/wanted").unwrap();
    let first = world.newest().unwrap();
    world.files.delete_file("tree/other").unwrap();
    world.files.remove_dir("tree").unwrap();
    world.undo(Selection::since_entry(first).path("tree/wanted"));
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["tree", "tree/wanted"]);
    assert_eq!(world.scratch.mode("tree"), 0o700);
}

#[test]
fn a_dry_run_tells_what_the_undo_then_does() {
    let world = World::new();
    world.files.write("folder/file", "text").unwrap();
    let before = world.snapshot();
    let foretold = world.files.undo(&Selection::new(), UndoOptions::new().dry_run(true)).unwrap();
    assert_eq!((world.snapshot(), world.log().len(), foretold.id), (before, 1, None));
    assert_eq!(foretold.changes.len(), 2);
    assert_eq!(foretold.changes, world.undo_last().changes);
}

#[test]
fn tenants_who_share_a_root_select_only_their_own_calls() {
    let world = World::new();
    let [acme, other] = ["acme", "other"].map(|tenant| open(world.grant().tenant(tenant)));
    acme.write("acme", "").unwrap();
    other.write("other", "").unwrap();
    assert_eq!(log(&acme, &Selection::new()).iter().map(described).collect::<Vec<_>>(), ["created acme"]);
    acme.undo(&Selection::since(std::time::UNIX_EPOCH), UndoOptions::new()).unwrap();
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["other"]);
    assert_eq!(world.log().len(), 3);
}

#[test]
fn the_log_counts_lines() {
    let world = World::new();
    world.files.write("file", "one\ntwo\nthree").unwrap();
    world.files.edit("file", "two", "2\nand 2").unwrap();
    world.files.append("file", "\nfour\n").unwrap();
    world.files.delete_file("file").unwrap();
    world.files.write("binary", "\0").unwrap();
    let lines =
        |entry: &rootbound::HistoryEntry| entry.changes[0].lines.map(|lines| (lines.added, lines.removed));
    let counted: Vec<_> = world.log().iter().rev().map(lines).collect();
    assert_eq!(counted, [Some((3, 0)), Some((2, 1)), Some((2, 0)), Some((0, 5)), None]);
}
