use rootbound_kit::{Call, Effect, Page, Result, Tool};

use super::TRANSFER;
use crate::change::copy_file;
use crate::fs::Roots;

pub const TOOL: Tool<Roots> = Tool {
    name: "copy_file",
    description: "Copy a file or folder, making parent folders. Use it instead of reading and writing back.",
    params: TRANSFER,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let source = roots.locate(call.arguments.text("source"))?;
    let destination = roots.locate(call.arguments.text("destination"))?;
    let left_out = copy_file(roots, &source, &destination, call.arguments.flag("overwrite"))?;
    Ok(Page::new(format!("Copied {source} to {destination}")).with_note(left_out))
}
