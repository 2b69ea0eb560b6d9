//! Sets a table with spaces, so that each cell stands below what it stands below on the page.

use super::Band;
use crate::read::pdf::geometry::Span;
use crate::read::pdf::layout::Phrase;

const MAX_WIDTH: f32 = 240.0;
const LEAST_GAP: usize = 2;
/// The width of a character, as a share of the font size.
const USUAL_WIDTH: f32 = 0.5;

pub fn set(bands: &[Band<Phrase<'_>>]) -> String {
    let levels = || bands.iter().flatten();
    let spans = levels().flatten().map(|phrase| phrase.place.span);
    let width = spans.reduce(Span::union).unwrap_or_default();
    // A character stands for so little of the page that no cell pushes the next one aside.
    let room = |[left, right]: &[Phrase<'_>; 2]| {
        let distance = right.place.span.start - left.place.span.start;
        let needed = left.text().chars().count() + LEAST_GAP;
        (distance / needed as f32).min(USUAL_WIDTH * left.place.size)
    };
    let tightest = levels().flat_map(|level| level.array_windows()).map(room).min_by(f32::total_cmp);
    let unit = tightest.unwrap_or(0.0).max(width.length() / MAX_WIDTH);

    let mut text = String::new();
    for level in levels() {
        let mut length = 0;
        for phrase in level {
            let cell = phrase.text();
            let wanted = ((phrase.place.span.start - width.start) / unit).round().min(MAX_WIDTH) as usize;
            let gap = wanted.saturating_sub(length).max(if length > 0 { LEAST_GAP } else { 0 });
            text.extend([&*" ".repeat(gap), &cell]);
            length += gap + cell.chars().count();
        }
        text.push('\n');
    }
    text
}
