//! A folder's entries in order, with their sizes.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::bounds::{Bounds, Guards};
use super::fault::{Fault, Result};
use super::reads::Listing;
use super::resolve::{Folder, View};
use crate::commit::Place;
use crate::sys::{self, Disk, Id, Kind, Time};

/// A folder with fewer entries is quickly read again.
const WIDE: usize = 2000;

/// The wide folder that was listed last in this process. Without it, each page would read and sort the whole folder.
static LAST: Mutex<Option<(Key, Arc<Names>)>> = Mutex::new(None);

/// All that a listing depends on.
struct Key {
    bounds: Weak<Bounds>,
    guards: Weak<Guards>,
    folder: (Place, Vec<Place>, Id, [Time; 2]),
}

#[derive(Default)]
struct Names {
    sorted: Vec<(String, Kind)>,
    bad_names: u32,
    size: usize,
}

pub struct SortedListing {
    folder: Folder,
    names: Arc<Names>,
    next: usize,
}

impl SortedListing {
    /// It begins at the name `start`, or at the next one.
    pub fn new(view: &View, listing: Listing, start: &str) -> Result<Self> {
        let folder = listing.folder().clone();
        let (place, stat) = (folder.place()?, sys::stat(folder.file())?);
        let is_settled = Disk::of(folder.file()) == Disk::Local && stat.is_settled();
        let key = Key {
            bounds: Arc::downgrade(&view.bounds),
            guards: view.guards(place.root).map_or_else(Weak::new, Arc::downgrade),
            folder: (place, folder.aliases().to_vec(), stat.id, [stat.modified, stat.changed]),
        };
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().as_ref().filter(|(known, _)| *known == key).map(|(_, names)| names.clone());
        let names = known.map_or_else(|| Names::read(view, listing).map(Arc::new), Ok)?;
        if is_settled && names.sorted.len() > WIDE {
            *last() = Some((key, names.clone()));
        }
        let next = names.sorted.partition_point(|(name, _)| name.as_str() < start);
        Ok(Self { folder, names, next })
    }

    /// How many entries the whole folder has, and how many more whose names are not UTF-8.
    pub fn count(&self) -> (u32, u32) {
        (self.names.sorted.len() as u32, self.names.bad_names)
    }

    /// About how much of the host's memory it holds.
    pub fn size(&self) -> usize {
        self.names.size
    }
}

impl Iterator for SortedListing {
    /// The size is zero unless it is a file, and `None` if that cannot be looked at.
    type Item = (String, Kind, Option<u64>);

    fn next(&mut self) -> Option<Self::Item> {
        let (name, kind) = self.names.sorted.get(self.next)?;
        self.next += 1;
        let size = match kind {
            Kind::File => {
                sys::stat_at(self.folder.file(), name.as_str()).ok().flatten().map(|stat| stat.size)
            }
            _ => Some(0),
        };
        Some((name.clone(), *kind, size))
    }
}

impl Names {
    fn read(view: &View, mut listing: Listing) -> Result<Self> {
        let mut names = Self::default();
        loop {
            match listing.next(view) {
                Ok(Some(entry)) => {
                    names.size += size_of_val(&entry) + entry.0.len();
                    names.sorted.push(entry);
                }
                Ok(None) => break,
                Err(Fault::Failed(ErrorCode::IllegalByteSequence)) => names.bad_names += 1,
                Err(fault) => return Err(fault),
            }
        }
        names.sorted.sort_unstable_by(|(one, _), (other, _)| one.cmp(other));
        Ok(names)
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        self.bounds.ptr_eq(&other.bounds) && self.guards.ptr_eq(&other.guards) && self.folder == other.folder
    }
}
