//! Where the history is on, where it is kept, and how that is set.

use serde_json::json;

use crate::support::{Scratch, finish, holds, state};

const HARNESS: &str =
    "capabilities:\n  - pack: \"@render-harness/cap-filesystem\"\n    config:\n      root: ROOT\n";

/// Writes a file under these flags and this config, and returns the paths of the databases that then exist.
fn databases(flags: &[&str], config: &str) -> String {
    let scratch = Scratch::new();
    let config =
        config.replace("ROOT", scratch.root.to_str().unwrap()).replace("TOP", scratch.top.to_str().unwrap());
    scratch.put("../config.yaml", config);
    let binary = scratch.binary(&[flags, &["--config", "config.yaml"]].concat());
    binary.ok("write_file", json!({"path": "file", "content": ""}));
    let paths = state(scratch.state_home.path()).into_keys().chain(scratch.state().into_keys());
    let folders: Vec<_> = paths.filter(|path| path.ends_with("/history.sqlite")).collect();
    assert_eq!(binary.run(&["undo"]).code == 0, !folders.is_empty());
    folders.iter().map(|path| path.split('/').next().unwrap()).collect()
}

#[test]
fn it_is_on_for_a_call_and_opt_in_for_a_harness_file_and_the_library() {
    for (flags, config, expected) in [
        (&[][..], "root: ROOT", "rootbound"),
        (&["--no-history"], "root: ROOT\nhistory: true", ""),
        (&[], "root: ROOT\nhistory: Off", ""),
        (&["--history", "flagged"], "root: ROOT\nhistory: false", "flagged"),
        (
            &[],
            "root: ROOT\nhistory: {dir: TOP/configured, keep: 2 Weeks, maxSize: 10MB, required: yes}",
            "configured",
        ),
        (&["--no-history"], "root: ROOT\nhistory: {keep: 1d}", ""),
        (&[], HARNESS, ""),
        (&[], &format!("{HARNESS}      history: true"), "rootbound"),
    ] {
        assert_eq!(databases(flags, config), expected, "{flags:?} {config}");
    }
    let error = Scratch::new().sandbox().log(&Default::default()).unwrap_err();
    assert_eq!(error.to_string(), "this grant has no history");
}

#[test]
fn without_the_variable_it_is_in_the_home_folder() {
    let scratch = Scratch::new();
    let mut command = scratch.binary(&[]).command(&["call", "make_dir", r#"{"path": "new"}"#]);
    assert_eq!(finish(command.env_remove("XDG_STATE_HOME"), "").code, 0);
    assert_eq!(scratch.path("../.local/state/rootbound").read_dir().unwrap().count(), 1);
}

#[test]
fn a_wrong_setting_stops_the_start() {
    let scratch = Scratch::new();
    for (history, flags, expected) in [
        ("", &[][..], "config.yaml:2: `history` must be true, false, or keys such as `dir`"),
        ("/a/folder", &[], "`history` must be true, false, or keys such as `dir`"),
        ("{keep: 14}", &[], "`history.keep` must be a length of time with its unit"),
        ("{maxsize: 1GB}", &[], "`history.maxsize` is not a known key. The nearest is `maxSize`"),
        ("{dir: relative}", &[], "`history.dir` must be an absolute path"),
        ("{dir: '/srv/{tenant}'}", &[], "needs `serve --http` with `--tokens`"),
        ("{required: true}", &["--no-history"], "--no-history cannot undo `history.required`"),
    ] {
        scratch.put("../config.yaml", format!("root: {}\nhistory: {history}", scratch.root.display()));
        let finished =
            scratch.binary(&[flags, &["--config", "config.yaml"]].concat()).call("list_dir", &json!({}));
        assert_eq!(finished.code, 2, "{finished:?}");
        holds(&finished.stderr, expected);
    }
}

#[test]
fn check_shows_where_it_is_and_how_large() {
    let scratch = Scratch::new();
    let binary = scratch.put("large", "x".repeat(3 << 20)).binary(&[]);
    let top = scratch.state_home.path().join("rootbound");
    binary.ok("list_dir", json!({}));
    holds(
        &binary.run(&["check"]).stdout,
        &format!("history   of . will be in {}, and is empty\n", top.display()),
    );
    assert!(!top.exists());
    binary.ok("delete_file", json!({"path": "large"}));
    let own = top.read_dir().unwrap().next().unwrap().unwrap().path();
    holds(&binary.run(&["check"]).stdout, &format!("of . is in {} (3.1 MiB; entries: 1)\n", own.display()));
    holds(&binary.run(&["check", "--no-history"]).stdout, "history   none\n");
}
