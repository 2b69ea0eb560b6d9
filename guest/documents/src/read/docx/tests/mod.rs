mod equations;
mod lists;
mod paging;
mod runs;

use rootbound_kit::Code;

use crate::testing::{assert_refused, docx, read};

fn paragraph(properties: &str, text: &str) -> String {
    format!("<p><pPr>{properties}</pPr><r><t>{text}</t></r></p>")
}

#[test]
fn text_is_read_as_it_stands_after_tracked_changes() {
    let body = r#"<sdt><sdtContent><p>
        <r><rPr><b/></rPr><t>sp</t></r><ins><r><rPr><b/></rPr><t>lit </t></r></ins>
        <del><r><t>old</t></r></del><r><instrText>PAGE</instrText></r>
        <r><rPr><b val="0"/></rPr><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>3</t></r>
    </p></sdtContent></sdt>"#;
    assert_eq!(read(docx(body, &[])).unwrap(), "**split** 10<sup>3</sup>\n");
}

#[test]
fn a_text_box_is_read_once() {
    let content = format!("<txbxContent>{}</txbxContent>", paragraph("", "boxed"));
    let both = format!(
        "<AlternateContent><Choice>{content}</Choice><Fallback>{content}</Fallback></AlternateContent>"
    );
    assert_eq!(read(docx(&format!("<p><r>{both}</r></p>"), &[])).unwrap(), "boxed\n");
}

#[test]
fn styles_are_inherited_even_in_a_loop() {
    let styles = r#"<styles><style styleId="a"><name val="Mine"/><basedOn val="b"/></style>
        <style styleId="b"><name val="heading 2"/><basedOn val="a"/></style></styles>"#;
    let file = docx(&paragraph(r#"<pStyle val="a"/>"#, "text"), &[("styles", styles)]);
    assert_eq!(read(file).unwrap(), "## text\n");
}

#[test]
fn numbered_clauses_keep_their_labels() {
    let numbering = r#"<numbering><abstractNum abstractNumId="0">
        <lvl ilvl="0"><start val="14"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>
        <lvl ilvl="1"><start val="1"/><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl>
        </abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>"#;
    let item = |level| paragraph(&format!(r#"<numPr><ilvl val="{level}"/><numId val="1"/></numPr>"#), "x");
    let file = docx(&[0, 1, 1, 0, 1].map(item).concat(), &[("numbering", numbering)]);
    assert_eq!(read(file).unwrap(), "- XIV. x\n    - XIV(a) x\n    - XIV(b) x\n- XV. x\n    - XV(a) x\n");
}

#[test]
fn merged_and_nested_cells_stay_in_their_columns() {
    let cell = |text| format!("<tc>{}</tc>", paragraph("", text));
    let wide = format!(r#"<tc><tcPr><gridSpan val="2"/></tcPr>{}</tc>"#, paragraph("", "wide"));
    let nested = format!("<tc>{}<tbl><tr>{}{}</tr></tbl></tc>", paragraph("", "a"), cell("b"), cell("c|d"));
    let table = format!("<tbl><tr>{wide}{}</tr><tr><tc/>{nested}</tr></tbl>", cell("last"));
    let expected = "| wide |  | last |\n| --- | --- | --- |\n|  | a<br>b; c\\|d |\n";
    assert_eq!(read(docx(&table, &[])).unwrap(), expected);
}

#[test]
fn notes_comments_and_headers_follow_the_body() {
    let text = paragraph("", "aside");
    let body = r#"<p><r><t>a</t><footnoteReference id="2"/><commentReference id="0"/></r></p>"#;
    let parts = [
        (
            "footnotes",
            &*format!(r#"<all><footnote id="0"><p/></footnote><footnote id="2">{text}</footnote></all>"#),
        ),
        ("comments", &format!(r#"<all><comment id="0" author="Zoë">{text}</comment></all>"#)),
        ("header", &format!("<hdr>{text}</hdr>")),
    ];
    let expected =
        "a[^2][^comment-0]\n\n[^2]: aside\n\n[^comment-0]: Zoë: aside\n\n<!-- Page header -->\naside\n";
    assert_eq!(read(docx(body, &parts)).unwrap(), expected);
}

#[test]
fn pictures_without_text_are_a_scan() {
    assert_refused(docx("<p><r><drawing><blip/></drawing></r></p>", &[]), Code::NOT_TEXT, "scanned");
}

#[test]
fn the_icon_of_an_embedded_file_is_no_scan() {
    let file = docx("<p><r><object><imagedata/><OLEObject/></object></r></p>", &[]);
    assert_eq!(read(file).unwrap(), "[image][embedded file]\n");
}

#[test]
fn a_table_has_the_columns_of_its_grid() {
    let grid = "<tblGrid><gridCol/><gridCol/><tblGridChange><gridCol/></tblGridChange></tblGrid>";
    let cell = format!("<tc>{}</tc>", paragraph("", "a"));
    let table = format!("<tbl>{grid}<tr>{cell}</tr><tr>{cell}{cell}</tr></tbl>");
    assert_eq!(read(docx(&table, &[])).unwrap(), "| a |  |\n| --- | --- |\n| a | a |\n");
}

#[test]
fn a_chart_gives_its_values_after_its_paragraph() {
    let chart = r#"<chartSpace><ser><tx><v>Sales</v></tx><cat><pt idx="0"><v>May</v></pt></cat>
        <val><numCache><pt idx="0"><v>4.3</v></pt></numCache></val></ser></chartSpace>"#;
    let body = r#"<p><r><chart id="chart"/><t> below</t></r></p><p><r><chart id="broken"/></r></p>"#;
    assert_eq!(
        read(docx(body, &[("chart", chart), ("broken", "<")])).unwrap(),
        "[chart] below\n\n|  | Sales |\n| --- | --- |\n| May | 4.3 |\n\n[chart]\n"
    );
}

#[test]
fn text_is_struck_out_by_styles_and_in_headings() {
    let styles = r#"<styles><style styleId="a"><rPr><strike/></rPr></style>
        <style styleId="b"><basedOn val="a"/></style></styles>"#;
    let body = r#"<p><pPr><pStyle val="b"/></pPr><r><t>old </t></r><r><rPr><strike val="0"/></rPr><t>new</t></r></p>
        <p><pPr><outlineLvl val="0"/></pPr><r><rPr><rStyle val="b"/></rPr><t>Gone</t></r></p>"#;
    assert_eq!(read(docx(body, &[("styles", styles)])).unwrap(), "~~old~~ new\n\n# ~~Gone~~\n");
}
