//! Line breaks that were escaped twice, so that a backslash and an `n` stand where a line should end.

use super::{Change, Slip};

/// Formats in which a bare `\n` is how a line break, or the start of a command, is written.
#[rustfmt::skip]
const WITH_ESCAPES: &[&str] = &[
    "properties", "ics", "vcf", "rtf", "sed", "awk", "puml", "mmd", "dot", "ass", "lang", "log", "map",
];
/// TeX's commands, which also stand in Markdown's formulas.
const COMMANDS: [&[u8]; 6] = [b"nu", b"ne", b"neq", b"not", b"nabla", b"newline"];
/// Text has a line break at least this often, and minified code has a `\n` far less often.
const LONGEST_USUAL_LINE: usize = 400;

pub fn find<'a>(change: &Change<'a>) -> Option<Slip<'a>> {
    if WITH_ESCAPES.contains(&change.ending) {
        return None;
    }
    let is_whole_file = |line: &str| change.new.trim() == line.trim();
    let is_suspect = |line: &&str| {
        let breaks =
            bare_breaks(if is_whole_file(line) && change.ending != "json" { unquoted(line) } else { line });
        let joins_old_lines = || line.split("\\n").any(|part| change.lost.contains_key(part.trim()));
        match breaks {
            0 => false,
            1..=3 if change.new.ends_with(line) && line.ends_with("\\n") => true,
            1 => joins_old_lines(),
            // A regular expression or a translated string can have this many.
            2 | 3 => is_whole_file(line) || joins_old_lines() || line.contains("\\n  "),
            _ => true,
        }
    };
    let suspects = change.added_lines().filter(|line| line.contains("\\n")).filter(is_suspect);
    let line = suspects.clone().next()?;
    // Text with real line breaks around it was not escaped twice, and a file may have such lines already.
    let is_most_of_it = 2 * suspects.count() >= change.added.len();
    let is_usual_here = || change.old.lines().any(|line| line.contains("\\n") && bare_breaks(line) > 0);
    let why = "has \\n where line breaks belong, so it looks escaped twice. Send real line breaks.";
    (is_most_of_it && !is_usual_here()).then(|| Slip { line, why: why.into() })
}

/// How many `\n` stand outside quotes. It is 0 if the line's backslashes look as if they had another use.
fn bare_breaks(line: &str) -> usize {
    let bytes = line.as_bytes();
    let is_letter =
        |at: Option<usize>| at.and_then(|at| bytes.get(at)).is_some_and(u8::is_ascii_alphanumeric);
    let (mut bare, mut quoted, mut foreign) = (0, 0, 0);
    let mut quote = None;
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let before = |distance: usize| at.checked_sub(distance);
        let word = || bytes[at + 1..].split(|next| !next.is_ascii_alphabetic()).next().unwrap_or_default();
        let follows_drive = || bytes[..at].ends_with(b":") && is_letter(before(2)) && !is_letter(before(3));
        match (byte, bytes.get(at + 1)) {
            (b'\\', _) if follows_drive() && word() != b"n" => return 0,
            (b'\\', _) if COMMANDS.contains(&word()) => foreign += 1,
            // Prose that speaks of `\n`.
            (b'\\', Some(b'n')) if bytes[..at].ends_with(b" ") && bytes.get(at + 2) == Some(&b' ') => {}
            (b'\\', Some(b'n')) if quote.is_some() => quoted += 1,
            (b'\\', Some(b'n')) => bare += 1,
            (b'\\', Some(b't' | b'r' | b'u' | b'"' | b'\'' | b'/' | b'\\')) => {}
            (b'\\', _) => foreign += 1,
            _ if quote == Some(byte) => quote = None,
            // An apostrophe, a sign for inches and a code fence open nothing.
            (b'"', Some(b' ')) if bytes[..at].last().is_some_and(u8::is_ascii_digit) => {}
            (b'\'', _) if is_letter(before(1)) && !is_string_prefix(&bytes[..at]) => {}
            (b'"' | b'`', _) if bytes[at..].starts_with(&[byte; 3]) && quote.is_none() => at += 2,
            (b'"' | b'\'' | b'`', _) if quote.is_none() => quote = Some(byte),
            _ => {}
        }
        at += if byte == b'\\' { 2 } else { 1 };
    }
    let is_text = bare > quoted && bare > 2 * foreign && line.len() <= LONGEST_USUAL_LINE * (bare + 1);
    if is_text { bare } else { 0 }
}

/// As in `b'…'` or `rf'…'`.
fn is_string_prefix(before: &[u8]) -> bool {
    let word = before.rsplit(|byte| !byte.is_ascii_alphanumeric()).next().unwrap_or_default();
    word.len() <= 2 && word.iter().all(|letter| b"bfruBFRUE".contains(letter))
}

/// A whole text can come as a JSON string, with the quotes around it.
fn unquoted(line: &str) -> &str {
    let inner = line.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| serde_json::from_str::<String>(line).is_ok()).unwrap_or(line)
}
