use super::{at, page_text, plain, stream};

fn cjk_font(encoding: &str, collection: &str) -> String {
    let info = format!("/CIDSystemInfo << /Registry (Adobe) /Ordering ({collection}) >>");
    format!("<< /Encoding {encoding} /DescendantFonts [<< {info} >>] >>")
}

#[test]
fn a_note_mark_does_not_fuse_with_a_number() {
    assert_eq!(plain("(71.35) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts ( kg) Tj"), "71.35<sup>2</sup> kg");
    assert_eq!(plain("(10) Tj /F 7 Tf 11.2 3 Td (-3) Tj"), "10<sup>-3</sup>");
    assert_eq!(plain("(71) Tj 4 Ts (2) Tj"), "71<sup>2</sup>");
    assert_eq!(plain("/F 6 Tf 4 Ts (1) Tj /F 10 Tf 0 Ts (2019 only) Tj"), "<sup>1</sup>2019 only");
}

#[test]
fn an_index_is_marked_only_after_a_digit() {
    let index = "/F 6 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts";
    assert_eq!(plain(&format!("(101) Tj {index} ( H) Tj {index} (O) Tj")), "101<sub>2</sub> H2O");
}

#[test]
fn a_minus_is_no_bullet() {
    assert_eq!(plain("12 TL (\\2265.3) Tj (\\226 item) '"), "–5.3\n- item");
}

#[test]
fn the_standard_fonts_have_their_widths() {
    // The second part starts just where the first ends, and the third one space later.
    for (name, first, width, expected) in [
        ("Helvetica", "WWW", 28.32, "WWW"),
        ("Helvetica-BoldOblique", "mmm\\351", 32.23, "mmmé"),
        ("Times-Roman", "zzzz", 17.76, "zzzz"),
        ("Times-Bold", "MM\\227", 28.88, "MM—"),
        ("Times-Italic", "ssrr", 15.56, "ssrr"),
        ("Times-BoldItalic", "vvyy", 17.76, "vvyy"),
        ("Courier-Bold", "iiii", 24.0, "iiii"),
        ("Symbol", "www", 20.58, "ωωω"),
    ] {
        let font = format!("<< /BaseFont /{name} /Encoding /WinAnsiEncoding >>");
        let content = format!("({first}) Tj {width} 0 Td (1) Tj 8.5 0 Td (2) Tj");
        assert_eq!(page_text(&content, &font, "null"), format!("{expected}1 2"));
    }
}

#[test]
fn overprinted_text_appears_once() {
    assert_eq!(plain("(all 11) Tj 0.3 0.2 Td (all 11) Tj"), "all 11");
    assert_eq!(plain("[(a) 526 (a) 30 (l) 192 (l) 30 (l) 192 (l)] TJ"), "all");
    assert_eq!(plain(&[at(0, 20, "one"), at(0, 8, "two")].concat().repeat(2)), "one\ntwo");
    assert_eq!(plain(&[at(0, 0, "1"), at(0, 0, "1.9")].concat()), "1.9");
}

#[test]
fn different_numbers_at_one_place_keep_their_digits() {
    assert_eq!(plain(&[at(0, 0, "100"), at(0, 0, "120")].concat()), "100 120");
}

#[test]
fn digits_that_are_strings_of_their_own_are_no_overprints() {
    let text = plain("[(1) (4) (5) (1)] TJ 0 0 Td [(2) (4) (5) (2)] TJ");
    assert_eq!(text, "1451 2452");
}

#[test]
fn text_that_is_cut_off_stays_in_its_cell() {
    let long = at(0, 0, "bills 141, 144, 156");
    let text = plain(&format!("q 0 -2 40 12 re W n {long} Q {}", at(44, 0, "2645")));
    assert_eq!(text, "bills 141, 144, 156 2645");
}

#[test]
fn an_accent_joins_the_letter_that_it_is_drawn_over() {
    let font = "<< /Encoding << /Differences [1 /dieresis /acute /dotlessi /cedilla /uni0301] >> /FirstChar 5 /Widths [0] >>";
    for (content, expected) in [
        ("[(G) -110 <01> 443 (ottingen)] TJ", "Göttingen"),
        ("[(Mart) <02> 305 <03> (n)] TJ", "Martín"),
        ("[(c) 420 <04> -87 (a)] TJ", "ça"),
        ("(Ecole) Tj 1.7 2.5 Td <02> Tj", "École"),
        ("(e) Tj <05> Tj (t) Tj", "ét"),
        ("(it) Tj <02> Tj (s x^2 ~a) Tj", "it´s x^2 ~a"),
    ] {
        assert_eq!(page_text(content, font, "null"), expected);
    }
}

#[test]
fn presentation_forms_become_letters_in_reading_order() {
    let font = "<< /DescendantFonts [<< >>] /ToUnicode 4 0 R >>";
    let map = stream("", "3 beginbfchar <0001> <FEB3> <0002> <FEFC> <0003> <FEE1> endbfchar");
    assert_eq!(page_text("<000300020001> Tj", font, &map), "\u{633}\u{644}\u{627}\u{645}");
}

#[test]
fn predefined_maps_name_cjk_characters() {
    for (encoding, collection, codes, expected) in [
        ("/90ms-RKSJ-H", "Japan1", "93FA967B41", "日本A"),
        ("/GBK-EUC-H", "GB1", "D6D031CEC4", "中1文"),
        ("/ETen-B5-H", "CNS1", "A4A4A4E5", "中文"),
        ("/KSCms-UHC-H", "Korea1", "C7D1B1DB", "한글"),
        ("/UniJIS-UTF16-H", "Japan1", "D842DFB791CE", "𠮷野"),
        ("/Identity-H", "Japan1", "034B034D", "あい"),
    ] {
        assert_eq!(page_text(&format!("<{codes}> Tj"), &cjk_font(encoding, collection), "null"), expected);
    }
}

#[test]
fn maps_in_the_file_name_characters() {
    let encoding = stream("", "/90ms-RKSJ-H usecmap 1 begincidchar <41> 843 endcidchar");
    assert_eq!(page_text("<4193FA> Tj", &cjk_font("4 0 R", "Japan1"), &encoding), "あ日");
    let numbered = stream("", "1 begincidrange <0100> <01FF> 19968 endcidrange");
    let font = "<< /Encoding /Identity-H /DescendantFonts [<< >>] /ToUnicode 4 0 R >>";
    assert_eq!(page_text("<01000109> Tj", font, &numbered), "一三");
}

#[test]
fn vertical_text_is_read_down_its_columns() {
    let vertical = "[<65E5> 20 <672C>] TJ 0 -20.2 Td <8A9E> Tj -14 20.2 Td <7E2666F8> Tj";
    assert_eq!(page_text(vertical, &cjk_font("/UniJIS-UCS2-V", "Japan1"), "null"), "日本語\n縦書");
    let stacked = "10 TL <65E5> Tj <672C> ' <8A9E> ' -14 20 Td <7E26> Tj <66F8> ' <304D> '";
    assert_eq!(page_text(stacked, &cjk_font("/UniJIS-UCS2-H", "Japan1"), "null"), "日本語\n縦書き");
}
