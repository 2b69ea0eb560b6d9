//! A history's folder. Its type keeps these calls from being aimed at a root.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::SystemTime;

use rustix::fs::FallocateFlags;
use rustix::io::Errno;

use super::change::{create_file, remove, rename, sync};
use super::read::names;
use super::sharing::Disk;
use super::start::{make_private_folders, open_private_file, open_private_folder, open_root};
use super::stat::{Kind, Stat, stat_at};

/// A file has this name until it is whole.
const INCOMING: &str = "incoming";

/// A folder that nobody but this user and root can have written.
pub struct OwnFolder {
    folder: File,
    pub disk: Disk,
}

/// Room on the disk, held by a file that has no name.
pub struct Reserve(File);

impl Drop for Reserve {
    fn drop(&mut self) {
        // Closing it frees nothing while a child that another thread is starting has it open.
        let _ = self.0.set_len(0);
    }
}

impl OwnFolder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let folder = open_private_folder(path)?;
        Ok(Self { disk: Disk::of(&folder), folder })
    }

    /// Makes the folder and its parents, unless they are there.
    pub fn make(path: &Path) -> io::Result<Self> {
        let missing = path.ancestors().take_while(|above| !above.exists()).count();
        make_private_folders(path)?;
        // A folder that cannot be listed cannot be synced either.
        for parent in path.ancestors().skip(1).take(missing).filter_map(|parent| open_root(parent).ok()) {
            sync(&parent)?;
        }
        Self::open(path)
    }

    pub fn stat(&self, name: &str) -> io::Result<Option<Stat>> {
        self.disk.refresh(&self.folder, name);
        stat_at(&self.folder, name)
    }

    pub fn open_file(&self, name: &str) -> io::Result<File> {
        self.disk.refresh(&self.folder, name);
        open_private_file(&self.folder, name)
    }

    pub fn names(&self) -> io::Result<Vec<String>> {
        names(&self.folder)?.map(|entry| Ok(entry?.0.to_string_lossy().into_owned())).collect()
    }

    /// Makes a small file in place of any other, with no sync.
    pub fn put(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.create(name)?.write_all(bytes)
    }

    /// Makes an empty file whose time is the clock's. The system's own stamp can lag that by a tick.
    pub fn stamp(&self, name: &str) -> io::Result<()> {
        self.create(name)?.set_modified(SystemTime::now())
    }

    /// Makes a file that is on disk whole or not at all, if `is_sound` still holds after the copy.
    /// Between two files, the system shares the blocks where the filesystem can.
    pub fn put_copy(&self, name: &str, mut bytes: impl Read, is_sound: impl Fn() -> bool) -> io::Result<()> {
        let mut copy = || {
            let mut file = self.create(INCOMING)?;
            io::copy(&mut bytes, &mut file)?;
            if !is_sound() {
                return Err(io::Error::other("a file changed while it was being copied"));
            }
            sync(&file)?;
            self.rename(INCOMING, name)?;
            self.sync()
        };
        copy().inspect_err(|_| self.remove_incoming())
    }

    /// Holds room on the disk until the result is dropped. Where the filesystem cannot, it holds none.
    pub fn reserve(&self, bytes: u64) -> io::Result<Reserve> {
        let file = self.create(INCOMING)?;
        self.remove(INCOMING)?;
        match rustix::fs::fallocate(&file, FallocateFlags::empty(), 0, bytes) {
            Err(errno @ (Errno::NOSPC | Errno::DQUOT)) => Err(errno.into()),
            _ => Ok(Reserve(file)),
        }
    }

    pub fn remove_incoming(&self) {
        // If it stays, the next copy replaces it.
        let _ = self.remove(INCOMING);
    }

    pub fn rename(&self, old: &str, new: &str) -> io::Result<()> {
        rename(&self.folder, old, &self.folder, new)
    }

    /// It is no error if nothing has that name.
    pub fn remove(&self, name: &str) -> io::Result<()> {
        self.disk.refresh(&self.folder, name);
        match remove(&self.folder, name, Kind::File) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    pub fn sync(&self) -> io::Result<()> {
        sync(&self.folder)
    }

    fn create(&self, name: &str) -> io::Result<File> {
        self.remove(name)?;
        create_file(&self.folder, name, 0o600)
    }
}
