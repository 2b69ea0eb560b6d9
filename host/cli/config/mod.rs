//! Flags and a config file, merged once into what the commands run with.

mod field;
mod file;
mod history;
mod keys;
mod scalars;
mod stand_ins;
mod syntax;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use rootbound::{AuditLog, Grant, Runtime, RuntimeBuilder, internal};

use self::file::File;
use self::history::NO_HISTORY_FOLDER;
use self::keys::Limits;
pub use self::keys::{Http, Terms};
use self::scalars::{Flag, Size, Text};
pub use self::stand_ins::StandIns;
use crate::arguments::GrantFlags;
use crate::values::{Mount, TENANT, fill_tenant, placeholder};

/// The name under which the root is kept among the mounts.
const ROOT: &str = ".";
pub const DEFAULT_ROOT: &str = "output";

#[derive(Clone)]
pub struct Config {
    pub folders: BTreeMap<String, Mount>,
    pub json: bool,
    pub deny: Vec<String>,
    pub deny_write: Vec<String>,
    pub ask: Vec<String>,
    pub allow: Vec<String>,
    pub terms: Terms,
    pub tenants: BTreeMap<String, Terms>,
    pub http: Http,
    /// They apply where the terms turn the history on.
    pub history: history::Settings,
    /// An agent must not be able to change these files.
    pub protected: Vec<PathBuf>,
    pub tools: Option<Vec<String>>,
    pub component: Option<PathBuf>,
    max_chars: Option<u64>,
    audit: Option<(PathBuf, AuditLog)>,
    limits: Limits,
    makes_parents: bool,
    is_harness: bool,
}

impl Config {
    pub fn new(flags: GrantFlags) -> Result<Self> {
        let File { keys, makes_parents, is_harness } = match (&flags.config, &flags.grant) {
            (Some(path), _) => file::load(path)?,
            (None, Some(json)) => file::of_json(json)?,
            (None, None) => File::default(),
        };
        let mut folders = BTreeMap::new();
        folders.extend(keys.root.map(|root| (ROOT.into(), Mount { path: root.0, read_only: false })));
        for (name, mount) in keys.mounts {
            folders.insert(name.0, Mount { path: mount.path.0, read_only: mount.read_only.0 });
        }
        add_flagged_folders(&mut folders, &flags)?;

        let history = keys.history.with_flags(&flags)?;
        let configured =
            Terms { read_only: keys.read_only, max_bytes: keys.max_bytes, quota: keys.quota, history: None };
        let flagged = Terms {
            read_only: Flag(flags.read_only),
            max_bytes: flags.max_bytes.map(Size),
            quota: flags.quota.map(Size),
            history: history.is_on,
        };
        let mut tenants: BTreeMap<_, _> = keys.tenants.into_iter().map(|(id, terms)| (id.0, terms)).collect();
        if flags.no_history {
            tenants.values_mut().for_each(|terms| terms.history = None);
        }
        let tools = flags.tools.or(keys.tools.map(texts));
        let audit = flags.audit.or(keys.audit.map(|path| path.0));
        Ok(Self {
            folders,
            json: flags.json || keys.json.0,
            deny: merge_patterns(texts(keys.deny), flags.deny, "--deny", "deny")?,
            deny_write: merge_patterns(
                texts(keys.deny_write),
                flags.deny_write,
                "--deny-write",
                "denyWrite",
            )?,
            ask: merge_patterns(texts(keys.ask), flags.ask, "--ask", "ask")?,
            allow: [texts(keys.allow), flags.allow].concat(),
            terms: configured.with(flagged),
            tenants,
            http: keys.http,
            history: history.settings,
            protected: flags.config.into_iter().collect(),
            tools: tools.as_deref().map(split_commas),
            component: flags.component.or(keys.component.map(|path| path.0)),
            max_chars: flags.max_chars.or(keys.max_chars.map(|count| count.0)),
            audit: audit.map(|path| (path.clone(), AuditLog::new(path))),
            limits: keys.limits,
            makes_parents,
            is_harness,
        })
    }

    /// For one person's own files, the history is on unless it is turned off.
    pub fn with_history_by_default(mut self) -> Self {
        self.terms.history.get_or_insert(Flag(!self.is_harness));
        self
    }

    /// For reading and undoing, whatever command wrote the history.
    pub fn with_history_for_commands(mut self, tenant: Option<&str>) -> Result<Self> {
        ensure!(self.terms_of(tenant).history != Some(Flag(false)), "this grant turns the history off");
        ensure!(self.history.folder().is_some(), "{NO_HISTORY_FOLDER}");
        self.terms.history.get_or_insert(Flag(true));
        Ok(self)
    }

    /// The same grant for a command that writes nothing, not even to the audit log.
    pub fn for_looking(mut self) -> Self {
        self.terms.read_only = Flag(true);
        self.audit = None;
        self
    }

    /// Fails if changes are to be undoable, and there is nowhere to keep them.
    pub fn require_history_folder(&self) -> Result<()> {
        let is_needed = self.keeps_history() && self.history.is_required() && !self.terms.read_only.0;
        ensure!(!is_needed || self.history.folder().is_some(), "{NO_HISTORY_FOLDER}, or --no-history");
        Ok(())
    }

    pub fn keeps_history(&self) -> bool {
        [&self.terms].into_iter().chain(self.tenants.values()).any(|terms| terms.history == Some(Flag(true)))
    }

    pub fn runtime(&self) -> RuntimeBuilder {
        match &self.component {
            Some(file) => Runtime::builder().component(file),
            None => Runtime::builder(),
        }
    }

    pub fn has_tenants(&self) -> bool {
        self.folders.values().any(Mount::is_per_tenant)
    }

    pub fn needs_tenant(&self) -> bool {
        self.has_tenants() || self.history.is_per_tenant()
    }

    /// What is likely not as the operator meant it, beyond what the sandbox warns of.
    pub fn warnings(&self, has_tokens: bool) -> Vec<String> {
        let mut warnings = Vec::new();
        for (start, why) in self.folders.values().filter_map(|mount| placeholder(&mount.path)) {
            warnings.push(format!("{start:?} {why}. It is used because a folder has that name"));
        }
        if self.keeps_history() && self.history.folder().is_none() {
            warnings.push(format!("nothing can be undone, because {NO_HISTORY_FOLDER}"));
        }
        if !self.ask.is_empty() && !self.keeps_history() && !self.terms.read_only.0 {
            warnings.push(
                "without a history no change can be held, so those that match `ask` are refused".into(),
            );
        }
        let shared_root = self.folders.get(ROOT).is_some_and(|root| !root.is_per_tenant());
        if has_tokens && !self.has_tenants() {
            warnings.push(format!(
                "no root or mount has {TENANT} in its path, so all tenants share the same files"
            ));
        } else if has_tokens && shared_root {
            warnings.push(format!("the root has no {TENANT} in its path, so all tenants share its files"));
        }
        warnings
    }

    /// The grant for one user, or for a server as a whole.
    pub fn grant(&self) -> Result<Grant> {
        Ok(self.grant_of(self.whole_folders()?, None))
    }

    /// The folders, where each one that holds tenants' roots stands in for them.
    fn whole_folders(&self) -> Result<BTreeMap<&str, Mount>> {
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
        Ok(folders)
    }

    pub fn folders_of(&self, tenant: Option<&str>) -> Vec<(&str, Mount)> {
        let fill = |mount: &Mount| Mount { path: fill_tenant(&mount.path, tenant), ..*mount };
        self.folders.iter().map(|(name, mount)| (name.as_str(), fill(mount))).collect()
    }

    fn terms_of(&self, tenant: Option<&str>) -> Terms {
        let own = tenant.and_then(|tenant| self.tenants.get(tenant));
        own.map_or(self.terms, |own| self.terms.with(*own))
    }

    pub fn grant_of<'a>(
        &self,
        folders: impl IntoIterator<Item = (&'a str, Mount)>,
        tenant: Option<&str>,
    ) -> Grant {
        let terms = self.terms_of(tenant);
        let mut grant = Grant::new().read_only(terms.read_only.0).json(self.json);
        for (name, Mount { path, read_only }) in folders {
            grant = if read_only { grant.mount_read_only(name, path) } else { grant.mount(name, path) };
        }
        grant = self.deny.iter().fold(grant, Grant::deny);
        grant = self.deny_write.iter().fold(grant, Grant::deny_write);
        grant = self.ask.iter().fold(grant, Grant::ask);
        grant = self.allow.iter().fold(grant, Grant::allow);
        grant = self.protected.iter().fold(grant, Grant::protect);
        if let Some(Size(bytes)) = terms.max_bytes {
            grant = grant.max_bytes(bytes);
        }
        if let Some(Size(bytes)) = terms.quota {
            grant = grant.quota(bytes);
        }
        if let Some(chars) = self.max_chars {
            grant = grant.max_chars(chars);
        }
        if let Some(tools) = &self.tools {
            grant = grant.tools(tools);
        }
        if let Some((_, log)) = &self.audit {
            grant = grant.audit(log.clone());
        }
        if let Some(history) = self.history.of(tenant).filter(|_| terms.history == Some(Flag(true))) {
            grant = grant.history(history);
        }
        if let Some(tenant) = tenant {
            grant = grant.tenant(tenant);
        }
        if self.makes_parents {
            grant = internal::making_parents(grant);
        }
        let limits = self.limits.over(grant.limits_in_force());
        grant.limits(limits)
    }
}

fn add_flagged_folders(folders: &mut BTreeMap<String, Mount>, flags: &GrantFlags) -> Result<()> {
    let root = flags.root.clone().or_else(|| flags.is_bare().then(|| DEFAULT_ROOT.into()));
    let root = root.map(|path| (ROOT.to_owned(), Mount { path, read_only: false }));
    let mut named = Vec::new();
    for (name, mut mount) in root.into_iter().chain(flags.mount.clone()) {
        if named.contains(&name) {
            bail!("the mount {name} is given twice");
        }
        named.push(name.clone());
        mount.read_only |= folders.get(&name).is_some_and(|configured| configured.read_only);
        folders.insert(name, mount);
    }
    match &flags.config {
        Some(file) if folders.is_empty() => {
            bail!("{} grants nothing: it needs `root` or `mounts`", file.display())
        }
        _ => Ok(()),
    }
}

fn merge_patterns(
    mut configured: Vec<String>,
    flagged: Vec<String>,
    flag: &str,
    key: &str,
) -> Result<Vec<String>> {
    let exception = flagged.iter().find(|pattern| pattern.starts_with('!'));
    if let Some(exception) = exception.filter(|_| !configured.is_empty()) {
        bail!("{flag} {exception} could undo a `{key}` of the config. Put the exception there");
    }
    configured.extend(flagged);
    Ok(configured)
}

fn texts(list: Vec<Text>) -> Vec<String> {
    list.into_iter().map(|text| text.0).collect()
}

fn split_commas(texts: &[String]) -> Vec<String> {
    texts.iter().flat_map(|text| text.split(',')).map(|name| name.trim().into()).collect()
}
