use super::fields::text;
use super::{HELVETICA, IMAGE, assert_survives_changes, at, page_text, pdf, plain};
use crate::read::extract::extract;
use crate::testing::read;

const PICTURES: &str = "\n\n[Pictures are marked [image]; see them with `images`: page 1.]";
const SCAN: &str = "Scanned or without readable text: page 1.";

fn picture(x: i32, y: i32, width: i32, height: i32) -> String {
    format!("q {width} 0 0 {height} {x} {y} cm /X Do Q ")
}

fn with_pictures(content: &str) -> String {
    page_text(content, HELVETICA, IMAGE)
}

#[test]
fn a_picture_is_marked_at_its_place() {
    let around = at(100, 500, "Above") + &at(100, 300, "Below");
    let strips: String = (0..100).map(|row| picture(100, 350 + row, 200, 1)).collect();
    let tiles: String =
        (0..16).map(|tile| picture(100 + tile % 4 * 30, 350 + tile / 4 * 30, 30, 30)).collect();
    let inline = "q 200 0 0 100 100 350 cm BI /W 5 /H 1 /BPC 8 /CS /G ID abcde EI Q".into();
    for pictures in [picture(100, 350, 200, 100), strips, tiles, inline] {
        assert_eq!(
            with_pictures(&format!("{around}{pictures}")),
            format!("Above\n\n[image]\n\nBelow{PICTURES}")
        );
    }
    let in_line = [at(100, 500, "IBAN"), picture(126, 498, 60, 10), at(189, 500, "only")].concat();
    assert_eq!(with_pictures(&in_line), format!("IBAN [image] only{PICTURES}"));
}

#[test]
fn decorations_are_not_marked() {
    let clipped = format!("q 0 0 9 9 re W n {} Q", picture(100, 100, 200, 200));
    for decoration in [picture(88, 500, 8, 8), picture(100, 490, 300, 2), clipped] {
        assert_eq!(with_pictures(&(at(100, 500, "Text") + &decoration)), "Text");
    }
}

#[test]
fn a_background_parts_no_table() {
    let row = |row: i32| at(100, 500 - 12 * row, "item") + &at(200, 500 - 12 * row, &row.to_string());
    let table: String = (0..6).map(row).collect();
    let expected = format!("[image]\n\n{}{PICTURES}", plain(&table));
    assert_eq!(with_pictures(&(picture(90, 400, 200, 80) + &table)), expected);
}

#[test]
fn a_search_sees_no_marks_and_no_gap() {
    let content = format!(
        "/F 10 Tf {} {} 112 503 m 136 503 l S",
        at(100, 500, "an older price"),
        picture(100, 350, 200, 100)
    );
    let file = pdf(&[&content], HELVETICA, IMAGE);
    assert!(read(file.clone()).unwrap().contains("an ~~older~~ price\n\n[image]"));
    assert_survives_changes(&file, 300);
    let found = extract(file);
    assert_eq!(found.gap, None);
    assert_eq!(found.passages.unwrap().last().unwrap().text, "an older price\n");
}

#[test]
fn a_page_that_only_its_image_shows_is_named() {
    let letter = |x: i32| {
        format!(
            "q 1 0 0 1 {x} 400 cm 0 0 m 1 2 2 9 3 9 c 4 9 5 2 6 0 c 5 0 4 3 3 3 c 2 3 1 1 1 0 c 1 0 0 0 0 0 c f Q "
        )
    };
    let scan = picture(0, 0, 612, 792);
    for (content, is_scan) in [
        (scan.clone() + &at(400, 20, "Scanned with a phone"), true),
        ((10..30).map(|index| letter(index * 8)).collect(), true),
        (at(100, 400, "a\\001\\002\\003"), true),
        (scan + &at(200, 400, "Thank you"), false),
        (picture(100, 400, 90, 90) + &at(300, 20, "7"), false),
    ] {
        assert_eq!(with_pictures(&content).contains(SCAN), is_scan, "{content}");
    }
}

#[test]
fn an_annotation_strikes_text_out() {
    let lines = at(0, 100, "pay 500 600 by") + &at(0, 88, "next week");
    let quadrilaterals = "/QuadPoints [55 109 69 109 55 98 69 98 0 97 20 97 0 86 20 86]";
    let marked = format!("/Subtype /StrikeOut {quadrilaterals}");
    let annotations = [([18, 98, 18], "/Subtype /StrikeOut"), ([0, 0, 1], &marked)];
    assert_eq!(text(&lines, &annotations), "pay ~~500~~ 600 ~~by~~\n~~next~~ week");
}

#[test]
fn only_a_line_that_fits_its_text_strikes_it_out() {
    for (line, expected) in [
        ("0 2.7 36 .6 re f", "~~500 600~~ now"),
        ("0 -1.5 36 .6 re f", "500 600 now"),
        ("-50 3 m 200 3 l S", "500 600 now"),
        ("10 w 0 3 m 36 3 l S", "500 600 now"),
        ("1 G 0 3 m 36 3 l S", "500 600 now"),
    ] {
        assert_eq!(plain(&format!("(500 600 now) Tj {line}")), expected, "{line}");
    }
}
