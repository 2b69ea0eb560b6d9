//! A file's text, one page at a time. Memory grows with the page and not with the file.

use std::borrow::Cow;

use rootbound_kit::{Error, Result, Room};
use serde::{Deserialize, Serialize};

use super::lines;
use crate::fs::{Contents, File, Stamp};
use crate::text::{Binary, Codec, Format, HEAD, Offsets, Text, without_partial_character};

#[derive(Default)]
pub struct Range {
    pub start_line: Option<u64>,
    pub max_lines: Option<u64>,
    pub tail: Option<u64>,
    pub line_numbers: bool,
    pub encoding: Option<Codec>,
}

impl Range {
    pub fn check(&self) -> Result<()> {
        if self.tail.is_some() && self.start_line.is_some() {
            return Err(Error::invalid("`tail` and `start_line` both say where to start. Give only one."));
        }
        if [self.start_line, self.max_lines, self.tail].contains(&Some(0)) {
            return Err(Error::invalid("lines are counted from 1."));
        }
        Ok(())
    }
}

pub enum Reading {
    Text(TextPage),
    Binary(Binary),
}

pub struct TextPage {
    pub text: String,
    pub note: Option<String>,
    /// If there is more: what this page showed, and where the next one starts.
    pub next: Option<(String, Position)>,
}

/// Tuples keep cursors short.
#[derive(Clone, Serialize, Deserialize)]
pub struct Position(Stamp, Progress);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "[u64; 5]", into = "[u64; 5]")]
struct Progress {
    offset: u64,
    /// The number of the line at `offset`. In a tail without line numbers it counts from the tail.
    line: u64,
    /// How many bytes of that line's number have been shown.
    number_shown: u64,
    /// Zero for no limit, else one more than the lines left to show.
    lines_left: u64,
    /// Where the tail starts, while the lines before it are still being counted.
    tail_start: u64,
}

impl From<[u64; 5]> for Progress {
    fn from(fields: [u64; 5]) -> Self {
        // A cursor can hold anything, and sums of these must not overflow.
        let [offset, line, number_shown, lines_left, tail_start] = fields.map(|field| field.min(1 << 62));
        Self { offset, line: line.max(1), number_shown, lines_left, tail_start }
    }
}

impl From<Progress> for [u64; 5] {
    fn from(at: Progress) -> Self {
        [at.offset, at.line, at.number_shown, at.lines_left, at.tail_start]
    }
}

impl Progress {
    fn start(file: &File, text: &Text, size: u64, range: &Range) -> Result<Self> {
        let most = range.max_lines.into_iter().chain(range.tail).min();
        let tail_start = range.tail.map(|count| lines::start_of_last(file, text, size, count)).transpose()?;
        let offset = tail_start.filter(|_| !range.line_numbers).unwrap_or(text.start);
        Ok([offset, 1, 0, most.map_or(0, |most| most.saturating_add(1)), tail_start.unwrap_or(0)].into())
    }

    fn has_shown_all_lines(&self) -> bool {
        self.lines_left == 1
    }
}

/// `range` has been checked.
pub fn read(file: &File, range: &Range, room: Room, resume: Option<Position>) -> Result<Reading> {
    if let Some(Position(stamp, _)) = resume {
        file.require_continuation(stamp)?;
    }
    let size = file.stat()?.size;
    let head = file.read(0, HEAD)?;
    let mut text = match Format::sniff_or(range.encoding, &head) {
        Format::Text(text) => text,
        Format::Binary(binary) => return Ok(Reading::Binary(binary)),
    };
    let mut at = match resume {
        Some(Position(_, at)) => at,
        None => Progress::start(file, &text, size, range)?,
    };
    let page = |text: String, note, next| Ok(Reading::Text(TextPage { text, note, next }));

    let goal = if range.tail.is_some() {
        (at.tail_start, u64::MAX)
    } else {
        (u64::MAX, range.start_line.unwrap_or(1))
    };
    if !lines::advance(file, &text, (&mut at.offset, &mut at.line), goal)? {
        let shown = format!("nothing yet: the search for the first line is at byte {} of {size}", at.offset);
        return page(String::new(), None, Some((shown, Position(file.stamp()?, at))));
    }
    at.tail_start = 0;

    // Enough to overfill the room, so that a character split by the read is never shown. Other
    // encodings can take twice the bytes that UTF-8 does.
    let most = room.chars.map_or(room.bytes, |chars| room.bytes.min(chars.saturating_mul(4)));
    let wanted = |codec| 16 + if codec == Codec::UTF_8 { most } else { 2 * most };
    let assumed = text.codec;
    let mut bytes =
        if head.len() < HEAD && at.offset == 0 { head } else { file.read(at.offset, wanted(assumed))? };
    text.settle(file, at.offset, &bytes)?;
    if text.codec != assumed {
        bytes = file.read(at.offset, wanted(text.codec))?;
    } else if text.codec == Codec::UTF_8 && bytes.len() == wanted(assumed) {
        // Valid UTF-8 is used without a copy.
        bytes.truncate(without_partial_character(&bytes).len());
    }
    if bytes.is_empty() {
        return page(String::new(), Some(why_nothing(file, &text, at, range)?), None);
    }

    let first = at;
    let (decoded, has_bad_bytes) = text.codec.decode(&bytes);
    let (content, used) = fill(&decoded, range.line_numbers, room, &mut at);
    let is_all = used == decoded.len() || at.has_shown_all_lines();
    at.offset += Offsets::new(text.codec, &bytes, decoded.as_bytes()).in_bytes(used) as u64;

    let bad_bytes = (has_bad_bytes && content.contains(char::REPLACEMENT_CHARACTER))
        .then(|| format!("Bytes that are not valid {} show as \u{FFFD}.", text.codec.name()));
    let note = text.guess_note().into_iter().chain(bad_bytes).reduce(|notes, note| notes + " " + &note);
    if is_all {
        return page(content.into_owned(), note, None);
    }
    let mut shown = format!("bytes {}-{} of {}", first.offset, at.offset, size.max(at.offset));
    if range.tail.is_none() || range.line_numbers {
        shown += &format!(" (lines {}-{})", first.line, at.line - u64::from(decoded[..used].ends_with('\n')));
    }
    page(content.into_owned(), note, Some((shown, Position(file.stamp()?, at))))
}

/// The page's content, and how many bytes of `decoded` it shows.
fn fill<'a>(
    decoded: &'a str,
    line_numbers: bool,
    mut room: Room,
    at: &mut Progress,
) -> (Cow<'a, str>, usize) {
    let last_wanted =
        usize::try_from(at.lines_left.saturating_sub(1)).ok().and_then(|left| left.checked_sub(1));
    let end = last_wanted.and_then(|last| Codec::UTF_8.line_ends(decoded.as_bytes()).nth(last));
    let wanted = &decoded[..end.unwrap_or(decoded.len())];
    let first_line = at.line;
    let (content, used) = if line_numbers {
        let (mut content, mut used) = (String::new(), 0);
        for line in wanted.split_inclusive('\n') {
            let number = format!("{}\t", at.line);
            let number = &number[at.number_shown.min(number.len() as u64) as usize..];
            let numbered = [number, line].concat();
            let part =
                if content.is_empty() { room.fitting_some(&numbered) } else { room.fitting(&numbered) };
            // A number belongs on the same page as the start of its line.
            if part.len() <= number.len() && !content.is_empty() {
                break;
            }
            content.push_str(part);
            room.spend(part);
            used += part.len().saturating_sub(number.len());
            at.number_shown += part.len().min(number.len()) as u64;
            if !part.ends_with('\n') {
                break;
            }
            (at.line, at.number_shown) = (at.line + 1, 0);
        }
        (Cow::Owned(content), used)
    } else {
        let content = room.fitting_some(wanted);
        // Only a next page needs the count.
        if content.len() < decoded.len() {
            at.line += Codec::UTF_8.count_line_ends(content.as_bytes());
        }
        (Cow::Borrowed(content), content.len())
    };
    if at.lines_left > 0 {
        at.lines_left = at.lines_left.saturating_sub(at.line - first_line).max(1);
    }
    (content, used)
}

fn why_nothing(file: &File, text: &Text, at: Progress, range: &Range) -> Result<String> {
    let lines = at.line - u64::from(lines::starts_line(file, text, at.offset)?);
    Ok(match range.start_line {
        _ if at.offset <= text.start => "The file is empty.".into(),
        Some(start) if start > lines => {
            format!("Line {start} is past the end: the file's last line is {lines}.")
        }
        _ => "The file ends here.".into(),
    })
}
