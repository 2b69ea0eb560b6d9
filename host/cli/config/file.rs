//! The keys of a config file, bare or inside a Render harness file.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rootbound::AuditLog;

use super::field::{Field, Key};
use super::{Config, Http, Limits, Mount, ROOT, Terms, syntax};
use crate::tokens;

const PACK: &str = "@render-harness/cap-filesystem";
const PACK_TOOLS: [&str; 4] = ["read_file", "list_dir", "write_file", "delete_file"];
/// Any of these at the top marks a harness file.
const HARNESS_KEYS: [&str; 6] =
    ["capabilities", "schemaVersion", "agent", "agents", "runtimes", "mcpServers"];

const KEYS: &[Key<Config>] = &[
    ("root", |config, field| mount(config, ROOT, Mount { path: field.path()?, read_only: false })),
    ("readOnly", |config, field| field.read_entry(TERMS, &mut config.terms)),
    ("maxBytes", |config, field| field.read_entry(TERMS, &mut config.terms)),
    ("quota", |config, field| field.read_entry(TERMS, &mut config.terms)),
    ("maxChars", |config, field| set(&mut config.max_chars, field.count()?)),
    ("mounts", |config, field| field.entries()?.iter().try_for_each(|entry| read_mount(config, entry))),
    ("deny", |config, field| set(&mut config.deny, field.texts()?)),
    ("tools", |config, field| set(&mut config.tools, split_commas(&field.texts()?))),
    ("audit", |config, field| set(&mut config.audit, AuditLog::new(field.path()?))),
    ("json", |config, field| set(&mut config.json, field.flag()?)),
    ("component", |config, field| set(&mut config.component, field.path()?)),
    ("limits", |config, field| field.read(LIMITS, &mut config.limits)),
    ("http", |config, field| field.read(HTTP, &mut config.http)),
    ("tenants", |config, field| field.entries()?.iter().try_for_each(|entry| read_tenant(config, entry))),
];

const TERMS: &[Key<Terms>] = &[
    ("readOnly", |terms, field| set(&mut terms.read_only, field.flag()?)),
    ("maxBytes", |terms, field| set(&mut terms.max_bytes, field.size()?)),
    ("quota", |terms, field| set(&mut terms.quota, field.size()?)),
];

const MOUNT: &[Key<Mount>] = &[
    ("path", |mount, field| set(&mut mount.path, field.path()?)),
    ("readOnly", |mount, field| set(&mut mount.read_only, field.flag()?)),
];

const LIMITS: &[Key<Limits>] = &[
    ("timeoutMs", |limits, field| set(&mut limits.timeout_ms, field.count()?)),
    ("memory", |limits, field| set(&mut limits.memory, field.size()?)),
    ("handles", |limits, field| set(&mut limits.handles, field.count()?)),
    ("pathLength", |limits, field| set(&mut limits.path_length, field.count()?)),
    ("directoryEntries", |limits, field| set(&mut limits.directory_entries, field.count()?)),
    ("bytesWritten", |limits, field| set(&mut limits.bytes_written, field.size()?)),
    ("bytesReturned", |limits, field| set(&mut limits.bytes_returned, field.size()?)),
];

const HTTP: &[Key<Http>] = &[
    ("allowedHosts", |http, field| set(&mut http.allowed_hosts, field.texts()?)),
    ("allowedOrigins", |http, field| set(&mut http.allowed_origins, origins(field)?)),
    ("maxBodyBytes", |http, field| set(&mut http.max_body_bytes, field.size()?)),
    ("clientTimeoutMs", |http, field| set(&mut http.client_timeout, Duration::from_millis(field.count()?))),
    ("maxConnections", |http, field| set(&mut http.max_connections, field.count()? as usize)),
    ("maxCalls", |http, field| set(&mut http.max_calls, field.count()? as usize)),
    ("maxCallsPerTenant", |http, field| set(&mut http.max_calls_per_tenant, field.count()? as usize)),
    ("maxRunningPerTenant", |http, field| set(&mut http.max_running_per_tenant, field.count()? as usize)),
    ("maxOpenTenants", |http, field| set(&mut http.max_open_tenants, field.count()? as usize)),
];

pub fn load(path: &Path) -> Result<Config> {
    let tree = syntax::parse(path)?;
    let (top, mut config) = (Field::top(path, &tree), Config::default());
    if HARNESS_KEYS.iter().any(|key| top.get(key).is_some()) {
        read_harness(&top, &mut config)?;
    } else {
        top.read(KEYS, &mut config)?;
    }
    Ok(config)
}

fn read_harness(top: &Field<'_>, config: &mut Config) -> Result<()> {
    // Ignoring one of ours here, such as `readOnly`, would grant more than its writer meant.
    if let Some(misplaced) = ["readOnly", "deny", "quota"].iter().find_map(|key| top.get(key)) {
        return Err(misplaced.error(format_args!("belongs under the `config` of the pack {PACK}")));
    }
    let is_ours =
        |entry: &Field<'_>| entry.get("pack").is_some_and(|pack| pack.text().is_ok_and(|pack| pack == PACK));
    let mut entries = top.get("capabilities").map(|list| list.items()).unwrap_or_default();
    entries.retain(is_ours);
    let entry = match entries.as_slice() {
        [entry] => entry,
        [] => {
            return Err(
                top.error(format_args!("is a harness file without the pack {PACK}, so it grants nothing"))
            );
        }
        [_, second, ..] => return Err(second.error(format_args!("names the pack {PACK} twice"))),
    };
    for field in entry.entries()? {
        match field.key {
            "pack" | "version" => {}
            "config" => field.read(KEYS, config)?,
            key if entry.get("config").is_some_and(|inner| inner.get(key).is_some()) => {
                return Err(field.error("is also given under `config`. Keep one"));
            }
            _ => field.read_entry(KEYS, config)?,
        }
    }
    config.tools.get_or_insert_with(|| PACK_TOOLS.map(String::from).into());
    Ok(())
}

fn read_mount(config: &mut Config, field: &Field<'_>) -> Result<()> {
    let mut read = Mount { path: Default::default(), read_only: false };
    field.read(MOUNT, &mut read)?;
    if field.key == ROOT || field.get("path").is_none() {
        return Err(field.error("needs a plain name and a `path`"));
    }
    mount(config, field.key, read)
}

fn read_tenant(config: &mut Config, field: &Field<'_>) -> Result<()> {
    tokens::check_tenant(field.key).map_err(|why| field.error(format_args!("is wrong: {why}")))?;
    field.read(TERMS, config.tenants.entry(field.key.into()).or_default())
}

/// With the scheme's port spelt out, since rmcp takes a missing one to mean any.
fn origins(field: &Field<'_>) -> Result<Vec<String>> {
    let complete = |origin: &String| {
        let origin = origin.trim_end_matches('/');
        let (usual_port, host) = match origin.split_once("://") {
            Some(("https", host)) => (":443", host),
            Some(("http", host)) => (":80", host),
            Some((_, host)) => ("", host),
            None => return Err(field.error(format_args!("needs a scheme in {origin:?}, such as https://"))),
        };
        let has_port = host.rsplit(']').next().is_some_and(|end| end.contains(':'));
        Ok([origin, if has_port { "" } else { usual_port }].concat())
    };
    field.texts()?.iter().map(complete).collect()
}

fn split_commas(texts: &[String]) -> Vec<String> {
    texts.iter().flat_map(|text| text.split(',')).map(|name| name.trim().into()).collect()
}

fn mount(config: &mut Config, name: &str, mount: Mount) -> Result<()> {
    config.folders.insert(name.into(), mount);
    Ok(())
}

fn set<T>(target: &mut T, value: impl Into<T>) -> Result<()> {
    *target = value.into();
    Ok(())
}
