//! A grant is what the operator meant, however it reached the command, or the start says why not.

use serde_json::json;

use super::server::{call, hello, text};
use crate::support::{CANARY, Finished, Scratch, finish, holds};

/// The scratch folder is the home folder, and `TENANT` is `acme`.
fn run(scratch: &Scratch, arguments: &[&str]) -> Finished {
    let mut command = scratch.command(arguments);
    command.env("HOME", &scratch.top).env("TENANT", "acme").env("EMPTY", "").env_remove("UNSET");
    finish(command.current_dir(&scratch.outside), "")
}

fn write(scratch: &Scratch, flags: &[&str]) -> Finished {
    run(scratch, &[&["call", "write_file", r#"{"path": "note", "content": "text"}"#], flags].concat())
}

#[test]
fn a_tilde_is_the_home_folder_in_every_path() {
    let scratch = Scratch::new();
    scratch
        .put("../data/file", "")
        .put("../grant.yaml", "root: ~/root\nmounts: {data: {path: ~/data}}\naudit: ~/log");
    for flags in [
        &["--root", "~/root", "--mount", "data=~/data:ro", "--audit", "~/log"][..],
        &["--root=$HOME/root", "--audit=${HOME}/log"],
        &["--root", "${userHome}/root", "--audit", "~/log"],
        &["--config", "~/grant.yaml"],
    ] {
        assert_eq!(write(&scratch, flags).code, 0, "{flags:?}");
        std::fs::remove_file(scratch.path("note")).unwrap();
        std::fs::remove_file(scratch.path("../log")).unwrap();
    }
    assert_eq!(run(&scratch, &["token", "add", "acme", "--tokens", "~/tokens.json"]).code, 0);
    assert_eq!(run(&scratch, &["component", "-o", "~/full.wasm"]).code, 0);
    assert_eq!(run(&scratch, &["tools", "--root", "~/root", "--component", "~/full.wasm"]).code, 0);
    assert!(scratch.has("../tokens.json") && scratch.outside.read_dir().unwrap().count() == 1);
}

#[test]
fn a_placeholder_that_nothing_filled_in_stops_the_start() {
    let scratch = Scratch::new();
    let before = scratch.state();
    for path in [
        "${workspaceFolder}",
        "${user_config.folder}/x",
        "${UNSET}",
        "../root/${EMPTY}",
        "$PROJECT",
        "%USERPROFILE%",
        "{{root}}",
        "{tenant_id}",
        "<your-folder>",
        "@ROOT@",
        "`pwd`",
        "work,ro",
        "C:\\work",
        "\"work\"",
        "work ",
        "~other/work",
    ] {
        for flags in [
            &["--root", path][..],
            &["--mount", &format!("data={path}:rw")],
            &["--root", "../root", "--audit", path],
        ] {
            let finished = write(&scratch, flags);
            assert!(finished.code == 2 && finished.stderr.contains(", which "), "{flags:?}: {finished:?}");
        }
    }
    assert_eq!(scratch.state(), before);

    scratch.folder("../outside/{{root}}");
    let finished = write(&scratch, &["--root", "{{root}}"]);
    assert_eq!(finished.code, 0);
    holds(&finished.stderr, "It is used because a folder has that name");
}

#[test]
fn variables_are_filled_in_as_the_harness_does() {
    let scratch = Scratch::new();
    let with_root = |root: &str| {
        let config = format!("{{root: '{}/{root}', maxBytes: '${{UNSET:-4}}'}}", scratch.root.display());
        let others = "model: ${UNSET}\ncapabilities:\n  - {pack: other, config: {key: '${UNSET}'}}";
        scratch.put(
            "../harness.yaml",
            format!("{others}\n  - {{pack: '@render-harness/cap-filesystem', config: {config}}}"),
        );
        write(&scratch, &["--config", "~/harness.yaml"])
    };
    holds(
        &with_root("tenants/${UNSET}").stderr,
        "harness.yaml:4: `capabilities.config.root` uses ${UNSET}, which is not set",
    );
    holds(&with_root("tenants/${EMPTY}").stderr, "which is empty");
    assert!(!scratch.has("tenants"));
    for (root, made) in [
        ("tenants/${TENANT}/work", "tenants/acme/work"),
        ("${UNSET:-shared}", "shared"),
        ("a${EMPTY:-}", "a"),
    ] {
        assert_eq!(with_root(root).code, 0, "{root}");
        assert_eq!(scratch.text(&format!("{made}/note")), "text");
    }
}

#[test]
fn each_plausible_reading_of_a_pattern_is_hidden() {
    let scratch = Scratch::new();
    for path in [".env", "secrets/key", "{{name}}/key", "app/[id]/key", "conf/prod.yaml"] {
        scratch.put(path, CANARY);
    }
    for (pattern, hidden) in [
        ("~/root/.env", &[".env"][..]),
        ("$HOME/root/secrets", &["secrets/key"]),
        ("root/conf/prod.yaml", &["conf/prod.yaml"]),
        (".env,secrets", &[".env", "secrets/key"]),
        (".env secrets/", &[".env", "secrets/key"]),
        (r#"[".env", "secrets"]"#, &[".env", "secrets/key"]),
        ("'.env'", &[".env"]),
        ("{{name}}/", &["{{name}}/key"]),
        ("app/[id]", &["app/[id]/key"]),
        ("conf\\prod.yaml", &["conf/prod.yaml"]),
        ("secrets/.", &["secrets/key"]),
        ("conf//prod.yaml", &["conf/prod.yaml"]),
        ("conf/../.env", &[".env"]),
        (".env:secrets", &[".env", "secrets/key"]),
    ] {
        for path in hidden {
            scratch.binary(&["--allow", "*", "--deny", pattern]).fails(
                "denied",
                "read_file",
                json!({"path": path}),
            );
            scratch.binary(&["--allow", "*", "--deny-write", pattern]).fails(
                "read-only",
                "delete_file",
                json!({"path": path}),
            );
        }
    }
}

#[test]
fn a_pattern_that_can_hide_nothing_is_warned_of_at_the_start_and_by_check() {
    let scratch = Scratch::new();
    for (pattern, warning) in [
        ("~/.ssh", "names nothing inside a granted folder"),
        ("${workspaceFolder}/.env", "holds a variable"),
        (r"\.env$", "looks like a regular expression"),
    ] {
        let flags = ["--root", "~/root", "--deny", pattern];
        holds(&run(&scratch, &[&["serve"], &flags[..]].concat()).stderr, warning);
        holds(&run(&scratch, &[&["check"], &flags[..]].concat()).stdout, warning);
    }
    scratch.put(".env", "");
    let report = run(&scratch, &["check", "--root", "~/root", "--deny", ".env,secrest"]).stdout;
    holds(&report, r#"pattern "secrest" matches nothing"#);
}

#[test]
fn numbers_are_taken_as_programs_write_them() {
    let scratch = Scratch::new();
    let config = format!(
        r#"{{"root": {:?}, "maxBytes": 3.0, "quota": 1e6, "limits": {{"timeoutMs": 5000.0}}}}"#,
        scratch.root
    );
    scratch.put("../grant.json", config);
    holds(&write(&scratch, &["--config", "~/grant.json"]).stderr, "at most 3 (maxBytes)");
    assert_eq!(write(&scratch, &["--root", "~/root", "--max-bytes", "5000.0", "--max-chars", "1e3"]).code, 0);
    for unclear in ["5.000", "1.5", "NaN", "inf", "-1.0"] {
        assert_eq!(
            write(&scratch, &["--root", "~/root", &format!("--max-bytes={unclear}")]).code,
            2,
            "{unclear}"
        );
    }
}

#[test]
fn the_configs_protected_paths_stay_whatever_the_flags_say() {
    let scratch = Scratch::new();
    scratch.put("../grant.yaml", "root: ~/root\ndenyWrite: note");
    holds(&write(&scratch, &["--config", "~/grant.yaml", "--deny-write", "other"]).stderr, "read-only: ");
    holds(
        &write(&scratch, &["--config", "~/grant.yaml", "--deny-write", "!note"]).stderr,
        "could undo a `denyWrite`",
    );
}

#[test]
fn serve_takes_folders_as_the_reference_server_does() {
    let scratch = Scratch::new();
    scratch.put("notes/file", "root").put("../notes/file", "first").put("../b/notes/file", "second");
    scratch.put("../data/inner/file", "inner");
    let dirs = ["~/root", "../data/inner", "../notes", "~/b/notes/", "../data", "../data"];
    let full = |path: &str| scratch.path(path).to_str().unwrap().to_owned();
    for (path, expected) in [
        ("notes/file".into(), "root"),
        ("notes-2/file".into(), "first"),
        (full("../b/notes/file"), "second"),
        ("data/inner/file".into(), "inner"),
        (full("../data/inner/file"), "inner"),
        (full("../outside/secret.txt"), "outside-root"),
    ] {
        let mut command = scratch.command(&[&["serve"], &dirs[..]].concat());
        command.env("HOME", &scratch.top).current_dir(&scratch.outside);
        let lines = format!("{}\n{}\n", hello("2025-06-18"), call(1, "read_file", json!({"path": path})));
        let answer = finish(&mut command, &lines).stdout.lines().last().unwrap().parse().unwrap();
        assert!(text(&answer).starts_with(expected), "{path}: {answer}");
    }
    holds(&run(&scratch, &[&["check"], &dirs[..]].concat()).stdout, "notes-3");
    assert_eq!(run(&scratch, &["serve", "../root", "--root", "../data"]).code, 2);
    holds(&run(&scratch, &["serve", "../data/inner", "../data"]).stderr, "one inside the other");
}

#[test]
fn a_grant_from_a_program_is_taken_as_it_is() {
    let scratch = Scratch::new();
    scratch.put("../${TENANT}/${TENANT}", CANARY);
    let grant =
        json!({"root": scratch.path("../${TENANT}"), "deny": [r"$\{TENANT\}"], "history": false}).to_string();
    assert_eq!(write(&scratch, &["--grant", &grant]).code, 0);
    assert!(scratch.has("../${TENANT}/note") && !scratch.has("../acme"));
    holds(
        &run(&scratch, &["call", "read_file", r#"{"path": "${TENANT}"}"#, "--grant", &grant]).stderr,
        "denied",
    );
    let odd_name = "a\u{7f}\u{85}\u{2028}\u{ffff}";
    let grant = json!({"root": scratch.path(odd_name), "maxBytes": 500}).to_string();
    assert_eq!(write(&scratch, &["--grant", &grant]).code, 0);
    assert!(scratch.has(&format!("{odd_name}/note")));
    for (grant, cause) in [("{}", "nothing is granted"), (r#"{"readonly": true}"#, "readOnly")] {
        let refused = write(&scratch, &["--grant", grant]);
        assert_eq!(refused.code, 2);
        holds(&refused.stderr, cause);
    }
}
