//! Where a report goes, and when it is refused.

use rootbound::{Code, Grant};
use serde_json::json;

use super::files::png;
use super::report;
use crate::support::{Agent, Scratch, holds, open};

#[test]
fn a_topic_is_a_name_and_never_a_path() {
    let scratch = Scratch::new();
    let path = scratch.sandbox().ok("write_report", report("Hello", json!({"topic": "../../Été 2026!"})));
    assert_eq!(path, "ete-2026.docx");
    holds(&scratch.sandbox().ok("read_document", json!({"path": path})), "# Part\n\nHello\n");
    assert_eq!(scratch.sandbox().ok("write_report", json!({"title": "/..", "sections": []})), "report.docx");
}

#[test]
fn a_report_is_replaced_only_when_asked() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("title.docx", "old").sandbox();
    holds(&sandbox.fails(Code::AlreadyExists, "write_report", report("new", json!({}))), "`overwrite`");
    assert_eq!(scratch.text("title.docx"), "old");
    sandbox.ok("write_report", report("new", json!({"overwrite": true})));
    holds(&sandbox.ok("read_document", json!({"path": "title.docx"})), "new");
}

#[test]
fn a_target_that_is_not_writable_is_refused() {
    let scratch = Scratch::new();
    scratch.link("door", "../outside").link("link.docx", "../outside/secret.txt");
    let sandbox = open(scratch.grant().deny("private*").mount_read_only("data", scratch.folder("../data")));
    let before = scratch.state();
    for (code, path) in [
        (Code::OutsideRoot, "../outside/a.docx"),
        (Code::OutsideRoot, scratch.outside.join("a.docx").to_str().unwrap()),
        (Code::OutsideRoot, ".."),
        (Code::OutsideRoot, "door/a.docx"),
        (Code::OutsideRoot, "link.docx"),
        (Code::Denied, "private.docx"),
        (Code::ReadOnly, "data/a.docx"),
    ] {
        sandbox.fails(code, "write_report", report("", json!({"path": path, "overwrite": true})));
    }
    open(scratch.grant().read_only(true)).fails(Code::ReadOnly, "write_report", report("", json!({})));
    open(scratch.grant().quota(1)).fails(Code::Quota, "write_report", report("", json!({})));
    assert_eq!(scratch.state(), before);
}

#[test]
fn without_a_writable_root_the_first_writable_mount_takes_it() {
    let scratch = Scratch::new();
    let grant = Grant::new().mount_read_only("data", &scratch.root).mount("out", scratch.folder("../out"));
    assert_eq!(open(grant).ok("write_report", report("", json!({}))), "out/title.docx");
    assert!(scratch.has("../out/title.docx"));
}

#[test]
fn max_bytes_caps_the_markdown_and_not_the_file() {
    let scratch = Scratch::new();
    scratch.put("big.png", png(&"x".repeat(3 << 20))).put("huge.png", png(&"x".repeat(10 << 20)));
    let sandbox = open(scratch.grant().max_bytes(100));
    sandbox.fails(Code::TooLarge, "write_report", report(&"x".repeat(101), json!({})));
    let result = sandbox.ok("write_report", report("![](big.png) ![](huge.png)", json!({})));
    assert_eq!(result, "title.docx\n[Images replaced by their alt text: \"huge.png\" (too large).]");
    assert!(scratch.bytes("title.docx").len() > 3 << 20);
    holds(&sandbox.ok("read_document", json!({"path": "title.docx"})), "[image]");
}
