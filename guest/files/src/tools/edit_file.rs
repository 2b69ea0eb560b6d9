use rootbound_kit::{Arguments, Call, Effect, Page, Param, Result, Tool, Type};

use super::{ENCODING, IF_HASH, PATH, encoding};
use crate::change::{Edit, edit_file};
use crate::fs::Roots;

const EDIT: &[Param] = &[
    Param::required("old_text", Type::Text, "Exactly as in the file, and found once"),
    Param::required("new_text", Type::Text, ""),
    Param::optional("replace_all", Type::Flag, "Replace every match"),
];

pub const TOOL: Tool<Roots> = Tool {
    name: "edit_file",
    description: "Replace exact text in a file and get a short diff. Use it for any change to part of a file. Edits \
        apply in order, all or none; encoding and line ends are kept.",
    params: &[
        PATH,
        Param::required("edits", Type::Records(EDIT), ""),
        Param::optional("dry_run", Type::Flag, "Only show the diff"),
        IF_HASH,
        ENCODING,
    ],
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let arguments = call.arguments;
    let place = roots.locate(arguments.text("path"))?;
    let records = arguments.records("edits");
    let edits: Vec<_> = records.iter().map(edit).collect();
    let dry_run = arguments.flag("dry_run");
    let (diff, note) = edit_file(
        call.settings,
        &place,
        &edits,
        encoding(call)?,
        dry_run,
        arguments.optional_text("if_hash"),
    )?;
    let report = match (diff.is_empty(), dry_run) {
        (true, _) => format!("No change: {place} already has that text"),
        (false, true) => format!("Would edit {place}\n{diff}"),
        (false, false) => format!("Edited {place}\n{diff}"),
    };
    Ok(Page::new(report).with_note(note))
}

fn edit(record: &Arguments) -> Edit<'_> {
    Edit {
        old_text: record.text("old_text"),
        new_text: record.text("new_text"),
        replace_all: record.flag("replace_all"),
    }
}
