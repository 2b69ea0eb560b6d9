use super::paragraph;
use crate::testing::{docx, read};

pub fn level(index: usize, format: &str, pattern: &str, more: &str) -> String {
    format!(
        r#"<lvl ilvl="{index}"><start val="1"/><numFmt val="{format}"/>{more}<lvlText val="{pattern}"/></lvl>"#
    )
}

pub fn scheme(id: usize, content: &str) -> String {
    format!(r#"<abstractNum abstractNumId="{id}">{content}</abstractNum>"#)
}

pub fn list(id: usize, scheme: usize, overrides: &str) -> String {
    format!(r#"<num numId="{id}"><abstractNumId val="{scheme}"/>{overrides}</num>"#)
}

pub fn restart(level: usize, start: u32) -> String {
    format!(r#"<lvlOverride ilvl="{level}"><startOverride val="{start}"/></lvlOverride>"#)
}

fn numbered(list: usize, level: usize) -> String {
    format!(r#"<numPr><ilvl val="{level}"/><numId val="{list}"/></numPr>"#)
}

pub fn item(list: usize, level: usize) -> String {
    paragraph(&numbered(list, level), "x")
}

fn two_levels(inner: &str) -> String {
    level(0, "upperRoman", "%1", "") + &level(1, "lowerLetter", "%1.%2", inner)
}

fn text(numbering: &str, body: &str) -> String {
    let styles =
        format!(r#"<styles><style styleId="Clauses"><pPr>{}</pPr></style></styles>"#, numbered(1, 0));
    let numbering = format!("<numbering>{numbering}</numbering>");
    read(docx(body, &[("numbering", &numbering), ("styles", &styles)])).unwrap()
}

/// The labels of items that are given by their lists and levels.
fn labels(numbering: &str, items: &[(usize, usize)]) -> String {
    let text = text(numbering, &items.iter().map(|(list, level)| item(*list, *level)).collect::<String>());
    text.split_whitespace().filter(|word| !["-", "x"].contains(word)).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_scheme_can_stand_for_that_of_a_style() {
    let borrower = scheme(1, r#"<numStyleLink val="Clauses"/>"#) + &list(2, 1, "");
    let by_style = scheme(0, &two_levels("")) + &list(1, 0, "");
    assert_eq!(labels(&(by_style + &borrower), &[(2, 0), (2, 1), (1, 0)]), "I I.a II");
    let by_link = scheme(0, &format!(r#"<styleLink val="Clauses"/>{}"#, two_levels("")));
    assert_eq!(labels(&(by_link + &borrower), &[(2, 0), (2, 0)]), "I II");
    assert_eq!(labels(&(borrower + &list(1, 1, "")), &[(2, 0)]), "");
}

#[test]
fn a_list_overrides_levels_and_starts() {
    let own_level = format!(r#"<lvlOverride ilvl="0">{}</lvlOverride>"#, level(0, "decimalZero", "§%1", ""));
    let lists =
        [list(1, 0, ""), list(2, 0, &own_level), list(3, 0, &restart(0, 7)), list(4, 0, &restart(1, 3))];
    let numbering = scheme(0, &two_levels("")) + &lists.concat();
    assert_eq!(labels(&numbering, &[(1, 0), (2, 0), (2, 1)]), "I §02 02.a");
    assert_eq!(labels(&numbering, &[(1, 0), (3, 0), (3, 0), (1, 0)]), "I VII VIII IX");
    assert_eq!(labels(&numbering, &[(4, 0), (4, 1), (4, 0), (4, 1)]), "I I.c II II.c");
}

#[test]
fn legal_numbers_are_digits() {
    let numbering = scheme(0, &two_levels("<isLgl/>")) + &list(1, 0, "");
    assert_eq!(labels(&numbering, &[(1, 0), (1, 0), (1, 1)]), "I II 2.1");
}

#[test]
fn a_level_may_never_start_again() {
    let numbering = scheme(0, &two_levels(r#"<lvlRestart val="0"/>"#)) + &list(1, 0, "");
    assert_eq!(labels(&numbering, &[(1, 0), (1, 1), (1, 0), (1, 1)]), "I I.a II II.b");
}

#[test]
fn a_skipped_level_uses_its_number_up() {
    assert_eq!(labels(&(scheme(0, &two_levels("")) + &list(1, 0, "")), &[(1, 1), (1, 0)]), "I.a II");
}

#[test]
fn other_numerals() {
    for (format, label) in
        [("ordinal", "12th"), ("chineseCounting", "十二"), ("russianUpper", "М"), ("new", "12")]
    {
        let numbering = scheme(0, &level(0, format, "%1", "")) + &list(1, 0, &restart(0, 12));
        assert_eq!(labels(&numbering, &[(1, 0)]), label);
    }
}

#[test]
fn deleted_paragraphs_and_rows_are_not_counted() {
    let numbering = scheme(0, &level(0, "decimal", "%1.", "")) + &list(1, 0, "");
    let unended = numbered(1, 0) + "<rPr><del/></rPr>";
    let deleted = format!("<p><pPr>{unended}</pPr><del><r><delText>old</delText></r></del></p>");
    let row = format!("<tbl><tr><trPr><del/></trPr><tc>{}</tc></tr></tbl>", item(1, 0));
    let body =
        [item(1, 0), deleted, row, paragraph(&unended, "joined "), item(1, 0), paragraph(&unended, "last")];
    assert_eq!(text(&numbering, &body.concat()), "1. x\n2. joined x\n\nlast\n");
}

#[test]
fn a_column_of_numbers_skips_merged_cells() {
    let numbering = scheme(0, &level(0, "decimal", "%1.", "")) + &list(1, 0, "");
    let row = |merge| format!("<tr><tc><tcPr>{merge}</tcPr>{}</tc></tr>", paragraph(&numbered(1, 0), ""));
    let rows = [r#"<vMerge val="restart"/>"#, "<vMerge/>", ""].map(row).concat();
    assert_eq!(text(&numbering, &format!("<tbl>{rows}</tbl>")), "| 1. |\n| --- |\n|  |\n| 2. |\n");
}
