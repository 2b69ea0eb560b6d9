use rootbound_kit::{
    Call, Effect, Error, OneOrMore, Output, Page, Positive, Record, Result, Settings, Tool, Toolbox,
    arguments, choices, remarks,
};

use super::Dispatched;
use super::grep_parts::{self, Part, Worked, segment_of};
use super::lines::{DEFAULT_MAX_RESULTS, Lines};
use crate::find::{
    Documents, Flow, Hit, Position, Query, Report, Supply, grep_on, other_reading, tree_search,
};
use crate::fs::{Roots, printable, printable_before_colon};
use crate::text::Codec;

arguments! {
    struct Arguments<'a> {
        /// A regular expression as in ripgrep
        pattern: &'a str,
        /// Where to look; the root by default
        path: Option<&'a str>,
        /// Only these files, such as *.py or *.c,*.h; !GLOB leaves files out
        glob: Option<OneOrMore<'a>>,
        /// The pattern is plain text
        literal: bool,
        ignore_case: bool,
        /// A match may span lines
        multiline: bool,
        /// Lines to show around each match, as PATH-LINE-TEXT
        context: Option<u64>,
        /// Lines (default), paths, or PATH:COUNT
        output: Option<Report>,
        /// Overrides a guess
        encoding: Option<&'a str>,
        /// Disregard .gitignore and .ignore
        include_ignored: bool,
        /// Lines a page; 300 by default
        max_results: Option<Positive>,
        // The layer that can read them lists it.
        #[unlisted]
        documents: bool,
    }
}

choices!(Report { "content" => Lines, "files" => Files, "count" => Counts, });

pub const TOOL: Tool<Roots> = Tool {
    name: "grep",
    description: "Search the text of a file or a tree, giving PATH:LINE:TEXT lines. Use it to find a symbol or a \
        phrase before reading. Skips binaries, .git and ignored files, and says so.",
    params: Arguments::PARAMS,
    effect: Effect::Reads,
    run: |roots, call| run(roots, None, call),
};

/// The same tool, below a layer that reads documents.
const BELOW_A_READER: Toolbox<(Roots, Supply)> = Toolbox(&[Tool {
    name: TOOL.name,
    description: TOOL.description,
    params: TOOL.params,
    effect: TOOL.effect,
    run: |(roots, supply), call| run(roots, Some(supply), call),
}]);

/// Also returns the documents that `supply` lacked. If there are any, the output is void.
pub fn grep_with_documents(
    settings: &Settings,
    name: &str,
    arguments: &str,
    supply: Supply,
) -> Result<(Output, Vec<String>)> {
    let env = (Roots::new(settings), supply);
    let output = BELOW_A_READER.dispatch(&env, settings, name, arguments);
    let output = output.map_err(|error| super::TOOLBOX.for_the_agent(settings, error))?;
    let (_, supply) = env;
    Ok((output, supply.into_needed()))
}

/// Leaves a search in documents to the layer that reads them.
pub fn dispatch(settings: &Settings, name: &str, arguments: &str) -> Result<Dispatched> {
    let searched = BELOW_A_READER.with_call(settings, name, arguments, |tool, call| {
        if call.arguments::<Arguments<'_>>().documents {
            return Ok(Dispatched::Needs("read_document".into()));
        }
        tool.answer(&(Roots::new(settings), Supply::new(Default::default(), 0)), call).map(Dispatched::Done)
    });
    searched.map_err(|error| super::TOOLBOX.for_the_agent(settings, error))
}

/// Does one task of `wit/parts.wit`. Returns `None` for what cannot be done in parts.
pub fn work(roots: &Roots, call: &Call<'_>, task: &str, pieces: u32) -> Result<Option<Worked>> {
    let arguments: Arguments<'_> = call.arguments();
    let query = arguments.query(Documents::Skipped)?;
    let (mut lines, resume) = arguments.lines(call)?;
    if arguments.documents || lines.is_within_a_line() {
        return Ok(None);
    }
    let Some((search, segment)) = tree_search(roots, &query, resume.as_ref())?.zip(segment_of(task)) else {
        return Ok(None);
    };
    let (covered, end, rest) =
        search.part(&segment, pieces as usize, &mut |hit| add(&mut lines, &query, hit))?;
    if lines.is_within_a_line() {
        return Ok(None);
    }
    let (lines, fill) = lines.into_content();
    Ok(Some(Part { call: call.identity(), segment, lines, covered, end }.into_worked(fill, &rest)))
}

fn run(roots: &Roots, supply: Option<&Supply>, call: &Call<'_>) -> Result<Page> {
    let arguments: Arguments<'_> = call.arguments();
    let documents = match (supply, arguments.documents) {
        (Some(supply), true) => Documents::Searched(supply),
        (Some(_), false) => Documents::Skipped,
        (None, false) => Documents::Unavailable,
        (None, true) => {
            return Err(Error::invalid("this component cannot read documents. Leave `documents` out."));
        }
    };
    let query = arguments.query(documents)?;
    let (mut lines, resume) = arguments.lines(call)?;
    let progress = grep_parts::take(call, &query, &mut lines);
    let (outcome, remark) =
        grep_on(roots, &query, resume.as_ref(), progress, &mut |hit| add(&mut lines, &query, hit))?;
    if !lines.is_empty(&outcome) || supply.is_some_and(Supply::is_short) {
        return Ok(lines.finish(&outcome, remark));
    }
    Ok(lines.finish(&outcome, remarks([Some("No matches.".into()), other_reading(roots, &query), remark])))
}

impl<'a> Arguments<'a> {
    fn query(&'a self, documents: Documents<'a>) -> Result<Query<'a>> {
        Ok(Query {
            path: self.path.unwrap_or("."),
            pattern: self.pattern,
            globs: self.glob.as_ref().map_or(&[], |globs| &globs.0),
            literal: self.literal,
            ignore_case: self.ignore_case,
            multiline: self.multiline,
            context: self.context.unwrap_or(0),
            include_ignored: self.include_ignored,
            encoding: Codec::named(self.encoding)?,
            report: self.output.unwrap_or(Report::Lines),
            documents,
        })
    }

    fn lines(&self, call: &Call<'_>) -> Result<(Lines, Option<Position>)> {
        Lines::new(call, self.max_results.map_or(DEFAULT_MAX_RESULTS, |most| most.0))
    }
}

fn add(lines: &mut Lines, query: &Query<'_>, hit: Hit<'_>) -> Flow {
    match hit {
        Hit::Line { path, number, text, is_match } => {
            let separator = if is_match { ':' } else { '-' };
            lines.add(format_args!("{}{separator}{number}{separator}{text}", printable_before_colon(path)))
        }
        Hit::File { path, .. } if query.report == Report::Files => {
            lines.add(format_args!("{}", printable(path)))
        }
        Hit::File { path, matches } => lines.add(format_args!("{}:{matches}", printable_before_colon(path))),
    }
}
