//! Values as compact bytes, for rows that are held in memory.

use rootbound_kit::{Code, Error};
use rusqlite::types::ValueRef;

/// A value's first byte. A higher one is the length of a short text, plus [`SHORT_TEXT`].
const NULL: u8 = 0;
const SMALL_INTEGER: u8 = 1;
const INTEGER: u8 = 2;
const REAL: u8 = 3;
const LONG_TEXT: u8 = 4;
const SHORT_TEXT: u8 = 5;

#[inline]
pub fn encode(value: ValueRef<'_>, row: &mut Vec<u8>) {
    #[inline(always)]
    fn put(row: &mut Vec<u8>, tag: u8, bytes: &[u8]) {
        row.push(tag);
        row.extend_from_slice(bytes);
    }
    match value {
        ValueRef::Null => put(row, NULL, &[]),
        ValueRef::Integer(number) => match i32::try_from(number) {
            Ok(small) => put(row, SMALL_INTEGER, &small.to_le_bytes()),
            Err(_) => put(row, INTEGER, &number.to_le_bytes()),
        },
        ValueRef::Real(number) => put(row, REAL, &number.to_le_bytes()),
        ValueRef::Text(text) | ValueRef::Blob(text) => {
            match u8::try_from(text.len() + usize::from(SHORT_TEXT)) {
                Ok(tag) => put(row, tag, text),
                Err(_) => put(row, LONG_TEXT, &[&(text.len() as u32).to_le_bytes(), text].concat()),
            }
        }
    }
}

/// Takes a value off the start of `row`.
#[inline]
pub fn decode<'a>(row: &mut &'a [u8]) -> Option<ValueRef<'a>> {
    fn bytes<const N: usize>(row: &mut &[u8]) -> Option<[u8; N]> {
        row.split_off(..N)?.try_into().ok()
    }
    Some(match *row.split_off_first()? {
        NULL => ValueRef::Null,
        SMALL_INTEGER => ValueRef::Integer(i32::from_le_bytes(bytes(row)?).into()),
        INTEGER => ValueRef::Integer(i64::from_le_bytes(bytes(row)?)),
        REAL => ValueRef::Real(f64::from_le_bytes(bytes(row)?)),
        LONG_TEXT => {
            let length = u32::from_le_bytes(bytes(row)?);
            ValueRef::Text(row.split_off(..length as usize)?)
        }
        tag => ValueRef::Text(row.split_off(..usize::from(tag - SHORT_TEXT))?),
    })
}

/// Only the columns that the bytecode reads are held.
pub fn not_loaded() -> Error {
    Error::new(Code::IO, "a column was not loaded. Name the columns in SELECT.")
}
