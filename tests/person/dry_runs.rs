//! A dry run gives the real call's verdict.

use rootbound::{Code, Grant};
use serde_json::{Value, json};

use crate::support::mounts::Mounted;
use crate::support::{Agent, Scratch, open, state};

fn calls(path: &str, text: &str) -> [(&'static str, Value); 3] {
    [
        ("edit_file", json!({"path": path, "old_text": "old", "new_text": text})),
        ("replace_text", json!({"path": path, "pattern": "old", "replacement": text})),
        ("apply_patch", json!({"patch": format!("*** Update File: {path}\n-old\n+{text}\n")})),
    ]
}

/// Returns the code that both fail with, if they do.
#[track_caller]
fn verdict(scratch: &Scratch, grant: Grant, tool: &str, mut arguments: Value) -> Option<Code> {
    let (agent, before) = (open(grant), state(&scratch.root));
    arguments["dry_run"] = true.into();
    let rehearsed = agent.ask(tool, arguments.clone()).err();
    assert_eq!(state(&scratch.root), before);
    arguments["dry_run"] = false.into();
    let real = agent.ask(tool, arguments).err();
    assert_eq!(rehearsed, real, "{tool}");
    assert!(real.is_none() || state(&scratch.root) == before);
    real.map(|error| error.code())
}

#[test]
fn under_the_grants_rules_and_a_files_own_mode() {
    let scratch = Scratch::new();
    scratch.put("file", "old\n").put("locked", "old\n").chmod("locked", 0o444).put(".mcp.json", "old\n");
    let mut limits = scratch.grant().limits_in_force();
    limits.bytes_written = 10_000;
    for (grant, path, code) in [
        (scratch.grant().deny_write("file"), "file", Code::ReadOnly),
        (scratch.grant(), "locked", Code::ReadOnly),
        (scratch.grant(), ".mcp.json", Code::ReadOnly),
        (scratch.grant().quota(20_000), "file", Code::Quota),
        (scratch.grant().limits(limits), "file", Code::Limit),
    ] {
        for (tool, arguments) in calls(path, &"x".repeat(15_000)) {
            assert_eq!(verdict(&scratch, grant.clone(), tool, arguments), Some(code), "{tool} {path}");
        }
    }
}

#[test]
fn in_folders_that_are_yet_to_be_made() {
    let scratch = Scratch::new();
    for (grant, path, code) in [
        (scratch.grant(), "new/.claude/settings.json", Code::ReadOnly),
        (scratch.grant().deny_write("*.lock"), "new/deep/a.lock", Code::ReadOnly),
        (scratch.grant().quota(2 * 4096), "new/deep/file", Code::Quota),
    ] {
        let patch = json!({"patch": format!("*** Add File: {path}\n+x\n")});
        assert_eq!(verdict(&scratch, grant, "apply_patch", patch), Some(code), "{path}");
    }
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn on_a_disk_that_fills() {
    let scratch = Scratch::new();
    let _disk = Mounted::small_disk(&scratch.root);
    let mut verdicts = Vec::new();
    for size in (100_000..130_000).step_by(1500) {
        for (tool, arguments) in calls("file", &"x".repeat(size)) {
            verdicts.push(verdict(&scratch, scratch.put("file", "old\n").grant(), tool, arguments));
        }
    }
    assert!(verdicts.contains(&None) && verdicts.contains(&Some(Code::Io)), "{verdicts:?}");
}
