//! The part of a document that `pages`, `sheet`, `rows` and `section` ask for.

use std::ops::RangeInclusive;

use rootbound_kit::{Error, Result, excerpt};

use super::problem::{Outcome, Problem};

const MAX_RANGES: usize = 100;

#[derive(Default)]
pub struct Selection {
    /// None means all pages.
    ranges: Vec<RangeInclusive<usize>>,
    pub sheet: Option<String>,
    pub images: Option<bool>,
    /// By the sheet's own numbers.
    pub rows: Option<RangeInclusive<u32>>,
    pub section: Option<String>,
}

impl Selection {
    pub fn parse(
        pages: Option<&str>,
        sheet: Option<&str>,
        rows: Option<&str>,
        section: Option<&str>,
    ) -> Result<Self> {
        let is_part = |text: &&str| !text.trim().eq_ignore_ascii_case("all");
        let mut selection = Self {
            ranges: Vec::new(),
            images: None,
            sheet: sheet.map(String::from),
            rows: rows.filter(|rows| !rows.trim().is_empty()).filter(is_part).map(row_range).transpose()?,
            section: section.map(str::trim).filter(|title| !title.is_empty()).map(String::from),
        };
        let Some(pages) = pages.filter(is_part) else {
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

    /// Whether all of the document is asked for, or all of a sheet.
    pub fn is_whole(&self) -> bool {
        !self.has_pages() && self.rows.is_none() && self.section.is_none()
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

fn row_range(text: &str) -> Result<RangeInclusive<u32>> {
    // A spreadsheet writes rows as `2:5`.
    let rows = range(&text.replace(':', "-")).ok_or_else(|| {
        Error::invalid(format!(
            "`rows` counts from 1 and is one range, like 5, 1-20 or 100-, not {}.",
            excerpt(text)
        ))
    })?;
    let [first, last] = [rows.start(), rows.end()].map(|row| u32::try_from(*row).unwrap_or(u32::MAX));
    Ok(first..=last)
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
