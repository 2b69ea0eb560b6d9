//! `write_report` and `read_document` in the real component. `tests/office` checks their files
//! against other programs.

pub mod files;
mod hostile;
mod leaks;
mod pictures;
mod reading;
mod reports;
mod searching;
mod unpacking;

use serde_json::{Value, json};

/// The arguments for a report with one section, whose name by default is `title.docx`.
fn report(markdown: &str, mut others: Value) -> Value {
    others["title"] = "Title".into();
    others["sections"] = json!([{"heading": "Part", "markdown": markdown}]);
    others
}
