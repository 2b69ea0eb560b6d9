//! `rootbound check`.

use serde_json::Value;

use crate::support::{Scratch, holds};

fn warnings(scratch: &Scratch, flags: &[&str]) -> Vec<String> {
    let report: Value =
        serde_json::from_str(&scratch.run(&[&["check", "--json"], flags].concat()).stdout).unwrap();
    report["warnings"].as_array().unwrap().iter().map(|warning| warning.as_str().unwrap().into()).collect()
}

#[test]
fn it_reports_the_grant_and_tries_to_leave_it() {
    let scratch = Scratch::new();
    let before = scratch.state();
    let finished = scratch.run(&[
        "check",
        "--root",
        "root",
        "--mount",
        "data=outside:ro",
        "--tools",
        "grep",
        "--quota",
        "1GiB",
    ]);
    assert_eq!((finished.code, scratch.state()), (0, before));
    holds(&finished.stdout, &format!(". is {} (read-write)", scratch.root.display()));
    holds(&finished.stdout, &format!("data is {} (read-only)", scratch.outside.display()));
    for line in [
        "tools     grep, fetch_full_result",
        "wasi:filesystem/types",
        "timeoutMs: 30000",
        "quota     1.0 GiB",
        "landlock ",
        "refused (outside-root)",
    ] {
        holds(&finished.stdout, line);
    }
}

#[test]
fn it_shows_the_guards_what_they_cover_and_what_is_still_in_reach() {
    let scratch = Scratch::new();
    for path in [
        ".env",
        ".env.example",
        "deep/tls.pem",
        ".git/config",
        ".git/HEAD",
        ".ssh/a",
        "secrets.py",
        "pay/may",
    ] {
        scratch.put(path, "");
    }
    scratch.put(".aiignore", "pay/").put("shared", "").link(".npmrc", "shared");
    let section = |name: &str, flags: &[&str]| {
        let report = scratch.run(&[&["check", "root", "--json"], flags].concat()).stdout;
        serde_json::from_value::<Vec<String>>(serde_json::from_str::<Value>(&report).unwrap()[name].take())
            .unwrap()
    };
    let subjects = |flags: &[&str]| {
        let warnings = section("warnings", flags);
        warnings.iter().map(|warning| warning.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    for pattern in [" .env* ", " *.git/config ", " .mcp.json ", " .clineignore "] {
        holds(&section("guards", &[]).join("\n"), pattern);
    }
    let hidden = [
        ".env",
        ".git/config",
        ".npmrc",
        ".ssh",
        "deep/tls.pem",
        "pay",
        "shared",
        "and all that .aiignore lists",
    ];
    assert_eq!(section("hidden", &[]), hidden);
    assert_eq!(section("protected", &[]), [".aiignore", ".git"]);
    assert_eq!(subjects(&[]), [".git", "secrets.py"]);
    assert_eq!(
        subjects(&["--allow", "*.pem", "--deny", ".git", "--deny", "shared"]),
        ["deep/tls.pem", "secrets.py"]
    );
    holds(
        &section("warnings", &["--allow", ".git/HEAD"]).join("\n"),
        ".git/HEAD can be changed, because --allow",
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux, for /dev/shm")]
fn it_warns_of_a_root_that_a_restart_would_wipe() {
    let in_memory = tempfile::tempdir_in("/dev/shm").unwrap();
    holds(
        &warnings(&Scratch::new(), &["--root", in_memory.path().to_str().unwrap()])[0],
        "ephemeral filesystem (tmpfs)",
    );
}

#[test]
fn it_makes_nothing_and_warns_of_a_missing_root() {
    let scratch = Scratch::new();
    let before = scratch.state();
    let flags = ["--root", "projcet", "--audit", "audit.jsonl"];
    holds(&warnings(&scratch, &flags)[0], "projcet does not exist");
    assert_eq!(scratch.run(&[&["tools"], &flags[..]].concat()).code, 0);
    for refused in [
        &["--root", "no/parent"][..],
        &["--root", "root", "--mount", "inner=root/new"],
        &["--audit", "no/log"],
    ] {
        assert_eq!(scratch.run(&[&["check"], refused].concat()).code, 2, "{refused:?}");
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn it_warns_of_patterns_that_match_nothing_and_of_links_that_slip_past_them() {
    let scratch = Scratch::new();
    scratch.put("private/notes", "").put("settings", "").link("locked", "settings");
    let flags =
        ["--deny", "private", "--deny", "privat/", "--deny-write", "*.lock", "--deny-write", "locked"];
    let found = warnings(&scratch, &[&["--root", "root"], &flags[..]].concat()).join("\n");
    holds(&found, r#"the deny pattern "privat/" matches nothing"#);
    holds(&found, r#"the deny-write pattern "*.lock" matches nothing"#);
    holds(&found, "locked is a link to settings, which no pattern covers");
    assert!(!found.contains(r#""private""#), "{found}");
}

#[test]
fn it_names_what_other_programs_run_with_flags_that_protect_it() {
    let scratch = Scratch::new();
    scratch.put(".git/hooks/pre-commit", "").put("app/.github/workflows/ci.yml", "").put(".mcp.json", "{}");
    scratch.put("node_modules/left-pad/package.json", "").put("Makefile", "");
    let report = |flags: &[&str]| scratch.run(&[&["check", "--root", "root"], flags].concat()).stdout;
    let suggested = "--deny-write .github --deny-write Makefile";
    holds(&report(&[]), &format!("suggested {suggested}\n"));
    holds(&report(&[]), ".github/workflows");

    let flags: Vec<_> = suggested.split(' ').collect();
    holds(&report(&flags), "suggested none");
    holds(&report(&["--read-only"]), "suggested none");
    for path in [".git/hooks/pre-commit", "app/.github/workflows/new.yml", ".mcp.json"] {
        scratch.binary(&flags).fails(
            if path.starts_with("app") { "read-only" } else { "held" },
            "write_file",
            serde_json::json!({"path": path, "content": ""}),
        );
    }
}

#[test]
fn it_shows_tenants_and_warns_when_they_would_share_a_root() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["token", "add", "acme", "--tokens", "tokens.json"]).code, 0);
    let shared = warnings(&scratch, &["--root", "root", "--tokens", "tokens.json"]).join("\n");
    holds(&shared, "all tenants share the same files");

    let tenants = "tenants:\n  acme: {quota: 1MiB, readOnly: true}\n  acne: {maxBytes: 2KiB}";
    scratch
        .put("acme/.env", "")
        .put("../grant.yaml", format!("root: {}/{{tenant}}\n{tenants}", scratch.root.display()));
    let report = scratch.run(&["check", "--config", "grant.yaml", "--tokens", "tokens.json"]).stdout;
    for line in [
        "acme: read-only, quota 1.0 MiB",
        "acne: maxBytes 2.0 KiB",
        "acne has terms of its own, but no token",
        "hidden    acme/.env",
    ] {
        holds(&report, line);
    }
    assert!(!report.contains("share"), "{report}");
}
