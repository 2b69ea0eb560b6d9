use rootbound_kit::Code;
use serde_json::json;

use crate::read::sheets::tests::assert_any_bookmark_is_safe;
use crate::testing::{archive, assert_pages_resume, assert_refused, read, read_part};

fn ods(tables: &str) -> Vec<u8> {
    let styles = r#"<style name="shown"><table-properties display="true"/></style>
        <style name="unseen"><table-properties display="false"/></style>"#;
    let content = format!("<content>{styles}<body><spreadsheet>{tables}</spreadsheet></body></content>");
    archive(&[("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", &content)])
}

fn sheet(rows: &str) -> Vec<u8> {
    ods(&format!(r#"<table name="S">{rows}</table>"#))
}

fn cell(text: &str) -> String {
    format!("<table-cell><p>{text}</p></table-cell>")
}

#[test]
fn a_cell_gives_its_value_and_not_how_it_was_rounded() {
    for (attributes, displayed, shown) in [
        (r#"value-type="float" value="1234.567""#, "1,235", "1234.567"),
        (r#"value-type="percentage" value="0.125""#, "13%", "12.5%"),
        (r#"value-type="currency" currency="EUR" value="2.555""#, "2,56 €", "EUR 2.555"),
        (r#"value-type="float" value="-2.5""#, "(£3)", "-£2.5"),
        (r#"value-type="date" date-value="2024-02-29T00:00:00""#, "Feb", "2024-02-29"),
        (r#"value-type="date" date-value="2024-02-29T01:02:03""#, "Feb", "2024-02-29 01:02:03"),
        (r#"value-type="time" time-value="PT00H01M23.45S""#, "01:23", "00:01:23.45"),
        (r#"value-type="time" time-value="-P1DT12H""#, "x", "-36:00:00"),
        (r#"value-type="boolean" boolean-value="true""#, "WAHR", "TRUE"),
        (r#"value-type="float" value="0" formula="of:=1/0""#, "#DIV/0!", "#DIV/0!"),
        ("", r#"a<s c="2"/><span>b</span><line-break/>c</p><p>d"#, "a  b<br>c<br>d"),
    ] {
        let row = format!("<table-row><table-cell {attributes}><p>{displayed}</p></table-cell></table-row>");
        assert_eq!(read(sheet(&row)).unwrap(), format!("## S\n\n| {shown} |\n| --- |\n"));
    }
}

#[test]
fn a_formula_without_a_result_comes_with_addresses() {
    let rows = r#"<table-row number-rows-repeated="4"/>
        <table-row><covered-table-cell/><table-cell formula='of:=SUM([.A1:.A4])&amp;"[.x]"'/></table-row>"#;
    let table = "| B |  |\n| --- | --- |\n| =SUM(A1:A4)&\"[.x]\" | (row 5) |\n";
    assert_eq!(read(sheet(rows)).unwrap(), format!("## S\n\n{table}"));
}

#[test]
fn repetition_makes_no_huge_table() {
    let rows = format!(
        r#"<table-row number-rows-repeated="2"><table-cell number-columns-repeated="2"><p>a</p></table-cell>
        <table-cell number-columns-repeated="16000"/>{far}</table-row>
        <table-row number-rows-repeated="4000000000"><table-cell number-columns-repeated="4000000000"/></table-row>
        <table-row number-rows-repeated="1000000">{far}</table-row>"#,
        far = cell("z")
    );
    let table =
        "| a | a | z |  |\n| --- | --- | --- | --- |\n| a | a | z |  |\n| z |  |  | (1000000 such rows) |\n";
    let note = "[Empty rows or columns are left out. For cells' addresses, read with `rows`.]";
    assert_eq!(read(sheet(&rows)).unwrap(), format!("## S\n\n{table}\n{note}"));
    let endless =
        r#"<table-row><table-cell number-columns-repeated="99999"><p>a</p></table-cell></table-row>"#;
    assert_refused(sheet(endless), Code::NOT_TEXT, "outside its sheet");
}

#[test]
fn what_is_hidden_is_marked() {
    let tables = format!(
        r#"<table name="A" style-name="shown"/><table name="B" style-name="unseen">
        <table-column/><table-column visibility="collapse"/>
        <table-row-group><table-row visibility="filter">{}</table-row></table-row-group></table>"#,
        cell("x").repeat(2)
    );
    assert_eq!(
        read(ods(&tables)).unwrap(),
        "## A\n\n(no cells)\n\n## B (hidden)\n\n| A | B (hidden) |  |\n| --- | --- | --- |\n\
         | x | x | (hidden row 1) |\n"
    );
}

#[test]
fn comments_and_shapes_follow_the_table() {
    let rows = r#"<shapes><frame><text-box><p>boxed</p></text-box></frame>
        <frame><object notify-on-update-of-ranges="S.A1"><table><table-row/></table></object><image/></frame></shapes>
        <table-row/><table-row><table-cell number-columns-repeated="2"/><table-cell>
        <annotation><creator>Ada</creator><date>2020</date><p>Why?</p></annotation><p>x</p>
        <frame><image><p/></image><desc>logo</desc></frame></table-cell></table-row>"#;
    assert_eq!(
        read(sheet(rows)).unwrap(),
        "## S\n\n| C |  |\n| --- | --- |\n| x | (row 2) |\n\nText box: boxed\n\n[chart]\n\n\
         Comment on C2 by Ada: Why?\n\n[image: logo]\n"
    );
}

#[test]
fn the_other_sheets_are_not_parsed() {
    let tables = format!(
        r#"<table name="A"><a></b></table><table name="B"><table-row>{}</table-row></table>"#,
        cell("x")
    );
    assert_eq!(read_part(ods(&tables), json!({"sheet": "b"})).unwrap(), "## B\n\n| x |\n| --- |\n");
    assert_refused(ods(r#"<table name="A">"#), Code::NOT_TEXT, "is damaged");
}

#[test]
fn pages_resume_among_rows_and_comments() {
    let noted = "<table-cell><annotation><p>note</p></annotation></table-cell>".repeat(2);
    let row = |number| {
        format!(r#"<table-row number-rows-repeated="2">{}{noted}</table-row>"#, cell(&format!("{number}")))
    };
    let rows: String = (0..100).map(row).collect();
    let file =
        ods(&format!(r#"<table name="S"><table-row-group>{rows}</table-row-group></table>"#).repeat(2));
    assert_pages_resume(&file);
    assert_any_bookmark_is_safe(&file);
}

#[test]
fn fonts_and_literal_text_are_displayed() {
    let named = r#"<all><styles><number-style name="zip"><number min-integer-digits="9">
        <embedded-text position="4">-</embedded-text></number></number-style>
        <number-style name="kg"><number decimal-places="0"/><text> kg</text></number-style>
        <number-style name="M"><number decimal-places="1" display-factor="1000000"/><text>M</text>
        <map condition="value()&lt;1000" apply-style-name="kg"/></number-style>
        <style name="gone" family="table-cell"><text-properties text-line-through-style="solid"/></style>
        </styles></all>"#;
    let content = r#"<content><automatic-styles><style name="a" family="table-cell" data-style-name="zip"/>
        <style name="b" family="table-cell" data-style-name="M"/>
        <style name="c" family="table-cell" parent-style-name="gone"/>
        <style name="up" family="text"><text-properties text-position="super 58%"/></style>
        <style name="live" family="text"><text-properties text-line-through-type="none"/></style>
        </automatic-styles><body><table name="S"><table-column default-cell-style-name="a"/><table-row>
        <table-cell value-type="float" value="21341234"/><table-cell style-name="b" value-type="float" value="12.5"/>
        <table-cell style-name="b" value-type="float" value="2500000"><p>2.5M</p></table-cell>
        <table-cell><p>10<span style-name="up">6</span></p></table-cell>
        <table-cell style-name="c"><p>old <span style-name="live">new</span></p></table-cell>
        </table-row></table></body></content>"#;
    let file = archive(&[("mimetype", "x.spreadsheet"), ("styles.xml", named), ("content.xml", content)]);
    let text = read(file).unwrap();
    assert!(text.contains("| 02134-1234 | 12.5 kg | 2500000 | 10<sup>6</sup> | ~~old~~ new |"), "{text}");
}

#[test]
fn a_range_of_rows_is_found_among_groups_and_repeated_rows() {
    let row =
        |number| format!(r#"<table-row number-rows-repeated="3">{}</table-row>"#, cell(&format!("{number}")));
    let group = |first| {
        format!("<table-row-group>{}</table-row-group>", (first..first + 100).map(row).collect::<String>())
    };
    let rows: String = (0..4000).step_by(100).map(group).collect();
    let file = ods(&format!(r#"<table name="S">{rows}</table>"#).repeat(2));
    let table = "## S\n\n| 0 | (row 1) |\n| --- | --- |\n| 2999 | (row 9000) |\n| 3000 | (row 9001) |\n";
    assert_eq!(read_part(file.clone(), json!({"rows": "9000-9001"})).unwrap(), [table, table].join("\n"));
    let error = read_part(file, json!({"sheet": 2, "rows": "20000"})).unwrap_err();
    assert!(error.message.ends_with("its last is 12000."), "{error}");
}

#[test]
fn each_comment_of_a_long_row_comes_once() {
    let noted = |number| {
        format!("<table-cell><annotation><p>{number}</p></annotation>{}</table-cell>", " ".repeat(9000))
    };
    let text =
        read(sheet(&format!("<table-row>{}</table-row>", (1..=40).map(noted).collect::<String>()))).unwrap();
    assert!(
        text.lines().filter_map(|line| line.split_once(": ")?.1.parse::<u32>().ok()).eq(1..=40),
        "{text}"
    );
}
