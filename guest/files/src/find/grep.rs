//! Searching a file or a tree.

use rootbound_kit::{Error, Result, excerpt, remarks};

use super::covered::{BUDGET, Covered};
use super::search::{Ending, Search};
use super::segment::{End, TreeSearch};
use super::{Flow, Globs, Hit, Outcome, Position, Query, Report, near_misses};
use crate::fs::{Kind, Place, Roots, printable};

const MAX_CONTEXT: u64 = 100;

/// How far the search for a page has come.
#[derive(Default)]
pub struct Progress {
    pub covered: Covered,
    /// There is none before it has begun.
    pub end: Option<End>,
}

impl Query<'_> {
    fn start<'r>(&self, roots: &'r Roots) -> Result<Start<'r>> {
        if self.context > MAX_CONTEXT {
            return Err(Error::invalid(format!(
                "`context` is at most {MAX_CONTEXT}. Use read_file for more."
            )));
        }
        Ok(match roots.locate_below_top(self.path)? {
            Some(place) if Kind::of(&place.stat()?) != Kind::Directory => Start::File(place),
            folder => Start::Tree(folder),
        })
    }
}

enum Start<'a> {
    File(Place<'a>),
    /// Without a folder, it is the root and the mounts.
    Tree(Option<Place<'a>>),
}

/// Returns `None` if the query is about a single file.
pub fn tree_search<'a>(
    roots: &'a Roots,
    query: &'a Query<'a>,
    resume: Option<&'a Position>,
) -> Result<Option<TreeSearch<'a>>> {
    let Start::Tree(start) = query.start(roots)? else { return Ok(None) };
    Ok(Some(TreeSearch { roots, query, start, resume }))
}

/// Besides the outcome, a remark on guessed encodings, or on globs that selected no file.
pub fn grep(
    roots: &Roots,
    query: &Query<'_>,
    resume: Option<&Position>,
    sink: &mut dyn FnMut(Hit<'_>) -> Flow,
) -> Result<(Outcome, Option<String>)> {
    grep_on(roots, query, resume, Progress::default(), sink)
}

/// Like [`grep`], for a page that parts have begun.
pub fn grep_on(
    roots: &Roots,
    query: &Query<'_>,
    resume: Option<&Position>,
    progress: Progress,
    sink: &mut dyn FnMut(Hit<'_>) -> Flow,
) -> Result<(Outcome, Option<String>)> {
    let Progress { mut covered, end } = progress;
    let mut search_from = |from: Option<String>| match query.start(roots)? {
        Start::File(place) => search_file(roots, query, &place, resume, &mut covered, sink),
        Start::Tree(start) => {
            TreeSearch { roots, query, start, resume }.rest_of_page(from, &mut covered, sink)
        }
    };
    let end = match end {
        None => search_from(None)?,
        Some(End::Before(path)) => search_from(Some(path))?,
        Some(end) => end,
    };
    let next = if let End::Page(next) = end { Some(next) } else { None };
    let is_whole_search = resume.is_none() && next.is_none();
    let outcome = Outcome { next, skipped: covered.skipped, total: None };

    if covered.has_selected_a_file || query.globs.is_empty() || !is_whole_search {
        let guess = covered.guessed.map(|(path, encoding)| {
            let path = printable(&path);
            format!("Legacy encodings are guessed, such as {encoding} for {path}; `encoding` overrides that.")
        });
        return Ok((outcome, guess));
    }
    let globs = Globs { path: query.path, patterns: query.globs, include_ignored: query.include_ignored };
    let none =
        format!("The glob {} selected no file, so nothing was searched.", excerpt(&query.globs.join(",")));
    Ok((outcome, remarks([Some(none), near_misses(roots, &globs)])))
}

fn search_file(
    roots: &Roots,
    query: &Query<'_>,
    place: &Place<'_>,
    resume: Option<&Position>,
    covered: &mut Covered,
    sink: &mut dyn FnMut(Hit<'_>) -> Flow,
) -> Result<End> {
    // A glob selects nothing here, but a wrong one is still reported.
    query.filter(roots, Some(place))?;
    let mut search = Search::new(query, BUDGET, sink)?;
    let within = resume.filter(|position| position.0.is_empty()).and_then(|position| position.1);
    let ending = search.file(&place.open_file()?, true, within, &mut covered.skipped)?;
    covered.has_selected_a_file = true;
    covered.guessed = search.guessed;
    Ok(match ending {
        Ending::Done => End::Tree,
        Ending::Stopped(within) => End::Page(Position(String::new(), within)),
    })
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
