//! Cuts lines at the gaps that may part columns. Distances are in shares of the font size.

use super::{Band, Level};
use crate::read::pdf::geometry::Span;
use crate::read::pdf::layout::{Phrase, Word};

// How much wider than a space a gap between columns is.
const SURE_GAP: f32 = 1.2;
const LIKELY_GAP: f32 = 0.6;
const GAP_BETWEEN_NUMBERS: f32 = 0.2;
/// The dots that lead to a value may be this far apart.
const LEADER_GAP: f32 = 2.0;
/// It parts only words that stand in different columns.
const POSSIBLE_GAP: f32 = 0.3;
/// A word that is drawn this far back belongs to another cell.
const STEP_BACK: f32 = -2.0;
/// This many numbers in a row are several, unless they could be the groups of digits of one.
const LEAST_SERIES: usize = 3;
const DIGIT_GROUP: usize = 3;
const LEVEL_SHIFT: f32 = 0.45;

pub fn of(line: Phrase<'_>) -> Vec<Phrase<'_>> {
    // Justified text widens all its gaps alike.
    let between_words =
        line.words.array_windows().filter(|[left, right]| !left.is_number() && !right.is_number());
    let narrowest = between_words.map(|[left, right]| left.slack(right)).min_by(f32::total_cmp);
    let stretch = narrowest.filter(|slack| (0.0..LIKELY_GAP).contains(slack)).unwrap_or(0.0);
    let cells = line.words.chunk_by(|left, right| !are_apart(left, right, stretch));
    cells.map(Phrase::new).collect()
}

fn are_apart(left: &Word, right: &Word, stretch: f32) -> bool {
    let slack = left.slack(right);
    if slack < STEP_BACK {
        return !left.is_added && !right.is_added && !left.is_blank();
    }
    // Accounts set a currency at the left edge of its cell.
    if matches!(&*left.text, "$" | "€" | "£" | "¥") && right.is_number() {
        return false;
    }
    if right.text == "." && slack < LEADER_GAP {
        return false;
    }
    if slack >= SURE_GAP || (left.text.ends_with("..") && right.is_number()) {
        return true;
    }
    let least = if left.is_number() && right.is_number() { GAP_BETWEEN_NUMBERS } else { LIKELY_GAP };
    slack - stretch >= least && !left.text.ends_with(['.', ',', ':', ';', '?', '!'])
}

/// Cuts a phrase that runs over several `columns` where its words belong to different ones. In a row of
/// values, one space is enough before the numbers that end it.
pub fn spread<'a>(phrase: Phrase<'a>, columns: &[Span], is_row_of_values: bool) -> Vec<Phrase<'a>> {
    let words = phrase.words;
    let first_number = words.iter().rposition(|word| !word.is_number()).map_or(0, |index| index + 1);
    let values = &words[first_number..];
    let is_series = values.len() >= LEAST_SERIES && values.iter().all(|word| word.text.len() > DIGIT_GROUP);
    let (mut parts, mut start) = (Vec::new(), 0);
    for (index, [left, right]) in (1..).zip(words.array_windows()) {
        let is_sign = right.text == "." || (!left.text.contains(char::is_alphanumeric) && index == start + 1);
        let is_value = index >= first_number && (is_row_of_values || is_series);
        if !is_sign && (is_value || left.slack(right) >= POSSIBLE_GAP) {
            let column = most_covered(right.place.span, columns);
            if column.is_some() && column != most_covered(left.place.span, columns) {
                parts.push(Phrase::new(&words[start..index]));
                start = index;
            }
        }
    }
    parts.push(if start == 0 { phrase } else { Phrase::new(&words[start..]) });
    parts
}

pub fn most_covered(span: Span, columns: &[Span]) -> Option<usize> {
    let overlaps = columns.iter().map(|column| column.overlap(span)).enumerate();
    let (column, overlap) = overlaps.max_by(|(_, one), (_, other)| one.total_cmp(other))?;
    (overlap >= 0.0).then_some(column)
}

/// Sorts `phrases` from the top and the left.
pub fn levels(mut phrases: Vec<Phrase<'_>>) -> Band<Phrase<'_>> {
    phrases.sort_by(|one, other| other.place.baseline.total_cmp(&one.place.baseline));
    let mut levels: Vec<Level<Phrase<'_>>> = Vec::new();
    for phrase in phrases {
        match levels.last_mut().filter(|level| level[0].place.is_level_with(phrase.place, LEVEL_SHIFT)) {
            Some(level) => level.push(phrase),
            None => levels.push(vec![phrase]),
        }
    }
    for level in &mut levels {
        level.sort_by(|one, other| one.place.span.start.total_cmp(&other.place.span.start));
    }
    levels
}
