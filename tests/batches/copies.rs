//! A folder's copy is refused before it starts, and synced all at once.

use rootbound::{AuditLog, Code};
use serde_json::{Value, json};

use crate::support::{Agent, BINARY, Scratch, finish, holds, open, state};

fn plant(scratch: &Scratch) {
    for number in 0..200 {
        scratch.put(&format!("tree/{}/{number}", number / 10), "x".repeat(5000));
    }
}

#[test]
fn a_copy_that_would_fail_is_refused_before_anything_is_written() {
    let scratch = Scratch::new();
    plant(&scratch);
    scratch.put("full/file", "").put("hidden/.env", "");
    let mut limits = scratch.grant().limits_in_force();
    limits.bytes_written = 1_500_000;
    let before = state(&scratch.root);
    for (grant, destination, code, cause) in [
        (scratch.grant().quota(2_000_000), "copy", Code::Quota, "The quota is 2000000 bytes"),
        (scratch.grant().limits(limits), "copy", Code::Limit, "bytesWritten"),
        (scratch.grant(), "full", Code::NotEmpty, "full"),
        (scratch.unguarded().deny(".env"), "hidden", Code::NotEmpty, "which the grant hides"),
        (scratch.unguarded().deny_write("copy/"), "copy", Code::ReadOnly, "\"copy\" be read"),
    ] {
        let agent = open(grant.audit(AuditLog::new(scratch.path("../log"))));
        let arguments = json!({"source": "tree", "destination": destination, "overwrite": true});
        holds(&agent.fails(code, "copy_file", arguments), cause);
        let line: Value = serde_json::from_str(scratch.text("../log").lines().last().unwrap()).unwrap();
        assert_eq!(line["bytesWritten"], 0, "{cause}");
    }
    assert_eq!(state(&scratch.root), before);
}

#[test]
fn what_is_denied_does_not_count_against_a_copy() {
    let scratch = Scratch::new();
    scratch.put("tree/small", "x").put("tree/secret/large", vec![0; 1 << 20]);
    open(scratch.unguarded().deny("secret").quota((1 << 20) + 30_000)).copy_file("tree", "copy").unwrap();
    assert_eq!(state(&scratch.path("copy")).len(), 1);
}

#[test]
#[ignore = "needs strace, and a temporary folder on a local disk"]
fn many_files_are_synced_at_once_and_before_they_show() {
    let copy = json!({"source": "tree", "destination": "copy"});
    let replace = json!({"pattern": "x+", "replacement": "y", "path": "tree"});
    for (tool, arguments) in [("copy_file", copy), ("replace_text", replace)] {
        let scratch = Scratch::new();
        plant(&scratch);
        let run = |options: &[&str]| {
            let mut traced = scratch.program("strace");
            traced.args(["-f", "-o", "trace", "-e", "trace=/sync|^rename"]).args(options).arg(BINARY);
            finish(traced.args(["call", tool, &arguments.to_string(), "--root", "root"]), "")
        };
        let before = state(&scratch.root);
        holds(&run(&["-e", "inject=/^syncfs:error=EIO:when=1"]).stderr, "io: ");
        assert_eq!(state(&scratch.root), before);

        assert_eq!(run(&[]).code, 0);
        let trace = scratch.text("../trace");
        assert!(trace.find("syncfs(").unwrap() < trace.find("rename").unwrap(), "{trace}");
        assert!(trace.matches("sync(").count() < 40, "{trace}");
    }
}
