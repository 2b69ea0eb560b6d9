//! An agent that makes random calls, through the tools and through the probe component.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::world::{Snapshot, World};
use crate::support::{Agent, Scratch};

const NAMES: [&str; 5] = ["a", "b", "c d", "é", "link"];

pub fn seed_root(scratch: &Scratch) {
    scratch.put("a/a", "one\ntwo\n").put("a/b", "#!/bin/sh\n").chmod("a/b", 0o750).put("b", b"\0\x01binary");
    scratch.link("a/link", "a").link("link", "a").folder("c d/a");
    scratch.chmod("c d", 0o710);
}

/// Mostly a path that exists, or one in a folder that does.
pub fn path(random: &mut Rng, snapshot: &Snapshot) -> String {
    let name = random.choice(NAMES).unwrap();
    let Some((known, seen)) = random.choice(snapshot) else { return name.into() };
    match random.u8(..6) {
        0 => name.into(),
        1 | 2 if seen.modified.is_none() && known.matches('/').count() < 3 => format!("{known}/{name}"),
        _ => known.clone(),
    }
}

/// Makes one call, which may fail. Returns what it was.
pub fn call(world: &World, probe: &Probe, random: &mut Rng, snapshot: &Snapshot) -> String {
    if random.u8(..3) == 0 {
        let calls = raw_calls(random, snapshot);
        return format!("{calls}: {:?}", probe.attempt("change", calls.clone()));
    }
    let (tool, arguments) = tool_call(random, snapshot);
    let result = world.files.ask(tool, arguments.clone()).map(|output| output.text);
    assert!(!format!("{result:?}").contains("there is no tool"), "{result:?}");
    format!("{tool} {arguments}: {result:?}")
}

pub fn tool_call(random: &mut Rng, snapshot: &Snapshot) -> (&'static str, Value) {
    let (one, other) = (path(random, snapshot), path(random, snapshot));
    let text = format!("line {}\n", random.u16(..)).repeat(random.usize(..4));
    let both = json!({"source": one, "destination": other, "overwrite": random.bool()});
    match random.u8(..15) {
        11 => ("delete_tree", json!({"path": one})),
        12 => ("replace_text", json!({"pattern": "[e1]", "replacement": "E1"})),
        13 | 14 => ("apply_patch", json!({"patch": patch(random, snapshot)})),
        0 | 1 => ("write_file", json!({"path": one, "content": text})),
        2 => ("write_file", json!({"path": format!("{one}/b/a"), "content": text})),
        3 => ("write_file", json!({"path": one, "content": text, "mode": "append"})),
        4 => ("edit_file", json!({"path": one, "old_text": "e", "new_text": "E\r", "replace_all": true})),
        5 => ("delete_file", json!({"path": one})),
        6 => ("make_dir", json!({"path": one})),
        7 => ("remove_dir", json!({"path": one})),
        8 if snapshot.len() < 40 => ("copy_file", both),
        _ => ("move_file", both),
    }
}

fn patch(random: &mut Rng, snapshot: &Snapshot) -> String {
    let section = |_| {
        let (one, other) = (path(random, snapshot), path(random, snapshot));
        match random.u8(..4) {
            0 => format!("*** Add File: {one}/b\n+added\n"),
            1 => format!("*** Delete File: {one}\n*** Add File: {other}\n"),
            2 => format!("*** Update File: {one}\n*** Move to: {other}\n"),
            _ => format!("*** Update File: {one}\n+appended\n"),
        }
    };
    (0..2).map(section).collect()
}

/// Up to four steps, in any order and of any paths.
fn transaction(random: &mut Rng, snapshot: &Snapshot) -> Value {
    let count = random.usize(1..5);
    let step = |_| {
        let action = random
            .choice(["put", "put", "append", "remove", "remove-tree", "make-folder", "rename", "move"])
            .unwrap();
        let (one, other) = (path(random, snapshot), path(random, snapshot));
        if ["rename", "move"].contains(&action) {
            json!([action, 0, one, 0, other])
        } else {
            json!([action, 0, one, "new"])
        }
    };
    ["commit".into()].into_iter().chain((0..count).map(step)).collect::<Vec<Value>>().into()
}

fn raw_calls(random: &mut Rng, snapshot: &Snapshot) -> Value {
    let opened = path(random, snapshot);
    let how = random.choice(["write", "write create", "write create truncate"]).unwrap();
    let mut calls = vec![json!(["open-at", 0, opened, how])];
    if random.u8(..3) == 0 {
        calls.push(transaction(random, snapshot));
    }
    for _ in 0..random.usize(1..6) {
        let one = if random.u8(..3) == 0 { opened.clone() } else { path(random, snapshot) };
        let text = format!("raw {}\n", random.u16(..));
        calls.push(match random.u8(..12) {
            11 => json!(["commit", ["remove-tree", 0, one]]),
            0 | 1 => json!(["write", 1, text, random.u64(..30)]),
            2 => json!(["append-via-stream", 1, text, 2]),
            3 => json!(["set-size", 1, random.u64(..30)]),
            4 => json!(["set-times-at", 0, one]),
            5 => json!(["unlink-file-at", 0, one]),
            6 => json!(["create-directory-at", 0, one]),
            7 => json!(["remove-directory-at", 0, one]),
            _ => json!(["rename-at", 0, one, 0, path(random, snapshot)]),
        });
    }
    match random.u8(..8) {
        0 => calls.push(json!(["trap"])),
        1 => calls.push(json!(["fail", "io"])),
        _ => {}
    }
    calls.into()
}
