//! The files as a patch leaves them, in memory, and the transaction that makes them so.

use std::collections::{BTreeMap, BTreeSet};

use rootbound_kit::{Code, Result};

use crate::change::{Expected, Load, Removal, Snapshot, Transaction, is_respelling};
use crate::find::{Flow, Scope, walk};
use crate::fs::{DescriptorStat, ErrorCode, Kind, Place, Roots};

#[derive(Default)]
pub struct Draft<'a> {
    /// By the path as it is shown.
    slots: BTreeMap<String, Slot<'a>>,
    load: Load,
}

struct Slot<'a> {
    place: Place<'a>,
    on_disk: Option<Kind>,
    /// The file as it was when the patch first read it.
    read_as: Option<DescriptorStat>,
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

impl Slot<'_> {
    fn expected(&self) -> Expected {
        match (self.on_disk, self.read_as) {
            (None, _) => Expected::Absent,
            (Some(_), Some(stat)) => Expected::Version(stat),
            (Some(_), None) => Expected::Anything,
        }
    }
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
        read: impl FnOnce(&Place<'a>) -> Result<Snapshot>,
    ) -> Result<Version<'a>> {
        let slot = self.slot(place)?;
        match &slot.state {
            State::AsOnDisk => {
                let Snapshot { bytes, stat } = read(place)?;
                // Through a link, the stat is another entry's.
                if slot.on_disk == Some(Kind::File) {
                    slot.read_as.get_or_insert(stat);
                }
                Ok(Version { bytes, origin: Some(place.clone()) })
            }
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

    /// Whatever else is removed goes last, so that a crash in a host without a journal loses no moved file.
    pub fn into_transaction(mut self, roots: &'a Roots) -> Result<Transaction<'a>> {
        let written = self.slots.values().filter(|slot| matches!(slot.state, State::Written(_)));
        let written: Vec<_> = written.map(|slot| slot.place.clone()).collect();
        let mut known = BTreeSet::new();
        for place in &written {
            self.clear_the_way(roots, place)?;
            for folder in place.parent().lineage().filter(|folder| known.insert(folder.shown())) {
                self.clear_for_folder(&folder)?;
            }
        }

        let mut transaction = Transaction::new();
        for slot in self.slots.values().filter(|slot| slot.is_in_the_way) {
            let what = if slot.on_disk == Some(Kind::Directory) { Removal::Tree } else { Removal::File };
            transaction.remove(&slot.place, slot.expected(), what);
        }
        let mut removed = Vec::new();
        for slot in self.slots.into_values() {
            match &slot.state {
                State::Written(Version { bytes, origin }) => {
                    let old = if slot.is_in_the_way { Expected::Absent } else { slot.expected() };
                    transaction.put(&slot.place, old, bytes);
                    if let Some(origin) =
                        origin.as_ref().filter(|origin| origin.shown() != slot.place.shown())
                    {
                        transaction.take_permissions(origin);
                    }
                }
                State::Removed if slot.on_disk.is_some() && !slot.is_in_the_way => removed.push(slot),
                State::Removed | State::AsOnDisk => {}
            }
        }
        for slot in removed {
            transaction.remove(&slot.place, slot.expected(), Removal::File);
        }
        Ok(transaction)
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

    /// A folder can take the place of a file that the patch deletes.
    fn clear_for_folder(&mut self, folder: &Place<'a>) -> Result<()> {
        let slot = self.slot(folder)?;
        match (&slot.state, slot.on_disk) {
            (State::Removed, on_disk) => slot.is_in_the_way = on_disk.is_some(),
            (State::AsOnDisk, None) => {}
            (State::AsOnDisk, Some(_)) if folder.is_folder() => {}
            _ => {
                return Err(
                    folder.error(Code::NOT_DIRECTORY, "is not a folder, and the patch puts a file in it.")
                );
            }
        }
        Ok(())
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
            read_as: None,
            state: State::AsOnDisk,
            is_in_the_way: false,
        }))
    }
}
