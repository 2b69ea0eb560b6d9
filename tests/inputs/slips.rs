//! A model's slips are refused with what to send instead, and results say what really happened.

use serde_json::{Value, json};

use crate::support::{Scratch, holds};

fn steps(count: u32) -> String {
    (1..=count).map(|number| format!("def step_{number}(data):\n    return data + {number}\n\n")).collect()
}

/// Each way for a model to make `new` the whole text of the file at `path`, which holds `old`.
fn writes(path: &str, old: &str, new: &str) -> Vec<(&'static str, Value)> {
    let signed =
        |sign: char, text: &str| text.lines().map(|line| format!("{sign}{line}\n")).collect::<String>();
    let (removed, added) = (signed('-', old), signed('+', new));
    let envelope = |body: String| json!({"patch": format!("*** Begin Patch\n{body}*** End Patch")});
    vec![
        ("write_file", json!({"path": path, "content": new})),
        ("edit_file", json!({"path": path, "old_text": old, "new_text": new})),
        (
            "apply_patch",
            json!({"patch": format!("--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n{removed}{added}")}),
        ),
        ("apply_patch", envelope(format!("*** Add File: {path}\n{added}"))),
        ("apply_patch", envelope(format!("*** Delete File: {path}\n*** Add File: {path}\n{added}"))),
    ]
}

/// Every tool refuses, with `quoted` in its message, and writes it with `as_is`.
#[track_caller]
fn is_a_slip(path: &str, old: &str, new: &str, quoted: &str) {
    let scratch = Scratch::new();
    for (tool, mut arguments) in writes(path, old, new) {
        let refusal = scratch.put(path, old).binary(&[]).fails("invalid-argument", tool, arguments.clone());
        assert!(refusal.contains(quoted) && refusal.contains("`as_is`"), "{tool}: {refusal}");
        assert_eq!(scratch.text(path), old);
        arguments["as_is"] = true.into();
        scratch.binary(&[]).ok(tool, arguments);
        assert_eq!(scratch.text(path).trim_end(), new.trim_end());
    }
}

#[test]
fn a_placeholder_for_text_is_refused() {
    let placeholder = "# ... (the remaining steps stay as they were) ...";
    is_a_slip("steps.py", &steps(40), &format!("{}{placeholder}\n", steps(2)), placeholder);
}

#[test]
fn a_replacement_is_judged_too_and_a_rename_in_a_remark_is_no_slip() {
    let scratch = Scratch::new();
    let old = format!("# ... existing data ...\n{}", steps(40));
    for (pattern, replacement) in [(r"(?s)def step_3.*", "# ... rest unchanged ..."), (r":\n    ", r":\n\t")]
    {
        let agent = scratch.put("steps.py", &old).binary(&[]);
        let mut arguments = json!({"pattern": pattern, "replacement": replacement, "multiline": true});
        holds(&agent.fails("invalid-argument", "replace_text", arguments.clone()), "`as_is`");
        assert_eq!(scratch.text("steps.py"), old);
        arguments["as_is"] = true.into();
        agent.ok("replace_text", arguments);
        holds(&scratch.text("steps.py"), replacement);
    }
    scratch
        .put("steps.py", &old)
        .binary(&[])
        .ok("replace_text", json!({"pattern": "data", "replacement": "x"}));
    assert_eq!(scratch.text("steps.py"), old.replace("data", "x"));
}

#[test]
fn our_own_output_is_not_written_back() {
    let scratch = Scratch::new();
    scratch.put("steps.py", steps(40));
    let numbered = scratch.binary(&[]).ok("read_file", json!({"path": "steps.py", "line_numbers": true}));
    is_a_slip("steps.py", &steps(40), &numbered, r#""1\tdef step_1(data):""#);
    let page = scratch.binary(&["--max-bytes", "800"]).ok("read_file", json!({"path": "steps.py"}));
    is_a_slip("steps.py", &steps(40), &page, "[Showed bytes 0-800");
    let headed = scratch.binary(&[]).ok("read_files", json!({"paths": ["steps.py"]}));
    is_a_slip("steps.py", &steps(40), &headed, "==> steps.py <==");

    scratch.put("old.txt", b"Gr\xFC\xDFe aus K\xF6ln\n");
    for (flags, path) in [(&[][..], "old.txt"), (&["--json", "--max-bytes", "800"], "steps.py")] {
        let read = scratch.binary(flags).ok("read_file", json!({"path": path}));
        scratch.binary(&[]).fails("invalid-argument", "write_file", json!({"path": path, "content": read}));
    }
    for content in ["1\tAda\n2\tAlan\n3\tGrace\n", "1\tAda\n2\tAlan\n3\tGrace\n4\tEdsger\n"] {
        scratch.binary(&[]).ok("write_file", json!({"path": "people.tsv", "content": content}));
    }
}

#[test]
fn line_breaks_that_are_escaped_twice_are_refused() {
    let page = r"# Plan\n\nFirst we'll measure.\n\n- one\n- two\n";
    is_a_slip("plan.md", "# Plan\n\nTo do.\n", page, "Send real line breaks");
    let scratch = Scratch::new();
    let agent = scratch.put("log.md", "one\n").binary(&[]);
    agent.fails(
        "invalid-argument",
        "write_file",
        json!({"path": "log.md", "content": r"two\n", "mode": "append"}),
    );
    let mut report = json!({"title": "Plan", "sections": [{"heading": "Steps", "markdown": page}]});
    holds(&agent.fails("invalid-argument", "write_report", report.clone()), "escaped twice");
    report["as_is"] = true.into();
    agent.ok("write_report", report);
    agent.ok(
        "write_file",
        json!({"path": "plan.json", "content": json!({"plan": "# Plan\n\n- one\n- two\n"}).to_string()}),
    );
}

#[test]
fn text_is_not_written_as_a_binary_format() {
    let scratch = Scratch::new();
    let agent = scratch.binary(&[]);
    agent.ok("write_report", json!({"title": "Lease", "sections": [{"heading": "Rent", "markdown": "900"}]}));
    let before = scratch.link("current", "lease.docx").state();
    for (path, content, advice) in [
        ("lease.docx", "# Lease\n", "write_report"),
        ("current", "# Lease\n", "write_report"),
        ("new.xlsx", "a,b\n1,2\n", "write_file with a name that ends in .csv"),
    ] {
        for (tool, arguments) in
            writes(path, "", content).into_iter().step_by(3).take(if path == "current" { 1 } else { 2 })
        {
            holds(&agent.fails("invalid-argument", tool, arguments), advice);
        }
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_programs_typed_writes_are_not_judged() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("a.py", steps(40)).put("b.py", steps(40)).sandbox();
    sandbox.write("a.py", "# ... the rest is unchanged ...\n").unwrap();
    sandbox.edit("b.py", &steps(40), r"one\ntwo\nthree\n").unwrap();
    sandbox.apply_patch("*** Begin Patch\n*** Add File: c.docx\n+text\n*** End Patch").unwrap();
    assert_eq!([scratch.text("b.py"), scratch.text("c.docx")], [r"one\ntwo\nthree\n", "text\n"]);
}

#[test]
fn no_text_file_of_this_project_is_a_slip() {
    let scratch = Scratch::new();
    let sandbox = scratch.sandbox();
    let mut count = 0;
    for folder in ["docs", "guest/kit", "guest/files", "host/cli", "host/packages", "tests/inputs", "wit"] {
        let top = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        for path in crate::support::state(&top).into_keys() {
            let Ok(content) = std::fs::read_to_string(top.join(&path)) else { continue };
            let arguments = json!({"path": format!("{folder}/{path}"), "content": content}).to_string();
            sandbox.call("write_file", &arguments).unwrap();
            count += 1;
        }
    }
    assert!(count > 150, "{count}");
}

#[test]
fn nothing_goes_up_from_a_folder_that_is_not_there() {
    let scratch = Scratch::new();
    scratch
        .put("portal/scratch/a", "")
        .put("portal/b", "")
        .put("../data/x/y/z", "")
        .link("link", "absent/../portal/b");
    let before = scratch.state();
    let agent = scratch.binary(&["--mount", "data=data"]);
    for (tool, arguments) in [
        ("delete_tree", json!({"path": "portal/scrach/.."})),
        ("delete_tree", json!({"path": "portal/scrach/../scratch"})),
        ("delete_file", json!({"path": "portal/scrach/../b"})),
        ("delete_tree", json!({"path": "absent/../data/x"})),
        ("move_file", json!({"source": "portal/scrach/..", "destination": "moved"})),
        ("write_file", json!({"path": "portal/new/../b", "content": "x"})),
        ("write_file", json!({"path": "link", "content": "x"})),
        ("make_dir", json!({"path": "one/../two"})),
        ("read_file", json!({"path": "absent/../portal/b"})),
    ] {
        agent.fails("not-found", tool, arguments);
    }
    for path in [
        "portal/scratch/..",
        "portal/scratch/../",
        "portal/scratch/../.",
        "data/x/y/..",
        "portal/../data/x/y/..",
    ] {
        agent.fails("invalid-argument", "delete_tree", json!({"path": path}));
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_mismatch_far_down_is_shown_beside_the_files_line() {
    let scratch = Scratch::new();
    let lines: Vec<_> = (1..=200).map(|number| format!("    total += price_{number};\n")).collect();
    let agent = scratch.put("sum.js", lines.concat()).binary(&[]);
    let wrong = [&lines[100..123], &["    total -= discount;\n".into()], &lines[124..130]].concat();
    let lacking = [&lines[100..103], &lines[104..130]].concat();
    let first_wrong = [&["    total = 0;\n".into()], &lines[101..130]].concat();
    for (sent, line, has) in [
        (wrong, 124, "total -= discount;"),
        (lacking, 104, "total += price_105;"),
        (first_wrong, 101, "total = 0;"),
    ] {
        let hunk: String = sent.iter().map(|line| format!("-{line}")).collect();
        for (tool, name, arguments) in [
            (
                "apply_patch",
                "the hunk",
                json!({"patch": format!("--- a/sum.js\n+++ b/sum.js\n@@ -101,30 +101,0 @@\n{hunk}")}),
            ),
            ("edit_file", "`old_text`", json!({"path": "sum.js", "old_text": sent.concat(), "new_text": ""})),
        ] {
            let refusal = agent.fails("no-match", tool, arguments);
            holds(
                &refusal,
                &format!(
                    r#"differs is {line}: the file has "    total += price_{line};" where {name} has "    {has}"."#
                ),
            );
            holds(&refusal, &format!("\n    total += price_{line};\n"));
        }
    }
}

#[test]
fn a_result_says_what_really_happened() {
    let scratch = Scratch::new();
    let agent = scratch
        .put("run.sh", "one\ntwo\n")
        .put("archive", "moved here by mistake")
        .put("b.txt", "")
        .binary(&[]);
    let patch = |patch: &str| agent.ok("apply_patch", json!({"patch": patch}));
    let of_mode = patch("diff --git a/run.sh b/run.sh\nold mode 100644\nnew mode 100755\n");
    assert!(of_mode.starts_with("No change") && of_mode.contains("file mode"), "{of_mode}");
    let section = |old: &str, new: &str| format!("*** Update File: run.sh\n@@\n-{old}\n+{new}\n");
    let twice =
        patch(&format!("*** Begin Patch\n{}{}*** End Patch", section("one", "1"), section("two", "2")));
    assert_eq!(twice, "Patched 1 file, +2 -2\nmodified run.sh +2 -2\n");
    let anew = patch("*** Begin Patch\n*** Delete File: run.sh\n*** Add File: run.sh\n+3\n*** End Patch");
    assert_eq!(anew, "Patched 1 file, +1 -0\nmodified run.sh +1 -0\n");

    for tool in ["move_file", "copy_file"] {
        let refusal =
            agent.fails("already-exists", tool, json!({"source": "b.txt", "destination": "archive"}));
        assert!(refusal.contains("a file, not a folder") && !refusal.contains("overwrite"), "{refusal}");
    }
    assert!(!agent.run(&["tools", "--json"]).stdout.contains("for good"));
}
