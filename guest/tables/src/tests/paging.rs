use rootbound_kit::{Code, FETCH, Output, Result, Settings};
use serde_json::json;

use super::{Folder, file};

fn page(folder: &Folder, now: i64, tool: &str, arguments: &serde_json::Value) -> Result<Output> {
    let settings = Settings { max_chars: Some(1000), now: Some(now), ..Settings::default() };
    crate::call(folder.clone(), &settings, tool, &arguments.to_string())
}

/// The content of each page. Time passes between them.
fn pages(folder: &Folder, sql: &str) -> Vec<String> {
    let first = page(folder, 0, "query", &json!({"sql": sql})).unwrap();
    let mut times = 1..;
    let next = |before: &Output| {
        Some(page(folder, times.next()?, FETCH, &json!({"cursor": before.cursor.as_ref()?})).unwrap())
    };
    let content = |output: Output| {
        assert!(output.text.chars().count() <= 1000);
        output.text.rsplit_once("\n[").unwrap().0.to_owned()
    };
    std::iter::successors(Some(first), next).map(content).collect()
}

fn numbers() -> Folder {
    file((0..600).fold("n\n".to_owned(), |text, n| format!("{text}{n}\n")))
}

#[test]
fn pages_have_the_header_and_each_row_once_even_in_a_random_order() {
    let pages = pages(&numbers(), "SELECT n FROM 't' ORDER BY random()");
    assert!(pages.len() > 3);
    let rows = pages.iter().flat_map(|page| page.strip_prefix("| n |\n| --- |\n").unwrap().lines());
    let mut rows: Vec<u32> = rows.map(|row| row.trim_matches(['|', ' ']).parse().unwrap()).collect();
    assert!(!rows.is_sorted());
    rows.sort_unstable();
    assert!(rows.into_iter().eq(0..600));
}

#[test]
fn a_row_longer_than_a_page_goes_on_in_the_next() {
    let long = "é".repeat(5000);
    assert_eq!(pages(&file(format!("a\n{long}\n")), "SELECT a FROM 't'").concat().matches('é').count(), 5000);
}

#[test]
fn an_endless_answer_has_a_first_page() {
    let sql = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n";
    assert!(page(&file(""), 0, "query", &json!({"sql": sql})).unwrap().text.contains("Showed rows 1-"));
}

#[test]
fn a_change_between_pages_is_noticed() {
    let before = String::from_utf8(numbers().bytes("t").unwrap()).unwrap();
    for after in [format!("{before}600\n"), before.replacen('1', "2", 1)] {
        let cursor = page(&numbers(), 0, "query", &json!({"sql": "SELECT n FROM 't'"})).unwrap().cursor;
        assert_eq!(page(&file(after), 0, FETCH, &json!({"cursor": cursor})).unwrap_err().code, Code::CHANGED);
    }
}
