//! `edit_file` alters the matched bytes and no others.

use fastrand::Rng;
use rootbound::Code;
use serde_json::{Value, json};

use super::texts::{ENCODINGS, Encoding};
use crate::support::{Agent, Scratch, holds};

fn edit(old: &str, new: &str) -> Value {
    json!({"path": "file", "edits": [{"old_text": old, "new_text": new}]})
}

#[track_caller]
fn assert_edit(before: &[u8], old: &str, new: &str, after: &[u8]) {
    let scratch = Scratch::new();
    scratch.put("file", before).sandbox().ok("edit_file", edit(old, new));
    assert_eq!(scratch.bytes("file").escape_ascii().to_string(), after.escape_ascii().to_string());
}

/// Returns the message.
#[track_caller]
fn assert_refused(before: &[u8], arguments: Value, code: Code) -> String {
    let scratch = Scratch::new();
    let message = scratch.put("file", before).sandbox().fails(code, "edit_file", arguments);
    assert_eq!(scratch.bytes("file"), before);
    message
}

#[test]
fn encoding_and_line_ends_stay() {
    assert_edit(b"caf\xE9\nn=1\n", "n=1", "n=2", b"caf\xE9\nn=2\n");
    assert_edit(b"a=1\r\nb=2\r\n", "a=1\nb=2", "a=1\nb=3\nc=4", b"a=1\r\nb=3\r\nc=4\r\n");
    assert_edit(b"M\xFCller;5 \x80", "Müller;5 €", "Möller;6 €", b"M\xF6ller;6 \x80");
    assert_edit(&Encoding::Utf16Le.encode("Zoë"), "ë", "é🦀", &Encoding::Utf16Le.encode("Zoé🦀"));
    assert_edit(b"price", "price", "$1 $& \\1", b"$1 $& \\1");
}

#[test]
fn what_cannot_be_done_exactly_is_refused() {
    holds(&assert_refused(b"max=10\nx=1\n", edit("x=1", "x=2"), Code::Ambiguous), "lines 1, 2");
    let nearest = assert_refused(b"top\nif a:\n\tgo()\nend\n", edit("if a:\n    go()", "x"), Code::NoMatch);
    assert!(nearest.ends_with("line 2:\nif a:\n\tgo()"), "{nearest}");
    assert_refused(b"\x89PNG\r\n\x1a\n\0\0", edit("PNG", "GIF"), Code::NotText);
    holds(&assert_refused(b"M\xFCller;5 \x80", edit("5", "五"), Code::InvalidArgument), "cannot hold \"五\"");
    assert_refused(b"text", edit("", "x"), Code::InvalidArgument);
    assert_refused(b"text", json!({"path": "file", "edits": []}), Code::InvalidArgument);
    assert_refused(b"text", edit("text", &"x".repeat((1 << 20) + 1)), Code::TooLarge);
}

#[test]
fn edits_apply_in_order_and_all_or_none() {
    let edits = |last: &str| {
        let first = json!({"old_text": "a", "new_text": "b", "replace_all": true});
        json!({"path": "file", "edits": [first, {"old_text": last, "new_text": "c\nd"}]})
    };
    holds(&assert_refused(b"a a\nx\na\n", edits("a a"), Code::NoMatch), "edit 2 of 2");

    let scratch = Scratch::new();
    let sandbox = scratch.put("file", "a a\nx\na\n").sandbox();
    let diff = "file\n@@ line 1 @@\n-a a\n+b b\n@@ line 3 @@\n-a\n+b\n(3 replacements)\n@@ line 1 @@\n-b b\n+c\n+d\n";
    let mut dry = edits("b b");
    dry["dry_run"] = true.into();
    assert_eq!(
        (sandbox.ok("edit_file", dry), scratch.text("file")),
        (format!("Would edit {diff}"), "a a\nx\na\n".into())
    );
    assert_eq!(
        (sandbox.ok("edit_file", edits("b b")), scratch.text("file")),
        (format!("Edited {diff}"), "c\nd\nx\nb\n".into())
    );
}

#[test]
fn the_diff_stays_short() {
    let scratch = Scratch::new();
    let sandbox = scratch
        .put("file", format!("{0}needle{0}", "x".repeat(1 << 20)))
        .put("many", "a\n".repeat(100_000))
        .sandbox();
    let nearest = sandbox.fails(Code::NoMatch, "edit_file", edit("needles", "pin"));
    assert!(nearest.len() < 1000 && nearest.contains("xneedlex"), "{nearest}");
    let diff = sandbox.ok("edit_file", edit("needle", "pin"));
    assert!(diff.len() < 1200 && diff.contains("xneedlex") && diff.contains("xpinx"), "{diff}");
    let all = json!({"path": "many", "edits": [{"old_text": "a", "new_text": "b", "replace_all": true}]});
    assert!(sandbox.ok("edit_file", all).ends_with("+b\n(99992 more changes)\n"));
}

#[test]
fn the_largest_file_fits_in_the_default_memory() {
    let scratch = Scratch::new();
    let sandbox = scratch
        .put("file", [&b"M\xFCller;5 \x80 end\r\n"[..], &b"\x80\x80\r\n".repeat((4 << 20) - 4)].concat())
        .sandbox();
    let edits = json!([{"old_text": "end", "new_text": "END"}, {"old_text": "END", "new_text": "fin"}]);
    sandbox.ok("edit_file", json!({"path": "file", "edits": edits}));
    assert!(scratch.bytes("file").starts_with(b"M\xFCller;5 \x80 fin\r\n\x80"));
}

#[test]
fn a_random_edit_leaves_all_other_bytes_alone() {
    let scratch = Scratch::new();
    let sandbox = scratch.sandbox();
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let (encoding, line_end) =
            (random.choice(ENCODINGS).unwrap(), random.choice(["\n", "\r\n"]).unwrap());
        // Away from the edited line, line ends are mixed.
        let [head, tail] = [(); 2].map(|()| encoding.random_text(&mut random, 6, &["\n", "\r\n", "\r"]));
        let [old, new] = [(); 2].map(|()| {
            let lines = random.usize(1..4);
            encoding.random_text(&mut random, lines, &["\n"])
        });
        let file = |middle: &str| {
            encoding.encode(&[&head, &format!("<{middle}>\n").replace('\n', line_end), &*tail].concat())
        };
        scratch.put("file", file(&old));
        sandbox.ok("edit_file", edit(&format!("<{old}>"), &format!("<{new}>")));
        assert_eq!(scratch.bytes("file"), file(&new), "seed {seed}, {encoding:?}: {old:?} to {new:?}");
    }
}

#[test]
fn a_difference_that_does_not_show_is_named() {
    let scratch = Scratch::new();
    holds(
        &scratch.put("file", "a\r\n").sandbox().ok("edit_file", edit("a\r\n", "a\n")),
        "only line ends differ",
    );
    holds(
        &assert_refused("Mu\u{308}ller paid".as_bytes(), edit("Müller paid", ""), Code::NoMatch),
        "another Unicode form",
    );
    holds(&assert_refused("Müller paid.".as_bytes(), edit("Müller paid\n\n", ""), Code::NoMatch), "exactly");
}
