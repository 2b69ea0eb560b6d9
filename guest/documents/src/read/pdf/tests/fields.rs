use super::{HELVETICA, assert_survives_changes, at, page_text, stream, unindexed};
use crate::testing::read;

/// Each annotation is 12 points high, and given with its lower left corner and its width.
fn form(content: &str, annotations: &[([i32; 3], &str)]) -> Vec<u8> {
    let annotation = |([x, y, width], entries): &([i32; 3], &str)| {
        format!("<< {entries} /Subtype /Widget /Rect [{x} {y} {} {}] >>", x + width, y + 12)
    };
    let annotations: String = annotations.iter().map(annotation).collect();
    unindexed(&[
        "<< /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R] >>".into(),
        format!("<< /Contents 4 0 R /Resources << /Font << /F {HELVETICA} >> >> /Annots [{annotations}] >>"),
        stream("", &format!("/F 10 Tf {content}")),
    ])
}

pub fn text(content: &str, annotations: &[([i32; 3], &str)]) -> String {
    read(form(content, annotations)).unwrap().replace("<!-- Page 1 of 1 -->", "").trim().into()
}

#[test]
fn values_stand_beside_their_labels() {
    let labels = [at(0, 100, "Name:"), at(0, 85, "Town:"), at(0, 70, "Left blank:")].concat();
    let fields = [
        ([32, 82, 80], "/FT /Tx /V (Gen\\350ve\\r\\240 5)"),
        ([32, 97, 80], "/Parent << /FT /Tx /V <FEFF005A006F00EB> >>"),
        ([50, 67, 80], "/FT /Tx /T (blank)"),
    ];
    assert_eq!(text(&labels, &fields), "Name: [Zoë]\nTown: [Genève<br>€ 5]\nLeft blank:");
}

#[test]
fn values_stand_below_labels_that_are_above_them() {
    let labels = [at(0, 100, "First"), at(100, 100, "Middle"), at(200, 100, "Last")].concat();
    let fields = [([0, 85, 80], "/FT /Tx /V (Ada)"), ([200, 85, 80], "/FT /Tx /V (King)")];
    assert_eq!(
        text(&labels, &fields),
        "| First | Middle | Last |\n| --- | --- | --- |\n| [Ada] |  | [King] |"
    );
}

#[test]
fn boxes_and_choices_show_what_is_chosen() {
    let labels = [at(14, 100, "Tea"), at(50, 100, "Coffee"), at(0, 85, "Size")].concat();
    let fields = [
        ([0, 98, 10], "/AS /Off /Parent << /FT /Btn /V /Coffee >>"),
        ([36, 98, 10], "/AS /Coffee /Parent << /FT /Btn /V /Coffee >>"),
        ([24, 83, 50], "/FT /Ch /V [(l) (own)] /Opt [[(s) (Small)] [(l) (Large)]]"),
    ];
    assert_eq!(text(&labels, &fields), "[ ] Tea [x] Coffee\nSize [Large; own]");
    assert_survives_changes(&form(&labels, &fields), 300);
}

#[test]
fn a_value_without_a_label_has_its_name() {
    let fields =
        [([0, 90, 50], "/FT /Tx /T (f1) /TU (Amount) /V (12)"), ([0, 0, 10], "/FT /Btn /T (Paid) /V /Yes")];
    assert_eq!(text("", &fields), "[Amount: 12]\n\n[x] Paid");
}

#[test]
fn what_a_viewer_hides_is_not_shown() {
    let fields = [
        ([0, 90, 50], "/FT /Tx /F 2 /V (hidden)"),
        ([0, 60, 50], "/FT /Btn /Ff 65536"),
        ([0, 30, 50], "/FT /Tx /Ff 8192 /V (secret)"),
    ];
    assert_eq!(text("", &fields), "[password]");
}

#[test]
fn comments_are_marked() {
    let comment = ([24, 98, 50], "/Subtype /FreeText /Contents (too low)");
    assert_eq!(text(&at(0, 100, "Rent"), &[comment]), "Rent [comment: too low]");
}

#[test]
fn a_mirrored_page_is_read_from_its_first_line() {
    let labels = [at(0, 100, "Name:"), at(0, 85, "Town:")].concat();
    for (mirror, corner) in [("1 0 0 -1 0 300", [40, 190, 60]), ("-1 0 0 1 300 0", [200, 98, 60])] {
        let page = text(&format!("{mirror} cm {labels}"), &[(corner, "/FT /Tx /V (Ada)")]);
        assert_eq!(page, "Name: [Ada]\nTown:", "{mirror}");
    }
}

#[test]
fn a_font_may_mirror_its_glyphs_back() {
    let font = "<< /Subtype /Type3 /FontMatrix [.001 0 0 -.001 0 0] /FirstChar 97 /Widths [500 500] >>";
    let lines = "1 0 0 -1 0 100 Tm (a) Tj 1 0 0 -1 0 88 Tm (b) Tj";
    assert_eq!(page_text(lines, font, "null"), "a\nb");
}
