//! The entries of a ZIP, tar, tar.gz or gz file, one after the other. The file is never held whole.

mod gzip;
mod metered;
mod tar;
#[cfg(test)]
pub mod testing;
mod zip;

use std::io::{self, Read, Seek};

use self::gzip::Members;
use crate::read::problem::{Outcome, Problem};

pub const BROKEN: Problem = Problem::Damaged("its archive is broken or cut short, or a checksum is wrong");
/// How much of a tar or gz file is expanded, whether it is wanted or passed over.
const MAX_STREAM: u64 = 1 << 30;
const LONG_STREAM: Problem = Problem::TooLarge("it expands to over 1 GiB");
const MAX_ENTRIES: usize = 100_000;
const MANY_ENTRIES: Problem = Problem::TooLarge("it has over 100,000 entries");

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Zip,
    Tar,
    TarGz,
    Gz,
}

pub struct Entry {
    /// As the archive has it, so it may lead anywhere. The one file of [`Format::Gz`] has none.
    pub name: String,
    pub kind: Kind,
    /// What the archive declares.
    pub size: u64,
    pub is_executable: bool,
    /// Whether a ZIP file has another entry of just this name, which is not visited.
    pub is_repeated: bool,
}

#[derive(PartialEq, Eq)]
pub enum Kind {
    File,
    Encrypted,
    /// A file that cannot be expanded, and why: `compressed by bzip2`.
    Unsupported(&'static str),
    Folder,
    /// With its target, where the list of entries has that.
    Link(Option<String>),
    Device,
}

pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// Gets an entry, and the content of a [`Kind::File`].
pub type Visitor<'a> = dyn FnMut(&Entry, &mut dyn Read) -> Outcome<()> + 'a;

pub struct Archive<'a> {
    pub format: Format,
    source: &'a mut dyn Source,
}

impl Format {
    /// A tar.gz file shows as [`Self::Gz`] until it is opened.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Some(Self::Zip),
            [0x1F, 0x8B, ..] => Some(Self::Gz),
            _ => tar::is_header(head).then_some(Self::Tar),
        }
    }
}

impl<'a> Archive<'a> {
    pub fn open(source: &'a mut dyn Source) -> Outcome<Self> {
        let mut format = Format::of(&head_of(source)?).ok_or(Problem::Unknown)?;
        source.rewind().map_err(|_| BROKEN)?;
        if format == Format::Gz && tar::is_header(&head_of(&mut Members::new(source))?) {
            format = Format::TarGz;
        }
        Ok(Self { format, source })
    }

    /// Visits the entries from the one with the index `first` on.
    pub fn walk(&mut self, first: usize, visit: &mut Visitor<'_>) -> Outcome<()> {
        self.source.rewind().map_err(|_| BROKEN)?;
        match self.format {
            Format::Zip => zip::walk(self.source, first, visit),
            Format::Tar => tar::walk(self.source, first, visit),
            Format::TarGz => tar::walk(&mut Members::new(self.source), first, visit),
            Format::Gz => {
                // The size at the end of a gz file is only that of its last member.
                let mut content = Members::new(self.source).take(MAX_STREAM + 1);
                let size = io::copy(&mut content, &mut io::sink()).map_err(|_| BROKEN)?;
                if size > MAX_STREAM {
                    return Err(LONG_STREAM);
                }
                self.source.rewind().map_err(|_| BROKEN)?;
                visit(&Entry::new(String::new(), Kind::File, size, 0), &mut Members::new(self.source))
            }
        }
    }
}

impl Entry {
    fn new(name: String, kind: Kind, size: u64, mode: u32) -> Self {
        Self { name, kind, size, is_executable: mode & 0o111 != 0, is_repeated: false }
    }
}

fn head_of(source: &mut dyn Read) -> Outcome<Vec<u8>> {
    let mut head = Vec::new();
    source.take(tar::BLOCK).read_to_end(&mut head).map_err(|_| BROKEN)?;
    Ok(head)
}
