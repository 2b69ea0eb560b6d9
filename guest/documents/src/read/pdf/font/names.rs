//! The characters that the names of glyphs stand for, by the rules of the Adobe Glyph List.

use super::{MAX_GLYPH_TEXT, is_private};

/// Endings for another size or style of a character. The list lacks such names, or gives them private codes.
const VARIANTS: [&str; 14] = [
    "big", "Big", "bigg", "Bigg", "text", "display", "wide", "wider", "widest", "oldstyle", "small",
    "fitted", "sans", "serif",
];
/// Names in TeX's fonts that the list lacks.
const TEX: [(&str, &str); 37] = [
    ("Ifractur", "ℑ"),
    ("Rfractur", "ℜ"),
    ("angbracketleft", "⟨"),
    ("angbracketright", "⟩"),
    ("bardbl", "‖"),
    ("ceilingleft", "⌈"),
    ("ceilingright", "⌉"),
    ("check", "✓"),
    ("circlecopyrt", "◯"),
    ("circledot", "⊙"),
    ("circleminus", "⊖"),
    ("dotlessj", "ȷ"),
    ("epsilon1", "ϵ"),
    ("equivasymptotic", "≍"),
    ("floorleft", "⌊"),
    ("floorright", "⌋"),
    ("follows", "≻"),
    ("greatermuch", "≫"),
    ("greaterorequalslant", "⩾"),
    ("hat", "ˆ"),
    ("latticetop", "⊤"),
    ("lessmuch", "≪"),
    ("lessorequalslant", "⩽"),
    ("lscript", "ℓ"),
    ("negationslash", "\u{338}"),
    ("owner", "∋"),
    ("pi1", "ϖ"),
    ("prime", "′"),
    ("rho1", "ϱ"),
    ("similarequal", "≃"),
    ("square", "□"),
    ("squaresolid", "■"),
    ("star", "⋆"),
    ("triangle", "△"),
    ("turnstileleft", "⊢"),
    ("vector", "\u{20D7}"),
    ("visiblespace", "␣"),
];

/// Reads a name such as `eacute`, `uni20AC`, `f_i` or `a.sc`.
pub fn text(name: &str) -> Option<String> {
    name.split('.').next().filter(|name| name.len() <= MAX_GLYPH_TEXT)?.split('_').map(component).collect()
}

fn component(name: &str) -> Option<String> {
    let variant = || VARIANTS.iter().find_map(|ending| listed(name.strip_suffix(ending)?));
    let known = listed(name).or_else(variant).or_else(|| pdf_encoding::glyphname_to_unicode(name));
    known.map(String::from).or_else(|| code_points(name))
}

fn listed(name: &str) -> Option<&'static str> {
    let of_tex = || TEX.iter().find(|(known, _)| *known == name).map(|(_, text)| *text);
    pdf_encoding::glyphname_to_unicode(name).filter(|text| !text.contains(is_private)).or_else(of_tex)
}

/// `uni` and groups of four digits, or `u` and four to six.
fn code_points(name: &str) -> Option<String> {
    let character =
        |digits: &[u8]| char::from_u32(u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()?);
    match name.as_bytes() {
        [b'u', b'n', b'i', digits @ ..] if !digits.is_empty() && digits.len().is_multiple_of(4) => {
            digits.chunks(4).map(character).collect()
        }
        [b'u', digits @ ..] if (4..=6).contains(&digits.len()) => character(digits).map(String::from),
        _ => None,
    }
}
