use rootbound_kit::Code;
use serde_json::json;

use crate::read::extract;
use crate::testing::{Memory, assert_pages_resume, assert_refused, pages, read};

fn body(html: &str) -> String {
    read(format!("<!DOCTYPE html><body>{html}").into()).unwrap()
}

#[test]
fn a_page_gives_its_title_and_what_a_browser_shows() {
    let page = "<!-- Licence --><html><head><title>a<b &amp; c</title><style>p > b {}</style>\
        <script>if (a<b) write('</p>')</script></head><h1>Top</h1><p>Text<input type=checkbox checked>";
    assert_eq!(read(page.into()).unwrap(), "Title: a<b & c\n\n# Top\n\nText☒\n");
}

#[test]
fn raw_text_and_references_read_as_in_a_browser() {
    assert_eq!(body("<textarea>a<b &lt;i></textarea>after"), "```\na<b <i>\n```\n\nafter\n");
    assert_eq!(body("a&nbspb &copy 1 &#150; &unknown; 1 < 2"), "a\u{A0}b © 1 – &unknown; 1 < 2\n");
    assert_eq!(body("<a href='http://a/?x=1&copy=2&amp;y'>z</a>"), "[z](http://a/?x=1&copy=2&y)\n");
}

#[test]
fn xhtml_keeps_its_empty_tags_and_cdata() {
    let page = r#"<?xml version="1.0"?><!DOCTYPE html [<!ENTITY a "b">]><html><head><title/><script src="a"/>
        </head><body><p>a<![CDATA[<b>&amp;]]><textarea/>c</p></body></html>"#;
    assert_eq!(read(page.into()).unwrap(), "a<b>&amp;\n\nc\n");
}

#[test]
fn text_before_a_cut_is_kept_and_the_cut_is_marked() {
    for end in ["<a href='x", "<!-- note", "<script>let a"] {
        assert_eq!(body(&format!("<p>Kept{end}")), "Kept\n\n[damaged HTML]\n", "{end}");
    }
    assert_eq!(read("<html><head><title>Open<body>Kept".into()).unwrap(), "Title: Open\n\nKept\n");
}

#[test]
fn the_declared_encoding_counts() {
    let utf16: Vec<u8> = "\u{FEFF}<html>Zoë".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, expected) in [
        (&b"<meta charset=koi8-r>\xC4\xC1"[..], "да\n"),
        (b"<META http-equiv=Content-Type content='text/html; CHARSET=Shift_JIS'>\x93\xFA", "日\n"),
        (b"<meta charset=\"iso-2022-jp\"/>\x1B$BF|\x1B(B", "日\n"),
        (b"<html>5 \x80", "5 €\n"),
        ("<meta charset=latin1>Zoë".as_bytes(), "Zoë\n"),
        (&utf16, "Zoë\n"),
    ] {
        assert_eq!(read(file.into()).unwrap(), expected);
    }
}

#[test]
fn a_fragment_needs_its_name() {
    let memory = Memory::new();
    let read_as = |name: &str, content: &str| {
        memory.put(name, content);
        memory.call("read_document", json!({"path": name})).map(|output| output.text)
    };
    assert_eq!(read_as("a.HTML", "{{ a }} <b>b</b>").unwrap(), "{{ a }} **b**\n");
    assert_eq!(read_as("a.xls", "<table><tr><td>1<td>2</table>").unwrap(), "| 1 | 2 |\n| --- | --- |\n");
    assert_eq!(read_as("README.md", "<p>Logo</p>\n\n# Name").unwrap_err().code, Code::NOT_TEXT);
}

#[test]
fn tables_for_layout_give_way_to_their_content() {
    let data = "<table><tr><td>Tea<td>5</table>";
    let page = format!("<table><tr><td><td>Hello<h2>Order</h2>{data}<tr><td>Goodbye</table>");
    assert_eq!(body(&page), "Hello\n\n## Order\n\n| Tea | 5 |\n| --- | --- |\n\nGoodbye\n");
    let nested = format!("<table><tr><td>May<td>{data}</table>");
    assert_eq!(body(&nested), "| May | Tea; 5 |\n| --- | --- |\n");
}

#[test]
fn misnested_and_unclosed_styling_does_no_harm() {
    assert_eq!(body("<font><table><tr><td>a</font><td>b</table>"), "| a | b |\n| --- | --- |\n");
    assert_eq!(body(&format!("{}<p>Deep", "<font>".repeat(500))), "Deep\n");
    assert_refused(format!("<html>{}", "<div>".repeat(500)).into(), Code::TOO_LARGE, "nested");
}

#[test]
fn a_long_page_has_an_outline_and_resumes() {
    let part = |number| {
        format!(
            "<h2\r\n>Part {number}</h2>\r\n<script>a\r\n<b</script><p>é &amp &notit; &#65\r\r\n< fills a line."
        )
    };
    let page = format!("<title>Long</title>{}", (0..400).map(part).collect::<String>());
    assert_pages_resume(page.as_bytes());
    let first = &pages(page.as_bytes(), 1000).unwrap()[0];
    assert!(first["note"].as_str().unwrap().contains("Outline: # Part 0; # Part 1"), "{first}");
}

#[test]
fn a_search_takes_html_for_plain_text() {
    assert!(extract("<html><p>Text".into()).passages.is_none());
}

#[test]
fn a_drop_down_shows_what_is_chosen() {
    assert_eq!(body("<select><option>Free<option selected>Pro</select>"), "Free\n\n☒ Pro\n");
}
