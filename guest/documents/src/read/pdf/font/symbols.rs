//! Fonts that show symbols at the codes of letters, or at codes for private use.

use pdf_encoding::{WINANSI, ZDINGBAT};

use crate::read::flow::SymbolFont;

/// The boxes and ticks of Wingdings are wider than this share of their size. Symbol's letters are not.
const BOX_WIDTH: f32 = 0.78;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Symbols {
    Office(SymbolFont),
    Dingbats,
    Awesome,
}

impl Symbols {
    /// By a name such as `ABCDEF+Wingdings-Regular`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.rsplit('+').next()?.to_ascii_lowercase().replace(' ', "");
        Some(match name.split(['-', ',']).next()? {
            "symbol" | "symbolmt" => Self::Office(SymbolFont::Symbol),
            "wingdings" | "wingdingsregular" => Self::Office(SymbolFont::Wingdings),
            "wingdings2" => Self::Office(SymbolFont::Wingdings2),
            "wingdings3" => Self::Office(SymbolFont::Wingdings3),
            "webdings" => Self::Office(SymbolFont::Webdings),
            "dingbats" | "monotypesorts" => Self::Dingbats,
            family if family.contains("zapfdingbats") => Self::Dingbats,
            family if family.starts_with("fontawesome") => Self::Awesome,
            _ => return None,
        })
    }

    /// The font that has a bullet, a box or a tick at a private code, for a file that keeps no names of fonts.
    pub fn likely(character: char, width: f32) -> Option<Self> {
        Some(Self::Office(match character {
            '\u{F0B7}' if width < BOX_WIDTH => SymbolFont::Symbol,
            '\u{F0A7}' if width < BOX_WIDTH => SymbolFont::Wingdings,
            _ if width < BOX_WIDTH => return None,
            '\u{F06F}'..='\u{F072}' | '\u{F078}' | '\u{F0A8}' | '\u{F0FC}'..='\u{F0FE}' => {
                SymbolFont::Wingdings
            }
            '\u{F052}'..='\u{F054}' | '\u{F0A3}' => SymbolFont::Wingdings2,
            _ => return None,
        }))
    }

    /// What the font shows where the file states `character`.
    pub fn shown(self, character: char) -> char {
        let is_private = SymbolFont::is_private_code(character);
        let shown = match (self, character) {
            // Symbol has signs of Latin-1, such as ×, at other codes. So those are meant as they stand.
            (Self::Office(SymbolFont::Symbol), _) if !is_private && !character.is_ascii_alphabetic() => {
                character
            }
            (Self::Office(SymbolFont::Symbol), _) => SymbolFont::Symbol.shown(character),
            (_, '•') => character,
            (Self::Office(font), _) => {
                let code = (0x80..0xA0).find(|code| WINANSI.get(*code) == Some(character));
                font.shown(code.map_or(character, char::from))
            }
            (Self::Dingbats, _) if is_private || character.is_ascii_graphic() => {
                ZDINGBAT.get(character as u8).unwrap_or(character)
            }
            (Self::Awesome, '\u{F096}' | '\u{F10C}') => '☐',
            (Self::Awesome, '\u{F046}' | '\u{F14A}' | '\u{F192}') => '☒',
            (Self::Awesome, '\u{F00C}') => '✓',
            (Self::Awesome, '\u{F00D}') => '✗',
            _ => character,
        };
        match shown {
            '\u{F6D9}' | '\u{F8E9}' => '©',
            '\u{F6DA}' | '\u{F8E8}' => '®',
            '\u{F6DB}' | '\u{F8EA}' => '™',
            '❏'..='❒' => '☐',
            char::REPLACEMENT_CHARACTER if is_private => character,
            _ => shown,
        }
    }
}

/// The character of a glyph of Zapf Dingbats, whose names are numbers such as `a20`.
pub fn dingbat(name: &str) -> Option<char> {
    let code = match name.strip_prefix('a')?.parse::<u8>().ok()? {
        number @ (11..=16) => number + 31,
        number @ (17..=28) => number + 32,
        number @ (29..=74) => number + 37,
        number @ (76..=79) => number + 39,
        number @ (120..=160) => number + 52,
        75 => b'q',
        203 => b'p',
        204 => b'r',
        _ => return None,
    };
    ZDINGBAT.get(code)
}
