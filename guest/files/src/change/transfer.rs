//! Moving and copying files and folders, within a root or between two.

use rootbound_kit::{Code, Result};

use super::folders::{require_own_name, sync, sync_parent, with_folder};
use super::staged::{Purpose, Staged};
use super::write::copy_contents;
use crate::find::{Flow, Reason, Scope, walk};
use crate::fs::{ErrorCode, File, Kind, PathFlags, Place, Roots};

/// A move keeps times, and must take everything along or nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Intent {
    Copy,
    Move,
}

/// What a copy of a folder took, parents first, and a remark on what it did not.
#[derive(Default)]
struct Copied {
    entries: Vec<(String, Kind)>,
    left_out: Option<String>,
}

pub fn move_file(roots: &Roots, source: &Place<'_>, destination: &Place<'_>, overwrite: bool) -> Result<()> {
    let kind = Kind::of(&source.stat(false)?);
    require_own_name(source)?;
    check_destination(source, kind, destination, overwrite)?;
    let needs_copy = with_folder(&destination.parent(), || {
        match source.root.preopen.rename_at(&source.path, &destination.root.preopen, &destination.path) {
            Ok(()) => sync_parent(destination).map(|()| None),
            // wasmtime reports a rename across filesystems as `io`.
            Err(ErrorCode::CrossDevice | ErrorCode::Io) if matches!(kind, Kind::File | Kind::Directory) => {
                copy(roots, source, kind, destination, Intent::Move).map(Some)
            }
            Err(ErrorCode::CrossDevice | ErrorCode::Io) => {
                Err(source
                    .error(Code::NOT_REGULAR_FILE, "is a link or special file, which cannot change disks."))
            }
            Err(ErrorCode::Invalid) => {
                Err(source.error(Code::INVALID_ARGUMENT, "cannot be moved into itself."))
            }
            Err(ErrorCode::Access) => {
                Err(source.error(Code::DENIED, &format!("may not be moved to {destination}.")))
            }
            Err(code) if source.root.writable() => Err(destination.change_failure(code)),
            Err(code) => Err(source.change_failure(code)),
        }
    })?;
    // Only what was copied is removed, and only now that the copy is on disk.
    let Some(copied) = needs_copy else { return sync_parent(source) };
    let inner = copied.entries.iter().rev().map(|(relative, kind)| (source.join(relative), *kind));
    for (place, kind) in inner.chain([(source.clone(), kind)]) {
        let preopen = &place.root.preopen;
        let removed = match kind {
            Kind::Directory => preopen.remove_directory_at(&place.path),
            _ => preopen.unlink_file_at(&place.path),
        };
        removed.map_err(|code| {
            let mut error = place.change_failure(code);
            error.message =
                format!("{destination} is complete, but not all of {source} was removed: {}", error.message);
            error
        })?;
    }
    sync_parent(source)
}

/// Returns a remark on what was left out.
pub fn copy_file(
    roots: &Roots,
    source: &Place<'_>,
    destination: &Place<'_>,
    overwrite: bool,
) -> Result<Option<String>> {
    let stat = source.stat(true)?;
    let kind = Kind::of(&stat);
    if kind != Kind::Directory {
        source.require_file(&stat)?;
    }
    let mut target = destination.link_target()?;
    target.wants_directory = destination.wants_directory;
    check_destination(&source.link_target()?, kind, &target, overwrite)?;
    Ok(with_folder(&target.parent(), || copy(roots, source, kind, &target, Intent::Copy))?.left_out)
}

fn check_destination(source: &Place<'_>, kind: Kind, destination: &Place<'_>, overwrite: bool) -> Result<()> {
    let existing = destination.look(false)?.map(|stat| Kind::of(&stat));
    let is_folder = kind == Kind::Directory;
    let identity = |place: &Place<'_>, flags| {
        place.root.preopen.metadata_hash_at(flags, &place.path).ok().map(|hash| (hash.lower, hash.upper))
    };
    let own = identity(source, PathFlags::empty());
    let is_source = |place: &Place<'_>, flags| own.is_some() && identity(place, flags) == own;
    let holds_destination =
        || destination.lineage().any(|place| is_source(&place.parent(), PathFlags::SYMLINK_FOLLOW));
    let refuse = |code, predicate| Err(destination.error(code, predicate));
    match existing {
        Some(Kind::Directory) if !is_folder => {
            let code = if overwrite { Code::IS_DIRECTORY } else { Code::ALREADY_EXISTS };
            refuse(code, "is a folder. Give the destination with its file name.")
        }
        Some(_) if !overwrite => {
            refuse(Code::ALREADY_EXISTS, "already exists. Choose another name, or set `overwrite`.")
        }
        Some(_) if is_source(destination, PathFlags::empty()) => {
            refuse(Code::INVALID_ARGUMENT, "is the source itself.")
        }
        // Moving a link onto its own target would destroy the only copy.
        Some(_)
            if identity(source, PathFlags::SYMLINK_FOLLOW) == identity(destination, PathFlags::empty())
                && own.is_some() =>
        {
            refuse(Code::INVALID_ARGUMENT, "is what the source links to.")
        }
        Some(existing) if is_folder && existing != Kind::Directory => {
            refuse(Code::NOT_DIRECTORY, "is not a folder, so a folder cannot replace it.")
        }
        None if destination.wants_directory && !is_folder => refuse(
            Code::IS_DIRECTORY,
            "was given with a final slash. Give the destination with its file name.",
        ),
        _ if is_folder && holds_destination() => refuse(Code::INVALID_ARGUMENT, "lies inside the source."),
        _ => require_own_name(destination),
    }
}

fn copy(roots: &Roots, source: &Place<'_>, kind: Kind, target: &Place<'_>, intent: Intent) -> Result<Copied> {
    // Each source is opened just before its copy is made: see `staged`.
    if kind == Kind::File {
        let from = source.open_file()?;
        let (staged, to) = Staged::file(target, Purpose::Copy)?;
        fill(&from, &to, intent)?;
        return staged.commit().map(|()| Copied::default());
    }
    source.open_directory()?;
    let mut staged = Staged::folder(target)?;
    let mut entries = Vec::new();
    let outcome = walk(roots, Some(source), Scope::EVERYTHING, None, &mut |found, skipped| {
        match found.kind {
            Kind::File => {
                fill(&source.join(found.relative).open_file()?, &staged.add_file(found.relative)?, intent)?
            }
            Kind::Directory => source
                .join(found.relative)
                .open_directory()
                .and_then(|_| staged.add_folder(found.relative))?,
            Kind::Link => skipped.add(Reason::Link, found.path),
            Kind::Other => skipped.add(Reason::Special, found.path),
        }
        entries.push((found.relative.to_owned(), found.kind));
        Ok(Flow::Go)
    })?;
    let left_out = outcome.skipped.note();
    if let Some(left_out) = left_out.as_ref().filter(|_| intent == Intent::Move) {
        let predicate = format!("was not moved, because not all of it can go to another disk. {left_out}");
        return Err(source.error(Code::NOT_REGULAR_FILE, &predicate));
    }
    let folders = entries.iter().filter(|(_, kind)| *kind == Kind::Directory);
    folders
        .map(|(relative, _)| staged.temp.join(relative))
        .chain([staged.temp.clone()])
        .try_for_each(|folder| sync(&folder))?;
    staged.commit()?;
    Ok(Copied { entries, left_out })
}

fn fill(from: &File, to: &File, intent: Intent) -> Result<()> {
    copy_contents(from, to)?;
    if intent == Intent::Move {
        to.take_time(&from.stat()?);
    }
    to.sync()
}
