//! What the HTTP server can still reach once it has started.

use std::path::Path;

use anyhow::Result;
use rootbound::internal;

use super::tenants::Tenants;
use crate::compiler;
use crate::sys::second_wall::{Reach, Right, Status};
use crate::sys::sockets;
use crate::values::Mount;

/// The audit log and the listening socket are open already, and need no right.
pub fn raise(tenants: &Tenants, token_file: Option<&Path>) -> Result<Status> {
    let config = &tenants.config;
    let mut reach = Reach::of_roots(&tenants.folders)?;
    for folder in &tenants.folders {
        // A tenant's folders are made on first use, even those that it may only read.
        if config.folders.get(&folder.name).is_some_and(Mount::is_per_tenant) {
            reach.add(&folder.path, Right::MakeFolders)?;
        }
    }
    let can_write = tenants.folders.iter().any(|folder| folder.writable);
    if let Some(top) = config.history.top_folder().filter(|_| config.keeps_history() && can_write) {
        let made = internal::make_history_folder(&top);
        if let Err(error) = made.and_then(|()| reach.add(&top, Right::KeepHistory)) {
            tracing::warn!("the history cannot be kept in {}: {error}", top.display());
        }
    }
    if let Some(file) = token_file {
        // Each change makes a new file, so the right has to be on its folder. A link has two of those.
        for path in [std::path::absolute(file)?, file.canonicalize()?] {
            reach.add(path.parent().unwrap_or(&path), Right::ReadKnownFiles)?;
        }
    }
    if let Some(cache) = compiler::prepare(&tenants.runtime, None) {
        reach.add(&cache, Right::Read)?;
    }
    reach.add_system_files();
    if let Err(error) = sockets::forbid() {
        tracing::warn!(%error, "this system cannot keep the server from making sockets");
    }
    reach.raise()
}
