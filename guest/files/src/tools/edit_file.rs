use rootbound_kit::{Call, Effect, Page, Record, Result, Tool, arguments};

use crate::change::{Edit, Edited, Slips, edit_file};
use crate::fs::Roots;
use crate::text::Codec;

arguments! {
    struct Arguments<'a> {
        /// Relative to the root
        path: &'a str,
        edits: Vec<Item<'a>>,
        /// Only show the diff
        dry_run: bool,
        /// Only if the file still has this hash from file_info
        if_hash: Option<&'a str>,
        /// Overrides a guess
        encoding: Option<&'a str>,
        /// Only after a refusal that names it
        as_is: bool,
    }
}

arguments! {
    struct Item<'a> {
        /// Exactly as in the file, and found once
        old_text: &'a str,
        new_text: &'a str,
        /// Replace every match
        replace_all: bool,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "edit_file",
    description: "Replace exact text in a file and get a short diff. Use it for any change to part of a file. Edits \
        apply in order, all or none; encoding and line ends are kept.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { path, edits, dry_run, if_hash, encoding, as_is } = call.arguments();
    let place = roots.locate(path)?;
    let edit = |Item { old_text, new_text, replace_all }| Edit { old_text, new_text, replace_all };
    let edits: Vec<_> = edits.into_iter().map(edit).collect();
    let Edited { diff, note } = edit_file(
        call.settings,
        &place,
        &edits,
        Codec::named(encoding)?,
        dry_run,
        if_hash,
        Slips::of_tool(call.settings, as_is),
    )?;
    let report = match (diff.is_empty(), dry_run) {
        (true, _) => format!("No change: {place} already has that text"),
        (false, true) => format!("Would edit {place}\n{diff}"),
        (false, false) => format!("Edited {place}\n{diff}"),
    };
    Ok(Page::new(report).with_note(note))
}
