use rootbound_kit::{Call, Effect, Page, Result, Tool};

use super::PATH;
use crate::change::delete_file;
use crate::fs::Roots;

pub const TOOL: Tool<Roots> = Tool {
    name: "delete_file",
    description: "Delete one file for good, or a link but not its target. Use remove_dir for a folder.",
    params: &[PATH],
    effect: Effect::Writes { destructive: true, idempotent: true },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let place = roots.locate(call.arguments.text("path"))?;
    delete_file(&place)?;
    Ok(Page::new(format!("Deleted {place}")))
}
