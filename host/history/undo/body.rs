//! A file's bytes as they were: the start of a file that is there now, and what the history has kept.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::rc::Rc;

use crate::commit::Place;
use crate::history::node::{Content, Digest, Node};
use crate::history::store::Store;
use crate::wall::for_undo::{Resolver, open_file};

/// It is shorter than its file if a part is not known.
#[derive(Clone, Default, PartialEq)]
pub struct Body(Vec<Piece>);

/// The first `length` bytes of a source.
#[derive(Clone, PartialEq)]
struct Piece {
    source: Source,
    length: u64,
}

#[derive(Clone)]
enum Source {
    Live(Place),
    Kept(Rc<Store>, Digest),
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Live(one), Self::Live(other)) => one == other,
            (Self::Kept(_, one), Self::Kept(_, other)) => one == other,
            _ => false,
        }
    }
}

impl Body {
    pub fn live(place: Place, length: u64) -> Self {
        Self(vec![Piece { source: Source::Live(place), length }])
    }

    /// The body of `node`, whose tail is in `store`. Unless its start is too, that is the start of this one.
    pub fn of(&self, node: &Node, store: &Rc<Store>) -> Self {
        let head = node
            .content
            .as_ref()
            .and_then(Content::head_digest)
            .filter(|head| store.has(head).unwrap_or(false));
        let kept = head
            .map(|head| Self(vec![Piece { length: head.length, source: Source::Kept(store.clone(), head) }]));
        let start = kept.as_ref().unwrap_or(self);
        let Some(content) = node.content.as_ref().filter(|content| content.start <= start.length()) else {
            return Self::default();
        };
        let mut pieces = Vec::new();
        let mut left = content.start;
        for piece in &start.0 {
            let length = piece.length.min(left);
            pieces.extend((length > 0).then(|| Piece { length, ..piece.clone() }));
            left -= length;
        }
        let tail = Source::Kept(store.clone(), content.tail.clone());
        pieces
            .extend((content.tail.length > 0).then_some(Piece { source: tail, length: content.tail.length }));
        Self(pieces)
    }

    pub fn length(&self) -> u64 {
        self.0.iter().map(|piece| piece.length).sum()
    }

    /// Returns `None` if the bytes cannot be had.
    pub fn sha256(&self, resolver: &mut Resolver, range: Range<u64>) -> Option<String> {
        // Content that was not kept can still be recognised.
        let mut start = 0;
        for piece in &self.0 {
            match &piece.source {
                Source::Kept(_, digest)
                    if !digest.is_unread
                        && piece.length == digest.length
                        && range == (start..start + piece.length) =>
                {
                    return Some(digest.sha256.clone());
                }
                _ => start += piece.length,
            }
        }
        let digest = Digest::of(self.open(resolver, range.clone())?).ok()?;
        (digest.length == range.end - range.start).then_some(digest.sha256)
    }

    /// Returns `None` unless it has just `size` bytes, and those that were kept are intact.
    pub fn read(&self, resolver: &mut Resolver, size: u64) -> Option<Vec<u8>> {
        let mut bytes = Vec::new();
        for piece in &self.0 {
            match &piece.source {
                Source::Kept(store, digest) => {
                    bytes.extend(store.read_content(digest).ok()??.get(..piece.length as usize)?);
                }
                Source::Live(_) => _ = piece.open(resolver, 0..piece.length)?.read_to_end(&mut bytes).ok()?,
            }
        }
        (bytes.len() as u64 == size).then_some(bytes)
    }

    fn open(&self, resolver: &mut Resolver, range: Range<u64>) -> Option<Box<dyn Read>> {
        let mut whole: Box<dyn Read> = Box::new(io::empty());
        let mut start = 0;
        for piece in &self.0 {
            let part = range.start.saturating_sub(start)..range.end.saturating_sub(start).min(piece.length);
            if !part.is_empty() {
                whole = Box::new(whole.chain(piece.open(resolver, part)?));
            }
            start += piece.length;
        }
        Some(whole)
    }
}

impl Piece {
    fn open(&self, resolver: &mut Resolver, part: Range<u64>) -> Option<impl Read + use<>> {
        let mut source = match &self.source {
            Source::Live(place) => Box::new(open_file(&resolver.entry_at(place).ok()?).ok()?),
            Source::Kept(store, digest) => store.open_content(digest).ok()??,
        };
        source.seek(SeekFrom::Start(part.start)).ok()?;
        Some(source.take(part.end - part.start))
    }
}
