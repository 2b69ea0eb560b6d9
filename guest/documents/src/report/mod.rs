//! The `write_report` tool: Markdown sections in, one DOCX file out.
//!
//! The caller's text enters the file in three ways only: escaped as text ([`markup`]), as the
//! target of a web or mail link ([`links`]), and as the name of an image to embed ([`images`]).
//! What a [`template`] brings is rebuilt from an allow-list.

mod body;
mod columns;
mod design;
mod front;
mod images;
mod landscape;
mod language;
mod links;
mod lists;
mod markup;
mod notes;
mod package;
mod page;
mod relations;
mod sources;
mod styles;
mod syntax;
mod table;
mod target;
mod template;
#[cfg(test)]
mod tests;

use rootbound_kit::slips::{Old, judge};
use rootbound_kit::{Call, Code, Effect, Error, Page, Record, Result, Tool, arguments, excerpt, remarks};

use self::body::Body;
use self::design::Design;
use self::front::Front;
use self::images::Images;
use self::language::Language;
use self::notes::Notes;
use self::page::Size;
use self::sources::Sources;
use crate::Env;
use crate::files::{self, NewFile};

/// The most in a title, a heading or one section. Parsing can take fifty times as much memory.
const MAX_PIECE: usize = 1 << 20;

arguments! {
    struct Arguments<'a> {
        title: &'a str,
        sections: Vec<Section<'a>>,
        /// Default: named after topic or title
        path: Option<&'a str>,
        topic: Option<&'a str>,
        author: Option<&'a str>,
        /// e.g. de-CH
        language: Option<&'a str>,
        /// A4, Letter
        paper: Option<&'a str>,
        /// DOCX for styles
        template: Option<&'a str>,
        /// Replace an existing report
        overwrite: bool,
        #[unlisted]
        as_is: bool,
    }
}

arguments! {
    struct Section<'a> {
        heading: &'a str,
        markdown: &'a str,
    }
}

pub const TOOL: Tool<Env> = Tool {
    name: "write_report",
    description: "Write a Word (DOCX) report with a title, contents and page numbers, and return its path. Use \
        it when a person should get a finished document. Markdown may hold lists, tables, code, links, and PNG, \
        JPEG or GIF images by their path in the report's root.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: true },
    run,
};

fn run(env: &Env, call: &Call<'_>) -> Result<Page> {
    let Arguments { title, sections, path, topic, author, language, paper, template, overwrite, as_is } =
        call.arguments();
    let [path, topic, author, language, paper, template] = [path, topic, author, language, paper, template]
        .map(|text| text.filter(|text| !text.trim().is_empty()));
    let pieces = sections.iter().flat_map(|section| [section.heading, section.markdown]);
    check_sizes(call, pieces.chain([title]).chain(author))?;
    for section in sections.iter().filter(|_| !as_is && !call.settings.as_is) {
        judge("section.md", Old::Text(""), section.markdown)
            .map_err(|error| Error::new(error.code, format!("no report was written: {}", error.message)))?;
    }
    let front = Front { title, author, language: language.map(Language::new).transpose()? };
    let paper = paper.map(Size::of_paper).transpose()?;

    let path = target::choose(&*env.files, path, topic, title)?;
    let target = target::locate(&*env.files, &path)?;
    let sources = Sources { files: &*env.files, report: &target };
    let mut images = Images::new(sources);
    let mut design = match template {
        Some(template) => template::load(sources, template, &front, &mut images)?,
        None => Design::default(),
    };
    if let Some(paper) = paper {
        design.page.set_paper(paper);
    }
    design.page.check_room()?;
    design.number_pages();

    let notes = Notes::find(&sections.iter().map(|section| section.markdown).collect::<Vec<_>>())?;
    let mut body = Body::new(&design, &notes, images);
    for (index, section) in sections.iter().enumerate() {
        body.add_section(index, section.heading, section.markdown)?;
    }
    let file = package::build(&front, &design, &body)?;
    // The path goes as it was given, since a `./` in front has a meaning.
    let old = if overwrite { files::Old::Anything } else { files::Old::Nothing };
    // The remark is about the text that was replaced, and a report is none.
    env.files.write(vec![NewFile { path: path.clone(), content: Some(file), old }], false).map_err(
        |error| {
            if error.code != Code::ALREADY_EXISTS {
                return error;
            }
            let advice = "Pass `overwrite`: true to replace it, or choose another `path`.";
            Error::new(error.code, format!("{} already exists. {advice}", excerpt(&target.path)))
        },
    )?;
    Ok(Page::new(&target.path).with_note(remarks([body.remark(), design.remark.clone()])))
}

fn check_sizes<'a>(call: &Call<'_>, pieces: impl Iterator<Item = &'a str> + Clone) -> Result<()> {
    call.settings.check_write_size("the report's text", pieces.clone().map(str::len).sum())?;
    if pieces.map(str::len).any(|size| size > MAX_PIECE) {
        let message = format!("a section holds at most {} MiB. Split it into several.", MAX_PIECE >> 20);
        return Err(Error::new(Code::TOO_LARGE, message));
    }
    Ok(())
}
