//! One granted folder.

use std::io::{ErrorKind, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::guards::Latest;
use super::host_paths::below;
use crate::commit::RootFolder;
use crate::error::SetupError;
use crate::grant::Folder;
use crate::sys::{self, paths};

pub struct Root {
    /// The preopen's name: `.`, or a mount's.
    pub name: String,
    /// The path as it was configured, made absolute.
    pub given: PathBuf,
    /// The path with links resolved.
    pub real: PathBuf,
    pub writable: bool,
    pub folder: Arc<RootFolder>,
    pub(super) guards: Latest,
}

impl Root {
    pub(super) fn open(granted: &Folder, writable: bool) -> Result<Self, SetupError> {
        let open = || {
            let given = paths::absolute(&granted.path)?;
            let real = paths::real(&given)?;
            let folder = RootFolder::open(&real, writable)?.into();
            Ok(Self { name: granted.name.clone(), given, real, writable, folder, guards: Latest::default() })
        };
        open().map_err(|source| SetupError::Io {
            action: "open the root",
            path: granted.path.clone(),
            source,
        })
    }

    /// Finds out whether other machines can take turns here. Returns a warning if they cannot.
    pub(super) fn settle_sharing(&self, is_trial: bool) -> Option<String> {
        let why = self.folder.settle_sharing(is_trial)?;
        Some(format!(
            "{} has no lock that other machines share, because {why}. Write to it from one machine only, or \
             edits can be lost",
            self.given.display()
        ))
    }

    /// Whether the configured path still leads to the folder that was opened.
    pub fn is_in_place(&self) -> bool {
        // The working folder, through which a path may go up, need not be there any more.
        let goes_up = self.given.components().any(|name| name == Component::ParentDir);
        let path = if goes_up { &self.real } else { &self.given };
        match (sys::stat_path(path), sys::stat(&self.folder.file)) {
            (Ok(there), Ok(opened)) => there.id == opened.id,
            _ => false,
        }
    }

    /// git's `core.ignorecase`, if the root is a repository. The guest cannot read it, since git's config is a secret.
    pub fn git_ignores_case(&self) -> Option<bool> {
        let config = sys::open_file(&sys::open_folder(&self.folder.file, ".git").ok()?, "config").ok()?;
        let config = std::io::read_to_string(config.take(1 << 20)).ok()?;
        Some(
            config
                .to_ascii_lowercase()
                .replace([' ', '\t'], "")
                .lines()
                .any(|line| line == "ignorecase=true"),
        )
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        below(&self.real, &other.real).is_some() || below(&other.real, &self.real).is_some()
    }

    /// A path in this root as the agent sees it.
    pub fn shown(&self, path: &str) -> String {
        shown(&self.name, path)
    }

    pub(super) fn spelling_inside(&self, path: &Path) -> Option<String> {
        let rest = paths::below(&self.real, path).or_else(|| paths::below(&self.given, path))?;
        Some(self.shown(&paths::with_slashes(rest.to_str()?)))
    }
}

/// A path in the root `name` as the agent sees it.
pub fn shown(name: &str, path: &str) -> String {
    match (name, path.trim_end_matches('/')) {
        (name, "") => name.into(),
        (".", path) => path.into(),
        (name, path) => format!("{name}/{path}"),
    }
}

/// The roots that a start has made. They are removed again unless they are kept.
#[derive(Default)]
pub struct Made(Vec<PathBuf>);

impl Made {
    pub fn make(&mut self, path: &Path, with_parents: bool) -> Result<(), SetupError> {
        let is_missing = |parent: &&Path| !parent.as_os_str().is_empty() && !parent.exists();
        if let Some(parent) = path.parent().filter(|parent| with_parents && is_missing(parent)) {
            self.make(parent, true)?;
        }
        match sys::start::make_root(path) {
            Ok(()) => self.0.push(path.into()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(source) => {
                return Err(SetupError::Io { action: "create the root", path: path.into(), source });
            }
        }
        Ok(())
    }

    pub fn keep(mut self) {
        for root in self.0.drain(..) {
            tracing::info!(root = %root.display(), "created the missing root");
        }
    }
}

impl Drop for Made {
    fn drop(&mut self) {
        for root in self.0.iter().rev() {
            sys::start::remove_empty_root(root);
        }
    }
}

/// The absolute path, with links resolved in as much of it as exists.
pub fn real_as_far_as_it_exists(path: &Path) -> PathBuf {
    let path = paths::absolute(path).unwrap_or_else(|_| path.into());
    let resolve = |start: &Path| {
        let rest = path.strip_prefix(start).ok()?;
        Some(paths::real(start).ok()?.components().chain(rest.components()).collect())
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.clone())
}

/// The path with each `name/..` dropped.
pub fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for name in path.components() {
        if name == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(name);
        }
    }
    plain
}
