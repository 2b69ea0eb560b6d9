use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rootbound_kit::{Call, Effect, Error, Page, Param, Result, Tool, Type};

use super::{IF_HASH, PATH, encoding};
use crate::change::{Content, Mode, write_file};
use crate::fs::Roots;

pub const TOOL: Tool<Roots> = Tool {
    name: "write_file",
    description: "Write a whole file, making its parent folders. Use it for a new file, a full rewrite, or to \
        append; to change part of a file use edit_file.",
    params: &[
        PATH,
        Param::required("content", Type::Text, ""),
        Param::optional(
            "mode",
            Type::Choice(&["overwrite", "create", "append"]),
            "overwrite by default; create refuses an existing file",
        ),
        Param::optional("base64", Type::Flag, "The content is base64, for a binary file"),
        IF_HASH,
        Param::optional("encoding", Type::Text, "UTF-8 by default; for append, the file's own"),
    ],
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let arguments = call.arguments;
    let place = roots.locate(arguments.text("path"))?;
    let text = Content::Text(arguments.text("content"), encoding(call)?);
    let binary = arguments.flag("base64").then(|| decode(arguments.text("content"))).transpose()?;
    let content = binary.as_deref().map_or(text, Content::Bytes);
    let (mode, verb) = match arguments.text("mode") {
        "append" => (Mode::Append, "Appended"),
        "create" => (Mode::Create, "Wrote"),
        _ => (Mode::Overwrite, "Wrote"),
    };
    let (size, note) = write_file(call.settings, &place, content, mode, arguments.optional_text("if_hash"))?;
    Ok(Page::new(format!("{verb} {size} bytes to {place}")).with_note(note))
}

fn decode(content: &str) -> Result<Vec<u8>> {
    let unwrapped: String = content.split_ascii_whitespace().collect();
    let decoded = STANDARD_NO_PAD.decode(unwrapped.trim_end_matches('='));
    decoded.map_err(|error| Error::invalid(format!("`content` is not base64: {error}")))
}
