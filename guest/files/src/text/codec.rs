//! An encoding, with what paging and editing need beyond decoding.

use std::borrow::Cow;

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use rootbound_kit::{Error, Result, excerpt};

/// An encoding that can be decoded from the start of any character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Codec(pub(super) &'static Encoding);

impl Codec {
    pub const UTF_8: Self = Self(UTF_8);

    /// The encoding that an optional argument names.
    pub fn named(label: Option<&str>) -> Result<Option<Self>> {
        let is_named = |label: &&str| {
            !["", "auto", "default", "none", "null"].contains(&&*label.trim().to_ascii_lowercase())
        };
        label.filter(is_named).map(Self::for_label).transpose()
    }

    pub fn for_label(label: &str) -> Result<Self> {
        // Python's names, where the WHATWG's differ.
        let known = match label.to_ascii_lowercase().replace('_', "-").as_str() {
            "utf-8-sig" => "utf-8",
            "cp932" => "shift_jis",
            "cp936" => "gbk",
            "cp949" => "euc-kr",
            "cp950" => "big5",
            "cp874" => "windows-874",
            "mac-roman" => "macintosh",
            "utf-16-le" => "utf-16le",
            "utf-16-be" => "utf-16be",
            _ => label,
        };
        let spellings = [known.into(), label.replace('_', "-"), label.replace(['_', '-'], "")];
        let encoding = spellings.iter().find_map(|label| Encoding::for_label(label.as_bytes())).map(Self);
        encoding.filter(|codec| codec.0.is_ascii_compatible() || codec.is_utf16()).ok_or_else(|| {
            let examples = "utf-8, utf-16le, windows-1252 or shift_jis";
            Error::invalid(format!(
                "{} is not a supported encoding. Use one such as {examples}.",
                excerpt(label)
            ))
        })
    }

    pub fn name(self) -> &'static str {
        self.0.name()
    }

    pub fn is_utf16(self) -> bool {
        self.0 == UTF_16LE || self.0 == UTF_16BE
    }

    /// The size in bytes of a code unit, and so of a line feed.
    pub fn unit(self) -> usize {
        if self.is_utf16() { 2 } else { 1 }
    }

    /// Bytes that are not valid become U+FFFD; the flag says whether there were any.
    pub fn decode(self, bytes: &[u8]) -> (Cow<'_, str>, bool) {
        match (self == Self::UTF_8).then(|| simdutf8::basic::from_utf8(bytes)) {
            Some(Ok(text)) => (text.into(), false),
            _ => self.0.decode_without_bom_handling(bytes),
        }
    }

    /// Fails on text that would not read back as it was given.
    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        if self.is_utf16() {
            let bytes = if self.0 == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
            return Ok(text.encode_utf16().flat_map(bytes).collect());
        }
        let faithful = |text: &str| {
            Some(self.0.encode(text).0.into_owned()).filter(|bytes| self.decode(bytes).0 == text)
        };
        faithful(text).ok_or_else(|| {
            let unfit = text.chars().map(String::from).find(|character| faithful(character).is_none());
            Error::invalid(format!(
                "the file is in {}, which cannot hold {}. Leave that out, or rewrite the file as UTF-8 with write_file.",
                self.name(),
                excerpt(&unfit.unwrap_or_default())
            ))
        })
    }

    /// The offset after each line feed in `bytes`, which start at a code unit.
    pub fn line_ends(self, bytes: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
        memchr::memchr_iter(b'\n', bytes).filter_map(move |at| {
            if !self.is_utf16() {
                return Some(at + 1);
            }
            let line_feed: &[u8] = if self.0 == UTF_16LE { b"\n\0" } else { b"\0\n" };
            let unit = at & !1;
            (bytes.get(unit..unit + 2) == Some(line_feed)).then_some(unit + 2)
        })
    }

    pub fn count_line_ends(self, bytes: &[u8]) -> u64 {
        (if self.is_utf16() { self.line_ends(bytes).count() } else { bytecount::count(bytes, b'\n') }) as u64
    }
}

/// Finds, for rising offsets in decoded text, the same places in the bytes that it came from.
pub struct Offsets<'a> {
    codec: Codec,
    bytes: &'a [u8],
    /// `None` where text and bytes are the same.
    decoder: Option<Decoder>,
    in_bytes: usize,
    in_text: usize,
}

impl<'a> Offsets<'a> {
    /// `text` is what `codec` decoded from `bytes`.
    pub fn new(codec: Codec, bytes: &'a [u8], text: &[u8]) -> Self {
        let same = std::ptr::eq(bytes, text);
        let decoder = (!same).then(|| codec.0.new_decoder_without_bom_handling());
        Self { codec, bytes, decoder, in_bytes: 0, in_text: 0 }
    }

    pub fn in_bytes(&mut self, in_text: usize) -> usize {
        let Some(decoder) = &mut self.decoder else { return in_text };
        let mut scratch = [0; 4096];
        while self.in_text < in_text && self.in_bytes < self.bytes.len() {
            // No byte yields more than three, so only a step of one byte can reach the target.
            let step = ((in_text - self.in_text) / 8).clamp(1, scratch.len() / 8);
            let end = self.bytes.len().min(self.in_bytes + step);
            let (result, read, written) = decoder.decode_to_utf8_without_replacement(
                &self.bytes[self.in_bytes..end],
                &mut scratch,
                end == self.bytes.len(),
            );
            self.in_bytes += read;
            self.in_text += written;
            if let DecoderResult::Malformed(_, read_ahead) = result {
                self.in_bytes -= usize::from(read_ahead);
                self.in_text += char::REPLACEMENT_CHARACTER.len_utf8();
                *decoder = self.codec.0.new_decoder_without_bom_handling();
            }
        }
        self.in_bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_split_where_their_text_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for label in ["utf-8", "utf-16le", "utf-16be", "windows-1252", "shift_jis", "euc-kr", "gb18030"] {
            let codec = Codec::for_label(label).unwrap();
            for _ in 0..300 {
                let alphabet = [0, b'\n', b'0', b'a', 0x81, 0xA4, 0xC3, 0xD8, 0xDC, 0xE2, 0xF0, 0xFF];
                let bytes: Vec<u8> =
                    (0..random.usize(..40)).map(|_| random.choice(alphabet).unwrap()).collect();
                let (text, _) = codec.decode(&bytes);
                for (at, _) in text.char_indices() {
                    let split = Offsets::new(codec, &bytes, text.as_bytes()).in_bytes(at);
                    assert_eq!(codec.decode(&bytes[split..]).0, text[at..], "{label} {bytes:x?} at {at}");
                }
            }
        }
    }

    #[test]
    fn text_that_would_read_back_otherwise_is_refused() {
        let codec = Codec::for_label("latin-1").unwrap();
        assert_eq!(codec.encode("5 €").unwrap(), b"5 \x80");
        assert!(codec.encode("ok 日").unwrap_err().message.contains("\"日\""));
        assert!(Codec::for_label("shift_jis").unwrap().encode("¥").is_err());
    }
}
