//! Deleting a folder with all that it holds.
//!
//! The folder is renamed to a reserved name, which takes it away in one step. Rootbound's host treats that
//! as the deletion itself. In any other host, what it holds is then removed here.

use rootbound_kit::{Code, Error, Result};

use super::batch::unchanged;
use super::folders::{is_real_folder, remove_by_guest, require_own_name, sync_parent};
use super::staged::{Purpose, Staged};
use crate::find::{Flow, Scope, walk};
use crate::fs::{ErrorCode, Kind, PathFlags, Place, Roots, TEMP_PREFIX};

const MAX_ATTEMPTS: u32 = 1000;

/// What a tree held, its top folder included.
#[derive(Default)]
pub struct Deleted {
    /// Links and special files count as files.
    pub files: u64,
    pub folders: u64,
    pub bytes: u64,
}

pub fn delete_tree(roots: &Roots, place: &Place<'_>, dry_run: bool) -> Result<Deleted> {
    let stat = match place.lstat() {
        // Rootbound's host may delete a folder that it hides, if only an ignore file lists it.
        Err(error) if error.code == Code::DENIED => {
            require_own_name(place)?;
            place.ask_host(true).map_err(|_| error)?;
            return remove(place, dry_run).map(|()| Deleted { folders: 1, ..Deleted::default() });
        }
        stat => stat?,
    };
    match Kind::of(&stat) {
        Kind::Directory => require_own_name(place)?,
        Kind::Link => {
            return Err(
                place.error(Code::NOT_DIRECTORY, "is a link, which is not followed. Use delete_file for it.")
            );
        }
        Kind::File | Kind::Other => {
            return Err(place.error(Code::NOT_DIRECTORY, "is not a folder. Use delete_file."));
        }
    }
    let deleted = survey(roots, place)?;
    remove(place, dry_run).map(|()| deleted)
}

fn remove(place: &Place<'_>, dry_run: bool) -> Result<()> {
    if dry_run || !place.root.writable() {
        return place.require_unprotected(true).map_err(unchanged);
    }
    let names = (0..MAX_ATTEMPTS).map(|attempt| place.parent().join(&format!("{TEMP_PREFIX}gone-{attempt}")));
    let mut free = names.filter(|gone| !gone.try_lstat().is_ok_and(|stat| stat.is_some()));
    let gone = free.next().ok_or_else(|| place.failure(ErrorCode::Exist))?;
    place.rename_to(&gone).map_err(|code| unchanged(place.removal_failure(code)))?;
    if gone.try_lstat()?.is_some() {
        finish_by_guest(place, &gone)?;
    }
    sync_parent(place)
}

fn survey(roots: &Roots, place: &Place<'_>) -> Result<Deleted> {
    let mut deleted = Deleted { folders: 1, ..Deleted::default() };
    let outcome = walk(roots, Some(place), Scope::EVERYTHING, None, &mut |found, _| {
        if found.kind == Kind::Directory {
            deleted.folders += 1;
            return Ok(Flow::Go);
        }
        deleted.files += 1;
        if let Some(folder) = found.folder.filter(|_| found.kind == Kind::File) {
            deleted.bytes += folder.stat_at(PathFlags::empty(), found.name).map_or(0, |stat| stat.size);
        }
        Ok(Flow::Go)
    })?;
    match outcome.skipped.note() {
        Some(skipped) => {
            Err(unchanged(place.error(Code::IO, &format!("cannot be read to its end. {skipped}"))))
        }
        None => Ok(deleted),
    }
}

/// The tree that was at `place` is now at `gone`. If it cannot be removed, it goes back.
fn finish_by_guest(place: &Place<'_>, gone: &Place<'_>) -> Result<()> {
    let put_back = |why: String| {
        let whereabouts =
            if gone.rename_to(place).is_ok() { String::new() } else { format!(" It is now {gone}.") };
        why + &whereabouts
    };
    if !is_changeable(gone) {
        let why = format!("Nothing was changed, because {place} holds a folder that is write-protected.");
        return Err(Error::new(Code::READ_ONLY, put_back(why)));
    }
    remove_by_guest(gone).map_err(|code| {
        Error::new(Code::IO, put_back(format!("Only a part of {place} was deleted ({}).", code.name())))
    })
}

/// WASI shows no permissions, so only making a file tells whether a folder can be emptied.
fn is_changeable(folder: &Place<'_>) -> bool {
    let children: Vec<_> = folder.names().map(|name| folder.join(&name)).collect();
    let Some(child) = children.first() else { return true };
    let probe = Staged::file(child, Purpose::Replacement).map(drop);
    !matches!(probe, Err(ErrorCode::Access | ErrorCode::NotPermitted | ErrorCode::ReadOnly))
        && children.iter().filter(|child| is_real_folder(child)).all(is_changeable)
}
