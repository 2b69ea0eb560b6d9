//! Whether a move or copy may go where it is told to, and if not, what would work.

use rootbound_kit::{Code, Error, Result};

use super::folders::require_own_name;
use crate::fs::{Kind, PathFlags, Place, printable, skeleton};

pub fn check(source: &Place<'_>, kind: Kind, destination: &Place<'_>, overwrite: bool) -> Result<()> {
    let is_folder = kind == Kind::Directory;
    let refuse = |code, predicate: &str| Err(destination.error(code, predicate));
    let existing = match destination.try_lstat() {
        // With a final slash, a link to a folder stands for that folder.
        Err(_) if destination.is_folder() => {
            return Err(into_folder(source, destination, Code::ALREADY_EXISTS));
        }
        looked => looked?.map(|stat| Kind::of(&stat)),
    };
    let own = source.identity(PathFlags::empty());
    let there = destination.identity(PathFlags::empty());
    let holds_destination = || {
        own.is_some()
            && destination.lineage().any(|place| place.parent().identity(PathFlags::SYMLINK_FOLLOW) == own)
    };
    // Without `overwrite`, whatever is there gives the one code, and the message says what would work.
    let or_exists = |code| if overwrite { code } else { Code::ALREADY_EXISTS };
    match existing {
        Some(Kind::Directory) if !is_folder => {
            Err(into_folder(source, destination, or_exists(Code::IS_DIRECTORY)))
        }
        Some(_) if own.is_some() && there == own => {
            refuse(or_exists(Code::INVALID_ARGUMENT), "is the source itself.")
        }
        // Moving a link onto its own target would destroy the only copy.
        Some(_) if there.is_some() && there == source.identity(PathFlags::SYMLINK_FOLLOW) => {
            refuse(or_exists(Code::INVALID_ARGUMENT), "is what the source links to.")
        }
        Some(existing) if is_folder && existing != Kind::Directory => refuse(
            or_exists(Code::NOT_DIRECTORY),
            "is not a folder, so a folder cannot replace it. Choose another name.",
        ),
        None if destination.wants_directory && !is_folder => {
            let advice =
                format!("Give the destination with its file name: {}.", destination.join(source.name()));
            refuse(Code::IS_DIRECTORY, &format!("was given with a final slash. {advice}"))
        }
        Some(Kind::Directory) if !overwrite => Err(into_folder(source, destination, Code::ALREADY_EXISTS)),
        Some(_) if !overwrite && has_ending(source) && !has_ending(destination) => refuse(
            Code::ALREADY_EXISTS,
            &format!(
                "already exists, and is a file, not a folder. To put {source} in a folder, choose another name for the \
                 folder, and end the destination with /{}.",
                printable(source.name())
            ),
        ),
        Some(_) if !overwrite => refuse(
            Code::ALREADY_EXISTS,
            "already exists. Choose another name, or set `overwrite` if what it holds may be lost.",
        ),
        _ if is_folder && holds_destination() => refuse(Code::INVALID_ARGUMENT, "lies inside the source."),
        Some(Kind::Directory) if destination.names().next().is_some() => {
            require_own_name(destination)?;
            Err(into_folder(source, destination, Code::NOT_EMPTY))
        }
        _ => require_own_name(destination),
    }
}

/// Whether the two are one entry, on a disk that takes their different spellings to be the same.
pub fn is_respelling(source: &Place<'_>, destination: &Place<'_>) -> bool {
    let folder = source.parent();
    let spellings = [source.name(), destination.name()];
    folder.shown() == destination.parent().shown()
        && spellings[0] != spellings[1]
        && skeleton(spellings[0]) == skeleton(spellings[1])
        && destination.try_lstat().is_ok_and(|stat| stat.is_some())
        // Inodes cannot tell: on some of these disks, each spelling has its own.
        && folder.names().filter(|name| spellings.contains(&name.as_str())).count() == 1
}

/// A destination without one, for a source that has one, was likely meant as a folder.
fn has_ending(place: &Place<'_>) -> bool {
    place.name().trim_start_matches('.').contains('.')
}

fn into_folder(source: &Place<'_>, folder: &Place<'_>, code: Code) -> Error {
    let inside = folder.join(source.name());
    folder.error(
        code,
        &format!(
            "is a folder that is there already. To put {source} in it, give {inside} as the destination."
        ),
    )
}
