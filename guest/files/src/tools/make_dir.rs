use rootbound_kit::{Call, Effect, Page, Result, Tool};

use super::PATH;
use crate::change::make_dir;
use crate::fs::Roots;

pub const TOOL: Tool<Roots> = Tool {
    name: "make_dir",
    description: "Make a folder and its parents. Use it only for an empty folder: writing a file makes its own.",
    params: &[PATH],
    effect: Effect::Writes { destructive: false, idempotent: true },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let place = roots.locate(call.arguments.text("path"))?;
    Ok(Page::new(if make_dir(&place)? {
        format!("Made {place}")
    } else {
        format!("{place} is already there")
    }))
}
