//! New formulas, and the stored results of those that were there.

use super::cells::{with_rows, workbook};
use super::*;

#[test]
fn a_result_is_dropped_unless_it_cannot_depend_on_the_change() {
    let cell = |formula: &str| format!("<c t='n'><f>{formula}</f><v>7</v></c>");
    for (formula, is_stale) in [
        ("One!A1*2", true),
        ("SUM(one!$A:$A)", true),
        ("SUM(One!1:1)", true),
        ("'One'!B1", true),
        ("B1", true),
        ("Rate", true),
        ("SUM(Sales[Count])", true),
        ("INDIRECT(Z1)", true),
        ("SUM(One:Chart!Z9)", true),
        ("SUM(Y1:INDEX(Z:Z,2))", true),
        ("SUMIF(Z1:Z9,1,One!Z1)", true),
        ("SUM(One!A2:B9,One!C1)+LOG10(Z1)&amp;\"One!A1\"", false),
    ] {
        let one = format!("<sheetData><row><c><v>1</v></c>{}{}</row></sheetData>", cell("A1"), cell("1+1"));
        let two = format!("<sheetData><row>{}{}</row></sheetData>", cell(formula), cell("One!B1"));
        let file = workbook("", [&one, &two]);
        file.set(json!({"A1": 2}));
        assert_eq!(!file.sheet("two").contains("<v>"), is_stale, "{formula}");
        assert!(file.sheet("one").contains(&format!("<c><f>A1</f></c>{}", cell("1+1"))));
        assert!(file.read().contains("=A1") && file.part("chain") == "<calcChain/>");
        assert!(file.sheet("main").contains("</sheets><calcPr fullCalcOnLoad='true'/><extLst/>"));
    }
}

#[test]
fn all_cells_of_a_stale_array_lose_their_values_and_so_does_what_reads_them() {
    for spills in ["", " cm='1'"] {
        let first = format!("<row><c/><c{spills}><f t='array' ref='B1:B2'>A1:A2</f><v>7</v></c></row>");
        let file = with_rows(&format!(
            "{first}<row><c><v>5</v></c><c t='str'><v>7</v></c><c><f>B2</f><v>7</v></c></row><row><c/><c><v>6</v></c></row>"
        ));
        file.set(json!({"A1": 2}));
        assert!(
            !file.sheet("one").contains('7') && file.sheet("one").matches("<v>").count() == 3,
            "{}",
            file.sheet("one")
        );
    }
}

#[test]
fn filled_formulas_go_stale_one_by_one_and_outlive_the_cell_that_stores_them() {
    let member = "<row><c/><c><f t='shared' si='0'/><v>7</v></c></row>";
    let file = with_rows(&format!(
        "<row><c/><c><f t='shared' ref='B1:B3' si='0'>A1+$C$1+SUM(D$1:D1,E:E)&amp;\"A1\"</f><v>7</v></c></row>{member}{member}"
    ));
    assert!(file.set(json!({"A2": 1})).contains("of 1 formula "));
    file.set(json!({"B1": 1}));
    let sheet = file.sheet("one");
    assert!(
        sheet.contains("<f>A2+$C$1+SUM(D$1:D2,E:E)&amp;'A1'</f></c>") && !sheet.contains("shared"),
        "{sheet}"
    );
    assert!(sheet.contains("<f>A3+$C$1+SUM(D$1:D3,E:E)&amp;'A1'</f><v>7</v>"), "{sheet}");
    assert!(memchr::memmem::find(&file.bytes(), b"chain").is_none());
    assert_eq!(file.sheet("[Content_Types].xml"), "<Types><Override PartName='/one'/></Types>");
    assert!(!file.part("_rels/main.rels").contains("chain"));
}

#[test]
fn a_formula_is_stored_as_excel_would_store_it() {
    let array = "<f t='array' ref='Z1'>";
    for (formula, start, stored) in [
        ("=sum(a1:b2, 1.5E-3)<>-2%", "<f>", "SUM(A1:B2, 1.5E-3)&lt;&gt;-2%"),
        ("XLOOKUP(1,A:A,'Two''s'!B:B,,0)", "<f>", "_xlfn.XLOOKUP(1,A:A,'Two''s'!B:B,,0)"),
        ("_xlfn.CONCAT(\"IMAGE(|\",#N/A)", "<f>", "_xlfn.CONCAT('IMAGE(|',#N/A)"),
        ("LET(x,2,x*Rate)", "<f>", "_xlfn.LET(_xlpm.x,2,_xlpm.x*Rate)"),
        (
            "Sales[@[Unit price]]*Sales[@Count]",
            "<f>",
            "Sales[[#This Row],[Unit price]]*Sales[[#This Row],[Count]]",
        ),
        ("HYPERLINK(\"https://a.example\",A1)", "<f>", "HYPERLINK('https://a.example',A1)"),
        ("SUMPRODUCT((A1:A3>1)*B1:B3)", "<f>", "SUMPRODUCT((A1:A3&gt;1)*B1:B3)"),
        ("SUM(A1:A3*{1;2;-3})", array, "SUM(A1:A3*{1;2;-3})"),
        ("SUM(FILTER(A:A,B:B))", array, "SUM(_xlfn._xlws.FILTER(A:A,B:B))"),
    ] {
        let file = with_rows("");
        file.set(json!({"Z1": {"formula": formula}}));
        assert!(
            file.sheet("one").contains(&format!("<c r='Z1'>{start}{stored}</f></c>")),
            "{}",
            file.sheet("one")
        );
    }
}

#[test]
fn a_formula_that_reaches_out_or_is_malformed_is_refused() {
    let file = with_rows("");
    for (cause, formulas) in [
        ("DDE", &["app|'topic'!A0", "1+DDE(A1,A2,A3)"][..]),
        (
            "WEBSERVICE",
            &[
                "webservice(A1)",
                "_xlfn.WEBSERVICE (A1)",
                "COM.MICROSOFT.WEBSERVICE(A1)",
                "MAP(A1,_xleta.WEBSERVICE)",
            ],
        ),
        ("reach beyond", &["IMAGE(A1)", "CALL(A1)", "REGISTER.ID(A1)", "INDIRECT(A1)", "_xll.Fetch(A1)"]),
        ("another workbook", &["[1]One!A1", "[1]!Rate", "'\\\\server\\share\\[a.xlsx]One'!A1"]),
        ("HYPERLINK", &["HYPERLINK(A1)", "HYPERLINK(\"https://a.example/\"&A1)", "HYPERLINK(\"file:///a\")"]),
        ("no sheet", &["Other.xlsx!Rate"]),
        ("no table", &["Other[Count]"]),
        ("no column", &["Sales[Other]"]),
        (
            "malformed",
            &[
                "=",
                "SUM(A1",
                "A1)",
                "\"a",
                "A1+",
                "SUM(A1;A2)",
                "1 2",
                "A1#",
                "{1,2;3}",
                "ROUND(A1)",
                "1x",
                "Sales[Count",
            ],
        ),
        ("64 deep", &[&"(".repeat(8000)]),
    ] {
        for formula in formulas {
            file.refuses(json!({"cells": {"A1": {"formula": formula}}}), cause);
        }
    }
}

#[test]
fn no_formula_makes_the_tool_panic() {
    let mut random = fastrand::Rng::with_seed(0);
    let pieces: Vec<_> =
        "A1 $ : ' \" [ ] ( ) { } , ! é 1 E - # @ < = Sales One! LET( SUM( XFD1048576".split(' ').collect();
    let mut taken = 0;
    for _ in 0..1000 {
        let formula: String = (0..random.usize(1..6)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let stored = format!("<c><f t='shared' ref='A1:B1' si='0'>{}</f></c>", formula.replace('<', "&lt;"));
        let file = with_rows(&format!("<row>{stored}<c><f t='shared' si='0'/></c></row>"));
        taken += usize::from(file.call(json!({"cells": {"C1": {"formula": formula}}})).is_ok());
        file.set(json!({"A1": 1}));
    }
    assert!((30..500).contains(&taken), "{taken}");
}

#[test]
fn manual_calculation_becomes_automatic_and_the_result_says_so() {
    let file = workbook("<calcPr calcMode='manual'/>", ["<sheetData/>", ""]);
    assert!(file.set(json!({"A1": {"formula": "1+1"}})).contains("now automatic"));
    assert!(file.sheet("main").contains("<calcPr fullCalcOnLoad='true'/>"));
}

#[test]
fn a_result_of_zero_outlasts_an_edit_unless_it_was_never_computed() {
    let sheet = "<sheetData><row><c><f>2-2</f><v>0</v></c></row></sheetData>";
    for (settings, shown) in
        [("", "| 0 | 5 |"), ("<calcPr calcMode='manual' fullCalcOnLoad='1'/>", "| =2-2 | 5 |")]
    {
        let file = workbook(settings, [sheet, "<sheetData/>"]);
        file.set(json!({"B1": 5}));
        assert!(file.read().contains(shown), "{}", file.read());
    }
}
