//! Random texts in the encodings and line ends that people have.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
    Windows1252,
    ShiftJis,
}

pub const ENCODINGS: [Encoding; 6] = [
    Encoding::Utf8,
    Encoding::Utf8WithMark,
    Encoding::Utf16Le,
    Encoding::Utf16Be,
    Encoding::Windows1252,
    Encoding::ShiftJis,
];

/// `表` ends in the byte of a backslash, which a search of raw bytes would find.
const SHIFT_JIS: [(char, &[u8]); 8] = [
    ('日', b"\x93\xFA"),
    ('本', b"\x96\x7B"),
    ('語', b"\x8C\xEA"),
    ('の', b"\x82\xCC"),
    ('表', b"\x95\x5C"),
    ('で', b"\x82\xC5"),
    ('す', b"\x82\xB7"),
    ('。', b"\x81\x42"),
];

impl Encoding {
    fn words(self) -> &'static [&'static str] {
        match self {
            Self::Windows1252 => &["Müller", "café", "5 €", "plain", "a\\b"],
            Self::ShiftJis => &["日本語の表です。", "日本語です。", "plain", "a\\b"],
            // U+0A0A and U+010A hold the byte of a line feed in UTF-16.
            _ => &["Zoë", "日本語", "🦀", "\u{0A0A}\u{010A}", "plain", "a\\b"],
        }
    }

    /// `lines` lines, some empty, the last with or without its end. The first shows the encoding.
    pub fn random_text(self, random: &mut Rng, lines: usize, line_ends: &[&str]) -> String {
        let mut text = self.words().join(" ");
        for _ in 1..lines {
            text += random.choice(line_ends).unwrap();
            text += &(0..random.usize(..4))
                .map(|_| *random.choice(self.words()).unwrap())
                .collect::<Vec<_>>()
                .join(" ");
        }
        text + if random.bool() { line_ends[0] } else { "" }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = || ["\u{FEFF}", text].concat();
        let in_shift_jis = |character| {
            SHIFT_JIS.iter().find(|(known, _)| *known == character).map(|(_, bytes)| bytes.to_vec())
        };
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => marked().into(),
            Self::Utf16Le => marked().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked().encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Windows1252 => {
                text.chars().map(|character| if character == '€' { 0x80 } else { character as u8 }).collect()
            }
            Self::ShiftJis => text
                .chars()
                .flat_map(|character| in_shift_jis(character).unwrap_or(vec![character as u8]))
                .collect(),
        }
    }
}
