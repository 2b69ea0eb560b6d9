//! Moving and copying files and folders, within a root or between two.

use rootbound_kit::{Code, Error, Result};

use super::folders::{require_own_name, sync, sync_parent, with_folder};
use super::staged::{Failure, Purpose, Staged, replace_file};
use super::write::copy_contents;
use super::{destination, in_place};
use crate::find::{Flow, Reason, Scope, walk};
use crate::fs::{ErrorCode, File, Kind, PathFlags, Place, Roots};

/// A move keeps times, and must take everything along or nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Intent {
    Copy,
    Move,
}

/// What a copy of a folder took, parents first, and a remark on the copy.
#[derive(Default)]
struct Copied {
    entries: Vec<(String, Kind)>,
    note: Option<String>,
}

/// Returns a remark if the destination was rewritten in place.
pub fn move_file(
    roots: &Roots,
    source: &Place<'_>,
    destination: &Place<'_>,
    overwrite: bool,
) -> Result<Option<String>> {
    let kind = Kind::of(&source.lstat()?);
    require_own_name(source)?;
    if destination::is_respelling(source, destination) {
        return respell(source, destination).map(|()| None);
    }
    destination::check(source, kind, destination, overwrite)?;
    let copied = with_folder(&destination.parent(), || match source.rename_to(destination) {
        Ok(()) => sync_parent(destination).map(|()| None),
        // wasmtime without Rootbound's wall reports a rename across filesystems as `io`.
        Err(ErrorCode::CrossDevice | ErrorCode::Io) => match kind {
            Kind::File | Kind::Directory => copy(roots, source, kind, destination, Intent::Move).map(Some),
            Kind::Link | Kind::Other => {
                Err(cannot_be_copied(source, destination, "It is a link or special file."))
            }
        },
        Err(code) => Err(rename_failure(source, destination, code)),
    })?;
    // Only what was copied is removed, and only now that the copy is on disk.
    if let Some(copied) = &copied {
        remove_source(source, kind, copied).map_err(|mut error| {
            error.message =
                format!("{destination} is complete, but not all of {source} was removed: {}", error.message);
            error
        })?;
    }
    sync_parent(source)?;
    Ok(copied.and_then(|copied| copied.note))
}

/// Returns a remark on what was left out, or on how the copy was written.
pub fn copy_file(
    roots: &Roots,
    source: &Place<'_>,
    destination: &Place<'_>,
    overwrite: bool,
) -> Result<Option<String>> {
    let stat = source.stat()?;
    let kind = Kind::of(&stat);
    if kind != Kind::Directory {
        source.require_file(&stat)?;
    }
    let mut target = destination.link_target()?;
    target.wants_directory = destination.wants_directory;
    destination::check(&source.link_target()?, kind, &target, overwrite)?;
    Ok(with_folder(&target.parent(), || copy(roots, source, kind, &target, Intent::Copy))?.note)
}

fn rename_failure(source: &Place<'_>, destination: &Place<'_>, code: ErrorCode) -> Error {
    match code {
        ErrorCode::Invalid => source.error(Code::INVALID_ARGUMENT, "cannot be moved into itself."),
        ErrorCode::Access => source.error(Code::DENIED, &format!("may not be moved to {destination}.")),
        ErrorCode::ReadOnly => source.error(Code::READ_ONLY, &format!("was not moved to {destination}.")),
        ErrorCode::Busy => source.error(
            Code::IO,
            &format!(
                "or {destination} is a mount point, which cannot be renamed or replaced. Use copy_file."
            ),
        ),
        code if source.root.writable() => destination.change_failure(code),
        code => source.change_failure(code),
    }
}

/// This takes two steps, because some disks take a rename to the same entry as nothing to do.
fn respell(source: &Place<'_>, destination: &Place<'_>) -> Result<()> {
    let candidates =
        (0..100).map(|number| source.parent().join(&format!("renaming-{number}-{}", source.name())));
    let mut free = candidates.filter(|place| place.try_lstat().is_ok_and(|stat| stat.is_none()));
    let between = free.next().ok_or_else(|| destination.failure(ErrorCode::Exist))?;
    source.rename_to(&between).map_err(|code| rename_failure(source, destination, code))?;
    if let Err(code) = between.rename_to(destination) {
        let mut error = rename_failure(source, destination, code);
        if between.rename_to(source).is_err() {
            error.message += &format!(" It now has the name {between}.");
        }
        return Err(error);
    }
    sync_parent(destination)
}

fn remove_source(source: &Place<'_>, kind: Kind, copied: &Copied) -> Result<()> {
    let inner = copied.entries.iter().rev().map(|(relative, kind)| (source.join(relative), *kind));
    for (place, kind) in inner.chain([(source.clone(), kind)]) {
        let preopen = &place.root.preopen;
        let removed = match kind {
            Kind::Directory => preopen.remove_directory_at(&place.path),
            _ => preopen.unlink_file_at(&place.path),
        };
        removed.map_err(|code| place.change_failure(code))?;
    }
    Ok(())
}

fn cannot_be_copied(source: &Place<'_>, destination: &Place<'_>, obstacle: &str) -> Error {
    let disk = |place: &Place<'_>| {
        place.parent().identity(PathFlags::SYMLINK_FOLLOW).map(|identity| identity.device)
    };
    let cause = if disk(source) == disk(destination) {
        "this filesystem cannot rename it. That is so for a folder in a lower layer of overlayfs, such as a \
         container's image, and across a bind mount"
    } else {
        "the destination is on another disk"
    };
    let predicate = format!(
        "was not moved, because {cause}. It would have to be copied, and links and special files cannot be. \
         {obstacle} Use copy_file to copy the rest."
    );
    source.error(Code::NOT_REGULAR_FILE, &predicate)
}

fn copy(roots: &Roots, source: &Place<'_>, kind: Kind, target: &Place<'_>, intent: Intent) -> Result<Copied> {
    let inode = source.identity(PathFlags::SYMLINK_FOLLOW).map_or(0, |identity| identity.inode);
    let purpose = if intent == Intent::Move {
        Purpose::Move { source: inode }
    } else {
        Purpose::Copy { source: inode }
    };
    if kind == Kind::Directory {
        return copy_folder(roots, source, target, intent, purpose);
    }
    let from = source.open_file()?;
    match replace_file(target, purpose, |to| fill(&from, to, intent)) {
        Ok(()) => Ok(Copied::default()),
        Err(Failure::Irreplaceable(_)) if target.try_lstat().is_ok_and(|stat| stat.is_some()) => {
            let note = in_place::rewrite(target, &from, from.stat()?.size)?;
            Ok(Copied { entries: Vec::new(), note: Some(note) })
        }
        Err(failure) => Err(failure.into()),
    }
}

fn copy_folder(
    roots: &Roots,
    source: &Place<'_>,
    target: &Place<'_>,
    intent: Intent,
    purpose: Purpose,
) -> Result<Copied> {
    refuse_protected(target)?;
    // The host takes the modes from what has been opened.
    source.open_directory()?;
    let mut staged = Staged::folder(target, purpose)?;
    let mut entries = Vec::new();
    let outcome = walk(roots, Some(source), Scope::EVERYTHING, None, &mut |found, skipped| {
        match found.kind {
            Kind::File => {
                let from = found.open_file()?;
                let to = staged.add_file(found.relative)?;
                fill(&from, &to, intent)?;
                to.sync()?;
            }
            Kind::Directory => {
                // The walk would pass over a folder that cannot be read.
                source.join(found.relative).open_directory()?;
                staged.add_folder(found.relative)?;
            }
            Kind::Link => skipped.add(Reason::Link, found.path),
            Kind::Other => skipped.add(Reason::Special, found.path),
        }
        entries.push((found.relative.to_owned(), found.kind));
        Ok(Flow::Go)
    })?;
    let left_out = outcome.skipped.note();
    if let Some(left_out) = left_out.as_ref().filter(|_| intent == Intent::Move) {
        return Err(cannot_be_copied(source, target, left_out));
    }
    let folders = entries.iter().filter(|(_, kind)| *kind == Kind::Directory);
    for folder in folders.map(|(relative, _)| staged.temp.join(relative)).chain([staged.temp.clone()]) {
        sync(&folder).map_err(|code| target.failure(code))?;
    }
    staged.commit()?;
    Ok(Copied { entries, note: left_out })
}

/// The rename at the end of a long copy would tell the same.
fn refuse_protected(target: &Place<'_>) -> Result<()> {
    let is_there = target.try_lstat()?.is_some();
    target.require_unprotected(true).map_err(|error| match error.code {
        code if code == Code::DENIED && is_there => target.failure(ErrorCode::NotEmpty),
        _ => error,
    })
}

fn fill(from: &File, to: &File, intent: Intent) -> Result<()> {
    copy_contents(from, to)?;
    if intent == Intent::Move {
        to.take_time(&from.stat()?);
    }
    Ok(())
}
