//! The wall against a guest that does not cooperate, crashes, and busy neighbours.

mod crashes;
mod deny;
mod escapes;
mod limits;
mod links;
mod model;
mod probe;
mod quota;
mod races;
mod read_only;
mod replacing;
mod start;
#[path = "../support/mod.rs"]
mod support;
mod unprivileged;
