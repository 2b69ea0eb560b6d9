//! `*** Begin Patch`.

use rootbound::Code;
use serde_json::json;

use super::{patched, refused};
use crate::support::{Agent, Scratch, holds};

const CLASSES: &str =
    "class A:\n    def run(self):\n        pass\nclass B:\n    def run(self):\n        pass\n";

fn update(hunks: &str) -> String {
    format!("*** Begin Patch\n*** Update File: f\n{hunks}*** End Patch")
}

#[track_caller]
fn assert_makes(old: &str, hunks: &str, new: &str) {
    assert_eq!(String::from_utf8(patched(old, &update(hunks))).unwrap(), new, "{hunks:?}");
}

#[test]
fn it_adds_deletes_updates_and_moves() {
    let scratch = Scratch::new();
    scratch.put("old/name", "a\nb\n").put("gone", b"\0binary").put("taken", "lost\n");
    let patch = "```\n *** Begin Patch \n*** Add File: new/file\n+one\n\n+two\n\n*** Delete File: gone\n\
                 *** Update File: old/name\n*** Move to: moved\n@@\n a\n-b\n+c\n\n*** Add File: taken\n+new\n\
                 *** Update File: taken\n-new\n+newer\n *** End Patch\n```";
    let result = scratch.sandbox().ok("apply_patch", json!({"input": patch}));
    holds(&result, "added new/file +3 -0\ndeleted gone\nmoved old/name to moved +1 -1\n");
    holds(&result, "It replaced files that were there: taken.");
    assert_eq!(
        ["new/file", "moved", "taken"].map(|path| scratch.text(path)),
        ["one\n\ntwo\n", "a\nc\n", "newer\n"]
    );
    assert_eq!(["gone", "old/name", "old"].map(|path| scratch.has(path)), [false, false, true]);
}

#[test]
fn anchors_pick_the_place() {
    let hunk = "-        pass\n+        go()\n";
    let in_b = "class A:\n    def run(self):\n        pass\nclass B:\n    def run(self):\n        go()\n";
    for anchors in ["@@ class B:\n", "@@ class B\n@@     def run(self):\n", "@@ class B: @@\n"] {
        assert_makes(CLASSES, &format!("{anchors}{hunk}"), in_b);
    }
    assert_makes(CLASSES, &format!("@@ class A:\n{hunk}"), &CLASSES.replacen("pass", "go()", 1));
    assert_makes(CLASSES, &format!("@@ class B:\n class B:\n     def run(self):\n{hunk}"), in_b);
    assert_makes("a\nb\n", "@@ a\n+x\n", "a\nx\nb\n");

    let scratch = Scratch::new();
    scratch.put("f", CLASSES);
    for anchors in ["@@\n", "@@ def run(self):\n"] {
        holds(
            &refused(&scratch, Code::Ambiguous, &update(&format!("{anchors}{hunk}"))),
            "fits at lines 3, 6",
        );
    }
    holds(
        &refused(&scratch, Code::NoMatch, &update(&format!("@@ class C:\n{hunk}"))),
        "the anchor \"class C:\"",
    );
    holds(
        &refused(&scratch, Code::NoMatch, &update("@@ class B:\n-class A:\n")),
        "fits at line 1, but not below",
    );
}

#[test]
fn the_end_of_the_file() {
    assert_makes("x\ny\nx\n", "@@\n-x\n+z\n*** End of File\n", "x\ny\nz\n");
    assert_makes("a\r\n", "@@\n+b\n", "a\r\nb\r\n");
    assert_makes("a\nb", "@@\n-b\n+c\n", "a\nc\n");
    assert_makes("a\nb", "@@\n-a\n+c\n", "c\nb");
    let scratch = Scratch::new();
    holds(
        &refused(scratch.put("f", "x\ny\n"), Code::NoMatch, &update("-x\n*** End of File\n")),
        "not at the end",
    );
}

#[test]
fn habits_from_diffs_are_understood() {
    assert_makes("a\n", "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n", "b\n");
    assert_eq!(patched("a\n", "*** Delete File: f\n-a\n*** Add File: f\n+++ b/f\n+b\n"), b"b\n");
    let scratch = Scratch::new();
    holds(
        &refused(scratch.put("f", "a\nb\n"), Code::Ambiguous, &update("@@\n a\n@@\n+new\n")),
        "has no context",
    );
}

#[test]
fn a_marker_in_the_text_is_text() {
    assert_makes(
        "*** End Patch\na\n",
        "@@\n *** End Patch\n-a\n+*** Add File: b\n",
        "*** End Patch\n*** Add File: b\n",
    );
}

#[test]
fn a_damaged_envelope_is_refused() {
    let scratch = Scratch::new();
    scratch.put("f", "a\n").put("folder/file", "");
    for (middle, code, cause) in [
        ("", Code::InvalidArgument, "names no file"),
        ("*** Rename File: f\n", Code::InvalidArgument, "Line 2 of the patch"),
        ("*** Update File: f\n", Code::InvalidArgument, "has no hunk"),
        ("*** Add File: g\n+one\ntwo\n", Code::InvalidArgument, "\"two\", is no part of a patch"),
        ("*** Add File: g\n+x\n*** Delete File: missing\n", Code::NotFound, "missing does not exist"),
        ("*** Delete File: folder\n", Code::IsDirectory, "Use delete_tree"),
        ("*** Delete File: f\n*** Update File: f\n-a\n", Code::NotFound, "by another part of the patch"),
    ] {
        holds(&refused(&scratch, code, &format!("*** Begin Patch\n{middle}*** End Patch\n")), cause);
    }
    holds(&refused(&scratch, Code::InvalidArgument, "*** Begin Patch\n*** Add File: g\n+half"), "cut short");
}
