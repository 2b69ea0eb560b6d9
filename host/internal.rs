//! What the `rootbound` binary needs beyond the public API. Any of it can change in any release.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

pub use crate::cache::Cache;
pub use crate::component::Part;
use crate::history::catalog::{self, About, Home};
use crate::history::{self, HeldStore, Store, Stores};
use crate::stop::{Cancel, Stop};
pub use crate::sys::sync;
use crate::sys::{self, Disk};
pub use crate::wall::Shape;
pub use crate::wall::lists::{
    BACKUP_ENDINGS, IGNORE_FILES, INSTALLED, NOT_SECRETS, RUN_UNASKED, SECRETS, SECRETS_UNLESS_SOURCE,
};
use crate::wall::{self, Bounds, Permits};
use crate::{Grant, History, PathChange, Runtime, RuntimeBuilder, Sandbox, SetupError};

/// Patterns, matched just as the wall matches `deny` and `denyWrite`.
pub struct Patterns(wall::Patterns);

impl Patterns {
    pub fn new(sandbox: &Sandbox, patterns: &[impl ToString]) -> Result<Self, SetupError> {
        let patterns: Vec<_> = patterns.iter().map(ToString::to_string).collect();
        wall::Patterns::new("deny", &patterns, &sandbox.shared.bounds.roots, &mut Vec::new()).map(Self)
    }

    /// The patterns that `pattern` lists, or else itself.
    pub fn items(pattern: &str) -> Vec<&str> {
        let items: Vec<_> = wall::list_items(pattern).collect();
        if items.len() > 1 { items } else { vec![pattern] }
    }

    /// Whether this very path matches. It is written as the agent sees it.
    pub fn matches(&self, path: &str, is_file: bool) -> bool {
        self.0.matches(path, shape(is_file))
    }

    /// Whether this path or a folder above it matches.
    pub fn covers(&self, path: &str, is_file: bool) -> bool {
        self.0.covers(path, shape(is_file))
    }
}

/// The guards of one root. Its paths are relative to that root.
pub struct Guards(wall::Guards);

impl Guards {
    /// Those that the folder `real` would have as the sandbox's root `name`.
    pub fn new(sandbox: &Sandbox, name: &str, real: &Path) -> Self {
        Self(sandbox.shared.bounds.guards_of_folder(name, real))
    }

    /// The same guards, as they would be without `allow`.
    pub fn unlifted(&self) -> Self {
        Self(self.0.unlifted())
    }

    pub fn hide(&self, path: &str, shape: Shape) -> bool {
        self.0.hiding(path, shape).is_some()
    }

    pub fn protect(&self, path: &str, shape: Shape) -> bool {
        self.0.protecting(path, shape).is_some()
    }

    pub fn ignore_files(&self) -> impl Iterator<Item = &'static str> {
        self.0.ignore_files()
    }

    /// Why every call in the root is refused, if it is.
    pub fn trouble(&self) -> Option<String> {
        self.0.require_readable().err().map(|refusal| refusal.to_string())
    }
}

fn shape(is_file: bool) -> Shape {
    if is_file { Shape::File } else { Shape::Either }
}

/// Only so many `calls` run at once, and only `large_calls` of them take more than a few megabytes.
pub fn with_permits(mut builder: RuntimeBuilder, calls: usize, large_calls: usize) -> RuntimeBuilder {
    builder.permits = Some(Permits::new(calls, large_calls));
    builder
}

/// Calls and their helpers use this many cores, whatever the machine has.
pub fn with_cores(mut builder: RuntimeBuilder, cores: usize) -> RuntimeBuilder {
    builder.cores = Some(cores);
    builder
}

/// How many tasks this runtime's helpers have done.
pub fn tasks_of_helpers(runtime: &Runtime) -> usize {
    runtime.0.wall.cores.tasks_of_helpers.load(Ordering::Relaxed)
}

/// The same grant for a sandbox that is only looked at, and so leaves no lock file and ends no killed call.
pub fn as_trial(grant: Grant) -> Grant {
    Grant { is_trial: true, ..grant }
}

/// Does `work` while it holds the write lock on one of the operator's folders.
pub fn in_turn<T>(folder: &Path, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    let bounds = Bounds::of_folder(folder)?;
    for warning in &bounds.warnings {
        tracing::warn!("{warning}");
    }
    let stop = Stop::new(bounds.limits.timeout, Cancel::default());
    let _lock = bounds.lock(&stop).map_err(|_| {
        anyhow::anyhow!("{} cannot be locked, or another program keeps it locked", folder.display())
    })?;
    work()
}

/// Opens a file as it is now, even if another machine has only just replaced it.
pub fn open_afresh(path: &Path) -> std::io::Result<std::fs::File> {
    let path = std::path::absolute(path)?;
    Disk::at(&path).refresh_path(&path);
    std::fs::File::open(path)
}

/// The absolute path, with links resolved in as much of it as exists.
pub fn real_path(path: &Path) -> PathBuf {
    wall::real_as_far_as_it_exists(path)
}

/// What the making of a sandbox reads besides the grant's own paths.
pub const SYSTEM_FILES: &[&str] = &sys::start::SYSTEM_FILES;

/// A missing root is made even if its parent is missing too.
pub fn making_parents(grant: Grant) -> Grant {
    Grant { makes_parents: true, ..grant }
}

/// The same sandbox, with one more of the settings that `wit/types.wit` describes.
pub fn with_setting(mut sandbox: Sandbox, name: &str, value: impl ToString) -> Sandbox {
    Arc::make_mut(&mut sandbox.settings).push((name.into(), value.to_string()));
    sandbox
}

/// The same sandbox for calls that are not one agent's, so that what one has seen says nothing of the next.
pub fn without_session(sandbox: Sandbox) -> Sandbox {
    Sandbox { session: None, ..sandbox }
}

/// The same sandbox, whose calls the history records as this client's.
pub fn with_client(sandbox: Sandbox, name: &str) -> Sandbox {
    Sandbox { client: Some(name[..name.floor_char_boundary(64)].into()), ..sandbox }
}

/// How many files this process may have open.
pub fn open_file_limit() -> u64 {
    sys::open_file_limit()
}

/// The cache that the embedded layers come from, unless it cannot be written or `only_tool` needs no layer.
pub fn cache_of_layers<'a>(runtime: &'a Runtime, only_tool: Option<&str>) -> Option<&'a Cache> {
    // The tools that work in parts are those that can lead to a document.
    let needs_none = |tool: &crate::Tool| tool.part == Some(Part::Files) && !tool.has_parts;
    let is_spared = runtime.0.tools.iter().any(|tool| Some(&*tool.name) == only_tool && needs_none(tool));
    let cache = &runtime.0.embedded.as_ref()?.cache;
    (!is_spared && cache.has(Part::Files)).then_some(cache)
}

/// Puts `part` into the usual cache.
pub fn compile(part: Part) -> anyhow::Result<()> {
    let cache = Cache::new(&crate::engine::new()?, crate::cache::usual_folders().into_iter().next());
    Ok(cache.load_part(part).map(drop)?)
}

/// The grant's `maxChars` and `maxBytes`, where they are given.
pub fn result_caps(sandbox: &Sandbox) -> (Option<u64>, Option<u64>) {
    (sandbox.shared.grant.max_chars, sandbox.shared.grant.max_bytes)
}

/// Whether a call of this sandbox is waiting for a lock.
pub fn is_waiting_for_lock(sandbox: &Sandbox) -> bool {
    sandbox.shared.bounds.roots.iter().any(|root| root.folder.is_waited_for())
}

/// Whether each configured path still leads to the folder that was opened.
pub fn is_in_place(sandbox: &Sandbox) -> bool {
    sandbox.shared.bounds.roots.iter().all(|root| root.is_in_place())
}

/// The history of one of a sandbox's roots.
pub struct RootHistory {
    stores: Arc<Stores>,
    index: usize,
    pub root_name: String,
    pub is_written: bool,
    pub folder: PathBuf,
}

pub fn histories(sandbox: &Sandbox) -> Vec<RootHistory> {
    let Some(stores) = &sandbox.shared.history else { return Vec::new() };
    let roots = sandbox.roots().into_iter().enumerate();
    let of_root = |(index, root): (usize, crate::Root)| RootHistory {
        stores: stores.clone(),
        index,
        root_name: root.name,
        is_written: root.writable,
        folder: stores.path(index).into(),
    };
    roots.map(of_root).collect()
}

/// Makes the folder that holds the histories, for a process that is about to give up the right to.
pub fn make_history_folder(path: &Path) -> std::io::Result<()> {
    if path.exists() { Ok(()) } else { sys::OwnFolder::make(path).map(drop) }
}

impl RootHistory {
    /// The error is a sentence about the history.
    pub fn make_folder(&self) -> Result<(), String> {
        self.stores.make_folder(self.index)
    }
}

/// One of the histories in a folder.
pub struct KnownHistory {
    pub folder: PathBuf,
    /// Its root's real path at the latest change, and that folder's inode. One of format 1 may not say.
    pub root: Option<(PathBuf, u64)>,
}

/// What a history holds.
pub struct Measure {
    pub entries: u32,
    pub bytes: u64,
    pub last_change: Option<SystemTime>,
}

pub fn known_histories(top: &Path) -> Vec<KnownHistory> {
    let describe = |folder: PathBuf| KnownHistory {
        root: About::read(&folder).map(|about| (about.path.into(), about.inode)),
        folder,
    };
    catalog::list(top).map(describe).collect()
}

/// Whether `known` may be the history of the folder `real` under an earlier name, on a disk where it does not follow.
pub fn may_be_renamed(known: &KnownHistory, real: &Path) -> bool {
    let has_inode = |folder: &std::fs::File, inode| {
        sys::Identity::of(folder)
            .is_ok_and(|own| own.inode() == inode && !catalog::follows_renames(folder, own))
    };
    let both = known.root.as_ref().zip(sys::start::open_root(real).ok());
    both.is_some_and(|((path, inode), folder)| !path.exists() && has_inode(&folder, *inode))
}

/// The folder in `top` that is or would be the history of the folder `real`.
pub fn history_of(top: &Path, real: &Path) -> Option<PathBuf> {
    Some(Home::of(top, real, &sys::start::open_root(real).ok()?).folder)
}

/// Returns `None` if nothing has been recorded in `folder`. The error is a sentence about the history. Its format stays.
pub fn measure_history(folder: &Path) -> Result<Option<Measure>, String> {
    let measure = |store: Store| {
        // Each write reads these two, so damage to them stops all recording.
        let (_, newest) = (store.oldest()?, store.newest_before(i64::MAX)?);
        let held = HeldStore::open(folder)?;
        let mut waiting = held.as_ref().map(HeldStore::list).transpose()?.unwrap_or_default();
        waiting.retain(|held| held.is_waiting());
        let sizes = held.iter().flat_map(|store| waiting.iter().map(|held| store.size_of(held)));
        let last_held = waiting.last().map(|held| held.to_entry().time);
        Ok(Measure {
            entries: store.count()? + waiting.len() as u32,
            bytes: store.size()? + sizes.sum::<u64>(),
            last_change: newest.map(|newest| newest.system_time()).max(last_held),
        })
    };
    Store::open_unchanged(folder)
        .and_then(|store| store.map(measure).transpose())
        .map_err(|trouble| trouble.about(folder))
}

/// Whether the change `id` has been held in the history in `folder`.
pub fn has_held(folder: &Path, id: &str) -> bool {
    HeldStore::open(folder).is_ok_and(|store| store.is_some_and(|store| store.state_of(id).is_ok()))
}

/// Expires each history in `top`, as the making of a sandbox does.
pub fn expire_histories(top: &Path) {
    history::expire_all(top);
}

/// The same settings, with the history in `folder` for the root whose real path is `root`.
pub fn giving_history(mut history: History, root: PathBuf, folder: PathBuf) -> History {
    history.given.push((root, folder));
    history
}

/// The settings for code that is compiled ahead, for the packages.
pub fn code_settings() -> wasmtime::Config {
    crate::engine::code_settings()
}

/// Whether the text has the form of an entry's id.
pub fn is_entry_id(text: &str) -> bool {
    history::is_id(text)
}

pub fn change_as_json(change: &PathChange) -> serde_json::Value {
    change.to_json()
}
