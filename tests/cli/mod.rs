//! The real binary: its commands, its config files, and MCP over stdio.

mod cache;
mod check;
mod clients;
mod commands;
mod config;
mod grants;
mod queues;
mod server;
mod stdio;
