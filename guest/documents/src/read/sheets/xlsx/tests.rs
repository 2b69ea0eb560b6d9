use rootbound_kit::Code;

use crate::testing::{assert_refused, office, read};

fn xlsx(rows: &str, strings: &str) -> Vec<u8> {
    let workbook = r#"<workbook><sheets><sheet name="S" state="hidden" id="one"/></sheets></workbook>"#;
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    office(workbook, &[("one", &sheet), ("sharedStrings", &format!("<sst>{strings}</sst>"))])
}

#[test]
fn cells_in_opposite_corners_make_a_small_table() {
    let rows = r#"<row><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>"#;
    assert_eq!(read(xlsx(rows, "")).unwrap(), "## S (hidden)\n\n| 1 |  |\n| --- | --- |\n|  | 2 |\n");
}

#[test]
fn every_type_of_cell_is_read() {
    let strings = "<si><r><t>a_x000A_</t></r><r><t>b_x</t></r><rPh><t>guide</t></rPh></si>";
    let rows = r#"<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>c</t></is></c><c t="b"><v>1</v></c>
        <c t="e"><v>#N/A</v></c><c><f>1+1</f><v>2</v></c><c><f>2+2</f><v/></c></row>"#;
    assert!(read(xlsx(rows, strings)).unwrap().contains("| a<br>b_x | c | TRUE | #N/A | 2 | =2+2 |"));
}

#[test]
fn one_long_string_in_many_cells_is_refused() {
    let strings = format!("<si><t>{}</t></si>", "a".repeat(1 << 20));
    assert_refused(
        xlsx(&r#"<row><c t="s"><v>0</v></c></row>"#.repeat(17), &strings),
        Code::TOO_LARGE,
        "16 MiB",
    );
}

#[test]
fn impossible_cells_are_damage() {
    for cell in [r#"<c r="ZZZZZZZZ1"/>"#, r#"<c t="s"><v>7</v></c>"#] {
        assert_refused(xlsx(&format!("<row>{cell}</row>"), ""), Code::NOT_TEXT, "is damaged");
    }
}
