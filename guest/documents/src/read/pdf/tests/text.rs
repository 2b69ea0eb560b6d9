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
fn an_embedded_font_names_its_glyphs() {
    let directory = "00010000 0001 000000000000 636D6170 00000000 0000001C 00000000";
    let maps = "0000 0001 0003 0001 0000000C";
    let a_to_c_from_glyph_5 = "0004 0000 0000 0002 000000000000 0063 0000 0061 FFA4 0000";
    let program = stream("/Filter /ASCIIHexDecode", &[directory, maps, a_to_c_from_glyph_5].concat());
    let font = "<< /Encoding /Identity-H /DescendantFonts [<< /FontDescriptor << /FontFile2 4 0 R >> >>] >>";
    assert_eq!(page_text("<000700050006> Tj", font, &program), "cab");
}

#[test]
fn vertical_text_is_read_down_its_columns() {
    let vertical = "[<65E5> 20 <672C>] TJ 0 -20.2 Td <8A9E> Tj -14 20.2 Td <7E2666F8> Tj";
    assert_eq!(page_text(vertical, &cjk_font("/UniJIS-UCS2-V", "Japan1"), "null"), "日本語\n縦書");
    let stacked = "10 TL <65E5> Tj <672C> ' <8A9E> ' -14 20 Td <7E26> Tj <66F8> ' <304D> '";
    assert_eq!(page_text(stacked, &cjk_font("/UniJIS-UCS2-H", "Japan1"), "null"), "日本語\n縦書き");
}
