//! New content under a temporary name, which takes the real name in one step or is removed.
//!
//! WASI has no way to set permissions. Rootbound's host reads them from these names: a plain one
//! takes those of the file that it replaces, and a copy those of what was last opened for reading.

use rootbound_kit::{Code, Result};

use super::folders::sync_parent;
use crate::fs::{DescriptorFlags, ErrorCode, File, Kind, OpenFlags, Place, TEMP_PREFIX};

/// How many taken names are passed over. Rootbound's host clears leftovers; others may not.
const MAX_ATTEMPTS: u32 = 1000;

#[derive(Clone, Copy)]
pub enum Purpose {
    Replacement,
    Copy,
}

pub struct Staged<'a> {
    pub temp: Place<'a>,
    target: &'a Place<'a>,
    /// What to remove unless it is committed, oldest first.
    made: Vec<(String, Kind)>,
}

impl<'a> Staged<'a> {
    pub fn file(target: &'a Place<'a>, purpose: Purpose) -> Result<(Self, File)> {
        let (staged, descriptor) = Self::new(target, purpose, Kind::File, create_new)?;
        Ok((staged, File::new(descriptor, target.shown())))
    }

    pub fn folder(target: &'a Place<'a>) -> Result<Self> {
        let create = |temp: &Place<'_>| temp.root.preopen.create_directory_at(&temp.path);
        Ok(Self::new(target, Purpose::Copy, Kind::Directory, create)?.0)
    }

    fn new<T>(
        target: &'a Place<'a>,
        purpose: Purpose,
        kind: Kind,
        create: impl Fn(&Place<'_>) -> std::result::Result<T, ErrorCode>,
    ) -> Result<(Self, T)> {
        let infix = if matches!(purpose, Purpose::Copy) { "copy-" } else { "" };
        for attempt in 0..MAX_ATTEMPTS {
            let temp = target.parent().join(&format!("{TEMP_PREFIX}{infix}{attempt}"));
            match create(&temp) {
                Ok(made) => return Ok((Self { made: vec![(temp.path.clone(), kind)], temp, target }, made)),
                Err(ErrorCode::Exist) => {}
                Err(code) => return Err(target.change_failure(code)),
            }
        }
        Err(target.error(Code::IO, &format!("is in a folder with too many leftover {TEMP_PREFIX}* files.")))
    }

    /// Makes a file inside a staged folder.
    pub fn add_file(&mut self, relative: &str) -> Result<File> {
        let (place, shown) = (self.temp.join(relative), self.target.join(relative));
        let descriptor = create_new(&place).map_err(|code| shown.change_failure(code))?;
        self.made.push((place.path, Kind::File));
        Ok(File::new(descriptor, shown.shown()))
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
    pub fn commit(mut self) -> Result<()> {
        let preopen = &self.target.root.preopen;
        preopen
            .rename_at(&self.temp.path, preopen, &self.target.path)
            .map_err(|code| self.target.change_failure(code))?;
        self.made.clear();
        sync_parent(self.target)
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

fn create_new(place: &Place<'_>) -> std::result::Result<crate::fs::Descriptor, ErrorCode> {
    place.open(OpenFlags::CREATE | OpenFlags::EXCLUSIVE, DescriptorFlags::WRITE)
}
