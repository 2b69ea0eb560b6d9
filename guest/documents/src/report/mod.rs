//! The `write_report` tool: Markdown sections in, one DOCX file out.
//!
//! The caller's text enters the file in three ways only: escaped as text ([`markup`]), as the
//! target of a web or mail link ([`links`]), and as the name of an image to embed ([`images`]).

mod body;
mod images;
mod links;
mod lists;
mod markup;
mod package;
mod table;
mod target;
#[cfg(test)]
mod tests;

use rootbound_kit::{Call, Code, Effect, Error, Page, Param, Result, Tool, Type, excerpt};

use self::body::Body;
use self::images::Images;
use crate::Env;

/// The most in a title, a heading or one section. Parsing can take fifty times as much memory.
const MAX_PIECE: usize = 1 << 20;

const SECTION: &[Param] =
    &[Param::required("heading", Type::Text, ""), Param::required("markdown", Type::Text, "")];

pub const TOOL: Tool<Env> = Tool {
    name: "write_report",
    description: "Write a Word (DOCX) report with a title, contents and page numbers, and return its path. Use \
        it when a person should get a finished document. Markdown may hold lists, tables, code, links, and PNG, \
        JPEG or GIF images by their path in the report's root.",
    params: &[
        Param::required("title", Type::Text, ""),
        Param::required("sections", Type::Records(SECTION), ""),
        Param::optional("path", Type::Text, "Default: named after topic or title"),
        Param::optional("topic", Type::Text, ""),
        Param::optional("author", Type::Text, ""),
        Param::optional("overwrite", Type::Flag, "Replace an existing report"),
    ],
    effect: Effect::Writes { destructive: true, idempotent: true },
    run,
};

fn run(env: &Env, call: &Call<'_>) -> Result<Page> {
    let arguments = call.arguments;
    let given = |name| arguments.optional_text(name).filter(|text| !text.trim().is_empty());
    let (title, author) = (arguments.text("title"), given("author"));
    let sections = arguments.records("sections");
    let sections: Vec<_> =
        sections.iter().map(|item| [item.text("heading"), item.text("markdown")]).collect();
    check_sizes(call, sections.iter().flatten().copied().chain([title]).chain(author))?;

    let target = target::choose(&*env.files, given("path"), given("topic"), title)?;
    let mut body = Body::new(Images::new(&*env.files, &target));
    for [heading, markdown] in sections {
        body.add_section(heading, markdown)?;
    }
    let file = package::build(title, author, &body)?;
    env.files.write(&target.path, &file, arguments.flag("overwrite")).map_err(|error| {
        if error.code != Code::ALREADY_EXISTS {
            return error;
        }
        let advice = "Pass `overwrite`: true to replace it, or choose another `path`.";
        Error::new(error.code, format!("{} already exists. {advice}", excerpt(&target.path)))
    })?;
    Ok(Page::new(&target.path).with_note(body.images.note()))
}

fn check_sizes<'a>(call: &Call<'_>, pieces: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
    call.settings.check_write_size("the report's text", pieces.clone().map(str::len).sum())?;
    if pieces.map(str::len).any(|size| size > MAX_PIECE) {
        let message = format!("a section holds at most {} MiB. Split it into several.", MAX_PIECE >> 20);
        return Err(Error::new(Code::TOO_LARGE, message));
    }
    Ok(())
}
