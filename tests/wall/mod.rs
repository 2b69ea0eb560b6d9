//! The wall against a guest that does not cooperate, crashes, and busy neighbours.

mod crashes;
mod deny;
mod deny_write;
mod escapes;
mod guards;
mod limits;
mod links;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
mod macos_errors;
mod model;
mod nesting;
mod quota;
mod races;
mod raw_model;
mod read_only;
mod replacing;
mod start;
mod tally;
mod unprivileged;
