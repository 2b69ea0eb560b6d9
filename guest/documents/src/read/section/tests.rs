use rootbound_kit::{Code, decode_token};
use serde_json::{Value, json};

use crate::read::paging::testing::pages_of_part;
use crate::testing::{archive, docx, office, pages, read_part};

/// A line that starts with `#` is a heading.
fn document(lines: &[&str]) -> Vec<u8> {
    let paragraph = |line: &&str| {
        let text = line.trim_start_matches('#');
        let level = (line.len() - text.len()).checked_sub(1).unwrap_or(9);
        format!(r#"<p><pPr><outlineLvl val="{level}"/></pPr><r><t>{}</t></r></p>"#, text.trim())
    };
    docx(&lines.iter().map(paragraph).collect::<String>(), &[])
}

fn section(file: &[u8], title: &str) -> String {
    read_part(file.into(), json!({"section": title})).unwrap()
}

fn refusal(file: &[u8], arguments: Value) -> String {
    let error = read_part(file.into(), arguments).unwrap_err();
    assert_eq!(error.code, Code::INVALID_ARGUMENT);
    error.message
}

/// Each page has these lines, all of one size. Each entry of the outline has a title and a page.
fn pdf(pages: &[Vec<String>], outline: &[(&str, usize)]) -> Vec<u8> {
    let entry = |next: String, (title, page): &(&str, usize)| {
        format!("<< /Title ({title}) /Dest [{} 0 R /Fit] /Next {next} >>", 1 + 2 * page)
    };
    let first = outline.iter().rev().fold("null".into(), entry);
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 3 + 2 * page)).collect();
    let font = "<< /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>";
    let mut objects = vec![
        format!("<< /Type /Catalog /Pages 2 0 R /Outlines << /First {first} >> >>"),
        format!("<< /Type /Pages /Kids [{kids}] /Resources << /Font << /F {font} >> >> >>"),
    ];
    for lines in pages {
        let text: String = lines.iter().map(|line| format!("({line}) Tj 0 -30 Td ")).collect();
        let content = format!("BT /F 10 Tf 50 700 Td {text} ET");
        objects.push(format!("<< /Type /Page /Contents {} 0 R >>", objects.len() + 2));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let body: String =
        (1..).zip(objects).map(|(number, object)| format!("{number} 0 obj\n{object}\nendobj\n")).collect();
    format!("%PDF-1.7\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF\n").into()
}

#[test]
fn a_section_ends_at_a_heading_of_the_same_or_a_higher_level() {
    let file = document(&["# Pay", "a", "## Bonus", "b", "### Dates", "c", "## Tax", "d", "# Leave", "e"]);
    assert_eq!(section(&file, "Bonus"), "## Bonus\n\nb\n\n### Dates\n\nc\n\n");
    assert_eq!(section(&file, "Tax"), "## Tax\n\nd\n\n");
    assert_eq!(section(&file, "Leave"), "# Leave\n\ne\n");
}

#[test]
fn a_title_is_matched_loosely_and_exact_comes_first() {
    let long = "What every employee has to know before asking for any kind of unpaid leave";
    let titles =
        ["2.1 Notice periods", "2.2 Notice", "C", "C++", "Chapter 12: Ärger", "Chapter 1: Start", long];
    let headings = titles.map(|title| format!("# {title}"));
    let file = document(&headings.each_ref().map(|heading| &**heading));
    for (wanted, index) in [
        ("NOTICE", 1),
        ("## **2.1 notice periods**", 0),
        ("2.2", 1),
        ("periods", 0),
        ("c++", 3),
        ("c", 2),
        ("ärger", 4),
        ("Chapter 1", 5),
        (&crate::read::overview::title_of(long), 6),
        ("What every empl...", 6),
    ] {
        assert_eq!(section(&file, wanted).trim_end(), headings[index], "{wanted}");
    }
    assert!(
        refusal(&file, json!({"section": "3.2 Notice"}))
            .contains("The nearest: 2.2 Notice; 2.1 Notice periods;")
    );
}

#[test]
fn several_matches_are_all_given_or_else_listed() {
    let lines = |text| ["# North", "## Costs", text, "# South", "## Costs", "b"];
    let file = document(&lines("a"));
    assert!(section(&file, "costs").starts_with("## Costs\n\na\n\n## Costs\n\nb\n\n[2 headings match"));
    assert_eq!(section(&file, "costs #2"), "## Costs\n\nb\n");
    let long = "a".repeat(2 << 20);
    let message = refusal(&document(&lines(&long)), json!({"section": "costs"}));
    assert!(message.contains("#1 Costs (under North); #2 Costs (under South)"), "{message}");
}

#[test]
fn a_long_section_comes_in_pages_that_resume() {
    let filler: Vec<_> = (0..600).map(|number| format!("paragraph {number}")).collect();
    let filler: Vec<_> = filler.iter().map(|line| &**line).collect();
    let file = document(&[&["# One"], &*filler, &["# Two"], &filler, &["# Three"], &filler].concat());
    for title in ["One", "Two", "Three"] {
        let parts = pages_of_part(&file, 1000, json!({"section": title}));
        let joined: String = parts.iter().map(|page| page["content"].as_str().unwrap()).collect();
        assert_eq!(joined.trim_end(), format!("# {title}\n\n{}", filler.join("\n\n")));
        let (_, _, position): (Value, Value, Value) =
            decode_token(parts[3]["cursor"].as_str().unwrap()).unwrap();
        assert!(position[3][0].as_u64().is_some_and(|distance| distance < 1000), "{position}");
    }
    assert!(pages(&file, 1500).unwrap()[0]["note"].as_str().unwrap().contains("Go to any with `section`."));
}

#[test]
fn a_slide_comes_with_its_marker() {
    let slide =
        |title| format!(r#"<page><frame class="title"><text-box><p>{title}</p></text-box></frame></page>"#);
    let content = format!(
        "<content><body><presentation>{}</presentation></body></content>",
        ["A", "B", "C"].map(slide).concat()
    );
    let file = archive(&[("mimetype", "x.presentation"), ("content.xml", &content)]);
    assert_eq!(section(&file, "B"), "<!-- Slide 2 of 3 -->\n\n# B\n\n");
    assert_eq!(section(&file, "# B (slide 2)"), section(&file, "B"));
}

#[test]
fn an_entry_of_a_pdfs_outline_is_a_section() {
    let lines = |lines: &[&str]| lines.iter().map(|line| line.to_string()).collect::<Vec<_>>();
    let texts = [
        lines(&["Early.", "2 Scope", "First."]),
        lines(&["Second.", "3 Terms", "Third."]),
        lines(&["Last."]),
    ];
    let file = pdf(&texts, &[("Scope", 1), ("Terms", 2), ("Index", 3)]);
    assert_eq!(
        section(&file, "scope"),
        "2 Scope\n\nFirst.\n\n<!-- Page 2 of 3 -->\n\nSecond.\n\n\n[It starts in page 1.]"
    );
    let index = section(&file, "Index (page 3)");
    assert!(
        index.starts_with("<!-- Page 3 of 3 -->\n\nLast.\n") && index.contains("starts with page 3"),
        "{index}"
    );
    assert!(refusal(&file, json!({"section": "Term sheet"})).contains("The nearest: Terms (page 2);"));
}

#[test]
fn an_entry_that_leads_to_no_page_is_found_by_its_title() {
    let texts = [["Early.", "Scope", "First.", "Terms", "Second."].map(String::from).to_vec()];
    let file = pdf(&texts, &[("Scope", 9), ("Terms", 9), ("Index", 9)]);
    assert_eq!(section(&file, "Scope"), "Scope\n\nFirst.\n\n");
    assert!(refusal(&file, json!({"section": "Index"})).contains("with no page or text"));
}

#[test]
fn a_long_section_of_a_pdf_comes_in_pages() {
    let page = |number| (0..12).map(|line| format!("Words of page {number} in line {line}.")).collect();
    let file = pdf(
        &(1..=30).map(page).collect::<Vec<_>>(),
        &[("Words of page 9 in line 3", 9), ("Words of page 14 in line 0", 14)],
    );
    let parts = pages_of_part(&file, 400, json!({"section": "Words of page 9 in line 3"}));
    let joined: String = parts.iter().map(|page| page["content"].as_str().unwrap()).collect();
    assert!(parts.len() > 3 && joined.starts_with("Words of page 9 in line 3."), "{joined}");
    assert!(joined.ends_with("page 13 in line 11.\n\n") && joined.matches("Words").count() == 57, "{joined}");
}

#[test]
fn an_argument_for_another_format_names_the_right_one() {
    assert!(refusal(&document(&["text"]), json!({"section": "a"})).contains("has no headings"));
    assert!(refusal(&document(&["text"]), json!({"rows": "1-2"})).contains("is no workbook"));
    assert!(refusal(&office("<workbook/>", &[]), json!({"section": "a"})).contains("Use `sheet` and `rows`"));
}
