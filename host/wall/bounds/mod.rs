//! A grant with its roots checked and opened. They stay open, so no later rename can redirect them.

mod exposure;
mod guards;
mod host_paths;
mod patterns;
mod readings;
mod root;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::guards::Guards;
#[cfg(feature = "cli")]
pub use self::guards::lists;
pub use self::patterns::{Patterns, Shape};
#[cfg(feature = "cli")]
pub use self::readings::list_items;
pub use self::root::Root;
use self::root::{Made, lexical};
pub use self::root::{real_as_far_as_it_exists, shown};
use crate::commit::{RootFolder, WriteLock, names};
use crate::error::{Error, SetupError};
use crate::grant::{Grant, Limits};
use crate::stop::Stop;

#[derive(Default)]
pub struct Bounds {
    pub roots: Vec<Root>,
    pub limits: Limits,
    /// What is likely not as the operator meant it.
    pub warnings: Vec<String>,
    pub(super) deny: Patterns,
    pub(super) deny_write: Patterns,
    pub(super) ask: Patterns,
    allow: Arc<Patterns>,
    /// Whether `allow` lifts every guard, so that none needs to be asked.
    pub(super) allows_all: bool,
    pub(super) quota: Option<u64>,
}

impl Bounds {
    /// The `protected` files and the `caches` must be out of any guest's power to change. `then` is
    /// the last step of the start. If any step fails, no root that this made is left behind.
    pub fn new(
        grant: &Grant,
        protected: &[&Path],
        caches: &[PathBuf],
        then: impl FnOnce() -> Result<(), SetupError>,
    ) -> Result<Self, SetupError> {
        let mut made = Made::default();
        let roots = open_roots(grant, &mut made)?;
        let mut warnings = Vec::new();
        let mut deny = Patterns::new("deny", &grant.deny, &roots, &mut warnings)?;
        let deny_write = Patterns::new("deny-write", &grant.deny_write, &roots, &mut warnings)?;
        let ask = Patterns::new("ask", &grant.ask, &roots, &mut warnings)?;
        let allow = Arc::new(Patterns::new("allow", &grant.allow, &roots, &mut warnings)?);
        for root in &roots {
            check_name(&root.name, &deny)?;
        }
        for root in roots.iter().filter(|root| root.writable) {
            for cache in caches {
                exposure::reserve_cache(cache, root, &mut deny)?;
            }
            if let Some(history) = &grant.history {
                exposure::reserve(&history.folder, root, &mut deny);
            }
            // A link on the way to any root could otherwise send the next start elsewhere.
            let paths = protected.iter().copied().chain(roots.iter().map(|other| other.given.as_path()));
            for path in paths {
                exposure::refuse_changeable(path, root, [&deny, &deny_write])?;
            }
        }
        then()?;
        made.keep();
        warnings.extend(roots.iter().filter_map(|root| root.settle_sharing(grant.is_trial)));
        let (limits, allows_all) = (grant.limits_in_force(), grant.allow == ["*"]);
        Ok(Self { roots, limits, warnings, deny, deny_write, ask, allow, allows_all, quota: grant.quota })
    }

    pub fn folders(&self) -> Vec<Arc<RootFolder>> {
        self.roots.iter().map(|root| root.folder.clone()).collect()
    }

    /// Waits for the write lock on each writable root.
    pub fn lock(&self, stop: &Stop) -> Result<WriteLock, Error> {
        WriteLock::acquire(&self.folders(), self.quota.is_some(), stop)
    }

    /// The guards of a root, as its ignore files are now.
    pub(super) fn guards(&self, root: usize) -> Arc<Guards> {
        self.roots[root].guards.get(&self.roots[root], &self.allow)
    }

    /// The guards that the folder `real` would have as the root `name`.
    #[cfg(feature = "cli")]
    pub fn guards_of_folder(&self, name: &str, real: &Path) -> Guards {
        Guards::of_folder(name, real, &self.allow)
    }

    /// The bounds of one of the operator's folders, in which no guest runs. They are good only for its lock.
    #[cfg(feature = "cli")]
    pub fn of_folder(path: &Path) -> Result<Self, SetupError> {
        let folder = crate::grant::Folder { name: ".".into(), path: path.into(), writable: true };
        let root = Root::open(&folder, true)?;
        let warnings = root.settle_sharing(false).into_iter().collect();
        Ok(Self { roots: vec![root], warnings, ..Self::default() })
    }

    /// How the agent would name this absolute path, going by its spelling alone. This is for advice,
    /// and never decides what is inside.
    pub fn spelling_inside(&self, path: &Path) -> Option<String> {
        let path = lexical(path);
        self.roots.iter().find_map(|root| root.spelling_inside(&path))
    }
}

fn open_roots(grant: &Grant, made: &mut Made) -> Result<Vec<Root>, SetupError> {
    if grant.folders.is_empty() {
        return Err(SetupError::Grant("nothing is granted: give a root or a mount".into()));
    }
    let mut roots: Vec<Root> = Vec::new();
    for folder in &grant.folders {
        let is_writable = folder.writable && !grant.read_only;
        if is_writable && !folder.path.exists() {
            exposure::refuse_system_folders(&std::path::absolute(&folder.path).unwrap_or_default())?;
            made.make(&folder.path, grant.makes_parents)?;
        }
        let root = Root::open(folder, is_writable)?;
        exposure::refuse_system_folders(&root.real)?;
        exposure::refuse_history(&root.real)?;
        // The outer root would reach the inner one under other rules.
        if let Some(other) = roots.iter().find(|other| other.overlaps(&root)) {
            let (one, other) = (root.given.display(), other.given.display());
            return Err(SetupError::Unsafe(format!("the roots {one} and {other} are one inside the other")));
        }
        roots.push(root);
    }
    Ok(roots)
}

fn check_name(name: &str, deny: &Patterns) -> Result<(), SetupError> {
    let is_odd = |character: char| character == '/' || character.is_control();
    if name.is_empty() || name == ".." || name.contains(is_odd) || names::is_reserved(name) {
        return Err(SetupError::Grant(format!("{name:?} cannot name a mount: use one plain folder name")));
    }
    if name != "." && deny.matches(name, Shape::Folder) {
        return Err(SetupError::Grant(format!(
            "a deny pattern hides the whole mount {name}: drop one of them"
        )));
    }
    Ok(())
}
