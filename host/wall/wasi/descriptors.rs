//! `wasi:filesystem`. The two functions that make links have no counterpart in the wall.

use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::Descriptor;
use wasmtime_wasi::p2::bindings::sync::filesystem::preopens;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    self, Advice, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry, DirectoryEntryStream,
    ErrorCode, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};

use super::State;
use super::convert::{describe, descriptor_type, identify, links, new_time, opening};
use super::streams::Stream;
use crate::sys::Stat;
use crate::wall::call::{Handle, Opening};
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::plain::{SharedDraft, Write};
use crate::wall::reads::Listing;
use crate::wall::resolve::{Folder, Location};
use crate::wall::step::Removal;

/// To the bindings a descriptor is wasmtime-wasi's type; in the table it is a [`Handle`].
pub type Fd = Resource<Descriptor>;

impl preopens::Host for State {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Fd, String)>> {
        let mut preopens = Vec::new();
        for (folder, name) in self.call.lock().preopens()? {
            let handle = self.table.push(Handle::Folder(folder))?;
            preopens.push((retype(&handle), name));
        }
        Ok(preopens)
    }
}

impl types::Host for State {
    /// Every failure passes through here on its way to the guest.
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<ErrorCode> {
        match error.downcast() {
            Ok(code) => Ok(code.into()),
            Err(other) => self.code_for(&other).ok_or(other),
        }
    }

    fn filesystem_error_code(
        &mut self,
        error: Resource<wasmtime::Error>,
    ) -> wasmtime::Result<Option<ErrorCode>> {
        Ok(self.code_for(self.table.get(&error)?))
    }
}

impl types::HostDescriptor for State {
    fn open_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> FsResult<Fd> {
        let handle = self.call.lock().open(&self.at(&fd, flags, &path)?, &opening(how, access))?;
        Ok(retype(&self.table.push(handle)?))
    }

    fn stat(&mut self, fd: Fd) -> FsResult<DescriptorStat> {
        Ok(describe(&self.stat_of(&fd)?))
    }

    fn stat_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<DescriptorStat> {
        Ok(describe(&self.stat_in(&fd, flags, &path)?))
    }

    fn metadata_hash(&mut self, fd: Fd) -> FsResult<MetadataHashValue> {
        Ok(identify(&self.stat_of(&fd)?))
    }

    fn metadata_hash_at(&mut self, fd: Fd, flags: PathFlags, path: String) -> FsResult<MetadataHashValue> {
        Ok(identify(&self.stat_in(&fd, flags, &path)?))
    }

    fn is_same_object(&mut self, one: Fd, other: Fd) -> wasmtime::Result<bool> {
        let id = |fd| self.stat_of(fd).ok().map(|stat| stat.id);
        Ok(id(&one).is_some_and(|one| Some(one) == id(&other)))
    }

    fn get_type(&mut self, fd: Fd) -> FsResult<DescriptorType> {
        Ok(descriptor_type(self.stat_of(&fd)?.kind))
    }

    fn get_flags(&mut self, fd: Fd) -> FsResult<DescriptorFlags> {
        let more = match self.handle(&fd)? {
            Handle::Folder(folder) if folder.is_in_writable_preopen() => DescriptorFlags::MUTATE_DIRECTORY,
            Handle::Draft(_) => DescriptorFlags::WRITE,
            Handle::Folder(_) | Handle::File(_) => DescriptorFlags::empty(),
        };
        Ok(DescriptorFlags::READ | more)
    }

    fn readlink_at(&mut self, fd: Fd, path: String) -> FsResult<String> {
        Ok(self.call.lock().read_link(&self.entry(&fd, &path)?)?)
    }

    fn read_directory(&mut self, fd: Fd) -> FsResult<Resource<DirectoryEntryStream>> {
        let listing = self.call.lock().list(self.folder(&fd)?)?;
        Ok(retype(&self.table.push(listing)?))
    }

    fn read(&mut self, fd: Fd, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        let chunk = self.call.lock().read(self.handle(&fd)?, length, offset)?;
        Ok((chunk.bytes, chunk.is_last))
    }

    fn write(&mut self, fd: Fd, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        self.call.lock().write(self.draft(&fd)?, Write::Bytes(Some(offset), &bytes))?;
        Ok(bytes.len() as u64)
    }

    fn set_size(&mut self, fd: Fd, size: u64) -> FsResult<()> {
        Ok(self.call.lock().write(self.draft(&fd)?, Write::SetSize(size))?)
    }

    fn read_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let stream: DynInputStream = Box::new(self.stream(&fd, Some(offset))?);
        Ok(self.table.push(stream)?)
    }

    fn write_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynOutputStream>> {
        Ok(self.output_stream(&fd, Some(offset))?)
    }

    fn append_via_stream(&mut self, fd: Fd) -> FsResult<Resource<DynOutputStream>> {
        Ok(self.output_stream(&fd, None)?)
    }

    fn sync(&mut self, fd: Fd) -> FsResult<()> {
        Ok(self.call.lock().sync(self.handle(&fd)?)?)
    }

    fn sync_data(&mut self, fd: Fd) -> FsResult<()> {
        self.sync(fd)
    }

    /// Advice may be ignored, and following it would let a guest steer the page cache.
    fn advise(&mut self, _: Fd, _: u64, _: u64, _: Advice) -> FsResult<()> {
        Ok(())
    }

    fn set_times(&mut self, fd: Fd, accessed: NewTimestamp, modified: NewTimestamp) -> FsResult<()> {
        Ok(self.call.lock().set_times(self.handle(&fd)?, new_time(accessed), new_time(modified))?)
    }

    fn set_times_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        accessed: NewTimestamp,
        modified: NewTimestamp,
    ) -> FsResult<()> {
        let mut call = self.call.lock();
        let handle = call.open(&self.at(&fd, flags, &path)?, &Opening::default())?;
        Ok(call.set_times(&handle, new_time(accessed), new_time(modified))?)
    }

    fn create_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        Ok(self.call.lock().make_folder(&self.entry(&fd, &path)?)?)
    }

    fn remove_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        Ok(self.call.lock().remove(&self.entry(&fd, &path)?, Removal::EmptyFolder)?)
    }

    fn unlink_file_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        Ok(self.call.lock().remove(&self.entry(&fd, &path)?, Removal::File)?)
    }

    fn rename_at(&mut self, from: Fd, old_path: String, to: Fd, new_path: String) -> FsResult<()> {
        Ok(self.call.lock().rename(&self.entry(&from, &old_path)?, &self.entry(&to, &new_path)?)?)
    }

    /// Other programs would follow it out of the root.
    fn symlink_at(&mut self, _: Fd, _: String, _: String) -> FsResult<()> {
        Err(Fault::from(Refusal::Link).into())
    }

    /// It would give a file a name that patterns and read-only mounts do not cover.
    fn link_at(&mut self, _: Fd, _: PathFlags, _: String, _: Fd, _: String) -> FsResult<()> {
        Err(Fault::from(Refusal::Link).into())
    }

    fn drop(&mut self, fd: Fd) -> wasmtime::Result<()> {
        self.table.delete::<Handle>(retype(&fd))?;
        Ok(())
    }
}

impl types::HostDirectoryEntryStream for State {
    fn read_directory_entry(
        &mut self,
        stream: Resource<DirectoryEntryStream>,
    ) -> FsResult<Option<DirectoryEntry>> {
        let listing = self.table.get_mut::<Listing>(&retype(&stream))?;
        let next = listing.next(self.call.lock().view())?;
        Ok(next.map(|(name, kind)| DirectoryEntry { type_: descriptor_type(kind), name }))
    }

    fn drop(&mut self, stream: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        self.table.delete::<Listing>(retype(&stream))?;
        Ok(())
    }
}

impl State {
    fn handle(&self, fd: &Fd) -> Result<&Handle> {
        Ok(self.table.get(&retype(fd))?)
    }

    pub(super) fn folder(&self, fd: &Fd) -> Result<&Folder> {
        let Handle::Folder(folder) = self.handle(fd)? else { return Err(ErrorCode::NotDirectory.into()) };
        Ok(folder)
    }

    fn draft(&self, fd: &Fd) -> Result<&SharedDraft> {
        match self.handle(fd)? {
            Handle::Draft(draft) => Ok(draft),
            Handle::Folder(_) => Err(ErrorCode::IsDirectory.into()),
            Handle::File(open) if open.is_in_writable_preopen() => Err(ErrorCode::BadDescriptor.into()),
            Handle::File(_) => Err(ErrorCode::NotPermitted.into()),
        }
    }

    fn at(&self, fd: &Fd, flags: PathFlags, path: &str) -> Result<Location> {
        Ok(Location::new(self.folder(fd)?, path, links(flags)))
    }

    /// A path whose last name is not followed.
    fn entry(&self, fd: &Fd, path: &str) -> Result<Location> {
        self.at(fd, PathFlags::empty(), path)
    }

    fn stat_of(&self, fd: &Fd) -> Result<Stat> {
        self.call.lock().stat_open(self.handle(fd)?)
    }

    fn stat_in(&self, fd: &Fd, flags: PathFlags, path: &str) -> Result<Stat> {
        self.call.lock().stat(&self.at(fd, flags, path)?)
    }

    fn stream(&self, fd: &Fd, offset: Option<u64>) -> Result<Stream> {
        Ok(Stream { call: self.call.clone(), file: self.handle(fd)?.clone(), offset })
    }

    fn output_stream(&mut self, fd: &Fd, offset: Option<u64>) -> Result<Resource<DynOutputStream>> {
        // Each write would fail, but WASI has the failure here.
        self.draft(fd)?;
        let stream: DynOutputStream = Box::new(self.stream(fd, offset)?);
        Ok(self.table.push(stream)?)
    }

    /// Returns `None` if the error is not one that the guest can handle.
    fn code_for(&self, error: &wasmtime::Error) -> Option<ErrorCode> {
        let refusal = error.downcast_ref::<Refusal>();
        let code = refusal.map(Refusal::for_guest).or(error.downcast_ref().copied())?;
        self.call.lock().activity.fail(code, refusal.cloned());
        Some(code)
    }
}

/// `convert_error_code` unwraps the first two again; only the last becomes a trap.
impl From<Fault> for FsError {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Failed(code) => Self::trap(code),
            Fault::Refused(refusal) => Self::trap(refusal),
            Fault::Ended(error) => Self::trap(error),
        }
    }
}

/// The same slot of the table. The table checks the type again at each use.
fn retype<From: 'static, To: 'static>(resource: &Resource<From>) -> Resource<To> {
    Resource::new_own(resource.rep())
}
