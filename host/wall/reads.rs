//! Opening for reading, reading and listing. Nothing here changes a root.

use std::ffi::CString;
use std::fs::File;
use std::io;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::fault::Result;
use super::resolve::{Entry, Folder, View};
use crate::stop::Limit;
use crate::sys::{self, Kind};

/// The most that one read or one stream write moves, and so allocates in the host.
pub const MAX_TRANSFER: usize = (1 << 20) + 64;

pub struct Chunk {
    pub bytes: Vec<u8>,
    /// Whether the file ends with these bytes.
    pub is_last: bool,
}

/// A folder that is being read: lazily, up to a limit, and without what the guest may not see.
pub struct Listing {
    folder: Folder,
    /// No move that the rules permit can make this wrong.
    is_ordinary: bool,
    names: Box<dyn Iterator<Item = io::Result<(CString, Kind)>> + Send>,
    count: u64,
}

pub fn open_file(entry: &Entry) -> Result<File> {
    // Merely opening a device can act on it.
    if entry.existing()?.kind != Kind::File {
        return Err(ErrorCode::NoDevice.into());
    }
    let file = sys::open_file(entry.folder(), entry.name())?;
    // The name may have changed hands since it was looked up.
    if sys::stat(&file)?.kind != Kind::File {
        return Err(ErrorCode::NoDevice.into());
    }
    Ok(file)
}

/// `size` is what the file had when it was opened.
pub fn read(file: &File, size: u64, length: u64, offset: u64) -> Result<Chunk> {
    let length = length.min(MAX_TRANSFER as u64) as usize;
    let mut bytes = Vec::with_capacity(length);
    let mut is_last = false;
    while bytes.len() < length && !is_last {
        let at = offset.saturating_add(bytes.len() as u64);
        let count = sys::read_at(file, &mut bytes, at)?;
        // A short read that stops where the file ended when it was opened needs no second try.
        is_last = count == 0 || (bytes.len() < length && at + count as u64 == size);
    }
    bytes.truncate(length);
    Ok(Chunk { bytes, is_last })
}

pub fn read_link(entry: &Entry) -> Result<String> {
    entry.existing()?;
    let target = sys::read_link(entry.folder(), entry.name())?;
    target.into_string().map_err(|_| ErrorCode::IllegalByteSequence.into())
}

impl Listing {
    pub fn new(view: &View, folder: Folder) -> Result<Self> {
        let is_ordinary = view.is_ordinary_folder(&folder.place()?);
        Ok(Self { names: Box::new(sys::names(folder.file())?), folder, is_ordinary, count: 0 })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    pub fn next(&mut self, view: &View) -> Result<Option<(String, Kind)>> {
        for entry in &mut self.names {
            self.count += 1;
            let most = view.bounds.limits.directory_entries as u64;
            if self.count > most {
                let mut limit = Limit::passed("directoryEntries", most);
                limit.cause =
                    format!("in the folder {:?}, {}", view.shown(&self.folder.place()?), limit.cause);
                return Err(limit.into());
            }
            let (name, mut kind) = entry?;
            if kind == Kind::Unknown {
                let Some(stat) = sys::stat_at(self.folder.file(), &name)? else { continue };
                kind = stat.kind;
            }
            if view.may_list(&self.folder, self.is_ordinary, &name.to_string_lossy(), kind.into())? {
                let name = name.into_string().map_err(|_| ErrorCode::IllegalByteSequence)?;
                return Ok(Some((name, kind)));
            }
        }
        Ok(None)
    }
}
