//! What all formats share: choosing a sheet, the overview and cursors.

use rootbound_kit::{Code, FETCH, decode_token, encode_token};
use serde_json::{Value, json};

use crate::read::paging::testing::pages_of_part;
use crate::testing::{Memory, assert_pages_resume, office, pages, read_part};

/// Takes each sheet's name and rows.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let ids: Vec<_> = (0..sheets.len()).map(|index| format!("part{index}")).collect();
    let tab = |((name, _), id): (&(&str, &str), &String)| format!(r#"<sheet name="{name}" id="{id}"/>"#);
    let bodies: Vec<_> = sheets.iter().map(|(_, rows)| format!("<worksheet>{rows}</worksheet>")).collect();
    let parts: Vec<_> = ids.iter().zip(&bodies).map(|(id, body)| (&**id, &**body)).collect();
    office(&format!("<workbook>{}</workbook>", sheets.iter().zip(&ids).map(tab).collect::<String>()), &parts)
}

fn rows(count: usize) -> String {
    (0..count).map(|row| format!("<row><c><v>{row}</v></c><c><v>123456789</v></c></row>")).collect()
}

/// Puts odd numbers in the place of each one in the second page's bookmark. Any answer will do but a panic.
pub fn assert_any_bookmark_is_safe(file: &[u8]) {
    fn numbers(value: &Value, path: &str) -> Vec<String> {
        match value.as_array() {
            Some(items) => {
                (0..items.len()).flat_map(|at| numbers(&items[at], &format!("{path}/{at}"))).collect()
            }
            None => value.is_number().then(|| path.into()).into_iter().collect(),
        }
    }
    let mut memory = Memory::new();
    memory.settings.max_bytes = 1500;
    memory.put("file", file);
    let cursor = memory.call("read_document", json!({"path": "file"})).unwrap().cursor.unwrap();
    let token: Value = decode_token(&cursor).unwrap();
    let paths = numbers(&token[2][3][1], "/2/3/1");
    assert!(paths.len() > 3, "{token}");
    for path in paths {
        for odd in [0, 1, 255, u32::MAX as usize, usize::MAX] {
            let mut token = token.clone();
            *token.pointer_mut(&path).unwrap() = odd.into();
            _ = memory.call(FETCH, json!({"cursor": encode_token(&token)}));
        }
    }
}

#[test]
fn a_sheet_is_chosen_by_name_and_then_by_number() {
    let file = workbook(&[("été", ""), ("Été", ""), ("1", "")]);
    for (wanted, name) in [("Été", "Été"), ("ÉTÉ", "été"), ("1", "1"), ("2", "Été")] {
        let text = read_part(file.clone(), json!({"sheet": wanted})).unwrap();
        assert_eq!(text, format!("## {name}\n\n(no cells)\n"));
    }
    for wanted in ["0", "4", "other"] {
        let error = read_part(file.clone(), json!({"sheet": wanted})).unwrap_err();
        assert_eq!(error.code, Code::INVALID_ARGUMENT);
        assert!(error.message.ends_with("Its sheets: 1. été; 2. Été; 3. 1."), "{error}");
    }
}

#[test]
fn the_other_sheets_are_not_parsed() {
    let file = workbook(&[("A", "<broken"), ("B", &rows(1)), ("C", "<broken")]);
    assert!(read_part(file, json!({"sheet": 2})).unwrap().starts_with("## B\n\n| 0 |"));
}

#[test]
fn the_first_page_lists_the_sheets() {
    let pages = pages(&workbook(&[("Long", &rows(300)), ("Empty", ""), ("Short", &rows(1))]), 1500).unwrap();
    let sheets = "Sheets: 1. Long (300 rows, 2 columns); 2. Empty (no cells); 3. Short (1 row, 2 columns).";
    assert!(pages[0]["note"].as_str().unwrap().contains(sheets), "{}", pages[0]);
}

#[test]
fn the_pages_of_one_sheet_end_with_it() {
    let file = workbook(&[("A", &rows(1)), ("B", &rows(300)), ("C", &rows(1))]);
    let mut memory = Memory::new();
    memory.settings.max_bytes = 1500;
    memory.put("file", file);
    let mut page = memory.call("read_document", json!({"path": "file", "sheet": "B"})).unwrap();
    while let Some(cursor) = page.cursor {
        assert!(page.text.contains("as far as sheet B"), "{}", page.text);
        page = memory.call(FETCH, json!({"cursor": cursor})).unwrap();
    }
    assert!(page.text.ends_with("| 299 | 123456789 |\n"), "{}", page.text);
}

#[test]
fn pages_resume_across_sheets() {
    let (long, short) = (rows(400), rows(3));
    let mut sheets = vec![("Long", &*long), ("Empty", "")];
    sheets.extend([("Short", &*short); 50]);
    let file = workbook(&sheets);
    assert_pages_resume(&file);
    assert_any_bookmark_is_safe(&file);
}

#[test]
fn pages_join_when_the_layout_does_not_fit_a_cursor() {
    let cell = |column: u32| format!(r#"<c r="{}"><v>1</v></c>"#, super::model::column_letters(column * 10));
    let file =
        workbook(&[("S", &format!("<row>{}</row>", (1..50).map(cell).collect::<String>()).repeat(20))]);
    let joined = |size| -> String {
        pages(&file, size).unwrap().iter().map(|page| page["content"].as_str().unwrap()).collect()
    };
    assert_eq!(joined(1000), joined(1 << 20));
}

#[test]
fn rows_come_below_the_header_and_say_their_numbers() {
    let file = workbook(&[("A", &rows(9)), ("B", &rows(2))]);
    let read = |arguments| read_part(file.clone(), arguments);
    let header = "| 0 | 123456789 | (row 1) |\n| --- | --- | --- |\n";
    assert_eq!(read(json!({"sheet": "A", "rows": 1})).unwrap(), format!("## A\n\n{header}"));
    assert_eq!(
        read(json!({"rows": "5"})).unwrap(),
        format!(
            "## A\n\n{header}| 4 | 123456789 | (row 5) |\n\n## B\n\n(no cells in these rows; the last row is 2)\n"
        )
    );
    assert_eq!(
        read(json!({"sheet": "A", "rows": "9-"})).unwrap(),
        format!("## A\n\n(the last row is 9)\n\n{header}| 8 | 123456789 | (row 9) |\n")
    );
    let error = read(json!({"sheet": "A", "rows": "10-20"})).unwrap_err();
    assert!(error.code == Code::INVALID_ARGUMENT && error.message.ends_with("its last is 9."), "{error}");
    for rows in ["0", "5-2", "A1:B2", "1,3"] {
        assert!(read(json!({"rows": rows})).unwrap_err().message.contains("`rows` counts from 1"));
    }
}

#[test]
fn rows_count_as_the_sheet_does_and_a_title_is_no_header() {
    let sheet = r#"<row r="2"><c><v>1</v></c></row><row r="4"><c><v>2</v></c><c><v>3</v></c></row>
        <row><c><v>4</v></c></row><row><c r="B70"><v>5</v></c></row><row><c><v>6</v></c></row>"#;
    let text = read_part(workbook(&[("S", sheet)]), json!({"rows": "6-70"})).unwrap();
    assert_eq!(
        text,
        "## S\n\n| 1 |  | (row 2) |\n| --- | --- | --- |\n| 2 | 3 | (row 4) |\n|  | 5 | (row 70) |\n"
    );
}

#[test]
fn a_range_of_rows_comes_in_pages() {
    let file = workbook(&[("A", &rows(9000)), ("B", &rows(8100))]);
    let joined = |size| -> String {
        let pages = pages_of_part(&file, size, json!({"rows": "8001-8200"}));
        pages.iter().map(|page| page["content"].as_str().unwrap()).collect()
    };
    assert_eq!(joined(1000), joined(1 << 20));
    assert_eq!(joined(1000).matches("(row 8").count(), 300);
}

#[test]
fn the_first_rows_are_read_without_the_others() {
    let file = workbook(&[("S", &(rows(30) + "<a></b>"))]);
    assert!(read_part(file.clone(), json!({"rows": "1-20"})).unwrap().ends_with("(row 20) |\n"));
    assert!(read_part(file, json!({})).unwrap_err().message.contains("is damaged"));
}

#[test]
fn a_sheet_with_more_text_than_a_call_may_make_is_read() {
    let row = r#"<row><c t="s"><v>0</v></c></row>"#;
    let sheet =
        format!(r#"<worksheet>{}<row><c><v>1</v></c><c><v>2</v></c></row></worksheet>"#, row.repeat(200));
    let strings = format!("<sst><si><t>{}</t></si></sst>", "a".repeat(100_000));
    let parts = [("one", &*sheet), ("sharedStrings", &strings)];
    let pages =
        pages(&office(r#"<workbook><sheet name="S" id="one"/></workbook>"#, &parts), 4 << 20).unwrap();
    let overview = "1. S (201 rows, 1 column or more). Go to any rows with `rows`.";
    assert!(pages[0]["note"].as_str().unwrap().contains(overview), "{}", pages[0]["note"]);
    let text: String = pages.iter().map(|page| page["content"].as_str().unwrap()).collect();
    assert!(text.matches("a |\n").count() == 200 && text.ends_with("| 1 | (B201: 2) |\n"));
}
