//! The `read_document` tool: documents as pages of Markdown.

pub(crate) mod compound;
pub(crate) mod content;
mod conversion;
mod docx;
mod epub;
mod extract;
mod flow;
mod formats;
mod html;
pub(crate) mod limits;
mod listing;
mod mail;
mod markdown;
mod notebook;
mod odf;
mod overview;
pub(crate) mod package;
mod paging;
mod pdf;
mod pictures;
mod pptx;
pub(crate) mod problem;
mod section;
mod selection;
pub(crate) mod sheets;
mod stamp;
#[cfg(test)]
mod tests;
pub(crate) mod xml;

use rootbound_kit::{
    Call, Code, Effect, Error, Label, Page, Record, Result, Tool, Value, arguments, excerpt,
};

use self::content::Content;
use self::conversion::Converted;
use self::conversion::{Purpose, Request};
pub use self::extract::{Extract, Passage, extract};
use self::paging::Position;
pub use self::pictures::{Image, Render};
use self::problem::Problem;
use self::selection::Selection;
pub use self::sheets::cells;
use self::stamp::Stamp;
use crate::Env;

arguments! {
    struct Arguments<'a> {
        path: &'a str,
        /// Pages or slides: 3, 2-5
        pages: Option<Label<'a>>,
        /// Its name or number
        sheet: Option<Label<'a>>,
        /// Of a sheet: 1-20
        rows: Option<Label<'a>>,
        /// A heading: only the text under it
        section: Option<Label<'a>>,
        /// Show PDF pages too; false hides scans
        images: Option<bool>,
    }
}

pub const TOOL: Tool<Env> = Tool {
    name: "read_document",
    description: "Read a PDF, office, EPUB, notebook, HTML or EML file as Markdown, or list an archive. Use it \
        instead of read_file for these. Scans come as images.",
    params: Arguments::PARAMS,
    effect: Effect::Shows,
    run,
};

#[derive(Debug)]
pub struct Document {
    converted: Converted,
    checksum: u32,
}

fn run(env: &Env, call: &Call<'_>) -> Result<Page> {
    let Arguments { path, pages, sheet, rows, section, images } = call.arguments();
    let [pages, sheet, rows, section] = [pages, sheet, rows, section].map(|label| label.map(|label| label.0));
    let mut selection = Selection::parse(pages, sheet, rows, section)?;
    selection.images = images;
    let resumed = match call.position::<Value>()? {
        Some(stored) => Some(Position::parse(&stored).ok_or_else(|| changed(path, "'s text has changed"))?),
        None => None,
    };
    let request = Request {
        purpose: Purpose::Reading,
        selection: &selection,
        from: resumed.as_ref().and_then(|position| position.from.as_ref()),
        start: resumed.as_ref().map_or(0, |position| position.start),
        room: call.room,
    };
    let document = match env.document.get() {
        Some(document) => document,
        None => {
            let document = load(env, path, resumed.as_ref(), request)?;
            env.document.get_or_init(|| document)
        }
    };
    let first = Position::first(document.checksum);
    let position = resumed.as_ref().unwrap_or(&first);
    let (page, pictures) =
        paging::page(&document.converted, position, request).map_err(|problem| problem.about(path))?;
    pictures.attach(page, env, path, call.settings)
}

fn load(env: &Env, path: &str, resumed: Option<&Position>, request: Request<'_>) -> Result<Document> {
    let files = &*env.files;
    let stamp = Stamp::of(files, path)?;
    let content = match resumed {
        None => Content::Held(files.read_whole(path, limits::FILE)?),
        Some(position) if position.checksum != stamp.checksum || stamp.size > limits::FILE as u64 => {
            return Err(changed(path, " changed"));
        }
        Some(_) => Content::fetched(stamp.size as usize, |range| {
            files.read_range(path, range).ok_or(Problem::Unreadable)
        }),
    };
    let converted = formats::convert_named(content, path, request);
    // Pieces of two versions of a file could give any text.
    if Stamp::of(files, path)? != stamp {
        let message = format!("{} changed while it was read. Call read_document again.", excerpt(path));
        return Err(Error::new(Code::CHANGED, message));
    }
    Ok(Document { converted: converted.map_err(|problem| problem.about(path))?, checksum: stamp.checksum })
}

fn changed(path: &str, predicate: &str) -> Error {
    let message = format!("{}{predicate} since the last page. Call read_document again.", excerpt(path));
    Error::new(Code::CHANGED, message)
}

/// This is what `tests/fuzz` drives.
#[cfg(fuzzing)]
pub fn is_readable(bytes: &[u8]) -> bool {
    let (selection, room) = (&Selection::default(), rootbound_kit::Room::of_bytes(1 << 20));
    formats::convert(
        Content::Held(bytes.into()),
        Request { purpose: Purpose::Reading, selection, from: None, start: 0, room },
    )
    .is_ok()
}
