//! Cuts a page of the result from what a reader has made, and says where the next one starts.

use rootbound_kit::{Page, Room, remarks};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::conversion::Converted;
use super::conversion::{Bookmark, Flaw, Request};
use super::overview;
use super::problem::{Outcome, Problem};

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
    /// The length of the whole text, if the first page has measured it.
    total: Option<usize>,
}

/// A position as a cursor holds it: the edition, then its fields, with the bookmark as a distance and a state.
#[derive(Deserialize, Serialize)]
struct Stored(u8, u32, usize, Option<(usize, Value)>, Option<usize>);

impl Position {
    pub fn first(checksum: u32) -> Self {
        Self { checksum, start: 0, from: None, total: None }
    }

    /// There is none in a cursor of another edition.
    pub fn parse(stored: &Value) -> Option<Self> {
        let Stored(edition, checksum, start, from, total) = Stored::deserialize(stored).ok()?;
        let from = match from {
            Some((distance, state)) => Some(Bookmark { offset: start.checked_sub(distance)?, state }),
            None => None,
        };
        (edition == EDITION && start <= MAX_OFFSET).then_some(Self { checksum, start, from, total })
    }

    fn stored(self) -> Stored {
        let from = self.from.map(|bookmark| (self.start - bookmark.offset, bookmark.state));
        Stored(EDITION, self.checksum, self.start, from, self.total)
    }
}

pub fn page(converted: &Converted, position: &Position, request: Request<'_>) -> Outcome<Page> {
    let findings = &converted.findings;
    let text_start = position.from.as_ref().map_or(0, |bookmark| bookmark.offset);
    let skipped = position.start - text_start;
    let rest = converted.text.get(skipped..).ok_or(Problem::BadCursor)?;
    let shown = fitting_lines(rest, request.room);
    let is_first = position.start == 0;
    let is_last = converted.is_complete && shown.len() == rest.len();

    let mut notes = Vec::new();
    if is_first {
        notes.extend(findings.remarks.iter().cloned());
        notes.extend(rest.is_empty().then(|| "The document holds no text.".into()));
    }
    let is_shown = |flaw: &&Flaw| flaw.offset > skipped && flaw.offset <= skipped + shown.len();
    notes.extend(list_flaws(findings.flaws.iter().filter(is_shown).collect()));
    if is_first && !is_last && request.selection.is_whole() {
        notes.extend(overview::of(converted));
    }
    let page = Page::new(shown).with_note(remarks(notes.into_iter().map(Some)));
    if is_last {
        return Ok(page);
    }

    let end = position.start + shown.len();
    let total = position.total.or(converted.is_complete.then(|| text_start + converted.text.len()));
    let nearest = findings.bookmarks.iter().rfind(|bookmark| bookmark.offset <= end);
    let from = nearest.or(position.from.as_ref()).cloned();
    let section = findings.sections.iter().rfind(|section| section.offset < skipped + shown.len());
    let extent = [
        format!("bytes {}-{end}", position.start + 1),
        total.map(|total| format!(" of {total}")).unwrap_or_default(),
        section.map(|section| format!(", as far as {}", section.label)).unwrap_or_default(),
    ];
    Ok(page.cut(extent.concat(), &Position { checksum: position.checksum, start: end, from, total }.stored()))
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
