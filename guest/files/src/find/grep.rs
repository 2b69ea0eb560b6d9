//! Searching a file or a tree.

use rootbound_kit::{Code, Error, Result};

use super::filter::Filter;
use super::matcher::Matcher;
use super::search::{Ending, Search};
use super::{Flow, Outcome, Position, Reason, Scope, Skipped, walk};
use crate::fs::{File, Kind, Roots, printable};
use crate::text::Codec;

/// How many bytes one call searches before it returns a cursor instead.
const BUDGET: u64 = 256 << 20;
const MAX_CONTEXT: u64 = 100;

pub struct Query<'a> {
    pub path: &'a str,
    pub pattern: &'a str,
    pub glob: Option<&'a str>,
    pub literal: bool,
    pub ignore_case: bool,
    pub context: u64,
    pub include_ignored: bool,
    pub encoding: Option<Codec>,
    pub report: Report,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Report {
    Lines,
    Files,
    Counts,
}

pub enum Hit<'a> {
    Line { path: &'a str, number: u64, text: String, is_match: bool },
    File { path: &'a str, matches: u64 },
}

/// Besides the outcome, a remark on guessed encodings.
pub fn grep(
    roots: &Roots,
    query: &Query<'_>,
    resume: Option<&Position>,
    sink: &mut dyn FnMut(Hit<'_>) -> Flow,
) -> Result<(Outcome, Option<String>)> {
    if query.context > MAX_CONTEXT {
        return Err(Error::invalid(format!("`context` is at most {MAX_CONTEXT}. Use read_file for more.")));
    }
    let start = roots.locate_below_top(query.path)?;
    let filter =
        query.glob.map(|glob| Filter::new(roots, glob, start.as_ref()).map(Filter::for_files)).transpose()?;
    let matcher = Matcher::new(query.pattern, query.literal, query.ignore_case)?;
    let mut search = Search { matcher, query, sink, budget: BUDGET, guessed: None };
    let within =
        |relative: &str| resume.filter(|position| position.0 == relative).and_then(|position| position.1);

    let outcome = match &start {
        Some(place) if Kind::of(&place.stat(true)?) != Kind::Directory => {
            let mut skipped = Skipped::default();
            let next = match search.file(&place.open_file()?, true, within(""), &mut skipped)? {
                Ending::Done => None,
                Ending::Stopped(within) => Some(Position(String::new(), within)),
            };
            Outcome { next, skipped, total: None }
        }
        _ => {
            let mut stopped_within = None;
            let scope = Scope::new(u64::MAX, query.include_ignored);
            let outcome = walk(roots, start.as_ref(), scope, resume, &mut |found, skipped| {
                if filter.as_ref().is_some_and(|filter| filter.rules_out_folder(found)) {
                    return Ok(Flow::Skip);
                }
                let is_taken = found.is_taken(filter.as_ref(), skipped) && found.kind == Kind::File;
                let Some(folder) = found.folder.filter(|_| is_taken) else { return Ok(Flow::Go) };
                let file = File::open_in(folder, found.name, found.path);
                match file.and_then(|file| search.file(&file, false, within(found.relative), skipped)) {
                    Ok(Ending::Done) => {}
                    Ok(Ending::Stopped(within)) => {
                        stopped_within = within;
                        return Ok(Flow::Stop);
                    }
                    Err(error) if error.code == Code::CHANGED => return Err(error),
                    Err(_) => skipped.add(Reason::Unreadable, found.path),
                }
                Ok(Flow::Go)
            })?;
            Outcome { next: outcome.next.map(|Position(path, _)| Position(path, stopped_within)), ..outcome }
        }
    };
    let guess = search.guessed.map(|(path, codec)| {
        format!(
            "Legacy encodings are guessed, such as {} for {}; `encoding` overrides that.",
            codec.name(),
            printable(&path)
        )
    });
    Ok((outcome, guess))
}
