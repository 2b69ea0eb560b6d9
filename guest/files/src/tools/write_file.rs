use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use rootbound_kit::{Call, Effect, Error, Page, Record, Result, Tool, arguments, choices};

use crate::change::{Content, Mode, Slips, Written, write_file};
use crate::fs::Roots;
use crate::text::Codec;

arguments! {
    struct Arguments<'a> {
        /// Relative to the root
        path: &'a str,
        content: &'a str,
        /// overwrite by default; create refuses an existing file
        mode: Option<Mode>,
        /// The content is base64, for a binary file
        base64: bool,
        /// Only if the file still has this hash from file_info
        if_hash: Option<&'a str>,
        /// UTF-8 by default; for append, the file's own
        encoding: Option<&'a str>,
        /// Only after a refusal that names it
        as_is: bool,
    }
}

choices!(Mode { "overwrite" => Overwrite, "create" => Create, "append" => Append, });

pub const TOOL: Tool<Roots> = Tool {
    name: "write_file",
    description: "Write a whole file, making its parent folders. Use it for a new file, a full rewrite, or to \
        append; to change part of a file use edit_file.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { path, content, mode, base64, if_hash, encoding, as_is } = call.arguments();
    let place = roots.locate_new(path)?;
    // Node's own functions take base64 as an encoding.
    let names_base64 = encoding.is_some_and(|name| name.eq_ignore_ascii_case("base64"));
    let text = Content::Text(content, Codec::named(encoding.filter(|_| !names_base64))?);
    let binary = (base64 || names_base64).then(|| decode(content)).transpose()?;
    let content = binary.as_deref().map_or(text, Content::Bytes);
    let mode = mode.unwrap_or(Mode::Overwrite);
    let Written { size, note } =
        write_file(call.settings, &place, content, mode, if_hash, Slips::of_tool(call.settings, as_is))?;
    let verb = if mode == Mode::Append { "Appended" } else { "Wrote" };
    Ok(Page::new(format!("{verb} {size} bytes to {place}")).with_note(note))
}

fn decode(content: &str) -> Result<Vec<u8>> {
    let unwrapped: String = content.split_ascii_whitespace().collect();
    let decoded = STANDARD_NO_PAD.decode(unwrapped.trim_end_matches('='));
    decoded.map_err(|error| Error::invalid(format!("`content` is not base64: {error}")))
}
