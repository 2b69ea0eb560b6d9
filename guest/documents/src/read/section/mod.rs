//! The part of a document's text that `section` asks for, whatever its format.
//!
//! The first page converts the document to find it. Later pages go on from a bookmark, up to its end.

pub mod outline;
#[cfg(test)]
mod tests;
mod titles;

use std::ops::Range;

use rootbound_kit::{Room, excerpt};

use self::titles::{Matches, Wanted};
use super::conversion::Converted;
use super::overview::{self, Entry, list, title_of};
use super::problem::{Outcome, Problem};

/// More matches than this are not given together.
const MAX_MATCHES: usize = 30;
const MAX_NEAREST: usize = 10;

pub struct Chosen {
    /// They ascend. There are several only if they fit on one page together.
    pub ranges: Vec<Range<usize>>,
    pub remarks: Vec<String>,
}

pub struct Found {
    range: Range<usize>,
    remarks: Vec<String>,
}

pub fn choose(converted: &Converted, wanted: &str, room: Room) -> Outcome<Chosen> {
    let (headings, outline) = (overview::headings(converted), &converted.findings.outline);
    let (entries, indexes, is_outline) = match (matches(outline, wanted), matches(&headings, wanted)) {
        (Some(listed), Some(set)) if set.likeness < listed.likeness && !listed.likeness.is_exact() => {
            (&headings, set.indexes, false)
        }
        (Some(listed), _) => (outline, listed.indexes, true),
        (None, Some(set)) => (&headings, set.indexes, false),
        (None, None) => return Err(no_match(wanted, if outline.is_empty() { &headings } else { outline })),
    };
    let choices = || {
        let items =
            indexes.iter().zip(1..).map(|(index, number)| format!("#{number} {}", named(entries, *index)));
        let example = excerpt(&format!("{wanted} #2"));
        format!("{}. For one, give its whole title, or add its number: {example}.", list(items))
    };
    let find = |index: &usize| match is_outline {
        true => outline::find(converted, *index),
        false => Some(under_heading(converted, entries, *index)),
    };
    let mut found: Vec<_> = indexes.iter().take(MAX_MATCHES).filter_map(find).collect();
    if found.is_empty() {
        let entry = &entries[indexes[0]];
        return Err(Problem::NoSuchPart(match entry.place {
            Some(_) => format!("has {entry} outside those pages. Leave out `pages`."),
            None => format!(
                "has {entry} in its outline, with no page or text. Search it by grep with `documents`."
            ),
        }));
    }
    found.sort_by_key(|found| found.range.start);
    let mut chosen = Chosen { ranges: Vec::new(), remarks: Vec::new() };
    for Found { range, remarks } in found {
        match chosen.ranges.last_mut() {
            Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
            _ => chosen.ranges.push(range),
        }
        chosen.remarks.extend(remarks);
    }
    // The other half of the page is for the note.
    let fits = || {
        let twice = chosen.text(converted).repeat(2);
        room.fitting_some(&twice).len() == twice.len()
    };
    let count = indexes.len();
    if count > MAX_MATCHES || (chosen.ranges.len() > 1 && !fits()) {
        return Err(Problem::NoSuchPart(format!(
            "has {count} headings like {}: {}",
            excerpt(wanted),
            choices()
        )));
    }
    chosen.remarks.truncate(2);
    if count > 1 {
        chosen.remarks.push(format!("{count} headings match, and all are given: {}", choices()));
    } else if let Some(place) = &entries[indexes[0]].place
        && !converted.text[chosen.ranges[0].clone()].starts_with("<!--")
    {
        chosen.remarks.push(format!("It starts in {place}."));
    }
    Ok(chosen)
}

impl Chosen {
    pub fn text(&self, converted: &Converted) -> String {
        self.ranges.iter().map(|range| &converted.text[range.clone()]).collect()
    }
}

/// `wanted` may end in a number such as `#2`, which picks one of several matches.
fn matches(entries: &[Entry], wanted: &str) -> Option<Matches> {
    let as_written = Wanted::new(wanted).among(entries);
    let numbered = || {
        let (title, number) = wanted.rsplit_once(" #")?;
        let Matches { likeness, indexes } = Wanted::new(title).among(entries)?;
        Some(Matches {
            likeness,
            indexes: vec![*indexes.get(number.parse::<usize>().ok()?.checked_sub(1)?)?],
        })
    };
    match as_written {
        Some(found) if found.likeness == titles::Likeness::Same => Some(found),
        found => numbered().or(found),
    }
}

fn under_heading(converted: &Converted, entries: &[Entry], index: usize) -> Found {
    let start = |index: usize| {
        let before = &converted.text[..converted.headings[index].title.start];
        with_marker(converted, before.rfind('\n').map_or(0, |end| end + 1))
    };
    let end = next_of_rank(entries, index).next().map_or(converted.text.len(), start);
    Found { range: start(index)..end, remarks: Vec::new() }
}

/// The later entries of the same or a higher level.
fn next_of_rank(entries: &[Entry], index: usize) -> impl Iterator<Item = usize> {
    (index + 1..entries.len()).filter(move |next| entries[*next].level <= entries[index].level)
}

/// Where the line at `offset` starts, or its page, slide or cell if only the marker of that comes before it.
fn with_marker(converted: &Converted, offset: usize) -> usize {
    let (text, sections) = (&converted.text, &converted.findings.sections);
    let start = sections[..sections.partition_point(|section| section.offset <= offset)].last();
    let is_marker = |line: &str| line.is_empty() || (line.starts_with("<!-- ") && line.ends_with(" -->"));
    let start =
        start.map(|section| section.offset).filter(|start| text[*start..offset].lines().all(is_marker));
    text.len() - text[start.unwrap_or(offset)..].trim_start_matches('\n').len()
}

/// A title with its place, or else with the heading above it.
fn named(entries: &[Entry], index: usize) -> String {
    let Entry { title, place, level } = &entries[index];
    let parent = || entries[..index].iter().rfind(|entry| entry.level < *level);
    match place.clone().or_else(|| Some(format!("under {}", title_of(&parent()?.title)))) {
        Some(place) => format!("{} ({place})", title_of(title)),
        None => title_of(title),
    }
}

fn no_match(wanted: &str, entries: &[Entry]) -> Problem {
    Problem::NoSuchPart(if entries.is_empty() {
        "has no headings. Read it without `section`, or search it by grep with `documents`.".into()
    } else {
        let nearest = Wanted::new(wanted).nearest(entries).into_iter().take(MAX_NEAREST);
        format!("has no heading {}. The nearest: {}.", excerpt(wanted), list(nearest.map(Entry::to_string)))
    })
}
