use rootbound_kit::Code;
use serde_json::json;

use super::records::kind;
use crate::read::sheets::tests::assert_any_bookmark_is_safe;
use crate::testing::{
    assert_page_reads_little, assert_pages_resume, assert_refused, compound, read, read_part,
};

const EXCEL_95: u16 = 0x0500;
const EXCEL_97: u16 = 0x0600;

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// A record that starts with fields of two bytes.
fn record(kind: u16, fields: &[u16], rest: &[u8]) -> Vec<u8> {
    let length = fields.len() * 2 + rest.len();
    [&words(&[kind, length as u16]), &words(fields), rest].concat()
}

fn string(ascii: &str) -> Vec<u8> {
    [&words(&[ascii.len() as u16]), &[0][..], ascii.as_bytes()].concat()
}

fn number(row: u16, column: u16, style: u16, value: f64) -> Vec<u8> {
    record(kind::NUMBER, &[row, column, style], &value.to_le_bytes())
}

fn hidden_row(row: u16) -> Vec<u8> {
    record(kind::ROW, &[row, 0, 0, 0, 0, 0, 0x20, 0], &[])
}

fn object(object: u16, id: u16) -> Vec<u8> {
    record(kind::OBJ, &[0x15, 0x12, object, id], &[])
}

fn box_text(text: &str) -> Vec<u8> {
    let count = record(kind::TXO, &[0, 0, 0, 0, 0, text.len() as u16, 0, 0, 0], &[]);
    [count, record(kind::CONTINUE, &[], &string(text)[2..])].concat()
}

fn substream(version: u16, records: &[Vec<u8>]) -> Vec<u8> {
    [record(kind::BOF, &[version], &[]), records.concat(), record(kind::EOF, &[], &[])].concat()
}

/// The sheets are named `A`, `B` and so on, and all but the first are hidden.
fn stream(version: u16, globals: &[Vec<u8>], sheets: &[&[Vec<u8>]]) -> Vec<u8> {
    let bodies: Vec<_> = sheets.iter().map(|records| substream(version, records)).collect();
    let head = |mut offset: usize| {
        let mut records = globals.to_vec();
        for (body, name) in bodies.iter().zip(b'A'..) {
            let fields = [offset as u16, (offset >> 16) as u16, u16::from(name != b'A')];
            let name = if version == EXCEL_97 { vec![1, 0, name] } else { vec![1, name] };
            records.push(record(kind::BOUND_SHEET, &fields, &name));
            offset += body.len();
        }
        substream(version, &records)
    };
    [head(head(0).len()), bodies.concat()].concat()
}

fn xls(globals: &[Vec<u8>], sheet: &[Vec<u8>]) -> Vec<u8> {
    compound("Workbook", &stream(EXCEL_97, globals, &[sheet]))
}

#[test]
fn every_type_of_cell_is_read() {
    let formula =
        |column, result, value| record(kind::FORMULA, &[0, column, 0, result, value, 0, 0xFFFF], &[]);
    let cells = [
        number(0, 0, 0, 1.5),
        // These are -3, 1234 hundredths, and the upper half of the float 1.
        record(kind::MUL_RK, &[0, 1, 0, 0xFFF6, 0xFFFF, 0, 1234 << 2 | 3, 0, 0, 0, 0x3FF0, 3], &[]),
        record(kind::LABEL, &[0, 4, 0], &string("text")),
        record(kind::BOOL_ERR, &[0, 5, 0], &[0x2A, 1]),
        formula(6, 0, 0),
        record(kind::STRING, &[], &string("result")),
        formula(7, 1, 1),
        record(kind::FORMULA, &[0, 8, 0], &42_f64.to_le_bytes()),
        substream(EXCEL_97, &[number(0, 0, 0, 99.0)]),
    ];
    let text = read(xls(&[], &cells)).unwrap();
    assert!(text.contains("| 1.5 | -3 | 12.34 | 1 | text | #N/A | result | TRUE | 42 |"), "{text}");
}

#[test]
fn a_shared_string_can_change_its_width_between_records() {
    // The first string has one run of formatting, which lies across records too.
    let globals = [
        record(kind::SST, &[0, 0, 0, 0, 3], &[0x08, 1, 0, b'a', 0xE9]),
        record(kind::CONTINUE, &[], &[0x01, 0x36, 0x83, 0, 0]),
        record(kind::CONTINUE, &[0], &string("next")),
    ];
    let cell = |index| record(kind::LABEL_SST, &[0, index, 0, index, 0], &[]);
    assert!(read(xls(&globals, &[cell(1), cell(0)])).unwrap().contains("| aé茶 | next |"));
    assert_refused(xls(&globals, &[cell(2)]), Code::NOT_TEXT, "is damaged");
}

#[test]
fn a_style_gives_its_format() {
    let globals = [
        record(kind::DATE_1904, &[1], &[]),
        record(kind::FORMAT, &[164], &string("\"$\"0")),
        record(kind::XF, &[0, 164], &[]),
        record(kind::XF, &[0, 14], &[]),
    ];
    let text = read(xls(&globals, &[number(0, 0, 0, 2.25), number(0, 1, 1, 1.0)])).unwrap();
    assert!(text.contains("| $2.25 | 1904-01-02 |"), "{text}");
}

#[test]
fn what_is_hidden_is_marked() {
    let hidden_column = record(kind::COL_INFO, &[1, 1, 100, 0, 1], &[]);
    let sheet = [hidden_column, hidden_row(1), number(0, 0, 0, 1.0), number(1, 1, 0, 2.0)];
    let file = compound("Workbook", &stream(EXCEL_97, &[], &[&[], &sheet]));
    assert_eq!(
        read_part(file, json!({"sheet": 2})).unwrap(),
        "## B (hidden)\n\n| A | B (hidden) |  |\n| --- | --- | --- |\n| 1 |  | (row 1) |\n\
         |  | 2 | (hidden row 2) |\n"
    );
}

#[test]
fn comments_and_drawings_follow_the_table() {
    let note = record(kind::NOTE, &[1, 2, 0, 7], &string("Ada"));
    let sheet = [object(6, 1), box_text("boxed"), object(0x19, 7), box_text("Why?"), object(5, 2), note];
    assert_eq!(
        read(xls(&[], &sheet)).unwrap(),
        "## A\n\n(no cells)\n\nComment on C2 by Ada: Why?\n\nText box: boxed\n\n[chart]\n"
    );
}

#[test]
fn excel_95_is_read_in_its_code_page() {
    let sheet = [
        record(kind::LABEL, &[0, 0, 0, 2], b"\xC4\xE0"),
        record(kind::NOTE, &[0, 0, 4], b"lo"),
        record(kind::NOTE, &[0xFFFF, 0, 2], b"ng"),
    ];
    let file =
        |page| compound("Book", &stream(EXCEL_95, &[record(kind::CODE_PAGE, &[page], &[])], &[&sheet]));
    assert!(read(file(1251)).unwrap().ends_with("| Да | (row 1) |\n\nComment on A1: long\n"));
    assert_refused(file(437), Code::NOT_TEXT, "saved as XLSX");
}

#[test]
fn what_cannot_be_read_is_named() {
    assert_refused(xls(&[record(kind::FILE_PASS, &[1], &[])], &[]), Code::NOT_TEXT, "is encrypted");
    assert_refused(compound("Book", &record(0x0409, &[0], &[])), Code::NOT_TEXT, "saved as XLSX");
    let whole = stream(EXCEL_97, &[], &[&[number(0, 0, 0, 1.0)]]);
    for length in 0..whole.len() {
        assert_refused(compound("Workbook", &whole[..length]), Code::NOT_TEXT, "is damaged");
    }
}

#[test]
fn pages_resume_whatever_the_order_of_cells() {
    let strings: Vec<_> = (0..300).flat_map(|index| string(&format!("text {index}"))).collect();
    let globals = [record(kind::SST, &[0; 4], &strings)];
    let label = |row| record(kind::LABEL_SST, &[row, 0, 0, row, 0], &[]);
    let hidden = (0..300).step_by(3).map(hidden_row);
    let notes = (0..150).map(|row| record(kind::NOTE, &[row, 0, 0, 0], &string("Ada")));
    let by_row = (0..300).flat_map(|row| [label(row), number(row, 1, 0, row.into())]);
    let by_column = (0..300).map(label).chain((0..300).map(|row| number(row, 1, 0, row.into())));
    let ordered = xls(&globals, &hidden.clone().chain(by_row).chain(notes.clone()).collect::<Vec<_>>());
    let unordered = xls(&globals, &hidden.chain(by_column).chain(notes).collect::<Vec<_>>());
    assert_eq!(read(ordered.clone()).unwrap(), read(unordered.clone()).unwrap());
    for file in [ordered, unordered] {
        assert_pages_resume(&file);
        assert_any_bookmark_is_safe(&file);
    }
}

#[test]
fn a_later_page_reads_only_its_own_rows() {
    let cells: Vec<_> = (0..50_000).map(|row| number(row, 0, 0, row.into())).collect();
    assert_page_reads_little(&xls(&[], &cells));
}

#[test]
fn fonts_and_literal_text_are_displayed() {
    let font = |flags, position| record(kind::FONT, &[200, flags, 0, 400, position], &[]);
    // The fonts have the indexes 0 to 3, and 5.
    let mut globals = vec![font(0, 0), font(0x08, 0), font(0, 2), font(0, 0), font(0, 1)];
    globals.extend([
        record(kind::FORMAT, &[164], &string("00000")),
        record(kind::XF, &[0, 164], &[]),
        record(kind::XF, &[1, 0], &[]),
        record(kind::SST, &[0, 0, 0, 0, 3], &[0x08, 1, 0, b'1', b'0', b'6', 2, 0, 5, 0]),
    ]);
    let cells = [
        number(0, 0, 0, 2134.0),
        number(0, 1, 1, 7.0),
        record(kind::LABEL_SST, &[0, 2, 0, 0, 0], &[]),
        record(kind::R_STRING, &[0, 3, 0], &[string("H2O"), words(&[2, 1, 2, 2, 0])].concat()),
    ];
    let text = read(xls(&globals, &cells)).unwrap();
    assert!(text.contains("| 02134 | ~~7~~ | 10<sup>6</sup> | H<sub>2</sub>O |"), "{text}");
}

#[test]
fn a_range_of_rows_is_read() {
    let cells: Vec<_> = (0..9).map(|row| number(row, 0, 0, row.into())).collect();
    let text = read_part(xls(&[], &cells), json!({"rows": "4-5"})).unwrap();
    assert_eq!(text, "## A\n\n| 0 | (row 1) |\n| --- | --- |\n| 3 | (row 4) |\n| 4 | (row 5) |\n");
}
