//! `read_document` keeps to the grant, and pages like every other tool.

use rootbound::Code;
use serde_json::json;

use super::files::{docx, paragraph, pdf, stream, xlsx};
use crate::support::{Agent, CANARY, Scratch, holds, open};

#[test]
fn the_format_is_recognised_by_content() {
    let scratch = Scratch::new();
    scratch.put("a.pdf", docx(&paragraph("words"))).put("b.docx", xlsx("<row><c><v>7</v></c></row>"));
    scratch.put("c", pdf(&[stream("", "(glyphs) Tj")])).put("d.docx", "plain");
    let read = |path| scratch.sandbox().ok("read_document", json!({"path": path}));
    assert_eq!(read("a.pdf"), "words\n");
    assert_eq!(read("b.docx"), "## S\n\n| 7 |\n| --- |\n");
    assert_eq!(read("c"), "<!-- Page 1 of 1 -->\n\nglyphs\n");
    holds(&scratch.sandbox().fails(Code::NotText, "read_document", json!({"path": "d.docx"})), "read_file");
}

#[test]
fn only_granted_files_are_read() {
    let (scratch, secret) = (Scratch::new(), docx(&paragraph(CANARY)));
    scratch.put("../outside/a.docx", &secret).put("private.docx", &secret).link("link", "../outside/a.docx");
    let sandbox = open(scratch.pipe("pipe").grant().deny("private*").read_only(true));
    for (code, path) in [
        (Code::OutsideRoot, "../outside/a.docx"),
        (Code::OutsideRoot, "link"),
        (Code::Denied, "private.docx"),
        (Code::NotFound, "absent"),
        (Code::IsDirectory, "."),
        (Code::NotRegularFile, "pipe"),
    ] {
        sandbox.fails(code, "read_document", json!({"path": path}));
    }
}

#[test]
fn pages_join_to_the_whole_until_the_document_changes() {
    let (scratch, text) = (Scratch::new(), "Zoë 日本語 ".repeat(99) + "end");
    let sandbox = open(scratch.put("a", docx(&paragraph(&text))).grant().max_bytes(100).json(true));
    assert_eq!(sandbox.whole("read_document", json!({"path": "a"})), format!("{text}\n"));

    let cursor =
        json!({"cursor": sandbox.ask("read_document", json!({"path": "a"})).unwrap().cursor.unwrap()});
    open(scratch.grant().tools(["read_file"])).fails(
        Code::InvalidArgument,
        "fetch_full_result",
        cursor.clone(),
    );
    scratch.put("a", docx(&paragraph(&text.replace("end", "END"))));
    sandbox.fails(Code::Changed, "fetch_full_result", cursor);
}
