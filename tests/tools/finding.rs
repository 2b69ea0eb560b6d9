//! `list_dir`, `glob` and `grep`.

use rootbound::Code;
use serde_json::json;

use super::texts::ENCODINGS;
use crate::support::{Agent, Scratch, holds, open};

fn repository() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .put(".gitignore", "\u{FEFF}node_modules/\r\n*.log\r\n/top.txt\r\n")
        .put("src/.gitignore", "!kept.log\ngenerated.rs\n");
    scratch.put(".ignore", "vendored.rs").put("logo.png", b"\x89PNG\r\n\x1a\n\0word").link("linked", "src");
    let texts =
        [".git/config", ".hidden", "node_modules/x.js", "a.log", "top.txt", "src/top.txt", "src/kept.log"];
    for path in
        texts.into_iter().chain(["src/other.log", "src/generated.rs", "src/vendored.rs", "src/lib.rs"])
    {
        scratch.put(path, "word\n");
    }
    scratch
}

#[test]
fn a_listing_is_sorted_and_hides_nothing_at_depth_one() {
    let scratch = Scratch::new();
    scratch.put(".gitignore", "b*").put("b.txt", "twelve bytes").link("a", "b.txt").pipe("c").folder(".git");
    let sandbox =
        open(scratch.put("data/hidden", "").grant().mount_read_only("data", scratch.folder("../empty")));
    let expected = "dir\t.git\nfile\t.gitignore\t2b\nlink\ta\nfile\tb.txt\t12b\nother\tc\ndir\tdata\n";
    assert_eq!(sandbox.ok("list_dir", json!({})), format!("{expected}\n[Mounted read-only: data/.]"));
    assert_eq!(sandbox.ok("list_dir", json!({"path": "data"})), "(empty directory)");
    sandbox.fails(Code::NotDirectory, "list_dir", json!({"path": "b.txt"}));
}

#[test]
fn a_deep_listing_names_noise_and_does_not_enter_it() {
    let scratch = repository();
    let listing = scratch.sandbox().ok("list_dir", json!({"depth": 3}));
    for named in [
        "dir\t.git\n",
        "dir\tnode_modules\n",
        "file\tsrc/lib.rs\t5b\n",
        "1 ignored (node_modules); 1 git data (.git)",
    ] {
        holds(&listing, named);
    }
    assert!(
        !listing.contains(".git/") && !listing.contains("x.js") && !listing.contains("linked/"),
        "{listing}"
    );
}

#[test]
fn searches_honour_nested_ignore_files_and_say_what_they_skipped() {
    let scratch = repository();
    let sandbox = scratch.sandbox();
    let files = |more: serde_json::Value| {
        let mut arguments = json!({"pattern": "word", "output": "files"});
        arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        sandbox.ok("grep", arguments)
    };
    let skipped = "[Skipped: 6 ignored (a.log, node_modules, …); 1 git data (.git); 1 binary (logo.png); \
                   1 symlinked (linked). include_ignored adds the ignored.]";
    assert_eq!(files(json!({})), format!(".hidden\nsrc/kept.log\nsrc/lib.rs\nsrc/top.txt\n\n{skipped}"));
    assert!(
        files(json!({"path": "src"}))
            .starts_with("src/kept.log\nsrc/lib.rs\nsrc/top.txt\n\n[Skipped: 3 ignored")
    );
    assert_eq!(files(json!({"path": "node_modules"})), "node_modules/x.js\n");
    let everything = files(json!({"include_ignored": true}));
    assert!(
        everything.contains("node_modules/x.js\n") && !everything.contains(".git/config"),
        "{everything}"
    );
}

#[test]
fn globs_match_by_name_or_by_path() {
    let scratch = Scratch::new();
    let sandbox =
        scratch.put("a.rs", "").put("src/b.rs", "").put("src/deep/c.rs", "").put("src/d.ts", "").sandbox();
    for (path, pattern, expected) in [
        (".", "*.rs", "a.rs\nsrc/b.rs\nsrc/deep/c.rs\n"),
        (".", "./*.rs", "a.rs\n"),
        (".", "src/*.{rs,ts}", "src/b.rs\nsrc/d.ts\n"),
        (".", "**/deep/**", "src/deep/c.rs\n"),
        (".", "de*/", "src/deep\n"),
        (".", "!deep", "a.rs\nsrc/b.rs\nsrc/d.ts\n"),
        ("src", "deep/*", "src/deep/c.rs\n"),
        ("src", "src/deep/*", "src/deep/c.rs\n"),
        (".", "*.py", "[No matches.]"),
    ] {
        assert_eq!(sandbox.ok("glob", json!({"path": path, "pattern": pattern})), expected, "{pattern}");
    }
    for pattern in ["", "[a", "../*"] {
        sandbox.fails(Code::InvalidArgument, "glob", json!({"pattern": pattern}));
    }
}

#[test]
fn line_numbers_agree_across_tools_in_every_encoding() {
    for encoding in ENCODINGS {
        let scratch = Scratch::new();
        let before = encoding.random_text(&mut fastrand::Rng::with_seed(5), 30_000, &["\r\n", "\n"]);
        let (number, word) = (before.matches('\n').count() + 2, before.split(' ').next().unwrap());
        let sandbox = open(
            scratch.put("file", encoding.encode(&format!("{before}\nfound {word}\r\n"))).grant().json(true),
        );
        assert_eq!(
            sandbox.whole("grep", json!({"pattern": format!("^found {word}$")})),
            format!("file:{number}:found {word}\n")
        );
        let line = sandbox.whole("read_file", json!({"path": "file", "tail": 1, "line_numbers": true}));
        assert_eq!(line, format!("{number}\tfound {word}\r\n"));
        holds(&sandbox.whole("file_info", json!({"path": "file"})), &format!("lines: {number}\n"));
        holds(&sandbox.edit("file", "found", "lost").unwrap(), &format!("@@ line {number} @@"));
    }
}

#[test]
fn a_name_cannot_forge_a_line() {
    let scratch = Scratch::new();
    let sandbox = scratch
        .put("a\nfile\tforged\t1b", "word")
        .put("b:7:forged", "word\rb:8:forged")
        .put("[No matches.]", "")
        .sandbox();
    let listing = sandbox.ok("list_dir", json!({}));
    assert_eq!(
        listing,
        "file\t\"[No matches.]\"\t0b\nfile\t\"a\\nfile\\tforged\\t1b\"\t4b\nfile\tb:7:forged\t15b\n"
    );
    let found = sandbox.ok("grep", json!({"pattern": "word"}));
    assert_eq!(found, "\"a\\nfile\\tforged\\t1b\":1:word\n\"b:7:forged\":1:word␍b:8:forged\n");
    assert_eq!(sandbox.ok("read_file", json!({"path": "\"a\\nfile\\tforged\\t1b\""})), "word");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a disk that takes any bytes as a name")]
fn a_name_that_is_not_utf8_is_reported() {
    use std::os::unix::ffi::OsStrExt;

    let scratch = Scratch::new();
    std::fs::write(scratch.folder("sub").join(std::ffi::OsStr::from_bytes(b"caf\xE9")), "word").unwrap();
    let found = scratch.sandbox().ok("grep", json!({"pattern": "word"}));
    assert_eq!(found, "[No matches. Skipped: 1 with a non-UTF-8 name, in (sub).]");
}

#[test]
fn results_stop_at_a_few_hundred_with_a_cursor() {
    let scratch = Scratch::new();
    (0..700).for_each(|number| _ = scratch.put(&format!("sub/{number}"), "word"));
    let sandbox = scratch.sandbox();
    for (tool, arguments) in [
        ("grep", json!({"pattern": "word"})),
        ("glob", json!({"pattern": "*"})),
        ("list_dir", json!({"depth": 2})),
    ] {
        let pages = sandbox.pages(tool, arguments);
        assert_eq!(pages.len(), 3);
        holds(&pages[1].text, "\n[Showed lines 301-600 of a total not yet known. For the rest");
    }
    assert_eq!(sandbox.ok("list_dir", json!({"path": "sub"})).matches("file\t").count(), 700);
}

#[test]
fn a_long_line_shows_a_window_and_an_overlong_one_is_reported() {
    let scratch = Scratch::new();
    let line = |half: usize| format!("{0}needle{0}\n", "x".repeat(half));
    let found = scratch
        .put("file", [line(1 << 20), line(5 << 20), line(0)].concat())
        .sandbox()
        .ok("grep", json!({"pattern": "needle"}));
    assert!(found.len() < 700 && found.starts_with("file:1:…xxx") && found.contains("xneedlex"), "{found}");
    assert!(found.ends_with("x…\nfile:3:needle\n\n[Skipped: 1 line over 8 MiB long (file:2).]"), "{found}");
}

#[test]
fn a_search_that_uses_up_its_budget_returns_what_it_has() {
    let scratch = Scratch::new();
    scratch.put("0", "needle").put("1", "hay hay hay hay\n".repeat(1 << 20)).put("z", "needle");
    (2..20)
        .for_each(|number| std::fs::hard_link(scratch.path("1"), scratch.path(&number.to_string())).unwrap());
    let pages = scratch.sandbox().pages("grep", json!({"pattern": "needle"}));
    assert!(pages[0].text.starts_with("0:1:needle\n\n[Showed lines 1-1 "), "{}", pages[0].text);
    assert_eq!((pages.len(), &*pages[1].text), (2, "z:1:needle\n"));
}

#[test]
fn limits_on_patterns_and_depth_are_said() {
    let scratch = Scratch::new();
    let sandbox = scratch.put(&format!("{}file", "d/".repeat(101)), "word").sandbox();
    holds(&sandbox.ok("grep", json!({"pattern": "word"})), "[No matches. Skipped: 1 over 100 folders deep");
    holds(&sandbox.fails(Code::Limit, "grep", json!({"pattern": "a".repeat(4097)})), "4096");
    for pattern in ["f(", "(?=a)", r"\w{1000}{1000}", &"(".repeat(2000)] {
        holds(&sandbox.fails(Code::InvalidArgument, "grep", json!({"pattern": pattern})), "cannot be used");
    }
    assert_eq!(
        scratch
            .put("code", "f(x)")
            .sandbox()
            .ok("grep", json!({"pattern": "f(", "literal": true, "path": "code"})),
        "code:1:f(x)\n"
    );
}

#[test]
fn a_glob_may_be_absolute_or_a_folder_and_keeps_the_walk_out_of_others() {
    let scratch = Scratch::new();
    (0..20).for_each(|number| _ = scratch.put(&format!("crowded/{number}"), "word"));
    let mut limits = rootbound::Limits::default();
    limits.directory_entries = 10;
    let sandbox = open(scratch.put("z/sub/file", "word").grant().limits(limits));
    let absolute = format!("{}/z/*/*", scratch.root.display());
    for glob in [&*absolute, "/z/", "z/**", "!crowded"] {
        assert_eq!(
            sandbox.ok("grep", json!({"pattern": "word", "glob": glob})),
            "z/sub/file:1:word\n",
            "{glob}"
        );
    }
    assert_eq!(sandbox.ok("glob", json!({"path": "z", "pattern": absolute})), "z/sub/file\n");
    holds(&sandbox.fails(Code::Limit, "grep", json!({"pattern": "word"})), "in the folder \"crowded\"");
}
