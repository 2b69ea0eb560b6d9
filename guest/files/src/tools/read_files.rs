use rootbound_kit::{Call, Code, Effect, Error, Page, Record, Result, Room, Tool, arguments, remarks};
use serde::{Deserialize, Serialize};

use crate::fs::{Roots, printable};
use crate::read::{Position, Range, Reading, TextPage, read};

const MAX_PATHS: usize = 100;

arguments! {
    struct Arguments<'a> {
        paths: Vec<&'a str>,
    }
}

pub const TOOL: Tool<Roots> = Tool {
    name: "read_files",
    description: "Read several text files at once, each under a ==> PATH <== line. Use it instead of repeated \
        read_file calls. One file's error does not stop the rest.",
    params: Arguments::PARAMS,
    effect: Effect::Shows,
    run,
};

/// Which path, how much of its heading has been shown, and where its text goes on.
#[derive(Default, Serialize, Deserialize)]
struct Progress(usize, usize, Option<Position>);

fn run(roots: &Roots, call: &Call<'_>) -> Result<Page> {
    let Arguments { paths } = call.arguments();
    if !(1..=MAX_PATHS).contains(&paths.len()) {
        return Err(Error::invalid(format!("`paths` must hold 1 to {MAX_PATHS} paths.")));
    }
    let Progress(first, mut heading_shown, mut within) = call.position()?.unwrap_or_default();
    let (mut content, mut room, mut late_remark) = (String::new(), call.room, None);
    for (index, path) in paths.iter().enumerate().skip(first) {
        let cut = |content, heading_shown, within, remark| {
            let shown = format!("up to file {} of {}", index + 1, paths.len());
            Ok(Page::new(content).with_note(remark).cut(shown, &Progress(index, heading_shown, within)))
        };
        let mut in_heading = None;
        if within.is_none() {
            // The heading has the file's remark or error, which a first look finds.
            let look = text_of(roots, path, Room::of_bytes(call.settings.max_bytes.min(4096)), None);
            in_heading = look.as_ref().map_or_else(|error| Some(describe(error)), |page| page.note.clone());
            let remark = in_heading.as_ref().map_or_else(String::new, |remark| format!("[{remark}]\n"));
            let heading =
                format!("{}==> {} <==\n{remark}", if index > 0 { "\n" } else { "" }, printable(path));
            let rest = heading.get(heading_shown..).unwrap_or_default();
            let part = add(&mut content, &mut room, rest);
            if part < rest.len() {
                return cut(content, heading_shown + part, None, late_remark);
            }
            heading_shown = heading.len();
            if look.is_err() {
                heading_shown = 0;
                continue;
            }
        }
        let page = text_of(roots, path, room, within.clone())?;
        // The reader gives at least one character, even where there is no room for it.
        if !content.is_empty() && room.fitting(&page.text).len() < page.text.len() {
            return cut(content, heading_shown, within, late_remark);
        }
        add(&mut content, &mut room, &page.text);
        let late = page.note.filter(|note| Some(note) != in_heading.as_ref());
        late_remark = remarks([late_remark, late.map(|note| format!("{}: {note}", printable(path)))]);
        if let Some((_, position)) = page.next {
            return cut(content, 0, Some(position), late_remark);
        }
        (heading_shown, within) = (0, None);
    }
    Ok(Page::new(content).with_note(late_remark))
}

/// A host adds its reason for a refusal only to a call that fails as a whole.
fn describe(error: &Error) -> String {
    let hint = " If a guard hides it, read_file says which, and how --allow lifts that.";
    format!("{error}{}", if error.code == Code::DENIED { hint } else { "" })
}

/// Adds what fits of `text`, and returns its length.
fn add(content: &mut String, room: &mut Room, text: &str) -> usize {
    let part = if content.is_empty() { room.fitting_some(text) } else { room.fitting(text) };
    content.push_str(part);
    room.spend(part);
    part.len()
}

fn text_of(roots: &Roots, path: &str, room: Room, resume: Option<Position>) -> Result<TextPage> {
    let file = roots.locate(path)?.open_file()?;
    match read(&file, &Range::default(), room, resume)? {
        Reading::Text(page) => Ok(page),
        Reading::Binary(binary) => Err(file.error(Code::NOT_TEXT, &binary.refusal(&file, file.stat()?.size))),
    }
}
