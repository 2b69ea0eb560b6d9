//! `wasi:filesystem` as the guest sees it. Each call is converted and passed on; nothing is decided
//! here but that links cannot be made.

use rustix::fs::Stat;
use wasmtime::component::Resource;
use wasmtime_wasi::filesystem::{Descriptor, Dir};
use wasmtime_wasi::p2::bindings::sync::filesystem::preopens;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    self, Advice, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry, DirectoryEntryStream,
    ErrorCode, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream, FsError, FsResult};
use wasmtime_wasi::{FsPerms, OpenMode};

use super::convert::{describe, descriptor_type, identify, links, times};
use super::deny::Shape;
use super::files::{OpenFile, Stream};
use super::listing::Listing;
use super::open::Handle;
use super::refusal::{Fault, Result};
use super::resolve::{Folder, Links, read_link};
use super::tree::{self, Id};
use super::{Refusal, Trail, Wall};

/// To the bindings a descriptor is wasmtime-wasi's type; in the table it is a [`Handle`].
type Fd = Resource<Descriptor>;

impl preopens::Host for Wall {
    fn get_directories(&mut self) -> wasmtime::Result<Vec<(Fd, String)>> {
        let mut preopens = Vec::new();
        for (index, root) in self.bounds.roots.iter().enumerate() {
            let perms =
                if root.writable && self.lock.is_some() { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
            let dir = Dir::new(root.folder.try_clone()?, perms, OpenMode::READ, true);
            let handle =
                self.table.push(Handle::Folder(Folder { dir, root: index, prefix: String::new() }))?;
            preopens.push((retype(&handle), root.name.clone()));
        }
        Ok(preopens)
    }
}

impl types::Host for Wall {
    /// Every failure passes through here on its way to the guest.
    fn convert_error_code(&mut self, error: FsError) -> wasmtime::Result<ErrorCode> {
        match error.downcast() {
            Ok(code) => Ok(code.into()),
            Err(other) => code_for(&other, &mut self.trail).ok_or(other),
        }
    }

    fn filesystem_error_code(
        &mut self,
        error: Resource<wasmtime::Error>,
    ) -> wasmtime::Result<Option<ErrorCode>> {
        Ok(code_for(self.table.get(&error)?, &mut self.trail))
    }
}

impl types::HostDescriptor for Wall {
    fn open_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> FsResult<Fd> {
        let handle = self.open(&self.folder(&fd)?, &path, links(flags), how, access)?;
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
        let id = |fd| self.stat_of(fd).ok().map(|stat| Id::of(&stat));
        Ok(id(&one).is_some_and(|one| Some(one) == id(&other)))
    }

    fn get_type(&mut self, fd: Fd) -> FsResult<DescriptorType> {
        Ok(descriptor_type(tree::kind(&self.stat_of(&fd)?)))
    }

    fn get_flags(&mut self, fd: Fd) -> FsResult<DescriptorFlags> {
        Ok(match self.handle(&fd)? {
            Handle::Folder(folder) if folder.require_writable().is_ok() => DescriptorFlags::MUTATE_DIRECTORY,
            Handle::File(open) if open.writes => DescriptorFlags::WRITE,
            _ => DescriptorFlags::empty(),
        } | DescriptorFlags::READ)
    }

    fn readlink_at(&mut self, fd: Fd, path: String) -> FsResult<String> {
        let entry = self.resolve(&self.folder(&fd)?, &path, Links::Keep, Shape::Either)?;
        let target = entry.existing().and_then(|_| read_link(entry.folder.file(), &entry.name))?;
        // As in wasmtime-wasi: an absolute target would tell of the world outside.
        if target.starts_with('/') { Err(Fault::from(ErrorCode::NotPermitted).into()) } else { Ok(target) }
    }

    fn read_directory(&mut self, fd: Fd) -> FsResult<Resource<DirectoryEntryStream>> {
        let listing = self.list(self.folder(&fd)?)?;
        Ok(retype(&self.table.push(Some(listing))?))
    }

    fn read(&mut self, fd: Fd, length: u64, offset: u64) -> FsResult<(Vec<u8>, bool)> {
        Ok(self.file(&fd)?.read(length, offset)?)
    }

    fn write(&mut self, fd: Fd, bytes: Vec<u8>, offset: u64) -> FsResult<u64> {
        self.file(&fd)?.write(&bytes, Some(offset))?;
        Ok(bytes.len() as u64)
    }

    fn set_size(&mut self, fd: Fd, size: u64) -> FsResult<()> {
        Ok(self.file(&fd)?.set_size(size)?)
    }

    fn read_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynInputStream>> {
        let stream: DynInputStream = Box::new(Stream { file: self.file(&fd)?.clone(), offset: Some(offset) });
        Ok(self.table.push(stream)?)
    }

    fn write_via_stream(&mut self, fd: Fd, offset: u64) -> FsResult<Resource<DynOutputStream>> {
        Ok(self.output_stream(&fd, Some(offset))?)
    }

    fn append_via_stream(&mut self, fd: Fd) -> FsResult<Resource<DynOutputStream>> {
        Ok(self.output_stream(&fd, None)?)
    }

    fn sync(&mut self, fd: Fd) -> FsResult<()> {
        Ok(self.ledger.lock().sync(self.handle(&fd)?.file())?)
    }

    fn sync_data(&mut self, fd: Fd) -> FsResult<()> {
        self.sync(fd)
    }

    /// Advice may be ignored, and following it would let a guest steer the page cache.
    fn advise(&mut self, _: Fd, _: u64, _: u64, _: Advice) -> FsResult<()> {
        Ok(())
    }

    fn set_times(&mut self, fd: Fd, accessed: NewTimestamp, modified: NewTimestamp) -> FsResult<()> {
        Ok(self.set_times_of(&self.handle(&fd)?.clone(), &times(accessed, modified))?)
    }

    fn set_times_at(
        &mut self,
        fd: Fd,
        flags: PathFlags,
        path: String,
        accessed: NewTimestamp,
        modified: NewTimestamp,
    ) -> FsResult<()> {
        let handle =
            self.open(&self.folder(&fd)?, &path, links(flags), OpenFlags::empty(), DescriptorFlags::READ)?;
        Ok(self.set_times_of(&handle, &times(accessed, modified))?)
    }

    fn create_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        Ok(self.make_folder(&self.folder(&fd)?, &path)?)
    }

    fn remove_directory_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        Ok(self.remove_folder(&self.folder(&fd)?, &path)?)
    }

    fn unlink_file_at(&mut self, fd: Fd, path: String) -> FsResult<()> {
        Ok(self.remove_file(&self.folder(&fd)?, &path)?)
    }

    fn rename_at(&mut self, from: Fd, old_path: String, to: Fd, new_path: String) -> FsResult<()> {
        Ok(self.rename((&self.folder(&from)?, &old_path), (&self.folder(&to)?, &new_path))?)
    }

    /// Other programs would follow it out of the root.
    fn symlink_at(&mut self, _: Fd, _: String, _: String) -> FsResult<()> {
        Err(Fault::from(Refusal::Link).into())
    }

    /// It would give a file a name that deny patterns and read-only mounts do not cover.
    fn link_at(&mut self, _: Fd, _: PathFlags, _: String, _: Fd, _: String) -> FsResult<()> {
        Err(Fault::from(Refusal::Link).into())
    }

    fn drop(&mut self, fd: Fd) -> wasmtime::Result<()> {
        self.table.delete::<Handle>(retype(&fd))?;
        Ok(())
    }
}

impl types::HostDirectoryEntryStream for Wall {
    fn read_directory_entry(
        &mut self,
        stream: Resource<DirectoryEntryStream>,
    ) -> FsResult<Option<DirectoryEntry>> {
        // Taken out of the table for the moment, because reading it needs the rest of the wall.
        let slot = retype::<_, Option<Listing>>(&stream);
        let mut listing = self.table.get_mut(&slot)?.take();
        let next = listing.as_mut().map_or(Ok(None), |listing| self.next_name(listing));
        *self.table.get_mut(&slot)? = listing;
        Ok(next?.map(|(name, kind)| DirectoryEntry { type_: descriptor_type(kind), name }))
    }

    fn drop(&mut self, stream: Resource<DirectoryEntryStream>) -> wasmtime::Result<()> {
        self.table.delete::<Option<Listing>>(retype(&stream))?;
        Ok(())
    }
}

impl Wall {
    fn handle(&self, fd: &Fd) -> Result<&Handle> {
        Ok(self.table.get(&retype(fd))?)
    }

    fn folder(&self, fd: &Fd) -> Result<Folder> {
        let Handle::Folder(folder) = self.handle(fd)? else { return Err(ErrorCode::NotDirectory.into()) };
        Ok(folder.clone())
    }

    fn file(&self, fd: &Fd) -> Result<&OpenFile> {
        let Handle::File(open) = self.handle(fd)? else { return Err(ErrorCode::IsDirectory.into()) };
        Ok(open)
    }

    fn stat_of(&self, fd: &Fd) -> Result<Stat> {
        Ok(rustix::fs::fstat(self.handle(fd)?.file())?)
    }

    fn stat_in(&mut self, fd: &Fd, flags: PathFlags, path: &str) -> Result<Stat> {
        self.resolve(&self.folder(fd)?, path, links(flags), Shape::Either)?.existing().copied()
    }

    fn output_stream(&mut self, fd: &Fd, offset: Option<u64>) -> Result<Resource<DynOutputStream>> {
        let file = self.file(fd)?.clone();
        file.require_writes()?;
        let stream: DynOutputStream = Box::new(Stream { file, offset });
        Ok(self.table.push(stream)?)
    }
}

/// `None` if the error is not one that the guest can handle.
fn code_for(error: &wasmtime::Error, trail: &mut Trail) -> Option<ErrorCode> {
    let refusal = error.downcast_ref::<Refusal>().copied();
    trail.refusal = refusal.or(trail.refusal);
    refusal.map(Refusal::for_guest).or(error.downcast_ref().copied())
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
