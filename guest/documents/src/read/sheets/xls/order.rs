//! Excel writes cells row by row. Some other programs do not, and their sheets are read from a sorted copy.

use std::ops::Range;

use super::records::{Records, kind};
use super::rows::is_cell;
use crate::read::limits;
use crate::read::problem::Outcome;

/// Records that belong to one row.
struct Piece {
    row: u16,
    extent: Range<usize>,
}

/// Whether the cells ascend by row, and so do the records that describe rows.
pub fn is_by_row(mut records: Records<'_>) -> Outcome<bool> {
    let (mut last_with_cell, mut last_described) = (0, 0);
    while let Some(mut record) = records.next()? {
        let last = match record.kind {
            kind::ROW => &mut last_described,
            kind if is_cell(kind) => &mut last_with_cell,
            _ => continue,
        };
        let row = record.fields.u16()?;
        if row < *last {
            return Ok(false);
        }
        *last = row;
    }
    Ok(true)
}

pub fn sorted_by_row(mut records: Records<'_>) -> Outcome<Vec<u8>> {
    let mut pieces = Vec::<Piece>::new();
    while let Some(mut record) = records.next()? {
        let extent = record.offset..record.end();
        if record.kind == kind::ROW || is_cell(record.kind) {
            pieces.push(Piece { row: record.fields.u16()?, extent });
            limits::CELLS.check(pieces.len())?;
        } else if let Some(piece) = pieces.last_mut() {
            // What follows a cell stays with it, since that may be the rest of its text.
            piece.extent.end = extent.end;
        }
    }
    pieces.sort_unstable_by_key(|piece| (piece.row, piece.extent.start));
    let mut sorted = Vec::new();
    for piece in pieces {
        sorted.extend_from_slice(&records.stream.get(piece.extent)?);
    }
    sorted.extend([kind::EOF, 0].into_iter().flat_map(u16::to_le_bytes));
    Ok(sorted)
}
