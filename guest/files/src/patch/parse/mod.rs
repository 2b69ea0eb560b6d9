//! From a patch's text to its sections.

mod between;
mod body;
mod diff;
mod envelope;
mod names;
mod reader;

use std::collections::HashSet;

use rootbound_kit::{Error, Result};

use self::between::{Between, Position};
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

struct Parser<'a> {
    reader: Reader<'a>,
    patch: Patch<'a>,
    between: Between,
    commit: usize,
    /// The files that this commit has added or changed.
    written: HashSet<String>,
}

pub fn parse(text: &str) -> Result<Patch<'_>> {
    let mut parser = Parser {
        reader: Reader::new(text),
        patch: Patch::default(),
        between: Between::new(),
        commit: 0,
        written: HashSet::new(),
    };
    while let Some(line) = parser.reader.peek() {
        parser.read_from(line)?;
    }
    let Some(last) = parser.patch.sections.last() else {
        return Err(Error::invalid(
            "`patch` names no file to change. Send a unified diff, with `--- a/PATH`, `+++ b/PATH` and `@@` at \
             the start of their lines, or `*** Begin Patch`, `*** Update File: PATH`, hunks and `*** End Patch`.",
        ));
    };
    let ends_within_line =
        !text.ends_with('\n') && text.lines().next_back().is_some_and(|line| line.starts_with(['+', '-']));
    if ends_within_line && last.dialect == Dialect::Printed && last.is_short() {
        return Err(Error::invalid(
            "Nothing was changed. The patch ends within a hunk, so it may have been cut short.",
        ));
    }
    parser.patch.sections.iter_mut().try_for_each(tidy)?;
    Ok(parser.patch)
}

fn tidy(section: &mut Section<'_>) -> Result<()> {
    let added = if let Subject::Stated(Operation::Add(path)) = &section.subject { Some(path) } else { None };
    for hunk in &mut section.hunks {
        let wrong = |predicate| {
            Error::invalid(format!("Nothing was changed. The hunk at line {} {predicate}", hunk.patch_line))
        };
        if hunk.lines.is_empty() {
            return Err(wrong("has none of the lines that it counts."));
        }
        // A new file has no context, so an empty line in its hunk has lost its plus.
        for line in hunk.lines.iter_mut().filter(|line| added.is_some() && line.sign != Sign::Added) {
            if line.sign == Sign::Removed || !line.text.trim().is_empty() {
                return Err(wrong("is a new file's, so each of its lines must start with +."));
            }
            line.sign = Sign::Added;
        }
    }
    Ok(())
}

impl<'a> Parser<'a> {
    /// Reads at least `line`, which comes next.
    fn read_from(&mut self, line: &str) -> Result<()> {
        if envelope::starts(line) {
            self.patch.sections.extend(envelope::read(&mut self.reader, self.commit)?);
            self.between.position = Position::Afterword;
            return Ok(());
        }
        if diff::starts(&self.reader) {
            let section = diff::read(&mut self.reader, self.commit, &mut self.patch.remarks)?;
            self.add(section);
        } else if line.starts_with("@@") {
            let goes_on = matches!(self.between.position, Position::AfterHunk { .. });
            let Some(section) = self.patch.sections.last_mut().filter(|_| goes_on) else {
                let advice = "Put `--- a/PATH` and `+++ b/PATH` above it.";
                return Err(self.reader.error(&format!("starts a hunk, but no file is named. {advice}")));
            };
            section.hunks.extend(diff::hunk(&mut self.reader, section.dialect));
        } else {
            return self.pass_over(line);
        }
        self.between.position =
            Position::AfterHunk { is_short: self.patch.sections.last().is_some_and(Section::is_short) };
        Ok(())
    }

    fn add(&mut self, mut section: Section<'a>) {
        match &section.subject {
            // One commit cannot do both, so these are two diffs, one after the other.
            Subject::Stated(Operation::Move { from, .. }) if self.written.contains(from) => {
                self.begin_commit()
            }
            Subject::Stated(Operation::Add(path) | Operation::Update(path)) => {
                self.written.insert(path.clone());
            }
            _ => {}
        }
        section.commit = self.commit;
        self.patch.sections.push(section);
    }

    fn begin_commit(&mut self) {
        self.commit += 1;
        self.written.clear();
    }

    fn pass_over(&mut self, line: &str) -> Result<()> {
        if let Some(why) = self.between.obstacle(&self.reader) {
            return Err(self.reader.error(why));
        }
        if let Some((folder, name)) = line.strip_prefix("Only in ").and_then(|rest| rest.split_once(": ")) {
            self.patch.remarks.add(Remark::OnlyIn, &format!("{folder}/{name}"));
        }
        if between::ends_commit(&self.reader) {
            self.begin_commit();
        }
        self.between.pass(&self.reader);
        self.reader.next();
        Ok(())
    }
}
