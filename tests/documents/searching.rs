//! `grep` with `documents` finds text in documents, keeps to the grant, and says what it could not read.

use rootbound::{Code, Component, Runtime};
use serde_json::{Value, json};

use super::files::{archive, docx, paragraph, pdf, stream, xlsx};
use crate::support::{Agent, CANARY, Scratch, cache, holds, open};

fn find(pattern: &str, mut others: Value) -> Value {
    others["pattern"] = pattern.into();
    others["documents"] = true.into();
    others
}

fn mixed_folder() -> Scratch {
    let scratch = Scratch::new();
    let lines = "/F 10 Tf 72 700 Td (Every party gives four weeks of written notice, or else the notice) Tj \
                 0 -12 Td (period starts again.) Tj";
    let bold = "<p><r><t>A notice </t></r><r><rPr><b/></rPr><t>period</t></r></p>";
    let cell = r#"<row><c t="inlineStr"><is><t>notice period</t></is></c><c><v>28</v></c></row>"#;
    scratch.put("a.pdf", pdf(&[stream("", lines)])).put("b.txt", "no notice period\n");
    scratch.put("c/d.docx", docx(&(paragraph("Terms") + bold))).put("e.xlsx", xlsx(cell));
    scratch
}

#[test]
fn a_phrase_is_found_across_lines_and_formats_with_its_place() {
    let found = mixed_folder().sandbox().ok("grep", find("notice period", json!({})));
    let expected = "a.pdf:1:[page 1] Every party gives four weeks of written notice, or else the notice period \
                    starts again.\n\
                    b.txt:1:no notice period\n\
                    c/d.docx:2:A notice period\n\
                    e.xlsx:2:[sheet S] | notice period | 28 |\n";
    assert_eq!(found, expected);
}

#[test]
fn the_other_arguments_apply() {
    let scratch = mixed_folder();
    let grep = |pattern, others| scratch.sandbox().ok("grep", find(pattern, others));
    assert_eq!(
        grep("NOTICE", json!({"ignore_case": true, "glob": "*.docx", "output": "files"})),
        "c/d.docx\n"
    );
    assert_eq!(grep("notice", json!({"path": "e.xlsx", "output": "count"})), "e.xlsx:1\n");
    assert_eq!(grep("Terms", json!({"context": 1})), "c/d.docx:1:Terms\nc/d.docx-2-A notice period\n");
    assert_eq!(grep("Page 1", json!({})), "[No matches.]");
}

#[test]
fn without_the_option_the_note_names_it() {
    let scratch = Scratch::new();
    scratch.put("a.pdf", pdf(&[stream("", "(word) Tj")])).put("b.bin", [0, 1, 2]);
    let note = "[No matches. Skipped: 1 binary (b.bin); 1 PDF or office (a.pdf). `documents` searches PDF and \
                office files.]";
    assert_eq!(scratch.sandbox().ok("grep", json!({"pattern": "word"})), note);
}

#[test]
fn what_could_not_be_read_is_named() {
    let (scratch, whole) = (Scratch::new(), docx(&paragraph("word")));
    scratch.put("cut.docx", &whole[..whole.len() - 30]).put("plain.zip", archive(&[("a", "word")]));
    scratch.put("broken.ipynb", "word\n");
    let expected =
        "broken.ipynb:1:word\n\n[Skipped: 1 binary (plain.zip); 1 in whole or part (cut.docx: damaged).]";
    assert_eq!(scratch.sandbox().ok("grep", find("word", json!({}))), expected);
}

#[test]
fn only_granted_documents_are_searched() {
    let (scratch, secret) = (Scratch::new(), docx(&paragraph(CANARY)));
    scratch.put("../outside/a.docx", &secret).put("private.docx", &secret).link("link", "../outside/a.docx");
    let sandbox = open(scratch.grant().deny("private*"));
    assert_eq!(sandbox.ok("grep", find(".", json!({}))), "[No matches. Skipped: 1 symlinked (link).]");
    sandbox.fails(Code::OutsideRoot, "grep", find(".", json!({"path": "link"})));
    sandbox.fails(Code::Denied, "grep", find(".", json!({"path": "private.docx"})));
}

#[test]
fn pages_join_to_the_whole_until_a_document_changes() {
    let (scratch, mut expected) = (Scratch::new(), String::new());
    for file in 10..40 {
        scratch.put(&format!("{file}.docx"), docx(&paragraph("word").repeat(3)));
        expected.extend((1..=3).map(|line| format!("{file}.docx:{line}:word\n")));
    }
    let sandbox = open(scratch.grant().json(true));
    assert_eq!(sandbox.whole("grep", find("word", json!({}))), expected);
    assert_eq!(sandbox.whole("grep", find("word", json!({"max_results": 7}))), expected);

    let cursor = sandbox.ask("grep", find("word", json!({"max_results": 2}))).unwrap().cursor.unwrap();
    scratch.put("10.docx", docx(&paragraph("word").repeat(9)));
    sandbox.fails(Code::Changed, "fetch_full_result", json!({"cursor": cursor}));
}

#[test]
fn a_page_ends_after_so_many_documents_and_the_next_goes_on() {
    let (scratch, other) = (Scratch::new(), docx(&paragraph("other")));
    for file in 0..1010 {
        scratch.put(&format!("{file}.docx"), &other);
    }
    scratch.put("last.docx", docx(&paragraph("word")));
    holds(&scratch.sandbox().ok("grep", find("word", json!({}))), "not everything has been searched");
    let sandbox = open(scratch.grant().json(true));
    assert_eq!(sandbox.whole("grep", find("word", json!({}))), "last.docx:1:word\n");
}

#[test]
fn the_files_component_neither_offers_nor_ignores_the_option() {
    let scratch = Scratch::new();
    let file = scratch.put("../files.wasm", Component::Files.bytes()).path("../files.wasm");
    let runtime = Runtime::builder().component(file).cache(Some(cache())).build().unwrap();
    let sandbox = runtime.sandbox(scratch.grant()).unwrap();
    assert!(!sandbox.tools().find(|tool| tool.name == "grep").unwrap().input_schema.contains("documents"));
    holds(&sandbox.fails(Code::InvalidArgument, "grep", find("a", json!({}))), "cannot read documents");
}
