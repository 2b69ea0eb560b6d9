use rootbound_kit::Code;

use crate::testing::{archive, assert_pages_resume, assert_refused, read};

const CONTAINER: &str = r#"<container><rootfile full-path="book/all.opf"/></container>"#;

/// The `spine` names chapters in the folder `book`.
fn book(metadata: &str, spine: &[&str], parts: &[(&str, &str)]) -> Vec<u8> {
    let entry = |name: &&str| format!(r#"<item id="{name}" href="{name}"/><itemref idref="{name}"/>"#);
    let package = format!("<package>{metadata}{}</package>", spine.iter().map(entry).collect::<String>());
    archive(&[&[("META-INF/container.xml", CONTAINER), ("book/all.opf", &package)], parts].concat())
}

fn of_one_chapter(body: &str) -> Vec<u8> {
    let chapter = format!("<html><head><title>Unseen</title></head><body>{body}</body></html>");
    book("", &["one"], &[("book/one", &chapter)])
}

fn chapter(body: &str) -> String {
    read(of_one_chapter(body)).unwrap()
}

#[test]
fn chapters_come_in_reading_order_after_the_title() {
    let parts = [("book/a b", "<p>Second</p>"), ("book/z", "<h1>First</h1>")];
    let file = book("<dc:title>Tides &amp; Moons</dc:title>", &["z", "a%20b"], &parts);
    assert_eq!(read(file).unwrap(), "Title: Tides & Moons\n\n# First\n\nSecond\n");
}

#[test]
fn markup_becomes_markdown() {
    let body = r#"<p>A <b>bold</b> caf&eacute; <a href="https://example.org/">link</a> <img alt="Map"/></p>
        <ol start="3"><li>three<ul><li>deep</li></ul></li></ol><pre>let  x</pre><script>hide()</script>"#;
    let paragraph = "A **bold** café [link](https://example.org/) [image: Map]";
    assert_eq!(chapter(body), format!("{paragraph}\n\n3. three\n    - deep\n\n```\nlet  x\n```\n"));
}

#[test]
fn unclosed_tags_end_where_a_browser_ends_them() {
    assert_eq!(chapter("<P>one<p>two</i><ul><li>a<li>b</ul>"), "one\n\ntwo\n\n- a\n- b\n");
}

#[test]
fn a_raised_number_does_not_join_the_one_before() {
    let sheet = r#"<item id="s" href="s.css" media-type="text/css"/>"#;
    let body = r#"<p>10<sup>3</sup> 20<span class="up">4</span> 30<a epub:type="noteref">5</a></p>"#;
    let parts = [("book/one", body), ("book/s.css", "span.up { vertical-align: super }")];
    assert_eq!(
        read(book(sheet, &["one"], &parts)).unwrap(),
        "10<sup>3</sup> 20<sup>4</sup> 30<sup>5</sup>\n"
    );
}

#[test]
fn merged_cells_keep_the_others_under_their_headers() {
    let table = r#"<table><tr><th rowspan="2">a<th colspan="2">b<tr><td>c<td>d</table>"#;
    assert_eq!(chapter(table), "| a | b |  |\n| --- | --- | --- |\n|  | c | d |\n");
}

#[test]
fn a_missing_chapter_is_marked() {
    let shown = read(book("", &["lost", "one"], &[("book/one", "<p>Here</p>")])).unwrap();
    assert!(shown.starts_with("[damaged chapter: book/lost]\n\nHere\n"), "{shown}");
    assert!(shown.contains("missing or damaged, and marked so: 1 of 2"), "{shown}");
}

#[test]
fn encrypted_chapters_are_refused_and_scrambled_fonts_are_not() {
    let with_encrypted = |part: &str| {
        let list = format!(r#"<encryption><CipherReference URI="{part}"/></encryption>"#);
        book("", &["one"], &[("book/one", "<p>Here</p>"), ("META-INF/encryption.xml", &list)])
    };
    assert_refused(with_encrypted("book/one"), Code::NOT_TEXT, "is encrypted");
    assert_eq!(read(with_encrypted("book/font.otf")).unwrap(), "Here\n");
}

#[test]
fn nesting_and_expansion_are_limited() {
    assert_refused(of_one_chapter(&"<div>".repeat(300)), Code::TOO_LARGE, "nested over 200");
    let comment = format!("<!--{}-->", " ".repeat(2 << 20));
    let repeated = book("", &["one"; 60], &[("book/one", &comment)]);
    assert_refused(repeated, Code::TOO_LARGE, "expands to over 100 MiB");
}

#[test]
fn pages_start_within_a_chapter() {
    for (opening, tags) in [("<div>", "<p>"), ("<ol>", "<li>"), ("<table>", "<tr><td>")] {
        let piece = |number| format!("{tags}Sentence {number} fills a good part of a line, café and all.");
        assert_pages_resume(&of_one_chapter(
            &(opening.to_owned() + &(0..250).map(piece).collect::<String>()),
        ));
    }
}
