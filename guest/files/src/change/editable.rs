//! A text file held whole, and changes to it that leave every other byte as it was, valid or not.
//! Edits, patches and replacements all go through here.

use std::ops::Range;

use rootbound_kit::{Code, Error, Result};

use crate::fs::{Contents, DescriptorStat, File, Place};
use crate::text::{Codec, Format, Offsets, Text};

/// The largest file that is edited, which is held in memory several times over.
const MAX_EDITED: usize = 16 << 20;
/// The largest file that a patch moves or copies as it is.
const MAX_CARRIED: usize = 64 << 20;

pub struct Editable {
    bytes: Vec<u8>,
    text: Text,
}

/// A whole file, with its stat from before it was read. A change that builds on the bytes expects that stat.
pub struct Snapshot {
    pub bytes: Vec<u8>,
    pub stat: DescriptorStat,
}

pub struct Splicer<'a> {
    bytes: &'a [u8],
    offsets: Offsets<'a>,
    edited: Vec<u8>,
    /// How many of the old bytes have been copied or passed over.
    done: usize,
}

pub fn read_to_edit(place: &Place<'_>) -> Result<Snapshot> {
    read_open_to_edit(&place.open_file()?)
}

pub fn read_open_to_edit(file: &File) -> Result<Snapshot> {
    read_whole(file, MAX_EDITED, "is over 16 MiB, too large to edit. It can be appended to.")
}

pub fn read_to_carry(place: &Place<'_>) -> Result<Snapshot> {
    read_whole(&place.open_file()?, MAX_CARRIED, "is over 64 MiB, too large for a patch. Use move_file.")
}

fn read_whole(file: &File, most: usize, refusal: &str) -> Result<Snapshot> {
    let too_large = || file.error(Code::TOO_LARGE, refusal);
    let stat = file.stat()?;
    let size = usize::try_from(stat.size).ok().filter(|size| *size <= most).ok_or_else(too_large)?;
    let mut bytes = file.read(0, size + 1)?;
    // It may have grown since.
    if bytes.len() > size {
        bytes = file.read(0, most + 1)?;
    }
    if bytes.len() > most { Err(too_large()) } else { Ok(Snapshot { bytes, stat }) }
}

impl Editable {
    /// `bytes` are all of the file at `place`.
    pub fn new(place: &Place<'_>, bytes: Vec<u8>, encoding: Option<Codec>) -> Result<Self> {
        Self::of_bytes(bytes, encoding).map_err(|error| place.error(error.code, &error.message))
    }

    /// The error's message completes a sentence about the file.
    pub fn of_bytes(bytes: Vec<u8>, encoding: Option<Codec>) -> Result<Self> {
        let mut text = match Format::sniff_or(encoding, &bytes) {
            Format::Text(text) => text,
            Format::Binary(binary) => {
                return Err(Error::new(
                    Code::NOT_TEXT,
                    binary.refusal_to_edit(&bytes[..], bytes.len() as u64),
                ));
            }
        };
        text.settle(&bytes[..], 0, &bytes)?;
        Ok(Self { bytes, text })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The byte order mark, if there is one.
    pub fn mark(&self) -> &[u8] {
        &self.bytes[..self.text.start as usize]
    }

    pub fn body(&self) -> &[u8] {
        &self.bytes[self.text.start as usize..]
    }

    pub fn codec(&self) -> Codec {
        self.text.codec
    }

    pub fn is_guessed(&self) -> bool {
        self.text.guessed
    }

    pub fn guess_note(&self) -> Option<String> {
        self.text.guess_note()
    }
}

impl<'a> Splicer<'a> {
    /// `text` is what `codec` decoded from `bytes`, or else `bytes` itself.
    pub fn new(codec: Codec, bytes: &'a [u8], text: &[u8]) -> Self {
        Self {
            bytes,
            offsets: Offsets::new(codec, bytes, text),
            edited: Vec::with_capacity(bytes.len()),
            done: 0,
        }
    }

    /// Puts `encoded` in place of `span` of the text. Spans come in order.
    pub fn replace(&mut self, span: Range<usize>, encoded: &[u8]) -> Result<()> {
        self.edited.extend(&self.bytes[self.done..self.offsets.in_bytes(span.start)]);
        self.edited.extend(encoded);
        self.done = self.offsets.in_bytes(span.end);
        if self.edited.len() + self.bytes.len() - self.done > 2 * MAX_EDITED {
            return Err(Error::new(Code::TOO_LARGE, "the result would be over 32 MiB."));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Vec<u8> {
        self.edited.extend(&self.bytes[self.done..]);
        self.edited
    }
}

/// The lengths of the start and of the end that two texts share, without overlap. Those are left alone,
/// whatever their bytes are.
pub fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs.take_while(|(old, new)| old == new).map(|(character, _)| character.len_utf8()).sum()
    }
    let start = shared(old.chars().zip(new.chars()));
    (start, shared(old[start..].chars().rev().zip(new[start..].chars().rev())))
}
