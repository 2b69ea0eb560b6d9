//! The real binary: its commands, its config files, and MCP over stdio.

mod cache;
mod check;
mod commands;
mod config;
mod stdio;
#[path = "../support/mod.rs"]
mod support;
