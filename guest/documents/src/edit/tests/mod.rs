//! Edits of small generated files. Their XML has no prefixes, unless a test is about those.

mod cells;
mod formulas;
mod paragraphs;
mod text;
mod tracked;

use std::io::{Cursor, Write};

use rootbound_kit::{Code, Result, Settings};
use serde_json::{Value, json};

use crate::testing::{Memory, archive, compound, docx, office};

#[derive(Clone)]
struct File(Memory);

impl File {
    fn new(bytes: Vec<u8>) -> Self {
        let memory = Memory::new();
        memory.put("file", bytes);
        Self(memory)
    }

    fn docx(body: &str) -> Self {
        Self::new(docx(body, &[]))
    }

    fn call(&self, mut arguments: Value) -> Result<String> {
        arguments["path"] = "file".into();
        Ok(self.0.call("edit_document", arguments)?.text)
    }

    #[track_caller]
    fn edit(&self, old: &str, new: &str) -> String {
        self.call(json!({"old_text": old, "new_text": new})).unwrap()
    }

    /// Asserts that the call fails for `cause`, and leaves the file as it is. Returns the code.
    #[track_caller]
    fn refuses(&self, arguments: Value, cause: &str) -> Code {
        let before = self.bytes();
        let error = self.call(arguments).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert!(self.bytes() == before);
        error.code
    }

    fn bytes(&self) -> Vec<u8> {
        self.0.get("file").unwrap()
    }

    /// Without the attributes that every text or revision has.
    fn part(&self, name: &str) -> String {
        self.0.part("file", name).replace(r#" xml:space="preserve""#, "").replace(r#" xmlns:w="""#, "")
    }

    fn body(&self) -> String {
        self.part("main").replace("<document><body>", "").replace("</body></document>", "")
    }

    fn read(&self) -> String {
        self.0.call("read_document", json!({"path": "file"})).unwrap().text
    }
}

fn run(text: &str) -> String {
    format!("<r><t>{text}</t></r>")
}

fn bold(text: &str) -> String {
    format!("<r><rPr><b/></rPr><t>{text}</t></r>")
}

fn paragraphs(texts: &[&str]) -> String {
    texts.iter().map(|text| format!("<p>{}</p>", run(text))).collect()
}

fn change(old: &str, new: &str) -> Value {
    json!({"edits": [{"old_text": old, "new_text": new}]})
}

#[test]
fn the_definition_is_small() {
    let tools = crate::TOOLBOX.definitions(&Settings::default());
    let tool = tools.iter().find(|tool| tool.name == "edit_document").unwrap();
    let schema: Value = serde_json::from_str(&tool.input_schema).unwrap();
    let size =
        json!({"name": tool.name, "description": tool.description, "inputSchema": schema}).to_string().len();
    assert!(size <= 860, "{size}");
}

#[test]
fn other_entries_keep_their_order_and_their_stored_bytes() {
    let file = File::new(docx(&paragraphs(&["old"]), &[("z", "last picture"), ("a", "a macro")]));
    file.edit("old", "new");
    let archive = zip::ZipArchive::new(Cursor::new(file.bytes())).unwrap();
    assert_eq!(
        archive.file_names().collect::<Vec<_>>(),
        ["_rels/.rels", "main", "_rels/main.rels", "z", "a"]
    );
    assert!(memchr::memmem::find(&file.bytes(), b"last picture").is_some());
}

#[test]
fn a_dry_run_a_failed_edit_and_an_equal_text_write_nothing() {
    let file = File::docx(&paragraphs(&["one two"]));
    let before = file.bytes();
    let result = file.call(json!({"old_text": "two", "new_text": "2", "dry_run": true})).unwrap();
    assert_eq!(result, "Would edit file\n@@ body, paragraph 1 @@\n-one two\n+one 2");
    assert!(file.edit("one", "one").starts_with("No change"));
    let edits = json!([{"old_text": "one", "new_text": "1"}, {"old_text": "one", "new_text": "2"}]);
    assert_eq!(file.refuses(json!({"edits": edits}), "edit 2 of 2"), Code::NO_MATCH);
    assert!(file.bytes() == before);
}

#[test]
fn files_that_must_not_or_cannot_change_are_refused_by_name() {
    let with_setting =
        |setting| docx(&paragraphs(&["a"]), &[("settings", &format!("<settings>{setting}</settings>"))]);
    let related = |kind, target| format!(r#"<Relationship Id="{kind}" Type="x/{kind}" Target="{target}"/>"#);
    let signed = archive(&[
        (
            "_rels/.rels",
            &format!("<R>{}{}</R>", related("officeDocument", "main"), related("origin", "origin")),
        ),
        ("main", "<document/>"),
        ("_rels/origin.rels", &format!("<R>{}</R>", related("signature", "signature"))),
    ]);
    for (bytes, cause) in [
        (b"plain text".into(), "Use edit_file"),
        (archive(&[("content.xml", "<a/>")]), "not a DOCX, PPTX or XLSX"),
        (compound("WordDocument", b"a"), "not a DOCX, PPTX or XLSX"),
        (compound("EncryptedPackage", b"a"), "encrypted"),
        (signed, "signed"),
        (with_setting(r#"<documentProtection edit="readOnly" enforcement="1"/>"#), "protected"),
        (with_setting(r#"<writeProtection hash="x"/>"#), "write-protected"),
        (office(r#"<presentation><modifyVerifier hashData="x"/></presentation>"#, &[]), "write-protected"),
        (office("<workbook/>", &[]), "takes `cells`"),
        (docx("<p><r></p>", &[]), "malformed"),
        (docx(&"<p/>".repeat(1_000_000), &[]), "1,000,000 elements"),
    ] {
        File::new(bytes).refuses(change("a", "b"), cause);
    }
    File::new(with_setting(r#"<documentProtection edit="readOnly" enforcement="0"/>"#)).edit("a", "b");
    File::docx("").refuses(json!({"cells": {"A1": 1}}), "takes `edits`");
    File::new(office("<presentation/>", &[])).refuses(json!({"track_changes": true}), "only a DOCX");
}

#[test]
fn a_part_in_utf_16_says_that_it_is_now_utf_8() {
    let main = format!(
        "\u{FEFF}<?xml version=\"1.0\" encoding=\"UTF-16\"?><document>{}</document>",
        paragraphs(&["é a"])
    );
    let mut writer = zip::ZipWriter::new_append(Cursor::new(archive(&[(
        "_rels/.rels",
        r#"<R><Relationship Id="1" Type="x/officeDocument" Target="main"/></R>"#,
    )])))
    .unwrap();
    writer.start_file("main", zip::write::SimpleFileOptions::default()).unwrap();
    writer.write_all(&main.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let file = File::new(writer.finish().unwrap().into_inner());
    file.edit("é a", "é b");
    assert_eq!(file.part("main"), main[3..].replace("UTF-16", "UTF-8").replace("é a", "é b"));
}
