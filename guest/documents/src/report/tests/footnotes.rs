use rootbound_kit::Code;
use serde_json::json;

use super::{texts, values, write};
use crate::testing::{Memory, png};

struct Report {
    memory: Memory,
    result: String,
}

impl Report {
    fn of(sections: &[&str]) -> Self {
        let memory = Memory::new();
        memory.put("a.png", png(9, 9));
        let sections: Vec<_> =
            sections.iter().map(|markdown| json!({"heading": "", "markdown": markdown})).collect();
        let result = memory.call("write_report", json!({"title": "t", "sections": sections})).unwrap().text;
        Self { memory, result }
    }

    fn part(&self, name: &str) -> String {
        self.memory.part("t.docx", &format!("word/{name}"))
    }

    /// The paragraphs after the title, with each reference as its id in braces.
    fn paragraphs(&self) -> Vec<String> {
        let mut xml = self.part("document.xml");
        for id in values(&xml, "footnoteReference", "id") {
            xml = xml.replace(&format!(r#"<w:footnoteReference w:id="{id}"/>"#), &format!("{{{id}}}"));
        }
        texts(&xml, "p").split_off(1)
    }

    /// The text of each note after the two separators.
    fn notes(&self) -> Vec<String> {
        texts(&self.part("footnotes.xml"), "footnote").split_off(2)
    }
}

#[test]
fn notes_are_numbered_by_their_references_wherever_they_are_defined() {
    let report =
        Report::of(&["[^Early]: first", "    code\n\na[^late] b[^early]\n\n```\nopen", "[^late]: second"]);
    assert_eq!(report.paragraphs(), ["code", "a{1} b{2}", "open"]);
    assert_eq!(report.notes(), ["second", "first"]);
    assert_eq!(report.result, "t.docx");
}

#[test]
fn a_label_can_be_used_again_for_another_note() {
    let report =
        Report::of(&["a[^1]\n\n[^1]: A", "[^1]: B\n\nb[^1]", "c[^1]\n\n[^1]: C\n\nd[^1]\n\n[^1]: D"]);
    assert_eq!(report.paragraphs(), ["a{1}", "b{2}", "c{3}", "d{4}"]);
    assert_eq!(report.notes(), ["A", "B", "C", "D"]);
}

#[test]
fn a_section_without_the_definition_takes_a_spare_one_or_else_the_one_before() {
    let spare = Report::of(&["a[^1]\n\n[^1]: A", "b[^1]", "[^1]: B"]);
    assert_eq!(spare.paragraphs(), ["a{1}", "b{2}"]);
    let before = Report::of(&["a[^1]\n\n[^1]: A", "b[^1]", "c[^1]\n\n[^1]: C"]);
    assert_eq!(before.paragraphs(), ["a{1}", r"b NOTEREF _Ref000000001 \f \h 1", "c{2}"]);
}

#[test]
fn a_second_reference_shows_the_number_of_the_first() {
    let report = Report::of(&["a[^x][^y] b[^y]\n\n[^x]: X\n[^y]: Y"]);
    assert_eq!(report.paragraphs(), [r"a{1},{2} b NOTEREF _Ref000000002 \f \h 2"]);
    assert_eq!(report.notes(), ["X", "Y"]);
    assert!(values(&report.part("document.xml"), "bookmarkStart", "name").contains(&"_Ref000000002".into()));
}

#[test]
fn what_makes_no_note_stays_in_the_text() {
    let report = Report::of(&["a[^none] `[^1]` b[^1]\n\n[^spare]: S\n\n[^1]: see[^inner]\n\n[^inner]: I"]);
    assert_eq!(report.paragraphs(), ["a[^none] [^1] b{1}", "[^spare]: S", "[^inner]: I"]);
    assert_eq!(report.notes(), ["see[^inner]"]);
    assert!(report.result.ends_with(r#"stay where they are written: "[^inner]", "[^spare]".]"#));
}

#[test]
fn a_note_holds_links_images_and_blocks_of_its_own() {
    let note = "[^1]: [one](http://note) ![](a.png)\n\n    two\n\n    - three\n\n    # four";
    let report = Report::of(&[&format!("> [a](http://main)[^1]\n\n{note}\n\nafter")]);
    assert_eq!(report.paragraphs(), ["a{1}", "after"]);
    assert_eq!(texts(&report.part("footnotes.xml"), "p")[2..], ["one", "two", "three", "four"]);
    let targets = |part| values(&report.part(&format!("_rels/{part}.xml.rels")), "Relationship", "Target");
    assert_eq!(targets("footnotes"), ["media/image0.png", "http://note"]);
    assert!(targets("document").ends_with(&["footer1.xml".into(), "http://main".into()]));
}

#[test]
fn a_note_on_a_heading_is_not_in_the_contents() {
    let report = Report::of(&["# H[^1]\n\n|a[^2]|\n|-|\n\n[^1]: A\n[^2]: B"]);
    assert_eq!(texts(&report.part("document.xml"), "hyperlink"), ["H"]);
    assert_eq!(report.paragraphs()[2..4], ["H{1}", "a{2}"]);
}

#[test]
fn more_notes_than_word_takes_are_refused() {
    assert_eq!(
        write(&Memory::new(), &"[^a]:\n".repeat(32_768), json!({})).unwrap_err().code,
        Code::TOO_LARGE
    );
}
