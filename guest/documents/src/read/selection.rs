//! The part of a document that `pages` and `sheet` ask for.

use std::ops::RangeInclusive;

use rootbound_kit::{Error, Result, excerpt};

use super::problem::{Outcome, Problem};

const MAX_RANGES: usize = 100;

#[derive(Default)]
pub struct Selection {
    /// None means all pages.
    ranges: Vec<RangeInclusive<usize>>,
    pub sheet: Option<String>,
}

impl Selection {
    pub fn parse(
        pages: Option<&str>,
        sheet: Option<&str>,
        _rows: Option<&str>,
        _section: Option<&str>,
    ) -> Result<Self> {
        let mut selection = Self { ranges: Vec::new(), sheet: sheet.map(String::from) };
        let Some(pages) = pages.filter(|pages| !pages.trim().eq_ignore_ascii_case("all")) else {
            return Ok(selection);
        };
        let ranges: Option<Vec<_>> = pages.split(',').map(range).collect();
        selection.ranges = ranges.filter(|ranges| ranges.len() <= MAX_RANGES).ok_or_else(|| {
            Error::invalid(format!(
                "`pages` counts from 1 and is written like 3, 2-5, 7- or 1,4-6, with at most {MAX_RANGES} \
                 ranges, not {}.",
                excerpt(pages)
            ))
        })?;
        Ok(selection)
    }

    pub fn has_pages(&self) -> bool {
        !self.ranges.is_empty()
    }

    pub fn is_whole(&self) -> bool {
        !self.has_pages() && self.sheet.is_none()
    }

    /// The pages come in the document's order. A range may end after the last one, but not start there.
    pub fn pages_among(&self, count: usize, noun: &str) -> Outcome<Vec<usize>> {
        if let Some(first) = self.ranges.iter().map(RangeInclusive::start).find(|first| **first > count) {
            return Err(Problem::NoSuchPart(format!("has no {noun} {first}: its last is {count}.")));
        }
        let is_selected = |page: &usize| self.ranges.iter().any(|range| range.contains(page));
        Ok((1..=count).filter(|page| !self.has_pages() || is_selected(page)).collect())
    }
}

fn range(text: &str) -> Option<RangeInclusive<usize>> {
    let (first, last) = text.split_once(['-', '–', '—']).unwrap_or((text, text));
    let first: usize = first.trim().parse().ok()?;
    let last = match last.trim() {
        "" | "end" => usize::MAX,
        number => number.parse().ok()?,
    };
    (1..=last).contains(&first).then_some(first..=last)
}
