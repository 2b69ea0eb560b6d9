use rootbound_kit::{Call, Effect, Page, Record, Result, Tool, arguments};

use crate::change::delete_file;
use crate::fs::Roots;

arguments! {
    struct Arguments<'a> {
        /// Relative to the root
        path: &'a str,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "delete_file",
    description: "Delete one file, or a link but not its target. Use delete_tree for a folder.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: true },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { path } = call.arguments();
    let place = roots.locate(path)?;
    delete_file(&place)?;
    Ok(Page::new(format!("Deleted {place}")))
}
