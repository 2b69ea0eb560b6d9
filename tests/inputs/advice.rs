//! An error's advice is a step that works.

use serde_json::json;

use crate::support::images::small_jpeg;
use crate::support::{Scratch, holds};

#[test]
fn moving_to_a_folder_is_answered_with_the_path_inside_it() {
    for tool in ["move_file", "copy_file"] {
        for (source, destination, overwrite, code) in [
            ("lib", "core/", false, "already-exists"),
            ("lib", "core", true, "not-empty"),
            ("a.rs", "core/", false, "already-exists"),
            ("a.rs", "core", true, "is-directory"),
            ("a.rs", "new/", false, "is-directory"),
        ] {
            let scratch = Scratch::new();
            let agent = scratch.put("core/x", "").put("lib/y", "").put("a.rs", "").binary(&[]);
            let error = agent.fails(
                code,
                tool,
                json!({"source": source, "destination": destination, "overwrite": overwrite}),
            );
            let advised = format!("{}/{source}", destination.trim_end_matches('/'));
            assert!(error.contains(&advised) && !error.contains("overwrite"), "{error}");
            agent.ok(tool, json!({"source": source, "destination": advised}));
        }
    }
}

#[test]
fn a_folder_that_only_looks_empty_is_not_said_to_need_emptying() {
    let scratch = Scratch::new();
    let agent =
        scratch.put("hidden/.env", "").put("full/file", "").binary(&["--allow", "*", "--deny", ".env"]);
    let error = agent.fails("not-empty", "remove_dir", json!({"path": "hidden"}));
    assert!(error.contains("which the grant hides") && !error.contains(".env"), "{error}");
    holds(&agent.fails("not-empty", "remove_dir", json!({"path": "full"})), "it holds full/file");
}

#[test]
fn an_image_of_another_mount_can_be_copied_into_the_report() {
    let scratch = Scratch::new();
    let agent = scratch.put("../data/chart.jpg", small_jpeg()).binary(&["--mount", "data=data:ro"]);
    let report = |image: &str| {
        let section = json!({"heading": "h", "markdown": format!("![]({image})")});
        agent.ok("write_report", json!({"title": "t", "sections": [section], "overwrite": true}))
    };
    holds(&report("data/chart.jpg"), "put it beside the report with copy_file");
    agent.ok("copy_file", json!({"source": "data/chart.jpg", "destination": "chart.jpg"}));
    assert_eq!(report("chart.jpg"), "t.docx");
}

#[test]
fn a_misplaced_wish_is_answered_with_the_argument_for_it() {
    let scratch = Scratch::new();
    let agent = scratch.put("src/a.py", "call\n").binary(&[]);
    let keep = json!({"path": "src/a.py", "content": "", "overwrite": false});
    holds(&agent.fails("invalid-argument", "write_file", keep), r#"`mode`, which is "create" to keep"#);
    holds(&agent.fails("not-found", "grep", json!({"pattern": "call", "path": "src/*.py"})), "grep's `glob`");
    assert_eq!(agent.ok("grep", json!({"pattern": "call", "-n": true})), "src/a.py:1:call\n");
    agent.ok("write_file", json!({"path": "binary", "content": "AAE=", "encoding": "base64"}));
    assert_eq!(scratch.bytes("binary"), [0, 1]);
}

#[test]
fn a_named_encoding_is_not_answered_with_a_guess() {
    let scratch = Scratch::new();
    let agent = scratch.put("file", b"caf\xE9 au lait\n").binary(&[]);
    let report = agent.ok("write_file", json!({"path": "file", "content": "é", "encoding": "iso-8859-2"}));
    assert!(report.ends_with("[It replaced a file of 13 bytes.]"), "{report}");
}

#[test]
fn a_listing_says_where_it_is_and_takes_max_results() {
    let scratch = Scratch::new();
    scratch.put("sub/a", "").put("sub/b", "").put("../data/c", "").folder("../out");
    let agent = scratch.binary(&["--mount", "data=data:ro", "--mount", "out=out"]);
    let list = |arguments| agent.ok("list_dir", arguments);
    assert_eq!(list(json!({})), "dir\tdata\ndir\tout\ndir\tsub\n\n[Mounted read-only: data/.]");
    assert_eq!(
        list(json!({"path": "data"})),
        "file\tc\t0b\n\n[Names are relative to data/. Mounted read-only: data/.]"
    );
    let first = list(json!({"path": "sub", "max_results": 1}));
    assert!(
        first.starts_with("file\ta\t0b\n\n[Names are relative to sub/. Showed lines 1-1 of 2."),
        "{first}"
    );
}

#[test]
fn advice_does_not_pass_off_a_tool_that_the_grant_lacks() {
    let scratch = Scratch::new();
    let agent = scratch.put("sub/a", "").binary(&["--tools", "read_file,list_dir,delete_file"]);
    holds(
        &agent.fails("is-directory", "delete_file", json!({"path": "sub"})),
        "This grant does not offer delete_tree or remove_dir.",
    );
    assert!(!agent.fails("is-directory", "read_file", json!({"path": "sub"})).contains("does not offer"));
}

#[test]
fn a_difference_that_cannot_be_seen_is_named() {
    let scratch = Scratch::new();
    for (in_file, old_text, named) in [
        (
            "a\u{A0}b",
            "a b",
            "line 2 the file has U+00A0 (a no-break space) where `old_text` has U+0020 (a space)",
        ),
        ("price: 5", "price:\u{202F}5", "where `old_text` has U+202F"),
        ("user\u{200B}name = 1", "username = 1", "U+200B (a zero-width space)"),
        ("it’s here", "it's here", "U+2019 (’) where `old_text` has U+0027 (')"),
        ("p\u{430}ssword", "password", "U+0430"),
        ("\tindented", "    indented", "U+0009 (a tab)"),
        ("end \nnext", "end\nnext", "U+0020 (a space) where `old_text` has U+000A (the end of the line)"),
    ] {
        let agent = scratch.put("file", format!("first\n{in_file}\n")).binary(&[]);
        holds(
            &agent.fails(
                "no-match",
                "edit_file",
                json!({"path": "file", "old_text": old_text, "new_text": ""}),
            ),
            named,
        );
    }
}

#[test]
fn an_absolute_link_into_the_root_is_refused_with_the_path_to_use() {
    let scratch = Scratch::new();
    scratch
        .put("v2/app.conf", "")
        .put("private/key", "")
        .link("current", scratch.path("v2"))
        .link("conf", scratch.path("v2/app.conf"));
    scratch.link("out", &scratch.outside).link("hidden", scratch.path("private"));
    let agent = scratch.binary(&["--deny", "private"]);
    for path in ["current/app.conf", "conf"] {
        holds(
            &agent.fails("outside-root", "read_file", json!({"path": path})),
            r#"Use "v2/app.conf" instead"#,
        );
        holds(
            &agent.fails("outside-root", "write_file", json!({"path": path, "content": ""})),
            r#"Use "v2/app.conf" instead"#,
        );
    }
    holds(&agent.fails("outside-root", "list_dir", json!({"path": "current"})), r#"Use "v2" instead"#);
    for path in ["out/secret.txt", "hidden/key"] {
        assert!(!agent.call("read_file", &json!({"path": path})).stderr.contains("instead"), "{path}");
    }
}

#[test]
fn a_diff_leaves_out_the_lines_that_an_edit_only_quoted() {
    let scratch = Scratch::new();
    let arguments = json!({"path": "file", "old_text": "a\nb\nc\nd", "new_text": "A\nb\nc\nD"});
    let report = scratch.put("file", "a\nb\nc\nd\n").binary(&[]).ok("edit_file", arguments);
    assert_eq!(report, "Edited file\n@@ line 1 @@\n-a\n+A\n@@ line 4 @@\n-d\n+D\n");
}
