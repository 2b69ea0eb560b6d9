//! Which sizes of text are headings. They are learned from a sample of the pages and then kept in the
//! bookmark, so that a page is written alike wherever a reading starts.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::layout::{Line, Phrase};

/// How much larger than the body text a heading is.
const HEADING_RATIO: f32 = 1.15;
pub const LONGEST_HEADING: usize = 200;
/// Long lines count for more, so that the small print of tables does not pass for the body text.
const PROSE_LENGTH: usize = 70;
const PROSE_WEIGHT: usize = 4;
const MAX_LEVEL: usize = 6;

/// How much text there is of each size.
#[derive(Default)]
pub struct Usage(BTreeMap<u8, usize>);

/// Sizes are in half points.
#[derive(Clone, Deserialize, Serialize)]
pub struct Headings {
    body: u8,
    /// The largest first.
    sizes: Vec<u8>,
}

impl Usage {
    pub fn add(&mut self, lines: &[Line]) {
        for line in lines.iter().map(|line| Phrase::new(line)) {
            let weight = if length(&line) >= PROSE_LENGTH { PROSE_WEIGHT } else { 1 };
            let used = self.0.entry(size_class(&line)).or_default();
            *used = used.saturating_add(length(&line).saturating_mul(weight));
        }
    }

    pub fn headings(&self) -> Headings {
        // Small print can outweigh the body text, so the largest size in wide use counts as the body.
        let most = self.0.values().copied().max().unwrap_or(0);
        let body = self.0.iter().rfind(|(_, used)| **used > most / 2).map_or(u8::MAX, |(size, _)| *size);
        let sizes = self.0.keys().rev().copied().filter(|size| stands_out(*size, body));
        Headings { body, sizes: sizes.take(MAX_LEVEL - 1).collect() }
    }
}

impl Headings {
    pub fn level(&self, line: &Phrase<'_>) -> Option<usize> {
        let size = size_class(line);
        let is_heading = stands_out(size, self.body) && length(line) <= LONGEST_HEADING;
        is_heading.then(|| 1 + self.sizes.iter().take(MAX_LEVEL - 1).filter(|larger| **larger > size).count())
    }
}

fn stands_out(size: u8, body: u8) -> bool {
    f32::from(size) >= f32::from(body.max(1)) * HEADING_RATIO
}

fn size_class(line: &Phrase<'_>) -> u8 {
    (line.place.size * 2.0).round() as u8
}

fn length(line: &Phrase<'_>) -> usize {
    line.words.iter().map(|word| word.text.len() + 1).sum()
}
