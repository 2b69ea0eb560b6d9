//! A person saves, creates and deletes at every point of a commit, a rollback and an undo, through both doors.

use std::collections::BTreeMap;
use std::io::Write;

use fastrand::Rng;
use rootbound::{Sandbox, Selection, UndoOptions};
use serde_json::{Value, json};

use crate::support::intercept::intercept;
use crate::support::world::history;
use crate::support::{Agent, Scratch, contents, open, open_exported};

const MARK: &str = "a person's line";
const PATCH: &str = "*** Update File: a\n-old a\n+new a\n*** Update File: sub/b\n-old b\n+new b\n\
    *** Delete File: c\n*** Add File: new/deep/d\n+new d\n";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Door {
    Transactions,
    PlainWasi,
    /// The call is made undisturbed, and the person meets its undo.
    Undo,
}

/// What goes wrong besides.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Trouble {
    None,
    /// The sync after the last rename fails, so everything is rolled back.
    LastSync,
    /// As on NFS. A save in the moment before a replacement can then be lost, so the person avoids that one.
    NoExchange,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Act {
    Append,
    SaveByRename,
    Delete,
}

#[derive(Clone, Copy, Debug)]
struct Case {
    tool: &'static str,
    door: Door,
    trouble: Trouble,
    has_history: bool,
}

/// The tool's arguments, and the paths at which a person could be in its way.
fn call(tool: &str) -> (Value, &'static [&'static str]) {
    match tool {
        "apply_patch" => (json!({"patch": PATCH}), &["a", "sub/b", "c", "new/deep/d", "new/other"]),
        "edit_file" => (json!({"path": "a", "old_text": "old", "new_text": "new"}), &["a"]),
        "write_file" => (json!({"path": "a", "content": "new a\n"}), &["a"]),
        "delete_tree" => (json!({"path": "tree"}), &["tree/x", "tree/in/y", "tree/in/added"]),
        "move_file" => (json!({"source": "a", "destination": "sub/b", "overwrite": true}), &["a", "sub/b"]),
        _ => (json!({"source": "tree", "destination": "copy"}), &["copy/x", "copy/added", "tree/x"]),
    }
}

fn act(scratch: &Scratch, act: Act, path: &str) {
    let real = scratch.path(path);
    if act != Act::Delete {
        std::fs::create_dir_all(real.parent().unwrap()).unwrap();
    }
    match act {
        Act::Append => {
            writeln!(std::fs::File::options().append(true).create(true).open(real).unwrap(), "{MARK}")
                .unwrap()
        }
        Act::SaveByRename => {
            std::fs::rename(scratch.put("../saved", format!("{MARK}\n")).path("../saved"), real).unwrap()
        }
        Act::Delete => _ = std::fs::remove_file(real),
    }
}

struct Run {
    scratch: Scratch,
    files: Sandbox,
    before: BTreeMap<String, String>,
    error: Option<String>,
    /// The name of each point that it came past.
    points: Vec<&'static str>,
}

/// `failing` is the point that fails, and `person` acts at another.
fn run(case: Case, failing: Option<usize>, person: Option<(usize, Act, &str)>) -> Run {
    let scratch = Scratch::new();
    scratch
        .put("a", "old a\n")
        .put("sub/b", "old b\n")
        .put("c", "old c\n")
        .put("tree/x", "old x\n")
        .put("tree/in/y", "old y\n");
    let grant = if case.has_history { scratch.grant().history(history(&scratch)) } else { scratch.grant() };
    let files = if case.door == Door::PlainWasi { open_exported(grant) } else { open(grant) };
    // The runtime's own thread must start outside the filter.
    files.stat(".").unwrap();
    intercept(|| files.write("earlier", "").unwrap(), |_| None);
    let arguments = call(case.tool).0;
    if case.door == Door::Undo {
        intercept(|| files.ok(case.tool, arguments.clone()), |_| None);
    }
    let (before, mut points) = (contents(&scratch.root), Vec::new());
    let work = || match case.door {
        Door::Undo => files.undo(&Selection::new(), UndoOptions::new()).err().map(|error| error.to_string()),
        _ => files.ask(case.tool, arguments).err().map(|error| error.to_string()),
    };
    let error = intercept(work, |point| {
        points.push(point.name);
        if let Some((_, what, path)) = person.filter(|(at, ..)| *at == point.number) {
            act(&scratch, what, path);
        }
        let has_no_exchange = case.trouble == Trouble::NoExchange && point.is_exchange;
        let is_due = failing.is_some_and(|at| point.number >= at) && point.name == "fsync";
        let is_first_due = is_due && points[failing?..point.number].iter().all(|name| *name != "fsync");
        has_no_exchange.then_some(libc::EINVAL).or(is_first_due.then_some(libc::EIO))
    });
    Run { scratch, files, before, error, points }
}

#[derive(Default, Debug)]
struct Counts {
    done: usize,
    refused: usize,
    /// Refusals after which the person's save stood over a change.
    saves_left_standing: usize,
}

fn check(case: Case, run: &Run, (act, path): (Act, &str), counts: &mut Counts, context: &str) {
    let found = contents(&run.scratch.root);
    let context = format!("{context}: {:?}, {found:#?}", run.error);
    let is_kept = |path: &String| path.contains(".rootbound-tmp-kept-");
    assert!(
        found.keys().all(|path| !path.contains(".rootbound-tmp-") || is_kept(path)),
        "a leftover in {context}"
    );
    let has_mark = |found: &BTreeMap<String, String>| {
        found.iter().any(|(path, text)| !is_kept(path) && text.contains(&MARK[3..7]))
    };
    if act != Act::Delete && !has_mark(&found) {
        // Through plain WASI, a tool comes to each path in its turn, and rightly deletes what is there by then.
        let came_first = case.door == Door::PlainWasi
            && run.error.is_none()
            && ["apply_patch", "delete_tree", "move_file"].contains(&case.tool);
        assert!(came_first, "the person's line was lost in {context}");
        if case.has_history {
            run.files.undo(&Selection::new(), UndoOptions::new()).unwrap();
            assert!(
                has_mark(&contents(&run.scratch.root)),
                "the history lacks the person's line in {context}"
            );
        }
    }
    let Some(error) = &run.error else { return counts.done += 1 };
    counts.refused += 1;
    if error.contains("except for") {
        counts.saves_left_standing += 1;
        assert!(!error.contains("Nothing was changed"), "{context}");
        // A person who saves over a moved file, or deletes it, has done away with it themselves.
        for (own, text) in run.before.iter().filter(|(own, _)| *own != path && case.tool != "move_file") {
            assert!(found.values().any(|other| other.starts_with(text)), "{own} was lost in {context}");
        }
        return;
    }
    let without_persons = |tree: &BTreeMap<String, String>| {
        let mut tree = tree.clone();
        tree.retain(|other, _| !format!("{path}/").starts_with(&format!("{other}/")));
        // A line that is added to a moved file goes back with it.
        if case.tool == "move_file" {
            tree.values_mut().for_each(|text| *text = text.replace("a person\\'s line\\n", ""));
        }
        tree
    };
    assert_eq!(without_persons(&found), without_persons(&run.before), "{context}");
}

fn at_every_point(door: Door) {
    let (mut random, mut counts) = (Rng::with_seed(door as u64), Counts::default());
    for tool in ["apply_patch", "edit_file", "write_file", "delete_tree", "move_file", "copy_file"] {
        for trouble in [Trouble::None, Trouble::LastSync, Trouble::NoExchange] {
            let case = Case { tool, door, trouble, has_history: door == Door::Undo || random.bool() };
            let undisturbed = run(case, None, None);
            assert_eq!(undisturbed.error, None, "{case:?}");
            let last_rename = undisturbed.points.iter().rposition(|name| *name == "rename").unwrap();
            let failing = (trouble == Trouble::LastSync).then_some(last_rename);
            let alone = run(case, failing, None);
            assert_eq!(alone.error.is_some(), failing.is_some(), "{case:?}");
            for (point, name) in alone.points.iter().enumerate() {
                let is_replacing = trouble == Trouble::NoExchange && ["link", "rename"].contains(name);
                // A rename is where a save can be lost, so there each act is tried.
                let mut acts = vec![Act::Append, Act::SaveByRename, Act::Delete];
                random.shuffle(&mut acts);
                acts.truncate(if is_replacing {
                    0
                } else if *name == "rename" {
                    3
                } else {
                    1
                });
                for act in acts {
                    let path = random.choice(call(tool).1).unwrap();
                    let run = run(case, failing, Some((point, act, path)));
                    if run.points.len() > point {
                        let context = format!("{case:?}, {act:?} {path} at {name} {point}");
                        check(case, &run, (act, path), &mut counts, &context);
                    }
                }
            }
        }
    }
    println!("{door:?}: {counts:?}");
    assert!(counts.done > 50 && counts.refused > 50 && counts.saves_left_standing > 5, "{counts:?}");
}

#[test]
#[ignore = "needs seccomp"]
fn through_transactions() {
    at_every_point(Door::Transactions);
}

#[test]
#[ignore = "needs seccomp"]
fn through_plain_wasi() {
    at_every_point(Door::PlainWasi);
}

#[test]
#[ignore = "needs seccomp"]
fn through_an_undo() {
    at_every_point(Door::Undo);
}
