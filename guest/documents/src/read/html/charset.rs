//! The encoding of HTML, XML or the text of a mail.

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252, X_USER_DEFINED};

/// Browsers also heed a declaration that comes after the 1,024 bytes in which it should be.
const HEAD: usize = 16 << 10;

/// `label` is the encoding that came with the bytes. A byte order mark overrides any other sign, and a byte
/// that fits no character becomes U+FFFD.
pub fn decode(bytes: Vec<u8>, label: Option<&str>) -> String {
    let declared = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let declared = declared.or_else(|| declared_in(&bytes)).filter(|encoding| *encoding != X_USER_DEFINED);
    // A file is often saved as UTF-8 with its old declaration, and other text is seldom valid UTF-8 by chance.
    let could_be_utf8 = declared.is_none_or(Encoding::is_ascii_compatible) || !bytes.is_ascii();
    let bytes = match String::from_utf8(bytes) {
        Ok(mut text) if could_be_utf8 => {
            text.drain(..if text.starts_with('\u{FEFF}') { '\u{FEFF}'.len_utf8() } else { 0 });
            return text;
        }
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let guess = || if is_mostly_utf8(&bytes) { UTF_8 } else { WINDOWS_1252 };
    declared.unwrap_or_else(guess).decode(&bytes).0.into_owned()
}

/// The encoding that an XML declaration or a `meta` tag names.
fn declared_in(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(HEAD)]).to_ascii_lowercase();
    let named = |tag: &str| {
        let key = if tag.starts_with("?xml") {
            "encoding"
        } else {
            tag.starts_with("meta").then_some("charset")?
        };
        let value = tag.split('>').next()?.split_once(key)?.1.trim_start().strip_prefix('=')?;
        let label = value.split(['"', '\'', ' ', ';', '/']).find(|word| !word.is_empty())?;
        Encoding::for_label_no_replacement(label.as_bytes())
    };
    // Text that could be read this far is not in UTF-16, whatever it says.
    head.split('<').skip(1).find_map(named).map(Encoding::output_encoding)
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (mut good, mut bad) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        good += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        bad += usize::from(!chunk.invalid().is_empty());
    }
    good >= 2 * bad
}
