//! Everything in the granted folders, denied or not, by the paths that an agent would use.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rootbound::Sandbox;
use rootbound::internal::{Guards, Shape};

use crate::config::Config;
use crate::sys;
use crate::terminal::printable;

const MAX_ENTRIES: usize = 1_000_000;

pub struct Found<'a> {
    /// The path as the agent sees it.
    pub path: &'a str,
    /// The path for the operator, who needs to know which tenant's it is.
    pub label: &'a str,
    pub is_file: bool,
    pub is_writable: bool,
    /// Where it leads, as the agent sees that, if it is a link to something in the same folder tree.
    pub target: Option<String>,
    /// What the guards do about it, and what they would do without `allow`.
    pub guarded: Guarded,
    pub guarded_by_default: Guarded,
    /// Whether the guards would do the same about its folder.
    pub is_as_its_folder: bool,
    pub target_guarded: Guarded,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guarded {
    No,
    Protected,
    Hidden,
}

pub struct Surveyed {
    /// It is false if there was too much to visit it all.
    pub is_complete: bool,
    /// The ignore files that are in force, each by its label.
    pub ignore_files: Vec<String>,
    /// Why a root refuses every call.
    pub troubles: Vec<String>,
}

/// One root or mount, of one tenant if there are tenants.
struct Tree<'a> {
    name: &'a str,
    top: PathBuf,
    tenant: Option<String>,
    is_writable: bool,
}

pub fn survey(config: &Config, sandbox: &Sandbox, mut visit: impl FnMut(&Found<'_>)) -> Result<Surveyed> {
    let mut surveyed = Surveyed { is_complete: true, ignore_files: Vec::new(), troubles: Vec::new() };
    let mut count = 0;
    for tree in trees(config, sandbox)? {
        let guards = Guards::new(sandbox, tree.name, &tree.top);
        let by_default = guards.unlifted();
        let ignore_files = guards.ignore_files().filter_map(|name| tree.shown(&tree.top.join(name)));
        surveyed.ignore_files.extend(ignore_files.map(|path| tree.label(&path)));
        surveyed.troubles.extend(guards.trouble().map(|trouble| printable(&trouble)));
        let mut walk = ignore::WalkBuilder::new(&tree.top);
        walk.standard_filters(false).sort_by_file_name(Ord::cmp);
        for entry in walk.build().flatten() {
            count += 1;
            if count > MAX_ENTRIES {
                return Ok(Surveyed { is_complete: false, ..surveyed });
            }
            let Some(path) = tree.shown(entry.path()).filter(|path| !path.is_empty()) else { continue };
            let target = entry.path_is_symlink().then(|| sys::real_path(entry.path())).flatten();
            let shape = match entry.file_type() {
                Some(kind) if kind.is_file() => Shape::File,
                Some(kind) if kind.is_dir() => Shape::Folder,
                _ => Shape::Either,
            };
            let guarded_by_default = tree.guarded(&by_default, entry.path(), shape);
            let as_folder = |folder| tree.guarded(&by_default, folder, Shape::Folder);
            let of_target = |target: &PathBuf| {
                tree.guarded(&guards, target, if target.is_dir() { Shape::Folder } else { Shape::File })
            };
            let is_guarded = guarded_by_default != Guarded::No;
            visit(&Found {
                path: &path,
                label: &tree.label(&path),
                is_file: shape == Shape::File,
                is_writable: tree.is_writable,
                guarded: if is_guarded { tree.guarded(&guards, entry.path(), shape) } else { Guarded::No },
                guarded_by_default,
                is_as_its_folder: is_guarded
                    && entry.path().parent().map(as_folder) == Some(guarded_by_default),
                target_guarded: target.as_ref().map_or(Guarded::No, of_target),
                target: target.and_then(|target| tree.shown(&target)),
            });
        }
    }
    Ok(surveyed)
}

fn trees<'a>(config: &'a Config, sandbox: &Sandbox) -> Result<Vec<Tree<'a>>> {
    let can_write = sandbox.roots().iter().any(|root| root.writable);
    let mut trees = Vec::new();
    for (name, mount) in &config.folders {
        let mut add = |top: &Path, tenant| {
            let is_writable = can_write && !mount.read_only;
            trees.extend(sys::real_path(top).map(|top| Tree { name, top, tenant, is_writable }));
        };
        let Some((base, after)) = mount.split_at_tenant()? else {
            add(&mount.path, None);
            continue;
        };
        for tenant in base.read_dir().into_iter().flatten().flatten() {
            if tenant.file_type().is_ok_and(|kind| kind.is_dir()) {
                add(&tenant.path().join(&after), Some(tenant.file_name().to_string_lossy().into()));
            }
        }
    }
    Ok(trees)
}

impl Tree<'_> {
    fn label(&self, path: &str) -> String {
        printable(&self.tenant.as_ref().map_or(path.into(), |tenant| format!("{tenant}/{path}")))
    }

    fn guarded(&self, guards: &Guards, real: &Path, shape: Shape) -> Guarded {
        let path = with_slashes(real.strip_prefix(&self.top).unwrap_or(Path::new("")));
        if guards.hide(&path, shape) {
            Guarded::Hidden
        } else if guards.protect(&path, shape) {
            Guarded::Protected
        } else {
            Guarded::No
        }
    }

    fn shown(&self, real: &Path) -> Option<String> {
        let inside = with_slashes(real.strip_prefix(&self.top).ok()?);
        let shown = if self.name == "." { inside } else { format!("{}/{inside}", self.name) };
        Some(shown.trim_end_matches('/').into())
    }
}

fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
