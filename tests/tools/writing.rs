//! `write_file`, `delete_file`, `make_dir` and `remove_dir`.

use rootbound::Code;
use serde_json::json;

use super::texts::Encoding;
use crate::support::{Agent, Scratch, holds, open};

#[test]
fn modes_say_what_happens_to_an_existing_file() {
    let scratch = Scratch::new();
    let sandbox = scratch.sandbox();
    let write = |mode: &str, content: &str| {
        sandbox.ask("write_file", json!({"path": "a/b/c", "content": content, "mode": mode}))
    };
    assert_eq!(write("create", "Zoë").unwrap().text, "Wrote 4 bytes to a/b/c");
    assert_eq!(write("create", "x").unwrap_err().code(), Code::AlreadyExists);
    write("append", "\r\n").unwrap();
    assert_eq!(scratch.text("a/b/c"), "Zoë\r\n");
    write("overwrite", "").unwrap();
    assert_eq!(scratch.text("a/b/c"), "");
    sandbox.ok(
        "write_file",
        json!({"path": "binary", "content": "AP8A\nAQ==", "base64": true, "mode": "append"}),
    );
    assert_eq!(scratch.bytes("binary"), [0, 255, 0, 1]);
}

#[test]
fn an_append_is_in_the_files_own_encoding() {
    for encoding in [Encoding::Utf16Le, Encoding::Utf16Be, Encoding::Windows1252, Encoding::Utf8WithMark] {
        let scratch = Scratch::new();
        let sandbox = scratch.put("file", encoding.encode("Müller;5 €\n")).sandbox();
        sandbox.ok("write_file", json!({"path": "file", "content": "Zoë;6 €\n", "mode": "append"}));
        assert_eq!(scratch.bytes("file"), encoding.encode("Müller;5 €\nZoë;6 €\n"));
    }
}

#[test]
fn a_refused_write_changes_nothing() {
    let scratch = Scratch::new();
    scratch.put("file", b"caf\xE9").put("image", b"\xFF\xD8\xFF\0").folder("folder");
    let (sandbox, before) = (open(scratch.grant().max_bytes(5)), scratch.state());
    for (code, arguments, cause) in [
        (Code::TooLarge, json!({"path": "new/file", "content": "ééé"}), "6 bytes"),
        (Code::InvalidArgument, json!({"path": "file", "content": "x", "append": true}), "`mode`"),
        (Code::InvalidArgument, json!({"path": "file", "content": "日", "mode": "append"}), "cannot hold"),
        (Code::InvalidArgument, json!({"path": "file", "content": "!", "base64": true}), "base64"),
        (Code::InvalidArgument, json!({"path": "file", "content": 7}), "must be a string"),
        (Code::InvalidArgument, json!({"path": "file"}), "`content` is required"),
        (Code::InvalidArgument, json!({"path": "", "content": ""}), "empty"),
        (Code::InvalidArgument, json!({"path": "file\0.txt", "content": ""}), "NUL"),
        (
            Code::InvalidArgument,
            json!({"path": format!("new/{}", "x".repeat(300)), "content": ""}),
            "too long",
        ),
        (Code::NotText, json!({"path": "image", "content": "x", "mode": "append"}), "image/jpeg"),
        (Code::IsDirectory, json!({"path": "folder", "content": ""}), "folder"),
        (Code::IsDirectory, json!({"path": "new/", "content": ""}), "final slash"),
        (Code::NotDirectory, json!({"path": "file/below", "content": ""}), "file/below"),
    ] {
        holds(&sandbox.fails(code, "write_file", arguments), cause);
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_stale_hash_refuses_the_write() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("file", "one").sandbox();
    let info = sandbox.ok("file_info", json!({"path": "file"}));
    let hash = info.split("hash: ").nth(1).unwrap().trim();
    let write = json!({"path": "file", "content": "two", "if_hash": hash});
    sandbox.ok("write_file", write.clone());
    sandbox.fails(Code::Changed, "write_file", write);
    let edits = json!([{"old_text": "two", "new_text": "three"}]);
    sandbox.fails(Code::Changed, "edit_file", json!({"path": "file", "edits": edits, "if_hash": hash}));
    sandbox.fails(Code::Changed, "write_file", json!({"path": "gone", "content": "", "if_hash": hash}));
    assert!(scratch.text("file") == "two" && !scratch.has("gone"));
}

#[test]
fn files_and_folders_are_removed_by_their_own_tools() {
    let scratch = Scratch::new();
    let sandbox =
        scratch.put("folder/file", "kept").link("link", "folder/file").link("out", "../outside").sandbox();
    let at = |path: &str| json!({"path": path});
    sandbox.fails(Code::IsDirectory, "delete_file", at("folder"));
    sandbox.fails(Code::NotEmpty, "remove_dir", at("folder"));
    sandbox.fails(Code::NotDirectory, "remove_dir", at("out"));
    sandbox.fails(Code::InvalidArgument, "remove_dir", at("."));
    sandbox.fails(Code::AlreadyExists, "make_dir", at("folder/file"));
    sandbox.ok("delete_file", at("link"));
    sandbox.ok("delete_file", at("out"));
    assert!(
        !scratch.has("link")
            && !scratch.has("out")
            && scratch.has("folder/file")
            && scratch.has("../outside/secret.txt")
    );
    sandbox.fails(Code::NotFound, "delete_file", at("link"));

    assert_eq!(sandbox.ok("make_dir", at("a/b/")), "Made a/b");
    assert_eq!(sandbox.ok("make_dir", at("a/b")), "a/b is already there");
    sandbox.ok("remove_dir", at("a/b/"));
    assert!(scratch.has("a") && !scratch.has("a/b"));
}

#[test]
fn an_append_finds_an_encoding_that_shows_only_at_the_end_of_a_large_file() {
    let scratch = Scratch::new();
    let sandbox =
        scratch.put("file", [&b"id,name\n".repeat(9 << 20)[..], b"7,M\xFCller\n"].concat()).sandbox();
    sandbox.ok("write_file", json!({"path": "file", "content": "8,Zoë\n", "mode": "append"}));
    assert!(scratch.bytes("file").ends_with(b"8,Zo\xEB\n"));
}
