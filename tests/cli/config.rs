//! Config files load as people save them, and a wrong one says where.

use serde_json::Value;

use crate::support::{Finished, Scratch, holds};

const HARNESS: &str = r#"schemaVersion: 1
name: reporter
model: {provider: anthropic, temperature: 0.2}
capabilities:
  - pack: "@render-harness/cap-memory-pg"
    config: {table: notes}
  - pack: "@render-harness/cap-filesystem"
    config:
      root: ROOT   # the disk
      readOnly: false
      maxBytes: 4
"#;

fn run(scratch: &Scratch, config: impl AsRef<[u8]>, arguments: &[&str]) -> Finished {
    scratch.put("../grant.yaml", config).run(&[arguments, &["--config", "grant.yaml"]].concat())
}

fn rooted(scratch: &Scratch, config: &str) -> String {
    config.replace("ROOT", scratch.root.to_str().unwrap())
}

fn tool_names(finished: &Finished) -> Vec<&str> {
    finished.stdout.lines().map(|line| line.split(' ').next().unwrap()).collect()
}

#[test]
fn a_harness_file_gives_the_packs_tools_and_caps() {
    let scratch = Scratch::new();
    let call =
        |tool: &str, arguments: &str| run(&scratch, rooted(&scratch, HARNESS), &["call", tool, arguments]);
    let tools = run(&scratch, rooted(&scratch, HARNESS), &["tools"]);
    assert_eq!(
        tool_names(&tools),
        ["read_file", "list_dir", "write_file", "delete_file", "fetch_full_result"]
    );
    assert_eq!(call("fs.write_file", r#"{"path": "a/b", "content": "text"}"#).code, 0);
    holds(&call("fs.write_file", r#"{"path": "a/b", "content": "texts"}"#).stderr, "too-large");
    assert_eq!(call("fs.read_file", r#"{"path": "a/b"}"#).stdout, "text");
    holds(&call("fs.list_dir", "{}").stdout, "dir\t");
    assert_eq!((call("fs.delete_file", r#"{"path": "a/b"}"#).code, scratch.has("a/b")), (0, false));

    let read_only = run(&scratch, rooted(&scratch, HARNESS).replace("false", "true"), &["tools"]);
    assert_eq!(tool_names(&read_only), ["read_file", "list_dir", "fetch_full_result"]);

    let with_our_pack = rooted(&scratch, HARNESS).replace("@render-harness/cap-f", "@rootbound/cap-f");
    assert_eq!(tool_names(&run(&scratch, with_our_pack, &["tools"])), tool_names(&tools));
}

#[test]
fn a_file_loads_however_it_was_saved() {
    let scratch = Scratch::new();
    let yaml = rooted(
        &scratch,
        "# Zoë's\n---\nroot: ROOT\nreadOnly: true  # for now\ndeny: [secrets/*]\ntools: [grep, write_file]\n",
    );
    let json = "// Zoë's\n{\n\t\"root\": \"ROOT\", /* for now */\n\t\"readOnly\": true,\n\t\"tools\": [\"grep\", \"write_file\"]\n}";
    for text in [yaml, rooted(&scratch, json)] {
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        for bytes in [
            text.into_bytes(),
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into_bytes(),
        ] {
            let finished = run(&scratch, bytes, &["tools"]);
            assert_eq!(tool_names(&finished), ["grep", "fetch_full_result"], "{}", finished.stderr);
        }
    }
}

#[test]
fn a_wrong_file_names_the_line_and_the_key() {
    let scratch = Scratch::new();
    for (config, expected) in [
        (
            "root: ROOT\r\nreadonly: true",
            "grant.yaml:2: `readonly` is not a known key. The nearest is `readOnly`",
        ),
        (
            "/* a\nb */ {\"root\": \"ROOT\",\n\"read_only\": true}",
            "grant.yaml:3: `read_only` is not a known key. The nearest is `readOnly`",
        ),
        ("root: ROOT\nreadOnly: maybe", "grant.yaml:2: `readOnly` must be true or false"),
        ("root: ROOT\nreadOnly:", "grant.yaml:2: `readOnly` must be true or false"),
        (
            "root: ROOT\nreadOnly: true\nreadOnly: false",
            "grant.yaml:3: not valid YAML or JSON: duplicate mapping key: readOnly",
        ),
        (
            "{\"root\": \"ROOT\", \"readOnly\": true,\n\"readOnly\": false}",
            "grant.yaml:2: not valid YAML or JSON: duplicate key: readOnly",
        ),
        ("{\"root\": \"ROOT\", \"deny\": [\"\u{85}\",\n{}]}", "grant.yaml:2: `deny` must be text"),
        ("root: ROOT\n---\nreadOnly: true", "grant.yaml:3: not valid YAML"),
        ("root: work", "grant.yaml:1: `root` must be an absolute path"),
        ("root: ROOT\nmaxBytes: -1", "grant.yaml:2: `maxBytes` is wrong"),
        ("root: ROOT\nmaxBytes: 1.024", "grant.yaml:2: `maxBytes` is wrong"),
        ("root: ROOT\nmaxBytes: 1.000", "grant.yaml:2: `maxBytes` is wrong"),
        (
            "root: ROOT\nlimits:\n  timeout: 5",
            "grant.yaml:3: `limits.timeout` is not a known key. The nearest is `timeoutMs`",
        ),
        ("mounts:\n  data:\n    readOnly: true", "grant.yaml:2: `mounts.data` needs"),
        ("root: ROOT\ndeny:\n  - .env\n  - {a: b}", "grant.yaml:4: `deny` must be text"),
        ("root: ROOT\ndeny:\n  - *.pem", "grant.yaml:3: not valid YAML"),
        ("- root", "grant.yaml:1: the file must hold keys"),
        ("# nothing", "grant.yaml grants nothing"),
        (
            "schemaVersion: 1\nname: x",
            "without the pack @render-harness/cap-filesystem, so it grants nothing",
        ),
        (
            &HARNESS.replace("readOnly", "readonly"),
            "grant.yaml:10: `capabilities.config.readonly` is not a known key",
        ),
        (&format!("{HARNESS}    readOnly: true"), "grant.yaml:12: `capabilities.readOnly` is also given"),
        (&format!("readOnly: true\n{HARNESS}"), "grant.yaml:1: `readOnly` belongs under"),
    ] {
        let finished = run(&scratch, rooted(&scratch, config), &["tools"]);
        assert_eq!(finished.code, 2, "{config}");
        holds(&finished.stderr, expected);
    }
}

#[test]
fn patterns_that_look_like_other_things_stay_as_written() {
    let scratch = Scratch::new();
    let config = rooted(&scratch, "# Zoë\r\nroot: ROOT\ndeny: [no, 1.10, 007, 0x1F, 1e3, 2026-12-25]");
    let report: Value = serde_json::from_str(&run(&scratch, config, &["check", "--json"]).stdout).unwrap();
    assert_eq!(report["deny"], serde_json::json!(["no", "1.10", "007", "0x1F", "1e3", "2026-12-25"]));
}

#[test]
fn flags_win_but_cannot_undo_read_only_or_deny() {
    let scratch = Scratch::new();
    scratch.put("a", "").put("b", "").put("c", "0123456789").folder("../data");
    let config = format!(
        "root: /nowhere\nmaxBytes: 2\ndeny: a\nmounts:\n  data: {{path: {}, readOnly: true}}",
        scratch.outside.display()
    );
    let call = |tool, arguments| {
        let flags = ["--root", "root", "--max-bytes", "1KiB", "--deny", "b", "--mount", "data=data"];
        run(&scratch, &config, &[&["call", tool, arguments][..], &flags].concat())
    };
    assert_eq!(call("list_dir", "{}").stdout, "file\tc\t10b\ndir\tdata\n\n[Mounted read-only: data/.]");
    holds(&call("make_dir", r#"{"path": "data/new"}"#).stderr, "read-only");
    holds(
        &run(&scratch, &config, &["tools", "--root", "root", "--deny", "!a"]).stderr,
        "could undo a `deny`",
    );
}
