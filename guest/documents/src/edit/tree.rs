//! XML elements with their byte offsets. Names are compared without their prefixes, as in the readers.

use std::borrow::Cow;
use std::ops::Range;
use std::str::FromStr;

use quick_xml::Reader;
use quick_xml::events::Event;

use super::{Outcome, limits, markup};
use crate::read::limits::{XML_DEPTH, XML_TOKEN};
use crate::read::problem::Problem;
use crate::read::xml::Xml;

const EARLY_CHILDREN: usize = 256;
pub const MALFORMED: Problem = Problem::Damaged("its XML is malformed");

/// The tags of a part, one at a time.
pub struct Tags<'a> {
    source: &'a str,
    reader: Reader<&'a [u8]>,
}

pub struct Tag<'a> {
    pub text: &'a str,
    pub range: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Start,
    Empty,
    End,
}

/// An element and its descendants, in the order of their start tags.
pub struct Tree(Vec<Entry>);

struct Entry {
    start: u32,
    inner_start: u32,
    inner_end: u32,
    end: u32,
    parent: u32,
    /// The index after its last descendant.
    after: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    source: &'a str,
    tree: &'a Tree,
    pub index: usize,
}

impl<'a> Tags<'a> {
    pub fn new(source: &'a str) -> Outcome<Self> {
        // The reader would not count a second byte order mark in its offsets.
        if source.starts_with('\u{FEFF}') {
            return Err(MALFORMED.into());
        }
        Ok(Self { source, reader: Reader::from_str(source) })
    }

    pub fn next(&mut self) -> Outcome<Tag<'a>> {
        loop {
            let start = self.reader.buffer_position() as usize;
            let kind = match self.reader.read_event() {
                Ok(Event::Start(_)) => Kind::Start,
                Ok(Event::Empty(_)) => Kind::Empty,
                Ok(Event::End(_)) => Kind::End,
                Ok(Event::Eof | Event::DocType(_)) | Err(_) => return Err(MALFORMED.into()),
                Ok(_) => continue,
            };
            let range = start..self.reader.buffer_position() as usize;
            XML_TOKEN.check(range.len())?;
            return Ok(Tag { text: self.source.get(range.clone()).ok_or(MALFORMED)?, range, kind });
        }
    }

    /// Reads the element that `tag` starts.
    pub fn tree(&mut self, mut tag: Tag<'a>) -> Outcome<Tree> {
        let (mut entries, mut open) = (Vec::<Entry>::new(), Vec::new());
        loop {
            let (start, end, index) = (tag.range.start as u32, tag.range.end as u32, entries.len() as u32);
            if tag.kind == Kind::End {
                let entry = &mut entries[open.pop().ok_or(MALFORMED)? as usize];
                (entry.inner_end, entry.end, entry.after) = (start, end, index);
            } else {
                let parent = open.last().copied().unwrap_or(0);
                entries.push(Entry {
                    start,
                    inner_start: end,
                    inner_end: end,
                    end,
                    parent,
                    after: index + 1,
                });
                open.extend((tag.kind == Kind::Start).then_some(index));
                XML_DEPTH.check(open.len())?;
                limits::ELEMENTS.check(entries.len())?;
            }
            if open.is_empty() {
                return Ok(Tree(entries));
            }
            tag = self.next()?;
        }
    }
}

impl<'a> Tag<'a> {
    pub fn name(&self) -> &'a str {
        markup::local(markup::name_in(self.text))
    }
}

impl Tree {
    pub fn parse(source: &str) -> Outcome<Self> {
        let mut tags = Tags::new(source)?;
        let root = tags.next()?;
        tags.tree(root)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn root<'a>(&'a self, source: &'a str) -> Node<'a> {
        Node { source, tree: self, index: 0 }
    }
}

impl<'a> Node<'a> {
    /// Another element of the same tree.
    pub fn at(self, index: usize) -> Self {
        Self { index, ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.entry().start as usize..self.entry().end as usize
    }

    /// What lies between its tags.
    pub fn inner(self) -> Range<usize> {
        self.entry().inner_start as usize..self.entry().inner_end as usize
    }

    pub fn tag_range(self) -> Range<usize> {
        self.range().start..self.inner().start
    }

    pub fn xml(self) -> &'a str {
        &self.source[self.range()]
    }

    pub fn inner_xml(self) -> &'a str {
        &self.source[self.inner()]
    }

    pub fn tag(self) -> &'a str {
        &self.source[self.tag_range()]
    }

    /// An end tag for it, even if it has none.
    pub fn end_tag(self) -> String {
        format!("</{}>", markup::name_in(self.tag()))
    }

    pub fn is_one_tag(self) -> bool {
        self.entry().inner_start == self.entry().end
    }

    pub fn name(self) -> &'a str {
        markup::local(markup::name_in(self.tag()))
    }

    /// With its colon, if it has one.
    pub fn prefix(self) -> &'a str {
        let name = markup::name_in(self.tag());
        &name[..name.len() - markup::local(name).len()]
    }

    pub fn attribute(self, name: &str) -> Option<Cow<'a, str>> {
        markup::attribute(self.tag(), name)
    }

    pub fn has(self, name: &str, value: &str) -> bool {
        self.attribute(name).is_some_and(|found| found == value)
    }

    pub fn number<N: FromStr>(self, name: &str) -> Option<N> {
        self.attribute(name)?.trim().parse().ok()
    }

    /// A switch, which is `default` if the attribute is absent.
    pub fn flag(self, name: &str, default: bool) -> bool {
        self.attribute(name).map_or(default, |value| matches!(&*value, "1" | "true" | "on"))
    }

    pub fn text(self) -> Outcome<Cow<'a, str>> {
        if !self.inner_xml().contains(['&', '<', '\r']) {
            return Ok(self.inner_xml().into());
        }
        let (mut xml, root) = Xml::open(self.xml())?;
        Ok(xml.text(&root)?.into())
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.at(self.entry().parent as usize))
    }

    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub fn next_sibling(self) -> Option<Self> {
        let after = self.entry().after;
        (after < self.parent()?.entry().after).then(|| self.at(after as usize))
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.descendants().next(), |node| node.next_sibling())
    }

    /// Settings and properties come early, so a paragraph with countless runs is not searched to its end.
    pub fn child(self, name: &str) -> Option<Self> {
        self.children().take(EARLY_CHILDREN).find(|child| child.name() == name)
    }

    pub fn last_child(self) -> Option<Self> {
        let last = self.at(self.entry().after as usize - 1);
        std::iter::once(last).chain(last.ancestors()).find(|node| node.parent() == Some(self))
    }

    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index + 1..self.entry().after as usize).map(move |index| self.at(index))
    }

    fn entry(self) -> &'a Entry {
        &self.tree.0[self.index]
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}
