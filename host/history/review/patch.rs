//! One file's part of a patch, in git's format. `similar` finds the hunks. It does not write them, since
//! it takes a lone carriage return for a line's end, and git does not.

use std::ops::Range;
use std::time::Duration;

use similar::{DiffOp, DiffTag};

use super::binary;
use super::lines::LineDiff;
use crate::Lines;

const CONTEXT: usize = 3;
const PATIENCE: Duration = Duration::from_secs(2);
const NO_FILE: &str = "/dev/null";

#[derive(PartialEq)]
pub struct Side<'a> {
    pub path: &'a str,
    pub mode: &'static str,
    /// It is `None` if they are not known.
    pub bytes: Option<Vec<u8>>,
}

/// Git knows only these three.
pub fn mode(is_link: bool, permissions: u32) -> &'static str {
    match (is_link, permissions & 0o100 != 0) {
        (true, _) => "120000",
        (false, true) => "100755",
        (false, false) => "100644",
    }
}

/// Also returns the lines that it adds and removes, if the file is text.
pub fn write(old: Option<&Side<'_>>, new: Option<&Side<'_>>) -> (Vec<u8>, Option<Lines>) {
    let mut patch = header(old, new).into_bytes();
    let name = |prefix, side: Option<&Side<'_>>| side.map_or(NO_FILE.into(), |side| quote(prefix, side.path));
    let (old_name, new_name) = (name("a/", old), name("b/", new));
    let (Some(old_bytes), Some(new_bytes)) = (bytes(old), bytes(new)) else {
        // Without an index line, git would pass over this and apply the rest.
        patch.extend(
            format!("index 0000000..0000000\nBinary files {old_name} and {new_name} differ\n").bytes(),
        );
        return (patch, None);
    };
    if old_bytes == new_bytes {
        return (patch, Some(Lines::default()));
    }
    if old_bytes.contains(&0) || new_bytes.contains(&0) {
        patch.extend(binary::patch(old.map(|_| old_bytes), new.map(|_| new_bytes)).bytes());
        return (patch, None);
    }
    // A tab tells other programs where a name with spaces ends.
    let end = |name: &str| if name.contains(' ') { "\t" } else { "" };
    patch.extend(format!("--- {old_name}{}\n+++ {new_name}{}\n", end(&old_name), end(&new_name)).bytes());
    let lines = LineDiff::new(old_bytes, new_bytes, PATIENCE);
    for hunk in similar::group_diff_ops(lines.operations.clone(), CONTEXT) {
        write_hunk(&mut patch, &lines, &hunk);
    }
    (patch, Some(lines.count()))
}

/// A file that is not there is empty.
fn bytes<'a>(side: Option<&'a Side<'_>>) -> Option<&'a [u8]> {
    side.map_or(Some(&[]), |side| side.bytes.as_deref())
}

fn header(old: Option<&Side<'_>>, new: Option<&Side<'_>>) -> String {
    let (Some(first), Some(last)) = (old.or(new), new.or(old)) else { return String::new() };
    let mut header = format!("diff --git {} {}\n", quote("a/", first.path), quote("b/", last.path));
    if old.is_none() {
        header += &format!("new file mode {}\n", last.mode);
    } else if new.is_none() {
        header += &format!("deleted file mode {}\n", first.mode);
    } else if first.mode != last.mode {
        header += &format!("old mode {}\nnew mode {}\n", first.mode, last.mode);
    }
    if first.path != last.path {
        header += &format!("rename from {}\nrename to {}\n", quote("", first.path), quote("", last.path));
    }
    header
}

fn write_hunk(patch: &mut Vec<u8>, lines: &LineDiff<'_>, hunk: &[DiffOp]) {
    let mut body = Vec::new();
    for operation in hunk {
        let (old, new) = (&lines.old[operation.old_range()], &lines.new[operation.new_range()]);
        if operation.tag() == DiffTag::Equal {
            write_lines(&mut body, b' ', old);
        } else {
            write_lines(&mut body, b'-', old);
            write_lines(&mut body, b'+', new);
        }
    }
    let (old, new) = (span(hunk.iter().map(DiffOp::old_range)), span(hunk.iter().map(DiffOp::new_range)));
    patch.extend(format!("@@ -{old} +{new} @@\n").bytes());
    patch.extend(body);
}

/// With lines of context, only the side of an empty file has no line.
fn span(ranges: impl Iterator<Item = Range<usize>>) -> String {
    let whole = ranges.filter(|range| !range.is_empty()).reduce(|first, last| first.start..last.end);
    match whole {
        None => "0,0".into(),
        Some(range) if range.len() == 1 => range.end.to_string(),
        Some(range) => format!("{},{}", range.start + 1, range.len()),
    }
}

fn write_lines(patch: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        patch.push(sign);
        patch.extend(*line);
        if !line.ends_with(b"\n") {
            patch.extend(b"\n\\ No newline at end of file\n");
        }
    }
}

/// Letters of any script stay as they are. Whatever else is not printable ASCII is written in octal.
fn quote(prefix: &str, path: &str) -> String {
    let is_plain = |character: char| {
        character.is_alphanumeric() || (matches!(character, ' '..='~') && !matches!(character, '"' | '\\'))
    };
    if path.chars().all(is_plain) {
        return format!("{prefix}{path}");
    }
    let mut quoted = format!("\"{prefix}");
    for character in path.chars() {
        if is_plain(character) {
            quoted.push(character);
        } else {
            quoted.extend(character.to_string().bytes().map(|byte| format!("\\{byte:03o}")));
        }
    }
    quoted + "\""
}
