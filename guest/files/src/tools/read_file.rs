use rootbound_kit::{Attachment, Call, Code, Effect, Page, Param, Result, Tool, Type};

use super::{PATH, encoding};
use crate::fs::{Contents, File, Roots};
use crate::read::{Range, Reading, read};
use crate::text::Binary;

pub const TOOL: Tool<Roots> = Tool {
    name: "read_file",
    description: "Read a text file or an image. Use start_line with max_lines, or tail, for part of a large file. A \
        long result is cut and ends with a cursor.",
    params: &[
        PATH,
        Param::optional("start_line", Type::Count(1), "Counted from 1"),
        Param::optional("max_lines", Type::Count(1), ""),
        Param::optional("tail", Type::Count(1), "Read this many last lines"),
        Param::optional("line_numbers", Type::Flag, "Start each line with its number and a tab"),
        Param::optional("encoding", Type::Text, "Such as windows-1252; recognised by default"),
    ],
    effect: Effect::Reads,
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let arguments = call.arguments;
    let range = Range {
        start_line: arguments.count("start_line"),
        max_lines: arguments.count("max_lines"),
        tail: arguments.count("tail"),
        line_numbers: arguments.flag("line_numbers"),
        encoding: encoding(call)?,
    };
    range.check()?;
    let file = roots.locate(arguments.text("path"))?.open_file()?;
    let read = match read(&file, &range, call.room, call.position()?)? {
        Reading::Text(read) => read,
        Reading::Binary(binary) => return image(&file, binary, call.settings.max_bytes),
    };
    let page = Page::new(read.text).with_note(read.note);
    Ok(match read.next {
        Some((shown, position)) => page.cut(shown, &position),
        None => page,
    })
}

fn image(file: &File, binary: Binary, max_bytes: usize) -> Result<Page> {
    let (size, media_type) = (file.stat()?.size, binary.media_type);
    if !binary.is_image() {
        return Err(file.error(Code::NOT_TEXT, &binary.refusal(size)));
    }
    if size > max_bytes as u64 {
        let predicate =
            format!("is an {media_type} of {size} bytes, and a result holds at most {max_bytes}.");
        return Err(file.error(Code::TOO_LARGE, &predicate));
    }
    let mut page = Page::default().with_note(Some(format!("An {media_type} of {size} bytes.")));
    page.attachments.push(Attachment { media_type: media_type.into(), bytes: file.read(0, size as usize)? });
    Ok(page)
}
