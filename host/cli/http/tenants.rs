//! Each tenant's sandbox, made on first use and kept while there is room.

use std::io::ErrorKind;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use lru::LruCache;
use rootbound::{Grant, Root, Runtime, Sandbox, internal};

use super::capacity::Capacity;
use crate::config::Config;
use crate::values::Mount;

/// The second wall lets the server into only the folders that were there at its start.
const REPLACED: &str = "if a configured folder has been replaced, the server needs a restart";

pub struct Tenants {
    pub config: Arc<Config>,
    /// The folders that all tenants share, and those that hold each tenant's own.
    pub folders: Vec<Root>,
    pub runtime: Runtime,
    /// The warnings that the start has given.
    warned: Vec<String>,
    open: Mutex<LruCache<String, Open>>,
}

#[derive(Clone)]
pub struct Open {
    pub sandbox: Sandbox,
    pub max_argument_bytes: u64,
    /// Each folder's real path and inode, to notice one that an operator has moved or replaced.
    folders: Vec<(PathBuf, u64)>,
}

impl Tenants {
    pub fn new(config: Config) -> Result<Self> {
        let capacity = Capacity::new(&config.http);
        let runtime =
            internal::with_permits(config.runtime(), capacity.calls, capacity.large_calls).build()?;
        // A grant that would be refused for a tenant stops the start instead.
        let whole = runtime.sandbox(internal::as_trial(config.grant()?))?;
        for warning in whole.warnings() {
            tracing::warn!("{warning}");
        }
        refuse_nesting(&config)?;
        config.require_history_folder()?;
        if config.keeps_history() {
            config.history.all_folders().iter().for_each(|top| internal::expire_histories(top));
        }
        // Each of a tenant's folders holds up to two files open. The rest are for connections, calls and histories.
        let affordable = internal::open_file_limit() / (8 * config.folders.len() as u64);
        let room = NonZeroUsize::new(config.http.max_open_tenants.0.min(affordable) as usize)
            .unwrap_or(NonZeroUsize::MIN);
        Ok(Self {
            config: Arc::new(config),
            folders: whole.roots(),
            runtime,
            warned: whole.warnings().to_vec(),
            open: Mutex::new(LruCache::new(room)),
        })
    }

    pub fn count(&self) -> usize {
        self.cache().len()
    }

    /// `tenant` is a checked id, or empty on a server without tokens.
    pub fn open(&self, tenant: &str) -> Result<Open> {
        let cached = self.cache().get(tenant).cloned();
        let is_current =
            |open: &Open| internal::is_in_place(&open.sandbox) && open.folders.iter().all(is_in_place);
        if let Some(open) = cached.filter(is_current) {
            return Ok(open);
        }
        let grant = self.grant(tenant).context(REPLACED)?;
        let max_argument_bytes = grant.max_argument_bytes();
        let sandbox = internal::without_session(self.runtime.sandbox(grant).context(REPLACED)?);
        for warning in sandbox.warnings().iter().filter(|warning| !self.warned.contains(warning)) {
            tracing::warn!(tenant, "{warning}");
        }
        let identify =
            |root: Root| root.path.symlink_metadata().map(|found| (root.path, crate::sys::identity(&found)));
        let folders = sandbox.roots().into_iter().map(identify).collect::<Result<_, _>>()?;
        let open = Open { sandbox, max_argument_bytes, folders };
        self.cache().put(tenant.into(), open.clone());
        Ok(open)
    }

    fn grant(&self, tenant: &str) -> Result<Grant> {
        let mut folders = Vec::new();
        for (name, mount) in &self.config.folders {
            let path = match mount.split_at_tenant()? {
                Some((base, after)) => make_folders(base, &PathBuf::from(tenant).join(after))?,
                None => mount.path.clone(),
            };
            folders.push((name.as_str(), Mount { path, ..*mount }));
        }
        Ok(self.config.grant_of(folders, (!tenant.is_empty()).then_some(tenant)))
    }

    fn cache(&self) -> MutexGuard<'_, LruCache<String, Open>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Whether the path still leads to that folder, and through no link.
fn is_in_place((path, inode): &(PathBuf, u64)) -> bool {
    path.canonicalize().is_ok_and(|real| real == *path)
        && path.metadata().is_ok_and(|now| crate::sys::identity(&now) == *inode)
}

/// The grant for the whole server shows only the folder that holds the tenants, not what is in each.
fn refuse_nesting(config: &Config) -> Result<()> {
    let own = || config.folders.iter().filter(|(_, mount)| mount.is_per_tenant());
    for (name, outer) in own() {
        for (_, inner) in own().filter(|(other, _)| *other != name) {
            ensure!(
                !std::path::absolute(&inner.path)?.starts_with(std::path::absolute(&outer.path)?),
                "the roots {} and {} are one inside the other",
                inner.path.display(),
                outer.path.display()
            );
        }
    }
    Ok(())
}

/// Makes the folders of `own` below `path`. None may be a link, which could lead to another tenant's.
fn make_folders(mut path: PathBuf, own: &std::path::Path) -> Result<PathBuf> {
    for name in own {
        let parent = path.clone();
        path.push(name);
        match std::fs::create_dir(&path) {
            // A write into it is reported as being on disk, so the folder must be too.
            Ok(()) => rootbound::internal::sync(&std::fs::File::open(parent)?)?,
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error).with_context(|| format!("cannot make {}", path.display())),
        }
        ensure!(path.symlink_metadata()?.is_dir(), "{} is a link or a file, not a folder", path.display());
    }
    Ok(path)
}
