//! Names the character by which a text differs from an edit's, where the two look the same.

use memchr::memmem;

use crate::fs::is_invisible;
use crate::text::Codec;

#[rustfmt::skip]
const NAMES: &[(char, &str)] = &[
    (' ', "a space"), ('\t', "a tab"), ('\n', "the end of the line"), ('\r', "a carriage return"),
    ('\u{A0}', "a no-break space"), ('\u{202F}', "a narrow no-break space"), ('\u{2009}', "a thin space"),
    ('\u{3000}', "an ideographic space"), ('\u{AD}', "a soft hyphen"), ('\u{200B}', "a zero-width space"),
    ('\u{200C}', "a zero-width non-joiner"), ('\u{200D}', "a zero-width joiner"), ('\u{FEFF}', "a byte order mark"),
    ('\u{2011}', "a no-break hyphen"), ('–', "an en dash"), ('—', "an em dash"), ('−', "a minus sign"),
];

/// Characters, and the ASCII that each passes for.
const LOOKALIKES: [(&str, char); 14] = [
    ("‘’‚′ʼ´", '\''),
    ("“”„″", '"'),
    ("\u{2010}\u{2011}\u{2012}–—−", '-'),
    ("\u{37E}", ';'),
    ("\u{430}", 'a'),
    ("\u{441}", 'c'),
    ("\u{435}", 'e'),
    ("\u{456}", 'i'),
    ("\u{43E}\u{3BF}", 'o'),
    ("\u{440}", 'p'),
    ("\u{445}×", 'x'),
    ("\u{443}", 'y'),
    ("\u{410}\u{391}", 'A'),
    ("\u{421}", 'C'),
];

/// A sentence on the first such character, or `None` if `wanted` looks like no part of `text`.
/// `name` is what the caller knows `wanted` as.
pub fn lookalike(text: &str, wanted: &str, name: &str) -> Option<String> {
    let look_of = |text: &str| text.chars().filter_map(look).collect::<String>();
    let needle = Some(look_of(wanted)).filter(|needle| !needle.is_empty())?;
    let mut before = memmem::find(look_of(text).as_bytes(), needle.as_bytes())?;
    let (first_seen, _) = text.char_indices().find(|(_, character)| {
        let length = look(*character).map_or(0, char::len_utf8);
        before.checked_sub(length).map(|left| before = left).is_none()
    })?;
    // The two are compared from as far before their first visible character as both reach.
    let unseen = |character: &(usize, char)| look(character.1).is_none();
    let own_lead = wanted.char_indices().take_while(unseen).count();
    let lead: Vec<_> = text[..first_seen].char_indices().rev().take_while(unseen).take(own_lead).collect();
    let start = lead.last().map_or(first_seen, |(at, _)| *at);
    let mut pairs = text[start..].char_indices().zip(wanted.chars().skip(own_lead - lead.len()));
    let ((distance, in_file), in_edit) = pairs.find(|((_, in_file), in_edit)| in_file != in_edit)?;

    let is_hard_to_see = |one: char, other: char| !(one.is_ascii_graphic() || one == ' ' && other != '\n');
    let line = Codec::UTF_8.count_line_ends(&text.as_bytes()[..start + distance]) + 1;
    (is_hard_to_see(in_file, in_edit) || is_hard_to_see(in_edit, in_file)).then(|| {
        format!("At line {line} the file has {} where {name} has {}.", describe(in_file), describe(in_edit))
    })
}

/// What a character looks like, or `None` if it is blank.
fn look(character: char) -> Option<char> {
    if character.is_ascii_graphic() || character == '\n' {
        return Some(character);
    }
    if character.is_whitespace() || character.is_control() || is_invisible(character) {
        return None;
    }
    Some(
        LOOKALIKES
            .iter()
            .find(|(others, _)| others.contains(character))
            .map_or(character, |(_, ascii)| *ascii),
    )
}

fn describe(character: char) -> String {
    let name = match NAMES.iter().find(|(known, _)| *known == character) {
        Some((_, name)) => (*name).into(),
        None if look(character).is_none() => "a blank or invisible character".into(),
        None => character.to_string(),
    };
    format!("U+{:04X} ({name})", u32::from(character))
}
