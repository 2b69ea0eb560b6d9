//! Whether bytes are text, and in which encoding. Different bytes never give the same text with the same encoding's name.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// So much of a file decides its encoding.
const SAMPLE: usize = 64 << 10;

pub struct Text {
    pub content: String,
    pub encoding: String,
}

impl Text {
    /// Returns `None` for binary content. A few NULs do not make it so, or one would hide a script.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let strictly = |encoding: &'static Encoding, bytes, remark| {
            let content = encoding.decode_without_bom_handling_and_without_replacement(bytes)?.into_owned();
            let controls = content.chars().filter(|c| c.is_control() && !c.is_whitespace()).count();
            let is_text = !content.contains('\0') || controls * 10 <= content.chars().count();
            is_text.then(|| Self { content, encoding: format!("{}{remark}", encoding.name()) })
        };
        let marked = Encoding::for_bom(bytes)
            .and_then(|(encoding, length)| strictly(encoding, &bytes[length..], " with BOM"));
        marked.or_else(|| strictly(UTF_8, bytes, "")).or_else(|| match bytes.contains(&0) {
            true => strictly(unmarked_utf16(bytes)?, bytes, ""),
            false => Some(Self::decode_legacy(bytes)),
        })
    }

    fn decode_legacy(bytes: &[u8]) -> Self {
        let (mut valid, mut invalid) = (0, 0);
        for chunk in bytes.utf8_chunks() {
            valid += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
            invalid += chunk.invalid().len();
        }
        if valid > invalid && !bytes.windows(2).any(|pair| pair == br"\x") {
            let chunks = bytes.utf8_chunks();
            let content = chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii()));
            return Self { content: content.collect(), encoding: r"UTF-8, with stray bytes as \xNN".into() };
        }
        let start = bytes.iter().position(|byte| !byte.is_ascii()).unwrap_or(0).saturating_sub(16);
        let mut detector = chardetng::EncodingDetector::new();
        detector.feed(&bytes[start..bytes.len().min(start + SAMPLE)], bytes.len() <= start + SAMPLE);
        let decode = |encoding: &'static Encoding| Self {
            content: encoding.decode_without_bom_handling(bytes).0.into_owned(),
            encoding: encoding.name().into(),
        };
        let guess = detector.guess(None, false);
        let text = decode(guess);
        // Windows-1252 has a character of its own for every byte.
        if guess.encode(&text.content).0 == bytes { text } else { decode(WINDOWS_1252) }
    }
}

/// In mostly Latin text, every second byte is zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let zeros = |offset| bytes.iter().skip(offset).step_by(2).filter(|byte| **byte == 0).count();
    let is_high = |offset| zeros(offset) * 5 >= bytes.len() * 2;
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|(offset, _)| is_high(*offset)).map(|(_, found)| found)
}

/// Where every line of both texts ends in CRLF, this leaves only the LF and returns true. Any other CR stays to be seen.
pub fn strip_shared_returns(texts: &mut [Option<Text>; 2]) -> bool {
    let count = |end| texts.iter().flatten().map(|text| text.content.matches(end).count()).sum::<usize>();
    let is_shared = count("\r\n") > 0 && count("\r\n") == count("\n");
    for text in texts.iter_mut().flatten().filter(|_| is_shared) {
        text.content = text.content.replace("\r\n", "\n");
    }
    is_shared
}

/// Only formats that can hold no script, and only by their first bytes.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1A, b'\n', ..] => Some("image/png"),
        [0xFF, 0xD8, 0xFF, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(bytes: &[u8]) -> Option<(String, String)> {
        Text::decode(bytes).map(|text| (text.content, text.encoding))
    }

    #[test]
    fn text_is_read_in_its_encoding() {
        let japanese = "これは日本語の文章です。文字コードを確かめます。";
        let cases: [(&[u8], &str, &str); 6] = [
            (b"\xEF\xBB\xBFa", "a", "UTF-8 with BOM"),
            (b"\xFF\xFEa\0\xE9\0", "a\u{E9}", "UTF-16LE with BOM"),
            (b"\0a\0b\0c", "abc", "UTF-16BE"),
            (b"Gr\xFC\xDFe aus K\xF6ln", "Grüße aus Köln", "windows-1252"),
            (&encoding_rs::SHIFT_JIS.encode(japanese).0, japanese, "Shift_JIS"),
            (b"\xC3\xA4\xC3\xB6 \xFF", r"äö \xff", r"UTF-8, with stray bytes as \xNN"),
        ];
        for (bytes, content, encoding) in cases {
            assert_eq!(decoded(bytes), Some((content.into(), encoding.into())));
        }
    }

    #[test]
    fn a_nul_does_not_hide_a_script() {
        assert!(decoded(b"GIF89a=1\n./install.sh # \0\n").is_some());
        assert_eq!(decoded(b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR"), None);
        assert_eq!(decoded(&[0; 64]), None);
    }

    #[test]
    fn a_change_of_line_ends_stays_visible() {
        let strips = |old: &[u8], new: &[u8]| strip_shared_returns(&mut [old, new].map(Text::decode));
        assert!(strips(b"a\r\n", b"a\r\nb\r\n"));
        assert!(!strips(b"a\r\n", b"a\n"));
    }
}
