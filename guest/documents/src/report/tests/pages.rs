//! Paper, language, and the pages of wide tables.

use rootbound_kit::Code;
use serde_json::{Value, json};

use super::{texts, values, write};
use crate::testing::Memory;

fn part(markdown: &str, arguments: Value, name: &str) -> String {
    let memory = Memory::new();
    write(&memory, markdown, arguments).unwrap();
    memory.part("title.docx", name)
}

fn document(markdown: &str) -> String {
    part(markdown, json!({}), "word/document.xml")
}

fn table(columns: usize, cell: &str) -> String {
    format!(
        "{}|\n{}|\n{}|\n\n",
        "|h".repeat(columns),
        "|-".repeat(columns),
        format!("|{cell}").repeat(columns)
    )
}

fn numbers(xml: &str, name: &str) -> Vec<usize> {
    values(xml, name, "w").iter().map(|value| value.parse().unwrap()).collect()
}

#[test]
fn paper_is_named_in_any_case() {
    for (paper, width, text_width) in
        [("", 11_906, 9026), ("LETTER", 12_240, 9360), ("us legal", 12_240, 9360), ("a5", 8391, 5511)]
    {
        let xml = part(&table(1, "a"), json!({"paper": paper}), "word/document.xml");
        assert_eq!((numbers(&xml, "pgSz"), numbers(&xml, "tblW")), (vec![width], vec![text_width]));
    }
    let error = write(&Memory::new(), "", json!({"paper": "A9"})).unwrap_err();
    assert!(error.code == Code::INVALID_ARGUMENT && error.message.contains("Letter"));
}

#[test]
fn the_language_is_set_for_proofing_in_the_properties_and_above_the_contents() {
    for (given, tag, script, heading) in [
        ("DE_ch", "de-CH", "val", "Inhalt"),
        ("zh-hant-tw", "zh-Hant-TW", "eastAsia", "目錄"),
        ("he", "he", "bidi", "תוכן העניינים"),
    ] {
        let part = |name| part("", json!({"language": given}), name);
        assert_eq!(values(&part("word/styles.xml"), "lang", script), [tag]);
        assert_eq!(texts(&part("docProps/core.xml"), "language"), [tag]);
        assert_eq!(texts(&part("word/document.xml"), "p")[1], heading);
    }
    assert!(document("").contains(">Contents<"));
    assert!(!part("", json!({"language": "fil"}), "word/document.xml").contains("TOCHeading"));
}

#[test]
fn a_language_must_be_a_tag() {
    for language in ["German", "d", "12", "de-", "de CH", r#"de"/><x"#, "dé", "de-abcdefghi"] {
        let error = write(&Memory::new(), "", json!({"language": language})).unwrap_err();
        assert_eq!(error.code, Code::INVALID_ARGUMENT, "{language}");
    }
}

#[test]
fn a_short_column_keeps_its_words_whole_beside_long_ones() {
    let prose = "some words ".repeat(40);
    let widths =
        numbers(&document(&format!("|a|b|c|d|\n|-|-|-|-|\n|2026-01-02|{prose}|{prose}|1|")), "gridCol");
    assert!((1400..1600).contains(&widths[0]) && widths[1] == widths[2] && widths[3] < 500, "{widths:?}");
}

#[test]
fn a_wider_table_gets_smaller_type_then_a_turned_page_then_a_longer_one() {
    for (columns, style, pages) in [
        (7, "TableText", &[11_906][..]),
        (10, "TableTextSmall", &[11_906]),
        (12, "TableText", &[11_906, 16_838]),
        (16, "TableTextSmall", &[11_906, 16_838]),
        (20, "TableTextSmall", &[11_906, 16_838]),
        (23, "TableTextTiny", &[11_906, 16_838]),
        (30, "TableTextSmall", &[11_906, 24_510]),
        (63, "TableTextTiny", &[11_906, 31_680]),
    ] {
        let xml = document(&table(columns, "1234567"));
        assert_eq!(numbers(&xml, "pgSz"), pages, "{columns}");
        assert!(values(&xml, "pStyle", "val").contains(&style.into()), "{columns}");
        let margin: usize = values(&xml, "pgMar", "left").last().unwrap().parse().unwrap();
        assert_eq!(numbers(&xml, "tblW"), [pages[pages.len() - 1] - 2 * margin]);
        assert!(numbers(&xml, "gridCol").iter().sum::<usize>() <= numbers(&xml, "tblW")[0]);
        assert_eq!(xml.matches("<w:tblHeader/>").count(), 1);
    }
    assert!(
        write(&Memory::new(), &table(30, "1234567"), json!({})).unwrap().contains("too wide for the paper")
    );
}

#[test]
fn wide_tables_share_their_pages_with_their_headings_and_each_other() {
    let (wide, long) = (table(16, "1234567"), "long ".repeat(500));
    let xml =
        document(&format!("{long}\n\n# Wide\n\nintro\n\n{wide}between\n\n{wide}source\n\n# Next\n\n{long}"));
    assert_eq!(numbers(&xml, "pgSz"), [11_906, 16_838, 11_906]);
    assert_eq!(values(&xml, "footerReference", "id").len(), 3);
    let turned = xml.split("<w:sectPr>").nth(1).unwrap();
    assert!(
        [">Wide<", ">intro<", ">between<", ">source<"].iter().all(|text| turned.contains(text))
            && !turned.contains(">Next<")
    );
}
