//! Guessing a legacy encoding.
//!
//! chardetng is made for prose. Tables and logs often hold just a `£` or an `ï`, which it takes for
//! a letter of some rarer alphabet, so those cases are settled first.

use encoding_rs::{Encoding, WINDOWS_1252};

/// Guessing is slow, and more text than this seldom changes the guess.
const SAMPLE: usize = 8 << 10;
/// In windows-1252: ÄÇÉÖÜßáâäçéëíîïóôöúü, then quotes, dashes, `°` and `µ`. Other Latin encodings
/// agree on nearly all of these, so little is lost by taking them as Western.
const WESTERN: &[u8] = b"\xC4\xC7\xC9\xD6\xDC\xDF\xE1\xE2\xE4\xE7\xE9\xEB\xED\xEE\xEF\xF3\xF4\xF6\xFA\xFC\
    \x91\x92\x93\x94\x96\x97\xB0\xB5";

/// `sample` is not UTF-8, and ends with its file unless it is long.
pub fn guess(sample: &[u8]) -> &'static Encoding {
    let (is_whole, sample) = (sample.len() <= SAMPLE, &sample[..sample.len().min(SAMPLE)]);
    let neighbours =
        |at: usize| [at.wrapping_sub(1), at + 1].map(|at| sample.get(at).copied().unwrap_or(b' '));
    let is_lone_symbol = |at: usize| {
        (0x80..0xC0).contains(&sample[at])
            && neighbours(at).iter().all(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic())
    };
    let words: Vec<u8> =
        (0..sample.len()).map(|at| if is_lone_symbol(at) { b' ' } else { sample[at] }).collect();
    let is_western =
        |at: usize| WESTERN.contains(&words[at]) && neighbours(at).iter().any(u8::is_ascii_alphabetic);
    if (0..words.len()).all(|at| words[at].is_ascii() || is_western(at)) {
        return WINDOWS_1252;
    }
    let mut detector = chardetng::EncodingDetector::new();
    detector.feed(&words, is_whole);
    Some(detector.guess(None, false)).filter(|guess| guess.is_ascii_compatible()).unwrap_or(WINDOWS_1252)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_and_prose_read_back_as_they_were_written() {
        for (label, text) in [
            ("windows-1252", "item,price\nTea,£5\nCake,£3\n"),
            ("windows-1252", "size\n½ inch\n5 µm\n20 °C"),
            ("windows-1252", "naïve"),
            ("windows-1252", "Zoë;België;coördinatie;€ 5"),
            ("windows-1252", "Ça coûte très cher à Noël, où que l’on aille."),
            ("windows-1250", "Łódź była już wtedy dużym miastem, choć wciąż rosła."),
            ("windows-1250", "Příliš žluťoučký kůň úpěl ďábelské ódy."),
            ("windows-1251", "Привет, мир. Это обычный текст в старой кодировке."),
            ("shift_jis", "これは日本語のデータです。サーバーに保存します。"),
            ("gbk", "这是一个用简体中文写的普通文件，内容很简单。"),
        ] {
            let bytes = Encoding::for_label(label.as_bytes()).unwrap().encode(text).0;
            assert_eq!(guess(&bytes).decode(&bytes).0, text);
        }
    }
}
