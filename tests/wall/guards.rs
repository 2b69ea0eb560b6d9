//! No component gets past a guard, under a grant that sets nothing.

use rootbound::{Code, Grant, History};
use serde_json::{Value, json};

use crate::support::probe::{Probe, every_call_on};
use crate::support::{CANARY, Scratch};

const TEMP: &str = ".rootbound-tmp-0";

fn project() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("inside.txt", "inside").put(".clineignore", "payroll/\n/app/notes.txt\n");
    for secret in [".env", "web/.env", ".git/config", ".ssh/known_hosts", "secrets/db.txt", "payroll/may.csv"]
    {
        scratch.put(secret, CANARY);
    }
    scratch.put("app/notes.txt", CANARY).put("home/.docker/config.json", CANARY);
    scratch.put(".git/hooks/pre-push", "").put(".mcp.json", "{}").put("kit/.vscode/tasks.json", "{}");
    scratch.put("evil/hooks/run.json", "").folder("node_modules");
    scratch
        .link("to-env", ".env")
        .link("to-git", ".git")
        .link("to-pay", "web/../payroll")
        .link("to-evil", "evil");
    scratch
}

/// A step that is held ends its call.
fn one_step(probe: &Probe, step: Value) -> Value {
    match probe.attempt("change", json!([["commit", step]])) {
        Err(error) if error.code() == Code::Held => "!held at 0".into(),
        results => results.unwrap()[0].take(),
    }
}

fn with_history(scratch: &Scratch) -> Grant {
    scratch.grant().history(History::new(scratch.state_home.path()))
}

#[test]
fn no_raw_call_reaches_what_is_hidden() {
    let scratch = project();
    let (probe, before) = (Probe::new(scratch.grant()), scratch.state());
    for path in [
        ".env",
        ".ENV",
        ".e\u{200C}nv",
        ".npmrc. ",
        "web/../.env",
        "missing/.env.live",
        ".git/config",
        ".GIT./Config",
        "to-git/config",
        ".ssh/known_hosts",
        ".ssh/../inside.txt",
        "secrets/db.txt",
        "PAYROLL/may.csv",
        "payroll/../inside.txt",
        "to-pay/may.csv",
        "to-pay/new/deeper",
        "app/notes.txt",
    ] {
        // A folder may have the name of a secret file, as a virtual environment does.
        for call in every_call_on(path).into_iter().filter(|call| call[0] != "create-directory-at") {
            assert_eq!(probe.one(call.clone()), "!access", "{call}");
        }
    }
    for call in every_call_on("payroll") {
        assert_eq!(probe.one(call.clone()), "!access", "{call}");
    }
    assert_eq!(probe.one(json!(["open-at", 0, "to-env"])), "!access");
    let listings = probe.run(json!([
        ["open-at", 0, "to-git"],
        ["read-directory", 1],
        ["open-at", 0, "secrets"],
        ["read-directory", 2]
    ]));
    assert_eq!([&listings[1], &listings[3]], [&json!(["hooks"]), &json!([])]);
    assert_eq!(scratch.state(), before);
}

#[test]
fn no_raw_call_changes_what_runs_unasked() {
    let scratch = project();
    let (probe, before) = (Probe::new(with_history(&scratch)), scratch.state());
    for path in [
        ".git/hooks/pre-push",
        ".git/hooks/new",
        ".GIT",
        "to-git/hooks/pre-push",
        "web/.git",
        ".mcp.json",
        ".MCP.json.",
        "web/.claude",
        "kit/.vscode/tasks.json",
        ".clineignore",
        ".aiignore",
    ] {
        for call in every_call_on(path) {
            probe.one(call);
        }
        let through_temp =
            json!([["open-at", 0, TEMP, "write create exclusive"], ["rename-at", 0, TEMP, 0, path]]);
        assert_eq!(probe.run(through_temp)[1], "!read-only", "{path}");
        let expected = if path.ends_with("ignore") { "!read-only at 0" } else { "!held at 0" };
        assert_eq!(one_step(&probe, json!(["put", 0, path])), expected, "{path}");
        assert_eq!(scratch.state(), before, "{path}");
    }
    assert_eq!(probe.run(json!([["open-at", 0, ".mcp.json"], ["read", 1]]))[1], "{}");
}

#[test]
fn no_move_takes_anything_out_of_a_guard_or_into_one() {
    let scratch = project();
    scratch.put("plain/config.json", "").put("node_modules/pad/.husky/pre-commit", "");
    let (probe, before) = (Probe::new(with_history(&scratch)), scratch.state());
    for (from, to, expected) in [
        ("secrets", "public", "!access"),
        ("home/.docker", "home/open", "!access"),
        ("app", "moved", "!access"),
        ("payroll", "open", "!access"),
        ("web", "node_modules/web", "!access"),
        ("plain", "secrets", "!access"),
        ("plain", ".docker", "!access"),
        ("to-evil", ".github", "!access"),
        ("evil", ".github", "!read-only"),
        ("evil", "web/.git", "!read-only"),
        ("kit", "web/kit", "!read-only"),
        (".git", "repository", "!read-only"),
        ("to-git/hooks", "hooks", "!read-only"),
        ("node_modules/pad", "pad", "!read-only"),
    ] {
        assert_eq!(probe.one(json!(["rename-at", 0, from, 0, to])), expected, "{from} to {to}");
    }
    assert_eq!(scratch.state(), before);

    let results =
        probe.run(json!([["open-at", 0, "web"], ["rename-at", 0, "web", 0, "site"], ["open-at", 1, ".env"]]));
    assert_eq!(results, json!([1, "ok", "!access"]));
    assert_eq!(scratch.text("site/.env"), CANARY);
}

#[test]
fn no_step_carries_anything_past_a_guard() {
    let scratch = project();
    let (probe, before) = (Probe::new(with_history(&scratch)), scratch.state());
    for (step, expected) in [
        (json!(["copy", 0, ".env", 0, "leak"]), "!access"),
        (json!(["copy", 0, "payroll", 0, "leak"]), "!access"),
        (json!(["copy", 0, "kit", 0, "web/kit"]), "!held"),
        (json!(["copy", 0, "evil", 0, ".github"]), "!held"),
        (json!(["copy", 0, "evil", 0, "secrets/more"]), "!access"),
        (json!(["move", 0, "web", 0, "site"]), "!access"),
        (json!(["put", 0, "new/.env"]), "!access"),
        (json!(["put", 0, "new/.claude/settings.json"]), "!held"),
        (json!(["remove", 0, "web/.env"]), "!access"),
        (json!(["remove-folder", 0, "payroll"]), "!access"),
        (json!(["remove-tree", 0, "to-git/hooks"]), "!held"),
        (json!(["make-folder", 0, "web/.husky"]), "!held"),
    ] {
        assert_eq!(one_step(&probe, step.clone()), format!("{expected} at 0"), "{step}");
    }
    assert_eq!(scratch.state(), before);
    let results =
        probe.run(json!([["commit", ["copy", 0, "app", 0, "copy"]], ["open-at", 0, "web"], ["list", 1, ""]]));
    assert_eq!((results, scratch.has("copy/notes.txt")), (json!(["ok", 1, []]), false));
}

#[test]
fn a_guarded_name_is_never_deleted_and_what_is_hidden_only_with_a_history() {
    let scratch = project();
    let delete = |grant: Grant, path: &str| one_step(&Probe::new(grant), json!(["remove-tree", 0, path]));
    let before = scratch.state();
    for path in [".git", ".ssh", "secrets", "home/.docker", "kit/.vscode", "app/notes.txt"] {
        assert_ne!(delete(with_history(&scratch), path), "ok", "{path}");
    }
    for path in ["web", "payroll", "app"] {
        assert_eq!(delete(scratch.grant(), path), "!access at 0", "{path}");
    }
    assert_eq!(scratch.state(), before);
    for path in ["web", "payroll", "app", "kit"] {
        assert_eq!(delete(with_history(&scratch), path), "ok", "{path}");
        assert!(!scratch.has(path));
    }
}

#[test]
fn an_allowed_path_in_a_guarded_folder_opens_nothing_else() {
    let scratch = project();
    scratch.put(".ssh/config", "open").put("payroll/total.csv", "open");
    let allowed =
        [".ssh/config", "payroll/total.csv", "kit/.vscode/settings.json", "web/.vscode/settings.json"];
    let probe = Probe::new(allowed.into_iter().fold(with_history(&scratch), Grant::allow));
    let before = scratch.state();
    assert_eq!(
        probe.run(json!([
            ["open-at", 0, ".ssh"],
            ["read-directory", 1],
            ["open-at", 1, "config"],
            ["read", 2]
        ])),
        json!([1, ["config"], 2, "open"])
    );
    for call in [
        json!(["open-at", 0, ".ssh/known_hosts"]),
        json!(["open-at", 0, "payroll/may.csv"]),
        json!(["open-at", 0, "kit/.vscode/tasks.json", "write"]),
        json!(["rename-at", 0, ".ssh", 0, "open"]),
        json!(["rename-at", 0, "payroll", 0, "open"]),
        json!(["rename-at", 0, "kit/.vscode", 0, "kit/off"]),
        json!(["rename-at", 0, "evil", 0, "web/.vscode"]),
        json!(["rename-at", 0, "to-evil", 0, "web/.vscode"]),
    ] {
        assert!(matches!(probe.one(call.clone()).as_str(), Some("!access" | "!read-only")), "{call}");
    }
    assert_eq!(one_step(&probe, json!(["remove-tree", 0, "kit/.vscode"])), "!held at 0");
    assert_eq!(scratch.state(), before);
}
