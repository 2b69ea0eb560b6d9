//! Where one of the operator's paths lies in relation to another. An agent's paths never come here.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use crate::commit::names::fold;
use crate::sys::{self, paths};

const MAX_LINKS: usize = 40;

/// The way from the folder `outer` down to `path`, however the two are spelt. Neither goes through a link.
pub fn below<'p>(outer: &Path, path: &'p Path) -> Option<&'p Path> {
    if let Ok(rest) = path.strip_prefix(outer) {
        return Some(rest);
    }
    let id = |path: &Path| sys::stat_path(path).ok().filter(|_| !path.is_symlink()).map(|stat| stat.id);
    let outer_id = id(outer)?;
    let is_outer = |above: &&Path| id(above).is_some_and(|id| id == outer_id || is_respelling(above, outer));
    path.strip_prefix(path.ancestors().find(is_outer)?).ok()
}

/// Whether two paths that both exist name the same entries. FUSE gives each spelling an inode of its own, so
/// only the folders' listings can tell.
fn is_respelling(one: &Path, other: &Path) -> bool {
    let is_one_entry = |(one, other): (&Path, &Path)| {
        let names = [one, other].map(|path| path.file_name().unwrap_or_default());
        let folded = names.map(|name| fold(&name.to_string_lossy()).into_owned());
        names[0] == names[1] || (folded[0] == folded[1] && !lists_both(one.parent().unwrap_or(one), names))
    };
    one.iter().count() == other.iter().count() && one.ancestors().zip(other.ancestors()).all(is_one_entry)
}

fn lists_both(folder: &Path, names: [&OsStr; 2]) -> bool {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| names.contains(&&*entry.file_name())).count() == 2
}

/// Those of `path`'s [`entries`] that lie in the folder `root`, relative to it.
pub fn entries_in(root: &Path, path: &Path) -> impl Iterator<Item = String> {
    let inside =
        |entry: PathBuf| Some(paths::with_slashes(&below(root, &entry)?.to_string_lossy()).into_owned());
    entries(path).into_iter().filter_map(inside).filter(|entry| !entry.is_empty())
}

/// Each link on the way to `path`, each folder that it leaves by `..`, and last its real path. A
/// change to any of them redirects it.
pub fn entries(path: &Path) -> Vec<PathBuf> {
    let mut rest = paths::absolute(path).unwrap_or_else(|_| path.into());
    let mut reached = PathBuf::new();
    let mut turns = Vec::new();
    let mut followed = 0;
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
            reached = paths::with_long_name(reached);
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
