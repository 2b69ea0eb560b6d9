//! `*** Begin Patch` … `*** End Patch`.

use rootbound_kit::{Error, Result};

use super::reader::Reader;
use super::{body, names};
use crate::patch::hunk::{Hunk, Sign};
use crate::patch::section::{Dialect, Operation, Section, Subject};

const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const ADD: &str = "*** Add File:";
const DELETE: &str = "*** Delete File:";
const UPDATE: &str = "*** Update File:";
const MOVE: &str = "*** Move to:";
const END_OF_FILE: &str = "*** End of File";

pub fn starts(line: &str) -> bool {
    [BEGIN, ADD, DELETE, UPDATE].iter().any(|marker| line.trim_start().starts_with(marker))
}

/// Reads up to the end of the envelope.
pub fn read<'a>(reader: &mut Reader<'a>, commit: usize) -> Result<Vec<Section<'a>>> {
    let has_begun = take_marker(reader, BEGIN).is_some();
    let mut sections = Vec::new();
    while take_marker(reader, END).is_none() {
        match reader.peek().map(str::trim) {
            Some("") => drop(reader.next()),
            // It is likely that the model ran out of room.
            None | Some("```") if has_begun => {
                return Err(Error::invalid(format!(
                    "Nothing was changed. The patch has no {END} line, so it may have been cut short."
                )));
            }
            None | Some("```") => break,
            Some(_) => {
                let (operation, hunks) = file(reader)?;
                sections.push(Section {
                    subject: Subject::Stated(operation),
                    hunks,
                    dialect: Dialect::Envelope,
                    commit,
                });
            }
        }
    }
    Ok(sections)
}

fn file<'a>(reader: &mut Reader<'a>) -> Result<(Operation, Vec<Hunk<'a>>)> {
    let start = reader.clone();
    if let Some(path) = take_marker(reader, DELETE) {
        let hunks = hunks(reader, path);
        return Ok((Operation::Delete { path: path.into(), is_checked: !hunks.is_empty() }, hunks));
    }
    if let Some(path) = take_marker(reader, ADD) {
        return Ok((Operation::Add(path.into()), hunks(reader, path)));
    }
    let Some(path) = take_marker(reader, UPDATE) else {
        return Err(reader.error(&format!(
            "is no part of a patch. Start each line of a hunk with a space, - or +, and each file with \
             \"{ADD}\", \"{UPDATE}\" or \"{DELETE}\"."
        )));
    };
    if let Some(to) = take_marker(reader, MOVE) {
        return Ok((Operation::Move { from: path.into(), to: to.into() }, hunks(reader, to)));
    }
    let hunks = hunks(reader, path);
    if hunks.is_empty() && reader.peek().is_none_or(|line| line.trim_start().starts_with("***")) {
        return Err(start.error("has no hunk after it."));
    }
    Ok((Operation::Update(path.into()), hunks))
}

fn hunks<'a>(reader: &mut Reader<'a>, path: &str) -> Vec<Hunk<'a>> {
    pass_diff_names(reader, path);
    let mut hunks = Vec::new();
    loop {
        let mut hunk = Hunk { patch_line: reader.number, ..Hunk::default() };
        while let Some(line) = reader.after("@@") {
            match body::header(line) {
                (None, anchor) => hunk.anchors.extend(anchor),
                (numbers, heading) => (hunk.numbers, hunk.heading) = (numbers, heading),
            }
        }
        body::read(reader, &mut hunk, |reader, _| is_last_marker(reader));
        hunk.is_at_end |= take_marker(reader, END_OF_FILE).is_some();
        // Each added line is a whole line.
        if hunk.count(Sign::Added) > 0 {
            hunk.ends_last_line.get_or_insert(true);
        }
        if reader.number == hunk.patch_line {
            return hunks;
        }
        if !hunk.lines.is_empty() {
            hunks.push(hunk);
        }
    }
}

/// Models mix the two kinds of patch, and name the file once more as a diff does.
fn pass_diff_names(reader: &mut Reader<'_>, path: &str) {
    let mut ahead = reader.clone();
    ahead.after("--- ");
    if ahead.after("+++ ").and_then(names::side).is_some_and(|side| names::is_prefixed(&side.name, path)) {
        *reader = ahead;
    }
}

/// In a hunk, a marker with a space before it is a line of context, unless the patch ends there.
fn is_last_marker(reader: &Reader<'_>) -> bool {
    let mut ahead = reader.clone();
    take_marker(&mut ahead, END).is_some()
        && ahead
            .find(|line| !line.trim().is_empty())
            .is_none_or(|line| !line.starts_with([' ', '+', '-', '@', '*']))
}

/// Takes the next line if it has `marker`, and returns the rest of it.
fn take_marker<'a>(reader: &mut Reader<'a>, marker: &str) -> Option<&'a str> {
    let rest = reader.peek()?.trim().strip_prefix(marker)?;
    reader.next();
    Some(rest.trim_start())
}
