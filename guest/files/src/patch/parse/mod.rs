//! From a patch's text to its sections. What models write around a patch is passed over, but never a
//! line that looks like a change.

mod body;
mod diff;
mod envelope;
mod names;
mod reader;

use rootbound_kit::{Error, Result};

pub use self::names::after_prefix;
use self::reader::Reader;
use super::hunk::Sign;
use super::remarks::{Remark, Remarks};
use super::section::{Dialect, Operation, Section, Subject};

#[derive(Default)]
pub struct Patch<'a> {
    pub sections: Vec<Section<'a>>,
    pub remarks: Remarks,
}

/// What the lines that belong to no file are taken to be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Between {
    /// Anything: they come before a patch, as a commit message does.
    Preface,
    /// A hunk has just ended, so a line with a sign may be a part of it.
    AfterHunk,
    /// A code fence has been closed, and no other line has come since.
    AfterFence,
    /// Words about the patch, which may have a list.
    Afterword,
}

struct Parser<'a> {
    reader: Reader<'a>,
    patch: Patch<'a>,
    between: Between,
    is_in_fence: bool,
    commit: usize,
}

pub fn parse(text: &str) -> Result<Patch<'_>> {
    let mut parser = Parser {
        reader: Reader::new(text),
        patch: Patch::default(),
        between: Between::Preface,
        is_in_fence: false,
        commit: 0,
    };
    while let Some(line) = parser.reader.peek() {
        parser.read_from(line)?;
    }
    if parser.patch.sections.is_empty() {
        return Err(Error::invalid(
            "`patch` names no file to change. Send a unified diff, with `--- a/PATH`, `+++ b/PATH` and `@@` at \
             the start of their lines, or `*** Begin Patch`, `*** Update File: PATH`, hunks and `*** End Patch`.",
        ));
    }
    parser.patch.sections.iter_mut().for_each(restore_blank_lines);
    Ok(parser.patch)
}

/// A new file has no context, so an empty line in its hunk has lost its plus.
fn restore_blank_lines(section: &mut Section<'_>) {
    if matches!(section.subject, Subject::Stated(Operation::Add(_))) {
        let lines = section.hunks.iter_mut().flat_map(|hunk| &mut hunk.lines);
        for line in lines.filter(|line| line.sign == Sign::Context && line.text.trim().is_empty()) {
            line.sign = Sign::Added;
        }
    }
}

impl Parser<'_> {
    /// Reads at least `line`, which comes next.
    fn read_from(&mut self, line: &str) -> Result<()> {
        if envelope::starts(line) {
            self.patch.sections.extend(envelope::read(&mut self.reader, self.commit)?);
            self.between = Between::Afterword;
        } else if diff::starts(&self.reader) {
            self.patch.sections.push(diff::read(&mut self.reader, self.commit, &mut self.patch.remarks)?);
            self.between = Between::AfterHunk;
        } else if line.starts_with("@@") {
            let last = self.patch.sections.last_mut();
            let Some(section) =
                last.filter(|last| last.dialect != Dialect::Envelope && self.between != Between::Preface)
            else {
                return Err(self.reader.error(
                    "starts a hunk, but no file is named. Put `--- a/PATH` and `+++ b/PATH` above it.",
                ));
            };
            section.hunks.extend(diff::hunk(&mut self.reader, section.dialect));
            self.between = Between::AfterHunk;
        } else {
            self.pass_over(line)?;
            self.reader.next();
        }
        Ok(())
    }

    fn pass_over(&mut self, line: &str) -> Result<()> {
        if let Some(why) = self.obstacle(line) {
            return Err(self.reader.error(why));
        }
        if let Some((folder, name)) = line.strip_prefix("Only in ").and_then(|rest| rest.split_once(": ")) {
            self.patch.remarks.add(Remark::OnlyIn, &format!("{folder}/{name}"));
        }
        if starts_commit(line) || diff::is_signature(&self.reader) {
            self.commit += 1;
            self.between = Between::Preface;
        } else if line.starts_with("```") || line.starts_with("~~~") {
            if self.is_in_fence && self.between == Between::AfterHunk {
                self.between = Between::AfterFence;
            }
            self.is_in_fence = !self.is_in_fence;
        } else if self.between == Between::AfterFence {
            self.between = Between::Afterword;
        }
        Ok(())
    }

    /// Why a line that belongs to no file cannot be passed over. It completes a sentence about the line.
    fn obstacle(&self, line: &str) -> Option<&'static str> {
        let is_about_files = line.trim_end().ends_with(" differ") || line.contains(" while file ");
        let looks_like_change = match self.between {
            Between::Preface => false,
            Between::AfterHunk | Between::AfterFence => line.starts_with(['+', '-']),
            Between::Afterword => line.starts_with(['+', '-']) && !line.starts_with("- ") && line != "---",
        };
        if line.starts_with("Binary files ") && is_about_files {
            Some(diff::BINARY)
        } else if ["File ", "Files ", "Symbolic links "].iter().any(|start| line.starts_with(start))
            && is_about_files
        {
            Some("names a difference that the patch does not hold. Leave it out.")
        } else if line.starts_with("diff --cc ") || line.starts_with("diff --combined ") {
            Some("starts a merge's combined diff, which cannot be applied. Compare with one parent.")
        } else if line.starts_with("Submodule ") && line.contains("..") {
            Some("changes a submodule, which a patch cannot. Leave it out.")
        } else if looks_like_change && !diff::is_signature(&self.reader) {
            Some("is in no hunk. Start every line of a hunk with a space, - or +.")
        } else {
            None
        }
    }
}

/// The first line of a commit, as `git log` and `git format-patch` print it.
fn starts_commit(line: &str) -> bool {
    let id = line.strip_prefix("commit ").or_else(|| line.strip_prefix("From ")).unwrap_or_default();
    id.bytes().take_while(u8::is_ascii_hexdigit).count() >= 7
}
