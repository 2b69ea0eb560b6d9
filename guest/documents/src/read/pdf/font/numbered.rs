//! Fonts whose glyphs are named after their own codes, such as `a65` or `G41`. The encoding has to be inferred.

use std::collections::BTreeMap;

use pdf_encoding::WINANSI;

/// The codes below 32 in TeX's first encoding for text, OT1, and in its later one, T1.
const OT1_LOW: &str = "ΓΔΘΛΞΠΣΥΦΨΩﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ";
const T1_LOW: &str = "`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—\u{200C}0ıȷﬀﬁﬂﬃﬄ";
/// T1 from 128 on, until it joins Latin-1.
const T1_HIGH: &str = "ĂĄĆČĎĚĘĞĹĽŁŃŇŊŐŔŘŚŠŞŤŢŰŮŸŹŽŻĲİđ§ăąćčďěęğĺľłńňŋőŕřśšşťţűůÿźžżĳ¡¿£";
/// Below this code, TeX's fonts for text have only accents and Greek, and those for formulas have their signs.
const FIRST_LIGATURE: u8 = 11;

/// The characters of those `names` that only repeat their code.
pub fn characters(names: &BTreeMap<u8, String>, is_type_3: bool) -> BTreeMap<u8, char> {
    let codes = |is_numbered: fn(u8, &str) -> bool| -> Vec<u8> {
        names.iter().filter(|(code, name)| is_numbered(**code, name)).map(|(code, _)| *code).collect()
    };
    let of_tex = codes(|code, name| name.strip_prefix('a').is_some_and(|number| number.parse() == Ok(code)));
    if is_type_3 && !of_tex.is_empty() {
        return tex(&of_tex);
    }
    let of_windows = codes(|code, name| match name.split_at_checked(1) {
        Some(("G", number)) => u8::from_str_radix(number, 16) == Ok(code) || number.parse() == Ok(code),
        Some(("C" | "c", number)) => number.parse() == Ok(code),
        _ => false,
    });
    // Codes that run on from 1, or from the first after the space, only count the glyphs of a subset.
    if matches!(of_windows[..], [..=0x1F, ..] | [b'!'] | [b'!', b'"', ..]) {
        return BTreeMap::new();
    }
    of_windows.into_iter().filter_map(|code| Some((code, WINANSI.get(code)?))).collect()
}

/// pdfTeX's bitmap fonts. Those for formulas have other signs at the codes of digits and punctuation, so a
/// font that may be one leaves these unnamed: a point would read as a colon, and ∞ as 1.
fn tex(codes: &[u8]) -> BTreeMap<u8, char> {
    let has = |is_wanted: fn(&u8) -> bool| codes.iter().any(is_wanted);
    let is_ot1 = has(|code| matches!(code, FIRST_LIGATURE..=15 | 127)) && !has(|code| *code > 127);
    let is_prose = has(|code| matches!(code, b',' | b'.'));
    let may_be_signs = !is_prose && has(|code| *code < FIRST_LIGATURE);
    let character = |code: u8| match code {
        _ if may_be_signs && !code.is_ascii_alphabetic() => None,
        ..b' ' | b':'..=b'>' if !is_prose && !has(u8::is_ascii_digit) => None,
        ..b' ' => if is_ot1 { OT1_LOW } else { T1_LOW }.chars().nth(code.into()),
        b'"' if is_ot1 => Some('”'),
        b'\\' if is_ot1 => Some('“'),
        b'{'..=127 if is_ot1 => "–—˝˜¨".chars().nth((code - b'{').into()),
        b'\'' => Some('’'),
        b'`' => Some('‘'),
        127 => Some('-'),
        128..192 => T1_HIGH.chars().nth((code - 128).into()),
        0xD7 => Some('Œ'),
        0xDF => Some('ẞ'),
        0xF7 => Some('œ'),
        0xFF => Some('ß'),
        _ => Some(code.into()),
    };
    codes.iter().filter_map(|code| Some((*code, character(*code)?))).collect()
}
