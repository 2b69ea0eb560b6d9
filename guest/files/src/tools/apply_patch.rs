use rootbound_kit::{Call, Effect, Page, Record, Result, Tool, arguments};

use super::report::{counted, listed};
use crate::change::Slips;
use crate::fs::{Roots, printable};
use crate::patch::{Patched, PatchedFile, apply_patch};

arguments! {
    struct Arguments<'a> {
        patch: &'a str,
        /// Only check it
        dry_run: bool,
        /// Only after a refusal that names it
        as_is: bool,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "apply_patch",
    description: "Apply a unified or git diff, or a *** Begin Patch envelope, all or none. Use it to add, change, move \
        and delete many files at once. Context must match exactly; line numbers may be off.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { patch, dry_run, as_is } = call.arguments();
    let Patched { files, note } =
        apply_patch(roots, call.settings, patch, dry_run, Slips::of_tool(call.settings, as_is))?;
    if files.is_empty() {
        return Ok(Page::new("No change: the patch leaves every file as it is").with_note(note));
    }
    let verb = if dry_run { "Would patch" } else { "Patched" };
    let added: u64 = files.iter().map(|file| file.added_lines).sum();
    let removed: u64 = files.iter().map(|file| file.removed_lines).sum();
    let summary = format!("{verb} {}, +{added} -{removed}", counted(files.len() as u64, "file", "files"));
    Ok(Page::new(format!("{summary}\n{}", listed(&files, describe))).with_note(note))
}

fn describe(file: &PatchedFile) -> String {
    let source = file.source.as_ref().map_or(String::new(), |source| format!("{} to ", printable(source)));
    let lines = match (file.added_lines, file.removed_lines) {
        (0, 0) => String::new(),
        (added, removed) => format!(" +{added} -{removed}"),
    };
    format!("{} {source}{}{lines}", file.action, printable(&file.path))
}
