use rootbound_kit::{Call, Code, Effect, Error, Page, Positive, Record, Result, Tool, arguments};

use crate::fs::{File, Roots};
use crate::read::{Range, Reading, read, read_base64, read_image};
use crate::text::{Binary, Codec};

arguments! {
    struct Arguments<'a> {
        /// Relative to the root
        path: &'a str,
        /// Counted from 1
        start_line: Option<Positive>,
        max_lines: Option<u64>,
        /// Read this many last lines
        tail: Option<Positive>,
        /// Start each line with its number and a tab
        line_numbers: bool,
        /// Such as windows-1252; recognised by default
        encoding: Option<&'a str>,
        /// Give any file's bytes as base64
        base64: bool,
        #[unlisted]
        end_line: Option<Positive>,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "read_file",
    description: "Read a text file or an image. Use start_line with max_lines, or tail, for part of a large file. A \
        long result is cut and ends with a cursor.",
    params: Arguments::PARAMS,
    effect: Effect::Shows,
    run,
};

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let arguments: Arguments<'_> = call.arguments();
    // As for a write, base64 may be named as the encoding.
    if arguments.base64 || arguments.encoding.is_some_and(|name| name.eq_ignore_ascii_case("base64")) {
        return bytes(roots, &arguments, call);
    }
    let range = range(&arguments)?;
    let file = roots.locate(arguments.path)?.open_file()?;
    // Among other options, a zero is a model's way to leave one out.
    if arguments.max_lines == Some(0) && call.has_one_option() {
        return Ok(
            Page::default().with_note(Some("No lines, since `max_lines` is 0. Leave it out for all.".into()))
        );
    }
    let read = match read(&file, &range, call.room, call.position()?)? {
        Reading::Text(read) => read,
        Reading::Binary(binary) => {
            let most = call.settings.max_bytes.min(call.settings.image_bytes.unwrap_or(usize::MAX));
            return image(&file, binary, most);
        }
    };
    let page = Page::new(read.text).with_note(read.note);
    Ok(match read.next {
        Some((shown, position)) => page.cut(shown, &position),
        None => page,
    })
}

fn bytes(roots: &Roots, arguments: &Arguments<'_>, call: &Call<'_>) -> Result<Page> {
    let has_position = [arguments.start_line, arguments.end_line, arguments.tail].iter().any(Option::is_some);
    if has_position || arguments.line_numbers || arguments.max_lines.is_some_and(|count| count > 0) {
        return Err(Error::invalid(
            "`base64` gives bytes, which have no lines. Leave out the options for lines.",
        ));
    }
    read_base64(&roots.locate(arguments.path)?.open_file()?, call)
}

fn range(arguments: &Arguments<'_>) -> Result<Range> {
    let start_line = arguments.start_line.map(|line| line.0);
    let mut max_lines = arguments.max_lines.filter(|count| *count > 0);
    if let Some(Positive(last)) = arguments.end_line {
        let first = start_line.unwrap_or(1);
        if last < first {
            return Err(Error::invalid(format!("`end_line` ({last}) comes before `start_line` ({first}).")));
        }
        let count = last - first + 1;
        if arguments.tail.is_some() || max_lines.is_some_and(|given| given != count) {
            return Err(Error::invalid(
                "`end_line` contradicts `max_lines` or `tail`. Give only one of them.",
            ));
        }
        max_lines = Some(count);
    }
    let range = Range {
        start_line,
        max_lines,
        tail: arguments.tail.map(|count| count.0),
        line_numbers: arguments.line_numbers,
        encoding: Codec::named(arguments.encoding)?,
    };
    range.check()?;
    Ok(range)
}

fn image(file: &File, binary: Binary, max_bytes: usize) -> Result<Page> {
    if !binary.is_image() {
        return Err(file.error(Code::NOT_TEXT, &binary.refusal(file, file.stat()?.size)));
    }
    let (attachment, note) = read_image(file, binary.media_type, max_bytes)?;
    let mut page = Page::default().with_note(Some(note));
    page.attachments.push(attachment);
    Ok(page)
}
