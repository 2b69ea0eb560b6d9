use rootbound_kit::{Call, Effect, Page, Record, Result, Tool, arguments};

use super::report::counted;
use crate::change::{Deleted, delete_tree};
use crate::fs::Roots;

arguments! {
    struct Arguments<'a> {
        /// Relative to the root
        path: &'a str,
        /// Only count what would go
        dry_run: bool,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "delete_tree",
    description: "Delete a folder with all in it, or nothing; no link is followed. Use it instead of deleting file by file.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: true },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { path, dry_run } = call.arguments();
    let place = roots.locate(path)?;
    let Deleted { files, folders, bytes, note } = delete_tree(roots, &place, dry_run)?;
    Ok(Page::new(format!(
        "{} {place}: {} in {}, {}",
        if dry_run { "Would delete" } else { "Deleted" },
        counted(files, "file", "files"),
        counted(folders, "folder", "folders"),
        counted(bytes, "byte", "bytes")
    ))
    .with_note(note))
}
