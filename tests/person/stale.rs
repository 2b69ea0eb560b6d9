//! A session does not replace a file that someone has changed since the session saw it.

use rootbound::{Code, Sandbox};
use serde_json::{Value, json};

use crate::support::{Agent, Scratch, holds, open_exported};

fn rewrite() -> Value {
    json!({"path": "notes", "content": "from memory"})
}

/// A sandbox that has read `notes`, which a person has edited since.
fn stale(scratch: &Scratch, agent: Sandbox) -> Sandbox {
    scratch.put("notes", "one\n").put("other", "other");
    agent.ok("read_file", json!({"path": "notes"}));
    scratch.put("notes", "one\nby a person\n");
    agent
}

#[test]
fn each_way_of_replacing_it_whole_waits_for_a_new_read() {
    let over = json!({"source": "other", "destination": "notes", "overwrite": true});
    for (tool, arguments) in [
        ("write_file", rewrite()),
        ("copy_file", over.clone()),
        ("move_file", over),
        ("apply_patch", json!({"patch": "*** Add File: notes\n+from memory\n"})),
    ] {
        let scratch = Scratch::new();
        for agent in [scratch.sandbox(), open_exported(scratch.grant())] {
            let agent = stale(&scratch, agent);
            holds(&agent.fails(Code::Changed, tool, arguments.clone()), "Read it again");
            assert_eq!(scratch.text("notes"), "one\nby a person\n");
            agent.ok("read_files", json!({"paths": ["notes"]}));
            agent.ok(tool, arguments.clone());
        }
    }
}

#[test]
fn what_the_session_wrote_counts_as_seen() {
    let scratch = Scratch::new();
    let agent = scratch.put("notes", "never read").sandbox();
    agent.ok("write_file", rewrite());
    agent.ok("edit_file", json!({"path": "notes", "old_text": "from", "new_text": "by"}));
    agent.ok("write_file", json!({"path": "notes", "content": "!", "mode": "append"}));
    scratch.chmod("notes", 0o755);
    agent.ok("write_file", rewrite());
    scratch.put("notes", "by a person");
    agent.fails(Code::Changed, "write_file", rewrite());
    scratch.sandbox().ok("write_file", rewrite());

    let report = json!({"title": "t", "sections": [], "path": "report.docx", "overwrite": true});
    agent.ok("write_report", report.clone());
    scratch.put("report.docx", [scratch.bytes("report.docx"), vec![0]].concat());
    agent.fails(Code::Changed, "write_report", report.clone());
    agent.ok("read_document", json!({"path": "report.docx"}));
    agent.ok("write_report", report);
}

#[test]
fn a_search_an_edit_or_a_move_does_not_show_the_rest() {
    let scratch = Scratch::new();
    let agent = stale(&scratch, scratch.sandbox());
    agent.ok("grep", json!({"pattern": "one"}));
    agent.ok("file_info", json!({"path": "notes"}));
    agent.ok("edit_file", json!({"path": "notes", "old_text": "one", "new_text": "two"}));
    agent.ok("move_file", json!({"source": "notes", "destination": "folder/notes"}));
    agent.ok("move_file", json!({"source": "folder", "destination": "moved"}));
    agent.fails(Code::Changed, "write_file", json!({"path": "./moved/notes", "content": "from memory"}));
    assert_eq!(scratch.text("moved/notes"), "two\nby a person\n");
}

#[test]
fn a_typed_write_is_not_checked() {
    let scratch = Scratch::new();
    let agent = stale(&scratch, scratch.sandbox());
    agent.write("notes", "by the program").unwrap();
    agent.ok("write_file", rewrite());
}
