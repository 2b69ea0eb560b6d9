//! Old entries go, and a wrong clock takes none with it.

use std::time::{Duration, SystemTime};

use rootbound::Selection;
use serde_json::json;

use crate::support::world::{World, history, log};
use crate::support::{holds, open};

const HOUR: i64 = 3_600_000_000;
const DAY: i64 = 24 * HOUR;

/// Three deletions, by processes that have ended.
fn with_entries() -> World {
    let world = World::new();
    for name in ["a", "b", "c"] {
        world.scratch.put(name, name.repeat(200_000)).binary(&[]).ok("delete_file", json!({"path": name}));
    }
    world
}

/// Moves the times of the entries for which `condition` holds back, as if the clock had gone ahead `by` so much.
fn age(world: &World, by: i64, condition: &str) {
    let database = rusqlite::Connection::open(world.store().join("history.sqlite")).unwrap();
    let statement = format!(
        "UPDATE entries SET time = time - ?1, json = json_set(json, '$.time', time - ?1) WHERE {condition}"
    );
    database.execute(&statement, [by]).unwrap();
    database.execute("UPDATE totals SET marked_at = marked_at - ?", [by]).unwrap();
    let mut query = database.prepare("SELECT json FROM entries").unwrap();
    for json in
        query.query_map((), |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap).collect::<Vec<_>>()
    {
        database
            .execute("UPDATE entries SET crc32 = ? WHERE json = ?", (crc32fast::hash(json.as_bytes()), &json))
            .unwrap();
    }
    let _ = std::fs::remove_file(world.store().join("looked"));
}

/// Returns how many entries and kept files are left, after a start in another root.
fn start_after(world: &World, time: i64) -> (usize, usize) {
    age(world, time, "true");
    world.scratch.binary(&["--root", "outside"]).ok("list_dir", json!({}));
    let files = world
        .store()
        .read_dir()
        .into_iter()
        .flatten()
        .filter(|entry| entry.as_ref().unwrap().file_name().len() == 64);
    (world.log().len(), files.count())
}

#[test]
fn an_idle_roots_entries_go_a_day_after_they_are_found_too_old() {
    let world = with_entries();
    let left = [13 * DAY, 387 * DAY, 23 * HOUR, 2 * HOUR].map(|time| start_after(&world, time));
    assert_eq!(left, [(3, 3), (3, 3), (3, 3), (0, 0)]);
    holds(
        &world.scratch.binary(&[]).run(&["log", "--since", "2000-01-01"]).stderr,
        "no longer in the history",
    );
}

#[test]
fn each_goes_by_its_own_keep_and_one_whose_root_is_gone_goes_whole() {
    let world = World::with(|history| history.keep(Duration::from_hours(90 * 24)));
    world.files.write("file", "").unwrap();
    world.scratch.binary(&[]).run(&["undo"]);
    std::fs::remove_dir(&world.scratch.root).unwrap();
    assert_eq!([30 * DAY, 2 * DAY, 60 * DAY, 2 * DAY].map(|time| start_after(&world, time).0), [2, 2, 2, 0]);
    assert!(!world.store().exists());
}

#[test]
fn one_write_with_the_clock_ahead_erases_nothing() {
    let world = with_entries();
    age(&world, 15 * DAY, "true");
    world.scratch.binary(&[]).ok("make_dir", json!({"path": "ahead"}));
    assert_eq!([-15 * DAY, 2 * DAY, 2 * DAY].map(|time| start_after(&world, time).0), [4, 4, 4]);
    world.files.write("now", "").unwrap();
    assert_eq!(log(&world.files, &Selection::since(SystemTime::now() - Duration::from_mins(10))).len(), 1);
}

#[test]
fn one_write_with_the_clock_behind_does_not_end_a_selection() {
    let world = with_entries();
    age(&world, HOUR, &format!("id = '{}'", world.log()[1].id));
    assert_eq!(world.undo(Selection::since(SystemTime::now() - Duration::from_mins(10))).entries.len(), 3);
}

#[test]
fn an_entry_that_was_dated_ahead_begins_no_selection_once_its_time_has_come() {
    let world = with_entries();
    age(&world, 9 * DAY, &format!("id = '{}'", world.log()[1].id));
    assert_eq!(world.undo(Selection::since(SystemTime::now() - Duration::from_mins(10))).entries.len(), 1);
}

#[test]
fn entries_before_the_last_day_make_room() {
    let world = with_entries();
    age(&world, 2 * DAY, "true");
    world.scratch.put("d", "d".repeat(200_000));
    open(world.scratch.grant().history(history(&world.scratch).max_size(550_000))).delete_file("d").unwrap();
    assert_eq!(start_after(&world, 0), (2, 2));
    world.undo(Selection::since(std::time::UNIX_EPOCH));
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["c", "d"]);
}

#[test]
fn a_chunk_stays_until_the_last_version_that_has_it_goes() {
    let world = World::new();
    let text: String = (0..20_000).map(|number| format!("{number}\n")).collect();
    for start in ["one", "two"] {
        world.files.write("file", format!("{start}{text}")).unwrap();
    }
    assert_eq!(start_after(&world, 20 * DAY).0, 2);
    world.files.write("file", format!("three{text}")).unwrap();
    assert_eq!(start_after(&world, 2 * DAY).0, 1);
    world.undo_last();
    assert_eq!(world.scratch.text("file"), format!("two{text}"));
    assert_eq!([20 * DAY, 2 * DAY].map(|time| start_after(&world, time).0), [2, 0]);
    let database = rusqlite::Connection::open(world.store().join("history.sqlite")).unwrap();
    assert_eq!(database.query_row("SELECT count(*) FROM chunk_bytes", (), |row| row.get::<_, u32>(0)), Ok(0));
}
