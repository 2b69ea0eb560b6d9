//! Splits HTML or XML into tags and text. Comments, declarations, scripts and styles are passed over.

use std::borrow::Cow;

use super::entities::decode;
use crate::read::limits;
use crate::read::problem::{Outcome, Problem};

const UNENDED: Problem = Problem::Damaged("a tag, comment or script in it has no end");

pub struct Tokens<'a> {
    rest: &'a str,
}

/// Names are in lower case and have no prefix.
pub enum Token<'a> {
    Start(Tag<'a>),
    End(String),
    /// Its entities are not yet decoded.
    Text(&'a str),
    /// It has no entities.
    Literal(&'a str),
}

#[derive(Default)]
pub struct Tag<'a> {
    pub name: String,
    /// Whether it is written like `<a/>`.
    pub is_empty: bool,
    attributes: &'a str,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { rest: source }
    }

    pub fn unread(&self) -> usize {
        self.rest.len()
    }

    /// Takes one piece of markup or text. Not every piece makes a token.
    fn step(&mut self) -> Outcome<Option<Token<'a>>> {
        if let Some(inside) = self.rest.strip_prefix("<![CDATA[") {
            self.rest = inside;
            return Ok(Some(Token::Literal(self.take_through("]]>")?)));
        }
        match self.rest.as_bytes() {
            [b'<', b'!', b'-', b'-', ..] => _ = self.take_through("-->")?,
            [b'<', b'!' | b'?', ..] => self.skip_declaration()?,
            [b'<', b'/', ..] => return Ok(Some(Token::End(split_name(&self.take_through(">")?[2..]).0))),
            [b'<', letter, ..] if letter.is_ascii_alphabetic() => return self.start_tag(),
            bytes => {
                // Any other `<` is text.
                let length = memchr::memchr(b'<', &bytes[1..]).map_or(bytes.len(), |at| at + 1);
                let (text, rest) = self.rest.split_at(length);
                self.rest = rest;
                return Ok(Some(Token::Text(text)));
            }
        }
        Ok(None)
    }

    fn take_through(&mut self, end: &str) -> Outcome<&'a str> {
        let (taken, rest) = self.rest.split_once(end).ok_or(UNENDED)?;
        self.rest = rest;
        Ok(taken)
    }

    fn skip_declaration(&mut self) -> Outcome<()> {
        let declaration = self.take_through(">")?;
        let has_subset = declaration.starts_with("<!DOCTYPE") && declaration.contains('[');
        if has_subset && !declaration.trim_end().ends_with(']') {
            self.take_through("]")?;
            self.take_through(">")?;
        }
        Ok(())
    }

    fn start_tag(&mut self) -> Outcome<Option<Token<'a>>> {
        let (name, attributes) = split_name(&self.rest[1..]);
        let mut after = attributes;
        while let Some((_, _, rest)) = split_attribute(after) {
            after = rest;
        }
        let (gap, rest) = after.split_once('>').ok_or(UNENDED)?;
        let attributes = &attributes[..attributes.len() - after.len()];
        limits::XML_TOKEN.check(name.len())?;
        self.rest = rest;
        let tag = Tag { name, is_empty: gap.ends_with('/'), attributes };
        if matches!(&*tag.name, "script" | "style") {
            return if tag.is_empty { Ok(None) } else { self.skip_raw_text(&tag.name).map(|()| None) };
        }
        Ok(Some(Token::Start(tag)))
    }

    fn skip_raw_text(&mut self, name: &str) -> Outcome<()> {
        loop {
            self.take_through("</")?;
            let (end, rest) = split_name(self.rest);
            self.rest = rest;
            if end == name {
                return self.take_through(">").map(drop);
            }
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Outcome<Token<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            match self.step() {
                Ok(None) => {}
                Ok(Some(token)) => return Some(Ok(token)),
                Err(problem) => {
                    self.rest = "";
                    return Some(Err(problem));
                }
            }
        }
        None
    }
}

impl<'a> Tag<'a> {
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// `name` is compared with its prefix, in any case.
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let mut rest = self.attributes;
        loop {
            let (key, value, after) = split_attribute(rest)?;
            if key.eq_ignore_ascii_case(name) {
                return Some(decode(value));
            }
            rest = after;
        }
    }

    pub fn number<N: std::str::FromStr>(&self, name: &str) -> Option<N> {
        self.attribute(name)?.trim().parse().ok()
    }
}

fn is_gap(character: char) -> bool {
    character.is_ascii_whitespace() || character == '/'
}

fn split_where(text: &str, is_end: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(is_end).unwrap_or(text.len()))
}

fn split_name(text: &str) -> (String, &str) {
    let (name, rest) = split_where(text, |next| is_gap(next) || matches!(next, '<' | '>'));
    (name.rsplit(':').next().unwrap_or(name).to_ascii_lowercase(), rest)
}

/// The name and value of the next attribute, and the text after it. There is none at the end of the tag.
fn split_attribute(text: &str) -> Option<(&str, &str, &str)> {
    let text = text.trim_start_matches(is_gap);
    let (key, rest) = split_where(text, |next| is_gap(next) || matches!(next, '=' | '>'));
    let Some(value) = rest.trim_ascii_start().strip_prefix('=').map(str::trim_ascii_start) else {
        return (!key.is_empty()).then_some((key, "", rest));
    };
    let (value, rest) = match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split_once(quote)?,
        _ => split_where(value, |next| next.is_ascii_whitespace() || next == '>'),
    };
    Some((key, value, rest))
}
