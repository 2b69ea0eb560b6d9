//! Cells that span rows of a table without rules. Such a cell is centred on its rows, but drawn with the first.

use std::collections::BTreeSet;

use super::rows::Row;

/// How many rows below its first the text of a cell may stand.
const MAX_ROWS: usize = 25;

#[derive(Clone, Copy)]
struct Entry {
    drawn: usize,
    row: usize,
    column: usize,
}

/// Moves each cell that spans `rows` to the first of them.
pub fn lift(mut rows: Vec<Row<'_>>) -> Vec<Row<'_>> {
    let mut entries = Vec::new();
    for (row, cells) in rows.iter().enumerate() {
        let own = cells.iter().filter(|placed| !placed.phrase.words[0].is_added);
        entries.extend(own.map(|placed| Entry {
            drawn: placed.phrase.words[0].drawn,
            row,
            column: placed.column,
        }));
    }
    entries.sort_by_key(|entry| entry.drawn);
    let taken: BTreeSet<_> = entries.iter().map(|entry| (entry.column, entry.row)).collect();
    // A pass draws cells from the left, and so is a row.
    let passes: Vec<_> = entries.chunk_by(|one, next| one.column <= next.column).collect();
    let first_row = |pass: &[Entry]| pass.iter().map(|entry| entry.row).min().unwrap_or(0);
    for [pass, next] in passes.array_windows() {
        let (home, below) = (first_row(pass), first_row(next));
        let cells: Vec<_> = pass.chunk_by(|one, next| one.column == next.column).collect();
        // A row that is drawn from the right lends its last cell to the pass before it.
        let is_next_a_row = next[0].column < next[next.len() - 1].column;
        if !is_next_a_row || below <= home || cells.iter().filter(|cell| cell[0].row == home).count() < 2 {
            continue;
        }
        for cell in cells {
            let (Entry { row, column, .. }, last) = (cell[0], cell[cell.len() - 1].row);
            if !(home + 1..=home + MAX_ROWS).contains(&row) || !(row..row + cell.len()).contains(&last) {
                continue;
            }
            // Text between two rows has become a row of its own.
            let is_between = rows[row].iter().all(|placed| placed.column == column);
            let end = last + (row - home).div_ceil(2);
            let is_own = |(_, other): &(usize, usize)| (row..=last).contains(other);
            let is_spanning = below <= last + usize::from(is_between)
                && end < rows.len()
                && taken.range((column, home)..=(column, end)).all(is_own);
            if is_spanning {
                for from in row..=last {
                    let moved: Vec<_> = rows[from].extract_if(.., |placed| placed.column == column).collect();
                    rows[home].extend(moved);
                }
            }
        }
    }
    rows.retain(|row| !row.is_empty());
    rows
}
