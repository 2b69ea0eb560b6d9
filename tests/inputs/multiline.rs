//! Matches that span lines, in `grep` and `replace_text`.

use serde_json::json;

use crate::support::{Agent, Scratch, holds, open};

const CODE: &str = "import a\nimport debug\n\ncall(\n    1,\n    2)\ncall(3)\nimport debug";

#[test]
fn a_search_gives_every_line_of_a_match_whatever_the_line_ends() {
    let scratch = Scratch::new();
    for text in [CODE.to_owned(), CODE.replace('\n', "\r\n")] {
        let agent = scratch.put("a", text).binary(&[]);
        let grep = |pattern: &str, output: &str| {
            agent.ok("grep", json!({"pattern": pattern, "multiline": true, "output": output}))
        };
        assert_eq!(grep(r"call\([^)]*\)", "content"), "a:4:call(\na:5:    1,\na:6:    2)\na:7:call(3)\n");
        assert_eq!(grep(r"call\([^)]*\)", "count"), "a:2\n");
        assert_eq!(grep(r"debug\n", "content"), "a:2:import debug\n");
        assert_eq!(grep(r"^$", "content"), "a:3:\n");
        assert_eq!(grep(r"(?s)1,.*2\)$", "files"), "a\n");
        holds(&grep(r"1,.*2", "content"), "No matches");
        let literal = json!({"pattern": "(\n    1", "literal": true, "multiline": true, "context": 1});
        assert_eq!(agent.ok("grep", literal), "a-3-\na:4:call(\na:5:    1,\na-6-    2)\n");
        holds(&agent.fails("invalid-argument", "grep", json!({"pattern": r"a\nb"})), "`multiline`");
    }
}

#[test]
fn a_replacement_deletes_and_joins_lines_and_keeps_encoding_and_line_ends() {
    let scratch = Scratch::new();
    let utf16 =
        |text: &str| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let agent = scratch.binary(&[]);
    for (pattern, replacement, expected) in [
        (r"^import debug\n?", "", "import a\n\ncall(\n    1,\n    2)\ncall(3)\n"),
        (r"\(\s+(\d),\s+", "($1, ", "import a\nimport debug\n\ncall(1, 2)\ncall(3)\nimport debug"),
        (
            r"call(\([^)]*\))",
            "try:\n  run$1",
            "import a\nimport debug\n\ntry:\n  run(\n    1,\n    2)\ntry:\n  run(3)\nimport debug",
        ),
        (r"a\r?\n.*$", "z", "import z\n\ncall(\n    1,\n    2)\ncall(3)\nimport debug"),
        (
            r"^call\($(\r\n|\n)|,[\r\n]+",
            "(\n",
            "import a\nimport debug\n\n(\n    1(\n    2)\ncall(3)\nimport debug",
        ),
        (r"^[^\n]*\d[^\n]*$", "#", "import a\nimport debug\n\ncall(\n#\n#\n#\nimport debug"),
    ] {
        scratch
            .put("lf", CODE)
            .put("crlf", CODE.replace('\n', "\r\n"))
            .put("wide", utf16(&CODE.replace('\n', "\r\n")));
        holds(
            &agent.ok(
                "replace_text",
                json!({"pattern": pattern, "replacement": replacement, "multiline": true}),
            ),
            "in 3 files",
        );
        assert_eq!(
            [scratch.text("lf"), scratch.text("crlf")],
            [expected.to_owned(), expected.replace('\n', "\r\n")]
        );
        assert_eq!(scratch.bytes("wide"), utf16(&expected.replace('\n', "\r\n")));
    }
    let deletion =
        json!({"pattern": "import a\n", "replacement": "", "literal": true, "multiline": true, "path": "lf"});
    assert_eq!(
        agent.ok("replace_text", deletion),
        "Replaced 1 match in 1 file\nlf:1\n@@ lf line 1 @@\n-import a\n"
    );
    holds(
        &agent.fails("invalid-argument", "replace_text", json!({"pattern": "a\nb", "replacement": ""})),
        "`multiline`",
    );
}

#[test]
fn a_match_is_found_anywhere_in_a_long_file_and_pages_lose_no_line() {
    let scratch = Scratch::new();
    let text: String = (0..60_000).map(|number| format!("begin {number}\nend\n")).collect();
    let sandbox = open(scratch.put("long", &text).put("too-long", "x\n".repeat(9 << 20)).grant().json(true));
    let found = sandbox.whole("grep", json!({"pattern": r"\d*77\nend", "multiline": true, "path": "long"}));
    let lines =
        |number: u32| format!("long:{}:begin {number}\nlong:{}:end\n", 2 * number + 1, 2 * number + 2);
    assert!(found == (77..60_000).step_by(100).map(lines).collect::<String>());
    let counted = sandbox.ok("grep", json!({"pattern": r"end\nbegin", "multiline": true, "output": "count"}));
    holds(&counted, "long:59999");
    holds(&counted, "1 over 16 MiB, too large for `multiline` (too-long)");
}
