//! A history's folder. Its type keeps these calls from being aimed at a root.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::time::SystemTime;

use super::platform::own;
use super::start::{make_private_folders, open_private_file, open_private_folder, open_root};
use super::{Disk, Room, Stat, names, open_file, stat_at, sync};

/// A file has this name until it is whole.
const INCOMING: &str = "incoming";

/// A folder that nobody but this user and root can have written.
pub struct OwnFolder {
    folder: File,
    pub disk: Disk,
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

    /// Opens a file that has come from a root, and still has the owner and mode that it had there.
    pub fn open_kept(&self, name: &str) -> io::Result<File> {
        self.disk.refresh(&self.folder, name);
        open_file(&self.folder, name)
    }

    /// Gives what has `name` in `folder` the second name `own` here.
    pub fn link(&self, folder: &File, name: &str, own: &str) -> io::Result<()> {
        self.remove(own)?;
        own::link(folder, name, &self.folder, own)
    }

    /// The folder, for the engine to take a file from.
    pub fn share(&self) -> io::Result<File> {
        self.folder.try_clone()
    }

    /// A disk that does not tell counts as having room.
    pub fn has_room(&self, bytes: u64) -> bool {
        Room::of(&self.folder).is_none_or(|mut room| room.take(bytes).is_ok())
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
            drop(file);
            own::replace(&self.folder, INCOMING, name)?;
            self.sync()
        };
        copy().inspect_err(|_| self.remove_incoming())
    }

    pub fn remove_incoming(&self) {
        // If it stays, the next copy replaces it.
        let _ = self.remove(INCOMING);
    }

    /// It is no error if nothing has that name.
    pub fn remove(&self, name: &str) -> io::Result<()> {
        self.disk.refresh(&self.folder, name);
        match own::remove(&self.folder, name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            removed => removed,
        }
    }

    pub fn sync(&self) -> io::Result<()> {
        sync(&self.folder)
    }

    fn create(&self, name: &str) -> io::Result<File> {
        self.remove(name)?;
        own::create(&self.folder, name)
    }
}
