//! Checks at the start: a root must not hold the means to widen the grant. They look at the
//! operator's paths, never at an agent's.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use super::bounds::Root;
use super::deny::{Deny, Shape};
use crate::SetupError;

const SYSTEM_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];
/// An ordinary tmpfs that happens to lie in `/dev`.
const SHARED_MEMORY: &str = "/dev/shm";
const SYSTEM_FILESYSTEMS: [&str; 8] =
    ["proc", "sysfs", "devtmpfs", "devpts", "cgroup", "cgroup2", "debugfs", "tracefs"];
const MAX_LINKS: usize = 40;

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

pub fn refuse_changeable(file: &Path, root: &Root, deny: &Deny) -> Result<(), SetupError> {
    match entries_in(root, file).find(|entry| !deny.covers(entry, Shape::File)) {
        None => Ok(()),
        Some(entry) => Err(SetupError::Unsafe(format!(
            "{} is in the writable root {}, where an agent could change it. Give a path that is not, or deny /{entry}",
            file.display(),
            root.given.display()
        ))),
    }
}

/// Compiled code runs outside the sandbox, so no guest may supply it. A reserved path is denied,
/// and no folder that holds a denied path can be renamed.
pub fn reserve(cache: &Path, root: &Root, deny: &mut Deny) -> Result<(), SetupError> {
    if entries(cache).last().is_some_and(|real| root.real.starts_with(real)) {
        let root = root.given.display();
        return Err(SetupError::Unsafe(format!("the writable root {root} is in the cache of compiled code")));
    }
    entries_in(root, cache).for_each(|entry| deny.reserve(&entry));
    Ok(())
}

/// A pattern with a path of this machine would match nothing, and look as if it did.
pub fn refuse_host_pattern(pattern: &str, root: &Root) -> Result<(), SetupError> {
    let Some(rest) =
        [&root.given, &root.real].iter().find_map(|root| Path::new(pattern).strip_prefix(root).ok())
    else {
        return Ok(());
    };
    // Unless the root really holds a folder of its own name, as `/app` may hold `app`.
    if Path::new(pattern)
        .iter()
        .nth(1)
        .is_some_and(|first| root.real.join(first).exists() || *first == *root.name)
    {
        return Ok(());
    }
    let meant = root.shown(&rest.to_string_lossy());
    Err(SetupError::Grant(format!(
        "the deny pattern {pattern:?} must be a path as the agent sees it, such as /{meant}"
    )))
}

/// Those of `path`'s [`entries`] that lie in `root`, as the agent sees them.
fn entries_in(root: &Root, path: &Path) -> impl Iterator<Item = String> {
    let shown = |entry: PathBuf| Some(root.shown(&entry.strip_prefix(&root.real).ok()?.to_string_lossy()));
    entries(path).into_iter().filter(|entry| *entry != root.real).filter_map(shown)
}

/// Each link on the way to `path` and each folder left by `..`, then where it really is. Changing any of them redirects it.
fn entries(path: &Path) -> Vec<PathBuf> {
    let mut rest = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let (mut reached, mut turns, mut followed) = (PathBuf::new(), Vec::new(), 0);
    loop {
        let mut components = rest.components();
        let Some(first) = components.next() else { break };
        let mut after = components.as_path().to_owned();
        if first == Component::ParentDir {
            // `..` from the working folder goes by the open folder, and not by its name.
            if !std::env::current_dir().is_ok_and(|working| working.starts_with(&reached)) {
                turns.push(reached.clone());
            }
            reached.pop();
        } else if first != Component::CurDir {
            reached.push(first);
        }
        if let Some(target) = reached.read_link().ok().filter(|_| followed < MAX_LINKS) {
            followed += 1;
            turns.push(reached.clone());
            reached.pop();
            after = target.join(after);
        }
        rest = after;
    }
    turns.push(reached);
    turns
}

/// Where Linux has mounted its own filesystems, which a chroot or container may have elsewhere too.
fn system_mounts() -> Vec<PathBuf> {
    let table = std::fs::read("/proc/self/mounts").unwrap_or_default();
    let mount_point = |line: &[u8]| {
        let mut fields = line.split(|byte| *byte == b' ').skip(1);
        let (path, filesystem) = (fields.next()?, fields.next()?);
        SYSTEM_FILESYSTEMS.iter().any(|system| system.as_bytes() == filesystem).then(|| unescape(path))
    };
    table.split(|byte| *byte == b'\n').filter_map(mount_point).collect()
}

/// The mount table writes spaces and the like as a backslash and three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|byte| *byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0_u8, |byte, digit| byte << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn mount_points_are_unescaped() {
        assert_eq!(super::unescape(br"/my\040jail/proc"), std::path::Path::new("/my jail/proc"));
    }
}
