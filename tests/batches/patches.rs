//! Unified diffs, as programs print them and as models write them.

use rootbound::Code;
use serde_json::json;

use super::{patched, refused};
use crate::support::{Agent, Scratch, contents, holds, open};

const OLD: &str = "one\ntwo\n\nthree\nfour\n";
const NEW: &str = "one\ntwo\n\nTHREE\nfour\n";
const TWINS: &str = "fn a() {\n    go();\n    stop();\n}\nfn b() {\n    go();\n    stop();\n}\n";

fn of_f(hunks: &str) -> String {
    format!("--- a/f\n+++ b/f\n{hunks}")
}

#[track_caller]
fn assert_makes(old: &str, hunks: &str, new: &str) {
    assert_eq!(String::from_utf8(patched(old, &of_f(hunks))).unwrap(), new, "{hunks:?}");
}

#[test]
fn the_context_decides_whatever_the_numbers_and_the_wrapping() {
    let body = " two\n \n-three\n+THREE\n four\n";
    let clean = of_f(&format!("@@ -2,4 +2,4 @@\n{body}"));
    for patch in [
        clean.clone(),
        of_f(&format!("@@ -90,1 +7,33 @@ nothing like it\n{body}")),
        of_f(&format!("@@ ... @@\n{body}")),
        of_f(&format!("@@\n{body}\n\n")),
        of_f(body),
        clean.replace("\n \n", "\n\n"),
        clean.replace(" two\n", " two  \n"),
        clean.replace('\n', "\r\n"),
        clean.trim_end().into(),
        format!("{clean}    "),
        format!("\u{FEFF}{clean}"),
        format!("Here it is:\n- a list\n\n```diff\n{clean}```\n\nIt does this:\n- shouts\n"),
        format!("git apply <<'EOF'\n{clean}EOF\n"),
        clean.replace("a/f", "f").replace("b/f", "f"),
        clean.replace("a/f", "f.orig\t2026-01-01 10:00:00").replace("b/f", "f\t2026-01-02 10:00:00"),
        clean.replace("a/f", "f").replace("b/f", "f.new"),
        clean.replace("a/f", "old/f").replace("b/f", "new/f"),
        format!(
            "From {0} Mon Sep 17\nSubject: x\n\n- why\n---\n f | 2 +-\n\n{clean}-- \n2.39.5\n\n",
            "a".repeat(40)
        ),
    ] {
        assert_eq!(String::from_utf8(patched(OLD, &patch)).unwrap(), NEW, "{patch:?}");
    }
}

#[test]
fn equal_places_are_told_apart_only_by_what_is_sure() {
    let hunk = "     go();\n-    stop();\n+    wait();\n";
    let second = "fn a() {\n    go();\n    stop();\n}\nfn b() {\n    go();\n    wait();\n}\n";
    assert_makes(TWINS, &format!("@@ -6,2 +6,2 @@\n{hunk}"), second);
    assert_makes(TWINS, &format!("@@ -40,2 +40,2 @@ fn b() {{\n{hunk}"), second);
    assert_makes(TWINS, &format!("@@ -11 +11 @@\n fn a() {{\n@@ -16,2 +16,2 @@\n{hunk}"), second);
    assert_makes(TWINS, &format!("@@\n{hunk}@@\n{hunk}"), &TWINS.replace("stop", "wait"));

    let scratch = Scratch::new();
    scratch.put("f", TWINS);
    for header in ["@@", "@@ -5,2 +5,2 @@", "@@ -1,2 +1,2 @@"] {
        holds(
            &refused(&scratch, Code::Ambiguous, &of_f(&format!("{header}\n{hunk}"))),
            "fits at lines 2, 6.",
        );
    }
    holds(&refused(&scratch, Code::Ambiguous, &of_f("@@\n+new\n")), "has no context");
    scratch.put("f", "def a():\n    y\n    x\n    x\n");
    holds(&refused(&scratch, Code::Ambiguous, &of_f("@@ -9 +9 @@ def a():\n-    x\n")), "at lines 3, 4.");
    assert_makes("x\ny\nx\n\nz\n", "@@ -1,2 +1,2 @@\n-x\n+X\n\n\n", "x\ny\nX\n\nz\n");
}

#[test]
fn hunks_may_come_in_any_order_and_share_context() {
    assert_makes(OLD, "@@\n-four\n+4\n@@\n-one\n+1\n", "1\ntwo\n\nthree\n4\n");
    assert_makes(OLD, "@@\n-one\n+1\n two\n@@\n one\n-two\n+2\n", "1\n2\n\nthree\nfour\n");
    assert_makes(
        OLD,
        "@@ -0,0 +1 @@\n+zero\n@@ -2,0 +4 @@\n+half\n",
        "zero\none\ntwo\nhalf\n\nthree\nfour\n",
    );
    let scratch = Scratch::new();
    let overlapping = of_f("@@\n-one\n-two\n+1\n@@\n-two\n+2\n");
    holds(&refused(scratch.put("f", OLD), Code::InvalidArgument, &overlapping), "that hunk 1 changes too");
}

#[test]
fn the_error_lists_every_hunk_that_failed() {
    let scratch = Scratch::new();
    scratch
        .put("f", TWINS)
        .put("g", "if ready:\n\tstart(engine)\n")
        .put("h", "a\u{A0}b\n")
        .put("fine", "x\n");
    let patch = "--- a/fine\n+++ b/fine\n@@\n-x\n+y\n\
                 --- a/g\n+++ b/g\n@@\n if ready:\n-    start(engine)\n+    go()\n\
                 --- a/f\n+++ b/f\n@@\n-    go();\n@@\n-absent\n\
                 --- a/h\n+++ b/h\n@@\n-a b\n\
                 --- a/missing\n+++ b/missing\n@@\n-x\n";
    let message = refused(&scratch, Code::NoMatch, patch);
    for part in [
        "5 parts of the patch failed",
        "no-match: g hunk 1 (patch line 8) fits nowhere.",
        "The nearest text starts at line 1:\nif ready:\n\tstart(engine)",
        "ambiguous: f hunk 1 (patch line 14) fits at lines 2, 6.",
        "no-match: f hunk 2",
        "U+00A0 (a no-break space) where the hunk has U+0020",
        "not-found: missing does not exist.",
    ] {
        holds(&message, part);
    }
}

#[test]
fn encodings_marks_and_line_ends_stay() {
    let patch = of_f("@@\n Zoë\n-b\n+é\n+c\n");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    assert_eq!(patched("\u{FEFF}Zoë\r\nb\r\nz", &patch), "\u{FEFF}Zoë\r\né\r\nc\r\nz".as_bytes());
    assert_eq!(patched(b"Zo\xEB\nb\n", &patch), b"Zo\xEB\n\xE9\nc\n");
    assert_eq!(patched(utf16("\u{FEFF}Zoë\r\nb"), &patch), utf16("\u{FEFF}Zoë\r\né\r\nc"));
    let damaged = b"Zo\xC3\xAB\nb\n\xFF \xC3\xAB\xC3\xAB\n";
    assert_eq!(patched(damaged, &patch), b"Zo\xC3\xAB\n\xC3\xA9\nc\n\xFF \xC3\xAB\xC3\xAB\n");
    assert_makes("a\nb\n", "@@\n a\r\n-b\r\n+c\r\n", "a\nc\n");
    assert_makes("a\r\nb\r\n", "@@\n-a\r\n-b\r\n+a\n+b\n", "a\nb\n");

    let scratch = Scratch::new();
    let unfit = of_f("@@\n-b\n+日\n");
    holds(&refused(scratch.put("f", b"Zo\xEB\nb\n"), Code::InvalidArgument, &unfit), "cannot hold \"日\"");
}

#[test]
fn the_last_line_end_changes_only_where_the_patch_says_so() {
    const OPEN: &str = "\\ No newline at end of file\n";
    assert_makes("a\nb", "@@\n a\n-b\n+c\n", "a\nc");
    assert_makes("a\nb", "@@\n b\n+c\n", "a\nb\nc");
    assert_makes("a\nb", &format!("@@\n-b\n{OPEN}+b\n"), "a\nb\n");
    assert_makes("b\nb\n", &format!("@@\n-b\n+b\n{OPEN}"), "b\nb");
}

#[test]
fn lines_that_look_like_headers_are_changes_where_the_counts_say_so() {
    assert_makes("-- a\nz\n", "@@ -1,2 +1,2 @@\n--- a\n+++ b\n z\n", "++ b\nz\n");
    assert_makes("- \n1\n", "@@ -1,2 +1 @@\n-- \n 1\n", "1\n");
    assert_makes("```\na\n```\n", "@@\n ```\n-a\n+b\n ```\n", "```\nb\n```\n");
}

#[test]
fn what_it_cannot_do_is_refused_or_named() {
    let scratch = Scratch::new();
    scratch.put("f", OLD).put("image", b"\0\x01").link("link", "f").put("folder/file", "");
    let change = of_f("@@\n-one\n+1\n");
    for (rest, code, cause) in [
        (
            "diff --git a/image b/image\nindex 1..2 100644\nBinary files a/image and b/image differ\n",
            Code::InvalidArgument,
            "binary",
        ),
        (
            "diff --git a/i b/i\nnew file mode 100644\nGIT binary patch\nliteral 2\nJcmZQz0\n",
            Code::InvalidArgument,
            "binary",
        ),
        ("Binary files old/image and new/image differ\n", Code::InvalidArgument, "binary"),
        (
            "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@\n+/etc\n",
            Code::InvalidArgument,
            "symbolic link",
        ),
        ("diff --git a/s b/s\nindex 1..2 160000\n", Code::InvalidArgument, "submodule"),
        ("diff --cc f\n", Code::InvalidArgument, "combined diff"),
        ("--- /dev/null\n+++ \"b/\\351\"\n@@\n+x\n", Code::InvalidArgument, "not UTF-8"),
        ("two\n-three\n", Code::InvalidArgument, "Line 7 of the patch, \"-three\", is in no hunk"),
        ("--- a/g\n+++ b/g\n", Code::InvalidArgument, "has no hunk"),
        ("--- /dev/null\n+++ b/image\n@@\n+x\n", Code::AlreadyExists, "image already exists"),
        ("--- a/image\n+++ b/image\n@@\n-x\n", Code::NotText, "image is not text"),
        ("--- a/f\n+++ /dev/null\n@@\n-1\n", Code::NoMatch, "holds more than the patch deletes"),
        ("diff --git a/link b/l\nrename from link\nrename to l\n", Code::NotRegularFile, "is a link"),
        ("--- /dev/null\n+++ b/folder\n@@\n+x\n", Code::IsDirectory, "folder is a folder"),
        ("--- /dev/null\n+++ b/image/x\n@@\n+x\n", Code::NotDirectory, "image is not a folder"),
        ("--- /dev/null\n+++ b/../outside/new\n@@\n+x\n", Code::OutsideRoot, "outside the root"),
        ("--- /dev/null\n+++ ~/new\n@@\n+x\n", Code::InvalidArgument, "no home folder"),
        ("--- /dev/null\n+++ b/.rootbound-tmp-0\n@@\n+x\n", Code::Denied, "reserved"),
    ] {
        holds(&refused(&scratch, code, &format!("{change}{rest}")), cause);
    }
    holds(&refused(&scratch, Code::InvalidArgument, "Change one to 1."), "names no file");
    holds(&refused(&scratch, Code::InvalidArgument, "@@ -1 +1 @@\n-one\n+1\n"), "no file is named");

    let left_out = "diff --git a/image b/image\nold mode 100644\nnew mode 100755\nOnly in new: extra\n";
    let result = scratch.sandbox().ok("apply_patch", json!({"patch": format!("{change}{left_out}")}));
    holds(&result, "sets a file mode, which was left out since no tool can: image.");
    holds(&result, "(diff -N gives it): new/extra.");
}

#[test]
fn no_line_that_may_be_a_change_is_passed_over() {
    let scratch = Scratch::new();
    scratch.put("f", OLD).put("g", OLD);
    let good = format!("```diff\n{}```\n", of_f("@@\n-one\n+1\n"));
    let printed = format!("diff --git a/f b/f\nindex 1..2\n{}", of_f("@@ -1,3 +1,3 @@\n-one\n-two\n+1"));
    for (patch, cause) in [
        ("--- /dev/null\n+++ b/new\n@@ -0,0 +1,2 @@\n+one\ntwo\n".into(), "\"two\", is in no hunk"),
        ("--- /dev/null\n+++ b/new\n@@ -0,0 +1,2 @@\n".into(), "none of the lines that it counts"),
        ("--- /dev/null\n+++ b/new\n+def f():\n    pass\n".into(), "must start with +"),
        (format!("```\n{}```\n", of_f("@@\n-one\n+go(1,\n\t2)\n")), "is in no hunk"),
        (printed, "cut short"),
        (format!("{good}2. Then:\n   ```\n   --- a/g\n   +++ b/g\n   -one\n   ```\n"), "is indented"),
        (format!("In g:\n```\n-one\n+1\n```\n{good}"), "is in no hunk"),
        (format!("{good}And in g:\n```\n@@ -2 +2 @@\n-two\n+2\n```\n"), "no file is named"),
        (format!("{good}Binary file i.png has changed\n"), "binary"),
        (format!("{good}Cannot display: file marked as a binary type.\n"), "binary"),
    ] {
        holds(&refused(&scratch, Code::InvalidArgument, &patch), cause);
    }
}

#[test]
fn the_names_of_other_programs_lead_to_the_right_files() {
    let change = "@@ -1 +1 @@\n-a\n+b\n";
    let (add, delete) = ("@@ -0,0 +1 @@\n+n\n", "@@ -1 +0,0 @@\n-a\n");
    let epoch = "\t1970-01-01 00:00:00";
    for (patch, expected) in [
        (format!("--- a/A/f\n+++ b/B/f\n{change}--- /dev/null\n+++ b/B/n\n{add}"), r"f=b\n n=n\n old/g=a\n"),
        (
            format!("--- old/n{epoch}\n+++ new/n\n{add}--- old/g\n+++ new/g\n{change}"),
            r"f=a\n old/g=b\n old/n=n\n",
        ),
        (format!("Index: f\n====\n--- f\t(revision 1)\n+++ f\t(nonexistent)\n{delete}"), r"old/g=a\n"),
        (format!("--- /dev/null\n+++ b/n  2026-01-01 10:00:01\n{add}"), r"f=a\n n=n\n old/g=a\n"),
        (
            format!("diff --git a/f b/f\n{}diff --git a/f b/h\nrename from f\nrename to h\n", of_f(change)),
            r"h=b\n old/g=a\n",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.put("f", "a\n").put("old/g", "a\n").sandbox().apply_patch(&patch).unwrap();
        let files = contents(&scratch.root).into_iter().filter(|(_, content)| content != "<dir>");
        let found: Vec<_> = files.map(|(path, content)| format!("{path}={content}")).collect();
        assert_eq!(found.join(" "), expected, "{patch}");
    }
}

#[test]
fn files_move_swap_and_change_their_kind() {
    let scratch = Scratch::new();
    scratch
        .put("run.sh", "a\n")
        .chmod("run.sh", 0o750)
        .put("x", "x\n")
        .put("y", b"\0y")
        .put("key", "k\n")
        .chmod("key", 0o600);
    scratch.put("was-file", "f\n").put("was-folder/deep/file", "").put("old/only", "o\n").link("link", "key");
    let rename =
        |from: &str, to: &str| format!("diff --git a/{from} b/{to}\nrename from {from}\nrename to {to}\n");
    let patch = [
        rename("run.sh", "bin/run.sh") + "--- a/run.sh\n+++ b/bin/run.sh\n@@\n-a\n+b\n",
        rename("x", "y"),
        rename("y", "x"),
        rename("was-file", "was-file/inner"),
        rename("old/only", "was-folder"),
        "--- a/link\n+++ b/link\n@@\n-k\n+K\n".into(),
        "diff --git a/key b/copy\ncopy from key\ncopy to copy\n".into(),
        "diff --git a/was-folder/deep/file b/was-folder/deep/file\ndeleted file mode 100644\n".into(),
    ];
    let before = scratch.state();
    let agent = scratch.sandbox();
    let rehearsed = agent.ok("apply_patch", json!({"patch": patch.concat(), "dry_run": true}));
    assert_eq!(scratch.state(), before);
    let result = agent.ok("apply_patch", json!({"patch": patch.concat()}));
    assert_eq!(rehearsed.replace("Would patch", "Patched"), result);
    holds(&result, "Patched 8 files, +2 -2\nmoved run.sh to bin/run.sh +1 -1\nmoved x to y\n");
    let found: Vec<_> =
        contents(&scratch.root).into_iter().map(|(path, content)| format!("{path}={content}")).collect();
    assert_eq!(
        found.join(" "),
        r"bin=<dir> bin/run.sh=b\n copy=k\n key=K\n link=-> key was-file=<dir> was-file/inner=f\n was-folder=o\n x=\x00y y=x\n"
    );
    assert_eq!(["bin/run.sh", "key", "copy"].map(|path| scratch.mode(path)), [0o750, 0o600, 0o600]);
}

#[test]
fn one_file_under_two_names_loses_no_change() {
    let scratch = Scratch::new();
    scratch.put("real/f", OLD).link("alias", "real");
    let patch = "--- a/real/f\n+++ b/real/f\n@@\n-one\n+1\n--- a/alias/f\n+++ b/alias/f\n@@\n-two\n+2\n";
    holds(&refused(&scratch, Code::Changed, patch), "perhaps by another name");
}

#[test]
fn a_patch_spans_mounts_and_is_held_to_the_size_of_a_write() {
    let scratch = Scratch::new();
    scratch.put("f", "a\n").put("../docs/kept", "a\n");
    let grant = scratch
        .grant()
        .mount("out", scratch.folder("../out"))
        .mount_read_only("docs", scratch.path("../docs"));
    let agent = open(grant.max_bytes(10));
    let moved = "diff --git a/f b/out/f\nrename from f\nrename to out/f\n";
    let before = scratch.state();
    let read_only = format!("{moved}--- a/docs/kept\n+++ b/docs/kept\n@@\n-a\n");
    holds(
        &agent.fails(Code::ReadOnly, "apply_patch", json!({"patch": read_only})),
        "docs/kept is in a read-only",
    );
    holds(
        &agent.fails(Code::TooLarge, "apply_patch", json!({"patch": of_f("@@\n a\n+0123456789\n")})),
        "maxBytes",
    );
    assert_eq!(scratch.state(), before);

    let files = agent.apply_patch(moved).unwrap().value;
    assert_eq!(
        (&*files[0].action, &*files[0].path, files[0].source.as_deref()),
        ("moved", "out/f", Some("f"))
    );
    assert_eq!((scratch.has("f"), scratch.text("../out/f")), (false, "a\n".into()));
}
