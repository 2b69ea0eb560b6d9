//! Sets lines as Markdown. Large text is a heading, and lines with equally many wide gaps a table.

use std::collections::BTreeMap;

use super::content::PageText;
use super::lines::{COLUMN_BREAK, Line};
use crate::read::markdown::Markdown;
use crate::read::problem::Outcome;

/// How much larger than the body text a heading is.
const HEADING_RATIO: f32 = 1.15;
const MAX_HEADING: usize = 200;
/// The distance between baselines, in font sizes, above which a new paragraph starts.
const PARAGRAPH_GAP: f32 = 1.6;
/// With the private codes of the bullets in the Symbol and Wingdings fonts.
const BULLETS: [char; 9] = ['•', '◦', '▪', '‣', '●', '■', '–', '\u{F0B7}', '\u{F0A7}'];

pub fn write(pages: &[PageText]) -> Outcome<String> {
    let headings = heading_sizes(pages);
    let level = |line: &Line| {
        let rank = headings.iter().position(|size| *size == size_class(line))?;
        (line.text.len() <= MAX_HEADING).then_some(rank + 1)
    };
    let mut output = Markdown::default();
    for (number, page) in (1..).zip(pages) {
        output.block(&format!("<!-- Page {number} of {} -->", pages.len()))?;
        let (mut rest, mut previous) = (&page.lines[..], None::<&Line>);
        while let Some(line) = rest.first() {
            let rows = table_rows(rest);
            if rows >= 2 {
                output.table(&cells(line), columns(line))?;
                rest[1..rows].iter().try_for_each(|row| output.row(&cells(row)))?;
                (rest, previous) = (&rest[rows..], None);
                continue;
            }
            let continues =
                previous.is_some_and(|above| level(above) == level(line) && is_close(above, line));
            let text = line_text(line);
            match (level(line), continues) {
                (Some(_), true) => output.push(&format!(" {text}"))?,
                (Some(level), false) => output.heading(level, &text)?,
                (None, true) => output.line(&text)?,
                (None, false) => output.block(&text)?,
            }
            (rest, previous) = (&rest[1..], Some(line));
        }
    }
    output.finish()
}

/// The font size in half points.
fn size_class(line: &Line) -> u8 {
    (line.size * 2.0).round() as u8
}

/// The sizes that are clearly above the most used one, the largest first.
fn heading_sizes(pages: &[PageText]) -> Vec<u8> {
    let mut usage = BTreeMap::<u8, usize>::new();
    for line in pages.iter().flat_map(|page| &page.lines) {
        *usage.entry(size_class(line)).or_default() += line.text.len();
    }
    // Small print can outweigh the body text, so the largest size in wide use counts as the body.
    let most = usage.values().copied().max().unwrap_or(0);
    let body = usage.iter().rev().find(|(_, used)| **used * 2 > most).map_or(0, |(size, _)| *size);
    usage.into_keys().rev().filter(|size| f32::from(*size) >= f32::from(body) * HEADING_RATIO).collect()
}

fn is_close(above: &Line, line: &Line) -> bool {
    (above.baseline - line.baseline).abs() <= PARAGRAPH_GAP * above.size.max(line.size)
}

fn line_text(line: &Line) -> String {
    let text = line.text.replace(COLUMN_BREAK, " ");
    text.strip_prefix(BULLETS).map(|item| format!("- {}", item.trim_start())).unwrap_or(text)
}

fn cells(line: &Line) -> Vec<&str> {
    line.text.split(COLUMN_BREAK).collect()
}

fn columns(line: &Line) -> usize {
    line.text.split(COLUMN_BREAK).count()
}

/// How many of the first lines have the same number of columns, if that is several.
fn table_rows(lines: &[Line]) -> usize {
    let Some(first) = lines.first().filter(|first| columns(first) >= 2 && !is_list_item(first)) else {
        return 0;
    };
    let width = columns(first);
    lines.iter().take_while(|line| columns(line) == width).count()
}

/// The gap after a list's marker can be as wide as one between columns.
fn is_list_item(line: &Line) -> bool {
    let marker = line.text.split(COLUMN_BREAK).next().unwrap_or_default();
    marker.starts_with(BULLETS) || (marker.len() <= 4 && marker.ends_with(['.', ')']))
}
