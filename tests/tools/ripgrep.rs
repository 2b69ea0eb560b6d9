//! `grep` and `glob` against ripgrep, on a real tree of several thousand files.

use std::process::Command;

use serde_json::json;

use crate::support::{Agent, Scratch, open, sources};

const PATTERNS: [(&str, &[&str]); 26] = [
    ("unsafe impl", &[]),
    ("unwrap_or_else(", &["--fixed-strings"]),
    ("[u8; 32]", &["--fixed-strings"]),
    ("safety:", &["--ignore-case"]),
    ("todo|fixme|xxx|hack", &["--ignore-case"]),
    ("Mutex|RwLock|Condvar", &[]),
    ("alpha|beta|gamma|delta|omega|sigma|kappa|lambda|theta|zeta|iota", &["--ignore-case"]),
    (r"fn \w+_mut\(", &[]),
    (r"^impl<.*> Drop for", &[]),
    (r"\w+Error::new", &["--ignore-case"]),
    (r"\bu128\b", &[]),
    (r"[ \t]+$", &[]),
    (r"^$", &["--glob=*.toml"]),
    (r"0x[0-9a-f]{16}\b", &[]),
    (r"\d+\.\d+\.\d+-\w+", &[]),
    (r"https?://[^\s)>]+\.org", &[]),
    (r"\p{Greek}", &[]),
    (r"[à-ÿ]\w+", &["--ignore-case"]),
    ("É", &["--ignore-case"]),
    (r"(?i)copyright \(c\) 20(1[0-9]|2\d)", &[]),
    (r"^\s*#\[cfg\((all|any)\(.*\)\)\]$", &[]),
    (r"(?-u)\x{21}{3}", &[]),
    (r"^.{200,}$", &["--glob=*.md"]),
    ("license", &["--glob=!*.rs", "--ignore-case"]),
    ("async fn", &["--glob=**/tests/**"]),
    ("no such text anywhere 7c1f", &[]),
];
const GLOBS: [&str; 8] =
    ["*", "*.rs", "Cargo.toml", "**/src/*.rs", "*.{md,yml}", "LICENSE-?[A-M]*", ".*", "**/benches/**/*.rs"];

#[test]
#[ignore = "needs ripgrep"]
fn matches_are_the_same() {
    let scratch = Scratch::new();
    sources::copy_dependencies(&scratch.root, 4500);
    scratch.put(".ignore", "examples/\nCHANGELOG.md\n!/b*/CHANGELOG.md\n");
    let sandbox = open(scratch.grant().json(true));
    // ripgrep's --glob overrides ignore files, and ours only narrows. So it picks among the files.
    let ripgrep = |arguments: &[&str]| {
        let mut command = Command::new("rg");
        command.args([
            "--no-config",
            "--hidden",
            "--no-require-git",
            "--no-ignore-parent",
            "--no-ignore-global",
        ]);
        let output = command
            .args(["--crlf", "--sort=path"])
            .args(arguments)
            .arg(".")
            .current_dir(&scratch.root)
            .output()
            .unwrap();
        assert!(output.stderr.is_empty(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).lines().map(|line| line[2..].to_owned()).collect::<Vec<_>>()
    };
    let unignored: std::collections::HashSet<_> = ripgrep(&["--files"]).into_iter().collect();
    assert!(unignored.len() > 4000);
    let place = |line: &str| line.splitn(3, ':').take(2).collect::<Vec<_>>().join(":");

    for (pattern, flags) in PATTERNS {
        let mut theirs = ripgrep(&[flags, &["--line-number", "--regexp", pattern]].concat());
        theirs.retain(|line| unignored.contains(line.split(':').next().unwrap()));
        let arguments = json!({
            "pattern": pattern,
            "literal": flags.contains(&"--fixed-strings"),
            "ignore_case": flags.contains(&"--ignore-case"),
            "glob": flags.iter().find_map(|flag| flag.strip_prefix("--glob=")),
            "max_results": 2000,
        });
        let ours = sandbox.whole("grep", arguments);
        assert_eq!(theirs.is_empty(), pattern.contains("7c1f"), "{pattern}");
        for (ours, theirs) in ours.lines().zip(&theirs) {
            // Of a long line we show a window.
            assert!(
                ours == theirs || (theirs.len() > 500 && place(ours) == place(theirs)),
                "{pattern}:\n{ours}\n{theirs}"
            );
        }
        assert_eq!(ours.lines().count(), theirs.len(), "{pattern}");
    }
    for glob in GLOBS {
        let mut theirs = ripgrep(&["--files", "--glob", glob]);
        theirs.retain(|path| unignored.contains(path));
        assert!(
            !theirs.is_empty() && sandbox.whole("glob", json!({"pattern": glob})).lines().eq(&theirs),
            "{glob}"
        );
    }
}
