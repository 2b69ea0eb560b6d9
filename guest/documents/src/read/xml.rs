//! Walks XML without building a tree. Names are compared without their prefixes, which makes the
//! strict and the transitional Office schemas read alike. No DTD or custom entity is expanded.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::limits;
use super::problem::{Outcome, Problem};

const MALFORMED: Problem = Problem::Damaged("its XML is malformed");

pub struct Xml<'a> {
    reader: Reader<&'a [u8]>,
    /// How many elements are open.
    depth: usize,
    peeked: Option<Element<'a>>,
}

pub struct Element<'a> {
    tag: BytesStart<'a>,
    depth: usize,
}

impl<'a> Xml<'a> {
    /// Returns the reader and the root element.
    pub fn open(source: &'a str) -> Outcome<(Self, Element<'a>)> {
        let mut xml = Self { reader: Reader::from_str(source), depth: 0, peeked: None };
        xml.reader.config_mut().expand_empty_elements = true;
        loop {
            if let Event::Start(tag) = xml.next()? {
                return Ok((xml, Element { tag, depth: 1 }));
            }
        }
    }

    /// The next child of `parent`, after whatever is unread of the one before.
    pub fn child(&mut self, parent: &Element<'_>) -> Outcome<Option<Element<'a>>> {
        loop {
            match self.descendant(parent)? {
                Some(element) if element.depth > parent.depth + 1 => {}
                found => return Ok(found),
            }
        }
    }

    /// The next child of `parent` if it has this name. Any other is left for the next call.
    pub fn child_if(&mut self, parent: &Element<'_>, name: &str) -> Outcome<Option<Element<'a>>> {
        self.peeked = self.child(parent)?;
        Ok(self.peeked.take_if(|child| child.name() == name))
    }

    /// The next element at any depth within `parent`.
    pub fn descendant(&mut self, parent: &Element<'_>) -> Outcome<Option<Element<'a>>> {
        if self.peeked.is_some() {
            return Ok(self.peeked.take());
        }
        while self.depth >= parent.depth {
            if let Event::Start(tag) = self.next()? {
                return Ok(Some(Element { tag, depth: self.depth }));
            }
        }
        Ok(None)
    }

    /// All the text within `element`.
    pub fn text(&mut self, element: &Element<'_>) -> Outcome<String> {
        let mut text = String::new();
        while self.depth >= element.depth {
            match self.next()? {
                Event::Text(piece) => text += &piece.xml10_content(),
                Event::CData(piece) => text += &piece.xml10_content(),
                Event::GeneralRef(name) => match name.resolve_char_ref().map_err(|_| MALFORMED)? {
                    Some(character) => text.push(character),
                    None => text += resolve_xml_entity(&name).ok_or(MALFORMED)?,
                },
                _ => {}
            }
            limits::XML_TOKEN.check(text.len())?;
        }
        Ok(text)
    }

    fn next(&mut self) -> Outcome<Event<'a>> {
        let before = self.reader.buffer_position();
        let event = self.reader.read_event().map_err(|_| MALFORMED)?;
        limits::XML_TOKEN.check((self.reader.buffer_position() - before) as usize)?;
        match event {
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.checked_sub(1).ok_or(MALFORMED)?,
            Event::Eof => return Err(MALFORMED),
            _ => {}
        }
        // The converters recurse once for each level.
        limits::XML_DEPTH.check(self.depth)?;
        Ok(event)
    }
}

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        let mut attributes = self.tag.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let found = attributes.find(|attribute| attribute.key.local_name().into_inner() == name)?;
        found.normalized_value(XmlVersion::Implicit1_0).ok()
    }

    pub fn number<N: FromStr>(&self, name: &str) -> Option<N> {
        self.attribute(name)?.trim().parse().ok()
    }

    /// A switch, which is `default` if the attribute is absent.
    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.attribute(name).map_or(default, |value| matches!(&*value, "1" | "true" | "on"))
    }
}
