//! What a write of a whole file is given.

use crate::text::Codec;

#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// Unless an encoding is named, it is written as UTF-8, or appended in the file's own.
    Text(&'a str, Option<Codec>),
    Bytes(&'a [u8]),
}
