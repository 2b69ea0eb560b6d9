//! Recognises postal addresses. Their lines are level with whatever stands beside them, like the rows of a table.

use std::ops::RangeInclusive;

use super::Piece;
use super::side::Side;

const LINES: RangeInclusive<usize> = 3..=12;

/// Whether one side is an address, and the other has neither its labels nor its values.
pub fn stand_apart(first: &Side<'_>, second: &Side<'_>) -> bool {
    let is_table = second.share(|piece| piece.is_number) > 0.5;
    (is_address(first) && !is_table)
        || (is_address(second) && (first.has_own_values() || first.is_own_table()))
}

/// A column of a table may hold towns too, but then in most of its lines.
fn is_address(side: &Side<'_>) -> bool {
    let towns = side.pieces().skip(1).filter(|piece| has_postcode(piece)).count();
    LINES.contains(&side.lines.len())
        && side.lines.iter().filter(|line| line.len() > 1).count() * 3 < side.lines.len()
        && (1..=side.lines.len() / 3).contains(&towns)
}

/// As in `D-63571 Town`, `3500 MJ Town`, `Town, PA 18503`, `Town NSW 2000` or `Town SW1A 1AA`.
fn has_postcode(piece: &Piece<'_>) -> bool {
    let shape = |text: &str| -> String {
        let class = |character: char| match character {
            '0'..='9' => '9',
            _ if character.is_uppercase() => 'A',
            _ if character.is_alphabetic() => 'a',
            _ => character,
        };
        text.trim_end_matches(',').chars().take(12).map(class).collect()
    };
    let is_year = |text: &str| text.len() == 4 && (text.starts_with("19") || text.starts_with("20"));
    piece.words.array_windows().enumerate().any(|(index, [one, next])| {
        let (before, after) = (shape(&one.text), shape(&next.text));
        let code = before.trim_start_matches('A').trim_start_matches('-');
        let starts_line = index == 0 && matches!(code, "9999" | "99999" | "99-999" | "9999-999" | "9999AA");
        (starts_line
            && !is_year(&one.text)
            && after.starts_with('A')
            && (after.len() > 3 || piece.words.len() > 2 || after.contains('a')))
            || (matches!(&*before, "AA" | "AAA") && matches!(&*after, "9999" | "99999" | "99999-9999"))
            || (index > 0
                && before.starts_with("Aa")
                && !before.ends_with([':', '.'])
                && matches!(&*after, "99999" | "999999"))
            || (before.starts_with('A') && before.contains('9') && matches!(&*after, "9AA" | "9A9"))
    })
}
