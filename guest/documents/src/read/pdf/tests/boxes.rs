use super::fields::text;
use super::{at, page_text, plain};

const FRAME: &str = "0 0 9 9 re S";
const CROSS: &str = "0 0 m 9 9 l 0 9 m 9 0 l S";
const TICK: &str = "2 4 m 4 2 l 8 8 l S";
const FOUR_SIDES: &str = "0 0 9 .5 re 0 8.5 9 .5 re 0 0 .5 9 re 8.5 0 .5 9 re f";

fn circle(radius: f32) -> String {
    let curves = "1 0 m 1 .55 .55 1 0 1 c -.55 1 -1 .55 -1 0 c -1 -.55 -.55 -1 0 -1 c .55 -1 1 -.55 1 0 c";
    format!("{radius} 0 0 {radius} 4.5 4.5 cm {curves}")
}

/// Two boxes before their labels, drawn after the text.
fn choice(yes: &str, no: &str) -> String {
    format!("{}{} q 1 0 0 1 0 99 cm {yes} Q q 1 0 0 1 32 99 cm {no} Q", at(12, 100, "Yes"), at(44, 100, "No"))
}

#[test]
fn drawn_boxes_show_which_is_ticked() {
    let ring = format!("q {} S Q", circle(4.5));
    for (frame, tick) in [
        (FRAME, CROSS),
        (FRAME, TICK),
        (FRAME, "2 2 5 5 re f"),
        (FRAME, "0 0 9 9 re f"),
        (FRAME, "1 0 0 1 1 1 Tm (X) Tj"),
        (FRAME, &format!("0 .4 1 rg 0 0 9 9 re f 1 G {TICK}")),
        (FOUR_SIDES, TICK),
        ("0 0 9 9 re 1 1 7 7 re f*", CROSS),
        ("0 0 9 9 re f 1 g 1 1 7 7 re f", CROSS),
        (&ring, &format!("{} f", circle(2.5))),
    ] {
        assert_eq!(plain(&choice(frame, &format!("{frame} {tick}"))), "☐ Yes ☒ No", "{frame} {tick}");
    }
}

#[test]
fn boxes_are_found_on_a_turned_page() {
    assert_eq!(
        plain(&format!("0 1 -1 0 300 0 cm {}", choice(&format!("{FRAME} {CROSS}"), FRAME))),
        "☒ Yes ☐ No"
    );
}

#[test]
fn a_tick_that_is_white_or_covered_is_none() {
    let covered = format!("{TICK} 1 g 0 0 9 9 re B");
    assert_eq!(plain(&choice(&format!("{FRAME} 1 G {CROSS}"), &covered)), "☐ Yes ☐ No");
}

#[test]
fn the_glyph_of_a_box_is_ticked_by_what_is_drawn_over_it() {
    let font = "<< /Encoding << /Differences [1 /uni2610] >> /FirstChar 1 /Widths [900] >>";
    let boxes = at(0, 0, "\\001 a \\001 b");
    assert_eq!(page_text(&format!("{boxes} {}", at(1, 0, "X")), font, "null"), "☒ a ☐ b");
    assert_eq!(page_text(&format!("{boxes} {TICK}"), font, "null"), "☒ a ☐ b");
}

#[test]
fn a_box_whose_state_is_not_sure_says_so() {
    let expected = "[box?] Yes ☐ No\n\n[A box marked [box?] may be ticked; see it with `images`: page 1.]";
    assert_eq!(plain(&choice(&format!("{FRAME} 2 4.5 m 7 4.5 l S"), FRAME)), expected);
    assert_eq!(text(&choice(FRAME, FRAME), &[([0, 98, 10], "/Subtype /Ink")]), expected);
}

#[test]
fn a_field_tells_the_state_of_the_box_under_it() {
    assert_eq!(text(&choice(FRAME, FRAME), &[([0, 98, 10], "/FT /Btn /V /On")]), "[x] Yes ☐ No");
}

#[test]
fn other_small_shapes_are_no_boxes() {
    let bullet = format!("{} S", circle(2.0));
    for (kind, one, other) in [
        ("legend", "1 0 0 rg 0 0 9 9 re B", "1 g 0 0 9 9 re B"),
        ("legend of lines", "0 0 9 9 re S -6 4.5 m 11 4.5 l S", ""),
        ("square bullets", "0 0 9 9 re f", "0 0 9 9 re f"),
        ("round bullets", &bullet, &bullet),
        ("comb", "0 0 9 9 re -11 0 9 9 re -22 0 9 9 re S", ""),
        ("cell", "0 0 9 9 re -40 0 40 9 re S", ""),
        ("point of a chart", "0 0 9 9 re S -60 -60 m 4 4 l 9 70 l S", ""),
    ] {
        let text = plain(&choice(one, other));
        assert!(text.contains("Yes") && !text.contains(['☐', '☒', '?']), "{kind}: {text}");
    }
    assert_eq!(
        plain(&choice(&format!("{FRAME} {}", at(2, 1, "7")), "")).matches(['7', '☐']).collect::<String>(),
        "7"
    );
}
