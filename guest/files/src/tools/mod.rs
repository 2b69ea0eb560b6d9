//! The tools that an agent sees: one file each, with its definition and the wording of its result.

mod lines;
mod report;
mod transfer;

use rootbound_kit::{Definition, Settings, Toolbox};

pub use self::grep::grep_with_documents;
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
    definitions
}
