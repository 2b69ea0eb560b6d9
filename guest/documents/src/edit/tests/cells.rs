//! Setting cells.

use super::*;

const STYLES: &str = r#"<styleSheet><cellXfs count="4"><xf numFmtId="0"/><xf numFmtId="14"/>
    <xf numFmtId="0"><protection locked="0"/></xf><xf numFmtId="9"/></cellXfs></styleSheet>"#;
const TABLE: &str = r#"<table displayName="Sales" ref="H1:I3" totalsRowCount="1"><tableColumns>
    <tableColumn name="Unit price"/><tableColumn name="Count"/></tableColumns></table>"#;

/// A workbook with the sheets One, which has the table Sales, `Two's` and Chart. `settings` go into its main part.
pub fn workbook(settings: &str, sheets: [&str; 2]) -> File {
    let related = |parts: &[(&str, &str)]| {
        let one = |(kind, part): &(&str, &str)| {
            format!(r#"<Relationship Id="{part}" Type="x/{kind}" Target="{part}"/>"#)
        };
        format!("<R>{}</R>", parts.iter().map(one).collect::<String>())
    };
    let tabs = r#"<sheets><sheet name="One" r:id="one"/><sheet name="Two's" r:id="two"/><sheet name="Chart" r:id="chart"/></sheets>"#;
    let [one, two] = sheets.map(|sheet| format!("<worksheet>{sheet}</worksheet>"));
    let parts = [
        ("worksheet", "one"),
        ("worksheet", "two"),
        ("chartsheet", "chart"),
        ("styles", "styles"),
        ("sharedStrings", "strings"),
        ("calcChain", "chain"),
    ];
    File::new(archive(&[
        ("[Content_Types].xml", r#"<Types><Override PartName="/chain"/><Override PartName="/one"/></Types>"#),
        ("_rels/.rels", &related(&[("officeDocument", "main")])),
        ("main", &format!("<workbook>{settings}{tabs}<extLst/></workbook>")),
        ("_rels/main.rels", &related(&parts)),
        ("_rels/one.rels", &related(&[("table", "table")])),
        ("one", &one),
        ("two", &two),
        ("chart", "<chartsheet/>"),
        ("table", TABLE),
        ("styles", STYLES),
        ("strings", "<sst><si><t>zero</t></si><si><r><t>o</t></r><r><t>ne</t></r></si></sst>"),
        ("chain", "<calcChain/>"),
    ]))
}

pub fn with_rows(rows: &str) -> File {
    workbook("", [&format!("<sheetData>{rows}</sheetData>"), "<sheetData/>"])
}

impl File {
    #[track_caller]
    pub fn set(&self, cells: Value) -> String {
        self.call(json!({"sheet": "one", "cells": cells})).unwrap()
    }

    pub fn sheet(&self, part: &str) -> String {
        self.part(part).replace("<worksheet>", "").replace("</worksheet>", "").replace('"', "'")
    }
}

#[test]
fn cells_and_rows_are_set_cleared_and_added_in_order_with_their_styles() {
    let columns = "<cols><col min='4' max='5' style='3'/></cols>";
    let rows = "<row r='2' spans='2:3'><c r='B2' s='2' t='s'><v>1</v></c><c r='C2' s='3'><v>0.5</v></c></row><row r='4' s='2' customFormat='1'/>";
    let file = workbook("", [&format!("<dimension ref='B2:C2'/>{columns}<sheetData>{rows}</sheetData>"), ""]);
    let result =
        file.set(json!({"A5": false, "d2": 0.25, "B2": 0, "C2": null, "A2": "007", "A1": -1.5, "D4": 1e21}));
    let expected = [
        "<row r='1'><c r='A1'><v>-1.5</v></c></row><row r='2' spans='1:4'><c r='A2' t='inlineStr'><is><t>007</t></is></c>",
        "<c r='B2' s='2'><v>0</v></c><c r='C2' s='3'></c><c r='D2' s='3'><v>0.25</v></c></row>",
        "<row r='4' s='2' customFormat='1'><c r='D4' s='2'><v>1e21</v></c></row><row r='5'><c r='A5' t='b'><v>0</v></c></row>",
    ];
    assert_eq!(
        file.sheet("one"),
        format!("<dimension ref='A1:D5'/>{columns}<sheetData>{}</sheetData>", expected.concat())
    );
    assert!(result.contains("One!B2: \"one\" → 0\nOne!C2: 50% → (empty)\nOne!D2: (empty) → 25%"), "{result}");
    assert!(!file.part("main").contains("calcPr"));
    assert!(file.set(json!({"B2": 0, "A2": "007", "Z9": null})).starts_with("No change"));
}

#[test]
fn prefixes_and_cells_without_addresses_are_followed() {
    let sheet = |last: &str| format!("<x:sheetData><x:row><x:c/></x:row><x:row><x:c/>{last}</x:sheetData>");
    let file = workbook("", [&sheet("<x:c/></x:row>"), "<x:sheetData/>"]);
    file.set(json!([{"cell": "B2", "number": 0}, {"cell": "A3", "formula": "TRUE", "text": "", "number": 0}, {"cell": "'Two''s'!A1", "value": 2}]));
    assert_eq!(
        file.sheet("one"),
        sheet(
            "<x:c r='B2'><x:v>0</x:v></x:c></x:row><x:row r='3'><x:c r='A3' t='b'><x:v>1</x:v></x:c></x:row>"
        )
    );
    assert_eq!(
        file.sheet("two"),
        "<x:sheetData><x:row r='1'><x:c r='A1'><x:v>2</x:v></x:c></x:row></x:sheetData>"
    );
}

#[test]
fn a_string_stays_text_whatever_it_holds() {
    let file = with_rows("");
    assert!(file.set(json!({"A1": "=1<2\r_x000D_\u{1}"})).contains("is text"));
    assert!(file.sheet("one").contains("<t>=1&lt;2_x000D__x005F_x000D__x0001_</t>"));
}

#[test]
fn dates_count_from_the_workbooks_epoch_and_get_a_date_format() {
    for (settings, days) in [("", "46053"), ("<workbookPr date1904='1'/>", "44591")] {
        let file =
            workbook(settings, ["<sheetData><row><c s='1'/><c s='2'/></row></sheetData>", "<sheetData/>"]);
        file.set(json!({"A1": {"date": "2026-01-31"}, "B1": {"date": "2026-01-31T18:00"}, "C1": {"date": "06:00"}}));
        assert!(
            file.sheet("one").contains(&format!("s='1'><v>{days}</v></c><c r='B1' s='4'><v>{days}.75</v>"))
        );
        assert!(file.read().contains("| 2026-01-31 | 2026-01-31 18:00:00 | 06:00:00 |"), "{}", file.read());
        let styles = file.sheet("styles");
        assert!(
            styles.contains("count='6'") && styles.contains("'22' applyNumberFormat='1'><protection"),
            "{styles}"
        );
    }
}

#[test]
fn cells_that_cannot_be_set_safely_are_refused_by_name() {
    let rows = "<row><c><f t='array' ref='A1:A2'>1</f></c><c><f t='dataTable' ref='B1:B2'/></c></row>";
    let protected = "<sheetData><row><c s='2'/></row></sheetData><sheetProtection sheet='1'/>";
    let file = workbook(
        "",
        [
            &format!("<sheetData>{rows}</sheetData><mergeCells><mergeCell ref='D1:E2'/></mergeCells>"),
            protected,
        ],
    );
    for (cells, cause) in [
        (json!({"A2": null}), "array formula in A1:A2"),
        (json!({"B1": 1}), "data table"),
        (json!({"E1": 1}), "Set D1"),
        (json!({"H1": "x"}), "header of the table"),
        (json!({"I3": 1}), "totals row"),
        (json!({"Two's!B1": 1}), "protected sheet"),
        (json!({"Chart!A1": 1}), "for a chart"),
        (json!({"Three!A1": 1}), "no sheet \"Three\". Its worksheets are: \"One\""),
        (json!({"XFE1": 1}), "not one cell"),
        (json!({"C1:C2": 1}), "not one cell"),
        (json!({"C1": 1, "c1": 2}), "given twice"),
        (json!({"C1": {"text": "a", "number": 1}}), "takes one of"),
        (json!({"C1": "😀".repeat(16_384)}), "32,767"),
        (json!({"C1": 4111111111111111_u64}), "15 digits"),
        (json!({"C1": {"date": "2026-02-29"}}), "is no date"),
    ] {
        file.refuses(json!({"cells": cells}), cause);
    }
    assert!(
        file.call(json!({"sheet": 2, "cell": "A1", "number": 1})).unwrap().contains("Two's!A1: (empty) → 1")
    );
    with_rows("<row r='2'/><row r='1'/>").refuses(json!({"cells": {"A1": 1}}), "out of order");
    workbook("<fileSharing hashValue='x'/>", ["", ""])
        .refuses(json!({"cells": {"A1": 1}}), "write-protected");
}

#[test]
fn a_date_and_a_time_do_not_take_each_others_format() {
    let file = with_rows("<row><c s='1'/></row>");
    file.set(json!({"A1": {"date": "14:30"}}));
    assert!(file.read().contains("| 14:30:00 |"), "{}", file.read());
    file.set(json!({"A1": {"date": "2026-01-31"}}));
    assert!(
        file.sheet("one").contains("s='5'")
            && file.sheet("styles").contains("<xf numFmtId='14' applyNumberFormat")
    );
}

#[test]
fn a_cell_that_keeps_its_link_says_so() {
    let file =
        workbook("", ["<sheetData/><hyperlinks><hyperlink ref='A1:A2'/></hyperlinks>", "<sheetData/>"]);
    assert!(file.set(json!({"A2": "b.example"})).contains("One!A2 keeps its link"));
    assert!(!file.set(json!({"A3": "b.example"})).contains("link"));
}
