//! The command line. These definitions drive parsing, `--help` and completions.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint, value_parser};

use crate::config::{Mount, parse_size};

const EXAMPLES: &str = r#"Examples:
  rootbound serve --root ~/project --deny .env
  rootbound call grep '{"pattern": "TODO"}' --root . --read-only
  rootbound check --config rootbound.yaml

Exit status: 0 done, 1 the tool gave an error, 2 wrong usage or config."#;

/// File tools for AI agents that cannot leave their root.
#[derive(Parser)]
#[command(name = "rootbound", version, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Serve the tools over MCP, on stdio unless --http is given
    Serve {
        /// Serve Streamable HTTP at /mcp on this address, such as 127.0.0.1:8080
        #[arg(long, value_name = "ADDR")]
        http: Option<String>,
        /// Require a bearer token from this file; its tenant replaces {tenant} in roots
        #[arg(long, value_name = "FILE", requires = "http")]
        tokens: Option<PathBuf>,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Call one tool and print its result
    Call {
        /// The tool's name; `rootbound tools` lists them
        tool: String,
        /// Its arguments as a JSON object, or - to read them from stdin
        #[arg(value_name = "JSON", default_value = "{}")]
        arguments: String,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// List the tools that a grant offers; with --json, their schemas
    Tools {
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Show what an agent could reach, and what is risky about it
    Check {
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Write an embedded WebAssembly component to a file
    Component {
        /// Which one
        #[arg(default_value = "full")]
        which: Which,
        /// Where to write it
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Manage the bearer tokens of the HTTP server
    #[command(subcommand)]
    Token(TokenCommand),
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Which {
    /// The file tools and the document tools
    Full,
    /// The file tools alone
    Files,
    /// One function for each tool, for hosts that turn exports into tools
    Flat,
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token for a tenant and print it, this once
    Add(TokenFlags),
    /// Revoke all of a tenant's tokens
    Remove(TokenFlags),
}

#[derive(Args)]
pub struct TokenFlags {
    /// Lower-case letters, digits, and - _ . between them
    pub tenant: String,
    /// The token file, which holds only hashes
    #[arg(long, value_name = "FILE")]
    pub tokens: PathBuf,
}

#[derive(Args)]
#[command(next_help_heading = "Grant")]
pub struct GrantFlags {
    /// The folder that the agent works in [default: ./output, without --mount or --config]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub root: Option<PathBuf>,
    /// Change nothing, and offer no writing tool
    #[arg(long)]
    pub read_only: bool,
    /// Send paths that start with NAME/ to DIR, read-only with :ro; repeatable
    #[arg(long, value_name = "NAME=DIR[:ro]", value_parser = parse_mount)]
    pub mount: Vec<(String, Mount)>,
    /// Hide paths that match this gitignore pattern; repeatable
    #[arg(long, value_name = "GLOB")]
    pub deny: Vec<String>,
    /// Cut a result's content here, and refuse larger writes [default: 1048576]
    #[arg(long, value_name = "N", value_parser = parse_size)]
    pub max_bytes: Option<u64>,
    /// Cap a result's whole text at this many characters
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub max_chars: Option<u64>,
    /// The most that the writable roots may hold, such as 10MB or 1GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub quota: Option<u64>,
    /// Offer only these tools, and fetch_full_result
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub tools: Option<Vec<String>>,
    /// Append one JSON line for each call to this file
    #[arg(long, value_name = "FILE")]
    pub audit: Option<PathBuf>,
    /// Give results as JSON
    #[arg(long)]
    pub json: bool,
    /// Run this component instead of the embedded one, under the same grant
    #[arg(long, value_name = "FILE")]
    pub component: Option<PathBuf>,
    /// Read the grant from YAML or JSON; flags win, but cannot undo readOnly or deny
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

fn parse_mount(text: &str) -> Result<(String, Mount), String> {
    let parts = text.split_once('=').filter(|(name, path)| !matches!(*name, "" | ".") && !path.is_empty());
    let (name, path) = parts.ok_or("expected NAME=DIR or NAME=DIR:ro")?;
    let (path, read_only) = match path.rsplit_once(':') {
        Some((path, "ro")) => (path, true),
        Some((path, "rw")) => (path, false),
        // A misspelt `:ro` must not create a writable folder of that name.
        Some((_, mode)) if !mode.contains('/') => {
            return Err(format!(
                "{mode:?} is not a mode. Use :ro, or end a folder with a colon in its name with :rw"
            ));
        }
        _ => (path, false),
    };
    Ok((name.into(), Mount { path: path.into(), read_only }))
}
