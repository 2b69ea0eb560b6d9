//! A granted folder, which may be a different one for each tenant.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::paths::settle_path;
use super::variables::expand;

/// Stands for the tenant in a root or mount.
pub const TENANT: &str = "{tenant}";

#[derive(Clone)]
pub struct Mount {
    pub path: PathBuf,
    pub read_only: bool,
}

/// Reads `NAME=DIR[:ro]`.
pub fn parse_mount(text: &str) -> Result<(String, Mount), String> {
    let about_it = |why| format!("it {why}");
    let parts = text.split_once('=').filter(|(name, path)| !matches!(*name, "" | ".") && !path.is_empty());
    let (name, path) = parts.ok_or("expected NAME=DIR or NAME=DIR:ro")?;
    let path = expand(path).map_err(about_it)?;
    let (path, read_only) = match path.rsplit_once(':') {
        Some((path, "ro")) => (path, true),
        Some((path, "rw")) => (path, false),
        // A misspelt `:ro` must not create a writable folder of that name.
        Some((_, mode)) if !mode.contains(std::path::is_separator) => {
            return Err(format!(
                "{mode:?} is not a mode. Use :ro, or end a folder with a colon in its name with :rw"
            ));
        }
        _ => (path.as_str(), false),
    };
    Ok((name.into(), Mount { path: settle_path(path.into()).map_err(about_it)?, read_only }))
}

/// `tenant` is a checked id.
pub fn fill_tenant(path: &Path, tenant: Option<&str>) -> PathBuf {
    let fill = |name: &OsStr| match name.to_str().zip(tenant) {
        Some((name, tenant)) => name.replace(TENANT, tenant).into(),
        None => name.to_owned(),
    };
    path.iter().map(fill).collect()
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
