//! `rootbound log`, `diff` and `undo`, as a person or a script uses them.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use jiff::tz::{TimeZone, offset};
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::support::world::World;
use crate::support::{Scratch, finish, holds};

#[test]
fn a_mistake_is_seen_and_undone_while_the_server_runs() {
    let scratch = Scratch::new();
    let binary = scratch.put("notes.md", "one\ntwo\n").binary(&[]);
    let mut server = binary.command(&["serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut answers) =
        (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()).lines());
    let mut exchange = |method: &str, params: Value| {
        writeln!(stdin, "{}", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
            .unwrap();
        answers.next().unwrap().unwrap()
    };
    exchange(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}),
    );
    holds(&exchange("tools/list", json!({})), "undo_changes");

    for _ in 0..2 {
        exchange("tools/call", json!({"name": "read_file", "arguments": {"path": "notes.md"}}));
        let answer = exchange(
            "tools/call",
            json!({"name": "write_file", "arguments": {"path": "notes.md", "content": "TODO\n"}}),
        );
        let log = binary.run(&["log", "-n", "1"]).stdout;
        let id = &log.split_once(", t\n").unwrap().1[..8];
        holds(&answer, &format!(r#""_meta":{{"rootbound/entry":"{id}"}}"#));
        assert!(log.ends_with("  write_file\n    modified notes.md  +1 -2\n"), "{log}");
        holds(&binary.run(&["diff"]).stdout, "@@ -1,2 +1 @@\n-one\n-two\n+TODO\n");
        assert_eq!(
            binary.run(&["diff", "--stat"]).stdout,
            "modified notes.md  +1 -2\n1 file changed, +1 -2\n"
        );
        assert_eq!(
            binary.run(&["undo", "--dry-run"]).stdout,
            format!("Would undo {id}:\n    modified notes.md\n")
        );
        assert_eq!(scratch.text("notes.md"), "TODO\n");
        holds(
            &binary.run(&["undo"]).stdout,
            &format!("Undid {id}:\n    modified notes.md\nTo redo it, undo "),
        );
        assert_eq!(scratch.text("notes.md"), "one\ntwo\n");
        holds(
            &binary.run(&["log"]).stdout,
            &format!("  undo of {id}\n    modified notes.md  +2 -1\n\nSession "),
        );
        holds(&binary.run(&["log", &id.to_uppercase()]).stdout, "write_file  [undone]");
    }
    server.kill().unwrap();
    server.wait().unwrap();
}

#[test]
fn the_exit_status_tells_conflicts_from_mistakes() {
    let world = World::new();
    let binary = world.scratch.binary(&[]);
    let fails = |arguments: &[&str], code, expected| {
        let finished = binary.run(arguments);
        assert_eq!((finished.code, &*finished.stdout), (code, ""), "{finished:?}");
        holds(&finished.stderr, expected);
    };
    fails(&["log"], 0, "no such changes");
    fails(&["undo"], 1, "there is nothing to undo");
    assert!(!world.store().exists());
    world.files.write("file", "new").unwrap();
    world.scratch.put("file", "mine");
    fails(&["undo"], 1, "\"file\" has been changed");
    fails(&["undo", "kkkkkkkk"], 1, "no entry");
    fails(&["undo", "notes.md"], 2, "Select a file with --path");
    fails(&["undo", "--since", "10"], 2, "such as 10m");
    fails(&["undo", "--since", "12/25/2026"], 2, "such as 10m");
    fails(&["undo", "--read-only"], 2, "read-only");
    fails(&["log", "--no-history"], 2, "turns the history off");
    holds(&binary.run(&["undo", "--force"]).stdout, "Forced, though \"file\" has been changed.");

    let elsewhere = world.scratch.run(&["undo", "--root", "missing"]);
    assert_eq!((elsewhere.code, world.scratch.has("../missing")), (2, false));
    holds(&elsewhere.stderr, "missing does not exist. Give the same --root");
}

#[test]
fn times_are_local_both_ways() {
    let world = World::new();
    world.files.write("file", "").unwrap();
    let time =
        Timestamp::try_from(world.log()[0].time).unwrap().to_zoned_datetime(TimeZone::fixed(offset(9)));
    let log = |since: &str| {
        finish(world.scratch.binary(&[]).command(&["log", "--since", since]).env("TZ", "JST-9"), "").stdout
    };
    let (earlier, later) = (&time - 2.minutes(), &time + 2.minutes());
    for format in ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S%:z"] {
        holds(
            &log(&earlier.strftime(format).to_string()),
            &time.strftime("  %Y-%m-%d %H:%M:%S  ").to_string(),
        );
        assert_eq!(log(&later.strftime(format).to_string()), "");
    }
    let (clock, date) = (earlier.strftime("%-H:%M").to_string(), earlier.date().to_string());
    for since in [&clock, &date, "1h", "2 Days", "1 hour ago", "yesterday"] {
        holds(&log(since), "created  file");
    }
}

#[test]
fn json_has_one_object_a_line_and_a_long_entry_is_shortened_only_for_people() {
    let world = World::new();
    (0..12).for_each(|index| _ = world.scratch.put(&format!("tree/{index}"), "line\n"));
    world.files.copy_file("tree", "copy").unwrap();
    world.files.move_file("tree/0", "zero").unwrap();
    let binary = world.scratch.binary(&[]);
    let json = binary.run(&["log", "--json"]).stdout;
    let entries: Vec<Value> = json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(entries[0]["changes"], json!([{"action": "moved", "path": "tree/0", "to": "zero"}]));
    assert_eq!(entries[1]["changes"].as_array().unwrap().len(), 13);

    let id = entries[1]["id"].as_str().unwrap();
    holds(&binary.run(&["log"]).stdout, &format!("    and 3 more: rootbound log {id}\n"));
    assert_eq!(binary.run(&["log", id]).stdout.lines().count(), 15);
    let undone: Value = serde_json::from_str(&binary.run(&["undo", "--json", id]).stdout).unwrap();
    assert_eq!((&undone["undoes"], world.scratch.has("copy")), (&json!([id]), false));
}
