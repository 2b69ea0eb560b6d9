//! A tool's own output written back: line numbers, a cursor, a note or a heading.

use super::{Change, Slip};
use crate::FETCH;

/// Files in which a number and a tab at the start of each line cannot be a column of ids.
#[rustfmt::skip]
const NOT_TABLES: &[&str] = &[
    "py", "pyi", "js", "mjs", "cjs", "jsx", "ts", "tsx", "vue", "svelte", "go", "rs", "java", "kt", "scala", "swift", "c",
    "h", "cc", "cpp", "hpp", "cs", "rb", "php", "pl", "lua", "ex", "exs", "dart", "r", "sh", "ps1", "sql", "html", "htm",
    "css", "scss", "xml", "svg", "json", "jsonl", "yaml", "yml", "toml", "ini", "tf", "md", "mdx", "rst", "tex",
];
/// The ends of the notes that a read can have.
const NOTES: [&str; 2] = ["is a guess; `encoding` overrides it.]", "show as \u{FFFD}.]"];
const SHORTEST_CURSOR: usize = 24;

/// `name` is the file's, in lower case.
pub fn find<'a>(change: &Change<'a>, name: &str) -> Option<Slip<'a>> {
    let slip = |line, why: &str| Slip { line, why: why.into() };
    if let Some(line) = change.added_lines().find(|line| ends_a_page(change, line)) {
        return Some(slip(
            line,
            "ends a result that was cut, so the rest of the file is missing. Change only a part with edit_file, or \
             get every page and leave their last lines out.",
        ));
    }
    let is_note = |line: &str| {
        line.starts_with('[')
            && NOTES.iter().any(|end| line.trim_end().ends_with(end))
            && change.is_last(line)
    };
    let is_heading = |line: &str| {
        let path = line.trim_end().strip_prefix("==> ").and_then(|rest| rest.strip_suffix(" <=="));
        path.is_some_and(|path| path.to_ascii_lowercase().rsplit('/').next() == Some(name))
    };
    let is_frame = |(number, line): &&(usize, &str)| is_note(line) || (*number == 1 && is_heading(line));
    if let Some((_, line)) = change.added.iter().find(is_frame) {
        return Some(slip(
            line,
            "is one that a tool put around the text, and no part of the file. Leave it out.",
        ));
    }
    let line = numbered_line(change)?;
    Some(slip(
        line,
        "starts with a line number, as a read with `line_numbers` shows it. Send the text without the numbers.",
    ))
}

/// A manual may quote such a line, but hardly with a whole cursor or as its last.
fn ends_a_page(change: &Change<'_>, line: &str) -> bool {
    let line = line.trim();
    let cursor = match line.as_bytes() {
        [b'[', .., b']'] if line.starts_with("[... truncated at ") => Some(""),
        [b'[', .., b']'] => line.split_once(&format!("call {FETCH} with cursor ")).map(|(_, cursor)| cursor),
        [b'{', .., b'}'] if line.starts_with("{\"content\":") && change.new.trim() == line => {
            line.rsplit_once("\",\"truncated\":true,\"cursor\":").map(|(_, cursor)| cursor)
        }
        _ => None,
    };
    cursor.is_some_and(|cursor| cursor.len() >= SHORTEST_CURSOR || change.is_last(line))
}

fn numbered_line<'a>(change: &Change<'a>) -> Option<&'a str> {
    let numbered: Vec<_> =
        change.added_lines().filter_map(|line| Some((line, without_number(line)?))).collect();
    let (first, _) = *numbered.first()?;

    // The file has that very text at that very line.
    let old: Vec<_> = change.old.lines().map(str::trim).collect();
    let with_text = numbered.iter().filter(|(_, (_, text))| !text.trim().is_empty());
    let mut echoes = with_text.clone().filter(|(_, (number, text))| {
        number.checked_sub(1).and_then(|index| old.get(index)) == Some(&text.trim())
    });
    if 2 * echoes.clone().count() >= with_text.count().max(1) {
        return echoes.next().map(|(line, _)| *line);
    }

    // Or nearly all that is new counts up, in a file that is no table. No table has rows of only an id.
    let counting =
        numbered.windows(2).filter(|pair| pair[0].1.0.checked_add(1) == Some(pair[1].1.0)).count() + 1;
    let is_prose = !matches!(change.ending, "tsv" | "tab" | "csv")
        && numbered.iter().any(|(_, (_, text))| text.is_empty())
        && numbered.iter().all(|(_, (_, text))| !text.trim_start().contains('\t'));
    let had_numbers = change.old.lines().any(|line| without_number(line).is_some());
    let is_no_table = NOT_TABLES.contains(&change.ending) || is_prose;
    (is_no_table && !had_numbers && counting >= 3 && 5 * counting >= 4 * change.added.len()).then_some(first)
}

/// Other tools pad the number, or have an arrow after it.
fn without_number(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let (digits, rest) = line.split_at(line.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest.strip_prefix(['\t', '→'])?))
}
