//! A page made of one line per result.

use std::fmt::Write;

use rootbound_kit::{Call, Page, Result, Room, remarks};

use crate::find::{Flow, Outcome, Position};

pub const DEFAULT_MAX_RESULTS: u64 = 300;

pub struct Lines {
    content: String,
    /// Kept only for its capacity.
    line: String,
    room: Room,
    most: u64,
    /// Whole lines on earlier pages, and on this one.
    earlier: u64,
    count: u64,
    /// How much of the next line has been shown, for a line that is longer than a page.
    partly_shown: usize,
}

impl Lines {
    /// The page for `call`, of at `most` so many lines, and where its results start.
    pub fn new(call: &Call<'_>, most: u64) -> Result<(Self, Option<Position>)> {
        let (resume, earlier, partly_shown) = match call.position::<(Position, u32, usize)>()? {
            Some((position, earlier, partly_shown)) => (Some(position), earlier.into(), partly_shown),
            None => (None, 0, 0),
        };
        Ok((
            Self {
                content: String::new(),
                line: String::new(),
                room: call.room,
                most,
                earlier,
                count: 0,
                partly_shown,
            },
            resume,
        ))
    }

    pub fn add(&mut self, line: std::fmt::Arguments<'_>) -> Flow {
        self.line.clear();
        // Writing to a string cannot fail.
        let _ = writeln!(self.line, "{line}");
        let line = &self.line;
        let rest = line.get(self.partly_shown..).filter(|rest| !rest.is_empty()).unwrap_or(line);
        let part =
            if self.content.is_empty() { self.room.fitting_some(rest) } else { self.room.fitting(rest) };
        let is_whole = part.len() == rest.len();
        if self.count == self.most || (!is_whole && !self.content.is_empty()) {
            return Flow::Stop;
        }
        self.content.push_str(part);
        self.room.spend(part);
        self.count += u64::from(is_whole);
        self.partly_shown = if is_whole { 0 } else { line.len() - rest.len() + part.len() };
        if is_whole { Flow::Go } else { Flow::Stop }
    }

    /// Adds whole `lines` if they all fit, and returns whether they did.
    pub fn add_all(&mut self, lines: &str) -> bool {
        let count = self.count + bytecount::count(lines.as_bytes(), b'\n') as u64;
        if self.is_within_a_line() || count > self.most || self.room.fitting(lines).len() < lines.len() {
            return false;
        }
        self.content.push_str(lines);
        self.room.spend(lines);
        self.count = count;
        true
    }

    pub fn is_within_a_line(&self) -> bool {
        self.partly_shown > 0
    }

    /// The content, and about how much of the page it takes, from 0 to 1.
    pub fn into_content(self) -> (String, f32) {
        let length = self.content.len() as f32;
        let by_length = length / (length + self.room.plain_characters() as f32);
        (self.content, by_length.max(self.count as f32 / self.most as f32))
    }

    /// Whether the whole result, on all pages, has no line.
    pub fn is_empty(&self, outcome: &Outcome) -> bool {
        self.earlier == 0 && self.content.is_empty() && outcome.next.is_none()
    }

    pub fn finish(self, outcome: &Outcome, remark: Option<String>) -> Page {
        let (first, last) = (self.earlier + 1, self.earlier + self.count);
        let page = Page::new(self.content).with_note(remarks([remark, outcome.skipped.note()]));
        let Some(next) = &outcome.next else { return page };
        let shown = match (self.count, outcome.total) {
            (0, _) if self.partly_shown > 0 => format!("part of line {first}"),
            (0, _) => "no more results yet; not everything has been searched".into(),
            (_, Some(total)) => format!("lines {first}-{last} of {total}"),
            (_, None) => format!("lines {first}-{last} of a total not yet known"),
        };
        page.cut(shown, &(next, u32::try_from(last).unwrap_or(u32::MAX), self.partly_shown))
    }
}
