use rootbound_kit::{Call, Effect, Page, Param, Result, Tool, Type};

use super::lines::{DEFAULT_MAX_RESULTS, Lines};
use super::{ENCODING, FOLDER, INCLUDE_IGNORED, MAX_RESULTS, encoding, remarks};
use crate::find::{Hit, Query, Report, grep};
use crate::fs::{Roots, printable, printable_before_colon};

pub const TOOL: Tool<Roots> = Tool {
    name: "grep",
    description: "Search the text of a file or a tree, giving PATH:LINE:TEXT lines. Use it to find a symbol or a \
        phrase before reading. Skips binaries, .git and ignored files, and says so.",
    params: &[
        Param::required("pattern", Type::Text, "A regular expression as in ripgrep, within one line"),
        FOLDER,
        Param::optional("glob", Type::Text, "Only these files, such as *.py; !GLOB leaves files out"),
        Param::optional("literal", Type::Flag, "The pattern is plain text"),
        Param::optional("ignore_case", Type::Flag, ""),
        Param::optional("context", Type::Count(0), "Lines to show around each match, as PATH-LINE-TEXT"),
        Param::optional(
            "output",
            Type::Choice(&["content", "files", "count"]),
            "Lines (default), paths, or PATH:COUNT",
        ),
        ENCODING,
        INCLUDE_IGNORED,
        MAX_RESULTS,
    ],
    effect: Effect::Reads,
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let arguments = call.arguments;
    let query = Query {
        path: arguments.optional_text("path").unwrap_or("."),
        pattern: arguments.text("pattern"),
        glob: arguments.optional_text("glob"),
        literal: arguments.flag("literal"),
        ignore_case: arguments.flag("ignore_case"),
        context: arguments.count("context").unwrap_or(0),
        include_ignored: arguments.flag("include_ignored"),
        encoding: encoding(call)?,
        report: match arguments.text("output") {
            "files" => Report::Files,
            "count" => Report::Counts,
            _ => Report::Lines,
        },
    };
    let (mut lines, resume) = Lines::new(call, DEFAULT_MAX_RESULTS)?;
    let (outcome, guess) = grep(roots, &query, resume.as_ref(), &mut |hit| match hit {
        Hit::Line { path, number, text, is_match } => {
            let separator = if is_match { ':' } else { '-' };
            lines.add(format_args!("{}{separator}{number}{separator}{text}", printable_before_colon(path)))
        }
        Hit::File { path, .. } if query.report == Report::Files => {
            lines.add(format_args!("{}", printable(path)))
        }
        Hit::File { path, matches } => lines.add(format_args!("{}:{matches}", printable_before_colon(path))),
    })?;
    let remark = remarks([lines.is_empty(&outcome).then(|| "No matches.".into()), guess]);
    Ok(lines.finish(&outcome, remark))
}
