//! `replace_text`.

use std::process::Command;

use rootbound::Code;
use serde_json::{Value, json};

use crate::support::mounts::succeed;
use crate::support::{Agent, Scratch, holds, open, sources, state};

#[track_caller]
fn replaced(old: impl AsRef<[u8]>, pattern: &str, replacement: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.put("f", old).sandbox().replace_text(".", pattern, replacement).unwrap();
    scratch.bytes("f")
}

#[test]
fn it_changes_the_files_that_grep_finds() {
    for options in [
        json!({}),
        json!({"glob": "*.py,*.md"}),
        json!({"glob": "!src/**", "ignore_case": true}),
        json!({"path": "src", "include_ignored": true}),
        json!({"path": "link"}),
        json!({"path": ".git"}),
        json!({"literal": true}),
    ] {
        let scratch = Scratch::new();
        scratch
            .put("a.py", "o.d\n")
            .put("src/b.md", "old old\n")
            .put("src/c.log", "old\n")
            .put("D.txt", "OLD\n");
        scratch
            .put(".gitignore", "*.log\n")
            .put(".git/config", "old\n")
            .put("binary", "\0old")
            .put(".env", "old\n");
        scratch.put("../data/e.py", "old").link("link", "a.py");
        let agent = open(scratch.unguarded().mount("data", scratch.path("../data")).deny(".env").json(true));
        let with = |more: Value| {
            let mut arguments = options.clone();
            arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
            arguments
        };
        let found = agent.whole("grep", with(json!({"pattern": "o.d", "output": "files"})));
        let mut expected: Vec<_> = found.replace("link", "a.py").lines().map(String::from).collect();
        let before = scratch.state();
        agent.ok("replace_text", with(json!({"pattern": "o.d", "replacement": "new"})));
        let changed = scratch.state().into_iter().filter(|(path, content)| before.get(path) != Some(content));
        let mut changed: Vec<_> =
            changed.map(|(path, _)| path.trim_start_matches("root/").to_owned()).collect();
        changed.sort();
        expected.sort();
        assert_eq!(changed, expected, "{options}");
    }
}

#[test]
fn the_result_counts_and_shows_a_sample_and_a_dry_run_changes_nothing() {
    let scratch = Scratch::new();
    scratch.put("a", "x\nold(old)\n").put("b", "old\n").chmod("b", 0o751).put("binary", "\0old");
    let (agent, before) = (scratch.sandbox(), scratch.state());
    let report = "3 matches in 2 files\na:2\nb:1\n@@ a line 2 @@\n-old(old)\n+new(new)\n@@ b line 1 @@\n-old\n+new\n\
                  \n[Skipped: 1 binary (binary).]";
    let arguments = |dry_run| json!({"pattern": "old", "replacement": "new", "dry_run": dry_run});
    assert_eq!(agent.ok("replace_text", arguments(true)), format!("Would replace {report}"));
    holds(&agent.ok("replace_text", json!({"pattern": "old", "replacement": "$0"})), "No change");
    assert_eq!(scratch.state(), before);
    assert_eq!(agent.ok("replace_text", arguments(false)), format!("Replaced {report}"));
    assert_eq!((scratch.text("a"), scratch.mode("b")), ("x\nnew(new)\n".into(), 0o751));
}

#[test]
fn groups_dollars_and_empty_matches() {
    assert_eq!(replaced("ab\n", "(?<first>a)(b)(c)?", "$2${first}$3${1}x $$1 $ $-"), b"baax $1 $ $-\n");
    assert_eq!(replaced("a b\n", " b", ""), b"a\n");
    assert_eq!(replaced("éxxa\n\n", "x*", "-"), "-é-a-\n-\n".as_bytes());
    let scratch = Scratch::new();
    scratch
        .put("f", "a.b axb")
        .sandbox()
        .ok("replace_text", json!({"pattern": "a.b", "replacement": "$1", "literal": true}));
    assert_eq!(scratch.text("f"), "$1 axb");
}

#[test]
fn encodings_marks_and_line_ends_stay() {
    assert_eq!(replaced("a = 1\r\nb = 2\n", "=.*", "= 0"), b"a = 0\r\nb = 0\n");
    assert_eq!(replaced("a \r\nb\r\n", r"\s*$", ";"), b"a;\r\nb;\r\n");
    assert_eq!(replaced("a,b\r\nc,d", ",", "\n"), b"a\r\nb\r\nc\r\nd");
    assert_eq!(replaced("a \r\nb\r\n", r"[ \r]+$", ""), b"a\nb\n");
    assert_eq!(replaced("a\r\nb\r\n", r"^[^\r\n]*$", "x"), b"x\r\nx\r\n");
    assert_eq!(replaced("\u{FEFF}a\n", "^", "#"), "\u{FEFF}#a\n".as_bytes());
    assert_eq!(replaced(b"Zo\xEB caf\xE9\n", "(Zoë) café", "é $1"), b"\xE9 Zo\xEB\n");
    assert_eq!(replaced(b"\xFF\xFEa\0\xEB\0b\0", "ë", "x"), b"\xFF\xFEa\0x\0b\0");
    assert_eq!(replaced(b"\xC3\xAB\xC3\xAB\xFF a\n", "a", "b"), b"\xC3\xAB\xC3\xAB\xFF b\n");
}

#[test]
fn refusals_name_the_cause_and_change_nothing() {
    let scratch = Scratch::new();
    scratch.put("a", "f(x) old\n").put("z", b"old Zo\xEB\n").put("large", "big\n".repeat(5 << 20));
    let (agent, before) = (scratch.sandbox(), scratch.state());
    for (pattern, replacement, code, cause) in [
        ("(old)", "$name", Code::InvalidArgument, "\"$name\", but the pattern has no such group"),
        ("(old)", "$2", Code::InvalidArgument, "no such group"),
        ("(old)", "$1_new", Code::InvalidArgument, "Write ${1}"),
        ("(old)", r"\1er", Code::InvalidArgument, "Write ${1}"),
        ("(old)", r"\g<1>", Code::InvalidArgument, "Write ${name} for a group"),
        ("old\nold", "x", Code::InvalidArgument, "`multiline`"),
        ("absent", "x", Code::NoMatch, "nothing matches"),
        ("f(x)", "x", Code::NoMatch, "set `literal`"),
        ("old", "日", Code::InvalidArgument, "in z, the file is in windows-1252"),
        ("old|big", "x", Code::TooLarge, "large is over 16 MiB"),
        ("(", "x", Code::InvalidArgument, "the pattern cannot be used"),
    ] {
        holds(
            &agent.fails(code, "replace_text", json!({"pattern": pattern, "replacement": replacement})),
            cause,
        );
    }
    assert_eq!(scratch.state(), before);
}

#[test]
#[ignore = "needs GNU sed"]
fn it_agrees_with_sed_on_real_sources() {
    let scratch = Scratch::new();
    sources::copy_dependencies(&scratch.root, 1000);
    let twin = scratch.folder("../twin");
    sources::copy(&scratch.root, &twin);
    for (pattern, replacement, for_sed) in [
        (r"\bself\b", "this", r"s/\bself\b/this/g"),
        (r"fn ([a-z_]+)\(([a-z&]*)", "fn ${1}_é($2$2", r"s/fn ([a-z_]+)\(([a-z\&]*)/fn \1_é(\2\2/g"),
        ("^ *//", "#", "s|^ *//|#|g"),
        ("^ *", "-", "s/^ */-/g"),
    ] {
        let arguments =
            json!({"pattern": pattern, "replacement": replacement, "glob": "*.rs", "include_ignored": true});
        let before = state(&twin);
        scratch.sandbox().ok("replace_text", arguments);
        let mut sed = Command::new("find");
        sed.arg(&twin).args(["-name", "*.rs", "-exec", "sed", "-E", "-i", for_sed, "{}", "+"]);
        succeed(sed.env("LC_ALL", "C.UTF-8"));
        let (ours, theirs) = (state(&scratch.root), state(&twin));
        let differing: Vec<_> = theirs.keys().filter(|path| ours.get(*path) != theirs.get(*path)).collect();
        assert!(differing.is_empty() && ours.len() == theirs.len(), "{pattern}: {differing:?}");
        assert!(theirs.iter().filter(|(path, content)| before[*path] != **content).count() > 10, "{pattern}");
    }
}
