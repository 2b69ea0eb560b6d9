//! Making and removing folders.

use std::collections::BTreeMap;

use rootbound_kit::{Code, Result};

use crate::fs::{DescriptorFlags, ErrorCode, Kind, OpenFlags, PathFlags, Place};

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
    with_folder(&place.link_target().unwrap_or(plain), || Ok(true))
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
    place.root.preopen.remove_directory_at(&place.path).map_err(|code| place.change_failure(code))?;
    sync_parent(place)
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
        let _ = folder.root.preopen.remove_directory_at(&folder.path);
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

/// Runs `change` with `folder` in place. Folders made for it are removed again if it fails.
pub fn with_folder<T>(folder: &Place<'_>, change: impl FnOnce() -> Result<T>) -> Result<T> {
    let preopen = &folder.root.preopen;
    let is_missing = |place: &Place<'_>| preopen.stat_at(PathFlags::SYMLINK_FOLLOW, &place.path).is_err();
    let missing: Vec<_> = folder.lineage().rev().take_while(is_missing).collect();
    let mut made = Vec::new();
    let prepared = missing.iter().rev().try_for_each(|place| {
        match preopen.create_directory_at(&place.path) {
            Ok(()) => made.push(place),
            Err(ErrorCode::Exist) => {
                return Err(place.error(Code::NOT_DIRECTORY, "is a link that leads nowhere."));
            }
            Err(code) => return Err(place.change_failure(code)),
        }
        sync_parent(place)
    });
    prepared.and_then(|()| change()).inspect_err(|_| {
        for place in made.iter().rev() {
            let _ = preopen.remove_directory_at(&place.path);
        }
    })
}

/// Puts a change of `place`'s entry on disk.
pub fn sync_parent(place: &Place<'_>) -> Result<()> {
    sync(&place.parent()).map_err(|code| {
        let cause = if code == ErrorCode::InsufficientSpace { "the disk is full" } else { code.name() };
        place.error(
            Code::IO,
            &format!("was changed, but the change may not be on disk: its sync failed ({cause})."),
        )
    })
}

pub fn sync(folder: &Place<'_>) -> std::result::Result<(), ErrorCode> {
    match folder.open(OpenFlags::DIRECTORY, DescriptorFlags::READ).and_then(|opened| opened.sync()) {
        // Some hosts and filesystems cannot sync a folder.
        Err(ErrorCode::Unsupported | ErrorCode::Invalid) => Ok(()),
        synced => synced,
    }
}

/// Removes whatever is at `place`, following no link.
pub fn remove_by_guest(place: &Place<'_>) -> std::result::Result<(), ErrorCode> {
    if !is_real_folder(place) {
        return place.root.preopen.unlink_file_at(&place.path);
    }
    let names: Vec<_> = place.names().collect();
    names.iter().try_for_each(|name| remove_by_guest(&place.join(name)))?;
    place.root.preopen.remove_directory_at(&place.path)
}

pub fn is_real_folder(place: &Place<'_>) -> bool {
    place.try_lstat().is_ok_and(|stat| stat.is_some_and(|stat| Kind::of(&stat) == Kind::Directory))
}
