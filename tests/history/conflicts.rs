//! An undo never destroys what a person has changed since.

use rootbound::{HistoryError, Selection, UndoOptions};

use crate::support::world::{World, assert_same, snapshot};
use crate::support::{CANARY, Scratch, holds, open};

fn paths(error: HistoryError) -> Vec<String> {
    let HistoryError::Conflict(conflicts) = error else { panic!("not a conflict: {error}") };
    conflicts.into_iter().map(|conflict| conflict.path).collect()
}

#[test]
fn each_later_change_is_a_conflict_and_force_keeps_what_it_replaces() {
    type Case = (fn(&rootbound::Sandbox) -> Result<(), rootbound::Error>, fn(&Scratch), &'static str);
    let cases: [Case; 6] = [
        (|files| files.write("file", "new").map(drop), |scratch| _ = scratch.put("file", "NEW"), "file"),
        (
            |files| files.write("file", "new").map(drop),
            |scratch| std::fs::remove_file(scratch.path("file")).unwrap(),
            "file",
        ),
        (|files| files.append("file", "!").map(drop), |scratch| _ = scratch.put("file", "old!?"), "file"),
        (
            |files| files.delete_file("file").map(drop),
            |scratch| _ = scratch.put("file/inner", "mine"),
            "file file/inner",
        ),
        (
            |files| files.move_file("file", "moved").map(drop),
            |scratch| _ = scratch.put("file", "mine"),
            "file",
        ),
        (
            |files| files.write("new/a", "new").map(drop),
            |scratch| _ = scratch.put("new/mine", "mine"),
            "new/mine",
        ),
    ];
    for (agent, person, expected) in cases {
        let world = World::new();
        world.scratch.put("file", "old");
        let first = world.snapshot();
        agent(&world.files).unwrap();
        person(&world.scratch);
        let last = world.snapshot();
        assert_eq!(paths(world.refused(Selection::new())).join(" "), expected);

        let forced = world.files.undo(&Selection::new(), UndoOptions::new().force(true)).unwrap();
        assert_same(&world.snapshot(), &first, expected);
        world.redo(forced);
        assert_same(&world.snapshot(), &last, expected);
    }
}

#[test]
fn one_conflict_stops_all_and_an_edit_between_entries_is_one() {
    let world = World::new();
    world.scratch.put("a", "old").put("b", "old").put("c", "old");
    world.files.write("a", "first").unwrap();
    let first = world.newest().unwrap();
    world.scratch.put("a", "a person's");
    for path in ["a", "b", "c"] {
        world.files.write(path, "second").unwrap();
    }
    world.scratch.put("c", "a person's");
    assert_eq!(paths(world.refused(Selection::since_entry(&first))), ["a", "c"]);
    assert_eq!(paths(world.refused(Selection::entry(&first))), ["a"]);
    let diff = world.files.diff(&Selection::since_entry(&first)).unwrap();
    assert_eq!(diff.warnings(), ["someone else changed \"a\" between these calls, and that is included"]);

    world.undo(Selection::new().path("a"));
    assert_eq!(world.scratch.text("a"), "a person's");
}

#[test]
fn an_edit_to_the_start_of_a_large_file_stays_when_an_append_is_undone() {
    let world = World::new();
    let text = "x".repeat(1 << 20);
    world.scratch.put("log", &text);
    world.files.append("log", "end").unwrap();
    world.scratch.put("log", format!("y{}end", &text[1..]));
    std::fs::File::open(world.scratch.path("log")).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    world.undo_last();
    assert!(world.scratch.text("log") == format!("y{}", &text[1..]));
}

#[test]
fn saving_the_same_bytes_again_is_no_conflict() {
    let world = World::new();
    world.scratch.put("file", "old");
    world.files.write("file", "new").unwrap();
    std::fs::remove_file(world.scratch.path("file")).unwrap();
    world.scratch.put("file", "new");
    world.undo_last();
    assert_eq!(world.scratch.text("file"), "old");
}

#[test]
fn a_link_that_the_agent_moved_does_not_lead_an_undo_elsewhere() {
    for target in ["../outside", "other"] {
        let world = World::new();
        let scratch = &world.scratch;
        scratch.put("folder/file", "planted").put("other/file", CANARY).link("link", target);
        scratch.put("../outside/file", CANARY);
        world.files.delete_file("folder/file").unwrap();
        let deletion = Selection::entry(world.newest().unwrap());
        world.files.remove_dir("folder").unwrap();
        world.files.move_file("link", "folder").unwrap();
        let outside = snapshot(&scratch.outside);

        holds(&world.refused(deletion.clone()).to_string(), "\"folder\" is no longer a folder");
        world.files.undo(&deletion, UndoOptions::new().force(true)).unwrap();
        assert_eq!(
            (scratch.text("folder/file"), scratch.text("other/file")),
            ("planted".into(), CANARY.into())
        );
        assert_eq!(snapshot(&scratch.outside), outside);
    }
}

#[test]
fn an_undo_changes_no_file_through_a_hard_link() {
    let world = World::new();
    world.scratch.put("log", "old");
    world.files.append("log", " and new").unwrap();
    std::fs::hard_link(world.scratch.path("log"), world.scratch.path("../outside/backup")).unwrap();
    world.undo_last();
    assert_eq!(
        (world.scratch.text("log"), world.scratch.text("../outside/backup")),
        ("old".into(), "old and new".into())
    );
}

#[test]
fn an_append_is_never_cut_off_at_a_place_that_has_shifted() {
    for start in ["id,v\n".repeat(60_000), "id,v\n".repeat(100_000)] {
        let world = World::new();
        world.files.write("table", &start).unwrap();
        let whole = Selection::since_entry(world.newest().unwrap());
        world.files.append("table", "2,bob\n").unwrap();
        let forced = |selection| world.files.undo(&selection, UndoOptions::new().force(true));

        world.scratch.put("table", format!("title\n{start}2,rob\n"));
        assert_eq!(paths(world.refused(Selection::new())), ["table"]);
        holds(&forced(Selection::new()).unwrap_err().to_string(), "its start has been changed since");
        assert!(!world.files.diff(&Selection::new()).unwrap().next().unwrap().is_complete);
        world.redo(forced(whole).unwrap());

        world.scratch.put("table", format!("{start}2,bob\n3,mine\n"));
        forced(Selection::entry(&world.log()[2].id)).unwrap();
        assert!(world.scratch.text("table") == format!("{start}3,mine\n"));
    }
}

#[test]
fn a_dry_run_foresees_what_the_grant_or_the_history_cannot_do() {
    let world = World::new();
    let dry_run = UndoOptions::new().dry_run(true).force(true);
    world.scratch.put("folder/.env", "");
    world.files.move_file("folder", "moved").unwrap();
    let error = open(world.grant().deny(".env")).undo(&Selection::new(), dry_run).unwrap_err();
    holds(&error.to_string(), "\"folder\" cannot be restored: The grant denies");

    std::fs::remove_dir_all(world.scratch.path("moved")).unwrap();
    holds(
        &world.files.undo(&Selection::new(), dry_run).unwrap().overridden[0].cause,
        "nothing goes back to \"folder\"",
    );

    world.files.make_dir("new").unwrap();
    world.scratch.pipe("new/pipe");
    holds(&world.files.undo(&Selection::new(), dry_run).unwrap_err().to_string(), "it is now a pipe");
}
