//! `kill -9` at each system call of a write and of an undo.

use std::collections::HashMap;

use rootbound::{HistoryError, Selection, Status, UndoOptions};
use serde_json::{Value, json};

use crate::support::world::{Snapshot, World, assert_same};
use crate::support::{BINARY, PROBE, holds};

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

    /// Temporary files that a kill leaves never show to an agent, and go with a later write.
    fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.world.snapshot();
        snapshot.retain(|path, _| !path.contains(".rootbound-tmp-"));
        snapshot
    }

    fn without_times(&self) -> Snapshot {
        let mut snapshot = self.snapshot();
        snapshot.values_mut().for_each(|seen| seen.modified = None);
        snapshot
    }
}

/// Returns after how many kills the undo was a conflict.
fn kill_at_each_call(arguments: &[&str], skipped: &[&str]) -> usize {
    let whole = Scene::new();
    let before = whole.without_times();
    let calls = whole.system_calls(arguments, skipped);
    let after = whole.without_times();
    let (mut untouched, mut complete, mut conflicts) = (0, 0, 0);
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
            Err(HistoryError::Conflict(_)) => {
                assert_same(&scene.without_times(), &found, &context);
                scene.world.files.undo(&scene.first, UndoOptions::new().force(true)).unwrap();
                conflicts += 1;
            }
            other => panic!("{context}: {other:?} from {:?}", found.keys()),
        }
        assert_same(&scene.snapshot(), &scene.start, &context);
    }
    println!(
        "{arguments:?}: {untouched} kills left nothing, {complete} everything, and {conflicts} a conflict"
    );
    assert!(untouched > 5 && complete > 2 && untouched + complete + conflicts > calls.len() * 9 / 10);
    conflicts
}

fn kill_tool(tool: &str, arguments: Value, skipped: &[&str]) {
    assert_eq!(kill_at_each_call(&["call", tool, &arguments.to_string()], skipped), 0);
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
fn a_killed_batch_leaves_nothing_in_any_folder_after_the_next_write() {
    let scene = Scene::new();
    let before = scene.world.snapshot();
    let replace = ["call", "replace_text", r#"{"pattern": "$", "replacement": "!"}"#, "--no-history"];
    assert!(scene.run_traced(&["-e", "inject=/^rename:signal=KILL"], &replace));
    assert!(scene.world.snapshot().len() > before.len() + 3);
    scene.world.files.delete_file("missing").unwrap_err();
    assert_same(&scene.world.snapshot(), &before, "after the next write");
}

#[test]
#[ignore = "needs strace"]
fn a_killed_overwrite_in_place_is_at_worst_a_conflict() {
    let calls = json!({"calls": [["unlink-file-at", 0, "tree/a"], ["open-at", 0, "file", "write"], ["write", 1, "F", 0]]});
    // Loading it here keeps the traced process from compiling it.
    World::new().probe();
    let conflicts =
        kill_at_each_call(&["call", "change", &calls.to_string(), "--component", PROBE], &READING);
    // They come between the write and the record of it.
    assert!(conflicts < 10, "{conflicts}");
}

#[test]
#[ignore = "needs strace"]
fn a_killed_undo_is_whole_or_taken_back() {
    assert_eq!(kill_at_each_call(&["undo", "--since", "1h"], &READING), 0);
}

#[test]
#[ignore = "needs strace"]
fn the_record_is_on_disk_before_the_change_and_a_killed_call_is_what_undo_means() {
    let scene = Scene::new();
    let write = ["call", "write_file", r#"{"path": "deep/file", "content": "new"}"#];
    let before = scene.snapshot();
    assert!(scene.run_traced(&["-y", "-e", "inject=/^rename:signal=KILL"], &write));
    let trace = scene.world.scratch.text("../trace");
    let writes_or_syncs = |line: &&str| line.contains("write64(") || line.contains("sync(");
    let mut to_log = trace.lines().filter(writes_or_syncs).filter(|line| line.contains("history.sqlite-wal"));
    let last_to_log = to_log.next_back().unwrap();
    assert!(to_log.any(|line| line.contains("write64(")), "{trace}");
    assert!(last_to_log.contains("sync("), "{last_to_log}");

    let log = scene.world.scratch.binary(&[]).run(&["log"]).stdout;
    holds(&log, "write_file  [unfinished]");
    assert_eq!(scene.world.undo_last().id, None);
    assert_same(&scene.world.snapshot(), &before, "after the undo");
}

#[test]
#[ignore = "needs strace"]
fn after_a_restart_of_the_system_a_single_change_stands() {
    let scene = Scene::new();
    let delete = ["call", "delete_file", r#"{"path": "tree/a"}"#];
    // The root's own sync comes after the change, and before the end of the entry.
    let tree = scene.world.scratch.path("tree");
    assert!(scene.run_traced(&["-P", tree.to_str().unwrap(), "-e", "inject=fsync:signal=KILL"], &delete));
    let marker = scene.world.store().join("running");
    let id = scene.world.newest().unwrap();
    std::fs::write(marker, format!("{id} another-start")).unwrap();

    scene.world.files.write("later", "").unwrap();
    assert_eq!((scene.world.scratch.has("tree/a"), scene.world.log()[1].status), (false, Status::CutShort));
    scene.world.undo(Selection::entry(id));
    assert_eq!(scene.world.scratch.text("tree/a"), "a");
}

#[test]
#[ignore = "needs strace"]
fn an_undo_after_a_kill_does_what_was_selected_and_tells_of_both() {
    for (flags, expected) in
        [(&["--since", "1h"][..], "    removed  deep/\n"), (&["--path", "link"], "    created  link\n")]
    {
        let scene = Scene::new();
        let write = ["call", "write_file", r#"{"path": "deep/file", "content": "new"}"#];
        assert!(scene.run_traced(&["-e", "inject=/^rename:signal=KILL"], &write));
        let undone = scene.world.scratch.binary(&[]).run(&[&["undo"], flags].concat());
        holds(&undone.stdout, expected);
        holds(&undone.stderr, "had never finished, and has been taken back");
        assert!(scene.world.scratch.has("link") && !scene.world.scratch.has("deep"));
    }
}
