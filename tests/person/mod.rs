//! A person works beside the agent, and loses nothing.

mod dry_runs;
mod kills;
mod model;
mod plain;
mod saves;
mod stale;
