//! Moving and copying files and folders, within a root or between two.

use rootbound_kit::{Code, Error, Result, remarks};

use super::destination;
use super::folders::require_own_name;
use super::transaction::{Expected, Transaction};
use crate::find::{Flow, Reason, Scope, walk};
use crate::fs::{ErrorCode, Kind, PathFlags, Place, Roots};

/// Returns the host's note.
pub fn move_file<'a>(
    roots: &Roots,
    source: &Place<'a>,
    destination: &Place<'a>,
    overwrite: bool,
) -> Result<Option<String>> {
    let kind = Kind::of(&source.lstat()?);
    require_own_name(source)?;
    if destination::is_respelling(source, destination) {
        return Transaction::new().rename(source, destination, Expected::Anything).commit();
    }
    destination::check(source, kind, destination, overwrite)?;
    match Transaction::new().rename(source, destination, expected(overwrite)).finish(false) {
        // wasmtime without Rootbound's wall reports a rename across filesystems as `io`.
        Err(refused) if matches!(refused.code, ErrorCode::CrossDevice | ErrorCode::Io) => {}
        renamed => return Ok(renamed?),
    }
    let obstacle = match kind {
        Kind::File => None,
        Kind::Directory => left_out(roots, source)?,
        Kind::Link | Kind::Other => Some("It is a link or special file.".into()),
    };
    match obstacle {
        Some(obstacle) => Err(cannot_be_copied(source, destination, &obstacle)),
        None => Transaction::new().copy(source, destination, expected(overwrite), true).commit(),
    }
}

/// Returns a remark on what was left out, or on how the copy was written.
pub fn copy_file<'a>(
    roots: &Roots,
    source: &Place<'a>,
    destination: &Place<'a>,
    overwrite: bool,
) -> Result<Option<String>> {
    let stat = source.stat()?;
    let kind = Kind::of(&stat);
    if kind != Kind::Directory {
        source.require_file(&stat)?;
    }
    let mut target = destination.link_target()?;
    target.wants_directory = destination.wants_directory;
    let end = source.link_target()?;
    destination::check(&end, kind, &target, overwrite)?;
    let left_out =
        if kind == Kind::Directory { left_out(roots, source)? } else { source.open_file().map(|_| None)? };
    Ok(remarks([left_out, Transaction::new().copy(&end, &target, expected(overwrite), false).commit()?]))
}

fn expected(overwrite: bool) -> Expected {
    if overwrite { Expected::Anything } else { Expected::Absent }
}

/// A remark on what a copy of `folder` cannot take. This fails at anything that cannot be read.
fn left_out(roots: &Roots, folder: &Place<'_>) -> Result<Option<String>> {
    let outcome = walk(roots, Some(folder), Scope::EVERYTHING, None, &mut |found, skipped| {
        match found.kind {
            Kind::File => drop(found.open_file()?),
            // The walk would pass over a folder that cannot be read.
            Kind::Directory => drop(folder.join(found.relative).open_directory()?),
            Kind::Link => skipped.add(Reason::Link, found.path),
            Kind::Other => skipped.add(Reason::Special, found.path),
        }
        Ok(Flow::Go)
    })?;
    Ok(outcome.skipped.note())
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
