//! Flags and a config file, merged once into what the commands run with.

mod field;
mod file;
mod syntax;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use rootbound::{AuditLog, Grant, Runtime};

use crate::arguments::GrantFlags;

/// Stands for the tenant in a root or mount.
pub const TENANT: &str = "{tenant}";
/// The name under which the root is kept among the mounts.
const ROOT: &str = ".";

#[derive(Default)]
pub struct Config {
    pub folders: BTreeMap<String, Mount>,
    pub json: bool,
    pub deny: Vec<String>,
    pub terms: Terms,
    pub tenants: BTreeMap<String, Terms>,
    pub http: Http,
    /// Files that an agent must not be able to change.
    pub protected: Vec<PathBuf>,
    pub tools: Option<Vec<String>>,
    pub component: Option<PathBuf>,
    pub audit: Option<AuditLog>,
    max_chars: Option<u64>,
    limits: Limits,
}

#[derive(Clone)]
pub struct Mount {
    pub path: PathBuf,
    pub read_only: bool,
}

/// What can differ from tenant to tenant.
#[derive(Clone, Copy, Default)]
pub struct Terms {
    pub read_only: bool,
    pub max_bytes: Option<u64>,
    pub quota: Option<u64>,
}

#[derive(Default)]
struct Limits {
    timeout_ms: Option<u64>,
    memory: Option<u64>,
    handles: Option<u64>,
    path_length: Option<u64>,
    directory_entries: Option<u64>,
    bytes_written: Option<u64>,
    bytes_returned: Option<u64>,
}

pub struct Http {
    pub allowed_hosts: Vec<String>,
    pub allowed_origins: Vec<String>,
    /// By default, what the tenant's grant takes as arguments.
    pub max_body_bytes: Option<u64>,
    pub client_timeout: Duration,
    pub max_connections: usize,
    pub max_calls: usize,
    pub max_calls_per_tenant: usize,
    /// By default, half of the cores.
    pub max_running_per_tenant: Option<usize>,
    pub max_open_tenants: usize,
}

impl Default for Http {
    fn default() -> Self {
        Self {
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            max_body_bytes: None,
            client_timeout: Duration::from_secs(10),
            max_connections: 2048,
            max_calls: 128,
            max_calls_per_tenant: 32,
            max_running_per_tenant: None,
            max_open_tenants: 512,
        }
    }
}

impl Config {
    pub fn new(flags: GrantFlags) -> Result<Self> {
        let mut config = flags.config.as_deref().map(file::load).transpose()?.unwrap_or_default();
        let is_bare = flags.config.is_none() && flags.mount.is_empty();
        let root = flags.root.or_else(|| is_bare.then(|| "output".into()));
        let root = root.map(|path| (ROOT.to_owned(), Mount { path, read_only: false }));
        let mut named = Vec::new();
        for (name, mut mount) in root.into_iter().chain(flags.mount) {
            if named.contains(&name) {
                bail!("the mount {name} is given twice");
            }
            named.push(name.clone());
            mount.read_only |= config.folders.get(&name).is_some_and(|configured| configured.read_only);
            config.folders.insert(name, mount);
        }
        if let Some(file) = flags.config.as_ref().filter(|_| config.folders.is_empty()) {
            bail!("{} grants nothing: it needs `root` or `mounts`", file.display());
        }
        config.terms = config.terms.with(Terms {
            read_only: flags.read_only,
            max_bytes: flags.max_bytes,
            quota: flags.quota,
        });
        config.json |= flags.json;
        if let Some(exception) =
            flags.deny.iter().find(|pattern| pattern.starts_with('!') && !config.deny.is_empty())
        {
            bail!("--deny {exception} could undo a `deny` of the config. Put the exception there");
        }
        config.deny.extend(flags.deny);
        config.protected.extend(flags.config);
        config.max_chars = flags.max_chars.or(config.max_chars);
        config.tools =
            flags.tools.map(|tools| tools.iter().map(|tool| tool.trim().into()).collect()).or(config.tools);
        config.audit = flags.audit.map(AuditLog::new).or(config.audit);
        config.component = flags.component.or(config.component);
        Ok(config)
    }

    pub fn runtime(&self) -> Result<Runtime> {
        Ok(self.component.iter().fold(Runtime::builder(), |builder, file| builder.component(file)).build()?)
    }

    pub fn has_tenants(&self) -> bool {
        self.folders.values().any(|mount| mount.is_per_tenant())
    }

    /// The grant for one user, or for a server as a whole: there, each folder that holds tenants'
    /// roots stands in for them.
    pub fn grant(&self) -> Result<Grant> {
        let mut folders = BTreeMap::<&str, Mount>::new();
        for (name, mount) in &self.folders {
            let path = mount.split_at_tenant()?.map_or(mount.path.clone(), |(base, _)| base);
            // Several mounts can lie side by side in each tenant's folder.
            let is_sibling = |other: &str| mount.is_per_tenant() && self.folders[other].is_per_tenant();
            match folders.iter_mut().find(|(other, known)| known.path == path && is_sibling(other)) {
                Some((_, known)) => known.read_only &= mount.read_only,
                None => drop(folders.insert(name, Mount { path, ..*mount })),
            }
        }
        Ok(self.grant_of(folders, self.terms))
    }

    pub fn tenant_terms(&self, tenant: &str) -> Terms {
        self.tenants.get(tenant).map_or(self.terms, |own| self.terms.with(*own))
    }

    pub fn grant_of<'a>(&self, folders: impl IntoIterator<Item = (&'a str, Mount)>, terms: Terms) -> Grant {
        let mut grant = Grant::new().read_only(terms.read_only).json(self.json);
        for (name, Mount { path, read_only }) in folders {
            grant = if read_only { grant.mount_read_only(name, path) } else { grant.mount(name, path) };
        }
        grant = self.deny.iter().fold(grant, Grant::deny);
        grant = self.protected.iter().fold(grant, Grant::protect);
        grant = terms.max_bytes.into_iter().fold(grant, Grant::max_bytes);
        grant = terms.quota.into_iter().fold(grant, Grant::quota);
        grant = self.max_chars.into_iter().fold(grant, Grant::max_chars);
        grant = self.tools.iter().fold(grant, Grant::tools);
        grant = self.audit.iter().cloned().fold(grant, Grant::audit);
        let limits = self.limits.over(grant.limits_in_force());
        grant.limits(limits)
    }
}

impl Mount {
    pub fn is_per_tenant(&self) -> bool {
        self.path.to_string_lossy().contains(TENANT)
    }

    /// What comes before and after `{tenant}`, if the path has it.
    pub fn split_at_tenant(&self) -> Result<Option<(PathBuf, PathBuf)>> {
        if !self.is_per_tenant() {
            return Ok(None);
        }
        let path = std::path::absolute(&self.path)?;
        let base: PathBuf = path.iter().take_while(|name| *name != TENANT).collect();
        let after: PathBuf = path.iter().skip(base.iter().count() + 1).collect();
        // With part of a name, or a `..` after it, two tenants could meet in one folder.
        let is_plain = |part: &Path| !part.to_string_lossy().contains(TENANT);
        if !is_plain(&base) || !is_plain(&after) || after.iter().any(|name| name == "..") {
            bail!("in {}, {TENANT} must be one whole folder name, with no .. after it", self.path.display());
        }
        Ok(Some((base, after)))
    }
}

impl Terms {
    /// Nothing turns read-only off.
    fn with(self, other: Self) -> Self {
        let read_only = self.read_only || other.read_only;
        Self { read_only, max_bytes: other.max_bytes.or(self.max_bytes), quota: other.quota.or(self.quota) }
    }
}

impl Limits {
    fn over(&self, mut limits: rootbound::Limits) -> rootbound::Limits {
        let count = |given: Option<u64>, usual| given.map_or(usual, |given| given as usize);
        limits.timeout = self.timeout_ms.map_or(limits.timeout, Duration::from_millis);
        limits.memory = self.memory.unwrap_or(limits.memory);
        limits.handles = count(self.handles, limits.handles);
        limits.path_length = count(self.path_length, limits.path_length);
        limits.directory_entries = count(self.directory_entries, limits.directory_entries);
        limits.bytes_written = self.bytes_written.unwrap_or(limits.bytes_written);
        limits.bytes_returned = self.bytes_returned.unwrap_or(limits.bytes_returned);
        limits
    }
}

pub fn parse_size(text: &str) -> Result<u64, String> {
    let size = text.trim().parse::<bytesize::ByteSize>().map(|size| size.as_u64());
    // A fraction needs a unit: 1.024 is a thousand bytes to some people, and one to others.
    let is_bare_fraction = text.trim().parse::<f64>().is_ok() && text.contains('.');
    let size = size.ok().filter(|size| *size > 0 && !is_bare_fraction);
    size.ok_or_else(|| "expected a positive size, such as 4096, 10MB or 1GiB".into())
}
