use rootbound_kit::{Call, Effect, Page, Positive, Record, Result, Tool, arguments, remarks};

use super::lines::{DEFAULT_MAX_RESULTS, Lines};
use crate::find::{Scope, list};
use crate::fs::{Kind, Place, Root, Roots, printable};

arguments! {
    struct Arguments<'a> {
        /// Where to look; the root by default
        path: Option<&'a str>,
        /// Levels to show; 1 by default
        depth: Option<Positive>,
        /// Disregard .gitignore and .ignore
        include_ignored: bool,
        /// Lines a page
        max_results: Option<Positive>,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "list_dir",
    description: "List a folder as KIND<TAB>NAME lines, files with their size. Names are relative to path. Use it \
        to see what is there; with depth 2 or 3 it shows a project's layout, without entering .git or ignored folders.",
    params: Arguments::PARAMS,
    effect: Effect::Reads,
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { path, depth, include_ignored, max_results } = call.arguments();
    let path = path.unwrap_or(".");
    let depth = depth.map_or(1, |depth| depth.0);
    let usual_most = if depth == 1 { u64::MAX } else { DEFAULT_MAX_RESULTS };
    let (mut lines, resume) = Lines::new(call, max_results.map_or(usual_most, |most| most.0))?;
    let scope = Scope::new(depth, include_ignored);
    let outcome = list(roots, path, scope, resume.as_ref(), &mut |entry| match entry.kind {
        Kind::File => lines.add(format_args!("file\t{}\t{}b", printable(entry.name), entry.size)),
        kind => lines.add(format_args!("{}\t{}", kind.word(), printable(entry.name))),
    })?;
    if lines.is_empty(&outcome) && outcome.skipped.note().is_none() {
        return Ok(Page::new("(empty directory)"));
    }
    // The first page says this for all of them.
    let bearings = resume.is_none().then(|| roots.locate_below_top(path)).transpose()?;
    Ok(lines.finish(&outcome, bearings.and_then(|folder| where_this_is(roots, call, folder.as_ref()))))
}

fn where_this_is(roots: &Roots, call: &Call<'_>, folder: Option<&Place<'_>>) -> Option<String> {
    let is_read_only = |root: &&Root| !root.is_main() && call.settings.read_only_roots.contains(&root.name);
    let mounts: Vec<_> = folder.map_or_else(|| roots.mounts().collect(), |folder| vec![folder.root]);
    let read_only: Vec<_> =
        mounts.into_iter().filter(is_read_only).map(|mount| format!("{}/", mount.name)).collect();
    remarks([
        folder.map(|folder| format!("Names are relative to {}.", printable(&(folder.shown() + "/")))),
        (!read_only.is_empty()).then(|| format!("Mounted read-only: {}.", read_only.join(", "))),
    ])
}
