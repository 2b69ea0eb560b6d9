//! Finds a row by a scan, without reading the cells before it.

use std::ops::ControlFlow::{Break, Continue};

use super::rows::RowMark;
use crate::read::package::Stream;
use crate::read::problem::Outcome;
use crate::read::sheets::model::row_of;
use crate::read::sheets::scan;
use crate::read::xml::Xml;

/// The mark of the last row up to `wanted` that has a value or a formula.
pub fn seek(sheet: &mut Stream<'_>, wanted: u32) -> Outcome<Option<RowMark>> {
    let mut first = None;
    sheet.walk(None, &mut |_, element| {
        first = (element.name() == "row").then(|| element.place());
        Ok(if first.is_some() { Break(()) } else { Continue(()) })
    })?;
    let Some(mut place) = first else { return Ok(None) };
    let (mut found, mut mark, mut number, mut is_before_cells) = (None, None, 0_u32, false);
    scan::stream(sheet, place.offset, |tag, text| {
        match tag.name {
            b"sheetData" => return Ok(Break(())),
            _ if tag.is_end => {}
            b"row" => {
                place.offset = tag.offset;
                mark = Some(RowMark::new(place, number));
                number = Xml::open(text)?.1.number("r").unwrap_or(number.saturating_add(1));
                is_before_cells = true;
            }
            b"c" if is_before_cells => {
                is_before_cells = false;
                number =
                    Xml::open(text)?.1.attribute("r").and_then(|address| row_of(&address)).unwrap_or(number);
            }
            b"v" | b"is" | b"f" if number > wanted => return Ok(Break(())),
            b"v" | b"is" | b"f" => found = mark,
            _ => {}
        }
        Ok(Continue(()))
    })?;
    Ok(found)
}
