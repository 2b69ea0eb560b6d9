//! Reads a part of a book as text. Books ought to be in UTF-8, and older ones are not.

use crate::read::html;
use crate::read::limits::Limit;
use crate::read::package::Package;
use crate::read::problem::{Outcome, Problem};

/// Other data than text shows within this many bytes.
const HEAD: usize = 1024;

/// A byte that fits no character becomes U+FFFD.
pub fn read(package: &mut Package<'_>, part: &str, limit: Limit) -> Outcome<String> {
    let text = html::decode(package.read_bytes(part, limit)?, None);
    let head = &text[..text.floor_char_boundary(HEAD)];
    if head.contains(|character| matches!(character, '\0'..='\u{8}')) {
        return Err(Problem::Damaged("a part of it is not text"));
    }
    Ok(text)
}
