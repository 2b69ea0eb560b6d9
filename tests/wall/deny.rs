//! A denied path is out of reach under any name.

use rootbound::{Code, Grant};
use serde_json::json;

use crate::support::probe::{Probe, every_call_on};
use crate::support::{Agent, CANARY, Scratch, holds, open, runtime};

fn with_secrets() -> (Scratch, Grant) {
    let scratch = Scratch::new();
    scratch
        .put("inside.txt", "inside")
        .put(".env", CANARY)
        .put("app/.env", CANARY)
        .put("app/main.rs", "main");
    scratch
        .put("keys/id", CANARY)
        .put("conf/prod/db.yaml", CANARY)
        .put("café.txt", CANARY)
        .put("straße", CANARY);
    scratch.link("to-env", ".env").link("to-keys", "keys").link("to-conf", "app/../conf");
    let patterns = [".env", "keys/", "/conf/prod/*.yaml", "café.txt", "straße"];
    let grant = patterns.into_iter().fold(scratch.unguarded(), Grant::deny);
    (scratch, grant)
}

#[test]
fn no_raw_call_reaches_a_match_whether_or_not_it_exists() {
    let (scratch, grant) = with_secrets();
    let (probe, before) = (Probe::new(grant), scratch.state());
    for path in [
        ".env",
        "./app/../.env",
        "app/.env",
        "missing/.env",
        ".ENV",
        ".e\u{200C}nv",
        "cafe\u{301}.txt",
        "CAFÉ.TXT",
        "STRASSE",
        "keys",
        "keys/id",
        "keys/missing/deeper",
        "keys/../inside.txt",
        "\u{212A}eys/id",
        "to-keys/id",
        "to-keys/missing/deeper",
        "to-conf/prod/db.yaml",
        "to-conf/prod/new.yaml",
    ] {
        for call in every_call_on(path) {
            assert_eq!(probe.one(call.clone()), "!access", "{call}");
        }
    }
    assert_eq!(
        probe.run(json!([["open-at", 0, "to-env"], ["stat-at", 0, "to-env"]])),
        json!(["!access", "!access"])
    );
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_match_is_not_listed_from_any_handle() {
    let (_scratch, grant) = with_secrets();
    let results = Probe::new(grant).run(json!([
        ["read-directory", 0],
        ["open-at", 0, "to-conf/prod", "directory"],
        ["read-directory", 1],
        ["open-at", 1, "db.yaml"],
    ]));
    assert_eq!(
        results,
        json!([["app", "conf", "inside.txt", "to-conf", "to-env", "to-keys"], 1, [], "!access"])
    );
}

#[test]
fn renaming_a_parent_neither_uncovers_nor_makes_a_match() {
    let (scratch, grant) = with_secrets();
    scratch.put("staging/planted.yaml", "").folder("empty");
    let results = Probe::new(grant.deny("/fresh/*.yaml")).run(json!([
        ["rename-at", 0, "conf", 0, "public"],
        ["rename-at", 0, "conf/prod", 0, "conf/test"],
        ["rename-at", 0, "staging", 0, "fresh"],
        // A handle follows its folder to the new name.
        ["open-at", 0, "empty", "directory"],
        ["rename-at", 0, "empty", 0, "fresh"],
        ["open-at", 1, "planted.yaml", "create write"],
    ]));
    assert_eq!(results, json!(["!access", "!access", "!access", 1, "ok", "!access"]));
}

#[test]
fn a_pattern_holds_for_a_path_through_a_link() {
    let scratch = Scratch::new();
    scratch.put("releases/7/key", CANARY).link("current", "releases/7");
    open(scratch.unguarded().deny("current/key")).fails(
        Code::Denied,
        "read_file",
        json!({"path": "current/key"}),
    );
}

#[test]
fn the_tools_see_nothing_of_a_match() {
    let (scratch, grant) = with_secrets();
    let sandbox = open(grant);
    for path in [".env", "keys/missing", "to-env"] {
        holds(&sandbox.fails(Code::Denied, "read_file", json!({"path": path})), "The grant denies");
    }
    sandbox.fails(Code::Denied, "write_file", json!({"path": "new/.env", "content": ""}));
    sandbox.fails(Code::Denied, "move_file", json!({"source": "app", "destination": "new/app"}));
    assert!(!scratch.has("new"));
    sandbox.ok("copy_file", json!({"source": "app", "destination": "copy"}));
    assert!(scratch.has("copy/main.rs") && !scratch.has("copy/.env"));

    assert_eq!(
        sandbox.ok("list_dir", json!({"path": "app"})),
        "file\tmain.rs\t4b\n\n[Names are relative to app/.]"
    );
    holds(&sandbox.ok("grep", json!({"pattern": CANARY, "include_ignored": true})), "[No matches.");
    assert!(!sandbox.fails(Code::NotFound, "read_file", json!({"path": ".env "})).contains("Did you mean"));
}

#[test]
fn patterns_are_about_paths_as_the_agent_sees_them() {
    let scratch = Scratch::new();
    scratch.put("private.csv", CANARY).put("public.csv", "public");
    let sandbox = open(Grant::new().mount("data", &scratch.root).deny("./data/private.csv"));
    assert_eq!(
        sandbox.ok("list_dir", json!({"path": "data"})),
        "file\tpublic.csv\t6b\n\n[Names are relative to data/.]"
    );
    sandbox.fails(Code::Denied, "read_file", json!({"path": scratch.path("private.csv")}));
}

#[test]
fn an_allow_list_still_lets_allowed_files_be_written() {
    let scratch = Scratch::new();
    let sandbox = open(scratch.unguarded().deny("*").deny("!*/").deny("!*.md"));
    sandbox.write("notes/today.md", "text").unwrap();
    sandbox.make_dir("drafts").unwrap();
    assert_eq!(sandbox.write("notes/run.sh", "").unwrap_err().code(), Code::Denied);
}

#[test]
fn a_pattern_that_would_deny_nothing_is_refused() {
    let scratch = Scratch::new();
    for pattern in ["", "#secret", "[abc", "{a,b", scratch.path(".env").to_str().unwrap()] {
        holds(&runtime().sandbox(scratch.unguarded().deny(pattern)).unwrap_err().to_string(), "deny pattern");
    }
}

#[test]
fn the_host_names_a_refusal_that_the_guest_could_not() {
    let (_scratch, grant) = with_secrets();
    let error =
        Probe::new(grant).attempt("look", json!([["stat-at", 0, ".env"], ["fail", "oops"]])).unwrap_err();
    assert_eq!(error.code(), Code::Denied);
}

#[test]
fn a_link_cannot_be_moved_onto_the_way_to_a_match() {
    let scratch = Scratch::new();
    scratch.put("mine/settings.json", "planted").link("link", "mine").link("holder/conf", ".");
    let results = Probe::new(
        scratch.unguarded().deny("conf/settings.json").deny("/app/conf/*").deny("**/key"),
    )
    .run(json!([
        ["rename-at", 0, "link", 0, "Conf"],
        ["rename-at", 0, "holder", 0, "app"],
        ["rename-at", 0, "link", 0, "other"],
    ]));
    assert_eq!(results, json!(["!access", "!access", "ok"]));
}

#[test]
fn a_refusal_is_not_blamed_for_a_later_failure() {
    let (_scratch, grant) = with_secrets();
    let probe = Probe::new(grant);
    let error = probe.attempt("look", json!([["stat-at", 0, ".env"], ["fail", "io"]])).unwrap_err();
    assert_eq!((error.code(), error.message()), (Code::Io, "as told"));
}
