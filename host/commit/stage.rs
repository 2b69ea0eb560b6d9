//! Makes what is new, whole and with its final attributes, before anything of the user's is touched.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use super::folders::Folders;
use super::in_place::Tail;
use super::journal::Journal;
use super::place::Place;
use super::plan::{Access, Change, Content, Failure, New, Piece, Rewrite, Work};
use super::swap::{How, Swap};
use super::unsynced::{self, Unsynced};
use super::version::Version;
use super::{attributes, change};
use crate::stop::Stop;
use crate::sys::{self, Disk, Kind, Permissions, Time};

/// A long copy looks at the deadline after each piece of this size.
const PIECE: u64 = 32 << 20;

pub struct Stage<'a> {
    pub folders: &'a mut Folders,
    pub journal: &'a mut Journal,
    pub unsynced: &'a mut Unsynced,
    pub stop: &'a Stop,
}

impl Stage<'_> {
    /// `temp` is a name for the change's own use.
    pub fn prepare(&mut self, change: &Change, temp: &Place) -> Result<Swap, Failure> {
        self.stop.check()?;
        let (new, how) = match &change.work {
            Work::Remove => (None, How::Exchange(temp.clone())),
            Work::Move { from, moved } => (Some(*moved), How::Move(from.clone())),
            Work::InPlace { start, content, accessed, modified } => {
                (change.old, self.in_place(change, *start, content, [*accessed, *modified])?)
            }
            Work::Put { new, .. } => match (self.make(change, new, temp), new) {
                (
                    Err(Failure::Attributes),
                    New::File { content, rewrite: Rewrite::IfNeeded, modified, .. },
                ) => (change.old, self.in_place(change, Some(0), content, [None, *modified])?),
                (made, _) => {
                    made?;
                    let version = Version::at(self.folders, temp)?;
                    (
                        Some(version.ok_or(Failure::Changed(change.place.clone()))?),
                        How::Exchange(temp.clone()),
                    )
                }
            },
        };
        Ok(Swap { place: change.place.clone(), old: change.old, new, how, reverts: change.reverts.clone() })
    }

    fn make(&mut self, change: &Change, new: &New, temp: &Place) -> Result<(), Failure> {
        match new {
            New::File { content, access, modified, .. } => {
                self.make_file(temp, content, access, change.old.map(|_| &change.place), *modified)
            }
            New::Folder(access) => self.make_folder(temp, access),
            New::Link { target, attributes } => {
                let (folder, name) = self.folders.holding(temp)?;
                change::make_link(&folder.file, name, target, attributes)?;
                attributes::restore_link(&folder.file, name, attributes);
                Ok(())
            }
            New::Tree { source, entries, is_move } => {
                self.copy_entry(source, temp, Kind::Folder, *is_move)?;
                entries.iter().try_for_each(|(path, kind)| {
                    self.copy_entry(&source.join(path), &temp.join(path), *kind, *is_move)
                })
            }
        }
    }

    fn copy_entry(&mut self, from: &Place, to: &Place, kind: Kind, is_move: bool) -> Result<(), Failure> {
        self.stop.check()?;
        let source = self.folders.open(from)?;
        let stat = sys::stat(&source)?;
        let permissions = Permissions::of(&source, &stat);
        match kind {
            _ if stat.kind != kind => Err(Failure::Changed(from.clone())),
            Kind::Folder => self.make_folder(to, &Access::Copy(permissions)),
            _ => {
                let access = Access::Move(is_move.then(|| from.clone()), permissions);
                let content = Content(vec![Piece::Open(source.into(), stat.size)]);
                self.make_file(to, &content, &access, None, is_move.then_some(stat.modified))
            }
        }
    }

    fn make_folder(&mut self, place: &Place, access: &Access) -> Result<(), Failure> {
        let (folder, name) = self.folders.holding(place)?;
        let made = change::make_folder(&folder.file, name, first_mode(access, None))?;
        self.give_access(&made, access, None)?;
        Ok(self.unsynced.insert(&made.into())?)
    }

    fn make_file(
        &mut self,
        place: &Place,
        content: &Content,
        access: &Access,
        replaced: Option<&Place>,
        modified: Option<Time>,
    ) -> Result<(), Failure> {
        let (folder, name) = self.folders.holding(place)?;
        if let [Piece::Kept(history, own, _)] = &content.0[..]
            && change::make_hard_link(history, own, &folder.file, name).is_ok()
        {
            return Ok(());
        }
        let file = change::create_file(&folder.file, name, first_mode(access, replaced))?;
        write(self.folders, content, &file, 0, self.stop)?;
        self.give_access(&file, access, replaced)?;
        if modified.is_some() {
            attributes::if_allowed(attributes::set_times(&file, None, modified))?;
        }
        change::settle_time(&file)?;
        // A shared disk may settle a file's time only with its sync, and the version must have the final one.
        Ok(if folder.disk == Disk::Local {
            self.unsynced.insert(&file.into())
        } else {
            unsynced::sync_file(&file).map(|()| self.unsynced.insert_synced(file.into()))
        }?)
    }

    fn give_access(&mut self, new: &File, access: &Access, replaced: Option<&Place>) -> Result<(), Failure> {
        let mut carry_over = |old: &Place, widest: Permissions| {
            let old = self.folders.open(old)?;
            attributes::carry_over(&old, new, widest.mode_for(&sys::stat(&old)?))
        };
        match (access, replaced) {
            (Access::Restore(wanted), _) => Ok(attributes::restore(new, wanted)?),
            (Access::Inherit(widest) | Access::Copy(widest), Some(old)) => carry_over(old, *widest)
                .map_err(|error| if sys::is_forbidden(&error) { Failure::Attributes } else { error.into() }),
            (Access::Inherit(_), None) => Ok(()),
            (Access::Move(Some(source), _), _) if carry_over(source, Permissions::OPEN).is_ok() => Ok(()),
            (Access::Copy(permissions) | Access::Move(_, permissions), _) => {
                Ok(attributes::set_mode(new, permissions.mode_for(&sys::stat(new)?))?)
            }
        }
    }

    fn in_place(
        &mut self,
        change: &Change,
        start: Option<u64>,
        content: &Content,
        [accessed, modified]: [Option<Time>; 2],
    ) -> Result<How, Failure> {
        let size = change.old.map_or(0, |old| old.size);
        let (is_append, start) = (start.is_none(), start.unwrap_or(size));
        let old = self.journal.add_blob(|journal, offset| match size.saturating_sub(start) {
            0 => Ok(0),
            length => copy(
                sys::section(&self.folders.open(&change.place)?, start, length)?,
                journal,
                offset,
                self.stop,
            ),
        })?;
        let new = self
            .journal
            .add_blob(|journal, offset| write(self.folders, content, journal, offset, self.stop))?;
        Ok(How::InPlace(Tail { start, old, new, is_append, accessed, modified }))
    }
}

/// Something that will get another mode is private until then.
fn first_mode(access: &Access, replaced: Option<&Place>) -> u32 {
    match (access, replaced) {
        (Access::Inherit(widest), None) => widest.mode_for_new(),
        (Access::Copy(permissions), None) | (Access::Move(_, permissions), _) => {
            permissions.mode_until_filled()
        }
        _ => Permissions::PRIVATE.mode_for_new(),
    }
}

/// Returns how many bytes it wrote.
pub fn write(
    folders: &mut Folders,
    content: &Content,
    to: &File,
    offset: u64,
    stop: &Stop,
) -> Result<u64, Failure> {
    let mut end = offset;
    for piece in &content.0 {
        end += match piece {
            Piece::Bytes(bytes) => change::write_at(to, bytes, end).map(|()| bytes.len() as u64)?,
            Piece::Open(file, length) => copy(sys::section(file, 0, *length)?, to, end, stop)?,
            Piece::File(place, length) => copy(folders.open(place)?.take(*length), to, end, stop)?,
            Piece::Kept(history, name, length) => {
                copy(sys::open_file(history, name)?.take(*length), to, end, stop)?
            }
            Piece::Stream(open, length) => copy(open()?.take(*length), to, end, stop)?,
        };
    }
    Ok(end - offset)
}

/// Between two files, the system shares the blocks where the filesystem can.
fn copy(mut from: impl Read, mut to: &File, offset: u64, stop: &Stop) -> Result<u64, Failure> {
    to.seek(SeekFrom::Start(offset))?;
    let mut total = 0;
    loop {
        stop.check()?;
        let copied = io::copy(&mut from.by_ref().take(PIECE), &mut to)?;
        total += copied;
        if copied < PIECE {
            return Ok(total);
        }
    }
}
