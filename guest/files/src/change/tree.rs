//! Deleting a folder with all that it holds.

use rootbound_kit::{Code, Result};

use super::folders::require_own_name;
use super::transaction::{Expected, Refused, Removal, Transaction, unchanged};
use crate::find::{Flow, Scope, walk};
use crate::fs::{Kind, PathFlags, Place, Roots};

/// What a tree held, its top folder included.
#[derive(Default)]
pub struct Deleted {
    /// Links and special files count as files.
    pub files: u64,
    pub folders: u64,
    pub bytes: u64,
    pub note: Option<String>,
}

pub fn delete_tree(roots: &Roots, place: &Place<'_>, dry_run: bool) -> Result<Deleted> {
    let remove = || Transaction::new().remove(place, Expected::Anything, Removal::Tree).finish(dry_run);
    let stat = match place.lstat() {
        // Rootbound's host may delete a folder that it hides, if only an ignore file lists it.
        Err(error) if error.code == Code::DENIED => {
            require_own_name(place)?;
            return Ok(Deleted { folders: 1, note: remove().map_err(|_| error)?, ..Deleted::default() });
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
    Ok(Deleted { note: remove().map_err(Refused::of_many)?, ..deleted })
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
