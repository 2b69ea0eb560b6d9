//! From glyphs to words, lines and regions.

mod glyphs;
mod labels;
mod lines;
mod order;
mod phrase;
pub mod regions;
mod scripts;

pub use self::glyphs::Glyphs;
pub use self::labels::add_annotations;
pub use self::lines::{Line, Word, lines_of, main_direction};
pub use self::phrase::Phrase;

/// Chinese and Japanese, with their punctuation. They have no spaces between words.
pub fn is_ideographic(character: char) -> bool {
    matches!(
        character,
        '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{FE10}'..='\u{FE4F}' | '\u{FF00}'..='\u{FFEF}' | '\u{20000}'..='\u{3FFFF}'
    )
}
