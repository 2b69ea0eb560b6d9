//! A grant with its roots checked and opened. They stay open, so no later rename can redirect them.

use std::collections::HashSet;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustix::fs::{Mode, OFlags};

use super::deny::{Deny, Shape};
use super::exposure;
use super::staging::is_temp_name;
use super::tree::Id;
use crate::grant::Folder;
use crate::{Grant, Limits, SetupError};

#[derive(Default)]
pub struct Bounds {
    pub roots: Vec<Root>,
    pub limits: Limits,
    pub(super) deny: Deny,
    pub(super) quota: Option<u64>,
    /// Folders that have been cleared of leftover temporary files.
    pub(super) swept: Mutex<HashSet<Id>>,
}

pub struct Root {
    /// The preopen's name: `.`, or a mount's.
    pub name: String,
    /// Absolute, as it was configured.
    pub given: PathBuf,
    /// With links resolved.
    pub real: PathBuf,
    pub writable: bool,
    pub(super) folder: Arc<File>,
    pub(super) id: Id,
}

impl Bounds {
    /// `protected` files and the `caches` must be out of any guest's power to change.
    pub fn new(grant: &Grant, protected: &[&Path], caches: &[PathBuf]) -> Result<Self, SetupError> {
        if grant.folders.is_empty() {
            return Err(SetupError::Grant("nothing is granted: give a root or a mount".into()));
        }
        let mut deny = Deny::new(&grant.deny)?;
        let mut roots: Vec<Root> = Vec::new();
        for folder in &grant.folders {
            check_name(&folder.name, &deny)?;
            let root = Root::locate(folder, folder.writable && !grant.read_only)?;
            exposure::refuse_system_folders(&root.real)?;
            // The outer root would reach the inner one under other rules.
            let overlaps =
                |other: &&Root| other.real.starts_with(&root.real) || root.real.starts_with(&other.real);
            if let Some(other) = roots.iter().find(|other| overlaps(other) || other.id == root.id) {
                let (one, other) = (root.given.display(), other.given.display());
                return Err(SetupError::Unsafe(format!(
                    "the roots {one} and {other} are one inside the other"
                )));
            }
            grant.deny.iter().try_for_each(|pattern| exposure::refuse_host_pattern(pattern, &root))?;
            roots.push(root);
        }
        for root in roots.iter().filter(|root| root.writable) {
            protected.iter().try_for_each(|file| exposure::refuse_changeable(file, root, &deny))?;
            caches.iter().try_for_each(|cache| exposure::reserve(cache, root, &mut deny))?;
            // A link on the way to any root could otherwise send the next start elsewhere.
            roots.iter().try_for_each(|other| exposure::refuse_changeable(&other.given, root, &deny))?;
        }
        Ok(Self { roots, limits: grant.limits_in_force(), deny, quota: grant.quota, swept: Mutex::default() })
    }
}

impl Root {
    fn locate(folder: &Folder, writable: bool) -> Result<Self, SetupError> {
        let failed = |source| SetupError::Io { action: "open the root", path: folder.path.clone(), source };
        let given = std::path::absolute(&folder.path).map_err(failed)?;
        if writable && !given.exists() {
            exposure::refuse_system_folders(&given)?;
            match std::fs::create_dir(&given) {
                Ok(()) => tracing::info!(root = %given.display(), "created the missing root"),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(source) => return Err(SetupError::Io { action: "create the root", path: given, source }),
            }
        }
        let real = given.canonicalize().map_err(failed)?;
        let opened =
            rustix::fs::open(&real, OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty());
        let opened = opened.map_err(|errno| failed(errno.into()))?;
        let id = Id::of(&rustix::fs::fstat(&opened).map_err(|errno| failed(errno.into()))?);
        Ok(Self { name: folder.name.clone(), given, real, writable, folder: Arc::new(opened.into()), id })
    }

    /// A path in this root as the agent sees it.
    pub(super) fn shown(&self, path: &str) -> String {
        match (self.name.as_str(), path.trim_end_matches('/')) {
            (name, "") => name.into(),
            (".", path) => path.into(),
            (name, path) => format!("{name}/{path}"),
        }
    }
}

fn check_name(name: &str, deny: &Deny) -> Result<(), SetupError> {
    let is_odd = |character: char| character == '/' || character.is_control();
    if name.is_empty() || name == ".." || name.contains(is_odd) || is_temp_name(name.as_bytes()) {
        return Err(SetupError::Grant(format!("{name:?} cannot name a mount: use one plain folder name")));
    }
    if name != "." && deny.matches(name, Shape::Folder) {
        return Err(SetupError::Grant(format!(
            "a deny pattern hides the whole mount {name}: drop one of them"
        )));
    }
    Ok(())
}
