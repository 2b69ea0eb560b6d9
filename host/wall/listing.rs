//! Reading a folder: lazily, up to a limit, and without what the guest may not see.

use std::ffi::CString;

use rustix::fs::FileType;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::refusal::Result;
use super::resolve::{Folder, shape};
use super::staging::is_temp_name;
use super::{Limit, Wall, tree};

pub struct Listing {
    pub folder: Folder,
    names: Box<dyn Iterator<Item = rustix::io::Result<(CString, FileType)>> + Send>,
    count: u64,
}

impl Wall {
    pub(super) fn list(&mut self, folder: Folder) -> Result<Listing> {
        self.stop.check()?;
        self.trail.touch(|| self.bounds.roots[folder.root].shown(&folder.prefix));
        Ok(Listing { names: Box::new(tree::names(folder.dir.dir.clone())?), folder, count: 0 })
    }

    pub(super) fn next_name(&self, listing: &mut Listing) -> Result<Option<(String, FileType)>> {
        for entry in &mut listing.names {
            listing.count += 1;
            Limit::check("directoryEntries", listing.count, self.bounds.limits.directory_entries as u64)
                .map_err(|limit| {
                    let folder = self.bounds.roots[listing.folder.root].shown(&listing.folder.prefix);
                    Limit(format!("in the folder {folder:?}, {limit}"))
                })?;
            let (name, mut kind) = entry?;
            if kind == FileType::Unknown {
                let Some(stat) = tree::look(listing.folder.file(), &name)? else { continue };
                kind = tree::kind(&stat);
            }
            let is_denied = || {
                let path = [&listing.folder.prefix, &*name.to_string_lossy()].concat();
                self.admit(listing.folder.root, &path, shape(kind)).is_err()
            };
            if !is_temp_name(name.as_bytes()) && (self.bounds.deny.is_empty() || !is_denied()) {
                return Ok(Some((name.into_string().map_err(|_| ErrorCode::IllegalByteSequence)?, kind)));
            }
        }
        Ok(None)
    }
}
