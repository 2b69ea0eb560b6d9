//! Sections by a PDF's own outline, whose entries give a title and a page. Its text may not set them as headings.

use std::ops::{Range, RangeInclusive};

use super::titles::{Likeness, Title};
use super::{Found, matches, next_of_rank, with_marker};
use crate::read::conversion::Converted;
use crate::read::overview::{Entry, title_of};

/// A shorter line is not taken for the start of a title that goes on in the next.
const WRAPPED: usize = 30;

/// The pages that are needed, if `outline` has just what is wanted. Else all have to be read, for their headings.
pub fn pages(outline: &[Entry], wanted: &str) -> Option<RangeInclusive<usize>> {
    let found = matches(outline, wanted).filter(|found| found.likeness.is_exact())?;
    let firsts = found.indexes.iter().map(|index| page_of(&outline[*index]).unwrap_or(1));
    let last = |index: &usize| end_of(outline, *index).and_then(page_of).unwrap_or(usize::MAX);
    Some(firsts.min()?..=found.indexes.iter().take(super::MAX_MATCHES).map(last).max()?)
}

/// There is none if the entry's page has not been converted, or if it has neither a page nor a line of text.
pub fn find(converted: &Converted, index: usize) -> Option<Found> {
    let (text, outline) = (&converted.text, &converted.findings.outline);
    let mut remarks = Vec::new();
    let mut remark = |entry: &Entry, outcome| {
        let (title, place) = (title_of(&entry.title), entry.place.as_deref().unwrap_or("the rest"));
        remarks.push(format!("The outline's \"{title}\" is not in the text, so this {outcome} {place}."));
    };
    let page = page_text(converted, &outline[index])?;
    let title = line_of(text, page.clone(), &outline[index]).or_else(|| {
        remark(&outline[index], "starts with");
        page_of(&outline[index]).map(|_| page.start..page.start)
    })?;
    let end = end_of(outline, index).and_then(|next| {
        let page = page_text(converted, next)?;
        let page = page.start.max(title.end)..page.end.max(title.end);
        let line = line_of(text, page.clone(), next);
        Some(line.map(|line| with_marker(converted, line.start)).unwrap_or_else(|| {
            remark(next, "takes in all of");
            with_marker(converted, page.end)
        }))
    });
    Some(Found { range: with_marker(converted, title.start)..end.unwrap_or(text.len()), remarks })
}

fn page_of(entry: &Entry) -> Option<usize> {
    entry.place.as_ref()?.strip_prefix("page ")?.parse().ok()
}

/// The entry that ends a section. An outline need not be in the order of the pages.
fn end_of(outline: &[Entry], index: usize) -> Option<&Entry> {
    let first = page_of(&outline[index]);
    next_of_rank(outline, index)
        .map(|next| &outline[next])
        .find(|next| page_of(next).is_none_or(|page| Some(page) >= first))
}

/// An entry that leads to no page may be anywhere.
fn page_text(converted: &Converted, entry: &Entry) -> Option<Range<usize>> {
    if entry.place.is_none() {
        return Some(0..converted.text.len());
    }
    let pages = &converted.findings.sections;
    let index = pages.iter().position(|page| Some(&page.label) == entry.place.as_ref())?;
    Some(pages[index].offset..pages.get(index + 1).map_or(converted.text.len(), |next| next.offset))
}

/// The line that is most likely the title of `entry`. A running head can repeat a title, so a heading wins.
fn line_of(text: &str, within: Range<usize>, entry: &Entry) -> Option<Range<usize>> {
    let (title, mut start) = (Title::new(&entry.title), within.start);
    let lines = text[within].split_inclusive('\n').filter_map(|line| {
        let range = start..start + line.len();
        start = range.end;
        let (own, is_heading) = (Title::new(line), line.starts_with('#'));
        let is_exact = |one: &Title, other| one.likeness(other).is_some_and(|likeness| likeness.is_exact());
        let rank = match is_exact(&title, &own) {
            _ if line.trim().is_empty() || line.starts_with("<!--") => return None,
            true if is_heading => 0,
            // A title may take two lines, or have its paragraph on the same line.
            _ if is_heading && (own.starts(&title) || is_exact(&own, &title)) => 1,
            true => 2,
            false if title.starts(&own) || (line.len() > WRAPPED && own.starts(&title)) => 3,
            false if is_heading && title.likeness(&own) == Some(Likeness::SomeWords) => 4,
            false => return None,
        };
        Some((rank, range))
    });
    lines.min_by_key(|(rank, _)| *rank).map(|(_, range)| range)
}
