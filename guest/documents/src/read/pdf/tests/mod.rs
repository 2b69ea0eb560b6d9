mod boxes;
mod fields;
mod fonts;
mod marks;
mod order;
mod paging;
mod tables;
mod text;

use rootbound_kit::Code;

use crate::testing::{assert_refused, read};

const HELVETICA: &str = "<< /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>";
const IMAGE: &str = "<< /Subtype /Image /Length 1 >>\nstream\nx\nendstream";

fn stream(entries: &str, data: &str) -> String {
    format!("<< {entries} /Length {} >>\nstream\n{data}\nendstream", data.len())
}

/// A file without an index, which the parser rebuilds. `/F` names `font`, and `/X` names `other`,
/// which is object 4.
fn pdf(pages: &[&str], font: &str, other: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 5 + 2 * page)).collect();
    let resources = "/Resources << /Font << /F 3 0 R >> /XObject << /X 4 0 R >> >>";
    let tree = format!("<< /Type /Pages /Kids [{kids} 2 0 R] {resources} >>");
    let mut objects = vec!["<< /Type /Catalog /Pages 2 0 R >>".into(), tree, font.into(), other.into()];
    for content in pages {
        objects
            .extend([format!("<< /Type /Page /Contents {} 0 R >>", objects.len() + 2), stream("", content)]);
    }
    unindexed(&objects)
}

/// The objects are numbered from 1, and the first is the catalog.
fn unindexed(objects: &[String]) -> Vec<u8> {
    let body: String =
        (1..).zip(objects).map(|(number, object)| format!("{number} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.7\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n").into()
}

fn page_text(content: &str, font: &str, other: &str) -> String {
    let text = read(pdf(&[&format!("BT /F 10 Tf {content} ET")], font, other)).unwrap();
    text.strip_prefix("<!-- Page 1 of 1 -->\n\n").unwrap().trim_end().into()
}

/// What a page in Helvetica of size 10 reads as.
fn plain(content: &str) -> String {
    page_text(content, HELVETICA, "null")
}

fn at(x: i32, y: i32, text: &str) -> String {
    format!("1 0 0 1 {x} {y} Tm ({text}) Tj ")
}

#[test]
fn gaps_make_words_lines_and_paragraphs() {
    let content = "12 TL [(ke) 40 (rn) -300 (next)] TJ (it's a-b) ' 0 -30 Td (far) Tj";
    assert_eq!(page_text(content, HELVETICA, "null"), "kern next\nit's a-b\n\nfar");
    assert_eq!(
        page_text(&format!("0 1 -1 0 9 9 Tm {content}"), HELVETICA, "null"),
        "kern next\nit's a-b\n\nfar"
    );
}

#[test]
fn headings_lists_and_tables_are_inferred() {
    let content = "/F 20 Tf (Big) Tj /F 10 Tf 0 -30 Td 12 TL [(\\225) -2000 (one)] TJ T* [(\\225) -2000 (two)] TJ \
        T* [(name) -5000 (size)] TJ T* [(a) -6000 (1)] TJ";
    let expected = "# Big\n\n- one\n- two\n\n| name | size |\n| --- | --- |\n| a | 1 |";
    assert_eq!(page_text(content, HELVETICA, "null"), expected);
}

#[test]
fn simple_fonts_name_their_glyphs() {
    let listed = "<< /Encoding << /Differences [1 /eacute /uni20AC /f_f /fi] >> >>";
    assert_eq!(page_text("<0102030461202D62> Tj", listed, "null"), "é€fffia -b");
    let program = stream("", "dup 12 /fl put\n");
    assert_eq!(page_text("<0C79> Tj", "<< /FontDescriptor << /FontFile 4 0 R >> >>", &program), "fly");
}

#[test]
fn right_to_left_lines_come_in_reading_order() {
    let font = "<< /DescendantFonts [<< >>] /ToUnicode 4 0 R >>";
    let map = stream("", "2 beginbfrange <0001> <0003> <05D0> <0011> <0012> <0031> endbfrange");
    assert_eq!(page_text("[<00110012> -300 <000300020001>] TJ", font, &map), "אבג 12");
}

#[test]
fn actual_text_replaces_its_glyphs() {
    let content = "(a) Tj /Span << /ActualText <FEFF0915093F> >> BDC (xy) Tj EMC (b) Tj";
    assert_eq!(page_text(content, HELVETICA, "null"), "aकिb");
}

#[test]
fn a_form_that_draws_itself_is_drawn_once() {
    let text = page_text("/X Do", HELVETICA, &stream("/Subtype /Form", "(once) Tj /X Do"));
    assert_eq!(text, "once\n\n[Damaged, so text may be missing: page 1.]");
}

#[test]
fn pages_without_readable_text_are_named() {
    let text = read(pdf(&["/F 9 Tf (a) Tj", "/X Do", "(b) Tj [(c"], HELVETICA, IMAGE)).unwrap();
    assert!(
        text.ends_with(
            "[Damaged, so text may be missing: page 3. Scanned or without readable text: page 2. Attached as images: page 2.]"
        ),
        "{text}"
    );
}

#[test]
fn a_file_without_readable_text_says_why() {
    let unnamed = pdf(&["/F 9 Tf <0001> Tj"], "<< /DescendantFonts [<< >>] >>", IMAGE);
    for file in [pdf(&["/X Do"], HELVETICA, IMAGE), unnamed] {
        assert_eq!(crate::read::extract(file.clone()).gap, Some("needs OCR"));
        assert!(read(file).unwrap().ends_with("Attached as images: page 1.]"));
    }
    assert_refused(b"%PDF-1.7\nnothing".into(), Code::NOT_TEXT, "is damaged");
}

#[test]
fn no_change_of_a_few_bytes_panics() {
    let form = stream("/Subtype /Form /Filter [/ASCII85Decode /RunLengthDecode]", "z87cURDZ~>");
    let font = "<< /DescendantFonts [<< /W [1 [500 600] 3 9 700] >>] /Encoding /UniGB-UCS2-H >>";
    let file = pdf(&["q 1 0 0 1 5 5 cm BT /F 9 Tf [<0041> 9 <0042>] TJ ET /X Do Q"], font, &form);
    assert_survives_changes(&file, 500);
}

fn assert_survives_changes(file: &[u8], rounds: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let mutated = |_| {
        let mut file = file.to_vec();
        for _ in 0..3 {
            let (from, to) = (random.usize(..file.len()), random.usize(..file.len()));
            file[to] = file[from];
        }
        read(file).is_ok()
    };
    let outcomes: Vec<_> = (0..rounds).map(mutated).collect();
    assert!(outcomes.contains(&true) && outcomes.contains(&false));
}

#[test]
fn a_page_has_a_limit_on_characters() {
    assert_refused(
        pdf(&[&format!("({}) Tj", "a".repeat(400_001))], HELVETICA, "null"),
        Code::TOO_LARGE,
        "400,000",
    );
}
