//! What a file is, judged by its content and never by its name.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use rootbound_kit::Result;

use super::Codec;
use super::binary::{Binary, PDF, UNKNOWN, signature};
use super::guess::guess;
use crate::fs::Contents;

/// How much of a file's start decides between text and binary.
pub const HEAD: usize = 64 << 10;
/// How far into a file the first byte beyond ASCII is looked for.
const MAX_ASCII_SCAN: u64 = 64 << 20;

pub enum Format {
    Text(Text),
    Binary(Binary),
}

#[derive(Clone, Copy, Debug)]
pub struct Text {
    pub codec: Codec,
    /// The length of the byte order mark, where the text starts.
    pub start: u64,
    pub guessed: bool,
    /// False while only ASCII has been seen, which says nothing about the rest.
    pub settled: bool,
}

impl Format {
    /// `start` is the start of a file: [`HEAD`] bytes or more, or all of it.
    pub fn sniff(start: &[u8]) -> Self {
        let head = &start[..start.len().min(HEAD)];
        let text = |codec, start, guessed, settled| Self::Text(Text { codec, start, guessed, settled });
        let binary = |media_type| Self::Binary(Binary { media_type });
        if head.starts_with(b"%PDF-") {
            return binary(PDF);
        }
        if is_plain_ascii(head) {
            return text(Codec::UTF_8, 0, false, false);
        }
        let is_utf32 = head.starts_with(b"\xFF\xFE\0\0");
        if let Some((encoding, length)) = Encoding::for_bom(head).filter(|_| !is_utf32) {
            return text(Codec(encoding), length as u64, false, true);
        }
        let has_nul = memchr::memchr(0, head).is_some();
        let could_be_utf8 = !has_nul && is_mostly_utf8(whole_characters(head));
        match signature(head).filter(|_| !could_be_utf8) {
            Some(media_type) => binary(media_type),
            None if !has_nul && (could_be_utf8 || !is_noise(head)) => text(Codec::UTF_8, 0, false, false),
            None => match utf16_without_mark(head) {
                Some(codec) => text(codec, 0, true, true),
                None => binary(UNKNOWN),
            },
        }
    }

    /// Like [`Self::sniff`], unless the caller has named an encoding.
    pub fn sniff_or(named: Option<Codec>, start: &[u8]) -> Self {
        named.map_or_else(|| Self::sniff(start), |codec| Self::Text(Text::known(codec, start)))
    }
}

impl Text {
    /// Text in an encoding that the caller named.
    pub fn known(codec: Codec, head: &[u8]) -> Self {
        let (codec, start) = match Encoding::for_bom(head) {
            // "utf-16" does not say which byte order; the mark does.
            Some((marked, length)) if Codec(marked) == codec || (codec.is_utf16() && length == 2) => {
                (Codec(marked), length as u64)
            }
            _ => (codec, 0),
        };
        Self { codec, start, guessed: false, settled: true }
    }

    /// Decides the encoding, if `seen` (read at `offset`) is the first sight of more than ASCII.
    /// The sample is the same for every tool and page: it starts where the file's ASCII ends.
    pub fn settle(&mut self, file: &(impl Contents + ?Sized), offset: u64, seen: &[u8]) -> Result<()> {
        if self.settled || is_ascii(seen) {
            return Ok(());
        }
        let mut first = offset + Encoding::ascii_valid_up_to(seen) as u64;
        if offset > 0 {
            file.scan(0, |at, block| {
                let ascii = Encoding::ascii_valid_up_to(block);
                if ascii < block.len() {
                    first = at + ascii as u64;
                }
                Ok(ascii == block.len() && at < MAX_ASCII_SCAN)
            })?;
        }
        // A little of the ASCII before it helps the guess.
        let sample = file.read(first.saturating_sub(64), HEAD)?;
        self.settled = true;
        if !is_mostly_utf8(whole_characters(&sample)) {
            (self.codec, self.guessed) = (Codec(guess(&sample)), true);
        }
        Ok(())
    }

    /// Decides the encoding of a file that is not otherwise being read.
    pub fn settle_unread(&mut self, file: &impl Contents, size: u64) -> Result<()> {
        file.scan(0, |offset, block| {
            self.settle(file, offset, block)?;
            Ok(!self.settled && offset < MAX_ASCII_SCAN)
        })?;
        let tail = size.saturating_sub(HEAD as u64);
        self.settle(file, tail, &file.read(tail, HEAD)?)
    }

    pub fn guess_note(&self) -> Option<String> {
        self.guessed
            .then(|| format!("The encoding, {}, is a guess; `encoding` overrides it.", self.codec.name()))
    }
}

/// Blocks of a fixed size, with no early exit, compile to straight SIMD code.
fn is_ascii(bytes: &[u8]) -> bool {
    let is_clear = |block: &[u8; 256]| {
        let words = block.as_chunks().0.iter().map(|word| u64::from_ne_bytes(*word));
        words.fold(0, |all, word| all | word) & u64::from_ne_bytes([0x80; 8]) == 0
    };
    let (blocks, rest) = bytes.as_chunks();
    blocks.iter().all(is_clear) && rest.is_ascii()
}

/// ASCII without NUL, in blocks for the same reason.
fn is_plain_ascii(bytes: &[u8]) -> bool {
    let is_plain = |block: &[u8]| block.iter().fold(i8::MAX, |least, byte| least.min(byte.cast_signed())) > 0;
    let (blocks, rest) = bytes.as_chunks::<256>();
    blocks.iter().all(|block| is_plain(block)) && is_plain(rest)
}

/// Legacy text is seldom valid UTF-8 by chance, so a few bad bytes among good ones are damage.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    if simdutf8::basic::from_utf8(bytes).is_ok() {
        return true;
    }
    let (good, bad) = bytes.utf8_chunks().fold((0, 0), |(good, bad), chunk| {
        let beyond_ascii = chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        (good + beyond_ascii, bad + usize::from(!chunk.invalid().is_empty()))
    });
    good >= 2 * bad
}

/// UTF-8 without its last character, if the end of the sample may have split that.
pub fn without_partial_character(sample: &[u8]) -> &[u8] {
    let last_lead = sample.iter().rev().take(3).position(|byte| *byte >= 0xC0);
    &sample[..sample.len() - last_lead.map_or(0, |distance| distance + 1)]
}

/// A sample of [`HEAD`] bytes may end within a character; a shorter one ends with its file.
fn whole_characters(sample: &[u8]) -> &[u8] {
    if sample.len() < HEAD { sample } else { without_partial_character(sample) }
}

fn is_control(unit: u16) -> bool {
    matches!(unit, 0..=6 | 0x0E..=0x19 | 0x1C..=0x1F)
}

fn is_noise(head: &[u8]) -> bool {
    head.iter().filter(|byte| is_control(u16::from(**byte))).count() * 20 > head.len()
}

/// Mostly Latin text in UTF-16 has NULs in every other byte.
fn utf16_without_mark(head: &[u8]) -> Option<Codec> {
    let (units, odd) = head.as_chunks::<2>();
    let fits = |unit: fn([u8; 2]) -> u16| {
        let ascii = units.iter().filter(|pair| unit(**pair) < 0x80).count();
        odd.is_empty()
            && ascii >= 2
            && ascii * 2 >= units.len()
            && !units.iter().any(|pair| is_control(unit(*pair)))
    };
    fits(u16::from_le_bytes)
        .then_some(Codec(UTF_16LE))
        .or_else(|| fits(u16::from_be_bytes).then_some(Codec(UTF_16BE)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judge(bytes: &[u8]) -> String {
        match Format::sniff(bytes) {
            Format::Binary(binary) => binary.media_type.into(),
            Format::Text(mut text) => {
                text.settle(bytes, 0, bytes).unwrap();
                format!("{}{}", text.codec.name(), if text.guessed { "?" } else { "" })
            }
        }
    }

    #[test]
    fn content_decides() {
        assert_eq!(judge(b""), "UTF-8");
        assert_eq!(judge("GIF89a is a format, Zoë".as_bytes()), "UTF-8");
        assert_eq!(judge(b"Zo\xC3\xAB, Zo\xC3\xAB, Zo\xEB"), "UTF-8");
        assert_eq!(judge(b"M\xFCller;5 \x80"), "windows-1252?");
        assert_eq!(judge(b"caf\xE9"), "windows-1252?");
        assert_eq!(judge(b"\xFE\xFF\0Z\0o\0\xEB"), "UTF-16BE");
        assert_eq!(judge(b"Z\0o\0\xEB\0\n\0"), "UTF-16LE?");
        assert_eq!(judge(b"\xFF\xD8\xFF\xE0"), "image/jpeg");
        assert_eq!(judge(b"\x01\0\x02\0\x03\0"), "application/octet-stream");
    }

    #[test]
    fn an_encoding_can_show_late() {
        let late = [&b"id;name\n".repeat(20_000)[..], b"7;M\xFCller\n"].concat();
        assert_eq!(judge(&late), "windows-1252?");
    }
}
