//! Reads a part of a book as text. Books ought to be in UTF-8, and older ones are not.

use encoding_rs::{Encoding, UTF_8};

use crate::read::limits::Limit;
use crate::read::package::Package;
use crate::read::problem::{Outcome, Problem};

/// An encoding is declared within this many bytes.
const HEAD: usize = 1024;

/// A byte that fits no character becomes U+FFFD.
pub fn read(package: &mut Package<'_>, part: &str, limit: Limit) -> Outcome<String> {
    let bytes = package.read_bytes(part, limit)?;
    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => {
            let bytes = error.as_bytes();
            // A byte order mark overrides this.
            declared_encoding(bytes).unwrap_or(UTF_8).decode(bytes).0.into_owned()
        }
    };
    let head = &text[..text.floor_char_boundary(HEAD)];
    if head.contains(|character| matches!(character, '\0'..='\u{8}')) {
        return Err(Problem::Damaged("a part of it is not text"));
    }
    Ok(text.strip_prefix('\u{FEFF}').map(String::from).unwrap_or(text))
}

fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD)]);
    let (_, value) = head.split_once("encoding=").or_else(|| head.split_once("charset="))?;
    let label = value.trim_start_matches(['"', '\'']).split(['"', '\'', '>', ' ']).next()?;
    // Text that could be read this far is not in UTF-16, whatever it says.
    Encoding::for_label(label.as_bytes()).map(Encoding::output_encoding)
}
