//! `read_file`, `read_files` and `file_info`.

use std::os::unix::fs::FileExt;

use rootbound::Code;
use serde_json::json;

use super::texts::Encoding;
use crate::support::images::small_jpeg;
use crate::support::{Agent, Scratch, holds, open};

#[test]
fn ranges_count_from_one() {
    let scratch = Scratch::new();
    let sandbox =
        scratch.put("three", "one\ntwo\nthree\n").put("open", "one\r\ntwo").put("empty", "").sandbox();
    for (arguments, expected) in [
        (json!({"path": "three", "tail": 1}), "three\n"),
        (json!({"path": "three", "tail": 9}), "one\ntwo\nthree\n"),
        (json!({"path": "three", "tail": 2, "max_lines": 1, "line_numbers": true}), "2\ttwo\n"),
        (json!({"path": "three", "start_line": 2, "max_lines": 1}), "two\n"),
        (json!({"path": "open", "tail": 1}), "two"),
        (json!({"path": "open", "line_numbers": true}), "1\tone\r\n2\ttwo"),
        (json!({"path": "three", "start_line": 4}), "[Line 4 is past the end: the file's last line is 3.]"),
        (json!({"path": "open", "start_line": 9}), "[Line 9 is past the end: the file's last line is 2.]"),
        (json!({"path": "empty"}), "[The file is empty.]"),
        (json!({"path": "empty", "tail": 3}), "[The file is empty.]"),
    ] {
        assert_eq!(sandbox.ok("read_file", arguments), expected);
    }
    sandbox.fails(Code::InvalidArgument, "read_file", json!({"path": "three", "tail": 1, "start_line": 1}));
}

#[test]
fn encodings_are_recognised_and_guesses_are_said_to_be() {
    let scratch = Scratch::new();
    scratch
        .put("wide", Encoding::Utf16Le.encode("Zoë"))
        .put("marked", "\u{FEFF}Zoë")
        .put("legacy", b"M\xFCller;5 \x80");
    let sandbox =
        scratch.put("damaged", b"Zo\xC3\xAB Zo\xC3\xAB \xFF").put("unmarked", b"Z\0o\0\xEB\0").sandbox();
    let read = |path: &str| sandbox.ok("read_file", json!({"path": path}));
    assert_eq!([read("wide"), read("marked")], ["Zoë", "Zoë"]);
    assert_eq!(
        read("legacy"),
        "Müller;5 €\n[The encoding, windows-1252, is a guess; `encoding` overrides it.]"
    );
    assert_eq!(read("damaged"), "Zoë Zoë \u{FFFD}\n[Bytes that are not valid UTF-8 show as \u{FFFD}.]");
    holds(&read("unmarked"), "Zoë\n[The encoding, UTF-16LE, is a guess");
    assert_eq!(sandbox.ok("read_file", json!({"path": "legacy", "encoding": "koi8-r"})), "MЭller;5 ─");
    sandbox.fails(Code::InvalidArgument, "read_file", json!({"path": "legacy", "encoding": "morse"}));
}

#[test]
fn an_encoding_that_shows_only_late_is_the_same_for_every_tool() {
    let scratch = Scratch::new();
    let sandbox =
        scratch.put("late.csv", [&b"id;name\n".repeat(50_000)[..], b"7;M\xFCller\n"].concat()).sandbox();
    holds(&sandbox.ok("read_file", json!({"path": "late.csv", "tail": 1})), "7;Müller\n");
    holds(&sandbox.ok("grep", json!({"pattern": "Müller"})), "late.csv:50001:7;Müller\n");
    sandbox.ok("write_file", json!({"path": "late.csv", "content": "8;é\n", "mode": "append"}));
    assert!(scratch.bytes("late.csv").ends_with(b"7;M\xFCller\n8;\xE9\n"));
}

#[test]
fn the_content_decides_the_type() {
    let scratch = Scratch::new();
    let sandbox = scratch
        .put("x.png", small_jpeg())
        .put("empty.png", "")
        .put("notes.txt", b"\x7FELF\x02\0\0")
        .sandbox();
    let image = sandbox.ask("read_file", json!({"path": "x.png"})).unwrap().attachments.remove(0);
    assert_eq!((&*image.media_type, image.bytes), ("image/jpeg", small_jpeg()));
    assert!(sandbox.ask("read_file", json!({"path": "empty.png"})).unwrap().attachments.is_empty());
    let message = sandbox.fails(Code::NotText, "read_file", json!({"path": "notes.txt"}));
    assert_eq!(message, "notes.txt is not text but application/x-executable (7 bytes).");
    open(scratch.grant().max_bytes(5)).fails(Code::TooLarge, "read_file", json!({"path": "x.png"}));

    sandbox.ok(
        "write_report",
        json!({"path": "a.docx", "title": "T", "sections": [{"heading": "H", "markdown": "m"}]}),
    );
    holds(&sandbox.fails(Code::NotText, "read_file", json!({"path": "a.docx"})), "read_document");
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a disk that tells letter cases apart")]
fn a_near_miss_names_the_real_file() {
    let scratch = Scratch::new();
    let real = "Docs/Café 9.41\u{202F}AM.txt";
    let sandbox = scratch.put(real, "").sandbox();
    for typed in ["Docs/Café 9.41 AM.txt", "Docs\\Café 9.41\u{202F}AM.txt", "docs/CAFE\u{301} 9.41 am.txt"]
    {
        holds(
            &sandbox.fails(Code::NotFound, "read_file", json!({"path": typed})),
            &format!("Did you mean {real}?"),
        );
    }
    sandbox.fails(Code::IsDirectory, "read_file", json!({"path": "Docs"}));
    sandbox.fails(Code::NotDirectory, "read_file", json!({"path": format!("{real}/")}));
}

#[test]
fn several_files_come_with_their_errors() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("a", "one\n").put("b", small_jpeg()).put("c", "three").put("d", "").sandbox();
    let text = sandbox.ok("read_files", json!({"paths": ["a", "../x", "b", "c", "d"]}));
    assert!(text.starts_with("==> a <==\none\n\n==> ../x <==\n[outside-root: "), "{text}");
    holds(&text, "==> b <==\n[not-text: b is not text but image/jpeg");
    assert!(text.ends_with("==> c <==\nthree\n==> d <==\n[The file is empty.]\n"), "{text}");
}

#[test]
fn file_info_describes_the_bytes() {
    let scratch = Scratch::new();
    let sandbox = scratch
        .put("abc", "abc")
        .put("wide", Encoding::Utf16Be.encode("a\r\nb\r\n"))
        .link("link", "abc")
        .sandbox();
    let info = |path: &str| sandbox.ok("file_info", json!({"path": path}));
    let hash = "hash: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad\n";
    assert!(info("abc").starts_with("kind: file\nmodified: 20"));
    holds(&info("abc"), &format!("size: 3\nlines: 1\nencoding: UTF-8\nline_ends: none\n{hash}"));
    holds(&info("wide"), "size: 14\nlines: 2\nencoding: UTF-16BE\nline_ends: CRLF\n");
    holds(&info("link"), "link: followed");
    holds(&info("."), "kind: dir");
}

/// The holes are one line of NULs, which takes no disk.
#[test]
fn a_five_gigabyte_log_is_read_in_a_small_memory() {
    let scratch = Scratch::new();
    let log = std::fs::File::options()
        .write(true)
        .open(scratch.put("log", "start\n".repeat(20_000)).path("log"))
        .unwrap();
    log.write_all_at(b"\nneedle\nlast\n", 5_000_000_000).unwrap();
    let mut limits = rootbound::Limits::default();
    (limits.memory, limits.timeout) = (24 << 20, std::time::Duration::from_secs(600));
    let sandbox = open(scratch.grant().limits(limits).json(true));

    assert_eq!(sandbox.whole("read_file", json!({"path": "log", "tail": 2})), "needle\nlast\n");
    let pages = sandbox.pages("read_file", json!({"path": "log", "start_line": 20_002, "max_lines": 1}));
    assert_eq!((pages.len(), &*pages[1].text), (2, r#"{"content":"needle\n"}"#), "the budget gives a cursor");
    holds(&sandbox.ok("file_info", json!({"path": "log"})), "too large to hash");
    sandbox.fails(
        Code::TooLarge,
        "edit_file",
        json!({"path": "log", "edits": [{"old_text": "a", "new_text": "b"}]}),
    );
}

#[test]
fn every_tool_that_guesses_says_so_and_can_be_overruled() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("file", b"Tea;\xA35\n").sandbox();
    holds(&sandbox.ok("grep", json!({"pattern": "£"})), "file:1:Tea;£5\n");
    holds(&sandbox.ok("grep", json!({"pattern": "Ł"})), "[No matches. Legacy encodings are guessed");
    assert_eq!(sandbox.ok("grep", json!({"pattern": "Ł", "encoding": "cp1250"})), "file:1:Tea;Ł5\n");

    let mut edit = json!({"path": "file", "edits": [{"old_text": "Ł5", "new_text": "ł"}]});
    holds(&sandbox.fails(Code::NoMatch, "edit_file", edit.clone()), "windows-1252, is a guess");
    edit["encoding"] = "cp1250".into();
    sandbox.ok("edit_file", edit);
    sandbox.ok("write_file", json!({"path": "file", "content": "Ł", "mode": "append", "encoding": "cp1250"}));
    sandbox.ok("write_file", json!({"path": "wide", "content": "Ł", "encoding": "utf-16"}));
    assert_eq!([scratch.bytes("file"), scratch.bytes("wide")], [&b"Tea;\xB3\n\xA3"[..], b"\xFF\xFE\x41\x01"]);

    holds(
        &scratch.put("log", "\0\0start\n").sandbox().fails(
            Code::NotText,
            "read_file",
            json!({"path": "log"}),
        ),
        "`encoding`",
    );
    holds(&sandbox.ok("grep", json!({"path": "log", "pattern": "start", "encoding": "utf-8"})), "log:1:");
}

#[test]
fn late_damage_is_mentioned_among_several_files() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("a", ["Zoë\n".repeat(2000).as_bytes(), b"M\xFCller"].concat()).sandbox();
    holds(&sandbox.ok("read_files", json!({"paths": ["a"]})), "ller\n[a: Bytes that are not valid UTF-8");
}

#[test]
fn a_mount_hides_the_roots_entry_under_any_spelling() {
    let scratch = Scratch::new();
    scratch.put("data/x", "hidden").put("../mounted/x", "mounted").folder("sub");
    let sandbox = open(scratch.grant().mount_read_only("data", scratch.path("../mounted")));
    for path in [scratch.path("data/x").to_str().unwrap(), "sub/../data/x"] {
        assert_eq!(sandbox.ok("read_file", json!({"path": path})), "mounted");
        sandbox.fails(Code::ReadOnly, "write_file", json!({"path": path, "content": ""}));
    }
    holds(&sandbox.fails(Code::NotFound, "read_file", json!({"path": "Data\\X"})), "Did you mean data/x?");
}
