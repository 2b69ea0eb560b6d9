//! What the first page of a long document says about the rest.

use std::fmt::{self, Display, Formatter};

use super::conversion::Converted;

/// How many bytes a list of headings or sheets may take.
const MAX_LIST: usize = 1200;
const MAX_TITLE: usize = 60;

#[derive(Debug)]
pub struct Entry {
    /// The outermost level is the lowest.
    pub level: usize,
    pub title: String,
    /// Such as `page 3`.
    pub place: Option<String>,
}

impl Display for Entry {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str(&title_of(&self.title))?;
        self.place.iter().try_for_each(|place| write!(formatter, " ({place})"))
    }
}

pub fn of(converted: &Converted) -> Option<String> {
    let findings = &converted.findings;
    let length = match &findings.length {
        Some(length) => Some(format!("It has {length}. Go to any with `pages`.")),
        None => converted.is_complete.then(|| format!("Its text takes {} bytes.", converted.text.len())),
    };
    let contents = findings.overview.clone().or_else(|| outline(headings(converted)));
    rootbound_kit::remarks([length, contents.filter(|contents| !contents.is_empty())])
}

/// Lists as many levels as fit, and at least the start of the outermost.
pub fn outline(mut entries: Vec<Entry>) -> Option<String> {
    let mut levels: Vec<_> = entries.iter().map(|entry| entry.level).collect();
    levels.sort_unstable();
    levels.dedup();
    let size = |entry: &Entry| entry.title.len().min(MAX_TITLE) + 16;
    while entries.iter().map(size).sum::<usize>() > MAX_LIST {
        let deepest = levels.pop()?;
        // A title above all the rest is no outline by itself.
        if entries.iter().filter(|entry| entry.level < deepest).count() < 3 {
            break;
        }
        entries.retain(|entry| entry.level < deepest);
    }
    let top = entries.iter().map(|entry| entry.level).min()?;
    let items = entries.iter().map(|entry| format!("{} {entry}", "#".repeat((entry.level - top + 1).min(6))));
    Some(format!("Outline: {}. Go to any with `section`.", list(items)))
}

/// Joins the first of `items`, and counts the others.
pub fn list(mut items: impl Iterator<Item = String>) -> String {
    let mut listed = items.next().unwrap_or_default();
    while listed.len() < MAX_LIST {
        let Some(item) = items.next() else { break };
        listed.extend(["; ", &item]);
    }
    match items.count() {
        0 => listed,
        more => format!("{listed}; and {more} more"),
    }
}

/// A note is one line, so a title in it is short and has no line break.
pub fn title_of(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_TITLE)];
    let words: Vec<_> = start.split(|gap: char| gap.is_whitespace() || gap.is_control()).collect();
    let dots = if start.len() < text.len() { "…" } else { "" };
    format!("{}{dots}", words.join(" ").trim())
}

pub fn headings(converted: &Converted) -> Vec<Entry> {
    let sections = &converted.findings.sections;
    let entries = converted.headings.iter().map(|heading| {
        let before = sections.partition_point(|section| section.offset <= heading.title.start);
        Entry {
            level: heading.level,
            title: converted.text[heading.title.clone()].replace("**", ""),
            place: sections[..before].last().map(|section| section.label.clone()),
        }
    });
    entries.collect()
}
