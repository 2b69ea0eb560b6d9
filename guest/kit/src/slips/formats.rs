//! Text under the name of a binary format, which no program would then open.

use super::{Old, Slip};

const AS_BASE64: &str = "For a binary file, send its bytes with `base64`.";

/// Endings, and what to do instead.
#[rustfmt::skip]
const BINARY: &[(&[&str], &str)] = &[
    (&["docx", "docm", "dotx"], "Use edit_document to change a Word document, or write_report to make one. For text, use a name that ends in .md."),
    (&["xlsx", "xlsm"], "Use edit_document to change a workbook's cells, or write_file with a name that ends in .csv, which spreadsheets open."),
    (&["pptx"], "Use edit_document to change a presentation's text, or write_report for a finished document. For text, use a name that ends in .md."),
    (&["doc", "odt"], "Use write_report for a Word document, or a name that ends in .md for text."),
    (&["xlsb", "xls", "ods"], "Use write_file with a name that ends in .csv, which spreadsheets open."),
    (&["pdf", "ppt", "odp", "epub"], "Use write_report for a finished document, or a name that ends in .md for text."),
    (&["png", "jpg", "jpeg", "gif", "webp", "bmp", "ico", "tif", "tiff"], "For a drawing, use a name that ends in .svg. For an image's bytes, set `base64`."),
    (&["zip", "gz", "tgz", "7z", "sqlite", "sqlite3", "parquet", "mp3", "wav", "mp4"], AS_BASE64),
];

pub fn find<'a>(ending: &str, old: Old<'_>, new: &'a str) -> Option<Slip<'a>> {
    let start = new.trim_start_matches('\u{FEFF}').trim_start();
    let is_of_the_format = match ending {
        "pdf" | "ai" => start.starts_with("%PDF-"),
        // Word and Excel open HTML, XML and RTF under their old endings.
        "doc" | "xls" => start.starts_with('<') || start.starts_with("{\\rtf"),
        _ => false,
    };
    if is_of_the_format || start.starts_with("version https://git-lfs") {
        return None;
    }
    let advice = BINARY.iter().find(|(endings, _)| endings.contains(&ending)).map(|(_, advice)| *advice);
    let why = match old {
        Old::Binary(kind) => {
            format!(
                "is plain text, and would destroy the file, which is {kind}. {}",
                advice.unwrap_or(AS_BASE64)
            )
        }
        Old::Text("") if !new.is_empty() => {
            format!("is plain text, which no program opens as a .{ending} file. {}", advice?)
        }
        Old::Text(_) => return None,
    };
    Some(Slip { line: start.lines().next().unwrap_or_default(), why })
}
