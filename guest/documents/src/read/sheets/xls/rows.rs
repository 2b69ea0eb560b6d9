//! The rows of a sheet whose cells ascend by row.

use serde::{Deserialize, Serialize};

use super::globals::Globals;
use super::records::{Fields, Record, Records, Unread, kind};
use crate::read::content::Content;
use crate::read::problem::Outcome;
use crate::read::sheets::model::{Row, VisitRow, truth};
use crate::read::sheets::starts::Anchor;
use crate::read::sheets::style::Styled;

/// The bytes of a row's record between its number and its flags.
const ROW_MEASURES: usize = 10;
const ROW_IS_HIDDEN: u8 = 0x20;

/// A style and a packed number.
const PACKED_CELL: usize = 6;
const IS_HUNDREDTHS: u32 = 0x01;
const IS_INTEGER: u32 = 0x02;

/// The kinds of a formula's result, if it is no number.
const TEXT_RESULT: u8 = 0;
const TRUTH_RESULT: u8 = 1;
const ERROR_RESULT: u8 = 2;

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct RowMark {
    /// The offset of the row's first cell.
    cells: usize,
    /// Where to look for the record that describes the row. It comes some way before the cells.
    descriptions: usize,
    /// Whether the offsets count in a sorted copy of the sheet.
    pub needs_sorting: bool,
    strings: Option<Anchor<Unread>>,
}

impl RowMark {
    pub fn first(offset: usize, needs_sorting: bool) -> Self {
        Self { cells: offset, descriptions: offset, needs_sorting, strings: None }
    }
}

pub fn is_cell(kind: u16) -> bool {
    use kind::{BOOL_ERR, FORMULA, LABEL, LABEL_SST, MUL_RK, NUMBER, R_STRING, RK};
    matches!(kind, BOOL_ERR | FORMULA | LABEL | LABEL_SST | MUL_RK | NUMBER | R_STRING | RK)
}

pub fn walk(
    stream: &Content<'_>,
    globals: &mut Globals<'_>,
    from: RowMark,
    visit: VisitRow<'_, RowMark>,
) -> Outcome<()> {
    let mut records = Records { stream, offset: from.cells };
    let mut descriptions = Records { stream, offset: from.descriptions };
    let (mut row, mut mark) = (Row::new(0, false), from);
    globals.string_starts.rewind(from.strings);
    while let Some(Record { kind, offset, mut fields }) = records.next()? {
        if !is_cell(kind) {
            continue;
        }
        let index = fields.u16()?;
        let number = u32::from(index) + 1;
        if number != row.number {
            visit(&row, mark)?;
            row = Row::new(number, is_hidden(&mut descriptions, index)?);
            let strings = globals.string_starts.furthest;
            mark = RowMark { cells: offset, descriptions: descriptions.offset, strings, ..from };
        }
        let mut column = u32::from(fields.u16()?) + 1;
        row.push(column, cell_text(kind, &mut fields, records, globals)?)?;
        while kind == kind::MUL_RK && fields.left() >= PACKED_CELL {
            column += 1;
            row.push(column, cell_text(kind, &mut fields, records, globals)?)?;
        }
    }
    visit(&row, mark)
}

/// Advances `descriptions` up to the record of this row, or of a later one.
fn is_hidden(descriptions: &mut Records<'_>, row: u16) -> Outcome<bool> {
    while let Some(Record { kind, offset, mut fields }) = descriptions.next()? {
        if kind != kind::ROW {
            continue;
        }
        let described = fields.u16()?;
        if described >= row {
            descriptions.offset = offset;
            fields.skip(ROW_MEASURES)?;
            return Ok(described == row && fields.u8()? & ROW_IS_HIDDEN != 0);
        }
    }
    Ok(false)
}

fn cell_text(
    kind: u16,
    fields: &mut Fields<'_>,
    following: Records<'_>,
    globals: &mut Globals<'_>,
) -> Outcome<Styled> {
    let style = fields.u16()?;
    let string = match kind {
        kind::LABEL_SST => globals.string(fields.u32()?)?,
        kind::LABEL => fields.string(globals.charset)?.into(),
        kind::R_STRING => globals.own_string(fields)?,
        kind::RK | kind::MUL_RK => return Ok(globals.show(unpack(fields.u32()?), style)),
        kind::BOOL_ERR => {
            return Ok(globals.style(style).other(match fields.array()? {
                [value, 0] => truth(value != 0),
                [code, _] => error(code).into(),
            }));
        }
        // A formula stores any other result in the bytes of a float that is not a number.
        _ => match fields.array::<8>()? {
            [result, _, value, .., 0xFF, 0xFF] if kind == kind::FORMULA => match result {
                TEXT_RESULT => text_result(following, globals)?.into(),
                TRUTH_RESULT => return Ok(globals.style(style).other(truth(value != 0))),
                ERROR_RESULT => return Ok(globals.style(style).other(error(value).into())),
                _ => return Ok(Styled::default()),
            },
            bytes => return Ok(globals.show(f64::from_le_bytes(bytes), style)),
        },
    };
    Ok(globals.style(style).string(string))
}

/// The text comes in a record of its own, before the next cell.
fn text_result(mut following: Records<'_>, globals: &Globals<'_>) -> Outcome<String> {
    while let Some(mut record) = following.next()?.filter(|record| !is_cell(record.kind)) {
        if record.kind == kind::STRING {
            return record.fields.string(globals.charset);
        }
    }
    Ok(String::new())
}

/// Thirty bits hold an integer or the start of a float.
fn unpack(packed: u32) -> f64 {
    let number = if packed & IS_INTEGER != 0 {
        f64::from(packed.cast_signed() >> 2)
    } else {
        f64::from_bits(u64::from(packed & !(IS_INTEGER | IS_HUNDREDTHS)) << 32)
    };
    if packed & IS_HUNDREDTHS != 0 { number / 100.0 } else { number }
}

fn error(code: u8) -> &'static str {
    match code {
        0x00 => "#NULL!",
        0x07 => "#DIV/0!",
        0x0F => "#VALUE!",
        0x17 => "#REF!",
        0x1D => "#NAME?",
        0x24 => "#NUM!",
        0x2A => "#N/A",
        _ => "#ERROR!",
    }
}
