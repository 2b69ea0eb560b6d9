use std::io::{Cursor, Write};

use rootbound_kit::Code;
use serde_json::json;

use crate::testing::{archive, assert_pages_resume, assert_refused, office, read, read_part};

const ONE_SHEET: &str = r#"<workbook><sheet name="S" id="one"/></workbook>"#;
const ROOT: &str = r#"<all><one Id="1" Type="x/officeDocument" Target="main"/></all>"#;

/// A sheet with further parts, each named after its kind.
fn annotated(rows: &str, parts: &[(&str, &str)]) -> Vec<u8> {
    let link = |name: &str| format!(r#"<one Id="{name}" Type="x/{name}" Target="{name}"/>"#);
    let links = format!("<all>{}</all>", parts.iter().map(|(name, _)| link(name)).collect::<String>());
    let main_links = format!("<all>{}{}</all>", link("one"), link("person"));
    let sheet = format!("<worksheet>{rows}</worksheet>");
    let own = [
        ("_rels/.rels", ROOT),
        ("main", ONE_SHEET),
        ("_rels/main.rels", &main_links),
        ("one", &sheet),
        ("_rels/one.rels", &links),
    ];
    archive(&[&own, parts].concat())
}

fn plain(rows: &str) -> String {
    read(annotated(rows, &[])).unwrap()
}

fn xlsx(rows: &str, strings: &str) -> Vec<u8> {
    let workbook = r#"<workbook><sheets><sheet name="S" state="hidden" id="one"/></sheets></workbook>"#;
    let sheet = format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    office(workbook, &[("one", &sheet), ("sharedStrings", &format!("<sst>{strings}</sst>"))])
}

#[test]
fn cells_in_opposite_corners_make_a_small_table() {
    let rows = r#"<row><c r="A1"><v>1</v></c></row><row r="1048576"><c r="XFD1048576"><v>2</v></c></row>"#;
    let note = "[Empty rows or columns are left out. For cells' addresses, read with `rows`.]";
    assert_eq!(
        read(xlsx(rows, "")).unwrap(),
        format!("## S (hidden)\n\n| 1 |  |\n| --- | --- |\n|  | 2 |\n\n{note}")
    );
}

#[test]
fn every_type_of_cell_is_read() {
    let strings = "<si><r><t>a_x000A_</t></r><r><t>b_x</t></r><rPh><t>guide</t></rPh></si>";
    let rows = r#"<row><c t="s"><v>0</v></c><c t="inlineStr"><is><t>c</t></is></c><c t="b"><v>1</v></c>
        <c t="e"><v>#N/A</v></c><c><f>1+1</f><v>2</v></c><c><f>2+2</f><v/></c></row>"#;
    assert!(read(xlsx(rows, strings)).unwrap().contains("| a<br>b_x | c | TRUE | #N/A | 2 | =2+2 |"));
}

#[test]
fn one_long_string_all_over_a_row_is_refused() {
    let strings = format!("<si><t>{}</t></si>", "a".repeat(1 << 20));
    let row = format!("<row>{}</row>", r#"<c t="s"><v>0</v></c>"#.repeat(17));
    assert_refused(xlsx(&row, &strings), Code::TOO_LARGE, "16 MiB");
}

#[test]
fn impossible_cells_are_damage() {
    for cell in [r#"<c r="ZZZZZZZZ1"/>"#, r#"<c t="s"><v>7</v></c>"#] {
        assert_refused(xlsx(&format!("<row>{cell}</row>"), ""), Code::NOT_TEXT, "is damaged");
    }
}

#[test]
fn a_few_empty_columns_are_kept() {
    let text = plain(r#"<row><c r="E1"><v>2</v></c><c r="B1"><v>1</v></c><c r="Z1"><v>3</v></c></row>"#);
    assert!(text.contains("\n| 1 |  |  | 2 | 3 |\n"), "{text}");
}

#[test]
fn a_formula_comes_with_addresses() {
    let rows = r#"<row r="3"><c r="B3"><v>2</v></c><c><f t="shared" ref="C3:C4">B3*2</f></c></row>
        <row><c r="C4"><f t="shared"/></c></row>"#;
    let table = "| B | C |  |\n| --- | --- | --- |\n| 2 | =B3*2 [filled over C3:C4] | (row 3) |\n\
        |  | [filled formula] | (row 4) |\n";
    assert_eq!(plain(rows), format!("## S\n\n{table}"));
}

#[test]
fn a_zero_that_was_never_computed_is_not_a_result() {
    let sheet = "<worksheet><row><c><f>6*7</f><v>0</v></c></row></worksheet>";
    let uncomputed = r#"<workbook><sheet name="S" id="one"/><calcPr fullCalcOnLoad="1"/></workbook>"#;
    assert!(read(office(uncomputed, &[("one", sheet)])).unwrap().contains("| =6*7 |"));
    assert!(read(office(ONE_SHEET, &[("one", sheet)])).unwrap().contains("| 0 |"));
}

#[test]
fn hidden_rows_and_columns_are_marked() {
    let rows = r#"<row><c><v>1</v></c></row><row hidden="1"><c><v>2</v></c></row>"#;
    assert_eq!(plain(rows), "## S\n\n| 1 |  |\n| --- | --- |\n| 2 | (hidden row) |\n");
    assert_eq!(
        plain(&format!(r#"<cols><col min="1" max="9" hidden="true"/></cols>{rows}"#)),
        "## S\n\n| A (hidden) |  |\n| --- | --- |\n| 1 | (row 1) |\n| 2 | (hidden row 2) |\n"
    );
}

#[test]
fn a_style_gives_its_format() {
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="0\ [$€-407]"/></numFmts>
        <cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
        <cellXfs><xf/><xf numFmtId="164"><alignment/></xf><xf numFmtId="14"/></cellXfs></styleSheet>"#;
    let cells: String = (0..4).map(|style| format!(r#"<c s="{style}"><v>1.5</v></c>"#)).collect();
    let sheet = format!("<worksheet><row>{cells}</row></worksheet>");
    let text = read(office(ONE_SHEET, &[("one", &sheet), ("styles", styles)])).unwrap();
    assert!(text.contains("| 1.5 | 1.5 € | 1900-01-01 12:00:00 | 1.5 |"), "{text}");
}

#[test]
fn comments_and_their_replies_follow_the_table() {
    let comments = r#"<comments><authors><author>Ada</author><author>tc={1}</author></authors><commentList>
        <comment ref="A1" authorId="0"><text><r><t>one
two</t></r></text></comment>
        <comment ref="B2" authorId="1"><text><t>a copy</t></text></comment></commentList></comments>"#;
    let threads = r#"<all><threadedComment ref="B2" personId="p"><text>Why?</text></threadedComment>
        <threadedComment ref="B2" parentId="1"><text>Because.</text></threadedComment></all>"#;
    let persons = r#"<all><person id="p" displayName="Bo"/></all>"#;
    let parts = [("comments", comments), ("threadedComment", threads), ("person", persons)];
    assert_eq!(
        read(annotated("<row><c><v>1</v></c></row>", &parts)).unwrap(),
        "## S\n\n| A |  |\n| --- | --- |\n| 1 | (row 1) |\n\nComment on A1 by Ada: one<br>two\n\n\
         Comment on B2 by Bo: Why?\n\nReply on B2: Because.\n"
    );
}

#[test]
fn drawings_give_their_text_or_a_mark() {
    let drawing = r#"<wsDr><Choice><txBody><p><r><t>a</t></r><r><t>b</t></r></p><p><t>c</t></p></txBody></Choice>
        <Fallback><txBody><p><t>again</t></p></txBody></Fallback><txBody><p/></txBody>
        <pic><nvPicPr><cNvPr descr="logo"/></nvPicPr></pic><graphicData uri="x/chart"/></wsDr>"#;
    assert_eq!(
        read(annotated("", &[("drawing", drawing)])).unwrap(),
        "## S\n\n(no cells)\n\nText box: ab<br>c\n\n[image: logo]\n\n[chart]\n"
    );
}

#[test]
fn parts_may_be_named_loosely_and_be_in_utf_16() {
    let links = r#"<all><one Id="one" Target="sheets/one.xml"/>
        <one Id="2" Type="x/sharedStrings" Target="sheets\strings.xml"/></all>"#;
    let sheet = format!("<worksheet>{}</worksheet>", r#"<row><c t="s"><v>0</v></c></row>"#.repeat(400));
    let strings = format!("<sst><si><t>{}</t></si></sst>", "é".repeat(12));
    let mut file = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("_rels\\.rels", ROOT),
        ("MAIN", ONE_SHEET),
        ("_rels\\Main.rels", links),
        ("Sheets\\One.xml", &sheet),
        ("sheets/Strings.XML", &strings),
    ] {
        let bytes: Vec<_> = format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        file.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        file.write_all(&bytes).unwrap();
    }
    let file = file.finish().unwrap().into_inner();
    assert_eq!(read(file.clone()).unwrap().matches("| éééééééééééé |").count(), 400);
    assert_pages_resume(&file);
}

#[test]
fn pages_resume_among_rows_with_strings_in_any_order() {
    let count = 300;
    let string = |index| format!("<x:si><x:t>text {index}</x:t><!--{}--></x:si>", " ".repeat(200));
    let row = |index| {
        let cell = |index| format!(r#"<c t="s"><v>{index}</v></c>"#);
        // Halfway, one cell needs a string far past those before it.
        let other = if index == count / 2 { count * 2 - 1 } else { index / 7 };
        format!(r#"<row hidden="{}">{}{}<c><f>A1</f></c></row>"#, index % 2, cell(index), cell(other))
    };
    let strings: String = (0..count * 2).map(string).collect();
    assert_pages_resume(&xlsx(&(0..count).map(row).collect::<String>(), &strings));
}

#[test]
fn pages_resume_among_comments_and_text_boxes() {
    let comment =
        |row| format!(r#"<comment ref="A{row}" authorId="0"><text><t>note {row}</t></text></comment>"#);
    let comments = format!(
        "<comments><authors><author>Ada</author></authors><commentList>{}</commentList></comments>",
        (1..300).map(comment).collect::<String>()
    );
    let drawing = format!("<wsDr>{}</wsDr>", "<sp><txBody><p><t>words</t></p></txBody></sp>".repeat(200));
    assert_pages_resume(&annotated("", &[("comments", &comments), ("drawing", &drawing)]));
}

#[test]
fn fonts_and_literal_text_are_displayed() {
    let styles = r#"<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>
        <numFmt numFmtId="165" formatCode='0" kg";;;"No. "@'/></numFmts>
        <fonts><font><strike val="0"/></font><font><strike/></font></fonts>
        <cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="165"/><xf fontId="1"/></cellXfs></styleSheet>"#;
    let strings = r#"<sst><si><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></si>
        <si><r><t>old </t></r><r><rPr><b/></rPr><t>new</t></r></si></sst>"#;
    let sheet = r#"<worksheet><row><c s="1"><v>2134</v></c><c s="2"><v>12.5</v></c><c s="3"><v>7</v></c>
        <c t="s"><v>0</v></c><c t="s" s="3"><v>1</v></c><c t="str" s="2"><v>x</v></c>
        <c><is><r><t>H</t></r><r><rPr><vertAlign val="subscript"/></rPr><t>2</t></r></is></c></row></worksheet>"#;
    let text =
        read(office(ONE_SHEET, &[("one", sheet), ("styles", styles), ("sharedStrings", strings)])).unwrap();
    let row = "| 02134 | 12.5 kg | ~~7~~ | 10<sup>6</sup> | ~~old~~ new | No. x | H<sub>2</sub> |";
    assert!(text.contains(row), "{text}");
}

#[test]
fn a_range_of_rows_has_only_its_own_comments() {
    let comments = r#"<comments><comment ref="A1"><text><t>a</t></text></comment>
        <comment ref="A3"><text><t>b</t></text></comment></comments>"#;
    let file = annotated(&"<row><c><v>1</v></c></row>".repeat(4), &[("comments", comments)]);
    let text = read_part(file, json!({"rows": "3"})).unwrap();
    assert!(text.ends_with("| 1 | (row 1) |\n| 1 | (row 3) |\n\nComment on A3: b\n"), "{text}");
}

#[test]
fn a_streamed_sheet_is_whole_and_checked() {
    let text = |row: usize| format!("{}{row}", "茶".repeat(row % 700));
    let rows: String =
        (0..1000).map(|row| format!("<row><c><is><t>{}</t></is></c></row>", text(row))).collect();
    let mut file = annotated(&rows, &[]);
    let shown = read(file.clone()).unwrap();
    assert!(shown.lines().skip(4).eq((1..1000).map(|row| format!("| {} |", text(row)))));
    let digit = memchr::memmem::find(&file, b"500</t>").unwrap();
    file[digit] ^= 1;
    assert_refused(file, Code::NOT_TEXT, "is damaged");
}

#[test]
fn a_sheet_may_declare_more_than_a_part_that_is_held() {
    let with_size = |size: u32| {
        let mut file = annotated(&"<row><c><v>1</v></c></row>".repeat(10_000), &[]);
        let entry = memchr::memmem::find_iter(&file, b"PK\x01\x02").nth(3).unwrap();
        file[entry + 24..][..4].copy_from_slice(&size.to_le_bytes());
        file
    };
    assert!(read_part(with_size(500 << 20), json!({"rows": "2"})).unwrap().ends_with("| 1 | (row 2) |\n"));
    assert_refused(with_size(1 << 30), Code::TOO_LARGE, "expands to over 1 GiB");
}

#[test]
fn the_addresses_of_a_table_away_from_the_corner_can_be_learnt() {
    let file = xlsx(r#"<row r="2"><c r="B2"><v>1</v></c><c><v>2</v></c></row>"#, "");
    assert!(read(file.clone()).unwrap().contains("For cells' addresses, read with `rows`."));
    let rows = read_part(file, json!({"rows": "2"})).unwrap();
    assert!(rows.ends_with("| B | C |  |\n| --- | --- | --- |\n| 1 | 2 | (row 2) |\n"), "{rows}");
}
