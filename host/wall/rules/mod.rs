//! Whether a change may happen. Nothing here changes a root.

mod deny_write;
mod guards;
mod ledger;
mod modes;
mod moves;
mod removal;
mod usage;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use self::deny_write::DenyWrite;
pub use self::guards::{Hidden, check_copy};
pub use self::ledger::{ENTRY_COST, Ledger, cost};
pub use self::modes::{Source, Sources};
pub use self::moves::check_reach;
use super::change::{Author, Change};
use super::fault::{Refusal, Result};
use super::names;
use super::resolve::{Entry, Handle, Role, View};
use super::sys::{self, Kind, Stat};

const ANY_WRITE: u32 = 0o222;
const SETUID: u32 = 0o4000;
/// Without the group's execute bit, setgid gives no privilege.
const SETGID_PROGRAM: u32 = 0o2010;

/// An undo is spared the rules that keep a guest from making what was not there before.
pub struct Rules {
    author: Author,
    deny_write: DenyWrite,
}

impl Rules {
    pub fn new(author: Author) -> Self {
        Self { author, deny_write: DenyWrite::default() }
    }

    /// Returns what the change would delete that a guard hides.
    pub fn permit(&self, view: &View, change: Change<'_>) -> Result<Hidden> {
        view.stop.check()?;
        require_writable_preopen(change)?;
        let permitted = match change {
            Change::Make { entry, kind } => {
                if entry.stat().is_some() {
                    return Err(ErrorCode::Exist.into());
                }
                // A guest could otherwise forge the tally that is kept in it.
                if names::is_lock(entry.name()) {
                    return Err(ErrorCode::Access.into());
                }
                if self.author == Author::Guest {
                    moves::check_reach(view, entry.place(), kind)?;
                }
                self.deny_write.check(view, entry, kind)
            }
            Change::OpenForWriting(entry) => {
                let stat = entry.existing()?;
                require_regular_file(stat)?;
                self.deny_write.check(view, entry, stat.kind)?;
                require_unprotected(stat)?;
                require_sole_name(stat)
            }
            // The other rules were asked when it was opened, and again at each rename since.
            Change::WriteInPlace { file, .. } => file.require_writable(),
            Change::Replace { temp: from, target: to } | Change::Rename { from, to } => {
                self.permit_rename(view, from, to)
            }
            Change::Remove { entry, .. } => self.deny_write.check(view, entry, own_stat(entry)?.kind),
            Change::RemoveTree(entry) | Change::SetAside { entry, .. } => {
                return self.permit_removal(view, entry);
            }
            Change::Put { entry, .. } => self.permit_put(view, entry),
            Change::SetTimes { handle, .. } => self.permit_set_times(view, handle),
            Change::MakeLink { entry, .. } if self.author == Author::Undo => {
                self.deny_write.check(view, entry, Kind::Link)
            }
            Change::SetAttributes { .. } if self.author == Author::Undo => Ok(()),
            Change::MakeLink { .. } | Change::SetAttributes { .. } => Err(ErrorCode::NotPermitted.into()),
        };
        permitted.map(|()| Hidden::default())
    }

    /// Answers a guest that asks, ahead of any change, whether the grant protects `entry` or a part of it.
    pub fn judge(&self, view: &View, entry: &Entry) -> Result<Hidden> {
        if !entry.is_in_writable_preopen() {
            return Err(ErrorCode::NotPermitted.into());
        }
        let to_be_made = if entry.wants_folder() { Kind::Folder } else { Kind::File };
        match entry.stat().map(|stat| stat.kind) {
            Some(Kind::Folder) => self.permit_removal(view, entry),
            Some(kind) => self.deny_write.check(view, entry, kind).map(|()| Hidden::default()),
            None => self.deny_write.check(view, entry, to_be_made).and(Err(ErrorCode::NoEntry.into())),
        }
    }

    pub fn note_link(&mut self, view: &View, link: &Entry, end: &Entry) {
        self.deny_write.note_link(view, link, end);
    }

    fn permit_rename(&self, view: &View, from: &Entry, to: &Entry) -> Result<()> {
        let kind = own_stat(from)?.kind;
        match (from.role(), to.role()) {
            (_, Role::Reserved { .. } | Role::Temporary) => return Err(ErrorCode::Invalid.into()),
            // It would be removed with the temporary folder.
            (Role::Ordinary, Role::InTemporary { .. }) => return Err(Refusal::Reserved.into()),
            _ if to.name() == "." => return Err(ErrorCode::Invalid.into()),
            _ if to.wants_folder() && kind != Kind::Folder => return Err(ErrorCode::NotDirectory.into()),
            _ => {}
        }
        self.deny_write.check(view, from, kind)?;
        self.deny_write.check(view, to, kind)?;
        moves::check(view, from, to, self.author)?;
        let Some(replaced) = to.replaced_by(from) else { return Ok(()) };
        self.deny_write.check(view, to, replaced.kind)?;
        if replaced.kind == Kind::File && self.author == Author::Guest {
            require_replaceable(to, replaced)?;
        }
        Ok(())
    }

    fn permit_removal(&self, view: &View, entry: &Entry) -> Result<Hidden> {
        self.deny_write.check(view, entry, own_stat(entry)?.kind)?;
        removal::check(view, entry)
    }

    fn permit_put(&self, view: &View, entry: &Entry) -> Result<()> {
        self.deny_write.check(view, entry, Kind::File)?;
        let Some(replaced) = entry.stat() else { return Ok(()) };
        require_regular_file(replaced)?;
        require_replaceable(entry, replaced)
    }

    fn permit_set_times(&self, view: &View, handle: &Handle) -> Result<()> {
        let stat = sys::stat(handle.file())?;
        // A copy may be write-protected from its first moment, like its source.
        if !handle.is_open_for_writing() {
            self.deny_write.check_open(view, handle, stat.kind)?;
            if self.author == Author::Guest {
                require_unprotected(&stat)?;
            }
        }
        require_sole_name(&stat)
    }
}

/// The runtime's own record of the preopen decides this, and no path does.
fn require_writable_preopen(change: Change<'_>) -> Result<()> {
    let is_writable = match change {
        Change::Make { entry, .. }
        | Change::MakeLink { entry, .. }
        | Change::OpenForWriting(entry)
        | Change::Remove { entry, .. }
        | Change::RemoveTree(entry)
        | Change::SetAside { entry, .. }
        | Change::Put { entry, .. }
        | Change::SetAttributes { temp: entry, .. } => entry.is_in_writable_preopen(),
        Change::Replace { temp: from, target: to } | Change::Rename { from, to } => {
            from.is_in_writable_preopen() && to.is_in_writable_preopen()
        }
        Change::WriteInPlace { file, .. } => file.is_in_writable_preopen(),
        Change::SetTimes { handle, .. } => handle.is_in_writable_preopen(),
    };
    if is_writable { Ok(()) } else { Err(ErrorCode::NotPermitted.into()) }
}

/// The stat of an entry that is named by its own name, and not as `.` or `..`.
fn own_stat(entry: &Entry) -> Result<&Stat> {
    if entry.name() == "." { Err(ErrorCode::Invalid.into()) } else { entry.existing() }
}

fn require_regular_file(stat: &Stat) -> Result<()> {
    match stat.kind {
        Kind::File => Ok(()),
        Kind::Folder => Err(ErrorCode::IsDirectory.into()),
        _ => Err(ErrorCode::NoDevice.into()),
    }
}

fn require_replaceable(entry: &Entry, file: &Stat) -> Result<()> {
    require_unprotected(file)?;
    // The system lets anyone who may write the folder rename over a file.
    if !sys::may_write(entry.folder(), entry.name()) {
        return Err(Refusal::WriteProtected.into());
    }
    Ok(())
}

/// This is checked here because the system lets root write anything.
fn require_unprotected(stat: &Stat) -> Result<()> {
    let is_privileged = stat.mode & SETUID != 0 || stat.mode & SETGID_PROGRAM == SETGID_PROGRAM;
    if stat.mode & ANY_WRITE == 0 || (stat.kind == Kind::File && is_privileged) {
        return Err(Refusal::WriteProtected.into());
    }
    Ok(())
}

/// Another name of the file may lie outside the root.
fn require_sole_name(stat: &Stat) -> Result<()> {
    if stat.kind != Kind::Folder && stat.links > 1 {
        return Err(Refusal::HardLinked.into());
    }
    Ok(())
}
