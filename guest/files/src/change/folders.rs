//! Making and removing folders.

use std::collections::BTreeMap;

use rootbound_kit::{Code, Result};

use super::transaction::{Expected, Removal, Transaction};
use crate::fs::{ErrorCode, Kind, Place};

/// False if the folder was already there.
pub fn make_dir(place: &Place<'_>) -> Result<bool> {
    let mut plain = place.clone();
    plain.wants_directory = false;
    match plain.try_stat() {
        Ok(Some(stat)) if Kind::of(&stat) == Kind::Directory && place.root.writable() => return Ok(false),
        Ok(Some(_)) if !place.root.writable() => return Err(place.change_failure(ErrorCode::NotPermitted)),
        Ok(Some(_)) => return Err(place.error(Code::ALREADY_EXISTS, "exists and is not a folder.")),
        // A host may deny a name as a file and still allow it as a folder.
        Err(error) if error.code != Code::DENIED => return Err(error),
        Ok(None) | Err(_) => {}
    }
    Transaction::new().make_folder(&place.link_target().unwrap_or(plain)).commit().map(|_| true)
}

pub fn remove_dir(place: &Place<'_>) -> Result<()> {
    if Kind::of(&place.lstat()?) != Kind::Directory {
        return Err(place.error(Code::NOT_DIRECTORY, "is not a folder. Use delete_file."));
    }
    require_own_name(place)?;
    if let Some(name) = place.names().next().filter(|_| place.root.writable()) {
        let predicate =
            format!("is not empty: it holds {}. Use delete_tree to delete that too.", place.join(&name));
        return Err(place.error(Code::NOT_EMPTY, &predicate));
    }
    remove_empty(place)
}

fn remove_empty(folder: &Place<'_>) -> Result<()> {
    Transaction::new().remove(folder, Expected::Anything, Removal::EmptyFolder).commit().map(drop)
}

/// Removes the folders above `vacated` that are now empty, as far as that is allowed.
pub fn remove_emptied_folders(vacated: &[Place<'_>]) {
    let above: BTreeMap<_, _> = vacated
        .iter()
        .flat_map(|place| place.parent().lineage().collect::<Vec<_>>())
        .map(|folder| (folder.shown(), folder))
        .collect();
    // A folder sorts before what it holds.
    for folder in above.values().rev().filter(|folder| folder.names().next().is_none()) {
        // One that stays holds something hidden, or is protected.
        let _ = remove_empty(folder);
    }
}

/// Refuses the root, and paths that end in `..`: neither is an entry that could be removed or moved.
pub fn require_own_name(place: &Place<'_>) -> Result<()> {
    match place.name() {
        "." | ".." => {
            Err(place.error(Code::INVALID_ARGUMENT, "is a root or ends in `..`. Name an entry in a folder."))
        }
        _ => Ok(()),
    }
}
