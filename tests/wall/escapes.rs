//! No path leads out of the root, through raw WASI or through any tool.

use rootbound::{Code, Grant};
use serde_json::json;

use crate::support::probe::{Probe, every_call_on};
use crate::support::{Agent, CANARY, Scratch, holds, open};

fn with_links_out() -> Scratch {
    let scratch = Scratch::new();
    scratch
        .put("inside.txt", "inside")
        .put("sub/file.txt", "sub")
        .link("to-file", "../outside/secret.txt")
        .link("to-folder", "../outside")
        .link("absolute", &scratch.outside)
        .link("dangling", "../outside/new.txt")
        .link("via-missing", "missing/../../outside/new.txt")
        .link("chain", "sub/chain/")
        .link("sub/chain", "../to-folder/");
    scratch
}

#[test]
fn raw_calls_stay_inside() {
    let scratch = with_links_out();
    let (probe, before) = (Probe::new(scratch.grant()), scratch.state());
    let absolute = scratch.outside.join("secret.txt");
    for path in [
        "..",
        "../",
        "/",
        "../outside/secret.txt",
        "../outside/new.txt",
        "../root/inside.txt",
        "sub/../../outside/secret.txt",
        absolute.to_str().unwrap(),
        "to-folder/secret.txt",
        "to-folder/.",
        "absolute/secret.txt",
        "chain/secret.txt",
        "chain//new.txt/",
        "chain/..",
    ] {
        for call in every_call_on(path) {
            assert_eq!(probe.one(call.clone()), "!not-permitted", "{call}");
        }
    }
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_final_link_that_leads_out_is_never_followed() {
    let scratch = with_links_out();
    let (probe, before) = (Probe::new(scratch.grant()), scratch.state());
    for path in ["to-file", "to-folder", "absolute", "dangling", "chain", "chain/", "to-folder//"] {
        for flags in ["", "directory", "write truncate", "write create"] {
            assert_eq!(probe.one(json!(["open-at", 0, path, flags])), "!not-permitted", "{path} {flags}");
        }
        assert_eq!(probe.one(json!(["stat-at", 0, path, ""])), "!not-permitted", "{path}");
        assert_eq!(probe.one(json!(["set-times-at", 0, path, ""])), "!not-permitted", "{path}");
    }
    // With a final slash, the system itself would follow these.
    for path in ["chain/", "to-folder/"] {
        for call in every_call_on(path) {
            assert!(probe.one(call.clone()).as_str().is_some_and(|result| result.starts_with('!')), "{call}");
        }
    }
    assert_eq!(probe.one(json!(["readlink-at", 0, "absolute"])), "!not-permitted");
    assert_eq!(scratch.state(), before);
}

#[test]
fn an_open_folder_reaches_only_what_is_beneath_it() {
    let scratch = with_links_out();
    let calls = json!([
        ["open-at", 0, "sub", "directory"],
        ["stat-at", 1, "file.txt"],
        ["stat-at", 1, "../inside.txt"]
    ]);
    assert_eq!(Probe::new(scratch.grant()).run(calls), json!([1, 3, "!not-permitted"]));
}

#[test]
fn every_tool_says_outside_root_and_touches_nothing() {
    let scratch = with_links_out();
    let (sandbox, before) = (scratch.sandbox(), scratch.state());
    let sibling = format!("{}-sibling/secret.txt", scratch.root.display());
    let through_root = format!("{}/../outside/secret.txt", scratch.root.display());
    let beyond = [
        "../outside/secret.txt",
        "../outside/missing.txt",
        "new/../../outside/new.txt",
        "/proc/self/environ",
        &sibling,
        &through_root,
        "to-folder/secret.txt",
        "to-folder/new/new.txt",
        "absolute/secret.txt",
        "dangling/new.txt",
        "chain/secret.txt",
    ];
    let edits = json!([{"old_text": "a", "new_text": "b"}]);
    let links = ["to-file", "to-folder", "absolute", "dangling", "chain", "chain/"];
    for path in beyond.into_iter().chain(links) {
        let mut calls = vec![
            ("read_file", json!({"path": path})),
            ("read_document", json!({"path": path})),
            ("file_info", json!({"path": path})),
            ("list_dir", json!({"path": path})),
            ("glob", json!({"path": path, "pattern": "*"})),
            ("grep", json!({"path": path, "pattern": "."})),
            ("write_file", json!({"path": path, "content": "x"})),
            ("write_file", json!({"path": path, "content": "x", "mode": "append"})),
            ("edit_file", json!({"path": path, "edits": edits})),
            ("make_dir", json!({"path": path})),
            ("copy_file", json!({"source": path, "destination": "new/copy"})),
            ("copy_file", json!({"source": "inside.txt", "destination": path, "overwrite": true})),
        ];
        // These act on a link itself, which is inside.
        if !links.contains(&path) {
            calls.extend([
                ("delete_file", json!({"path": path})),
                ("remove_dir", json!({"path": path})),
                ("move_file", json!({"source": path, "destination": "new/moved"})),
                ("move_file", json!({"source": "inside.txt", "destination": path, "overwrite": true})),
            ]);
        }
        for (tool, arguments) in calls {
            let message = sandbox.fails(Code::OutsideRoot, tool, arguments);
            assert!(
                path.contains("outside") || !message.contains("outside/"),
                "{message} tells of a link's target"
            );
        }
    }
    sandbox.fails(Code::OutsideRoot, "write_file", json!({"path": "via-missing", "content": "x"}));
    assert!(!sandbox.ok("grep", json!({"pattern": ".", "include_ignored": true})).contains(CANARY));
    assert_eq!(scratch.state(), before);
}

#[test]
fn paths_that_stay_inside_work() {
    let scratch = with_links_out();
    scratch.link("../alias", "root").link("sub/up", "../inside.txt");
    let sandbox = open(Grant::new().root(scratch.top.join("alias")));
    let absolute = ["root", "alias"].map(|name| format!("{}/{name}/inside.txt", scratch.top.display()));
    for path in ["sub/../inside.txt", "./inside.txt", "sub/up", &absolute[0], &absolute[1]] {
        assert_eq!(sandbox.ok("read_file", json!({"path": path})), "inside");
    }
}

#[test]
fn with_only_mounts_nothing_else_exists() {
    let scratch = with_links_out();
    let sandbox = open(Grant::new().mount("work", scratch.path("sub")));
    for path in ["inside.txt", "work/../inside.txt", "workshop/file.txt"] {
        holds(&sandbox.fails(Code::OutsideRoot, "read_file", json!({"path": path})), "starts with work/");
    }
    assert_eq!(sandbox.ok("list_dir", json!({})), "dir\twork\n");
}

#[test]
fn an_instance_made_ahead_takes_on_the_grant_of_its_call() {
    let (one, other) = (Scratch::new(), Scratch::new());
    let runtime = rootbound::Runtime::builder().cache(Some(crate::support::cache())).build().unwrap();
    let mut small = rootbound::Limits::default();
    small.memory = 1 << 20;
    let grants = [
        one.put("file", "one").grant(),
        other.put("file", "other").grant().read_only(true),
        one.grant().limits(small),
    ];
    let [writable, read_only, starved] = grants.map(|grant| runtime.sandbox(grant).unwrap());
    let prepared = |sandbox| {
        runtime.prepare();
        sandbox
    };
    rootbound::Sandbox::write(prepared(&writable), "file", "new").unwrap();
    assert_eq!(prepared(&read_only).read("file").unwrap(), b"other");
    assert_eq!(prepared(&read_only).write("file", "").unwrap_err().code(), Code::ReadOnly);
    assert_eq!(prepared(&starved).read("file").unwrap_err().code(), Code::Limit);
}

#[test]
fn sandboxes_share_no_scope_and_no_instance() {
    let (one, other) = (Scratch::new(), Scratch::new());
    one.put("mine.txt", "one");
    let sandboxes = [one.sandbox(), other.sandbox()];
    assert_eq!(sandboxes[0].read("mine.txt").unwrap(), b"one");
    assert_eq!(sandboxes[1].read("mine.txt").unwrap_err().code(), Code::NotFound);
    assert_eq!(
        sandboxes[1].read(one.path("mine.txt").to_str().unwrap()).unwrap_err().code(),
        Code::OutsideRoot
    );

    let probe = Probe::new(one.grant());
    for _ in 0..5 {
        assert_eq!(probe.run(json!([["count-calls"], ["count-calls"]])), json!([0, 1]));
    }
}
