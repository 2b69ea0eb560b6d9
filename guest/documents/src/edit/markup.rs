//! Reads and changes single tags, as text.

use std::borrow::Cow;
use std::ops::Range;

use rootbound_kit::Error;

use super::Outcome;

pub struct Attribute<'a> {
    /// With its prefix.
    pub key: &'a str,
    /// Still escaped.
    pub value: &'a str,
    /// In the tag, with the space before it.
    range: Range<usize>,
}

pub fn local(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, local)| local)
}

/// The name in a tag, with its prefix.
pub fn name_in(tag: &str) -> &str {
    let inside = tag.trim_start_matches(['<', '/']);
    &inside[..inside.bytes().position(|byte| matches!(byte, 0..=b' ' | b'/' | b'>')).unwrap_or(inside.len())]
}

pub fn attributes(tag: &str) -> impl Iterator<Item = Attribute<'_>> {
    let mut at = name_in(tag).len() + 1;
    std::iter::from_fn(move || {
        let (key, rest) = tag.get(at..)?.split_once('=')?;
        let rest = rest.trim_ascii_start();
        let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        let (value, rest) = rest[1..].split_once(quote)?;
        let range = at..tag.len() - rest.len();
        at = range.end;
        Some(Attribute { key: key.trim_ascii(), value, range })
    })
}

/// The value of the attribute with this name, whatever its prefix.
pub fn attribute<'a>(tag: &'a str, name: &str) -> Option<Cow<'a, str>> {
    quick_xml::escape::unescape(attributes(tag).find(|found| found.is(name))?.value).ok()
}

/// `tag` with `value`, which must need no escapes, for the attribute `name`.
pub fn with(tag: &str, name: &str, value: &str) -> String {
    let end = tag.trim_end_matches(['>', '/', '?']).len();
    let (key, range) = attributes(tag)
        .find(|found| found.is(name))
        .map_or((name, end..end), |found| (found.key, found.range));
    format!("{} {key}=\"{value}\"{}", &tag[..range.start], &tag[range.end..])
}

pub fn without(tag: &str, names: &[&str]) -> String {
    let (mut kept, mut at) = (String::new(), 0);
    for found in attributes(tag).filter(|found| names.iter().any(|name| found.is(name))) {
        kept += &tag[at..found.range.start];
        at = found.range.end;
    }
    kept + &tag[at..]
}

/// A tag such as `<a/>` as one that content can follow.
pub fn opened(tag: &str) -> String {
    tag.strip_suffix("/>").map_or_else(|| tag.into(), |tag| format!("{tag}>"))
}

/// Makes `text` inert in an element.
pub fn escape(text: &str) -> String {
    quick_xml::escape::partial_escape(text).replace('\r', "&#13;")
}

/// Whether XML cannot hold `character` in any form.
pub fn is_forbidden(character: char) -> bool {
    matches!(character, '\0'..='\x08' | '\x0B' | '\x0C' | '\x0E'..='\x1F' | '\u{FFFE}' | '\u{FFFF}')
}

pub fn check_characters(what: &str, text: &str) -> Outcome<()> {
    let Some(found) = text.chars().find(|character| is_forbidden(*character)) else { return Ok(()) };
    let code = u32::from(found);
    Err(Error::invalid(format!("{what} holds U+{code:04X}, which a document cannot hold. Leave it out."))
        .into())
}

impl Attribute<'_> {
    fn is(&self, name: &str) -> bool {
        local(self.key) == name && !self.key.starts_with("xmlns:")
    }
}
