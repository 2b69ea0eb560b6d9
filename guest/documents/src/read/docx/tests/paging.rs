use super::lists::{item, level, list, restart, scheme};
use super::paragraph;
use crate::testing::{assert_pages_resume, docx, pages, read};

fn repeated(count: usize, piece: impl Fn(usize) -> String) -> String {
    (1..=count).map(piece).collect()
}

fn sentence(number: usize) -> String {
    paragraph("", &format!("Sentence {number} is long enough to fill a good part of a line, café and all."))
}

/// Each list has a scheme of its own, and starts at its id.
fn numbering(lists: usize) -> String {
    let levels = level(0, "decimal", "%1.", "") + &level(1, "lowerLetter", "%1%2", "");
    format!(
        "<numbering>{}</numbering>",
        repeated(lists, |id| scheme(id, &levels) + &list(id, id, &restart(0, id as u32)))
    )
}

#[test]
fn pages_start_between_blocks_and_within_wrappers() {
    let wrapped = format!("<sdt><sdtPr/><sdtContent>{}</sdtContent></sdt>", repeated(120, sentence));
    let joined = repeated(40, |number| paragraph("<rPr><del/></rPr>", "Joined: ") + &sentence(number));
    assert_pages_resume(&docx(&(wrapped + &joined), &[]));
}

#[test]
fn pages_start_between_rows() {
    let row = |number| format!("<tr><tc>{}</tc><tc>{}</tc></tr>", item(1, 0), sentence(number));
    let table = format!("<tbl>{}<sdt>{}</sdt></tbl>", repeated(70, row), repeated(70, row));
    assert_pages_resume(&docx(&(table + &sentence(0)), &[("numbering", &numbering(1))]));
}

#[test]
fn pages_start_between_notes() {
    let notes = |kind| {
        format!("<all>{}</all>", repeated(70, |id| format!(r#"<{kind} id="{id}">{}</{kind}>"#, sentence(id))))
    };
    let header = format!("<hdr>{}</hdr>", sentence(0));
    let parts = [("footnotes", &*notes("footnote")), ("comments", &notes("comment")), ("header", &header)];
    assert_pages_resume(&docx(&sentence(0), &parts));
}

#[test]
fn cursors_stay_short_among_hundreds_of_lists() {
    // The first list comes back after every 50 others.
    let part =
        |id| if id % 50 == 1 { item(1, 0) } else { item(id, 0) + &item(id, 1) + &item(id, 1) + &item(id, 0) };
    let file = docx(&repeated(290, part), &[("numbering", &numbering(290))]);
    assert!(read(file.clone()).unwrap().contains("\n251. x\n6. x\n252. x\n"));
    assert_pages_resume(&file);
}

#[test]
fn lists_that_all_come_back_are_still_counted() {
    let round = repeated(120, |id| item(id, 0));
    let file = docx(&round.repeat(3), &[("numbering", &numbering(120))]);
    let pages = pages(&file, 800).unwrap();
    let joined: String = pages.iter().map(|page| page["content"].as_str().unwrap()).collect();
    assert_eq!(joined, read(file).unwrap());
}

#[test]
fn the_first_page_gives_the_length_and_the_outline() {
    let body = repeated(60, sentence) + &paragraph(r#"<outlineLvl val="0"/>"#, "Appendix");
    let file = docx(&body, &[]);
    let first = pages(&file, 1000).unwrap()[0].to_string();
    let length = format!("Its text takes {} bytes.", read(file).unwrap().len());
    assert!(first.contains("Outline: # Appendix.") && first.contains(&length), "{first}");
}
