mod footnotes;
mod pages;

use rootbound_kit::{Code, Result};
use serde_json::{Value, json};

use crate::read::xml::Xml;
use crate::testing::{Memory, png};

pub fn write(memory: &Memory, markdown: &str, mut arguments: Value) -> Result<String> {
    arguments["title"] = "Title".into();
    arguments["sections"] = json!([{"heading": "Part", "markdown": markdown}]);
    Ok(memory.call("write_report", arguments)?.text)
}

/// The text of each `name` element of `part`, which must be well-formed.
pub fn texts(part: &str, name: &str) -> Vec<String> {
    let (mut xml, root) = Xml::open(part).unwrap();
    let mut all = Vec::new();
    while let Some(element) = xml.descendant(&root).unwrap() {
        if element.name() == name {
            all.push(xml.text(&element).unwrap().split_whitespace().collect::<Vec<_>>().join(" "));
        }
    }
    all
}

/// The `attribute` of each `name` element of `part` that has it.
pub fn values(part: &str, name: &str, attribute: &str) -> Vec<String> {
    let (mut xml, root) = Xml::open(part).unwrap();
    let mut all = Vec::new();
    while let Some(element) = xml.descendant(&root).unwrap() {
        all.extend(element.attribute(attribute).filter(|_| element.name() == name).map(String::from));
    }
    all
}

/// The report's document part, and the Markdown that its section reads back as.
fn round_trip(markdown: &str) -> (String, String) {
    let memory = Memory::new();
    write(&memory, markdown, json!({})).unwrap();
    let text = memory.call("read_document", json!({"path": "title.docx"})).unwrap().text;
    (memory.part("title.docx", "word/document.xml"), text.split_once("# Part\n").unwrap().1.trim().into())
}

#[test]
fn structure_survives_a_round_trip() {
    let markdown = "## Sub\n\nSome **bold**, *italic*, ~~gone~~, `code` and a [link](https://example.com/?a&b).\n\n\
        3. three\n    - inner\n        1. deep\n4. four\n\n> quoted\n\n1. again\n\n```\nif a < b {\n\tc\n}\n```\n\n\
        | a | b\\|c |\n| --- | --- |\n| 1 | שלום עולם |";
    assert_eq!(round_trip(markdown).1, markdown);
}

#[test]
fn subheadings_start_right_below_their_section() {
    assert_eq!(round_trip("# A\n## B").1, "## A\n\n### B");
    assert_eq!(round_trip("#### A\n###### B").1, "## A\n\n#### B");
}

#[test]
fn markup_in_the_text_stays_text() {
    let hostile = r#"</w:t></w:r><w:fldSimple w:instr="INCLUDETEXT x"/> <img src="file:///x">"#;
    let (xml, text) = round_trip(&format!("a {hostile}\n\n<div>\n<script>b</script>\n</div>"));
    assert!(!xml.contains("<w:fldSimple") && !xml.contains("<img"));
    assert_eq!(text, format!("a {hostile}\n\n<div>\n<script>b</script>\n</div>"));
}

#[test]
fn characters_that_xml_cannot_hold_are_replaced() {
    assert_eq!(round_trip("a\u{1}b\u{FFFF}c&#27;d").1, "a\u{FFFD}b\u{FFFD}c\u{FFFD}d");
}

#[test]
fn other_links_are_shown_and_not_linked() {
    let (xml, text) = round_trip("[a](file:///etc/passwd) <file:///x> <me@example.com>");
    assert_eq!(text, "a (file:///etc/passwd) file:///x [me@example.com](mailto:me@example.com)");
    assert_eq!(xml.matches("<w:hyperlink r:id").count(), 1);
}

#[test]
fn a_link_that_is_no_uri_makes_no_relationship() {
    let memory = Memory::new();
    write(&memory, "[a](100%) [b](#a#b) [c](http://h:PORT) <http://[x> [d](http://a/100%)", json!({}))
        .unwrap();
    let paragraphs = texts(&memory.part("title.docx", "word/document.xml"), "p");
    assert_eq!(paragraphs.last().unwrap(), "a (100%) b c (http://h:PORT) http://[x d");
    let mut targets =
        values(&memory.part("title.docx", "word/_rels/document.xml.rels"), "Relationship", "Target");
    targets.retain(|target| !target.ends_with(".xml"));
    assert_eq!(targets, ["http://a/100%25"]);
}

#[test]
fn br_breaks_a_line_in_a_cell_and_other_html_stays_text() {
    let (xml, _) = round_trip("| a<br>b<br/> c<BR />d | <b>e</b><brx>`<br>` |\n|-|-|\n\nf<br>g");
    assert_eq!(texts(&xml, "tc"), ["abcd", "<b>e</b><brx><br>"]);
    assert_eq!(xml.matches("<w:br/>").count(), 3);
    assert_eq!(texts(&xml, "p").last().unwrap(), "f<br>g");
}

#[test]
fn right_to_left_text_is_marked() {
    assert!(round_trip("שלום abc").0.contains(r#"<w:bidi/></w:pPr><w:r><w:rPr><w:rtl/></w:rPr>"#));
    let mixed = round_trip("abc שלום").0;
    assert!(!mixed.contains("<w:bidi/>") && mixed.matches("<w:rtl/>").count() == 1);
}

#[test]
fn any_mix_of_syntax_gives_a_file_that_reads_back() {
    let pieces = [
        "\n",
        "\n\n",
        "> ",
        "- ",
        "1. ",
        "  ",
        "# ",
        "*",
        "**",
        "~~",
        "`",
        "```\n",
        "[",
        "]",
        "](http://a)",
        "![",
        "](a.png)",
        "<http://b>",
        "|a|b|\n|-|-|\n",
        "|",
        "<div>",
        "[^n]",
        "[^n]: ",
        "\n[^m]: ",
        "[^m]",
        "    ",
        "<br>",
        "---\n",
        "[x] ",
        "word",
        "א",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let markdown: String = (0..40).map(|_| random.choice(pieces).unwrap()).collect();
        let memory = Memory::new();
        memory.put("a.png", png(9, 9));
        write(&memory, &format!("{markdown}\n\n# end"), json!({})).unwrap();
        let read = memory.call("read_document", json!({"path": "title.docx"}));
        assert!(read.is_ok_and(|output| output.text.contains("end")), "{markdown:?}");
        let references = values(&memory.part("title.docx", "word/document.xml"), "footnoteReference", "id");
        if !references.is_empty() {
            let notes = values(&memory.part("title.docx", "word/footnotes.xml"), "footnote", "id");
            assert_eq!(notes[2..], references, "{markdown:?}");
        }
    }
}

#[test]
fn images_keep_their_shape_and_fit_the_page() {
    let memory = Memory::new();
    for (name, width, height) in [("small", 96, 48), ("wide", 9026, 100), ("tall", 10, 12_400)] {
        memory.put(name, png(width, height));
    }
    write(&memory, "![](small) ![](wide) ![](tall) ![](small)", json!({})).unwrap();
    let xml = memory.part("title.docx", "word/document.xml");
    for (width, height) in [(914_400, 457_200), (9026 * 635, 63_500), (6350, 12_400 * 635)] {
        assert!(xml.contains(&format!(r#"<wp:extent cx="{width}" cy="{height}"/>"#)), "{width}");
    }
    assert_eq!(memory.part("title.docx", "word/_rels/document.xml.rels").matches("media/").count(), 3);
}

#[test]
fn images_are_found_from_the_root_or_the_report_but_not_in_other_roots() {
    let memory = Memory::with_roots(&[("data", false), ("out", true)]);
    ["out/a.png", "out/b c.png", "data/c.png"].into_iter().for_each(|path| memory.put(path, png(1, 1)));
    let result = write(&memory, "![](out/a.png) ![](b%20c.png) ![](data/c.png)", json!({})).unwrap();
    let note = concat!(
        r#"[Images replaced by their alt text: "data/c.png" (outside the report's root, in another mount). "#,
        "To use an image of another mount, first put it beside the report with copy_file, ",
        "then write the report again with its new path and `overwrite`.]"
    );
    assert_eq!(result, format!("out/title.docx\n{note}"));
}

#[test]
fn the_path_always_names_a_docx_file() {
    let memory = Memory::with_roots(&[(".", false), ("out", true)]);
    for (arguments, path) in [
        (json!({"topic": "A/B"}), "out/a-b.docx"),
        (json!({"topic": "?"}), "out/title.docx"),
        (json!({"path": "out", "topic": "c"}), "out/c.docx"),
        (json!({"path": "out/sub/"}), "out/sub/title.docx"),
        (json!({"path": "out/notes.txt"}), "out/notes.txt.docx"),
        (json!({"path": "out/A.DOCX"}), "out/A.DOCX"),
    ] {
        assert_eq!(write(&memory, "", arguments).unwrap(), path);
    }
    assert_eq!(write(&memory, "", json!({"path": "a.docx"})).unwrap_err().code, Code::READ_ONLY);
    assert_eq!(write(&Memory::with_roots(&[(".", false)]), "", json!({})).unwrap_err().code, Code::READ_ONLY);
}

#[test]
fn a_table_that_word_cannot_open_is_refused() {
    let table = format!("{}|\n{}|", "|a".repeat(64), "|-".repeat(64));
    assert!(write(&Memory::new(), &table, json!({})).unwrap_err().message.contains("64 columns"));
}
