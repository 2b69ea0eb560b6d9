//! Cuts a page of the result from what a reader has made, and says where the next one starts.

use std::ops::Range;
use std::slice;

use rootbound_kit::{Page, Room, remarks};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::conversion::Converted;
use super::conversion::{Bookmark, Flaw, Request};
use super::pictures::Pictures;
use super::problem::{Outcome, Problem};
use super::{overview, section};

/// It changes whenever the readers' text does, since an offset into the older text would mislead.
const EDITION: u8 = 3;
/// How many page numbers a remark lists.
const MAX_LISTED: usize = 10;
/// No text is this long, and sums of such offsets cannot overflow.
const MAX_OFFSET: usize = 1 << 30;

pub struct Position {
    /// Of the file's stamp, to notice a change between pages.
    pub checksum: u32,
    pub start: usize,
    pub from: Option<Bookmark>,
    /// Where the text or the section ends, if the first page has measured it.
    end: Option<usize>,
    /// Where the section starts, or 0.
    origin: usize,
}

/// A position as a cursor holds it: the edition, then its fields, with the bookmark as a distance and a state.
#[derive(Deserialize, Serialize)]
struct Stored(u8, u32, usize, Option<(usize, Value)>, Option<usize>, usize);

impl Position {
    pub fn first(checksum: u32) -> Self {
        Self { checksum, start: 0, from: None, end: None, origin: 0 }
    }

    /// There is none in a cursor of another edition.
    pub fn parse(stored: &Value) -> Option<Self> {
        let Stored(edition, checksum, start, from, end, origin) = Stored::deserialize(stored).ok()?;
        let from = match from {
            Some((distance, state)) => Some(Bookmark { offset: start.checked_sub(distance)?, state }),
            None => None,
        };
        (edition == EDITION && (origin..=MAX_OFFSET).contains(&start)).then_some(Self {
            checksum,
            start,
            from,
            end,
            origin,
        })
    }

    fn stored(self) -> Stored {
        let from = self.from.map(|bookmark| (self.start - bookmark.offset, bookmark.state));
        Stored(EDITION, self.checksum, self.start, from, self.end, self.origin)
    }
}

pub fn page(converted: &Converted, position: &Position, request: Request<'_>) -> Outcome<(Page, Pictures)> {
    let findings = &converted.findings;
    if request.selection.rows.is_some() && !findings.has_rows {
        let instead =
            if findings.length.is_some() { "`pages` or `section`" } else { "`section`, or neither" };
        return Err(Problem::NoSuchPart(format!("is no workbook, so `rows` does not apply. Use {instead}.")));
    }
    let mut notes = Vec::new();
    if position.start > 0 {
        return cut(converted, position, request, notes);
    }
    notes.extend(findings.remarks.iter().cloned());
    if request.selection.images == Some(true)
        && !findings.sections.iter().any(|it| it.label.starts_with("page "))
    {
        notes.push("Only a PDF's pages can be shown as images.".into());
    }
    let Some(wanted) = &request.selection.section else {
        notes.extend(converted.text.is_empty().then(|| "The document holds no text.".into()));
        return cut(converted, position, request, notes);
    };
    let chosen = section::choose(converted, wanted, request.room)?;
    notes.extend(chosen.remarks.iter().cloned());
    if let [Range { start, end }] = chosen.ranges[..] {
        let position =
            Position { start, end: Some(end), origin: start, ..Position::first(position.checksum) };
        return cut(converted, &position, request, notes);
    }
    notes.extend(flaws_within(converted, &chosen.ranges));
    notes.extend((request.selection.images == Some(true)).then(|| "For images, choose one section.".into()));
    Ok((
        Page::new(chosen.text(converted)).with_note(remarks(notes.into_iter().map(Some))),
        Pictures::default(),
    ))
}

fn cut(
    converted: &Converted,
    position: &Position,
    request: Request<'_>,
    mut notes: Vec<String>,
) -> Outcome<(Page, Pictures)> {
    let findings = &converted.findings;
    let text_start = position.from.as_ref().map_or(0, |bookmark| bookmark.offset);
    let text_end = text_start + converted.text.len();
    let end = position.end.or(converted.is_complete.then_some(text_end));
    let rest_end = end.map_or(text_end, |end| end.min(text_end));
    let skipped = position.start - text_start;
    let rest = converted.text.get(skipped..rest_end.saturating_sub(text_start)).ok_or(Problem::BadCursor)?;
    let is_start = position.start == position.origin;
    let pictures = Pictures::within(skipped..skipped + rest.len(), is_start, converted, request.selection);
    let shown = fitting_lines(rest, pictures.narrow(request.room));
    let is_last = (converted.is_complete || end == Some(rest_end)) && shown.len() == rest.len();

    notes.extend(flaws_within(converted, slice::from_ref(&(skipped..skipped + shown.len()))));
    if position.start == 0 && !is_last && request.selection.is_whole() {
        notes.extend(overview::of(converted));
    }
    let page = Page::new(shown).with_note(remarks(notes.into_iter().map(Some)));
    if is_last {
        return Ok((page, pictures));
    }

    let (start, origin) = (position.start + shown.len(), position.origin);
    let nearest = findings.bookmarks.iter().rfind(|bookmark| bookmark.offset <= start);
    let from = nearest.or(position.from.as_ref()).cloned();
    let section = findings.sections.iter().rfind(|section| section.offset < skipped + shown.len());
    let extent = [
        format!("bytes {}-{}", position.start - origin + 1, start - origin),
        end.map(|end| format!(" of {}", end.saturating_sub(origin))).unwrap_or_default(),
        section.map(|section| format!(", as far as {}", section.label)).unwrap_or_default(),
    ];
    let next = Position { checksum: position.checksum, start, from, end, origin };
    Ok((page.cut(extent.concat(), &next.stored()), pictures))
}

fn flaws_within(converted: &Converted, ranges: &[Range<usize>]) -> Vec<String> {
    let is_within =
        |flaw: &&Flaw| ranges.iter().any(|range| flaw.offset > range.start && flaw.offset <= range.end);
    list_flaws(converted.findings.flaws.iter().filter(is_within).collect())
}

/// A table row or a paragraph is easier to read whole.
fn fitting_lines(text: &str, room: Room) -> &str {
    let fitting = room.fitting_some(text);
    match fitting.rfind('\n') {
        Some(line_end) if fitting.len() < text.len() && line_end >= fitting.len() / 2 => {
            &fitting[..=line_end]
        }
        _ => fitting,
    }
}

/// Gives one sentence for each kind of flaw.
pub fn list_flaws(mut flaws: Vec<&Flaw>) -> Vec<String> {
    flaws.sort_by_key(|flaw| flaw.what);
    let sentence = |alike: &[&Flaw]| {
        let listed: Vec<_> = alike.iter().take(MAX_LISTED).map(|flaw| flaw.page.to_string()).collect();
        let more = match alike.len() - listed.len() {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        format!("{}: page {}{more}.", alike[0].what, listed.join(", "))
    };
    flaws.chunk_by(|one, other| one.what == other.what).map(sentence).collect()
}

#[cfg(test)]
pub mod testing {
    use rootbound_kit::FETCH;
    use serde_json::{Value, json};

    use crate::testing::Memory;

    /// Every page at `size` bytes of the part that `arguments` ask for.
    pub fn pages_of_part(file: &[u8], size: usize, mut arguments: Value) -> Vec<Value> {
        let mut memory = Memory::new();
        (memory.settings.max_bytes, memory.settings.json) = (size, true);
        memory.put("file", file);
        arguments["path"] = "file".into();
        let first = memory.call("read_document", arguments).unwrap();
        let pages = std::iter::successors(Some(first), |page| {
            Some(memory.call(FETCH, json!({"cursor": page.cursor.as_ref()?})).unwrap())
        });
        pages.map(|page| serde_json::from_str(&page.text).unwrap()).collect()
    }
}
