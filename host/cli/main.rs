//! The `rootbound` command: an MCP server and a command line around the library.

#![deny(unsafe_code)]

mod arguments;
mod check;
mod commands;
mod compiler;
mod config;
mod folders;
mod history;
mod http;
mod mcp;
mod review;
mod stdio;
mod sys;
mod terminal;
mod tokens;
mod values;

use std::process::ExitCode;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::arguments::{Cli, Command};

/// A tool answered with an error, nothing could be undone, or a check found the wall broken.
const FAILED: u8 = 1;
/// The command line or the config is wrong. clap uses the same.
const MISUSED: u8 = 2;

fn main() -> ExitCode {
    let command = Cli::parse().command;
    start_logging(matches!(command, Command::Serve { http: Some(_), .. }));
    match commands::run(command) {
        Ok(code) => code,
        // Such as `| head`: the reader has what it wanted.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &std::io::Error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("rootbound: {error:#}");
            ExitCode::from(MISUSED)
        }
    }
}

/// To stderr, because stdout carries results. Libraries stay quiet: their logs can quote requests.
fn start_logging(as_json: bool) {
    let level =
        std::env::var("ROOTBOUND_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(Level::INFO);
    let logs = tracing_subscriber::registry().with(Targets::new().with_target("rootbound", level));
    let format = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    if as_json {
        logs.with(format.json().flatten_event(true)).init();
    } else {
        logs.with(format.without_time()).init();
    }
}
