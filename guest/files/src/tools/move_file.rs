use rootbound_kit::{Call, Effect, Page, Result, Tool};

use super::TRANSFER;
use crate::change::move_file;
use crate::fs::Roots;

pub const TOOL: Tool<Roots> = Tool {
    name: "move_file",
    description: "Move a file or folder, making parent folders. Use it to rename, too.",
    params: TRANSFER,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let source = roots.locate(call.arguments.text("source"))?;
    let destination = roots.locate(call.arguments.text("destination"))?;
    move_file(roots, &source, &destination, call.arguments.flag("overwrite"))?;
    Ok(Page::new(format!("Moved {source} to {destination}")))
}
