//! `rootbound:files/folders`.

use wasmtime::component::Resource;
use wasmtime_wasi::p2::FsError;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{self, ErrorCode};

use super::State;
use super::bindings::folders::{Counts, Entry, Host, HostListing};
use super::convert::descriptor_type;
use super::descriptors::Fd;
use crate::wall::sorted::SortedListing;

/// Few sizes are looked up in vain where a page ends.
const CHUNK: usize = 128;

impl Host for State {}

impl HostListing for State {
    fn open(
        &mut self,
        folder: Fd,
        start: String,
    ) -> wasmtime::Result<Result<Resource<SortedListing>, ErrorCode>> {
        let opened = self.folder(&folder).and_then(|folder| {
            let mut call = self.call.lock();
            let listing = call.list(folder)?;
            SortedListing::new(call.view(), listing, &start)
        });
        match opened {
            Ok(listing) => {
                self.memory.hold(listing.size())?;
                Ok(Ok(self.table.push(listing)?))
            }
            Err(fault) => types::Host::convert_error_code(self, FsError::from(fault)).map(Err),
        }
    }

    fn count(&mut self, this: Resource<SortedListing>) -> wasmtime::Result<Counts> {
        let (entries, bad_names) = self.table.get(&this)?.count();
        Ok(Counts { entries, bad_names })
    }

    fn next(&mut self, this: Resource<SortedListing>) -> wasmtime::Result<Vec<Entry>> {
        let entries = self.table.get_mut(&this)?.take(CHUNK);
        Ok(entries.map(|(name, kind, size)| Entry { name, type_: descriptor_type(kind), size }).collect())
    }

    fn drop(&mut self, this: Resource<SortedListing>) -> wasmtime::Result<()> {
        self.memory.release(self.table.delete(this)?.size());
        Ok(())
    }
}
