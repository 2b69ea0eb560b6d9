//! A document's text as a search takes it: lines, each with the place where it stands.

use rootbound_kit::Room;

use super::content::Content;
use super::conversion::Converted;
use super::conversion::{Purpose, Request, Section};
use super::formats;
use super::problem::Problem;
use super::selection::Selection;
use super::{limits, overview};

pub struct Extract {
    /// None if the file is no document.
    pub passages: Option<Vec<Passage>>,
    /// Why text is missing.
    pub gap: Option<&'static str>,
    /// How much text was made, kept or not.
    pub cost: usize,
}

pub struct Passage {
    /// Such as `page 3`.
    pub place: Option<String>,
    pub text: String,
}

impl Extract {
    pub fn none(gap: &'static str) -> Self {
        Self { passages: Some(Vec::new()), gap: Some(gap), cost: 0 }
    }
}

pub fn extract(bytes: Vec<u8>) -> Extract {
    let request = Request {
        purpose: Purpose::Searching,
        selection: &Selection::default(),
        from: None,
        start: 0,
        room: Room::of_bytes(limits::TEXT.most),
    };
    match formats::convert(Content::Held(bytes), request) {
        Ok(converted) => Extract {
            gap: (!converted.findings.flaws.is_empty()).then_some("pages without readable text"),
            cost: converted.text.len(),
            passages: Some(passages(converted)),
        },
        Err(Problem::Unknown) => Extract { passages: None, gap: None, cost: 0 },
        Err(Problem::TooLarge(_)) => Extract { cost: limits::TEXT.most, ..Extract::none("too large") },
        Err(Problem::Encrypted) => Extract::none("encrypted"),
        Err(Problem::Scanned) => Extract::none("needs OCR"),
        Err(Problem::Unread { .. }) => Extract::none("unsupported format"),
        Err(_) => Extract::none("damaged"),
    }
}

fn passages(Converted { text, headings, findings, .. }: Converted) -> Vec<Passage> {
    let mut sections = findings.sections;
    if sections.is_empty() {
        // Running text stores no pages, so its headings tell the place.
        sections.extend(headings.into_iter().map(|heading| Section {
            offset: text[..heading.title.start].rfind('\n').unwrap_or(0),
            label: format!("under {}", overview::title_of(&text[heading.title])),
        }));
    }
    let mut passages = Vec::new();
    let (mut start, mut place) = (0, None);
    for section in sections {
        passages.push(Passage { place, text: own_lines(&text[start..section.offset]) });
        start = section.offset;
        place = Some(section.label);
    }
    passages.push(Passage { place, text: own_lines(&text[start..]) });
    passages
}

/// Leaves out the empty lines, and the marker that starts a page or slide.
fn own_lines(text: &str) -> String {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    lines.next_if(|line| line.starts_with("<!-- ") && line.ends_with(" -->"));
    lines.flat_map(|line| [line, "\n"]).collect()
}
