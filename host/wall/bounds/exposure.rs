//! Checks at the start: a root must not hold the means to widen the grant. They look at the
//! operator's paths, never at an agent's.

use std::path::{Path, PathBuf};

use super::host_paths;
use super::patterns::{Patterns, Shape};
use super::root::Root;
use crate::commit::names;
use crate::error::SetupError;
use crate::sys::start::system_mounts;

const SYSTEM_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];
/// An ordinary tmpfs that happens to lie in `/dev`.
const SHARED_MEMORY: &str = "/dev/shm";

pub fn refuse_system_folders(root: &Path) -> Result<(), SetupError> {
    let is_exposed = |system: &PathBuf| {
        system.starts_with(root) || (root.starts_with(system) && !root.starts_with(SHARED_MEMORY))
    };
    let Some(system) = SYSTEM_FOLDERS.map(PathBuf::from).into_iter().chain(system_mounts()).find(is_exposed)
    else {
        return Ok(());
    };
    Err(SetupError::Unsafe(format!(
        "the root {} exposes {}, through which a guest could read or control this machine",
        root.display(),
        system.display()
    )))
}

pub fn refuse_history(root: &Path) -> Result<(), SetupError> {
    if root.iter().any(|name| names::is_history(&name.to_string_lossy())) {
        return Err(SetupError::Unsafe(format!("the root {} is in a history", root.display())));
    }
    Ok(())
}

pub fn refuse_changeable(file: &Path, root: &Root, patterns: [&Patterns; 2]) -> Result<(), SetupError> {
    let is_covered = |entry: &str| patterns.iter().any(|patterns| patterns.covers(entry, Shape::File));
    match entries_in(root, file).find(|entry| !is_covered(entry)) {
        None => Ok(()),
        Some(entry) => Err(SetupError::Unsafe(format!(
            "{} is in the writable root {}, where an agent could change it. Give a path that is not, or deny /{entry}",
            file.display(),
            root.given.display()
        ))),
    }
}

/// Compiled code runs outside the sandbox, so no guest may supply it.
pub fn reserve_cache(cache: &Path, root: &Root, deny: &mut Patterns) -> Result<(), SetupError> {
    if host_paths::entries(cache).last().is_some_and(|real| host_paths::below(real, &root.real).is_some()) {
        let root = root.given.display();
        return Err(SetupError::Unsafe(format!("the writable root {root} is in the cache of compiled code")));
    }
    reserve(cache, root, deny);
    Ok(())
}

/// A reserved path is denied, and no folder that holds a denied path can be renamed.
pub fn reserve(folder: &Path, root: &Root, deny: &mut Patterns) {
    for entry in entries_in(root, folder) {
        deny.reserve(&entry);
    }
}

/// The entries on the way to `path` that lie in `root`, as the agent sees them.
fn entries_in(root: &Root, path: &Path) -> impl Iterator<Item = String> {
    host_paths::entries_in(&root.real, path).map(|entry| root.shown(&entry))
}
