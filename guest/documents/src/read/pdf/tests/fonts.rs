use super::{page_text, plain, stream};

const UNNAMED: &str = "\n\n[Characters that a font does not name are shown as \u{FFFD}: page 1.]";
const INFERRED: &str =
    "\n\n[A font's characters are inferred from their codes; check formulas with `images`: page 1.]";
/// A `cmap` table for Unicode, with `a` to `c` from glyph 5 on.
const A_TO_C: &str =
    "0000 0001 0003 0001 0000000C 0004 0020 0000 0004 000000000000 0063FFFF 0000 0061FFFF FFA40001 00000000";

fn hex(data: &str) -> String {
    stream("/Filter /ASCIIHexDecode", data)
}

fn true_type(tables: &[(&str, &str)]) -> String {
    let (mut directory, mut data) = (format!("00010000{:04X}000000000000", tables.len()), String::new());
    for (tag, table) in tables {
        let (table, offset) = (table.replace(' ', ""), 12 + 16 * tables.len() + data.len() / 2);
        directory.extend(tag.bytes().map(|byte| format!("{byte:02X}")));
        directory += &format!("00000000{offset:08X}{:08X}", table.len() / 2);
        data += &table;
    }
    hex(&(directory + &data))
}

fn composite(entries: &str, descendant: &str) -> String {
    format!("<< {entries} /Encoding /Identity-H /DescendantFonts [<< {descendant} >>] >>")
}

#[test]
fn an_embedded_font_names_its_glyphs() {
    // Glyph 1 has the standard name `four`, and glyph 2 the font's own `f_i`.
    let post = format!("00020000 {} 0003 0000 0017 0102 03665F69", "00".repeat(28));
    let program = true_type(&[("post", &post), ("cmap", A_TO_C)]);
    let font = composite("", "/FontDescriptor << /FontFile2 4 0 R >>");
    assert_eq!(page_text("<00070005000600010002> Tj", &font, &program), "cab4fi");
}

#[test]
fn a_glyph_without_an_outline_is_a_space() {
    let head = format!("00010000 {} 03E8 {}", "00".repeat(14), "00".repeat(34));
    let starts = "0000 0001 0001 0002 0003 0004 0005 0006 0007";
    let program =
        true_type(&[("cmap", A_TO_C), ("head", &head), ("loca", starts), ("maxp", "00005000 0008")]);
    let font = composite("", "/FontDescriptor << /FontFile2 4 0 R >>");
    assert_eq!(page_text("<0005000100060002> Tj", &font, &program), format!("a b\u{FFFD}{UNNAMED}"));
}

#[test]
fn a_code_that_windows_does_not_use_is_a_bullet() {
    assert_eq!(plain("(\\177 one) Tj"), "- one");
}

#[test]
fn a_compact_font_has_its_own_encoding() {
    // The codes of `:`, `0` and 12 have the glyphs `period`, `zero` and `fi`.
    let head = "01000401 000101010241 0001010107A40FAB10B011 0000 0000";
    let program = hex(&format!("{head} 00000F0011006D 00033A300C 00040101020304050E0E0E0E"));
    let font = "<< /FontDescriptor << /FontFile3 4 0 R >> >>";
    assert_eq!(page_text("(0:00) Tj <200C> Tj", font, &program), "0.00 fi");
}

#[test]
fn a_type_1_encoding_may_be_on_one_line() {
    let program = stream("", "dup 58 /period put dup 8#073/comma put readonly def eexec dup 49 /two put");
    assert_eq!(page_text("(1:5;) Tj", "<< /FontDescriptor << /FontFile 4 0 R >> >>", &program), "1.5,");
}

#[test]
fn names_follow_the_rules_of_the_glyph_list() {
    let names = "/uni00660074 /u1D49C /sevenoldstyle /summationdisplay /T_h.alt /prime";
    let font = format!("<< /Encoding << /Differences [1 {names}] >> >>");
    assert_eq!(page_text("<010203040506> Tj", &font, "null"), "ft𝒜7∑Th′");
}

#[test]
fn no_character_is_dropped() {
    let map = stream("", "3 beginbfchar <01> <0000> <02> <FFFD> <03> <0007> endbfchar");
    let font =
        "<< /Encoding << /BaseEncoding /WinAnsiEncoding /Differences [1 /four /five] >> /ToUnicode 4 0 R >>";
    assert_eq!(page_text("<3201023603370438> Tj", font, &map), format!("2456\u{FFFD}7\u{FFFD}8{UNNAMED}"));
}

#[test]
fn a_subset_with_codes_of_its_own_is_not_read_by_a_table() {
    let map = stream("", "2 beginbfchar <31> <0061> <33> <006E> endbfchar");
    assert_eq!(page_text("(3123) Tj", "<< /ToUnicode 4 0 R >>", &map), format!("na\u{FFFD}n{UNNAMED}"));
}

#[test]
fn names_that_repeat_their_codes_are_inferred() {
    let font = |names: &str| format!("<< /Subtype /Type3 /Encoding << /Differences [{names}] >> >>");
    let text = font("28 /a28 46 /a46 110 /a110 233 /a233");
    assert_eq!(page_text("<1C6EE92E> Tj", &text, "null"), format!("finé.{INFERRED}"));
    assert_eq!(page_text("(AB) Tj", &font("65 /G41 /C66"), "null"), format!("AB{INFERRED}"));
    let subset = page_text("(abc!\") Tj", &font("33 /G21 /G22"), "null");
    assert_eq!(subset, format!("abc\u{FFFD}\u{FFFD}{UNNAMED}"));
    // TeX's font for formulas has its point where others have a colon.
    let formula = page_text("(x:x) Tj", &font("58 /a58 120 /a120"), "null");
    assert!(formula.starts_with("x\u{FFFD}x"), "{formula}");
}

#[test]
fn the_glyphs_of_common_fonts_are_known_by_their_order() {
    assert_eq!(page_text("<0024007000030014> Tj", &composite("/BaseFont /Verdana", ""), "null"), "Aé 1");
    let subset = |widths: &str| {
        composite("/BaseFont /ABCDEF+ArialMT", &format!("{widths} /FontDescriptor << /FontFile2 4 0 R >>"))
    };
    let program = true_type(&[("cmap", A_TO_C)]);
    let content = "<0005000600070024002C> Tj";
    assert_eq!(page_text(content, &subset("/W [36 [667] 44 [278]]"), &program), "abcAI");
    let renumbered = page_text(content, &subset("/W [36 [556] 44 [278]]"), &program);
    assert_eq!(renumbered, format!("abc\u{FFFD}\u{FFFD}{UNNAMED}"));
}

#[test]
fn fonts_of_symbols_show_their_symbols() {
    let map = stream("", "4 beginbfchar <0001> <F0A8> <0002> <00FD> <0003> <F06D> <0004> <00D7> endbfchar");
    let mapped = |name: &str| composite(&format!("/BaseFont /{name} /ToUnicode 4 0 R"), "");
    for (font, codes, expected) in [
        (mapped("ABCDEF+Wingdings-Regular"), "00010002", "☐☒"),
        (mapped("SymbolMT"), "00030004", "μ×"),
        (mapped("CIDFont+F3"), "00040004 0001", "××☐"),
        (composite("/BaseFont /Wingdings", ""), "0086005F", "☐☒"),
        ("<< /BaseFont /Wingdings /Encoding /WinAnsiEncoding >>".into(), "FE8C6F", "☑➊☐"),
        ("<< /BaseFont /Wingdings#202 /Subtype /TrueType >>".into(), "A354", "☐☒"),
        ("<< /BaseFont /ZapfDingbats /Encoding << /Differences [1 /a20] >> >>".into(), "6F01", "☐✔"),
    ] {
        assert_eq!(page_text(&format!("<{codes}> Tj"), &font, &map), expected, "{font}");
    }
}
