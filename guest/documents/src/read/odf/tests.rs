use rootbound_kit::Code;
use serde_json::json;

use crate::testing::{archive, assert_pages_resume, assert_refused, read, read_part};

const NUMBERED: &str = r#"<list-style name="N">
    <list-level-style-number level="1" num-format="1" num-suffix="."/>
    <list-level-style-number level="2" num-format="a" num-suffix=")" display-levels="2"/>
</list-style>"#;

fn file(kind: &str, styles: &str, body: &str, others: &[(&str, &str)]) -> Vec<u8> {
    let media_type = format!("application/vnd.oasis.opendocument.{kind}");
    let content = format!(
        "<content><automatic-styles>{styles}</automatic-styles><body><{kind}>{body}</{kind}></body></content>"
    );
    archive(&[&[("mimetype", &*media_type), ("content.xml", &content)], others].concat())
}

fn text(styles: &str, body: &str) -> String {
    read(file("text", styles, body, &[])).unwrap()
}

fn item(text: &str) -> String {
    format!("<list-item><p>{text}</p></list-item>")
}

fn frame(class: &str, text: &str) -> String {
    format!(r#"<frame class="{class}"><text-box><p>{text}</p></text-box></frame>"#)
}

#[test]
fn a_text_keeps_headings_emphasis_links_and_spaces() {
    let styles = r#"<style name="B" family="text"><text-properties font-weight="bold"/></style>"#;
    let body = r#"<h outline-level="2">Plan</h>
        <p>A <span style-name="B">bold</span><s c="2"/><a href="https://example.org/">step</a></p>"#;
    assert_eq!(text(styles, body), "## Plan\n\nA **bold**  [step](https://example.org/)\n");
}

#[test]
fn raised_and_hidden_text_are_marked() {
    let styles = r#"<style name="R" family="text"><text-properties text-position="super 58%"/></style>
        <style name="H" family="text"><text-properties display="none"/></style>"#;
    let body = r#"<p>10<span style-name="R">3</span> <span style-name="H">draft</span></p>
        <section display="none"><p>old</p></section>"#;
    assert_eq!(text(styles, body), "10<sup>3</sup> [hidden: draft]\n\n[hidden: old]\n");
}

#[test]
fn deleted_text_is_left_out() {
    let body =
        "<tracked-changes><changed-region><deletion><p>gone</p></deletion></changed-region></tracked-changes>
        <p>kept</p>";
    assert_eq!(text("", body), "kept\n");
}

#[test]
fn notes_and_comments_follow_their_paragraph() {
    let body = r#"<p>12<note><note-citation>1</note-citation><note-body><p>Net.</p></note-body></note> more<annotation>
        <creator>Audit</creator><p>Sure?</p></annotation></p>"#;
    assert_eq!(text("", body), "12[^1] more[^comment-1]\n\n[^1]: Net.\n\n[^comment-1]: Audit: Sure?\n");
}

#[test]
fn lists_are_numbered_across_interruptions() {
    let inner = format!("<list-item><p>two</p><list>{}</list></list-item>", item("deep"));
    let body = format!(
        r#"<list style-name="N">{}{inner}</list><p>aside</p>
        <list style-name="N" continue-numbering="true">{}</list><p>aside</p><list style-name="N">{}</list>"#,
        item("one"),
        item("three"),
        item("anew"),
    );
    assert_eq!(
        text(NUMBERED, &body),
        "1. one\n2. two\n    - 2.a) deep\n\naside\n\n3. three\n\naside\n\n1. anew\n"
    );
}

#[test]
fn merged_and_repeated_cells_keep_the_others_under_their_headers() {
    let body = r#"<table><table-column number-columns-repeated="3"/>
        <table-row><table-cell number-columns-spanned="2"><p>ab</p></table-cell><covered-table-cell/>
            <table-cell><p>c</p></table-cell></table-row>
        <table-row><table-cell number-columns-repeated="2"/><table-cell><p>7</p></table-cell></table-row></table>"#;
    assert_eq!(text("", body), "| ab |  | c |\n| --- | --- | --- |\n|  |  | 7 |\n");
}

#[test]
fn a_formula_is_read_and_a_picture_is_named() {
    let manifest = r#"<manifest><file-entry full-path="F/" media-type="application/vnd.oasis.opendocument.formula"/></manifest>"#;
    let formula = "<math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>";
    let body = r#"<p><frame><object href="./F"/></frame> <frame><image/><title>A map</title></frame></p>"#;
    let parts = [("META-INF/manifest.xml", manifest), ("F/content.xml", formula)];
    assert_eq!(read(file("text", "", body, &parts)).unwrap(), "(1)/(2) [image: A map]\n");
}

#[test]
fn headers_come_last_and_once() {
    let page = "<master-page><header><p>Draft</p></header><footer><p>1</p></footer></master-page>";
    let styles = format!("<styles><master-styles>{page}{page}</master-styles></styles>");
    let shown = read(file("text", "", "<p>Body</p>", &[("styles.xml", &styles)])).unwrap();
    assert_eq!(shown, "Body\n\n<!-- Page header -->\nDraft\n");
}

#[test]
fn slides_have_their_title_first_and_their_notes_last() {
    let styles =
        r#"<style name="H" family="drawing-page"><drawing-page-properties visibility="hidden"/></style>"#;
    let body = format!(
        r#"<page><notes>{}</notes>{}{}</page><page style-name="H">{}</page>"#,
        frame("notes", "Smile"),
        frame("outline", "Point"),
        frame("title", "Start"),
        frame("title", "Spare"),
    );
    let slides = file("presentation", styles, &body, &[]);
    let first = "<!-- Slide 1 of 2 -->\n\n# Start\n\nPoint\n\n<!-- Speaker notes -->\n\nSmile\n";
    let second = "<!-- Slide 2 of 2 -->\n<!-- Hidden slide -->\n\n# Spare\n";
    assert_eq!(read(slides.clone()).unwrap(), format!("{first}\n{second}"));
    assert_eq!(read_part(slides, json!({"pages": 2})).unwrap(), second);
}

#[test]
fn an_encrypted_file_is_refused() {
    let manifest =
        r#"<manifest><file-entry full-path="content.xml"><encryption-data/></file-entry></manifest>"#;
    assert_refused(file("text", "", "", &[("META-INF/manifest.xml", manifest)]), Code::NOT_TEXT, "encrypted");
}

#[test]
fn repeats_and_nesting_are_limited() {
    let repeated = r#"<table><table-row number-rows-repeated="999999999">
        <table-cell number-columns-repeated="999"><p>x</p></table-cell></table-row></table>"#;
    assert_refused(file("text", "", repeated, &[]), Code::TOO_LARGE, "over 16 MiB");
    let nested = "<list><list-item>".repeat(150) + &"</list-item></list>".repeat(150);
    assert_refused(file("text", "", &nested, &[]), Code::TOO_LARGE, "nested over 200");
}

#[test]
fn pages_start_between_paragraphs_items_rows_and_slides() {
    let repeated = |piece: &dyn Fn(String) -> String| -> String {
        (0..200)
            .map(|number| piece(format!("Sentence {number} fills a good part of a line, café and all.")))
            .collect()
    };
    let paragraphs = repeated(&|text| format!("<p>{text}</p>"));
    let list = format!(r#"<list style-name="N">{}</list>"#, repeated(&|text| item(&text)));
    let rows = repeated(&|text| format!("<table-row><table-cell><p>{text}</p></table-cell></table-row>"));
    for body in [paragraphs, list, format!("<table>{rows}</table>")] {
        assert_pages_resume(&file("text", NUMBERED, &body, &[]));
    }
    let slides = repeated(&|text| format!("<page>{}</page>", frame("title", &text)));
    assert_pages_resume(&file("presentation", "", &slides, &[]));
}

#[test]
fn a_list_goes_on_from_one_that_no_bookmark_remembers() {
    let list =
        |id| format!(r#"<list style-name="N" id="L{id}">{}</list><p>{}</p>"#, item("x"), "word ".repeat(20));
    let last = format!(r#"<list style-name="N" continue-list="L0">{}</list>"#, item("again"));
    let long = file("text", NUMBERED, &((0..120).map(list).collect::<String>() + &last), &[]);
    assert!(read(long.clone()).unwrap().ends_with("\n2. again\n"));
    assert_pages_resume(&long);
}

#[test]
fn struck_out_and_lowered_text_are_marked() {
    let named = r#"<all><styles><style name="Gone" family="paragraph">
        <text-properties text-line-through-style="solid"/></style></styles></all>"#;
    let styles = r#"<style name="L" family="text"><text-properties text-position="-33% 58%"/></style>"#;
    let body = r#"<h style-name="Gone">Old</h><p>H<span style-name="L">2</span>O</p>"#;
    assert_eq!(
        read(file("text", styles, body, &[("styles.xml", named)])).unwrap(),
        "# ~~Old~~\n\nH<sub>2</sub>O\n"
    );
}
