//! The entries of a tar file.

use std::io::{self, Read};

use encoding_rs::WINDOWS_1252;
use tar::{EntryType, Header};

use super::metered::{Meter, Metered};
use super::{BROKEN, Entry, Kind, LONG_STREAM, MANY_ENTRIES, MAX_ENTRIES, MAX_STREAM, Visitor};
use crate::read::problem::{Outcome, Problem};

pub const BLOCK: u64 = 512;
/// The library holds an entry's long names and attributes, whatever size they declare.
const MAX_HEADERS: u64 = 4 << 20;
const LONG_HEADERS: Problem = Problem::TooLarge("the name and attributes of an entry take over 4 MiB");

/// The oldest format has no signature, but every one has a checksum.
pub fn is_header(head: &[u8]) -> bool {
    let Some(block) = head.get(..BLOCK as usize) else { return false };
    let mut header = Header::from_byte_slice(block).clone();
    let stored = header.cksum().ok();
    header.set_cksum();
    stored.is_some() && stored == header.cksum().ok()
}

pub fn walk(source: &mut dyn Read, first: usize, visit: &mut Visitor<'_>) -> Outcome<()> {
    let meter = Meter::default();
    meter.most.set(MAX_HEADERS);
    let mut archive = tar::Archive::new(Metered(source, &meter));
    let (mut count, mut end) = (0, 0);
    for (index, entry) in archive.entries().map_err(|_| BROKEN)?.enumerate() {
        let mut entry = entry.map_err(|_| if meter.is_exceeded() { LONG_HEADERS } else { BROKEN })?;
        let header = entry.header();
        let stored = if header.entry_type().is_gnu_sparse() { header.entry_size() } else { Ok(entry.size()) };
        end = meter.read.get().saturating_add(stored.map_err(|_| BROKEN)?);
        if end > MAX_STREAM {
            return Err(LONG_STREAM);
        }
        if index >= MAX_ENTRIES {
            return Err(MANY_ENTRIES);
        }
        meter.most.set(end + MAX_HEADERS);
        let name = text(&entry.path_bytes());
        let Some(kind) = kind(&mut entry, &name) else { continue };
        if count >= first {
            visit(&Entry::new(name, kind, entry.size(), entry.header().mode().unwrap_or(0)), &mut entry)?;
        }
        count += 1;
    }
    // Without the empty block that ends it, the archive may have been cut between two entries.
    if meter.read.get() < end.next_multiple_of(BLOCK) + BLOCK {
        return Err(BROKEN);
    }
    // The checksum of a tar.gz file comes last.
    meter.most.set(MAX_STREAM + MAX_HEADERS);
    let rest = io::copy(&mut archive.into_inner(), &mut io::sink());
    rest.map(drop).map_err(|_| if meter.is_exceeded() { LONG_STREAM } else { BROKEN })
}

/// There is none for a record that describes the archive.
fn kind(entry: &mut tar::Entry<'_, impl Read>, name: &str) -> Option<Kind> {
    Some(match entry.header().entry_type() {
        EntryType::XGlobalHeader => return None,
        EntryType::Directory => Kind::Folder,
        EntryType::Regular if name.ends_with('/') => Kind::Folder,
        EntryType::Regular | EntryType::Continuous | EntryType::GNUSparse => {
            // The library would give the map of such a file as its content.
            let mut attributes = entry.pax_extensions().ok().flatten().into_iter().flatten().flatten();
            let is_sparse = attributes.any(|attribute| attribute.key_bytes().starts_with(b"GNU.sparse."));
            if is_sparse { Kind::Unsupported("stored as a sparse file") } else { Kind::File }
        }
        EntryType::Link | EntryType::Symlink => {
            Kind::Link(entry.link_name_bytes().map(|target| text(&target)))
        }
        EntryType::Char | EntryType::Block | EntryType::Fifo => Kind::Device,
        other => match other.as_byte() {
            // GNU tar's label of a volume, and its folder in an incremental backup.
            b'V' => return None,
            b'D' => Kind::Folder,
            _ => Kind::Unsupported("of an unknown kind"),
        },
    })
}

/// A name is in the encoding of the system that wrote it.
fn text(bytes: &[u8]) -> String {
    str::from_utf8(bytes)
        .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0.into(), String::from)
}
