//! New content under a temporary name, which takes the real name in one step or is removed.
//!
//! WASI has no way to set permissions. Rootbound's host reads them from these names: a plain one
//! takes those of the file that it replaces, and a copy those of the source that it names.

use rootbound_kit::{Code, Error, Result};

use super::folders::sync_parent;
use crate::fs::{
    Descriptor, DescriptorFlags, ErrorCode, File, Kind, OpenFlags, PathFlags, Place, TEMP_PREFIX,
};

/// How many taken names are passed over. Rootbound's host clears leftovers; others may not.
const MAX_ATTEMPTS: u32 = 1000;

/// `source` is the inode of something that this call has opened for reading.
#[derive(Clone, Copy)]
pub enum Purpose {
    Replacement,
    Copy { source: u64 },
    Move { source: u64 },
    Batch,
}

pub enum Failure {
    /// The target's name cannot be given to another file, but the file there may yet be writable.
    Irreplaceable(Error),
    Other(Error),
}

pub struct Staged<'a> {
    pub temp: Place<'a>,
    target: Place<'a>,
    /// What to remove unless it is committed, oldest first.
    made: Vec<(String, Kind)>,
    /// The path of the folder that the last file was added to. With it open, no whole path is resolved.
    last_folder: Option<(String, Descriptor)>,
}

/// Gives `target` the content that `fill` writes, in one step.
pub fn replace_file(
    target: &Place<'_>,
    purpose: Purpose,
    fill: impl FnOnce(&File) -> Result<()>,
) -> std::result::Result<(), Failure> {
    let (staged, descriptor) = Staged::file(target, purpose).map_err(|code| match code {
        // A copy that is written in place could be more widely readable than its source, and only the
        // rename would tell.
        ErrorCode::Access | ErrorCode::ReadOnly if matches!(purpose, Purpose::Replacement) => {
            Failure::Irreplaceable(target.change_failure(code))
        }
        code => Failure::Other(creation_failure(target, code)),
    })?;
    let file = File::new(descriptor, target.shown());
    let filled = fill(&file).and_then(|()| file.sync());
    // Some filesystems keep a file that is removed while open, under another name.
    drop(file);
    filled.map_err(Failure::Other)?;
    staged.commit()
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (Failure::Irreplaceable(error) | Failure::Other(error)) = failure;
        error
    }
}

impl<'a> Staged<'a> {
    pub fn file(target: &Place<'a>, purpose: Purpose) -> std::result::Result<(Self, Descriptor), ErrorCode> {
        Self::new(target, purpose, Kind::File, create_new)
    }

    pub fn folder(target: &Place<'a>, purpose: Purpose) -> Result<Self> {
        let create = |temp: &Place<'_>| temp.root.preopen.create_directory_at(&temp.path);
        let (staged, ()) = Self::new(target, purpose, Kind::Directory, create)
            .map_err(|code| creation_failure(target, code))?;
        Ok(staged)
    }

    fn new<T>(
        target: &Place<'a>,
        purpose: Purpose,
        kind: Kind,
        create: impl Fn(&Place<'_>) -> std::result::Result<T, ErrorCode>,
    ) -> std::result::Result<(Self, T), ErrorCode> {
        for attempt in 0..MAX_ATTEMPTS {
            let name = match purpose {
                Purpose::Replacement => format!("{TEMP_PREFIX}{attempt}"),
                Purpose::Copy { source } => format!("{TEMP_PREFIX}copy-{attempt}-of-{source}"),
                Purpose::Move { source } => format!("{TEMP_PREFIX}copy-{attempt}-from-{source}"),
                Purpose::Batch => format!("{TEMP_PREFIX}batch-{attempt}"),
            };
            let temp = target.parent().join(&name);
            match create(&temp) {
                Err(ErrorCode::Exist) => {}
                made => {
                    let opened = made?;
                    let made = vec![(temp.path.clone(), kind)];
                    return Ok((Self { temp, target: target.clone(), made, last_folder: None }, opened));
                }
            }
        }
        Err(ErrorCode::Exist)
    }

    /// Makes a file inside a staged folder.
    pub fn add_file(&mut self, relative: &str) -> Result<File> {
        let place = self.temp.join(relative);
        let shown = self.target.join(relative);
        let create = |folder: &Descriptor| {
            folder.open_at(
                PathFlags::empty(),
                place.name(),
                OpenFlags::CREATE | OpenFlags::EXCLUSIVE,
                DescriptorFlags::WRITE,
            )
        };
        let descriptor =
            self.open_folder(&place.parent()).and_then(create).map_err(|code| shown.change_failure(code))?;
        self.made.push((place.path, Kind::File));
        Ok(File::new(descriptor, shown.shown()))
    }

    fn open_folder(&mut self, folder: &Place<'_>) -> std::result::Result<&Descriptor, ErrorCode> {
        let open = match self.last_folder.take().filter(|(path, _)| *path == folder.path) {
            Some(last) => last,
            None => (folder.path.clone(), open_to_fill(folder)?),
        };
        Ok(&self.last_folder.insert(open).1)
    }

    /// Makes a folder inside a staged folder.
    pub fn add_folder(&mut self, relative: &str) -> Result<()> {
        let place = self.temp.join(relative);
        let made = place.root.preopen.create_directory_at(&place.path);
        made.map_err(|code| self.target.join(relative).change_failure(code))?;
        self.made.push((place.path, Kind::Directory));
        Ok(())
    }

    /// The files must have been synced.
    pub fn commit(mut self) -> std::result::Result<(), Failure> {
        self.last_folder = None;
        self.temp.rename_to(&self.target).map_err(|code| match code {
            ErrorCode::Access | ErrorCode::Busy => Failure::Irreplaceable(self.target.change_failure(code)),
            code => Failure::Other(self.target.change_failure(code)),
        })?;
        self.made.clear();
        sync_parent(&self.target).map_err(Failure::Other)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let preopen = &self.temp.root.preopen;
        for (path, kind) in self.made.iter().rev() {
            // The failure that led here is the one to report.
            let _ = if *kind == Kind::File {
                preopen.unlink_file_at(path)
            } else {
                preopen.remove_directory_at(path)
            };
        }
    }
}

fn create_new(place: &Place<'_>) -> std::result::Result<Descriptor, ErrorCode> {
    place.open(OpenFlags::CREATE | OpenFlags::EXCLUSIVE, DescriptorFlags::WRITE)
}

fn creation_failure(target: &Place<'_>, code: ErrorCode) -> Error {
    if code == ErrorCode::Exist {
        return target
            .error(Code::IO, &format!("is in a folder with too many leftover {TEMP_PREFIX}* files."));
    }
    target.change_failure(code)
}

fn open_to_fill(folder: &Place<'_>) -> std::result::Result<Descriptor, ErrorCode> {
    match folder.open(OpenFlags::DIRECTORY, DescriptorFlags::READ | DescriptorFlags::MUTATE_DIRECTORY) {
        // jco refuses the flag that WASI asks for, and does not need it.
        Err(ErrorCode::Unsupported) => folder.open(OpenFlags::DIRECTORY, DescriptorFlags::READ),
        opened => opened,
    }
}
