//! The container of the Office formats before 2007, and of encrypted newer files.
//!
//! It is a small filesystem, in which a table gives each sector the next one of its stream. The versions of `cfb`
//! that build for this target follow that chain from its start for every 8 KiB, which takes quadratic time.

use std::borrow::Cow;
use std::ops::Range;

use rootbound_kit::unread::Unread;

use super::content::Content;
use super::problem::{Outcome, Problem};

pub const SIGNATURE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const BROKEN: Problem = Problem::Damaged("its container is broken or cut short");

/// This number and those above it name no sector or entry.
const NONE: usize = 0xFFFF_FFFA;
/// Shorter streams share one stream, in small sectors.
const LEAST_LONG_STREAM: usize = 4096;
const SMALL_SECTOR: usize = 64;

/// Offsets in the header.
mod header {
    pub const SECTOR_SHIFT: usize = 30;
    pub const DIRECTORY: usize = 48;
    pub const SMALL_TABLE: usize = 60;
    pub const MORE_TABLE_SECTORS: usize = 68;
    pub const TABLE_SECTORS: std::ops::Range<usize> = 76..512;
}

/// Offsets in an entry of the directory.
mod entry {
    pub const NAME: std::ops::Range<usize> = 0..64;
    pub const SIBLINGS: [usize; 2] = [68, 72];
    pub const CHILD: usize = 76;
    pub const START: usize = 116;
    pub const LENGTH: usize = 120;
    pub const END: usize = 128;
}

struct Container<'a> {
    header: Vec<u8>,
    sectors: Sectors<'a>,
    /// The number of the next sector, for each one.
    table: Vec<u8>,
    directory: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Sectors<'a> {
    content: &'a Content<'a>,
    /// Where the first one starts.
    start: usize,
    size: usize,
}

/// The records of an XLS file. Any other content is named in the problem.
pub fn workbook<'a>(file: &'a Content<'a>) -> Outcome<Content<'a>> {
    let container = Container::open(file)?;
    let entries = container.outermost_entries()?;
    let find = |name: &str| entries.iter().find(|entry| name_of(entry).eq_ignore_ascii_case(name));
    if let Some(entry) = find("Workbook").or_else(|| find("Book")) {
        return container.stream(entry);
    }
    if find("EncryptedPackage").is_some() {
        return Err(Problem::Encrypted);
    }
    Err(Unread::of_container(|name| find(name).is_some()).into())
}

impl<'a> Container<'a> {
    fn open(file: &'a Content<'a>) -> Outcome<Self> {
        let header = file.get(0..header::TABLE_SECTORS.end)?.into_owned();
        let size = match header[header::SECTOR_SHIFT] {
            shift @ (9 | 12) => 1 << shift,
            _ => return Err(BROKEN),
        };
        let sectors = Sectors { content: file, start: size, size };
        let table = sectors.join(&table_sectors(&header, sectors)?)?;
        let directory = sectors.join(&sectors.chain(&table, number_at(&header, header::DIRECTORY)?)?)?;
        Ok(Self { header, sectors, table, directory })
    }

    fn entry(&self, index: usize) -> Outcome<&[u8]> {
        self.directory.chunks_exact(entry::END).nth(index).ok_or(BROKEN)
    }

    /// A document can embed a workbook in a folder, which must not be taken for the document.
    fn outermost_entries(&self) -> Outcome<Vec<&[u8]>> {
        let mut entries = Vec::new();
        let mut pending = vec![number_at(self.entry(0)?, entry::CHILD)?];
        while let Some(index) = pending.pop() {
            if index >= NONE {
                continue;
            }
            // Only a loop gives more entries than there are.
            if entries.len() * entry::END >= self.directory.len() {
                return Err(BROKEN);
            }
            let entry = self.entry(index)?;
            entries.push(entry);
            for sibling in entry::SIBLINGS {
                pending.push(number_at(entry, sibling)?);
            }
        }
        Ok(entries)
    }

    fn stream(&self, entry: &[u8]) -> Outcome<Content<'a>> {
        let (first, length) = (number_at(entry, entry::START)?, number_at(entry, entry::LENGTH)?);
        if length >= LEAST_LONG_STREAM {
            return self.sectors.stream(&self.table, first, length);
        }
        let whole = |first| self.sectors.join(&self.sectors.chain(&self.table, first)?);
        let shared = Content::Held(whole(number_at(self.entry(0)?, entry::START)?)?);
        let table = whole(number_at(&self.header, header::SMALL_TABLE)?)?;
        let small = Sectors { content: &shared, start: 0, size: SMALL_SECTOR };
        Ok(Content::Held(small.stream(&table, first, length)?.into_whole()?))
    }
}

/// The header lists the table's first sectors. Each further list ends with the place of the next.
fn table_sectors(header: &[u8], sectors: Sectors<'_>) -> Outcome<Vec<usize>> {
    let needed = (sectors.count() * size_of::<u32>()).div_ceil(sectors.size);
    let mut listed = numbers(&header[header::TABLE_SECTORS]);
    let mut next = number_at(header, header::MORE_TABLE_SECTORS)?;
    while listed.len() < needed && next < NONE {
        listed.extend(numbers(&sectors.get(next, 0..sectors.size)?));
        next = listed.pop().ok_or(BROKEN)?;
    }
    Ok(listed.into_iter().take(needed).take_while(|number| *number < NONE).collect())
}

impl<'a> Sectors<'a> {
    /// Some writers leave out the unused end of the last one.
    fn count(self) -> usize {
        self.content.len().saturating_sub(self.start).div_ceil(self.size)
    }

    fn get(self, number: usize, within: Range<usize>) -> Outcome<Cow<'a, [u8]>> {
        if number >= self.count() {
            return Err(BROKEN);
        }
        let start = self.start + number * self.size;
        self.content.get(start + within.start..start + within.end)
    }

    fn join(self, numbers: &[usize]) -> Outcome<Vec<u8>> {
        let mut bytes = Vec::new();
        for &number in numbers {
            if number >= self.count() {
                return Err(BROKEN);
            }
            let end = bytes.len() + self.size;
            bytes.extend_from_slice(&self.content.up_to(self.start + number * self.size, self.size)?);
            bytes.resize(end, 0);
        }
        Ok(bytes)
    }

    /// The sector `number` and those that follow it by the `table`.
    fn chain(self, table: &[u8], mut number: usize) -> Outcome<Vec<usize>> {
        let (mut chain, count) = (Vec::new(), self.count());
        while number < NONE {
            // Only a loop gives more sectors than there are.
            if number >= count || chain.len() == count {
                return Err(BROKEN);
            }
            chain.push(number);
            number = number_at(table, number * size_of::<u32>())?;
        }
        Ok(chain)
    }

    fn stream(self, table: &[u8], first: usize, length: usize) -> Outcome<Content<'a>> {
        let chain = self.chain(table, first)?;
        if length > chain.len() * self.size {
            return Err(BROKEN);
        }
        Ok(Content::fetched(length, move |range| {
            let mut bytes = Vec::with_capacity(range.len());
            while bytes.len() < range.len() {
                let offset = range.start + bytes.len();
                let start = offset % self.size;
                let end = self.size.min(start + range.end - offset);
                bytes.extend_from_slice(&self.get(chain[offset / self.size], start..end)?);
            }
            Ok(bytes)
        }))
    }
}

fn numbers(bytes: &[u8]) -> Vec<usize> {
    bytes.as_chunks().0.iter().map(|number| u32::from_le_bytes(*number) as usize).collect()
}

fn number_at(bytes: &[u8], offset: usize) -> Outcome<usize> {
    let number = bytes.get(offset..).and_then(<[u8]>::first_chunk).ok_or(BROKEN)?;
    Ok(u32::from_le_bytes(*number) as usize)
}

fn name_of(entry: &[u8]) -> String {
    let units = entry[entry::NAME].as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit));
    String::from_utf16_lossy(&units.take_while(|unit| *unit != 0).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use cfb::{CompoundFile, Version};

    use super::*;

    fn container(version: Version, streams: &[(&str, &[u8])]) -> Vec<u8> {
        let mut file = CompoundFile::create_with_version(version, Cursor::new(Vec::new())).unwrap();
        file.create_storage("Objects").unwrap();
        for (name, content) in streams {
            file.create_stream(name).unwrap().write_all(content).unwrap();
        }
        file.into_inner().into_inner()
    }

    fn workbook(file: &[u8]) -> Outcome<Vec<u8>> {
        super::workbook(&Content::Held(file.into()))?.into_whole()
    }

    #[test]
    fn streams_of_any_length_are_read_in_both_sizes_of_sector() {
        let mut random = fastrand::Rng::with_seed(0);
        // The last needs more of the table than the header can list.
        let lengths = [(Version::V4, 100), (Version::V4, 9000), (Version::V3, 4095), (Version::V3, 7 << 20)];
        for (version, length) in lengths {
            let mut content = vec![0; length];
            random.fill(&mut content);
            let file = container(version, &[("Other", &[1; 700]), ("WORKBOOK", &content)]);
            assert!(workbook(&file).unwrap() == content, "{length}");
        }
    }

    #[test]
    fn an_embedded_workbook_is_not_the_document() {
        let file = container(Version::V3, &[("Objects/Workbook", b"a"), ("WordDocument", b"b")]);
        assert!(matches!(workbook(&file), Err(Problem::Unread { save_as: "DOCX", .. })));
    }

    #[test]
    fn no_wrong_number_panics_or_loops() {
        let file = container(Version::V3, &[("Book", &[1; 100]), ("Workbook", &[2; 5000])]);
        for offset in (0..file.len()).step_by(4) {
            assert!(workbook(&file[..offset]).map_or(true, |stream| stream == [2; 5000]));
            for number in [0, 1, 2, 3, 5, 0x7FFF_FFFF_u32] {
                let mut changed = file.clone();
                changed[offset..offset + 4].copy_from_slice(&number.to_le_bytes());
                assert!(workbook(&changed).map_or(true, |stream| stream.len() <= file.len()));
            }
        }
    }
}
