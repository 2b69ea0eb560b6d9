//! Temporary files and folders: names that start with `.rootbound-tmp-`.
//!
//! One is private to the call that made it, and readable by its owner alone. When it is renamed, it
//! gets the attributes of the file that it replaces and is synced. Otherwise it goes with the call.
//! Its maker holds a `flock` on it, so one without a lock is the leftover of a crash.

use std::ffi::CStr;
use std::fs::File;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat};
use rustix::path::Arg;

use super::refusal::Result;
use super::resolve::{Entry, Folder};
use super::tree::{self, Id, Unreadable};
use super::{Cancel, Limit, Stop, Wall, attributes, ledger, runtime};

const TEMP_PREFIX: &str = ".rootbound-tmp-";
/// What is made under this name, or inside it, gets the mode of what was last opened for reading.
const COPY_PREFIX: &str = ".rootbound-tmp-copy-";
const MAX_TEMPS: usize = 16;
const MAX_REMEMBERED_FOLDERS: usize = 256;
/// Cleaning up goes on past the call's deadline, but not for ever.
const CLEAN_UP_TIME: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Staging {
    temps: Vec<Temp>,
    /// What was last opened for reading.
    source: Option<Stat>,
}

struct Temp {
    folder: Arc<File>,
    name: String,
    id: Id,
    file: Arc<File>,
    /// The mode that it gets if it replaces nothing, where that is known already.
    mode: Option<Mode>,
}

pub fn is_temp_name(name: &[u8]) -> bool {
    name.get(..TEMP_PREFIX.len()).is_some_and(|start| start.eq_ignore_ascii_case(TEMP_PREFIX.as_bytes()))
}

impl Staging {
    pub fn owns(&self, id: Id) -> bool {
        self.temps.iter().any(|temp| temp.id == id)
    }

    pub fn note_source(&mut self, stat: &Stat) {
        self.source = Some(*stat);
    }

    /// For a new file or folder inside a staged copy.
    pub fn apply_source_mode(&self, entry: &Entry, made: &File) -> Result<()> {
        let mode = self.copy_mode(&entry.folder.prefix, made)?;
        Ok(mode.map_or(Ok(()), |mode| attributes::set_mode(made, mode))?)
    }

    fn copy_mode(&self, path: &str, made: &File) -> Result<Option<Mode>> {
        let Some(source) = self.source.filter(|_| path.contains(COPY_PREFIX)) else { return Ok(None) };
        let copy = rustix::fs::fstat(made)?;
        let mut bits = source.st_mode & 0o777;
        if source.st_gid != copy.st_gid {
            // To the source, the members of this other group are just others.
            bits &= 0o707 | (bits & 0o007) << 3;
        }
        let mut mode = Mode::from_raw_mode(bits);
        if tree::kind(&copy) == FileType::Directory {
            // A folder must stay fillable, and keeps a setgid bit that it inherited.
            mode |= Mode::RWXU | (Mode::from_raw_mode(copy.st_mode) & Mode::SGID);
        }
        Ok((tree::kind(&source) == tree::kind(&copy)).then_some(mode))
    }

    /// Just before the temporary file `id` is renamed to `target`.
    pub fn prepare(&self, id: Id, target: &Entry) -> Result<()> {
        let Some(temp) = self.temps.iter().find(|temp| temp.id == id) else { return Ok(()) };
        let is_file = |stat: &Stat| tree::kind(stat) == FileType::RegularFile;
        if target.stat.as_ref().is_some_and(is_file) && is_file(&rustix::fs::fstat(&temp.file)?) {
            attributes::carry_over(target, &temp.file)?;
        } else {
            attributes::set_mode(&temp.file, temp.mode.map_or_else(|| usual_mode(&temp.folder), Ok)?)?;
        }
        Ok(ledger::sync(&temp.file)?)
    }

    /// After it has been renamed or removed.
    pub fn forget(&mut self, id: Id) {
        self.temps.retain(|temp| temp.id != id);
    }

    pub fn discard_all(&mut self) {
        for temp in self.temps.drain(..) {
            // What cannot be removed now is a leftover for a later call.
            let _ =
                remove(&temp.folder, &temp.name, &temp.file, &Stop::new(CLEAN_UP_TIME, Cancel::default()));
        }
    }
}

impl Wall {
    /// Makes a temporary file or folder.
    pub(super) fn stage(&mut self, entry: &Entry, kind: FileType) -> Result<Arc<File>> {
        if self.staging.temps.len() == MAX_TEMPS {
            return Err(Limit(format!("the call held more than {MAX_TEMPS} temporary files.")).into());
        }
        let (folder, name) = (entry.folder.file(), entry.name.as_str());
        if self.is_first_write_in(folder)? || tree::look(folder, name)?.is_some() {
            self.sweep(&entry.folder)?;
        }
        self.ledger.lock().add_entry(kind == FileType::RegularFile)?;
        let (file, usual) = if kind == FileType::Directory {
            runtime::create_directory(&entry.folder.dir, name)?;
            let made = tree::open_folder(folder, name)?;
            let usual = Mode::from_raw_mode(rustix::fs::fstat(&made)?.st_mode);
            (made, Some(usual))
        } else {
            (
                tree::open(
                    folder,
                    name,
                    OFlags::RDWR | OFlags::CREATE | OFlags::EXCL,
                    Mode::RUSR | Mode::WUSR,
                )?,
                None,
            )
        };
        // Where there are no locks, the write lock on the root is all that protects it.
        let _ = file.try_lock();
        let (id, file) = (Id::of(&rustix::fs::fstat(&file)?), Arc::new(file));
        let mode = self.staging.copy_mode(name, &file)?.or(usual);
        self.staging.temps.push(Temp {
            folder: entry.folder.dir.dir.clone(),
            name: name.into(),
            id,
            file: file.clone(),
            mode,
        });
        self.ledger.lock().set_staged(id, kind == FileType::RegularFile);
        if let Some(usual) = usual {
            attributes::set_mode(&file, usual - Mode::RWXG - Mode::RWXO)?;
        }
        Ok(file)
    }

    /// Removes the leftovers in a folder.
    pub(super) fn sweep(&self, folder: &Folder) -> Result<()> {
        for entry in tree::names(folder.file())?.take(self.bounds.limits.directory_entries) {
            remove_if_leftover(folder.file(), &entry?.0, &self.stop);
        }
        Ok(())
    }

    /// Reading a large folder at every write would be slow, and a new leftover is found anyway: it
    /// has the name that the next write tries first.
    fn is_first_write_in(&self, folder: &File) -> Result<bool> {
        let mut swept = self.bounds.swept.lock().unwrap_or_else(PoisonError::into_inner);
        if swept.len() == MAX_REMEMBERED_FOLDERS {
            swept.clear();
        }
        Ok(swept.insert(Id::of(&rustix::fs::fstat(folder)?)))
    }
}

/// Whether it was one, and is gone. Only for a call that holds the write lock.
pub fn remove_if_leftover(folder: &File, name: &CStr, stop: &Stop) -> bool {
    let could_be_ours = |stat: Stat| matches!(tree::kind(&stat), FileType::RegularFile | FileType::Directory);
    is_temp_name(name.to_bytes())
        && tree::look(folder, name).is_ok_and(|stat| stat.is_some_and(could_be_ours))
        && tree::open(folder, name, OFlags::RDONLY, Mode::empty())
            .is_ok_and(|file| file.try_lock_shared().is_ok() && remove(folder, name, &file, stop).is_ok())
}

fn remove(folder: &File, name: impl Arg, temp: &File, stop: &Stop) -> Result<()> {
    let flags = |stat: &Stat| {
        if tree::kind(stat) == FileType::Directory { AtFlags::REMOVEDIR } else { AtFlags::empty() }
    };
    let stat = rustix::fs::fstat(temp)?;
    if tree::kind(&stat) == FileType::Directory {
        tree::walk(temp, Unreadable::Fail, stop, &mut |below| {
            Ok(rustix::fs::unlinkat(below.folder, below.name, flags(below.stat))?)
        })?;
    }
    Ok(rustix::fs::unlinkat(folder, name, flags(&stat))?)
}

/// The mode that a new file gets here. Only making one shows what umask and access lists do.
fn usual_mode(folder: &File) -> Result<Mode> {
    let name = format!("{TEMP_PREFIX}mode");
    let _ = rustix::fs::unlinkat(folder, &name, AtFlags::empty());
    let sample = tree::open(
        folder,
        &name,
        OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL,
        Mode::from_raw_mode(0o666),
    )?;
    let _ = rustix::fs::unlinkat(folder, &name, AtFlags::empty());
    Ok(Mode::from_raw_mode(rustix::fs::fstat(sample)?.st_mode))
}
