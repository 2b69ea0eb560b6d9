//! The keys of a config file. An unknown one is an error: ignoring `readonly` would start a writable
//! server.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use super::history::HistoryKey;
use super::scalars::{AbsolutePath, Count, Flag, MountName, Origin, Size, TenantId, Text};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Keys {
    pub root: Option<AbsolutePath>,
    pub read_only: Flag,
    pub max_bytes: Option<Size>,
    pub quota: Option<Size>,
    pub max_chars: Option<Count>,
    pub mounts: BTreeMap<MountName, MountKeys>,
    pub deny: Vec<Text>,
    pub deny_write: Vec<Text>,
    pub ask: Vec<Text>,
    pub allow: Vec<Text>,
    pub tools: Option<Vec<Text>>,
    pub audit: Option<AbsolutePath>,
    pub history: HistoryKey,
    pub json: Flag,
    pub component: Option<AbsolutePath>,
    pub limits: Limits,
    pub http: Http,
    pub tenants: BTreeMap<TenantId, Terms>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct MountKeys {
    pub path: AbsolutePath,
    #[serde(default)]
    pub read_only: Flag,
}

/// What can differ from tenant to tenant.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Terms {
    pub read_only: Flag,
    pub max_bytes: Option<Size>,
    pub quota: Option<Size>,
    pub history: Option<Flag>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Limits {
    timeout_ms: Option<Count>,
    memory: Option<Size>,
    handles: Option<Count>,
    path_length: Option<Count>,
    directory_entries: Option<Count>,
    bytes_written: Option<Size>,
    bytes_returned: Option<Size>,
}

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Http {
    pub allowed_hosts: Vec<Text>,
    pub allowed_origins: Vec<Origin>,
    /// By default, it is what the tenant's grant takes as arguments.
    pub max_body_bytes: Option<Size>,
    client_timeout_ms: Count,
    pub max_connections: Count,
    pub max_calls: Count,
    pub max_calls_per_tenant: Count,
    pub max_running_per_tenant: Option<Count>,
    pub max_open_tenants: Count,
    /// The memory that the server sizes its queues for.
    pub memory: Size,
}

impl Default for Http {
    fn default() -> Self {
        Self {
            allowed_hosts: Vec::new(),
            allowed_origins: Vec::new(),
            max_body_bytes: None,
            client_timeout_ms: Count(10_000),
            max_connections: Count(2048),
            max_calls: Count(128),
            max_calls_per_tenant: Count(32),
            max_running_per_tenant: None,
            max_open_tenants: Count(512),
            memory: Size(512 << 20),
        }
    }
}

impl Http {
    pub fn client_timeout(&self) -> Duration {
        Duration::from_millis(self.client_timeout_ms.0)
    }
}

impl Terms {
    /// The `other` terms win, but nothing turns read-only off.
    pub fn with(self, other: Self) -> Self {
        Self {
            read_only: Flag(self.read_only.0 || other.read_only.0),
            max_bytes: other.max_bytes.or(self.max_bytes),
            quota: other.quota.or(self.quota),
            history: other.history.or(self.history),
        }
    }
}

impl Limits {
    pub fn over(&self, mut limits: rootbound::Limits) -> rootbound::Limits {
        let count = |given: Option<Count>, usual| given.map_or(usual, |given| given.0 as usize);
        let size = |given: Option<Size>, usual| given.map_or(usual, |given| given.0);
        limits.timeout = self.timeout_ms.map_or(limits.timeout, |given| Duration::from_millis(given.0));
        limits.memory = size(self.memory, limits.memory);
        limits.handles = count(self.handles, limits.handles);
        limits.path_length = count(self.path_length, limits.path_length);
        limits.directory_entries = count(self.directory_entries, limits.directory_entries);
        limits.bytes_written = size(self.bytes_written, limits.bytes_written);
        limits.bytes_returned = size(self.bytes_returned, limits.bytes_returned);
        limits
    }
}
