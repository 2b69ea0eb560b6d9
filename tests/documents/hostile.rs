//! Input that is built to exhaust memory, stack or time gets an answer that names the cause. A trap
//! would show as the code `limit`.

use rootbound::Code;
use serde_json::json;

use super::files::{docx, pdf, stream, xlsx};
use super::report;
use crate::support::{Agent, Scratch, holds};

const MIB: usize = 1 << 20;

#[track_caller]
fn assert_too_large(file: Vec<u8>, cause: &str) {
    let scratch = Scratch::new();
    holds(
        &scratch.put("a", file).sandbox().fails(Code::TooLarge, "read_document", json!({"path": "a"})),
        cause,
    );
}

#[track_caller]
fn read(file: Vec<u8>) -> String {
    Scratch::new().put("a", file).sandbox().ok("read_document", json!({"path": "a"}))
}

#[test]
fn large_files_and_archives() {
    assert_too_large(vec![0; 50 * MIB + 1], "50 MiB");
    assert_too_large(docx(&" ".repeat(100 * MIB)), "expands to over 100 MiB");
    assert_too_large(docx(&format!("<p><t>{}</t></p>", "a".repeat(90 * MIB))), "4 MiB");
}

#[test]
fn deeply_nested_xml() {
    let nested = |open: &str, close: &str, depth| {
        docx(&format!("{}<p><t>core</t></p>{}", open.repeat(depth), close.repeat(depth)))
    };
    holds(&read(nested("<p><txbxContent>", "</txbxContent></p>", 98)), "core");
    holds(&read(nested("<tbl><tr><tc>", "</tc></tr></tbl>", 65)), "core");
    assert_too_large(nested("<sdt>", "</sdt>", 100_000), "nested");
}

#[test]
fn tables_that_are_mostly_empty() {
    let wide = format!("<row>{}</row>", "<c><v>1</v></c>".repeat(16_384));
    let sparse = wide + &r#"<row><c r="XFD1"><v>1</v></c></row>"#.repeat(100_000);
    holds(&read(xlsx(&sparse)), "16384 columns or more");
    let spans = r#"<tc><tcPr><gridSpan val="2000000000"/></tcPr></tc>"#.repeat(100_000);
    assert_too_large(docx(&format!("<tbl><tr>{spans}</tr></tbl>")), "16 MiB");
}

#[test]
fn pdf_streams_that_expand() {
    let blank = " ".repeat(33 * MIB);
    assert_too_large(pdf(&[stream("", &blank)]), "32 MiB");
    assert_too_large(pdf(&[stream("", ""), stream("/Type /ObjStm /N 1 /First 4", &blank)]), "32 MiB");
}

#[test]
fn pdf_forms_that_multiply() {
    let form = |number| stream("/Subtype /Form", &format!("/X{} Do ", number + 1).repeat(50));
    let forms: Vec<_> = (4..14).map(form).chain([stream("/Subtype /Form", &" ".repeat(4096))]).collect();
    assert_too_large(pdf(&forms), "128 MiB");
}

#[test]
fn pdf_objects_that_nest_or_loop() {
    for nesting in ["[", "<</a", "q "] {
        holds(&read(pdf(&[stream("", &format!("(core) Tj {}", nesting.repeat(100_000)))])), "core");
    }
    let scratch = Scratch::new();
    let sandbox = scratch.put("a", pdf(&["5 0 R".into(), "4 0 R".into()])).sandbox();
    holds(&sandbox.fails(Code::NotText, "read_document", json!({"path": "a"})), "is damaged");
}

#[test]
fn deeply_nested_markdown() {
    let scratch = Scratch::new();
    for (open, close) in [("> ", ""), ("- ", ""), ("*a ", " a*"), ("![", "](x)")] {
        let markdown = format!("{}core{}", open.repeat(20_000), close.repeat(20_000));
        scratch.sandbox().ok("write_report", report(&markdown, json!({"overwrite": true})));
        holds(&scratch.sandbox().ok("read_document", json!({"path": "title.docx"})), "core");
    }
}

#[test]
fn markdown_that_makes_much_markup() {
    let scratch = Scratch::new();
    let table =
        format!("{}\n{}\n{}", "|a".repeat(60), "|-".repeat(60), ("|a".repeat(60) + "\n").repeat(8000));
    for markdown in [table, "aא".repeat(340_000), "#\ta\n".repeat(250_000)] {
        holds(
            &scratch.sandbox().fails(Code::TooLarge, "write_report", report(&markdown, json!({}))),
            "markup",
        );
    }
}
