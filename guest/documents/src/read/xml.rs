//! Walks XML without building a tree. Names are compared without their prefixes, which makes the
//! strict and the transitional Office schemas read alike. No DTD or custom entity is expanded.

use std::borrow::Cow;
use std::str::FromStr;

use quick_xml::escape::resolve_xml_entity;
use quick_xml::events::{BytesStart, Event};
use quick_xml::name::QName;
use quick_xml::{Reader, XmlVersion};
use serde::{Deserialize, Serialize};

use super::limits;
use super::problem::{Outcome, Problem};

const MALFORMED: Problem = Problem::Damaged("its XML is malformed");

pub struct Xml<'a> {
    reader: Reader<&'a [u8]>,
    /// How many elements are open.
    depth: usize,
    peeked: Option<Element<'a>>,
    /// Where the source starts in its part.
    start: usize,
    /// Whether the part goes on after the source.
    is_cut: bool,
}

pub struct Element<'a> {
    tag: BytesStart<'a>,
    depth: usize,
    offset: usize,
}

pub enum Node<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
}

/// Where an element starts in its part. A walk can begin there again.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Place {
    pub offset: usize,
    depth: u8,
}

/// The text of a part: all of it, or a slice from some place on.
pub struct Source {
    pub text: String,
    pub from: Option<Place>,
    pub is_cut: bool,
}

impl Source {
    /// Returns the reader and the root element. In a slice, the root has no name, and the first element to
    /// come is the one at its place.
    pub fn open(&self) -> Outcome<(Xml<'_>, Element<'_>)> {
        Xml::open_slice(&self.text, self.from, self.is_cut)
    }
}

impl Place {
    /// The place of an element with so many `wrappers` between it and the root.
    pub fn below_root(offset: usize, wrappers: u8) -> Self {
        Self { offset, depth: wrappers.saturating_add(2) }
    }

    /// Stands for the element that holds this place, to go through the rest of its children.
    pub fn parent(self) -> Element<'static> {
        Element::unnamed(usize::from(self.depth).max(2) - 1)
    }
}

impl<'a> Xml<'a> {
    /// Returns the reader and the root element.
    pub fn open(source: &'a str) -> Outcome<(Self, Element<'a>)> {
        let mut xml = Self::new(source);
        let root = xml.root()?;
        Ok((xml, root))
    }

    /// The same as [`Source::open`], for text that is borrowed.
    pub fn open_slice(text: &'a str, from: Option<Place>, is_cut: bool) -> Outcome<(Self, Element<'a>)> {
        let mut xml = Self { is_cut, ..Self::new(text) };
        let Some(place) = from else {
            let root = xml.root()?;
            return Ok((xml, root));
        };
        xml.reader.config_mut().allow_unmatched_ends = true;
        xml.start = place.offset;
        xml.depth = place.parent().depth;
        Ok((xml, Element::unnamed(1)))
    }

    /// How far the part has been read.
    pub fn offset(&self) -> usize {
        self.start + self.reader.buffer_position() as usize
    }

    fn new(source: &'a str) -> Self {
        let mut reader = Reader::from_str(source);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, depth: 0, peeked: None, start: 0, is_cut: false }
    }

    fn root(&mut self) -> Outcome<Element<'a>> {
        self.descendant(&Element::unnamed(0))?.ok_or(MALFORMED)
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
            let offset = self.offset();
            if let Event::Start(tag) = self.next()? {
                return Ok(Some(Element { tag, depth: self.depth, offset }));
            }
        }
        Ok(None)
    }

    /// Passes over what is unread of `element`.
    pub fn skip(&mut self, element: &Element<'_>) -> Outcome<()> {
        while self.descendant(element)?.is_some() {}
        Ok(())
    }

    /// The next child of `parent` or piece of its own text, for formats that mix the two.
    pub fn node(&mut self, parent: &Element<'_>) -> Outcome<Option<Node<'a>>> {
        if let Some(element) = self.peeked.take() {
            return Ok(Some(Node::Element(element)));
        }
        while self.depth >= parent.depth {
            let offset = self.offset();
            let is_direct = self.depth == parent.depth;
            match self.next()? {
                _ if !is_direct => {}
                Event::Start(tag) => {
                    return Ok(Some(Node::Element(Element { tag, depth: self.depth, offset })));
                }
                other => {
                    if let Some(text) = text_of(other)? {
                        return Ok(Some(Node::Text(text)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// All the text within `element`.
    pub fn text(&mut self, element: &Element<'_>) -> Outcome<String> {
        let mut text = String::new();
        while self.depth >= element.depth {
            text += &text_of(self.next()?)?.unwrap_or_default();
            limits::XML_TOKEN.check(text.len())?;
        }
        Ok(text)
    }

    fn next(&mut self) -> Outcome<Event<'a>> {
        let before = self.reader.buffer_position();
        let broken = if self.is_cut { || Problem::SliceTooShort } else { || MALFORMED };
        let event = self.reader.read_event().map_err(|_| broken())?;
        limits::XML_TOKEN.check((self.reader.buffer_position() - before) as usize)?;
        match event {
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.checked_sub(1).ok_or(MALFORMED)?,
            Event::Eof => return Err(broken()),
            _ => {}
        }
        // The converters recurse once for each level.
        limits::XML_DEPTH.check(self.depth)?;
        Ok(event)
    }
}

fn text_of(event: Event<'_>) -> Outcome<Option<Cow<'_, str>>> {
    Ok(Some(match event {
        Event::Text(piece) => piece.xml10_content(),
        Event::CData(piece) => piece.xml10_content(),
        Event::GeneralRef(name) => match name.resolve_char_ref().map_err(|_| MALFORMED)? {
            Some(character) => character.to_string().into(),
            None => resolve_xml_entity(&name).ok_or(MALFORMED)?.into(),
        },
        _ => return Ok(None),
    }))
}

impl Element<'_> {
    fn unnamed(depth: usize) -> Self {
        Self { tag: BytesStart::new(""), depth, offset: 0 }
    }

    pub fn place(&self) -> Place {
        // The limit on nesting keeps the depth within a byte.
        Place { offset: self.offset, depth: self.depth as u8 }
    }

    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    pub fn attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attribute_where(|key| key.local_name().into_inner() == name)
    }

    /// Tells `r:id` from `id`, whatever the prefix is.
    pub fn prefixed_attribute(&self, name: &str) -> Option<Cow<'_, str>> {
        self.attribute_where(|key| key.local_name().into_inner() == name && key.prefix().is_some())
    }

    fn attribute_where(&self, is_wanted: impl Fn(QName<'_>) -> bool) -> Option<Cow<'_, str>> {
        let mut attributes = self.tag.attributes();
        let mut attributes = attributes.with_checks(false).map_while(Result::ok);
        let found = attributes.find(|attribute| is_wanted(attribute.key))?;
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
