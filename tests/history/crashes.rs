//! `kill -9` at each system call of a write and of an undo.

use std::collections::HashMap;

use rootbound::{HistoryError, Selection, UndoOptions};
use serde_json::{Value, json};

use crate::support::world::{Snapshot, World, assert_same};
use crate::support::{BINARY, PROBE};

/// These change nothing on disk, so a kill at one of them is a kill at the next system call.
const READING: [&str; 22] = [
    "brk",
    "close",
    "faccessat",
    "faccessat2",
    "fcntl",
    "fgetxattr",
    "flistxattr",
    "fstat",
    "futex",
    "getdents64",
    "geteuid",
    "getpid",
    "lseek",
    "madvise",
    "mmap",
    "mprotect",
    "munmap",
    "newfstatat",
    "pread64",
    "read",
    "readlinkat",
    "statx",
];

struct Scene {
    world: World,
    first: Selection,
    /// Before the first entry.
    start: Snapshot,
}

impl Scene {
    /// The calls so far are by a sandbox that is gone, so that the killed process is alone with the history.
    fn new() -> Self {
        let world = World::new();
        let scratch = &world.scratch;
        scratch.put("file", "old\n").put("large", "x".repeat(140_000)).put("tree/a", "a").put("tree/b", "b");
        scratch.put("gone/file", "gone").chmod("gone/file", 0o750).link("link", "file");
        let (start, files) = (world.snapshot(), crate::support::open(world.grant()));
        files.write("file", "first\n").unwrap();
        let first = Selection::since_entry(world.newest().unwrap());
        files.append("large", "end").unwrap();
        files.delete_file("link").unwrap();
        files.move_file("gone/file", "new/file").unwrap();
        files.remove_dir("gone").unwrap();
        Self { world, first, start }
    }

    /// Returns whether the command was killed.
    fn run_traced(&self, options: &[&str], arguments: &[&str]) -> bool {
        let mut command = self.world.scratch.program("strace");
        command.args(["-o", "trace"]).args(options).arg(BINARY).args(arguments).args(["--root", "root"]);
        let output = command.output().unwrap();
        assert!(output.status.code().is_none_or(|code| code == 0), "{output:?}");
        output.status.code().is_none()
    }

    /// Each system call from the taking of the lock on, as strace names it.
    fn system_calls(&self, arguments: &[&str], skipped: &[&str]) -> Vec<String> {
        self.run_traced(&[], arguments);
        let trace = self.world.scratch.text("../trace");
        let mut counts = HashMap::new();
        let mut calls = Vec::new();
        for (name, _) in trace.lines().filter_map(|line| line.split_once('(')) {
            let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
            if counts.contains_key("flock") && !skipped.contains(&name) {
                calls.push(format!("inject={name}:signal=KILL:when={count}"));
            }
        }
        calls
    }

    fn without_times(&self) -> Snapshot {
        let mut snapshot = self.world.snapshot();
        snapshot.values_mut().for_each(|seen| seen.modified = None);
        snapshot
    }
}

fn kill_at_each_call(arguments: &[&str], skipped: &[&str]) {
    let whole = Scene::new();
    let before = whole.without_times();
    let calls = whole.system_calls(arguments, skipped);
    let after = whole.without_times();
    let (mut untouched, mut complete) = (0, 0);
    for call in &calls {
        let scene = Scene::new();
        let context = format!("{arguments:?}, {call}");
        if !scene.run_traced(&["-e", call], arguments) {
            continue;
        }
        // Any call that takes the lock ends the one that was killed.
        scene.world.files.delete_file("missing").unwrap_err();
        let found = scene.without_times();
        untouched += usize::from(found == before);
        complete += usize::from(found == after);
        match scene.world.files.undo(&scene.first, UndoOptions::new()) {
            Ok(_) | Err(HistoryError::NothingSelected(_)) if found == before || found == after => {}
            other => panic!("{context}: {other:?} from {:?}", found.keys()),
        }
        assert_same(&scene.world.snapshot(), &scene.start, &context);
    }
    println!("{arguments:?}: {untouched} kills left nothing, and {complete} everything");
    assert!(untouched > 5 && complete > 2 && untouched + complete > calls.len() * 9 / 10);
}

fn kill_tool(tool: &str, arguments: Value, skipped: &[&str]) {
    kill_at_each_call(&["call", tool, &arguments.to_string()], skipped);
}

#[test]
#[ignore = "needs strace"]
fn a_killed_replacement_is_whole_or_absent_and_can_be_undone() {
    kill_tool("write_file", json!({"path": "large", "content": "new"}), &[]);
}

#[test]
#[ignore = "needs strace"]
fn so_is_each_other_kind_of_write() {
    kill_tool("write_file", json!({"path": "deep/down/file", "content": "new"}), &READING);
    kill_tool("write_file", json!({"path": "file", "content": "more", "mode": "append"}), &READING);
    kill_tool("move_file", json!({"source": "tree/a", "destination": "file", "overwrite": true}), &READING);
    kill_tool("copy_file", json!({"source": "tree", "destination": "copy"}), &READING);
}

#[test]
#[ignore = "needs strace"]
fn so_is_a_change_to_many_files() {
    let patch = "*** Update File: file\n-first\n+second\n*** Delete File: tree/a\n\
                 *** Update File: tree/b\n*** Move to: tree/b/deep/b\n";
    kill_tool("apply_patch", json!({"patch": patch}), &READING);
    kill_tool("replace_text", json!({"pattern": "[ab]$", "replacement": "c"}), &READING);
    kill_tool("delete_tree", json!({"path": "tree"}), &READING);
}

#[test]
#[ignore = "needs strace"]
fn so_is_a_series_of_plain_writes() {
    let calls = json!({"calls": [["unlink-file-at", 0, "tree/a"], ["open-at", 0, "file", "write"], ["write", 1, "F", 0]]});
    // Loading it here keeps the traced process from compiling it.
    World::new().probe();
    kill_at_each_call(&["call", "change", &calls.to_string(), "--component", PROBE], &READING);
}

#[test]
#[ignore = "needs strace"]
fn a_killed_undo_is_whole_or_taken_back() {
    kill_at_each_call(&["undo", "--since", "1h"], &READING);
}

#[test]
#[ignore = "needs strace"]
fn the_journal_is_on_disk_before_the_change_and_the_record_before_the_old_file_goes() {
    let scene = Scene::new();
    let write = ["call", "write_file", r#"{"path": "file", "content": "new"}"#];
    scene.run_traced(&["-f", "-y", "-e", "trace=/sync|^rename|^unlink"], &write);
    let trace = scene.world.scratch.text("../trace");
    let first = |call: &str, name: &str| {
        trace.lines().position(|line| line.contains(call) && line.contains(name)).unwrap()
    };
    let after_rename = trace
        .lines()
        .skip(first("rename", ""))
        .position(|line| line.contains("sync(") && line.contains("sqlite-wal"));
    assert!(first("sync(", "-journal>") < first("rename", ""), "{trace}");
    assert!(first("rename", "") + after_rename.unwrap() < first("unlink", ".rootbound-tmp-"), "{trace}");
}
