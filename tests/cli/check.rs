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
fn it_warns_of_secrets_within_reach_only() {
    let scratch = Scratch::new();
    scratch
        .put(".gitignore", ".env")
        .put(".env", "")
        .put(".env.example", "")
        .put("deep/tls.pem", "")
        .put(".git/config", "");
    let subjects = |flags: &[&str]| {
        let warnings = warnings(&scratch, &[&["--root", "root", "--read-only"], flags].concat());
        warnings.iter().map(|warning| warning.split(' ').next().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(subjects(&[]), [".git", ".env", "deep/tls.pem"]);
    assert_eq!(subjects(&["--deny", ".*"]), ["deep/tls.pem"]);
}

#[cfg(target_os = "linux")]
#[test]
fn it_warns_of_a_root_that_a_restart_would_wipe() {
    let in_memory = tempfile::tempdir_in("/dev/shm").unwrap();
    holds(
        &warnings(&Scratch::new(), &["--root", in_memory.path().to_str().unwrap()])[0],
        "ephemeral filesystem (tmpfs)",
    );
}
