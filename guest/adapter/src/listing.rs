//! A sorted listing with sizes.

use std::cell::RefCell;

use crate::exports::rootbound::files::folders::{self, Counts, Entry, GuestListing};
use crate::path::{Result, TEMP_PREFIX, read_folder};
use crate::wasi::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorType, DirectoryEntry, OpenFlags, PathFlags,
};

/// Few sizes are looked up in vain where a page ends.
const CHUNK: usize = 64;

pub struct Listing {
    folder: Descriptor,
    counts: Counts,
    rest: RefCell<std::vec::IntoIter<DirectoryEntry>>,
}

impl GuestListing for Listing {
    fn open(folder: &Descriptor, start: String) -> Result<folders::Listing> {
        let (mut entries, bad_names) = read_folder(folder)?;
        entries.retain(|entry| !entry.name.to_ascii_lowercase().starts_with(TEMP_PREFIX));
        let counts = Counts { entries: entries.len() as u32, bad_names };
        entries.retain(|entry| entry.name >= start);
        entries.sort_unstable_by(|one, other| one.name.cmp(&other.name));
        let folder = folder.open_at(PathFlags::empty(), ".", OpenFlags::DIRECTORY, DescriptorFlags::READ)?;
        Ok(folders::Listing::new(Self { folder, counts, rest: entries.into_iter().into() }))
    }

    fn count(&self) -> Counts {
        self.counts
    }

    fn next(&self) -> Vec<Entry> {
        let with_size = |DirectoryEntry { type_, name }| {
            let size = match type_ {
                DescriptorType::RegularFile => {
                    self.folder.stat_at(PathFlags::empty(), &name).ok().map(|stat| stat.size)
                }
                _ => Some(0),
            };
            Entry { name, type_, size }
        };
        self.rest.borrow_mut().by_ref().take(CHUNK).map(with_size).collect()
    }
}
