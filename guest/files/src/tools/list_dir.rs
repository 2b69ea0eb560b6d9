use rootbound_kit::{Call, Effect, Page, Param, Result, Tool, Type};

use super::lines::{DEFAULT_MAX_RESULTS, Lines};
use super::{FOLDER, INCLUDE_IGNORED};
use crate::find::{Scope, list};
use crate::fs::{Kind, Roots, printable};

pub const TOOL: Tool<Roots> = Tool {
    name: "list_dir",
    description: "List a folder as KIND<TAB>NAME lines, files with their size. Use it to see what is there; with \
        depth 2 or 3 it shows a project's layout, without entering .git or ignored folders.",
    params: &[
        FOLDER,
        Param::optional("depth", Type::Count(1), "Levels to show; 1 by default"),
        INCLUDE_IGNORED,
    ],
    effect: Effect::Reads,
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let depth = call.arguments.count("depth").unwrap_or(1);
    let scope = Scope::new(depth, call.arguments.flag("include_ignored"));
    let (mut lines, resume) = Lines::new(call, if depth == 1 { u64::MAX } else { DEFAULT_MAX_RESULTS })?;
    let path = call.arguments.optional_text("path").unwrap_or(".");
    let outcome = list(roots, path, scope, resume.as_ref(), &mut |entry| match entry.kind {
        Kind::File => lines.add(format_args!("file\t{}\t{}b", printable(entry.name), entry.size)),
        kind => lines.add(format_args!("{}\t{}", kind.word(), printable(entry.name))),
    })?;
    if lines.is_empty(&outcome) && outcome.skipped.note().is_none() {
        return Ok(Page::new("(empty directory)"));
    }
    Ok(lines.finish(&outcome, None))
}
