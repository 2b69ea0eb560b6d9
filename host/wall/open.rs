//! Opening: only regular files and folders, and for writing only what is safe to change in place.

use std::fs::File;
use std::sync::Arc;

use rustix::fs::{FileType, Mode, OFlags, Stat};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{DescriptorFlags, ErrorCode, OpenFlags};

use super::deny::Shape;
use super::files::OpenFile;
use super::refusal::Result;
use super::resolve::{Entry, Folder, Links};
use super::staging::is_temp_name;
use super::{Wall, attributes, tree};

/// What a guest's descriptor stands for.
#[derive(Clone)]
pub enum Handle {
    Folder(Folder),
    File(OpenFile),
}

impl Handle {
    pub fn file(&self) -> &Arc<File> {
        match self {
            Self::Folder(folder) => &folder.dir.dir,
            Self::File(open) => &open.file,
        }
    }
}

impl Wall {
    pub(super) fn open(
        &mut self,
        base: &Folder,
        path: &str,
        links: Links,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> Result<Handle> {
        let creates = how.contains(OpenFlags::CREATE);
        let is_exclusive = creates && how.contains(OpenFlags::EXCLUSIVE);
        let writes = creates || how.contains(OpenFlags::TRUNCATE) || access.contains(DescriptorFlags::WRITE);
        if writes {
            base.require_writable()?;
        }
        let entry =
            self.resolve(base, path, if is_exclusive { Links::Keep } else { links }, Shape::Either)?;
        let wants_folder = entry.wants_folder || how.contains(OpenFlags::DIRECTORY);
        let file = match entry.stat.as_ref().map(tree::kind) {
            Some(_) if is_exclusive => return Err(ErrorCode::Exist.into()),
            Some(FileType::Directory) if writes => return Err(ErrorCode::IsDirectory.into()),
            Some(FileType::Directory) => return self.open_folder(entry).map(Handle::Folder),
            Some(FileType::Symlink) => return Err(ErrorCode::Loop.into()),
            Some(_) if wants_folder => return Err(ErrorCode::NotDirectory.into()),
            Some(FileType::RegularFile) => self.open_existing(&entry, writes)?,
            // Merely opening a device can act on it.
            Some(_) => return Err(ErrorCode::NoDevice.into()),
            None if !creates => return Err(ErrorCode::NoEntry.into()),
            None if wants_folder => return Err(ErrorCode::IsDirectory.into()),
            None => self.create(&entry)?,
        };
        self.touch(&entry);
        self.ledger.lock().note_open(&file)?;
        let opened_size = entry.stat.as_ref().map_or(0, tree::size);
        let may_change = base.require_writable().is_ok();
        let open = OpenFile { file, writes, may_change, opened_size, ledger: self.ledger.clone() };
        if how.contains(OpenFlags::TRUNCATE) {
            open.set_size(0)?;
        }
        Ok(Handle::File(open))
    }

    fn open_folder(&mut self, entry: Entry) -> Result<Folder> {
        self.staging.note_source(entry.existing()?);
        let opened = tree::open_folder(entry.folder.file(), &entry.name)?;
        let mut folder = entry.folder;
        folder.dir.dir = opened.into();
        if entry.name != "." {
            folder.prefix += &(entry.name + "/");
        }
        Ok(folder)
    }

    fn open_existing(&mut self, entry: &Entry, writes: bool) -> Result<Arc<File>> {
        let flags = if writes { OFlags::RDWR } else { OFlags::RDONLY };
        let file = tree::open(entry.folder.file(), &entry.name, flags, Mode::empty())?;
        // The name may have changed hands since it was looked at.
        let stat: Stat = rustix::fs::fstat(&file)?;
        if tree::kind(&stat) != FileType::RegularFile {
            return Err(ErrorCode::NoDevice.into());
        }
        if writes {
            attributes::require_unprotected(&stat)?;
            attributes::require_sole_name(&stat)?;
        } else {
            self.staging.note_source(&stat);
        }
        Ok(file.into())
    }

    fn create(&mut self, entry: &Entry) -> Result<Arc<File>> {
        if is_temp_name(entry.name.as_bytes()) {
            return self.stage(entry, FileType::RegularFile);
        }
        self.ledger.lock().add_entry(false)?;
        let flags = OFlags::RDWR | OFlags::CREATE | OFlags::EXCL;
        let file = Arc::new(tree::open(entry.folder.file(), &entry.name, flags, Mode::from_raw_mode(0o666))?);
        self.staging.apply_source_mode(entry, &file)?;
        self.ledger.lock().mark_unsynced(&file)?;
        self.changed(entry).map(|()| file)
    }

    pub(super) fn touch(&mut self, entry: &Entry) {
        // A temporary file shows under its real name, once it has one.
        if !is_temp_name(entry.name.as_bytes()) {
            self.trail.touch(|| self.bounds.roots[entry.folder.root].shown(&entry.path()));
        }
    }
}
