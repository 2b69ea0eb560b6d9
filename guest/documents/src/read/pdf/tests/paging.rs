use rootbound_kit::Room;
use serde_json::{Value, json};

use super::{HELVETICA, IMAGE, pdf, stream};
use crate::read::content::Content;
use crate::read::conversion::Converted;
use crate::read::conversion::{Bookmark, Purpose, Request};
use crate::read::formats;
use crate::read::problem::Outcome;
use crate::read::selection::Selection;
use crate::testing::{assert_pages_resume, pages, read_part};

const PAGES: usize = 60;
const FIRST_PAGE: usize = 6;

/// A file with an index, whose tree has two branches. The first says that it has `stated` pages, and has 10.
fn book(stated: usize, catalog: &str) -> Vec<u8> {
    let kids = |pages: std::ops::Range<usize>| {
        pages.map(|page| format!("{} 0 R ", FIRST_PAGE + 2 * page)).collect::<String>()
    };
    let mut objects = vec![
        format!("<< /Pages 2 0 R {catalog} >>"),
        format!(
            "<< /Type /Pages /Kids [3 0 R 4 0 R] /Count {PAGES} /Resources << /Font << /F {HELVETICA} >> >> >>"
        ),
        format!("<< /Type /Pages /Kids [{}] /Count {stated} >>", kids(0..10)),
        format!("<< /Type /Pages /Kids [{}] /Count {} >>", kids(10..PAGES), PAGES - 10),
        format!("<< /Title (Loop) /Dest [{FIRST_PAGE} 0 R /Fit] /Next 5 0 R >>"),
    ];
    for page in 1..=PAGES {
        // The last pages have only large text, which would pass for the body if they were read alone.
        let body =
            if page > 50 { String::new() } else { "(Some words of the body, to fill a line.) ' ".repeat(6) };
        let size = if page == 1 { 24 } else { 16 };
        objects.push(format!("<< /Type /Page /Contents {} 0 R >>", objects.len() + 2));
        objects.push(stream("", &format!("/F {size} Tf (Part {page}) Tj /F 10 Tf 0 -12 Td 12 TL {body}")));
    }
    let (mut file, mut index) = (String::from("%PDF-1.7\n"), String::new());
    for (number, object) in (1..).zip(&objects) {
        index += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (count, start) = (objects.len(), file.len());
    format!("{file}xref\n1 {count}\n{index}trailer\n<< /Root 1 0 R >>\nstartxref\n{start}\n%%EOF\n").into()
}

fn convert(file: Vec<u8>, purpose: Purpose, state: Option<Value>) -> Outcome<Converted> {
    let from = state.map(|state| Bookmark { offset: 0, state });
    let selection = &Selection::default();
    formats::convert(
        Content::Held(file),
        Request { purpose, selection, from: from.as_ref(), start: 0, room: Room::of_bytes(2000) },
    )
}

fn first_note(file: &[u8]) -> String {
    pages(file, 4000).unwrap()[0]["note"].as_str().unwrap().into()
}

#[test]
fn a_long_file_is_read_in_parts_without_loading_its_pages() {
    assert_pages_resume(&book(10, ""));
    let first = convert(book(10, ""), Purpose::Reading, None).unwrap();
    assert!(!first.is_complete && first.text.len() < 3000);
    assert_eq!(first.findings.bookmarks[0].state, json!([3, PAGES, [20, [48, 32]]]));
}

#[test]
fn wrong_counts_do_not_move_pages() {
    assert_pages_resume(&book(9, ""));
    assert_eq!(
        convert(book(9, ""), Purpose::Reading, None).unwrap().findings.bookmarks[0].state[1],
        Value::Null
    );
}

#[test]
fn no_state_panics() {
    for page in [0, 7, usize::MAX] {
        for count in [0, 2, 61, usize::MAX] {
            let _ = convert(book(10, ""), Purpose::Reading, Some(json!([page, count, [0, vec![255; 9]]])));
        }
    }
}

#[test]
fn chosen_pages_have_the_headings_of_the_whole() {
    let text = read_part(book(10, ""), json!({"pages": "55,60-"})).unwrap();
    assert_eq!(text, "<!-- Page 55 of 60 -->\n\n## Part 55\n\n<!-- Page 60 of 60 -->\n\n## Part 60\n");
    assert!(read_part(book(10, ""), json!({"pages": "61"})).unwrap_err().message.contains("its last is 60"));
}

#[test]
fn a_flaw_is_named_with_its_page_only() {
    let file = pdf(&["/F 9 Tf (a) Tj", "/X Do"], HELVETICA, IMAGE);
    assert!(!read_part(file.clone(), json!({"pages": "1"})).unwrap().contains("Scanned"));
    assert!(
        read_part(file, json!({"pages": "2"})).unwrap().contains("Scanned or without readable text: page 2.")
    );
}

#[test]
fn text_outside_the_sample_keeps_a_file_from_being_called_a_scan() {
    let mut contents = ["/X Do"; 40];
    contents[1] = "/F 9 Tf (found) Tj";
    assert!(read_part(pdf(&contents, HELVETICA, IMAGE), json!({})).unwrap().contains("found"));
}

#[test]
fn the_first_page_gives_the_outline() {
    let catalog = "/Dests << /end [124 0 R] >> /Names << /Dests << /Kids [<< /Names [(two) << /D [8 0 R] >>] >>] >> >> \
        /Outlines << /First << /Title (Start) /Dest [6 0 R /Fit] /First << /Title (Inner) /A << /D (two) >> >> \
        /Next << /Title (End) /Dest /end /Next 5 0 R >> >> >>";
    let note = first_note(&book(10, catalog));
    assert!(note.contains("It has 60 pages."), "{note}");
    assert!(
        note.contains("# Start (page 1); ## Inner (page 2); # End (page 60); # Loop (page 1)."),
        "{note}"
    );
    assert!(!first_note(&book(10, "")).contains("Outline"));
}

#[test]
fn a_search_gets_whole_paragraphs() {
    let lines = "/F 10 Tf 12 TL (An of\\256ce for inter-) ' (national state-of-) ' (the-art) ' 24 TL (work.) ' (Next) '";
    let converted =
        convert(pdf(&["(a) Tj", lines], "<< /BaseFont /Times-Roman >>", "null"), Purpose::Searching, None)
            .unwrap();
    assert!(
        converted.text.ends_with("\n\nAn office for international state-of-the-art work.\n\nNext\n"),
        "{}",
        converted.text
    );
    let labels: Vec<_> = converted.findings.sections.iter().map(|section| &*section.label).collect();
    assert_eq!(labels, ["page 1", "page 2"]);
}
