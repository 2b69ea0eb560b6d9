//! Finds the text of a code: by the file's map to Unicode, then by its encoding, then by the embedded font.

use hayro_cmap::CMap;

use super::order::Order;
use super::program::Program;
use super::symbols::Symbols;
use super::{Codes, Font, Glyph, MAX_GLYPH_TEXT, USUAL_SCALE, is_private, look_up};

#[derive(Clone, Copy)]
pub struct Code {
    value: u32,
    /// In bytes.
    length: usize,
    /// Of its glyph. In a simple font it is the same as the value.
    number: u32,
}

impl Font {
    /// What the file says of `code`, outside the embedded font.
    pub(super) fn stated(&self, code: Code) -> Option<String> {
        let mapped = self.to_unicode.as_ref().and_then(|map| look_up(map, code.value));
        // Some writers give a symbol the number of its glyph as its character.
        let is_number =
            |text: &String| text.parse().is_ok_and(|character: char| u32::from(character) == code.number);
        let mapped =
            mapped.filter(|text| self.order.is_none_or(|order| order == Order::Latin) || !is_number(text));
        if mapped.as_deref().is_some_and(is_named) {
            return mapped;
        }
        let encoded = match &self.codes {
            Codes::Simple(simple) => simple.stated(code.value as u8),
            Codes::Composite(composite) => composite
                .text(code.value, code.number)
                .or_else(|| look_up_number(self.to_unicode.as_ref()?, code.value, code.length)),
        };
        encoded.or(mapped)
    }

    /// For a code of which the file states nothing, or only a control character or a private one.
    pub(super) fn glyph_by_program(&self, code: Code, stated: Option<String>, program: &Program) -> Glyph {
        let (symbols, byte) = (self.symbols.or(program.symbols), code.value as u8);
        let private = stated.clone().filter(|text| is_named(text));
        let own = match &self.codes {
            _ if private.is_some() && symbols.is_some() => None,
            Codes::Simple(simple) if simple.replaces(byte) => simple.named(byte),
            Codes::Simple(simple) if private.is_none() && !program.encodes(byte) => simple.by_table(byte),
            Codes::Composite(composite) if composite.is_unknown => None,
            _ => program.text(code.number).or_else(|| self.order?.text(code.number)),
        };
        let own = own.filter(|text| is_named(text) && (symbols.is_some() || !text.contains(is_private)));
        let own = own.filter(|text| private.is_none() || text != " ");
        // Some writers draw their tabs and line ends.
        let blank = || stated.filter(|text| text.trim().is_empty()).map(|_| " ".into());
        let text = own.or(private);
        let inferred = match &self.codes {
            Codes::Simple(simple) if text.is_none() && simple.replaces(byte) => simple.inferred(byte),
            Codes::Simple(_) if text.is_none() => program.inferred(byte),
            _ => None,
        };
        Glyph {
            is_inferred: inferred.is_some(),
            ..self.glyph(code, text.or(inferred).or_else(blank), symbols)
        }
    }

    pub(super) fn glyph(&self, code: Code, text: Option<String>, symbols: Option<Symbols>) -> Glyph {
        let mut text = text.filter(|text| text.len() <= MAX_GLYPH_TEXT);
        let length = match self.widths.get(code.number) {
            Some(width) => width * self.scale,
            None => self.metrics.width(code.value, text.as_deref().unwrap_or("?")) * USUAL_SCALE,
        };
        if let Some(character) = text.as_ref().and_then(|text| text.parse().ok())
            && let Some(symbols) = symbols.or_else(|| Symbols::likely(character, length))
        {
            text = Some(symbols.shown(character).to_string()).filter(|text| is_named(text));
        }
        Glyph { text, is_inferred: false, length }
    }
}

impl Code {
    pub(super) fn new(font: &Font, bytes: &[u8]) -> Self {
        let value = bytes.iter().fold(0, |code, byte| code << 8 | u32::from(*byte));
        let number = match &font.codes {
            Codes::Simple(_) => value,
            Codes::Composite(composite) => composite.glyph_number(value, bytes.len()),
        };
        Self { value, length: bytes.len(), number }
    }
}

/// Writers put a control character or U+FFFD where they do not know a glyph's text.
pub fn is_named(text: &str) -> bool {
    text.contains(|character: char| !character.is_control() && !matches!(character, '\u{FFFD}'..='\u{FFFF}'))
}

/// Some writers list characters in the form that is meant for the numbers of glyphs.
fn look_up_number(map: &CMap, code: u32, length: usize) -> Option<String> {
    let number = map.lookup_cid_code(code, length as u8).filter(|_| map.base().is_none())?;
    char::from_u32(number).map(String::from)
}
