//! A workbook's cells are read as what they store.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::{Folder, file};

/// The workbook `t`, with one column `v` whose `cells` have the number format `code`.
fn workbook(code: &str, cells: &[&str]) -> Folder {
    let folder = file("");
    folder.call("write_table", &json!({"path": "a.xlsx", "sql": "SELECT 1"})).unwrap();
    let rows: String = cells.iter().map(|cell| format!("<row><c s='1'>{cell}</c></row>")).collect();
    let header = "<row><c t='inlineStr'><is><t>v</t></is></c></row>";
    let sheet = format!("<worksheet><sheetData>{header}{rows}</sheetData></worksheet>");
    let styles = format!(
        "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='{code}'/></numFmts>\
         <cellXfs><xf numFmtId='0'/><xf numFmtId='164'/></cellXfs></styleSheet>"
    );
    let mut old = ZipArchive::new(Cursor::new(folder.bytes("a.xlsx").unwrap())).unwrap();
    let mut new = ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..old.len() {
        let part = old.by_index(index).unwrap();
        let own = [("xl/worksheets/sheet1.xml", &sheet), ("xl/styles.xml", &styles)];
        if let Some((name, xml)) = own.iter().find(|(name, _)| *name == part.name()) {
            new.start_file(*name, SimpleFileOptions::default()).unwrap();
            new.write_all(xml.as_bytes()).unwrap();
        } else {
            new.raw_copy_file(part).unwrap();
        }
    }
    file(new.finish().unwrap().into_inner())
}

#[test]
fn a_decimal_comma_leaves_stored_numbers_alone() {
    let book = workbook("General", &["<v>1.234</v>", "<v>2.125</v>"]);
    assert_eq!(book.rows("SELECT sum(v) FROM 't#decimal=,'"), "3.359");
}

#[test]
fn durations_are_hours() {
    let book = workbook("[h]:mm", &["<v>1.5</v>", "<v>5</v>", "<v>0.375</v>", "<v>-0.0625</v>"]);
    book.notes("SELECT max(v), sum(v) FROM 't'", "120,163.5", &["read as hours"]);
}

#[test]
fn a_padded_number_keeps_its_zeros() {
    assert_eq!(workbook("00000", &["<v>1234</v>", "<v>90210</v>"]).rows("SELECT v FROM 't'"), "01234;90210");
}

#[test]
fn codes_stay_text_and_numbers_in_text_add_up() {
    let folder = file("phone\n+4930123\n");
    assert_eq!(folder.rows("SELECT * FROM 't'"), "+4930123");
    let sql = "VALUES ('1.10', '12E3', '1,250', '12.50'), ('1.2', '7', '12.5', '1')";
    folder.call("write_table", &json!({"path": "a.xlsx", "sql": sql})).unwrap();
    assert_eq!(folder.rows("SELECT column1, column2 FROM 'a.xlsx'"), "1.10,12E3;1.2,7");
    assert_eq!(folder.rows("SELECT sum(column3), sum(column4) FROM 'a.xlsx'"), "1262.5,13.5");
}

#[test]
fn formulas_without_a_result_are_not_to_be_dropped() {
    for cells in [&["<v>1</v>", "<v>2</v>", "<f>A2*2</f>"][..], &["<v>1</v>", "<f>A2*2</f>", "<f>A2*3</f>"]] {
        workbook("General", cells).refuses("SELECT sum(v) FROM 't'", &["\"=A2*2\"", "in SQL", "save it"]);
    }
}

#[test]
fn an_open_document_sheet_tells_durations_from_times() {
    let content = "<document-content><automatic-styles>\
        <time-style name='N' truncate-on-overflow='false'><hours/><text>:</text><minutes/></time-style>\
        <style name='c' family='table-cell' data-style-name='N'/></automatic-styles>\
        <body><spreadsheet><table name='S'><table-row>\
        <table-cell><p>spent</p></table-cell><table-cell><p>at</p></table-cell><table-cell><p>n</p></table-cell>\
        </table-row><table-row>\
        <table-cell style-name='c' value-type='time' time-value='PT36H30M00S'/>\
        <table-cell value-type='time' time-value='PT09H00M00S'/><table-cell value-type='float' value='1.234'/>\
        </table-row></table></spreadsheet></body></document-content>";
    let mut book = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in
        [("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", content)]
    {
        book.start_file(name, SimpleFileOptions::default()).unwrap();
        book.write_all(text.as_bytes()).unwrap();
    }
    let book = file(book.finish().unwrap().into_inner());
    assert_eq!(book.rows("SELECT * FROM 't#decimal=,'"), "36.5,09:00:00,1.234");
}
