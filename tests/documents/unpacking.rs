//! `unpack` writes all or none, under the rules, guards and quota of any write.

use serde_json::{Value, json};

use super::files::archive;
use crate::support::{Scratch, contents, holds};

fn into(destination: &str) -> Value {
    json!({"path": "a.zip", "destination": destination})
}

/// A root with an archive of `entry` between two harmless ones.
fn with_entry(entry: &str, content: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.put("a.zip", archive(&[("!first.txt", "1"), (entry, content), ("zz/last.txt", "3")]));
    scratch
}

/// Asserts that nothing changes, inside the root or outside, and returns the error.
#[track_caller]
fn refused(scratch: &Scratch, flags: &[&str], destination: &str, code: &str) -> String {
    let before = scratch.state();
    let error = scratch.binary(flags).fails(code, "unpack", into(destination));
    assert_eq!(scratch.state(), before);
    error
}

#[test]
fn files_and_empty_folders_are_made_and_one_undo_takes_them_back() {
    let scratch = with_entry("empty/deep/", "");
    let (agent, before) = (scratch.binary(&[]), contents(&scratch.root));
    holds(&agent.ok("unpack", into("new/out")), r#"Unpacked 2 files (2 bytes) into "new/out""#);
    let made: Vec<_> = contents(&scratch.path("new/out"))
        .iter()
        .map(|(path, content)| format!("{path} {content}"))
        .collect();
    assert_eq!(made, ["!first.txt 1", "empty <dir>", "empty/deep <dir>", "zz <dir>", "zz/last.txt 3"]);

    let undone = agent.run(&["undo"]);
    assert_eq!((undone.code, contents(&scratch.root)), (0, before), "{undone:?}");
}

#[test]
fn names_are_taken_as_they_are_written() {
    for name in ["~/a", "$HOME/a", "file:/a", "\"a\"", "a "] {
        let scratch = with_entry(name, "2");
        scratch.binary(&[]).ok("unpack", into("."));
        assert_eq!(scratch.text(name), "2");
    }
}

#[test]
fn nothing_is_replaced() {
    let scratch = with_entry("kept.txt", "new");
    let error = refused(scratch.put("out/kept.txt", "old"), &[], "out", "already-exists");
    assert!(
        error.contains("out/kept.txt") && error.contains("`glob`") && !error.contains("overwrite"),
        "{error}"
    );
    scratch.binary(&[]).ok("unpack", json!({"path": "a.zip", "destination": "out", "glob": "!kept.txt"}));
    assert_eq!([scratch.text("out/kept.txt"), scratch.text("out/zz/last.txt")], ["old", "3"]);
    refused(&scratch, &[], "out/kept.txt", "already-exists");
}

#[test]
fn one_entry_under_a_rule_refuses_all() {
    let scratch = with_entry("locked/a.txt", "2");
    holds(&refused(&scratch, &["--deny-write", "locked"], "out", "read-only"), "out/locked");
    refused(&scratch, &["--deny", "locked"], "out", "denied");
    refused(&scratch, &["--deny", "a.zip"], "out", "denied");
}

#[test]
fn one_guarded_entry_refuses_all() {
    for (name, code) in [(".git/hooks/x", "held"), (".env", "denied")] {
        let scratch = with_entry(name, "2");
        holds(&refused(&scratch, &[], "out", code), "--allow");
        scratch.binary(&["--allow", "*"]).ok("unpack", into("out"));
        assert_eq!(scratch.text(&format!("out/{name}")), "2");
    }
}

#[test]
fn the_quota_counts_what_is_expanded() {
    refused(&with_entry("large", &"a".repeat(2 << 20)), &["--quota", "1MB"], "out", "quota");
}

#[test]
fn an_entry_that_leads_out_refuses_all() {
    for name in ["../a", "../../outside/a", r"..\..\outside\a"] {
        holds(&refused(&with_entry(name, "2"), &[], "out", "outside-root"), "leads out");
    }
}

#[test]
fn no_link_leads_out() {
    let scratch = with_entry("link/a", "2");
    scratch.link("link", "../outside");
    for destination in ["link", "link/new", ".", "../outside"] {
        refused(&scratch, &[], destination, "outside-root");
    }
}

#[test]
fn an_entry_stays_in_the_mount_of_the_destination() {
    let (scratch, mount) = (with_entry("data/a", "2"), ["--mount", "data=data:rw"]);
    scratch.folder("../data");
    holds(&refused(&scratch, &mount, ".", "outside-root"), "another mount");
    scratch.binary(&mount).ok("unpack", into("data/out"));
    assert_eq!(scratch.text("../data/out/data/a"), "2");
}

#[test]
fn a_read_only_grant_or_mount_refuses() {
    let scratch = with_entry("a", "2");
    scratch.folder("../data");
    refused(&scratch, &["--read-only"], "out", "read-only");
    refused(&scratch, &["--mount", "data=data:ro"], "data/out", "read-only");
}

#[test]
fn the_largest_archive_fits_the_memory() {
    let scratch = with_entry("large", &"a".repeat((100 << 20) - 2));
    holds(&scratch.binary(&[]).ok("unpack", into("out")), "(104857600 bytes)");
    assert_eq!(scratch.path("out/large").metadata().unwrap().len(), (100 << 20) - 2);
}
