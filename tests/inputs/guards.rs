//! What a grant without flags hides and protects, and the ordinary work that this must leave alone.

use serde_json::json;

use crate::support::mounts::Mounted;
use crate::support::{Agent, CANARY, Scratch, holds, state};

#[test]
fn a_secret_is_in_no_read_search_copy_diff_or_error() {
    let scratch = Scratch::new();
    #[rustfmt::skip]
    let secrets = [
        ".env.live", "deploy/id_ed25519", ".npmrc", ".git/config", "app/.env", "app/prod.env", "app/tls.KEY", "app/tls.pem.bak",
        "app/secrets.yaml", "app/secrets/db_password", ".aws/config", ".git/modules/lib/config", "gcp-service-account.json",
        ".envs/.production/.django", "etc/ssh_host_rsa_key", "terraform.tfstate.1699.backup",
    ];
    for secret in secrets {
        scratch.put(secret, format!("token = {CANARY}\n"));
    }
    let agent = scratch.put("app/main.py", "token = None\n").binary(&[]);
    for path in secrets {
        let patch = format!("*** Begin Patch\n*** Update File: {path}\n*** Move to: out\n*** End Patch");
        for (tool, arguments) in [
            ("read_file", json!({"path": path})),
            ("read_document", json!({"path": path})),
            ("file_info", json!({"path": path})),
            ("grep", json!({"pattern": "token", "path": path})),
            ("copy_file", json!({"source": path, "destination": "out"})),
            ("move_file", json!({"source": path, "destination": "out"})),
            ("edit_file", json!({"path": path, "old_text": "token = x", "new_text": "", "dry_run": true})),
            ("apply_patch", json!({"patch": patch})),
            ("write_file", json!({"path": path, "content": ""})),
            ("delete_file", json!({"path": path})),
        ] {
            let refusal = agent.fails("denied", tool, arguments);
            assert!(
                refusal.contains("guard for secrets") && refusal.contains("--allow"),
                "{tool}: {refusal}"
            );
            assert!(!refusal.contains(CANARY));
        }
    }
    scratch.link("out", scratch.outside.join("key.pem"));
    agent.fails("outside-root", "read_file", json!({"path": "out"}));
    holds(&agent.ok("read_files", json!({"paths": [".npmrc"]})), "--allow");
    holds(&agent.fails("denied", "read_file", json!({"path": ".aws/config"})), "--allow .aws/config");
    assert_eq!(
        agent.ok("grep", json!({"pattern": "token", "path": "app", "include_ignored": true})),
        "app/main.py:1:token = None\n"
    );
    holds(&agent.ok("grep", json!({"pattern": "token", "path": ".git"})), "No matches");
    holds(
        &agent.ok("replace_text", json!({"pattern": "token", "replacement": "key", "dry_run": true})),
        "1 match in 1 file",
    );
    holds(
        &agent.ok("copy_file", json!({"source": "app", "destination": "copy"})),
        "leaves out 6 hidden files",
    );
    assert_eq!(state(&scratch.path("copy")).into_keys().collect::<Vec<_>>(), ["main.py", "secrets"]);
}

#[test]
fn a_file_that_runs_unasked_is_not_changed_and_the_advised_flag_lifts_that() {
    let scratch = Scratch::new();
    scratch.put(".git/hooks/pre-push", "#!/bin/sh\n").put("worktree/.git", "gitdir: ../.git\n").folder("sub");
    for path in [
        ".git/hooks/pre-push",
        "worktree/.git",
        ".mcp.json",
        ".claude/settings.json",
        ".vscode/tasks.json",
        ".envrc",
        "sub/.bashrc",
    ] {
        let before = scratch.state();
        let append = json!({"path": path, "content": "run\n", "mode": "append"});
        let code = if path == ".envrc" { "denied" } else { "read-only" };
        let refusal = scratch.binary(&["--no-history"]).fails(code, "write_file", append.clone());
        let code = if code == "denied" { code } else { "held" };
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n+run\n*** End Patch");
        for dry_run in [true, false] {
            holds(
                &scratch.binary(&[]).fails(code, "apply_patch", json!({"patch": patch, "dry_run": dry_run})),
                "--allow",
            );
        }
        assert_eq!(scratch.state(), before);
        let advised = refusal.trim_end().rsplit_once("--allow ").unwrap().1;
        scratch.binary(&["--allow", advised]).ok("write_file", append);
        assert!(scratch.text(path).ends_with("run\n"));
    }
    assert_eq!(scratch.binary(&[]).ok("read_file", json!({"path": ".mcp.json"})), "run\n");
    let refusal = scratch.binary(&[]).fails("denied", "read_file", json!({"path": "$(reboot).pem"}));
    assert!(refusal.trim_end().ends_with("--allow."), "{refusal}");
}

#[test]
fn ordinary_files_are_not_guarded() {
    let scratch = Scratch::new();
    let agent = scratch.binary(&[]);
    #[rustfmt::skip]
    let paths = [
        "secrets.py", "pkg/credentials/store.go", "pkg/secrets/README.md", ".env.example", "config/secrets.example.yaml",
        "id_rsa.pub", "chart/templates/secret.yaml", "AGENTS.md", "Makefile", "package.json", ".github/workflows/ci.yml",
        ".gitignore", ".docker/Dockerfile", "src/config", ".claude/worktrees/fix/main.rs", "venv/.env/bin/activate",
        "src/.env.d.ts", "pkg/secrets/Cargo.toml", "locales/en/credentials.json",
    ];
    scratch.folder(".claude/worktrees/fix");
    for path in paths {
        agent.ok("write_file", json!({"path": path, "content": "old\n"}));
        agent.ok("edit_file", json!({"path": path, "old_text": "old", "new_text": "new"}));
    }
    assert_eq!(agent.ok("grep", json!({"pattern": "new"})).lines().count(), paths.len());
    agent.ok(
        "apply_patch",
        json!({"patch": "*** Begin Patch\n*** Add File: lib/credentials/a.go\n+a\n*** End Patch"}),
    );
    agent.ok("move_file", json!({"source": "pkg/credentials", "destination": "lib/secrets"}));
    agent.ok("delete_tree", json!({"path": "venv/.env"}));
}

#[test]
fn a_folder_that_only_holds_a_guarded_file_can_be_deleted_and_moved() {
    let scratch = Scratch::new();
    scratch.put("app/.env", CANARY).put("app/main.js", "").put("app/node_modules/tls/key.pem", CANARY);
    scratch
        .put("app/node_modules/tls/.vscode/settings.json", "{}")
        .link("app/node_modules/.bin/tls", "../tls/key.pem");
    let (agent, without_history) = (scratch.binary(&[]), scratch.binary(&["--no-history"]));
    assert_eq!(
        agent.ok("move_file", json!({"source": "app", "destination": "apps/web"})),
        "Moved app to apps/web"
    );
    assert_eq!(scratch.text("apps/web/.env"), CANARY);

    let before = scratch.state();
    for dry_run in [true, false] {
        let refusal =
            without_history.fails("denied", "delete_tree", json!({"path": "apps", "dry_run": dry_run}));
        holds(&refusal, "no history is kept");
    }
    let deleted = agent.ok("delete_tree", json!({"path": "apps"}));
    assert_eq!(
        deleted,
        "Deleted apps: 3 files in 6 folders, 2 bytes\n[The deletion also takes 2 hidden files.]"
    );
    assert_eq!(agent.run(&["undo"]).code, 0);
    assert_eq!(scratch.state(), before);

    let as_json = scratch
        .binary(&["--no-history", "--json"])
        .ok("delete_tree", json!({"path": "apps/web/node_modules"}));
    holds(&as_json, r#""note":"The deletion also takes 1 hidden file.""#);
    assert!(!scratch.has("apps/web/node_modules"));
}

#[test]
fn a_secret_is_not_deleted_where_the_history_cannot_keep_it() {
    let scratch = Scratch::new();
    scratch.put("app/.env", CANARY).put("app/large", "x".repeat(2 << 20)).put("../not-a-folder", "");
    scratch.put("../small.yaml", format!("root: {}\nhistory: {{maxSize: 1MiB}}", scratch.root.display()));
    let before = scratch.state();
    for flags in [["--config", "small.yaml"], ["--history", "not-a-folder/history"]] {
        holds(
            &scratch.binary(&flags).fails("limit", "delete_tree", json!({"path": "app"})),
            "could not be undone",
        );
        assert_eq!(scratch.state(), before);
    }
}

#[test]
#[ignore = "needs root, to mount a disk"]
fn a_move_to_another_disk_leaves_no_secret_behind() {
    let scratch = Scratch::new();
    let _disk = Mounted::small_disk(&scratch.folder("disk"));
    let before = scratch.put("app/.env", CANARY).put("app/main.js", "").state();
    let refusal =
        scratch.binary(&[]).fails("denied", "move_file", json!({"source": "app", "destination": "disk/app"}));
    holds(&refusal, "another disk");
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_copy_or_move_brings_no_file_that_runs_to_a_new_place() {
    let scratch = Scratch::new();
    let before = scratch.put("template/.vscode/tasks.json", "{}").put("template/a", "").state();
    for tool in ["copy_file", "move_file"] {
        let refusal =
            scratch.binary(&[]).fails("held", tool, json!({"source": "template", "destination": "new/app"}));
        assert!(refusal.contains("run unasked (.vscode)") && refusal.contains("--allow"), "{refusal}");
    }
    let patch = "*** Begin Patch\n*** Update File: template/a\n*** Move to: .mcp.json\n*** End Patch";
    holds(&scratch.binary(&[]).fails("held", "apply_patch", json!({"patch": patch})), "--allow");
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_replacement_in_a_tree_passes_over_guarded_files_and_says_so() {
    let scratch = Scratch::new();
    scratch.put("main.py", "old_name\n").put(".vscode/launch.json", "old_name only_here\n");
    let agent = scratch.binary(&[]);
    let replaced = agent.ok("replace_text", json!({"pattern": "old_name", "replacement": "new_name"}));
    holds(&replaced, "Replaced 1 match in 1 file");
    holds(&replaced, "1 matching but guarded (.vscode/launch.json)");
    holds(
        &agent.fails("held", "replace_text", json!({"pattern": "only_here", "replacement": ""})),
        "--allow",
    );
    assert_eq!(
        [scratch.text("main.py"), scratch.text(".vscode/launch.json")],
        ["new_name\n", "old_name only_here\n"]
    );
}

#[test]
fn every_ignore_file_hides_what_it_lists_however_it_was_saved() {
    let utf16: Vec<_> = "\u{FEFF}payroll/\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, content) in [
        (".clineignore", &b"payroll/\n"[..]),
        (".aiignore", &utf16),
        (".aiexclude", b"\xEF\xBB\xBFPayroll\r\n"),
        (".agentignore", b"# priv\xE9\n\n  ./payroll/  \n[unclosed\n{unclosed\n"),
        (".claudeignore", b"payroll\\may.csv"),
        (".cursorignore", b"*.csv\n!open.csv\n!.env\n"),
        (".geminiignore", b"# private\r/payroll/**"),
        (".rooignore", b"!include list\n!include absent\n"),
    ] {
        let scratch = Scratch::new();
        scratch.put(name, content).put("list", "payroll").put("payroll/may.csv", CANARY).put(".env", CANARY);
        let agent = scratch.put("open.csv", "canary").binary(&[]);
        assert_eq!(
            agent.ok("grep", json!({"pattern": "canary", "include_ignored": true})).lines().next(),
            Some("open.csv:1:canary")
        );
        assert!(
            !agent.ok("grep", json!({"pattern": "canary", "include_ignored": true})).contains(CANARY),
            "{name}"
        );
        let refusal = agent.fails("denied", "read_file", json!({"path": "payroll/may.csv"}));
        assert!(refusal.contains(name) && refusal.contains("--allow"), "{refusal}");
        holds(&agent.fails("read-only", "write_file", json!({"path": name, "content": ""})), "--allow");
        agent.fails("read-only", "delete_file", json!({"path": name}));
        assert_eq!(
            scratch.binary(&["--allow", "payroll/"]).ok("read_file", json!({"path": "payroll/may.csv"})),
            CANARY
        );
    }
}

#[test]
fn an_ignore_file_counts_from_the_next_call_on() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("a", "").put("b", "").sandbox();
    // Only a root that has been at rest for this long is taken to be unchanged by its timestamps.
    std::thread::sleep(std::time::Duration::from_secs(4));
    let names = || sandbox.ok("glob", json!({"pattern": "?"}));
    assert_eq!(names(), "a\nb\n");
    scratch.put(".aiignore", "a");
    assert_eq!(names(), "b\n");
    scratch.put(".aiignore", "b");
    assert_eq!(names(), "a\n");
    std::fs::remove_file(scratch.path(".aiignore")).unwrap();
    assert_eq!(names(), "a\nb\n");
}

#[test]
fn an_ignore_file_cannot_be_got_round_through_a_link_or_by_being_unreadable() {
    let scratch = Scratch::new();
    scratch.put("conf/list", "dist/").link(".cursorignore", "conf/list").put("dist/app.js", CANARY);
    let agent = scratch.binary(&[]);
    agent.fails("denied", "list_dir", json!({"path": "dist"}));
    agent.fails("read-only", "write_file", json!({"path": "conf/list", "content": ""}));
    agent.fails("read-only", "delete_tree", json!({"path": "conf"}));
    agent.fails("read-only", "move_file", json!({"source": "conf", "destination": "other"}));

    holds(
        &scratch.put(".aiignore", b"Geh\xE4lter/").binary(&[]).fails("denied", "list_dir", json!({})),
        "UTF-8",
    );
    std::fs::remove_file(scratch.path(".aiignore")).unwrap();
    scratch.link(".aiignore", "../outside/secret.txt");
    holds(
        &agent.fails("denied", "list_dir", json!({})),
        r#"".aiignore" cannot be read (it leads out of the root)"#,
    );
    holds(&agent.run(&["check"]).stdout, "cannot be read");
    holds(&scratch.binary(&["--allow", ".aiignore"]).ok("list_dir", json!({})), "conf");
}

#[test]
fn a_listed_folder_is_deleted_only_if_that_can_be_undone() {
    let scratch = Scratch::new();
    let before =
        scratch.put(".cursorignore", "dist/").put("dist/app.js", "a").put("dist/lib/b.js", "b").state();
    holds(
        &scratch.binary(&["--no-history"]).fails("denied", "delete_tree", json!({"path": "dist"})),
        "--history",
    );
    let agent = scratch.binary(&[]);
    holds(&agent.ok("delete_tree", json!({"path": "dist/", "dry_run": true})), "2 hidden files");
    assert_eq!(scratch.state(), before);
    holds(&agent.ok("delete_tree", json!({"path": "dist"})), "takes 2 hidden files");
    assert!(!scratch.has("dist"));
    assert_eq!(agent.run(&["undo"]).code, 0);
    assert_eq!(scratch.state(), before);
}

#[test]
fn allow_lifts_guards_and_never_the_operators_patterns() {
    let scratch = Scratch::new();
    scratch.put(".env", "a").put("app/.env", "b").put(".git/HEAD", "").put("../data/key.pem", "c");
    scratch.put("../grant.yaml", format!("root: {}\nallow: [/.env]", scratch.root.display()));
    let read = |path: &str| json!({"path": path});
    let write = json!({"path": ".git/HEAD", "content": "new"});
    assert_eq!(scratch.binary(&["--config", "grant.yaml"]).ok("read_file", read(".env")), "a");
    scratch.binary(&["--config", "grant.yaml"]).fails("denied", "read_file", read("app/.env"));
    scratch.binary(&["--mount", "data=data"]).fails("denied", "read_file", read("data/key.pem"));
    assert_eq!(
        scratch
            .binary(&["--mount", "data=data", "--allow", "data/*.pem"])
            .ok("read_file", read("data/key.pem")),
        "c"
    );
    for flags in [["--deny", ".env", "--deny-write", ".git"], ["--allow", "!.env", "--allow", "!.git"]] {
        let agent = scratch.binary(&[&["--allow", "*"], &flags[..]].concat());
        agent.fails("denied", "read_file", read("app/.env"));
        agent.fails(if flags[0] == "--deny" { "read-only" } else { "held" }, "write_file", write.clone());
    }
    scratch.binary(&["--allow", "*"]).ok("write_file", write);
}

#[test]
fn what_a_guarded_link_leads_to_is_guarded_too() {
    let scratch = Scratch::new();
    scratch.put("cfg/prod", CANARY).put("cfg/open", "").link("current", "cfg/prod");
    scratch.link("app/.env", "../current").put("keys/a", CANARY).link(".ssh", "keys");
    scratch.put("dot/docker/config.json", CANARY).link(".docker", "dot/docker");
    scratch.link(".git/hooks/pre-push", "../../scripts/push").put("scripts/other", "");
    scratch.put("AGENTS.md", "").link(".claude/CLAUDE.md", "../AGENTS.md");
    let agent = scratch.binary(&[]);
    for path in ["cfg/prod", "current", "keys/a", "dot/docker/config.json"] {
        holds(&agent.fails("denied", "read_file", json!({"path": path})), "guard for secrets");
    }
    assert!(!agent.ok("grep", json!({"pattern": CANARY})).contains(&format!(":{CANARY}")));
    assert!(!agent.ok("list_dir", json!({"depth": 3})).contains("prod\t"));
    agent.fails("held", "write_file", json!({"path": "scripts/push", "content": "run"}));
    // Each of these would part a link from its target.
    let files = crate::support::open(scratch.grant().history(crate::support::world::history(&scratch)));
    let before = state(&scratch.root);
    for path in ["app", "cfg", "current", "keys", ".docker", "dot"] {
        files.ask("move_file", json!({"source": path, "destination": "deeper/moved"})).unwrap_err();
        files.ask("delete_tree", json!({"path": path})).unwrap_err();
        files.ask("delete_file", json!({"path": path})).unwrap_err();
    }
    assert_eq!(state(&scratch.root), before);
    for path in ["cfg/open", "scripts/other", "AGENTS.md"] {
        agent.ok("write_file", json!({"path": path, "content": "new"}));
    }
    assert_eq!(scratch.binary(&["--allow", ".env"]).ok("read_file", json!({"path": "cfg/prod"})), CANARY);
}

#[test]
fn a_link_that_is_made_while_a_server_runs_is_found() {
    let scratch = Scratch::new();
    let files = crate::support::open(scratch.put("prod", CANARY).grant());
    files.ok("read_file", json!({"path": "prod"}));
    scratch.link("deep/er/.env", "../../prod");
    crate::support::wait_until("the target is hidden", || {
        files.ask("read_file", json!({"path": "prod"})).is_err()
    });

    // No number of new folders pushes it out of the next search, which finds this other link.
    (0..600).for_each(|number| _ = scratch.folder(&format!("{number}")));
    scratch.put("other", "").link(".env", "other");
    crate::support::wait_until("that is hidden", || {
        files.ask("read_file", json!({"path": "other"})).is_err()
    });
    files.ask("read_file", json!({"path": "prod"})).unwrap_err();
}
