//! One change to a root: compare, swap, and compare what came out.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::folders::{Folders, Open};
use super::in_place::Tail;
use super::place::Place;
use super::plan::Failure;
use super::record::StepId;
use super::version::Version;
use super::{attributes, change, names};
use crate::sys::{self, Attributes, Disk, Kind, Stat};

/// A program that opens a file for each write has closed it again by then.
const PATIENCE: Duration = Duration::from_millis(250);

/// What is at `place` goes from `old` to `new`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Swap {
    pub place: Place,
    pub old: Option<Version>,
    pub new: Option<Version>,
    pub how: How,
    pub reverts: Vec<StepId>,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum How {
    /// With the temporary name that has the new, and then gets the old.
    Exchange(Place),
    /// With the name that the new has had so far. The swap's place is free.
    Move(Place),
    InPlace(Tail),
}

impl Swap {
    /// The swap that takes this one back.
    pub(super) fn inverse(&self) -> Self {
        let (place, old, new, how) = match &self.how {
            How::Exchange(_) => (&self.place, self.new, self.old, self.how.clone()),
            How::Move(from) => (from, None, self.new, How::Move(self.place.clone())),
            How::InPlace(tail) => (&self.place, self.new, self.old, How::InPlace(tail.inverse(self.old))),
        };
        Self { place: place.clone(), old, new, how, reverts: Vec::new() }
    }

    pub(super) fn other(&self) -> Option<&Place> {
        match &self.how {
            How::Exchange(other) | How::Move(other) => Some(other),
            How::InPlace(_) => None,
        }
    }

    /// Swaps the two names, if they are as expected. Returns false if a replaced file has turned out not to be.
    pub(super) fn rename(&mut self, folders: &mut Folders, other: &Place) -> Result<bool, Failure> {
        let changed = |place: &Place| Failure::Changed(place.clone());
        if let (How::Move(_), Some(moved)) = (&self.how, self.new)
            && !folders.stat(other)?.is_some_and(|stat| moved.is_identity_of(&stat))
        {
            return Err(changed(other));
        }
        let renamed = match (self.old, self.new) {
            (Some(old), Some(_)) => return self.replace(folders, old, other),
            (Some(old), None) if !folders.stat(&self.place)?.is_some_and(|stat| old.fits(&stat)) => {
                return Err(changed(&self.place));
            }
            (Some(_), None) => rename(folders, &self.place, other),
            (None, _) => rename(folders, other, &self.place),
        };
        renamed.map_err(|error| self.blame(error))?;
        // A person saved at the old name in that very moment.
        if let (How::Move(_), Some(moved), Ok(Some(now))) = (&self.how, self.new, folders.stat(&self.place))
            && !moved.may_be(&now)
            && now.kind != Kind::Folder
            && rename(folders, &self.place, other).is_ok()
        {
            return Err(changed(other));
        }
        Ok(true)
    }

    fn replace(&mut self, folders: &mut Folders, old: Version, temp: &Place) -> Result<bool, Failure> {
        let file = folders.open(&self.place).map_err(|error| self.blame(error))?;
        let (folder, name) = folders.holding(&self.place)?;
        let is_in_use = |file: &File| folder.disk == Disk::Local && sys::is_open_for_writing(file);
        let started = Instant::now();
        while is_in_use(&file) {
            if started.elapsed() > PATIENCE {
                return Err(Failure::InUse(self.place.clone()));
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        if !sys::stat_at(&folder.file, name)?.is_some_and(|stat| old.fits(&stat)) {
            return Err(Failure::Changed(self.place.clone()));
        }
        let mut file = Some(file);
        if !change::exchange(&folder.file, name, temp.name()).map_err(|error| self.blame(error))? {
            self.old = replace_in_steps(&folder, name, temp.name(), &mut file)?.or(self.old);
        }
        // Whoever has it open now opened it before the swap, and has yet to write.
        let is_open = file.or_else(|| folders.open(temp).ok()).is_some_and(|file| is_in_use(&file));
        Ok(!is_open && Version::at(folders, temp).is_ok_and(|displaced| displaced == self.old))
    }

    /// A name that is taken or gone has been changed by someone else.
    pub(super) fn blame(&self, error: io::Error) -> Failure {
        use ErrorKind::{AlreadyExists, DirectoryNotEmpty, Interrupted, NotADirectory, NotFound};
        match error.kind() {
            AlreadyExists | DirectoryNotEmpty | Interrupted | NotADirectory | NotFound => {
                Failure::Changed(self.place.clone())
            }
            _ => error.into(),
        }
    }

    /// Whether a killed call had written only a part of a file in place.
    pub(super) fn is_torn(&self, folders: &mut Folders, journal: &File) -> io::Result<bool> {
        let How::InPlace(tail) = &self.how else { return Ok(false) };
        tail.is_torn(&folders.open(&self.place)?, journal)
    }

    /// Whether a killed call had made this swap. Any later one must be unmade, or have been taken back. Returns `None`
    /// if a person has since done away with the signs.
    pub(super) fn is_made(&self, folders: &mut Folders, journal: &File) -> io::Result<Option<bool>> {
        let other = match &self.how {
            How::InPlace(tail) => return tail.is_written(&folders.open(&self.place)?, journal).map(Some),
            How::Exchange(other) | How::Move(other) => other,
        };
        end_steps(folders, other)?;
        let (here, there) = (folders.stat(&self.place)?, folders.stat(other)?);
        let is = |stat: Option<Stat>, version: Version| stat.is_some_and(|stat| version.may_be(&stat));
        Ok(match (self.old, self.new) {
            (Some(_), Some(new)) => there.map(|stat| !new.is_identity_of(&stat)),
            (None, Some(new)) if is(there, new) => Some(false),
            (None, Some(new)) => is(here, new).then_some(true),
            (old, None) => there.map(|_| true).or(old.filter(|old| is(here, *old)).map(|_| false)),
        })
    }
}

pub fn rename(folders: &mut Folders, from: &Place, to: &Place) -> io::Result<()> {
    let ((old_folder, old_name), (new_folder, new_name)) = (folders.holding(from)?, folders.holding(to)?);
    folders.release(from);
    change::rename(&old_folder.file, old_name, &new_folder.file, new_name)?;
    folders.forget(from);
    folders.forget(to);
    Ok(())
}

/// An exchange for a disk that has none. A second name keeps the `old` file through its replacement, so that
/// `name` is at no moment missing. Where it can have none a copy does, whose version is returned. `old` is closed
/// where it would be in the way.
fn replace_in_steps(
    folder: &Open,
    name: &str,
    temp: &str,
    old: &mut Option<File>,
) -> io::Result<Option<Version>> {
    let (folder, spare) = (&folder.file, names::spare(temp));
    let keep = || {
        if change::make_hard_link(folder, name, folder, &spare).is_ok() {
            return Ok(None);
        }
        let mut old = old.as_ref().ok_or(ErrorKind::NotFound)?;
        let mut copy = change::create_private_file(folder, &spare)?;
        io::copy(&mut old, &mut copy)?;
        attributes::restore(&copy, &Attributes::of(old, &sys::stat(old)?)?)?;
        sys::sync(&copy)?;
        Ok(Some(Version::of(&sys::stat(&copy)?)))
    };
    let kept = keep();
    old.take_if(|_| sys::OPEN_FILES_BLOCK_RENAMES);
    let replaced = kept.and_then(|copy| change::replace(folder, temp, name).map(|()| copy));
    let copy = replaced.inspect_err(|_| _ = change::remove(folder, &spare, Kind::File))?;
    change::replace(folder, &spare, temp).inspect_err(|_| _ = change::replace(folder, &spare, name))?;
    Ok(copy)
}

/// Ends a [`replace_in_steps`] that was killed, on whichever side of the replacement it was.
fn end_steps(folders: &mut Folders, temp: &Place) -> io::Result<()> {
    let spare = temp.parent().join(&names::spare(temp.name()));
    match (folders.stat(&spare)?, folders.stat(temp)?) {
        (None, _) => Ok(()),
        (Some(_), None) => rename(folders, &spare, temp),
        (Some(_), Some(_)) => change::remove(&folders.holding(&spare)?.0.file, spare.name(), Kind::File),
    }
}
