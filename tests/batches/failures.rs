//! All or none, whatever goes wrong, and one undo for all.

use std::os::unix::fs::{MetadataExt, chown};

use rootbound::{AuditLog, Code};
use serde_json::{Value, json};

use crate::support::binary::NOBODY;
use crate::support::mounts::Mounted;
use crate::support::world::{World, assert_same, snapshot};
use crate::support::{Agent, BINARY, Finished, Scratch, finish, holds, open, state};

/// It has every kind of step.
const PATCH: &str = "*** Begin Patch\n*** Update File: a\n-old\n+new\n*** Update File: sub/b\n-old\n+new\n\
    *** Delete File: gone\n*** Update File: was-file\n*** Move to: was-file/deep/last.lock\n*** End Patch\n";

fn plant(scratch: &Scratch) {
    scratch
        .put("a", "old\n")
        .put("sub/b", "old\n")
        .chmod("sub/b", 0o750)
        .put("was-file", "old\n")
        .link("gone", "a");
}

fn calls() -> [(&'static str, Value); 2] {
    [
        ("apply_patch", json!({"patch": PATCH})),
        ("replace_text", json!({"pattern": "old", "replacement": "new"})),
    ]
}

fn traced(scratch: &Scratch, injection: &str, tool: &str, arguments: &Value, flags: &[&str]) -> Finished {
    let mut command = scratch.program("strace");
    command.args(["-o", "/dev/null", "-e", &format!("inject={injection}")]).arg(BINARY);
    finish(command.args(["call", tool, &arguments.to_string(), "--root", "root"]).args(flags), "")
}

#[test]
fn one_protected_path_stops_all() {
    let world = World::new();
    let scratch = &world.scratch;
    plant(scratch);
    let before = world.snapshot();
    for grant in [scratch.grant(), world.grant()] {
        let grant = grant.audit(AuditLog::new(scratch.path("../log")));
        for (tool, mut arguments) in calls() {
            for dry_run in [true, false] {
                arguments["dry_run"] = dry_run.into();
                let message =
                    open(grant.clone().deny_write("b")).fails(Code::ReadOnly, tool, arguments.clone());
                holds(&message, "Nothing was changed, because sub/b is write-protected");
            }
        }
        let patch = json!({"patch": PATCH});
        open(grant.clone().deny_write("*.lock")).fails(Code::ReadOnly, "apply_patch", patch.clone());
        open(grant.deny("*.lock")).fails(Code::Denied, "apply_patch", patch);
        assert_same(&world.snapshot(), &before, "after the refusals");
    }
    assert!(world.log().is_empty());
    assert!(scratch.text("../log").lines().all(|line| line.contains(r#""changes":[]"#)));

    scratch.chmod("sub/b", 0o444);
    holds(&world.files.fails(Code::ReadOnly, "apply_patch", json!({"patch": PATCH})), "no write permission");
    assert_eq!(scratch.text("a"), "old\n");
}

#[test]
fn only_the_net_growth_is_held_to_the_quota() {
    let scratch = Scratch::new();
    for number in 0..10 {
        scratch.put(&number.to_string(), "a".repeat(9_999) + "\n");
    }
    let agent = open(scratch.grant().quota(100_000));
    agent.replace_text(".", "a", "b").unwrap();
    agent.apply_patch("diff --git a/0 b/moved\nrename from 0\nrename to moved\n").unwrap();
    let before = state(&scratch.root);
    assert_eq!(agent.replace_text(".", "^", "c").unwrap_err().code(), Code::Quota);
    assert_eq!(agent.apply_patch("--- /dev/null\n+++ b/new\n+x\n").unwrap_err().code(), Code::Quota);
    assert_eq!(state(&scratch.root), before);
}

#[test]
fn five_thousand_files_are_one_short_result_and_one_entry() {
    let world = World::new();
    let paths = || (0..5000).map(|number| format!("tree/{}/{number}.txt", number % 3));
    let patch: String =
        paths().map(|path| format!("--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+old\n")).collect();
    let patched = world.files.ok("apply_patch", json!({"patch": patch}));
    holds(&patched, "(4960 more files)");
    let before = world.snapshot();
    let replaced = world.files.ok("replace_text", json!({"pattern": "old", "replacement": "new"}));
    holds(&replaced, "Replaced 5000 matches in 5000 files");
    assert!(paths().all(|path| world.scratch.text(&path) == "new\n"));
    let failed = world.files.fails(Code::AlreadyExists, "apply_patch", json!({"patch": patch}));
    assert!(patched.len() < 2000 && replaced.len() < 2000 && failed.len() < 20_000);

    world.undo_last();
    assert_same(&world.snapshot(), &before, "after the undo");
    assert_eq!(world.files.delete_tree("tree").unwrap().files, 5000);
    assert_eq!((world.snapshot().len(), world.log().len()), (0, 4));
}

#[test]
fn past_the_limits_it_is_refused() {
    let scratch = Scratch::new();
    let patch: String = (0..20_001).map(|number| format!("*** Add File: {number}\n")).collect();
    holds(
        &scratch.sandbox().fails(Code::Limit, "apply_patch", json!({"patch": patch})),
        "at most 20000 files",
    );
    for number in 0..9 {
        scratch.put(&number.to_string(), format!("old\n{}", "x\n".repeat(15 << 19)));
    }
    holds(scratch.sandbox().replace_text(".", "old", "new").unwrap_err().message(), "at most 128 MiB");
    assert!(scratch.bytes("0").starts_with(b"old"));
}

#[test]
fn one_undo_takes_a_patch_back() {
    let world = World::new();
    plant(&world.scratch);
    let before = world.snapshot();
    world.files.apply_patch(PATCH).unwrap();
    let after = world.snapshot();
    let undone = world.undo_last();
    assert_same(&world.snapshot(), &before, "after the undo");
    world.redo(undone);
    assert_same(&world.snapshot(), &after, "after the redo");
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn a_disk_that_fills_half_way_leaves_everything_as_it_was() {
    let scratch = Scratch::new();
    let _disk = Mounted::small_disk(&scratch.root);
    // The larger they are, the earlier it fills: at the journal, or at one of the files.
    for size in [16_000, 20_000, 24_000] {
        for number in 0..4 {
            scratch.put(&number.to_string(), format!("old{}", "x".repeat(size)));
        }
        let before = snapshot(&scratch.root);
        holds(scratch.sandbox().replace_text(".", "old", "new").unwrap_err().message(), "the disk is full");
        assert_same(&snapshot(&scratch.root), &before, "on the full disk");
    }
}

#[test]
#[ignore = "needs strace"]
fn a_failure_or_the_deadline_at_any_step_takes_all_back_without_a_history() {
    let world = World::new();
    let scratch = &world.scratch;
    plant(scratch);
    scratch.put("../limits.yaml", "limits: {timeoutMs: 2000}");
    let before = world.snapshot();
    let (tool, patch) = &calls()[0];
    // Each injection comes with the number of such calls that the patch makes.
    for (call, count) in [("/^rename", 7), ("mkdirat", 2), ("pwrite64", 6)] {
        for turn in 1..=count {
            for flags in [&["--no-history"][..], &[]] {
                // With a history, its own folders and writes would count.
                if call != "/^rename" && flags.is_empty() {
                    continue;
                }
                let failed = traced(scratch, &format!("{call}:error=EIO:when={turn}"), tool, patch, flags);
                holds(&failed.stderr, "Nothing was changed");
                assert_same(&world.snapshot(), &before, &format!("{call} {turn}"));
            }
        }
    }
    assert!(world.log().is_empty());

    for (tool, arguments) in calls() {
        let late = "/^rename:delay_exit=2100000:when=2";
        let stopped = traced(scratch, late, tool, &arguments, &["--no-history", "--config", "limits.yaml"]);
        holds(&stopped.stderr, "limits.timeoutMs");
        assert!(!stopped.stderr.contains("stands"), "{stopped:?}");
        assert_same(&world.snapshot(), &before, tool);
    }
    // On a disk with neither an exchange nor hard links, the old files are kept as copies.
    let mut command = scratch.program("strace");
    let injections =
        ["inject=linkat:error=EPERM", "inject=renameat2:error=EINVAL", "inject=renameat:error=EIO:when=8"];
    command.args(["-o", "/dev/null"]).args(injections.iter().flat_map(|injection| ["-e", injection]));
    let failed = finish(command.arg(BINARY).args(["call", tool, &patch.to_string(), "--root", "root"]), "");
    holds(&failed.stderr, "Nothing was changed");
    assert_same(&world.snapshot(), &before, "without hard links");
}

#[test]
#[ignore = "needs root, to become another user"]
fn a_colleagues_file_is_rewritten_in_place_and_put_back_with_the_rest() {
    let scratch = Scratch::new();
    scratch.put("own", "old").put("shared", "old text").chmod("shared", 0o664).put("theirs/open", "old");
    scratch.chmod("theirs/open", 0o666).put("twin", "old").chmod("twin", 0o666);
    chown(scratch.path("own"), Some(NOBODY), Some(NOBODY)).unwrap();
    chown(scratch.path("shared"), Some(1234), Some(NOBODY)).unwrap();
    std::fs::hard_link(scratch.path("twin"), scratch.outside.join("twin")).unwrap();
    let agent = scratch.binary(&[]).by_nobody();
    let before = state(&scratch.root);
    holds(
        &agent.fails("denied", "replace_text", json!({"pattern": "old", "replacement": "n"})),
        "hard links",
    );
    assert_eq!(state(&scratch.root), before);

    let result = agent.ok("replace_text", json!({"pattern": "old", "replacement": "n", "glob": "!twin"}));
    holds(&result, "2 of the files could not be replaced in one step");
    assert_eq!(["own", "shared", "theirs/open"].map(|path| scratch.text(path)), ["n", "n text", "n"]);
    assert_eq!(scratch.path("shared").metadata().unwrap().uid(), 1234);
    assert_eq!(agent.run(&["undo"]).code, 0);
    assert_eq!(state(&scratch.root), before);
}

#[test]
fn a_file_comes_back_though_a_folder_of_its_name_is_denied() {
    let scratch = Scratch::new();
    scratch.put("build", "kept").put("z", "").link("self", ".");
    let (agent, before) = (open(scratch.grant().deny("build/")), scratch.state());
    let patch = "*** Delete File: build\n*** Delete File: z\n*** Delete File: self/z\n";
    assert_eq!(agent.apply_patch(patch).unwrap_err().code(), Code::NotFound);
    assert_eq!(scratch.state(), before);
    agent.apply_patch("*** Delete File: build\n").unwrap();
    assert_eq!(state(&scratch.root).len(), 2);
}

#[test]
#[ignore = "needs root, to mount and to give files away"]
fn a_moved_file_keeps_its_owner_and_gets_no_more_readers() {
    let scratch = Scratch::new();
    scratch.put("private", "secret").chmod("private", 0o660).put("public", "").put("../public", "");
    chown(scratch.path("private"), Some(1234), Some(1234)).unwrap();
    let _bound = Mounted::by(
        &["mount", "--bind", scratch.path("../public").to_str().unwrap()],
        &scratch.path("public"),
    );
    let moved =
        |to: &str| scratch.sandbox().apply_patch(&format!("*** Update File: private\n*** Move to: {to}\n"));
    holds(moved("public").unwrap_err().message(), "more people could read it");
    moved("new").unwrap();
    assert_eq!((scratch.path("new").metadata().unwrap().uid(), scratch.mode("new")), (1234, 0o660));
}

#[test]
#[ignore = "needs strace"]
fn a_failed_sync_takes_all_back_too() {
    let scratch = Scratch::new();
    scratch.put("a", "old").put("b", "old");
    let (before, (tool, arguments)) = (snapshot(&scratch.root), &calls()[1]);
    // The two files, the journal and its folder, and then the files' folder.
    for turn in 1..=5 {
        let failed =
            traced(&scratch, &format!("fsync:error=ENOSPC:when={turn}"), tool, arguments, &["--no-history"]);
        holds(&failed.stderr, "Nothing was changed");
        assert_same(&snapshot(&scratch.root), &before, &format!("sync {turn}"));
    }
}

#[test]
fn a_write_leaves_the_temporary_files_that_another_grants_journal_may_list() {
    let scratch = Scratch::new();
    let temp = "inner/.rootbound-tmp-0123456789abcdef-1";
    scratch.put(temp, "kept").sandbox().write("inner/file", "").unwrap();
    assert!(scratch.has(temp));
}
