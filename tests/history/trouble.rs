//! A full, missing, damaged or newer history loses no write, and never makes an undo do half its work.

use std::time::Duration;

use rootbound::{Code, HistoryError, Selection};
use serde_json::json;

use crate::support::world::{World, assert_same, history};
use crate::support::{holds, open};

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

/// Moves every entry's time back, as the format allows anyone to.
fn age(world: &World, by: Duration) {
    let database = rusqlite::Connection::open(world.store().join("history.sqlite")).unwrap();
    database
        .execute(
            "UPDATE entries SET json = json_set(json, '$.time', json ->> 'time' - ?)",
            [by.as_micros() as i64],
        )
        .unwrap();
    let mut query = database.prepare("SELECT json FROM entries").unwrap();
    for json in
        query.query_map((), |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap).collect::<Vec<_>>()
    {
        database
            .execute("UPDATE entries SET crc32 = ? WHERE json = ?", (crc32fast::hash(json.as_bytes()), &json))
            .unwrap();
    }
}

#[test]
fn a_damaged_or_newer_history_is_named_and_left_alone() {
    type Harm = (fn(&mut Vec<u8>), &'static str);
    let harms: [Harm; 3] = [
        (|bytes| bytes.fill(7), "is damaged"),
        (|bytes| bytes.truncate(5000), "is damaged"),
        // SQLite's header has the user's version here.
        (|bytes| bytes[63] = 2, "has format 2, and this Rootbound knows only up to 1"),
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
        for command in ["log", "diff", "undo"] {
            let finished = binary.run(&[command]);
            assert_eq!(finished.code, 1);
            holds(&finished.stderr, expected);
        }
        holds(&binary.run(&["check"]).stdout, expected);
        let strict = open(world.scratch.grant().history(history(&world.scratch).required(true)));
        holds(strict.write("new", "refused").unwrap_err().message(), "since it could not be undone");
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
fn a_history_that_is_deleted_or_cannot_be_made_stops_no_write() {
    let world = World::new();
    world.files.write("file", "one").unwrap();
    std::fs::remove_dir_all(world.store().parent().unwrap()).unwrap();
    assert!(matches!(world.refused(Selection::new()), HistoryError::NothingSelected(_)));
    world.files.write("file", "two").unwrap();
    world.undo_last();
    assert_eq!(world.scratch.text("file"), "one");

    let blocked = world.scratch.put("../a-file", "").binary(&["--history", "a-file/history"]);
    let written = blocked.call("write_file", &json!({"path": "file", "content": "three"}));
    assert_eq!((written.code, world.scratch.text("file")), (0, "three".into()));
    holds(&written.stderr, "a change cannot be undone, because the history in");
}

#[test]
fn writing_a_lot_does_not_flush_the_last_day() {
    let world = World::with(|history| history.max_size(500_000));
    for name in ["a", "b", "c"] {
        world.scratch.put(name, name.repeat(LARGE));
        world.files.delete_file(name).unwrap();
    }
    let log = world.log();
    assert_eq!(log.iter().map(|entry| entry.is_restorable).collect::<Vec<_>>(), [false, true, true]);
    holds(&world.scratch.binary(&[]).run(&["log"]).stdout, "[cannot be undone: content not kept]");
    holds(&world.refused(everything()).to_string(), "\"c\" cannot be restored");

    let strict =
        open(world.scratch.grant().history(history(&world.scratch).max_size(500_000).required(true)));
    world.scratch.put("d", "d".repeat(LARGE));
    let refusal = strict.delete_file("d").unwrap_err();
    assert_eq!((refusal.code(), world.scratch.has("d"), world.log().len()), (Code::Limit, true, 3));
    holds(refusal.message(), "history.maxSize");
    world.undo(Selection::entry(&log[2].id));
    assert_eq!(world.scratch.text("a"), "a".repeat(LARGE));
}

#[test]
fn old_entries_go_by_age_and_then_by_size() {
    for (days, max_size, entries, copies) in [(15, 1 << 30, 1, 1), (13, 1 << 30, 3, 3), (2, 500_000, 2, 2)] {
        let world = with_entries();
        age(&world, Duration::from_hours(24 * days));
        world.scratch.put("c", "c".repeat(LARGE));
        open(world.scratch.grant().history(history(&world.scratch).max_size(max_size)))
            .delete_file("c")
            .unwrap();
        assert_eq!((world.log().len(), kept_files(&world).len()), (entries, copies), "after {days} days");
        let warnings = world.undo(everything()).warnings.concat();
        assert_eq!(
            (world.snapshot().len(), warnings.contains("no longer in the history")),
            (entries, entries < 3)
        );
    }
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
    database
        .execute("UPDATE entries SET crc32 = 0 WHERE sequence = (SELECT min(sequence) FROM entries)", ())
        .unwrap();
    world.files.write("unrecorded", "").unwrap();
    holds(&world.refused(Selection::new()).to_string(), "the latest change could not be recorded");
    holds(&world.scratch.binary(&[]).run(&["check"]).stdout, "is damaged");
}
