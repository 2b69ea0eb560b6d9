//! The tools that an agent sees: one file each, with its definition and the wording of its result.

mod grep_parts;
mod lines;
mod report;
mod transfer;

use rootbound_kit::{Definition, FETCH, Output, Result, Settings, Toolbox, tool_called};

pub use self::grep::grep_with_documents;
pub use self::grep_parts::Worked;
use crate::fs::Roots;

/// Declares each tool's module, and lists the `TOOL` that it defines.
macro_rules! tools {
    ($($tool:ident,)*) => {
        $(mod $tool;)*

        pub const TOOLBOX: Toolbox<Roots> = Toolbox(&[$($tool::TOOL),*]);
    };
}

tools! {
    read_file,
    read_files,
    list_dir,
    glob,
    grep,
    file_info,
    write_file,
    edit_file,
    apply_patch,
    replace_text,
    delete_file,
    delete_tree,
    make_dir,
    remove_dir,
    move_file,
    copy_file,
}

/// The tools that `settings` offer. The flat component's functions are made from this list too.
pub fn definitions(settings: &Settings) -> Vec<Definition> {
    let mut definitions = TOOLBOX.definitions(settings);
    definitions.push(Toolbox::<Roots>::fetch_definition());
    for definition in definitions.iter_mut().filter(|tool| [grep::TOOL.name, FETCH].contains(&&*tool.name)) {
        definition.hints.push("parts".into());
    }
    definitions
}

pub enum Dispatched {
    Done(Output),
    /// The layer that has this tool must answer.
    Needs(String),
}

/// Answers a call as the layers above would, if it needs nothing of theirs.
pub fn dispatch(roots: &Roots, settings: &Settings, name: &str, arguments: &str) -> Result<Dispatched> {
    match tool_called(name, arguments) {
        Some(tool) if tool == grep::TOOL.name => grep::dispatch(settings, name, arguments),
        Some(tool) if !TOOLBOX.handles(&tool, arguments) => Ok(Dispatched::Needs(tool)),
        _ => TOOLBOX.call(roots, settings, name, arguments).map(Dispatched::Done),
    }
}

/// Does one task of a call, if its tool can work in parts.
pub fn work(
    roots: &Roots,
    settings: &Settings,
    name: &str,
    arguments: &str,
    task: &str,
    pieces: u32,
) -> Result<Option<Worked>> {
    TOOLBOX.with_call(settings, name, arguments, |tool, call| {
        if tool.name == grep::TOOL.name { grep::work(roots, &call, task, pieces) } else { Ok(None) }
    })
}
