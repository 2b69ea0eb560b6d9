//! No grant reaches a history, even one whose root holds it.

use std::os::unix::fs::PermissionsExt;

use rootbound::{Code, Grant, History, Selection};
use serde_json::json;

use crate::support::probe::{Probe, every_call_on};
use crate::support::world::{World, log};
use crate::support::{Agent, CANARY, Scratch, holds, open, runtime, state};

#[test]
fn a_history_in_the_root_is_denied_whether_or_not_the_grant_knows_of_it() {
    let scratch = Scratch::new();
    scratch.put("inside.txt", "").put("secret", CANARY.repeat(20_000));
    let recording = scratch.grant().history(History::new(scratch.path("state/history")));
    open(recording.clone()).delete_file("secret").unwrap();
    let folder = state(&scratch.root).into_keys().find(|path| path.ends_with(".rootbound-history")).unwrap();
    scratch.link("shortcut", &folder);
    let before = scratch.state();

    for grant in [recording.clone(), scratch.grant(), scratch.grant().read_only(true)] {
        let files = open(grant);
        assert!(!files.ok("grep", json!({"pattern": "canary", "include_ignored": true})).contains(CANARY));
        assert!(
            !files
                .ok("glob", json!({"pattern": "**/*", "include_ignored": true}))
                .contains("rootbound-history")
        );
        files.fails(Code::Denied, "read_file", json!({"path": "shortcut/history.sqlite"}));
    }
    for probe in [Probe::new(recording), Probe::new(scratch.grant())] {
        let paths = [
            folder.clone(),
            folder.replace("rootbound-history", "Rootbound-HISTORY"),
            format!("{folder}/running"),
            "new.rootbound-history".into(),
        ];
        for call in paths.iter().flat_map(|path| every_call_on(path)) {
            assert_eq!(probe.one(call.clone()), "!access", "{call}");
        }
        assert_eq!(probe.one(json!(["rename-at", 0, "state", 0, "moved"])), "!access");
    }
    assert_eq!(scratch.state(), before);
    holds(
        &runtime().sandbox(Grant::new().root(scratch.path(&folder))).unwrap_err().to_string(),
        "is in a history",
    );
}

#[test]
fn it_does_not_count_against_the_quota() {
    let scratch = Scratch::new();
    let files = open(scratch.grant().history(History::new(scratch.path("history"))).quota(100_000));
    for letter in ["a", "b", "c", "d"] {
        files.write("file", letter.repeat(60_000)).unwrap();
    }
    assert_eq!(log(&files, &Selection::new()).len(), 4);
}

#[test]
fn only_its_owner_can_read_it() {
    let world = World::new();
    world.scratch.put("large", "x".repeat(200_000));
    world.files.write("large", "").unwrap();
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&world.store()), mode(world.store().parent().unwrap())), (0o700, 0o700));
    let files: Vec<_> = world.store().read_dir().unwrap().map(|entry| mode(&entry.unwrap().path())).collect();
    assert!(files.len() >= 2 && files.iter().all(|mode| *mode == 0o600), "{files:?}");
}

#[test]
fn the_operators_grant_binds_diff_and_undo() {
    let world = World::new();
    world.scratch.put("plans", CANARY);
    world.files.write("plans", "").unwrap();
    assert_eq!(open(world.grant().deny("plans")).diff(&Selection::new()).unwrap().count(), 0);
    for grant in
        [world.grant().deny("plans"), world.grant().deny_write("plans"), world.grant().read_only(true)]
    {
        open(grant).undo(&Selection::new(), Default::default()).unwrap_err();
        assert_eq!(world.scratch.text("plans"), "");
    }
}
