//! A person works beside the agent, and loses nothing.

mod dry_runs;
mod kills;
#[cfg(target_os = "linux")]
mod model;
mod plain;
#[cfg(target_os = "linux")]
mod saves;
mod stale;
