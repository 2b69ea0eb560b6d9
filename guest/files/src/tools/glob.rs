use rootbound_kit::{Call, Effect, Page, Param, Result, Tool, Type};

use super::lines::{DEFAULT_MAX_RESULTS, Lines};
use super::{FOLDER, INCLUDE_IGNORED, MAX_RESULTS};
use crate::find::glob;
use crate::fs::{Roots, printable};

pub const TOOL: Tool<Roots> = Tool {
    name: "glob",
    description: "Find files by name, one path a line. Use it when you know part of a name or an extension.",
    params: &[
        Param::required(
            "pattern",
            Type::Text,
            "Such as *.rs or src/**/*.{ts,tsx}, relative to path. Without / it matches at any depth; ending in / it \
             finds folders",
        ),
        FOLDER,
        INCLUDE_IGNORED,
        MAX_RESULTS,
    ],
    effect: Effect::Reads,
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let arguments = call.arguments;
    let (mut lines, resume) = Lines::new(call, DEFAULT_MAX_RESULTS)?;
    let wanted = (arguments.optional_text("path").unwrap_or("."), arguments.text("pattern"));
    let outcome = glob(roots, wanted, arguments.flag("include_ignored"), resume.as_ref(), &mut |path| {
        lines.add(format_args!("{}", printable(path)))
    })?;
    let remark = lines.is_empty(&outcome).then(|| "No matches.".into());
    Ok(lines.finish(&outcome, remark))
}
