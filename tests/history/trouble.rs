//! A missing, damaged or newer history loses nothing, and never makes an undo do half its work.

use rootbound::{HistoryError, Selection};
use serde_json::json;

use crate::support::holds;
use crate::support::world::{World, assert_same};

const LARGE: usize = 200_000;

/// Two deletions of large files, by a process that has ended.
fn with_entries() -> World {
    let world = World::new();
    for name in ["a", "b"] {
        world.scratch.put(name, name.repeat(LARGE)).binary(&[]).ok("delete_file", json!({"path": name}));
    }
    world
}

fn everything() -> Selection {
    Selection::since(std::time::UNIX_EPOCH)
}

fn kept_files(world: &World) -> Vec<std::path::PathBuf> {
    let paths = world.store().read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.file_name().unwrap().len() == 64).collect()
}

#[test]
fn a_damaged_or_newer_history_is_named_and_left_alone() {
    type Harm = (fn(&mut Vec<u8>), &'static str);
    let harms: [Harm; 3] = [
        (|bytes| bytes.fill(7), "is damaged"),
        (|bytes| bytes.truncate(5000), "is damaged"),
        // SQLite's header has the user's version here.
        (|bytes| bytes[63] = 3, "has format 3, and this Rootbound knows only up to 2"),
    ];
    for (harm, expected) in harms {
        let world = with_entries();
        let database = world.store().join("history.sqlite");
        let mut bytes = std::fs::read(&database).unwrap();
        harm(&mut bytes);
        std::fs::write(&database, &bytes).unwrap();

        let binary = world.scratch.binary(&[]);
        let written = binary.call("write_file", &json!({"path": "new", "content": "kept"}));
        assert_eq!((written.code, world.scratch.text("new")), (0, "kept".into()));
        holds(&written.stderr, expected);
        holds(&written.stdout, "not recorded");
        for command in ["log", "diff", "undo"] {
            let finished = binary.run(&[command]);
            assert_eq!(finished.code, 1);
            holds(&finished.stderr, expected);
        }
        holds(&binary.run(&["check"]).stdout, expected);
        holds(world.files.write("new", "refused").unwrap_err().message(), "since it could not be undone");
        assert_eq!((world.snapshot().len(), world.scratch.text("new")), (1, "kept".into()));
        assert!(std::fs::read(&database).unwrap() == bytes && kept_files(&world).len() == 2);
    }
}

#[test]
fn a_changed_byte_in_a_record_or_a_copy_stops_the_whole_undo() {
    for harm in 0..3 {
        let world = with_entries();
        let (copy, database) = (kept_files(&world).remove(0), world.store().join("history.sqlite"));
        let expected = match harm {
            0 => std::fs::write(copy, "c".repeat(LARGE)).map(|()| "is damaged"),
            1 => std::fs::remove_file(copy).map(|()| "does not have its content"),
            _ => {
                let statement = "UPDATE steps SET json = replace(json, '\"path\":\"a\"', '\"path\":\"c\"')";
                rusqlite::Connection::open(database).unwrap().execute(statement, ()).unwrap();
                Ok("does not match its checksum")
            }
        };
        holds(&world.refused(everything()).to_string(), expected.unwrap());
    }
}

#[test]
fn a_deleted_history_is_made_again_and_one_that_cannot_be_stops_an_overwrite() {
    let world = World::new();
    world.files.write("file", "one").unwrap();
    std::fs::remove_dir_all(world.store().parent().unwrap()).unwrap();
    assert!(matches!(world.refused(Selection::new()), HistoryError::NothingSelected(_)));
    world.files.write("file", "two").unwrap();
    world.undo_last();
    assert_eq!(world.scratch.text("file"), "one");

    let blocked = world.scratch.put("../a-file", "").binary(&["--history", "a-file/history"]);
    let written = blocked.call("write_file", &json!({"path": "file", "content": "three"}));
    assert_eq!((written.code, world.scratch.text("file")), (1, "one".into()));
    holds(&written.stderr, "a change was refused, because the history in");
    holds(&written.stderr, "keep it elsewhere with --history, or do without with --no-history");
}

#[test]
fn equal_content_is_kept_once_and_a_rename_or_append_keeps_none() {
    let world = World::new();
    for name in ["a", "b", "log"] {
        world.scratch.put(name, "x".repeat(2 * LARGE));
    }
    let before = world.snapshot();
    world.files.append("log", "more").unwrap();
    world.files.move_file("log", "log.1").unwrap();
    assert!(
        kept_files(&world).is_empty()
            && world.store().join("history.sqlite-wal").metadata().unwrap().len() < LARGE as u64
    );
    world.files.delete_file("a").unwrap();
    world.files.delete_file("b").unwrap();
    assert_eq!(kept_files(&world).len(), 1);
    world.undo(everything());
    assert_same(&world.snapshot(), &before, "after the undo");
}

#[test]
fn after_a_change_went_unrecorded_a_bare_undo_does_not_take_the_one_before() {
    let world = with_entries();
    world.files.write("good", "").unwrap();
    let database = rusqlite::Connection::open(world.store().join("history.sqlite")).unwrap();
    let damage = |sign| {
        format!(
            "UPDATE entries SET crc32 = crc32 {sign} 1 WHERE sequence = (SELECT max(sequence) FROM entries)"
        )
    };
    database.execute(&damage('+'), ()).unwrap();
    holds(&world.files.write("unrecorded", "").unwrap().unwrap(), "not recorded");
    holds(&world.scratch.binary(&[]).run(&["check"]).stdout, "is damaged");
    database.execute(&damage('-'), ()).unwrap();
    holds(&world.refused(Selection::new()).to_string(), "the latest change could not be recorded");
}
