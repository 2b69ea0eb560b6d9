//! The files as a patch leaves them, in memory, and the batch that makes them so.

use std::collections::{BTreeMap, BTreeSet};

use rootbound_kit::{Code, Result};

use crate::change::{Batch, Load, is_respelling};
use crate::find::{Flow, Scope, walk};
use crate::fs::{ErrorCode, Kind, Place, Roots};

#[derive(Default)]
pub struct Draft<'a> {
    /// By the path as it is shown.
    slots: BTreeMap<String, Slot<'a>>,
    load: Load,
}

struct Slot<'a> {
    place: Place<'a>,
    on_disk: Option<Kind>,
    state: State<'a>,
    /// What is on disk must go before anything is written.
    is_in_the_way: bool,
}

enum State<'a> {
    AsOnDisk,
    Removed,
    Written(Version<'a>),
}

#[derive(Clone)]
pub struct Version<'a> {
    pub bytes: Vec<u8>,
    /// The file on disk that it stems from.
    pub origin: Option<Place<'a>>,
}

impl<'a> Draft<'a> {
    pub fn kind(&mut self, place: &Place<'a>) -> Result<Option<Kind>> {
        let slot = self.slot(place)?;
        Ok(match slot.state {
            State::AsOnDisk => slot.on_disk,
            State::Removed => None,
            State::Written(_) => Some(Kind::File),
        })
    }

    /// `read` gets the bytes of a file that the patch has not changed yet.
    pub fn read(
        &mut self,
        place: &Place<'a>,
        read: impl FnOnce(&Place<'a>) -> Result<Vec<u8>>,
    ) -> Result<Version<'a>> {
        match &self.slot(place)?.state {
            State::AsOnDisk => Ok(Version { bytes: read(place)?, origin: Some(place.clone()) }),
            State::Removed => {
                Err(place.error(Code::NOT_FOUND, "is deleted or moved by another part of the patch."))
            }
            State::Written(version) => Ok(version.clone()),
        }
    }

    pub fn write(&mut self, place: &Place<'a>, version: Version<'a>) -> Result<()> {
        self.load.add_bytes(version.bytes.len())?;
        self.set(place, State::Written(version))
    }

    pub fn remove(&mut self, place: &Place<'a>) -> Result<()> {
        self.set(place, State::Removed)
    }

    /// On a disk that ignores case, what seems to be at `to` may be the file that is moved there.
    pub fn note_move(&mut self, from: &Place<'a>, to: &Place<'a>) -> Result<()> {
        if is_respelling(from, to) {
            self.slot(from)?.is_in_the_way = true;
            self.slot(to)?.on_disk = None;
        }
        Ok(())
    }

    /// Whatever else is removed goes last. So even a crash in a host without a history loses no moved file.
    pub fn into_batch(mut self, roots: &'a Roots) -> Result<Batch<'a>> {
        let written = self.slots.values().filter(|slot| matches!(slot.state, State::Written(_)));
        let written: Vec<_> = written.map(|slot| slot.place.clone()).collect();
        let mut known = BTreeSet::new();
        let mut new_folders = Vec::new();
        for place in &written {
            self.clear_the_way(roots, place)?;
            for folder in place.parent().lineage().filter(|folder| known.insert(folder.shown())) {
                if self.must_be_made(&folder)? {
                    new_folders.push(folder);
                }
            }
        }

        let mut batch = Batch::default();
        for slot in self.slots.values().filter(|slot| slot.is_in_the_way) {
            batch.remove(slot.place.clone(), slot.on_disk == Some(Kind::Directory));
        }
        new_folders.into_iter().for_each(|folder| batch.make_folder(folder));
        let mut removed = Vec::new();
        for Slot { place, on_disk, state, is_in_the_way } in self.slots.into_values() {
            match state {
                State::Written(Version { bytes, origin }) => {
                    let like = origin.filter(|origin| origin.shown() != place.shown());
                    batch.put(place, bytes, like);
                }
                State::Removed if on_disk.is_some() && !is_in_the_way => removed.push(place),
                State::Removed | State::AsOnDisk => {}
            }
        }
        removed.into_iter().for_each(|place| batch.remove(place, false));
        Ok(batch)
    }

    /// A file can take the place of a link that the patch deletes, or of a folder that it empties.
    fn clear_the_way(&mut self, roots: &'a Roots, place: &Place<'a>) -> Result<()> {
        let slot = self.slot(place)?;
        slot.is_in_the_way |= slot.on_disk.is_some_and(|kind| kind != Kind::File);
        if slot.on_disk != Some(Kind::Directory) {
            return Ok(());
        }
        let mut is_emptied = false;
        walk(roots, Some(place), Scope::EVERYTHING, None, &mut |found, _| {
            match self.slots.get_mut(found.path) {
                // It goes with the folder.
                Some(inner @ Slot { state: State::Removed, .. }) => inner.on_disk = None,
                _ if found.kind == Kind::Directory => return Ok(Flow::Go),
                _ => return Err(place.failure(ErrorCode::IsDirectory)),
            }
            is_emptied = true;
            Ok(Flow::Go)
        })?;
        if is_emptied { Ok(()) } else { Err(place.failure(ErrorCode::IsDirectory)) }
    }

    fn must_be_made(&mut self, folder: &Place<'a>) -> Result<bool> {
        let slot = self.slot(folder)?;
        match (&slot.state, slot.on_disk) {
            (State::Removed, on_disk) => slot.is_in_the_way = on_disk.is_some(),
            (State::AsOnDisk, None) => {}
            (State::AsOnDisk, Some(_)) if folder.is_folder() => return Ok(false),
            _ => {
                return Err(
                    folder.error(Code::NOT_DIRECTORY, "is not a folder, and the patch puts a file in it.")
                );
            }
        }
        Ok(true)
    }

    fn set(&mut self, place: &Place<'a>, state: State<'a>) -> Result<()> {
        let slot = self.slot(place)?;
        match std::mem::replace(&mut slot.state, state) {
            State::Written(earlier) => self.load.drop_bytes(earlier.bytes.len()),
            State::AsOnDisk | State::Removed => {}
        }
        Ok(())
    }

    fn slot(&mut self, place: &Place<'a>) -> Result<&mut Slot<'a>> {
        use std::collections::btree_map::Entry;

        let vacant = match self.slots.entry(place.shown()) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let on_disk = match place.try_lstat() {
            // The patch may delete the file that has its folder's name.
            Err(error) if error.code == Code::NOT_DIRECTORY => None,
            looked => looked?.map(|stat| Kind::of(&stat)),
        };
        Ok(vacant.insert(Slot {
            place: place.clone(),
            on_disk,
            state: State::AsOnDisk,
            is_in_the_way: false,
        }))
    }
}
