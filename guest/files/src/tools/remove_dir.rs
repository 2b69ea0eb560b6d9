use rootbound_kit::{Call, Effect, Page, Record, Result, Tool, arguments};

use crate::change::remove_dir;
use crate::fs::Roots;

arguments! {
    struct Arguments<'a> {
        /// Relative to the root
        path: &'a str,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "remove_dir",
    description: "Remove an empty folder. Use it where a folder that holds anything must stay.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: true },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { path } = call.arguments();
    let place = roots.locate(path)?;
    remove_dir(&place)?;
    Ok(Page::new(format!("Removed {place}")))
}
