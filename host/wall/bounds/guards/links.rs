//! The links that give a guarded path to a file which has another, as when `.env` leads to `cfg/prod`.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use super::lists::INSTALLED;
use super::{builtin, plain, secret_on_the_way};
use crate::sys::paths::with_slashes;
use crate::wall::bounds::host_paths;
use crate::wall::bounds::patterns::Shape;

/// A root can be a whole home, so the search ends at either of these. It goes breadth first.
const MAX_FOLDERS: usize = 500;
const MAX_ENTRIES: usize = 20_000;

/// All but `real` are [`plain`], and relative to the root.
#[derive(Clone, PartialEq, Eq)]
pub struct Link {
    real: PathBuf,
    path: String,
    pub target: String,
    /// If the target is a secret only by this link, that and each other link on the way. They must stay as they are.
    pub fixed: Vec<String>,
}

impl Link {
    /// The path by which `path` is reached through this link, if it is.
    pub fn alias(&self, path: &str) -> Option<String> {
        let rest = path.strip_prefix(&self.target).filter(|rest| rest.is_empty() || rest.starts_with('/'))?;
        Some(format!("{}{rest}", self.path))
    }

    fn read(root: &Path, link: &Path) -> Option<Self> {
        let inside =
            |path: &Path| Some(plain(&with_slashes(host_paths::below(root, path)?.to_str()?)).into_owned());
        let path = inside(link)?;
        let name = path.rsplit('/').next().unwrap_or(&path);
        let is_secret = |path| secret_on_the_way(path, Shape::Either).is_some();
        if !is_secret(&path) && !builtin::is_above_match(name) && builtin::runs_unasked(&path).is_none() {
            return None;
        }
        let mut way = host_paths::entries(link);
        let real = way.pop().filter(|real| !link.starts_with(real))?;
        let target = inside(&real)?;
        let shape = if real.is_dir() { Shape::Folder } else { Shape::File };
        let is_secret = |path| secret_on_the_way(path, shape).is_some();
        let adds_secret = (is_secret(&path) || builtin::is_above_secret(name)) && !is_secret(&target);
        let fixed =
            way.iter().filter(|turn| adds_secret && turn.is_symlink()).filter_map(|turn| inside(turn));
        let may_run = builtin::is_above_match(name) || builtin::runs_unasked(&path).is_some();
        let fixed = fixed.collect();
        (adds_secret || may_run).then_some(Self { real: link.into(), path, target, fixed })
    }
}

/// Goes by paths, which is safe: whatever it finds can only guard more. The `known` links are looked at in any case, so
/// that new folders cannot push one out of the search.
pub fn find(root: &Path, known: &[Link]) -> Vec<Link> {
    let (mut folders, mut links, mut entries_left) =
        (VecDeque::from([root.to_owned()]), BTreeSet::new(), MAX_ENTRIES);
    for _ in 0..MAX_FOLDERS {
        let Some(folder) = folders.pop_front().filter(|_| entries_left > 0) else { break };
        let is_git = folder.ends_with(".git");
        for entry in folder.read_dir().into_iter().flatten().flatten().take(entries_left) {
            entries_left -= 1;
            let is_worthwhile = || {
                let name = entry.file_name();
                if is_git { name == "hooks" } else { !INSTALLED.iter().any(|installed| name == *installed) }
            };
            match entry.file_type() {
                Ok(kind) if kind.is_symlink() => _ = links.insert(entry.path()),
                Ok(kind) if kind.is_dir() && is_worthwhile() => folders.push_back(entry.path()),
                _ => {}
            }
        }
    }
    links.extend(known.iter().map(|link| link.real.clone()).filter(|link| link.is_symlink()));
    links.iter().filter_map(|link| Link::read(root, link)).collect()
}
