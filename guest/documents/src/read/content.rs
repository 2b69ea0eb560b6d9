//! The bytes of a file or of a stream in it. A later page of a result fetches only those that it looks at.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

use super::problem::{Outcome, Problem};

const BLOCK: usize = 64 << 10;
const CUT_SHORT: Problem = Problem::Damaged("it is cut short");

pub enum Content<'a> {
    Held(Vec<u8>),
    Fetched(Fetched<'a>),
}

pub struct Fetched<'a> {
    length: usize,
    blocks: Vec<OnceCell<Vec<u8>>>,
    /// It gives exactly the bytes in a range, or fails.
    fetch: Box<dyn Fn(Range<usize>) -> Outcome<Vec<u8>> + 'a>,
}

pub struct Reader<'a> {
    content: &'a Content<'a>,
    position: u64,
}

impl<'a> Content<'a> {
    pub fn fetched(length: usize, fetch: impl Fn(Range<usize>) -> Outcome<Vec<u8>> + 'a) -> Self {
        let blocks = vec![OnceCell::new(); length.div_ceil(BLOCK)];
        Self::Fetched(Fetched { length, blocks, fetch: Box::new(fetch) })
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Held(bytes) => bytes.len(),
            Self::Fetched(fetched) => fetched.length,
        }
    }

    pub fn get(&self, range: Range<usize>) -> Outcome<Cow<'_, [u8]>> {
        if range.start > range.end || range.end > self.len() {
            return Err(CUT_SHORT);
        }
        if let Some(bytes) = self.piece(range.start)?.get(..range.len()) {
            return Ok(bytes.into());
        }
        let mut joined = Vec::with_capacity(range.len());
        while joined.len() < range.len() {
            let piece = self.piece(range.start + joined.len())?;
            joined.extend_from_slice(&piece[..piece.len().min(range.len() - joined.len())]);
        }
        Ok(joined.into())
    }

    /// The same as [`Self::get`], with fewer bytes if the end comes first.
    pub fn up_to(&self, start: usize, length: usize) -> Outcome<Cow<'_, [u8]>> {
        self.get(start..start.saturating_add(length).min(self.len()))
    }

    pub fn into_whole(self) -> Outcome<Vec<u8>> {
        match self {
            Self::Held(bytes) => Ok(bytes),
            Self::Fetched(Fetched { length, fetch, .. }) => fetch(0..length),
        }
    }

    pub fn reader(&'a self) -> Reader<'a> {
        Reader { content: self, position: 0 }
    }

    /// The bytes that lie together from `start` on. There are none only past the end.
    fn piece(&self, start: usize) -> Outcome<&[u8]> {
        match self {
            _ if start >= self.len() => Ok(&[]),
            Self::Held(bytes) => Ok(&bytes[start..]),
            Self::Fetched(fetched) => Ok(&fetched.block(start / BLOCK)?[start % BLOCK..]),
        }
    }
}

impl Fetched<'_> {
    fn block(&self, index: usize) -> Outcome<&[u8]> {
        if let Some(block) = self.blocks[index].get() {
            return Ok(block);
        }
        let start = index * BLOCK;
        let block = (self.fetch)(start..self.length.min(start + BLOCK))?;
        Ok(self.blocks[index].get_or_init(|| block))
    }
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position.try_into().unwrap_or(usize::MAX);
        let mut piece = self.content.piece(start).map_err(|_| io::ErrorKind::Other)?;
        let count = piece.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => (self.content.len() as u64).checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn any_range_is_the_same_held_or_fetched_and_no_block_is_fetched_twice() {
        let mut random = fastrand::Rng::with_seed(0);
        let mut bytes = vec![0; 3 * BLOCK + 5];
        random.fill(&mut bytes);
        let fetched_bytes = Cell::new(0);
        let fetched = Content::fetched(bytes.len(), |range| {
            fetched_bytes.set(fetched_bytes.get() + range.len());
            Ok(bytes[range].into())
        });
        for content in [fetched, Content::Held(bytes.clone())] {
            for _ in 0..200 {
                let [start, end] = [(); 2].map(|()| random.usize(..4) * BLOCK + random.usize(..7));
                assert!(content.get(start..end).ok().as_deref() == bytes.get(start..end), "{start}..{end}");
            }
        }
        assert_eq!(fetched_bytes.get(), bytes.len());
    }
}
