//! Searching a file or a tree.

use rootbound_kit::{Code, Error, Result, excerpt, remarks};

use super::filter::Filter;
use super::matcher::Matcher;
use super::search::{Ending, Search};
use super::{Documents, Flow, Globs, Outcome, Position, Reason, Scope, Skipped, near_misses, walk};
use crate::fs::{Kind, Roots, printable};
use crate::text::Codec;

/// How many bytes one call searches before it returns a cursor instead.
const BUDGET: u64 = 256 << 20;
const MAX_CONTEXT: u64 = 100;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub path: &'a str,
    pub pattern: &'a str,
    pub globs: &'a [&'a str],
    pub literal: bool,
    pub ignore_case: bool,
    pub context: u64,
    pub include_ignored: bool,
    pub encoding: Option<Codec>,
    pub report: Report,
    pub documents: Documents<'a>,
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

/// Besides the outcome, a remark on guessed encodings, or on globs that selected no file.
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
    let filter = match query.globs {
        [] => None,
        globs => Some(Filter::new(roots, globs, start.as_ref())?.for_files()),
    };
    let mut has_selected = false;
    let matcher = Matcher::new(query.pattern, query.literal, query.ignore_case)?;
    let mut search = Search { matcher, query, sink, budget: BUDGET, guessed: None, document: None };
    let within =
        |relative: &str| resume.filter(|position| position.0 == relative).and_then(|position| position.1);

    let outcome = match &start {
        Some(place) if Kind::of(&place.stat(true)?) != Kind::Directory => {
            has_selected = true;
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
                if !found.is_taken(filter.as_ref(), skipped) || found.kind != Kind::File {
                    return Ok(Flow::Go);
                }
                has_selected = true;
                let file = found.open_file();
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
    let is_whole_search = resume.is_none() && outcome.next.is_none();
    if has_selected || filter.is_none() || !is_whole_search {
        return Ok((outcome, guess));
    }
    let globs = Globs { path: query.path, patterns: query.globs, include_ignored: query.include_ignored };
    let none =
        format!("The glob {} selected no file, so nothing was searched.", excerpt(&query.globs.join(",")));
    Ok((outcome, remarks([Some(none), near_misses(roots, &globs)])))
}

/// For a search without matches: a sentence on how else its pattern may have been meant.
pub fn other_reading(roots: &Roots, query: &Query<'_>) -> Option<String> {
    if query.literal {
        return None;
    }
    if query.pattern.contains("\\|") {
        return Some("Here \\| is a plain bar: write | between alternatives.".into());
    }
    // Whoever escapes something knows that it is a regular expression.
    if query.pattern.contains('\\') || !query.pattern.contains(['(', '[', '{', '$', '+', '?']) {
        return None;
    }
    let mut first = None;
    let mut take_first = |hit: Hit<'_>| {
        let (Hit::File { path, .. } | Hit::Line { path, .. }) = hit;
        first = Some(printable(path).into_owned());
        Flow::Stop
    };
    grep(roots, &Query { literal: true, report: Report::Files, ..*query }, None, &mut take_first).ok()?;
    first.map(|path| format!("As plain text it is in {path}: set `literal`."))
}
