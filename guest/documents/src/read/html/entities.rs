//! References to characters, such as `&eacute;` and `&#233;`.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;
use pulldown_cmark::{Event, Parser};

/// The longest name of an entity has 31 letters.
const MAX_NAME: usize = 32;

/// An unknown reference stays as it is written.
pub fn decode(text: &str) -> Cow<'_, str> {
    let Some((start, rest)) = text.split_once('&') else { return text.into() };
    let mut decoded = String::from(start);
    for piece in rest.split('&') {
        let reference = piece.split_once(';').filter(|(name, _)| name.len() <= MAX_NAME);
        match reference.and_then(|(name, after)| Some((resolve(name)?, after))) {
            Some((characters, after)) => decoded.extend([&*characters, after]),
            None => decoded.extend(["&", piece]),
        }
    }
    decoded.into()
}

fn resolve(name: &str) -> Option<String> {
    if let Some(number) = name.strip_prefix('#') {
        return numbered(number);
    }
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    // The Markdown parser has the table of HTML's entities, and offers it in no other way.
    Parser::new(&format!("&{name};")).find_map(|event| match event {
        Event::Text(text) => Some(text.into_string()),
        _ => None,
    })
}

fn numbered(number: &str) -> Option<String> {
    let code = match number.strip_prefix(['x', 'X']) {
        Some(digits) => u32::from_str_radix(digits, 16).ok()?,
        None => number.parse().ok()?,
    };
    Some(match u8::try_from(code) {
        Ok(0) => char::REPLACEMENT_CHARACTER.into(),
        // Browsers take 128 to 159 as the dashes and quotes of this encoding.
        Ok(byte) => WINDOWS_1252.decode_without_bom_handling(&[byte]).0.into(),
        Err(_) => char::from_u32(code)?.into(),
    })
}
