//! Searching one file, a chunk of whole lines at a time.

use std::collections::VecDeque;
use std::rc::Rc;

use rootbound_kit::Result;
use serde::{Deserialize, Serialize};

use super::documents::could_be_document;
use super::matcher::Matcher;
use super::{DocumentText, Documents, Flow, Hit, Query, Reason, Report, Skipped};
use crate::fs::{Contents, File, Stamp};
use crate::memo::Memo;
use crate::read::lines;
use crate::text::{Codec, Format, HEAD, Text, window};

const CHUNK: usize = 2 * HEAD;
pub const MAX_LINE: usize = 8 << 20;
/// A file is one chunk if a match may span lines.
const MAX_WHOLE: u64 = 16 << 20;

thread_local! {
    /// By pattern, `literal`, `ignore_case` and `multiline`.
    static MATCHERS: Memo<(String, [bool; 3]), Matcher, 1> = const { Memo::new() };
}

/// Where to search again from, and the first line that has not been reported.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Resume(Stamp, Anchor, u64);

/// The start of a chunk: its offset, its first line's number, and the matches before it.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Anchor(u64, u64, u64);

pub struct Search<'a> {
    matcher: Rc<Matcher>,
    query: &'a Query<'a>,
    sink: &'a mut dyn FnMut(Hit<'_>) -> Flow,
    /// Bytes left to search before this call returns a cursor.
    pub budget: u64,
    /// A file in which a guessed encoding may have mattered, and that encoding.
    pub guessed: Option<(String, String)>,
    /// The document that is being searched.
    document: Option<&'a DocumentText>,
}

pub enum Ending {
    Done,
    /// The next page starts with this file, or within it.
    Stopped(Option<Resume>),
}

/// The state of the search in one file.
#[derive(Default)]
struct Pass {
    line: u64,
    matches: u64,
    unreported: u64,
    /// Lines that a coming match would show, each with the chunk that it is in.
    before: VecDeque<(Anchor, u64, String)>,
    /// How many lines the last match still shows, and the chunk that it is in.
    after: Option<(usize, Anchor)>,
}

impl<'a> Search<'a> {
    pub fn new(query: &'a Query<'a>, budget: u64, sink: &'a mut dyn FnMut(Hit<'_>) -> Flow) -> Result<Self> {
        let Query { pattern, literal, ignore_case, multiline, .. } = *query;
        let make = || Matcher::new(pattern, literal, ignore_case, multiline);
        let matcher = MATCHERS
            .with(|memo| memo.get_or_make((pattern.into(), [literal, ignore_case, multiline]), make))?;
        Ok(Self { matcher, query, sink, budget, guessed: None, document: None })
    }

    /// `is_named` says whether the caller asked for this very file, and not for a folder that holds it.
    pub fn file(
        &mut self,
        file: &File,
        is_named: bool,
        resume: Option<Resume>,
        skipped: &mut Skipped,
    ) -> Result<Ending> {
        if self.budget == 0 {
            return Ok(Ending::Stopped(resume));
        }
        let head = file.read(0, CHUNK)?;
        let sniffed = Format::sniff(&head);
        if let Some(ending) = self.as_document(file, &sniffed, resume, skipped)? {
            return Ok(ending);
        }
        let is_document = matches!(sniffed, Format::Binary(binary) if binary.is_document());
        // In a tree, a named encoding is for the files whose own would be a guess.
        let is_doubtful = matches!(sniffed, Format::Text(text) if text.guessed || !text.settled);
        let named = self.query.encoding.filter(|_| is_named || is_doubtful);
        let Format::Text(mut text) = named.map_or(sniffed, |codec| Format::sniff_or(Some(codec), &head))
        else {
            let is_searchable = is_document && matches!(self.query.documents, Documents::Skipped);
            skipped.add(if is_searchable { Reason::Document } else { Reason::Binary }, &file.shown);
            return Ok(Ending::Done);
        };
        let whole_size = self.query.multiline.then(|| file.stat()).transpose()?.map(|stat| stat.size);
        if whole_size.is_some_and(|size| size > MAX_WHOLE) {
            skipped.add(Reason::TooLarge, &file.shown);
            return Ok(Ending::Done);
        }
        let (Anchor(mut offset, line, matches), unreported) = match resume {
            Some(Resume(stamp, anchor, unreported)) => {
                file.require_continuation(stamp).map(|()| (anchor, unreported))?
            }
            None => (Anchor(text.start, 1, 0), 1),
        };
        // A cursor can hold anything, and counting on from it must not overflow.
        let mut pass =
            Pass { line: line.min(1 << 62), matches: matches.min(1 << 62), unreported, ..Pass::default() };
        let mut head = (offset == 0).then_some(head);
        let stop =
            |anchor, pass: &Pass| Ok(Ending::Stopped(Some(Resume(file.stamp()?, anchor, pass.unreported))));

        let (mut is_last, first_offset) = (false, offset);
        let mut anchor = Anchor(offset, pass.line, pass.matches);
        while !is_last && (self.query.report != Report::Files || pass.matches == 0) {
            anchor = Anchor(offset, pass.line, pass.matches);
            let context_from =
                pass.after.map(|(_, anchor)| anchor).or(pass.before.front().map(|line| line.0));
            let again_from = context_from.unwrap_or(anchor);
            if self.budget == 0 && again_from.0 > first_offset {
                return stop(again_from, &pass);
            }
            let read = match whole_size {
                Some(size) => Some((file.read(offset, size as usize)?, true)),
                None => whole_lines(file, &text, offset, head.take())?,
            };
            let Some((chunk, ends_file)) = read else {
                skipped.add(Reason::LongLine, &format!("{}:{}", file.shown, pass.line));
                let next_line = pass.line + 1;
                lines::advance(file, &text, (&mut offset, &mut pass.line), (u64::MAX, next_line))?;
                self.budget = self.budget.saturating_sub(offset - anchor.0);
                (pass.before, pass.after) = Default::default();
                continue;
            };
            text.settle(file, offset, &chunk)?;
            let decoded = (text.codec != Codec::UTF_8).then(|| text.codec.decode(&chunk).0);
            let lines = decoded.as_deref().map_or(&*chunk, str::as_bytes);
            let stopped = self.chunk(&file.shown, lines, ends_file, anchor, &mut pass).err();
            // A wrong guess can also be why nothing matched.
            if text.guessed && self.guessed.is_none() && (pass.matches > 0 || !self.query.pattern.is_ascii())
            {
                self.guessed = Some((file.shown.clone(), text.codec.name().into()));
            }
            if let Some(anchor) = stopped {
                return stop(anchor, &pass);
            }
            self.budget = self.budget.saturating_sub(chunk.len() as u64);
            (offset, is_last) = (offset + chunk.len() as u64, ends_file);
        }

        if self.summarise(&file.shown, &pass) == Flow::Stop {
            return stop(anchor, &pass);
        }
        Ok(Ending::Done)
    }

    /// There is no ending if `file` is to be searched as any other.
    fn as_document(
        &mut self,
        file: &File,
        format: &Format,
        resume: Option<Resume>,
        skipped: &mut Skipped,
    ) -> Result<Option<Ending>> {
        let Documents::Searched(supply) = self.query.documents else { return Ok(None) };
        if !could_be_document(format, &file.shown) {
            return Ok(None);
        }
        let Some(document) = supply.get(&file.shown) else {
            return Ok(Some(if supply.ask_for(&file.shown) {
                Ending::Done
            } else {
                Ending::Stopped(resume)
            }));
        };
        let Some(text) = &document.text else { return Ok(None) };
        let ending = self.document(file, text, resume)?;
        if let (Ending::Done, Some(gap)) = (&ending, &document.gap) {
            skipped.add(Reason::Gap, &format!("{}: {gap}", file.shown));
        }
        Ok(Some(ending))
    }

    /// A document's text is one chunk.
    fn document(&mut self, file: &File, text: &'a DocumentText, resume: Option<Resume>) -> Result<Ending> {
        let mut pass = Pass { line: 1, ..Pass::default() };
        if let Some(Resume(stamp, _, unreported)) = resume {
            file.require_unchanged(stamp)?;
            pass.unreported = unreported;
        }
        let start = Anchor(0, 1, 0);
        self.document = Some(text);
        let searched = self.chunk(&file.shown, text.lines.as_bytes(), true, start, &mut pass);
        self.document = None;
        if searched.is_err() || self.summarise(&file.shown, &pass) == Flow::Stop {
            return Ok(Ending::Stopped(Some(Resume(file.stamp()?, start, pass.unreported))));
        }
        Ok(Ending::Done)
    }

    /// Reports a file that has matches, unless its lines have been reported.
    fn summarise(&mut self, path: &str, pass: &Pass) -> Flow {
        if self.query.report == Report::Lines || pass.matches == 0 {
            return Flow::Go;
        }
        (self.sink)(Hit::File { path, matches: pass.matches })
    }

    fn context(&self) -> usize {
        self.query.context as usize
    }

    /// If the sink stops, the error is where to search again from.
    fn chunk(
        &mut self,
        path: &str,
        lines: &[u8],
        ends_file: bool,
        anchor: Anchor,
        pass: &mut Pass,
    ) -> std::result::Result<(), Anchor> {
        let matcher = self.matcher.clone();
        let lines = &*matcher.unify(lines).bytes;
        if matcher.spans_lines() && self.query.report == Report::Counts {
            pass.matches += matcher.matches(lines).count() as u64;
            return Ok(());
        }
        let mut from = 0;
        for found in matcher.matching_lines(lines) {
            pass.matches += 1;
            match self.query.report {
                Report::Files => return Ok(()),
                Report::Counts => {}
                Report::Lines => {
                    self.pass_over(path, &lines[from..found.line.start], anchor, pass)?;
                    while let Some((anchor, number, text)) = pass.before.pop_front() {
                        self.line(path, (anchor, number), false, || text, pass)?;
                    }
                    self.line(
                        path,
                        (anchor, pass.line),
                        true,
                        || window(&lines[found.line.clone()], found.focus),
                        pass,
                    )?;
                    pass.line += 1;
                    pass.after = (self.context() > 0).then_some((self.context(), anchor));
                }
            }
            from = found.line.end;
        }
        match self.query.report {
            // Most files are one chunk without a match, and their lines need not be counted.
            _ if ends_file && pass.after.is_none() => {}
            Report::Lines => self.pass_over(path, &lines[from..], anchor, pass)?,
            Report::Files | Report::Counts => pass.line += Codec::UTF_8.count_line_ends(lines),
        }
        Ok(())
    }

    /// Counts lines that do not match, and takes the context from them.
    fn pass_over(
        &mut self,
        path: &str,
        mut lines: &[u8],
        anchor: Anchor,
        pass: &mut Pass,
    ) -> std::result::Result<(), Anchor> {
        while let Some((left, match_anchor)) = pass.after.filter(|_| !lines.is_empty()) {
            let (line, rest) =
                lines.split_at(memchr::memchr(b'\n', lines).map_or(lines.len(), |end| end + 1));
            self.line(path, (match_anchor, pass.line), false, || window(line, 0), pass)?;
            (lines, pass.line) = (rest, pass.line + 1);
            pass.after = (left > 1).then_some((left - 1, match_anchor));
        }
        pass.line += Codec::UTF_8.count_line_ends(lines);
        if lines.ends_with(b"\n") {
            let last: Vec<_> =
                lines.split_inclusive(|byte| *byte == b'\n').rev().take(self.context()).collect();
            let numbered = (pass.line - last.len() as u64..).zip(last.iter().rev());
            pass.before.extend(numbered.map(|(number, line)| (anchor, number, window(line, 0))));
            pass.before.drain(..pass.before.len().saturating_sub(self.context()));
        }
        Ok(())
    }

    fn line(
        &mut self,
        path: &str,
        (anchor, number): (Anchor, u64),
        is_match: bool,
        text: impl FnOnce() -> String,
        pass: &mut Pass,
    ) -> std::result::Result<(), Anchor> {
        if number >= pass.unreported {
            pass.unreported = number;
            let text = match self.document {
                Some(document) => document.with_place(number, &text()),
                None => text(),
            };
            if (self.sink)(Hit::Line { path, number, text, is_match }) == Flow::Stop {
                return Err(anchor);
            }
            pass.unreported += 1;
        }
        Ok(())
    }
}

/// The whole lines at `offset`, and whether they end the file. `None` if the first is too long.
fn whole_lines(
    file: &File,
    text: &Text,
    offset: u64,
    mut read: Option<Vec<u8>>,
) -> Result<Option<(Vec<u8>, bool)>> {
    for size in [CHUNK, 8 * CHUNK, MAX_LINE + 2] {
        let mut chunk = read.take().map_or_else(|| file.read(offset, size), Ok)?;
        if chunk.len() < size {
            return Ok(Some((chunk, true)));
        }
        let last_end = text.codec.line_ends(&chunk).next_back();
        if let Some(end) = last_end {
            chunk.truncate(end);
            return Ok(Some((chunk, false)));
        }
    }
    Ok(None)
}
