use rootbound_kit::{Call, Effect, OneOrMore, Page, Record, Result, Tool, arguments};

use super::report::{counted, listed};
use crate::change::{Replaced, Slips, Substitution, replace_text};
use crate::fs::{Roots, printable_before_colon};

arguments! {
    struct Arguments<'a> {
        pattern: &'a str,
        /// With $1, ${name} and $$, unless literal
        replacement: &'a str,
        path: Option<&'a str>,
        glob: Option<OneOrMore<'a>>,
        literal: bool,
        ignore_case: bool,
        /// Needed to join or delete lines
        multiline: bool,
        include_ignored: bool,
        /// Only count and show a sample
        dry_run: bool,
        /// Only after a refusal that names it
        as_is: bool,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "replace_text",
    description: "Replace all that grep finds with the same arguments, in all files or none. Use it to rename something \
        across a tree.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let arguments: Arguments<'_> = call.arguments();
    let wanted = Substitution {
        path: arguments.path.unwrap_or("."),
        pattern: arguments.pattern,
        replacement: arguments.replacement,
        globs: arguments.glob.as_ref().map_or(&[], |globs| &globs.0),
        literal: arguments.literal,
        ignore_case: arguments.ignore_case,
        multiline: arguments.multiline,
        include_ignored: arguments.include_ignored,
    };
    let slips = Slips::of_tool(call.settings, arguments.as_is);
    let Replaced { files, sample, note } =
        replace_text(roots, call.settings, &wanted, arguments.dry_run, slips)?;
    let matches = counted(files.iter().map(|(_, matches)| matches).sum(), "match", "matches");
    let extent = format!("{matches} in {}", counted(files.len() as u64, "file", "files"));
    let summary = match (sample.is_empty(), arguments.dry_run) {
        (true, _) => format!("No change: the replacement is the same as the {extent}"),
        (false, true) => format!("Would replace {extent}"),
        (false, false) => format!("Replaced {extent}"),
    };
    let counts = listed(&files, |(path, matches)| format!("{}:{matches}", printable_before_colon(path)));
    Ok(Page::new(format!("{summary}\n{counts}{sample}")).with_note(note))
}
