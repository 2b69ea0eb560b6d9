//! What the review's process can still reach once it has started.

use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rootbound::internal::{self, RootHistory};
use rootbound::{Runtime, Sandbox};

use crate::compiler;
use crate::sys::second_wall::{Reach, Right, Status};
use crate::sys::sockets;

/// The folder beside the histories in which a document's versions lie while they are read.
const SCRATCH: &str = "review";
/// What has been there for this long was left by a process that was killed.
const STALE_AFTER: Duration = Duration::from_hours(1);

/// The listening socket is open already, and needs no right.
pub fn raise(runtime: &Runtime, sandbox: &Sandbox, histories: &[RootHistory]) -> Result<Status> {
    let mut reach = Reach::of_sandbox(&sandbox.roots(), histories)?;
    if let Some(top) = histories.first().and_then(|history| history.folder.parent())
        && let Err(error) = use_scratch(&top.join(SCRATCH), &mut reach)
    {
        tracing::warn!("documents cannot be shown as text, since {} cannot be used: {error}", top.display());
    }
    if let Some(cache) = compiler::prepare(runtime, None) {
        reach.add(&cache, Right::Read)?;
    }
    reach.add_system_files();
    if let Err(error) = sockets::forbid() {
        tracing::warn!(%error, "this system cannot keep the server from making sockets");
    }
    reach.raise()
}

fn use_scratch(folder: &Path, reach: &mut Reach) -> io::Result<()> {
    internal::make_history_folder(folder)?;
    for entry in folder.read_dir()?.flatten() {
        let age = entry.metadata().ok().and_then(|metadata| metadata.modified().ok()?.elapsed().ok());
        if age > Some(STALE_AFTER) {
            // The next start tries again.
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
    tempfile::env::override_temp_dir(folder).map_err(|_| io::Error::other("another is in use"))?;
    reach.add(folder, Right::KeepHistory)
}
