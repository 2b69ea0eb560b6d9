//! The entries of a ZIP file.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read, SeekFrom};

use memchr::memmem;
use zip::read::ZipFile;
use zip::{CompressionMethod, ZipArchive};

use super::metered::{Meter, Metered};
use super::{BROKEN, Entry, Kind, MANY_ENTRIES, MAX_ENTRIES, Source, Visitor};
use crate::read::problem::{Outcome, Problem};

/// The records that end an archive lie in this many bytes, with the longest comment.
const TAIL: u64 = 65 << 10;
/// The library holds the directory, at several times its size.
const MAX_DIRECTORY: u64 = 16 << 20;
const LONG_DIRECTORY: Problem = Problem::TooLarge("the list of its entries takes over 16 MiB");

/// Offsets in the record that ends a ZIP64 directory, and in the record of an entry.
const COUNTS: [usize; 2] = [24, 32];
const LENGTHS: [usize; 3] = [28, 30, 32];
const RECORD: usize = 46;

/// The kinds of file in a Unix mode.
const FILE_TYPE: u32 = 0o170_000;
const LINK: u32 = 0o120_000;
/// Pipes are not among them, since `zip` marks what it reads from one so.
const DEVICES: [u32; 3] = [0o020_000, 0o060_000, 0o140_000];

pub fn walk(source: &mut dyn Source, first: usize, visit: &mut Visitor<'_>) -> Outcome<()> {
    let length = source.seek(SeekFrom::End(0)).map_err(|_| BROKEN)?;
    check_end(source, length)?;
    let meter = Meter::default();
    meter.most.set(MAX_DIRECTORY);
    let archive = ZipArchive::new(Metered(source, &meter));
    let archive = archive.map_err(|_| if meter.is_exceeded() { LONG_DIRECTORY } else { BROKEN })?;
    // In a file that is cut short, the library can find an archive that is stored within it.
    if archive.offset() != 0 {
        return Err(BROKEN);
    }
    meter.most.set(2 * MAX_DIRECTORY);
    let (directory, count) = (archive.central_directory_start(), archive.len());
    if count > MAX_ENTRIES {
        return Err(MANY_ENTRIES);
    }
    let mut source = archive.into_inner();
    let (names, repeated) = names_in(&mut source, directory).map_err(|_| BROKEN)?;
    if names != count {
        return Err(BROKEN);
    }
    // Only entries that overlap take more.
    meter.most.set(length.saturating_mul(2).saturating_add(4 * MAX_DIRECTORY));
    let mut archive = ZipArchive::new(source).map_err(|_| BROKEN)?;
    for index in first..count {
        let entry = describe(&archive.by_index_raw(index).map_err(|_| BROKEN)?);
        let entry = Entry { is_repeated: repeated.contains(&index), ..entry };
        if entry.kind == Kind::File {
            visit(&entry, &mut archive.by_index(index).map_err(|_| BROKEN)?)?;
        } else {
            visit(&entry, &mut io::empty())?;
        }
    }
    Ok(())
}

/// The library searches the whole file for a missing end, and makes room for as many entries as one declares.
fn check_end(source: &mut dyn Source, length: u64) -> Outcome<()> {
    let mut tail = Vec::new();
    source.seek(SeekFrom::Start(length.saturating_sub(TAIL))).map_err(|_| BROKEN)?;
    source.take(TAIL).read_to_end(&mut tail).map_err(|_| BROKEN)?;
    let end = memmem::rfind(&tail, b"PK\x05\x06").ok_or(BROKEN)?;
    let is_zip64 = end.checked_sub(20).is_some_and(|locator| tail[locator..].starts_with(b"PK\x06\x07"));
    let Some(record) = memmem::rfind(&tail[..end], b"PK\x06\x06").filter(|_| is_zip64) else { return Ok(()) };
    let count = |offset: usize| Some(u64::from_le_bytes(*tail.get(record + offset..)?.first_chunk()?));
    if COUNTS.map(count).iter().flatten().any(|count| *count > MAX_ENTRIES as u64) {
        return Err(MANY_ENTRIES);
    }
    Ok(())
}

/// The number of different names in the directory, and the indices of those that come again. The library
/// keeps the last entry of each name without a word.
fn names_in(source: &mut impl Source, start: u64) -> io::Result<(usize, BTreeSet<usize>)> {
    source.seek(SeekFrom::Start(start))?;
    let (mut indices, mut repeated, mut record) = (BTreeMap::new(), BTreeSet::new(), [0; RECORD]);
    while source.read_exact(&mut record).is_ok() && record.starts_with(b"PK\x01\x02") {
        let [name, extra, comment] = LENGTHS.map(|at| u16::from_le_bytes([record[at], record[at + 1]]));
        let mut name = vec![0; name.into()];
        source.read_exact(&mut name)?;
        source.seek(SeekFrom::Current(i64::from(extra) + i64::from(comment)))?;
        let next = indices.len();
        repeated.extend(Some(*indices.entry(name).or_insert(next)).filter(|index| *index < next));
    }
    Ok((indices.len(), repeated))
}

fn describe(file: &ZipFile<'_, impl Read>) -> Entry {
    // Many programs write UTF-8 without saying so. Otherwise the library takes the name for CP437.
    let name = str::from_utf8(file.name_raw()).unwrap_or(file.name()).replace('\\', "/");
    let mode = file.unix_mode().unwrap_or(0);
    let kind = match file.compression() {
        _ if name.ends_with('/') => Kind::Folder,
        _ if mode & FILE_TYPE == LINK => Kind::Link(None),
        _ if DEVICES.contains(&(mode & FILE_TYPE)) => Kind::Device,
        _ if file.encrypted() => Kind::Encrypted,
        CompressionMethod::STORE | CompressionMethod::DEFLATE => Kind::File,
        CompressionMethod::DEFLATE64 => Kind::Unsupported("compressed by Deflate64"),
        CompressionMethod::BZIP2 => Kind::Unsupported("compressed by bzip2"),
        CompressionMethod::LZMA => Kind::Unsupported("compressed by LZMA"),
        _ => Kind::Unsupported("compressed by another method than Deflate"),
    };
    Entry::new(name, kind, file.size(), mode)
}
