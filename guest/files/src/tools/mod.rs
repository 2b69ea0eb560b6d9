//! The tools that an agent sees: one file each, with its definition and the wording of its result.

mod copy_file;
mod delete_file;
mod edit_file;
mod file_info;
mod glob;
mod grep;
mod lines;
mod list_dir;
mod make_dir;
mod move_file;
mod read_file;
mod read_files;
mod remove_dir;
mod write_file;

use rootbound_kit::{Call, Param, Result, Toolbox, Type};

use crate::fs::Roots;
use crate::text::Codec;

pub const TOOLBOX: Toolbox<Roots> = Toolbox(&[
    read_file::TOOL,
    read_files::TOOL,
    list_dir::TOOL,
    glob::TOOL,
    grep::TOOL,
    file_info::TOOL,
    write_file::TOOL,
    edit_file::TOOL,
    delete_file::TOOL,
    make_dir::TOOL,
    remove_dir::TOOL,
    move_file::TOOL,
    copy_file::TOOL,
]);

const PATH: Param = Param::required("path", Type::Text, "Relative to the root");
const FOLDER: Param = Param::optional("path", Type::Text, "Where to look; the root by default");
const INCLUDE_IGNORED: Param =
    Param::optional("include_ignored", Type::Flag, "Disregard .gitignore and .ignore");
const MAX_RESULTS: Param = Param::optional("max_results", Type::Count(1), "Lines a page; 300 by default");
const IF_HASH: Param =
    Param::optional("if_hash", Type::Text, "Only if the file still has this hash from file_info");
const ENCODING: Param = Param::optional("encoding", Type::Text, "Overrides a guess");
const TRANSFER: &[Param] = &[
    Param::required("source", Type::Text, ""),
    Param::required("destination", Type::Text, "The full new path, name included"),
    Param::optional("overwrite", Type::Flag, "Replace a file or an empty folder there"),
];

fn encoding(call: &Call<'_>) -> Result<Option<Codec>> {
    call.arguments.optional_text("encoding").map(Codec::for_label).transpose()
}

/// Joins the remarks that there are into one.
pub fn remarks(all: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    all.into_iter().flatten().reduce(|remarks, remark| remarks + " " + &remark)
}
