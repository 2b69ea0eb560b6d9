//! A grant for the commands that only look. They make no root and no audit log.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rootbound::Grant;
use rootbound::internal::{as_trial, real_path};
use tempfile::TempDir;

use super::Config;
use crate::sys;

/// Empty folders in place of those that a server would make. They go when this is dropped.
pub struct StandIns {
    pub grant: Grant,
    /// The configured path of each missing folder, by its name in the grant.
    pub missing: BTreeMap<String, PathBuf>,
    _folders: Vec<TempDir>,
}

impl StandIns {
    /// This fails where the start of a server would.
    pub fn new(config: &Config) -> Result<Self> {
        let mut looking = config.clone();
        if let Some((log, _)) = looking.audit.take() {
            may_make(&log).with_context(|| format!("cannot open the audit log {}", log.display()))?;
            looking.protected.push(log);
        }
        let mut folders = config.whole_folders()?;
        let paths: Vec<_> = folders.values().map(|mount| real_path(&mount.path)).collect();
        let mut missing = BTreeMap::new();
        let mut stand_ins = Vec::new();
        for (name, mount) in &mut folders {
            if mount.path.exists() || mount.read_only || config.terms.read_only.0 {
                continue;
            }
            let path = real_path(&mount.path);
            let first_made = path.ancestors().take_while(|above| !above.exists()).last();
            let first_made = first_made.filter(|_| config.makes_parents).unwrap_or(&path);
            may_make(first_made).with_context(|| format!("cannot create the root {}", path.display()))?;
            let nested = paths.iter().filter(|other| other.starts_with(&path) || path.starts_with(other));
            ensure!(nested.count() == 1, "the root {} and another are one inside the other", path.display());
            let stand_in = tempfile::tempdir().context("cannot make a temporary folder")?;
            mount.path = stand_in.path().into();
            stand_ins.push(stand_in);
            missing.insert((*name).to_owned(), path);
        }
        Ok(Self { grant: as_trial(looking.grant_of(folders, None)), missing, _folders: stand_ins })
    }
}

fn may_make(path: &Path) -> std::io::Result<()> {
    let path = std::path::absolute(path)?;
    sys::may_write(path.parent().filter(|_| !path.exists()).unwrap_or(&path))
}
