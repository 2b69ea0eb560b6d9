//! The text of strings outside a page's drawing: titles, the values of fields and replacements.

use encoding_rs::Encoding;
use hayro_syntax::object::{self, Dict};

/// The codes from 0x80 on in which PDF's own encoding differs from Latin-1.
const ABOVE_ASCII: &str = "•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž\u{FFFD}€";

pub fn decode(bytes: &[u8]) -> String {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding.decode_with_bom_removal(bytes).0.into();
    }
    let special = |byte: u8| ABOVE_ASCII.chars().nth(byte.checked_sub(0x80)?.into());
    bytes.iter().map(|byte| special(*byte).unwrap_or(char::from(*byte))).collect()
}

pub fn entry(dict: &Dict<'_>, key: &str) -> Option<String> {
    dict.get::<object::String<'_>>(key).map(|string| decode(string.as_bytes()))
}
