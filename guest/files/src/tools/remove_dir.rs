use rootbound_kit::{Call, Effect, Page, Result, Tool};

use super::PATH;
use crate::change::remove_dir;
use crate::fs::Roots;

pub const TOOL: Tool<Roots> = Tool {
    name: "remove_dir",
    description: "Remove an empty folder. Use it after deleting or moving what the folder held.",
    params: &[PATH],
    effect: Effect::Writes { destructive: true, idempotent: true },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let place = roots.locate(call.arguments.text("path"))?;
    remove_dir(&place)?;
    Ok(Page::new(format!("Removed {place}")))
}
