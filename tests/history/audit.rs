//! The audit line says what changed, with a history or without.

use rootbound::{AuditLog, Selection};
use serde_json::{Value, json};

use crate::support::probe::Probe;
use crate::support::world::World;
use crate::support::{Agent, Scratch, open};

fn last_line(scratch: &Scratch) -> Value {
    serde_json::from_str(scratch.text("../audit").lines().last().unwrap()).unwrap()
}

#[test]
fn changes_are_those_that_passed_the_gate() {
    for has_history in [false, true] {
        let world = World::new();
        let scratch = world.scratch.put("file", "old");
        let grant = if has_history { world.grant() } else { scratch.grant() };
        let files = open(grant.audit(AuditLog::new(scratch.path("../audit"))));
        let one = |action, path| json!([{"action": action, "path": path}]);
        let edit =
            |dry_run| json!({"path": "file", "old_text": "old", "new_text": "new", "dry_run": dry_run});
        for (tool, arguments, expected) in [
            ("read_file", json!({"path": "file"}), json!([])),
            ("edit_file", edit(true), json!([])),
            ("edit_file", edit(false), one("modified", "file")),
            (
                "write_file",
                json!({"path": "file", "content": "more", "mode": "append"}),
                one("appended", "file"),
            ),
            (
                "write_file",
                json!({"path": "log", "content": "more", "mode": "append"}),
                one("created", "log"),
            ),
            ("copy_file", json!({"source": "file", "destination": "copy"}), one("created", "copy")),
            ("make_dir", json!({"path": "folder"}), one("created", "folder/")),
            (
                "move_file",
                json!({"source": "copy", "destination": "b"}),
                json!([{"action": "moved", "path": "copy", "to": "b"}]),
            ),
            ("delete_file", json!({"path": "b"}), one("removed", "b")),
        ] {
            files.ok(tool, arguments);
            let line = last_line(scratch);
            let entry = world.newest().filter(|_| expected != json!([]));
            assert_eq!((&line["changes"], &line["entry"]), (&expected, &json!(entry)), "{line}");
            assert!(!line.to_string().contains(".rootbound-tmp"), "{line}");
        }
        assert_eq!(world.newest().is_some(), has_history);
    }
}

#[test]
fn an_undo_is_audited_and_a_call_that_was_taken_back_changed_nothing() {
    let world = World::new();
    let grant = world.grant().audit(AuditLog::new(world.scratch.path("../audit")));
    let mut calls: Vec<_> =
        (0..70).map(|index| json!(["create-directory-at", 0, index.to_string()])).collect();
    Probe::new(grant.clone()).run(calls.clone().into());
    let line = last_line(&world.scratch);
    assert_eq!((line["changes"].as_array().unwrap().len(), &line["moreChanges"]), (64, &json!(6)));

    let undone = open(grant.clone()).undo(&Selection::new(), Default::default()).unwrap();
    let line = last_line(&world.scratch);
    assert_eq!((&line["tool"], &line["entry"]), (&json!("undo"), &json!(undone.id)));
    assert_eq!(line["changes"][0], json!({"action": "removed", "path": "69/"}));

    calls.push(json!(["trap"]));
    Probe::new(grant).attempt("change", calls.into()).unwrap_err();
    let line = last_line(&world.scratch);
    assert_eq!((&line["changes"], &line["entry"], world.snapshot().len()), (&json!([]), &Value::Null, 0));
}
