//! Joins an accent that is a glyph of its own to its letter. Distances are in shares of the font size.

use std::ops::RangeInclusive;

use unicode_normalization::UnicodeNormalization;

use super::Text;
use crate::read::pdf::geometry::{Bounds, Span};
use crate::read::problem::Outcome;

const COMBINING: RangeInclusive<char> = '\u{300}'..='\u{36F}';
/// An accent is raised over a capital, and lowered to stand below a letter.
const MAX_SHIFT: f32 = 0.5;
/// A smaller letter under an accent is the index of its letter.
const SIZE_DIFFERENCE: f32 = 0.2;
/// An accent that is narrower is drawn back over the letter before it.
const NO_WIDTH: f32 = 0.05;
/// In bytes, for a letter with its accents.
const LONGEST_LETTER: usize = 8;

pub fn compose(text: &mut Text<'_>) -> Outcome<()> {
    for accent in 0..text.glyphs.list.len() {
        let Some(mark) = text.of(accent).trim_start().parse().ok().and_then(combining) else { continue };
        let Some(letter) = letter_of(accent, text)? else { continue };
        // An accent takes the place of the dot.
        let base = text.of(letter).replace('ı', "i").replace('ȷ', "j");
        text.glyphs.replace(letter, &base.chars().chain([mark]).nfc().collect::<String>())?;
        text.glyphs.replace(accent, "")?;
    }
    Ok(())
}

fn letter_of(accent: usize, text: &mut Text<'_>) -> Outcome<Option<usize>> {
    let place = text.place(accent);
    let is_letter = |text: &Text<'_>, glyph: usize| {
        let letter = text.of(glyph);
        letter.len() <= LONGEST_LETTER
            && letter.starts_with(|first: char| first.is_alphabetic() && combining(first).is_none())
            && text.place(glyph).is_level_with(place, MAX_SHIFT)
            && (text.place(glyph).size - place.size).abs() < SIZE_DIFFERENCE * place.size
    };
    if place.span.length() < NO_WIDTH * place.size {
        let before = (accent.saturating_sub(2)..accent).rfind(|glyph| !text.of(*glyph).is_empty());
        let is_under = |glyph: usize| {
            let Span { start, end } = text.place(glyph).span;
            start < end && Span { start, end: end + MAX_SHIFT * place.size }.contains(place.span.start)
        };
        return Ok(before.filter(|glyph| is_letter(text, *glyph) && is_under(*glyph)));
    }
    let near = text.within(Bounds::at(place.centre(text.direction)).widened(MAX_SHIFT * place.size))?;
    let is_under = |span: Span| span.widened(-span.length() / 10.0).contains(place.span.middle());
    Ok(near.into_iter().find(|glyph| is_letter(text, *glyph) && is_under(text.place(*glyph).span)))
}

fn combining(accent: char) -> Option<char> {
    Some(match accent {
        '`' | 'ˋ' => '\u{300}',
        '´' | 'ˊ' => '\u{301}',
        '^' | 'ˆ' => '\u{302}',
        '~' | '˜' => '\u{303}',
        '¯' | 'ˉ' => '\u{304}',
        '˘' => '\u{306}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        '˚' => '\u{30A}',
        '˝' => '\u{30B}',
        'ˇ' => '\u{30C}',
        '¸' => '\u{327}',
        '˛' => '\u{328}',
        // TeX draws the slash of ≠ before its sign.
        '\u{338}' => return None,
        '\u{20D7}' => accent,
        _ => return COMBINING.contains(&accent).then_some(accent),
    })
}
