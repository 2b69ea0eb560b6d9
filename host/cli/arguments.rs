//! The command line. These definitions drive parsing, `--help` and completions.

use std::path::PathBuf;
use std::time::SystemTime;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use rootbound::internal;

use crate::values::{Mount, parse_count, parse_end, parse_moment, parse_mount, parse_path, parse_size};

const EXAMPLES: &str = r#"Examples:
  rootbound serve ~/project
  rootbound serve ~/project ~/notes --deny private/ --allow .env.test
  rootbound call grep '{"pattern": "TODO"}' --root . --read-only
  rootbound review ~/project
  rootbound undo ~/project --session last
  rootbound check --config rootbound.yaml

Exit status: 0 done, 1 the tool gave an error or nothing was undone, 2 wrong usage or config."#;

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
        #[command(flatten)]
        folders: Folders,
        /// Serve Streamable HTTP at /mcp on this address, such as 127.0.0.1:8080
        #[arg(long, value_name = "ADDR")]
        http: Option<String>,
        /// Require a bearer token from this file; its tenant replaces {tenant} in roots
        #[arg(long, value_name = "FILE", value_parser = path(), requires = "http")]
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
    /// Open a local page to look over what was changed, drop some of it, and approve held changes
    Review {
        #[command(flatten)]
        review: ReviewFlags,
        #[command(flatten)]
        grant: GrantFlags,
    },
    #[command(flatten)]
    History(HistoryCommand),
    /// List the tools that a grant offers; with --json, their schemas
    Tools {
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Show what an agent could reach, and what is risky about it; this changes nothing
    Check {
        #[command(flatten)]
        folders: Folders,
        /// Taken so that a `serve` command can be checked as it stands
        #[arg(long, value_name = "ADDR", hide = true)]
        http: Option<String>,
        /// Check the grant as served with this token file
        #[arg(long, value_name = "FILE", value_parser = path())]
        tokens: Option<PathBuf>,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Write an embedded WebAssembly component to a file
    Component {
        /// Which one
        #[arg(default_value = "full")]
        which: Which,
        /// Where to write it
        #[arg(short, long, value_name = "FILE", value_parser = path())]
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
    /// Put an embedded part into the cache, or each that stdin names
    #[command(hide = true)]
    Compile { part: Option<String> },
}

#[derive(Subcommand)]
pub enum HistoryCommand {
    /// Show what was changed, newest first; with --json, one object a line
    Log {
        #[command(flatten)]
        select: SelectFlags,
        /// Show only this many entries
        #[arg(short = 'n', long, value_name = "N", value_parser = parse_count)]
        limit: Option<u64>,
        /// Show each call's diff
        #[arg(short, long)]
        patch: bool,
        /// Show documents as their text, as on a terminal
        #[arg(long, requires = "patch")]
        text: bool,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Show the last change, or the net change of a selection, as a patch that `git apply` takes
    Diff {
        #[command(flatten)]
        select: SelectFlags,
        /// Show one line for each file instead
        #[arg(long)]
        stat: bool,
        /// Show documents such as DOCX, XLSX and PDF as their text, as on a terminal
        #[arg(long)]
        text: bool,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Take back the last change, or a selection; to redo, undo the undo's id
    Undo {
        #[command(flatten)]
        select: SelectFlags,
        /// Show what would happen, and change nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Make a held change, just as `rootbound diff ID` shows it
    Approve {
        #[command(flatten)]
        held: HeldFlags,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// Drop a held change
    Reject {
        #[command(flatten)]
        held: HeldFlags,
        #[command(flatten)]
        grant: GrantFlags,
    },
    /// List every history with its folder, size and last change, or delete one
    #[command(mut_args = |flag| flag.global(true))]
    History {
        #[command(subcommand)]
        action: Option<HistoriesCommand>,
        #[command(flatten)]
        grant: GrantFlags,
    },
}

#[derive(Subcommand)]
pub enum HistoriesCommand {
    /// Delete a folder's history, so that nothing in it can be undone
    Forget {
        /// The folder, as `rootbound history` shows it
        #[arg(value_parser = path(), value_hint = ValueHint::DirPath)]
        dir: PathBuf,
    },
}

#[derive(Args)]
pub struct Folders {
    /// The first is the root; each further one is a mount, reached by its name or its full path
    #[arg(value_name = "DIR", value_parser = path(), value_hint = ValueHint::DirPath, conflicts_with = "root")]
    pub dirs: Vec<PathBuf>,
}

#[derive(Args)]
pub struct ReviewFlags {
    /// The folder [default: the nearest from here up that has a history, or else this one]
    #[arg(value_parser = path(), value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// Only print the page's address, and open no browser
    #[arg(long)]
    pub no_open: bool,
    /// Use the history of the folder that had this path before
    #[arg(long)]
    pub force: bool,
    /// The tenant who replaces {tenant} in the grant's paths
    #[arg(long, value_name = "ID")]
    pub tenant: Option<String>,
}

#[derive(Args)]
pub struct HeldFlags {
    /// The id that `rootbound log` shows, after a folder [default: the nearest from here up that has a history]
    #[arg(value_name = "DIR|ID", value_parser = path(), required = true, num_args = 1..=2)]
    pub targets: Vec<PathBuf>,
    /// The tenant who replaces {tenant} in the grant's paths
    #[arg(long, value_name = "ID")]
    pub tenant: Option<String>,
}

#[derive(Args, Default)]
pub struct SelectFlags {
    /// A folder [default: the nearest from here up that has a history], and ids that `rootbound log` shows
    #[arg(value_name = "DIR|ID", value_parser = path(), value_hint = ValueHint::DirPath)]
    pub targets: Vec<PathBuf>,
    /// That entry and all later ones, the last 10m or 2h, or from a time such as 14:30 or 2026-12-25
    #[arg(long, value_name = "ID|10m|TIME", value_parser = |text: &str| moment(text, parse_moment))]
    pub since: Option<Moment>,
    /// That entry and all earlier ones, or up to that time
    #[arg(long, value_name = "ID|10m|TIME", value_parser = |text: &str| moment(text, parse_end))]
    pub until: Option<Moment>,
    /// The calls of one session, by the id that `rootbound log` shows
    #[arg(long, value_name = "ID|last", value_parser = session)]
    pub session: Option<String>,
    /// Only this file or folder, or what this gitignore pattern matches; !PATH leaves it out; repeatable
    #[arg(long, value_name = "PATH|GLOB")]
    pub path: Vec<String>,
    /// Use the history of the folder that had this path before. An undo also overrides conflicts, and keeps what it replaces
    #[arg(long)]
    pub force: bool,
    /// The tenant who replaces {tenant} in the grant's paths
    #[arg(long, value_name = "ID")]
    pub tenant: Option<String>,
}

#[derive(Clone)]
pub enum Moment {
    Entry(String),
    Time(SystemTime),
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Which {
    /// The tools for files, documents and tables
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
    /// Show each token's tenant, id and date
    List {
        /// The token file, which holds only hashes
        #[arg(long, value_name = "FILE", value_parser = path())]
        tokens: PathBuf,
    },
    /// Revoke all of a tenant's tokens, or one of them
    Remove {
        #[command(flatten)]
        flags: TokenFlags,
        /// Only the token that `token list` shows with this id
        #[arg(long)]
        id: Option<String>,
    },
}

#[derive(Args)]
pub struct TokenFlags {
    /// Lower-case letters, digits, and - _ . between them
    pub tenant: String,
    /// The token file, which holds only hashes
    #[arg(long, value_name = "FILE", value_parser = path())]
    pub tokens: PathBuf,
}

#[derive(Args)]
#[command(next_help_heading = "Grant")]
pub struct GrantFlags {
    /// The folder that the agent works in [default: ./output, without --mount or --config]
    #[arg(long, value_name = "DIR", value_parser = path(), value_hint = ValueHint::DirPath)]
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
    /// Let paths that match this pattern be read, but not made, changed, moved or removed; repeatable
    #[arg(long, value_name = "GLOB")]
    pub deny_write: Vec<String>,
    /// Hold a change to a path that matches this pattern until a person approves it; repeatable
    #[arg(long, value_name = "GLOB")]
    pub ask: Vec<String>,
    /// Lift the built-in guards and the ignore files for paths that match, or with '*' for all; repeatable
    #[arg(long, value_name = "GLOB")]
    pub allow: Vec<String>,
    /// Cut a result's content here, and refuse larger writes [default: 1048576]
    #[arg(long, value_name = "N", value_parser = parse_size)]
    pub max_bytes: Option<u64>,
    /// Cap a result's whole text at this many characters [default: what the MCP client takes, or 39,000 bytes]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    pub max_chars: Option<u64>,
    /// The most that the writable roots may hold, such as 10MB or 1GiB
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    pub quota: Option<u64>,
    /// Offer only these tools, and fetch_full_result
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub tools: Option<Vec<String>>,
    /// Append one JSON line for each call to this file
    #[arg(long, value_name = "FILE", value_parser = path())]
    pub audit: Option<PathBuf>,
    /// Keep the history, with copies of changed files, here [default: $XDG_STATE_HOME/rootbound; off for HTTP]
    #[arg(long, value_name = "DIR", value_parser = path(), value_hint = ValueHint::DirPath)]
    pub history: Option<PathBuf>,
    /// Keep no history, so that nothing can be undone
    #[arg(long, conflicts_with = "history")]
    pub no_history: bool,
    /// Give results as JSON
    #[arg(long)]
    pub json: bool,
    /// Run this component instead of the embedded one, under the same grant
    #[arg(long, value_name = "FILE", value_parser = path())]
    pub component: Option<PathBuf>,
    /// Read the grant from YAML or JSON; flags win, but cannot undo readOnly, deny, denyWrite or ask
    #[arg(long, value_name = "FILE", value_parser = path())]
    pub config: Option<PathBuf>,
    /// A config's keys as JSON, with no variable filled in. The packages start the binary this way
    #[arg(long, value_name = "JSON", conflicts_with = "config", hide = true)]
    pub grant: Option<String>,
}

impl HistoryCommand {
    pub fn grant(&self) -> &GrantFlags {
        let (Self::Log { grant, .. }
        | Self::Diff { grant, .. }
        | Self::Undo { grant, .. }
        | Self::Approve { grant, .. }
        | Self::Reject { grant, .. }
        | Self::History { grant, .. }) = self;
        grant
    }
}

impl GrantFlags {
    /// Whether these name no folder, so that the default root is meant.
    pub fn is_bare(&self) -> bool {
        self.root.is_none() && self.config.is_none() && self.grant.is_none() && self.mount.is_empty()
    }
}

/// A flag's path, with `~` and variables filled in.
fn path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| parse_path(path).map_err(|why| format!("it {why}")))
}

fn as_id(text: &str) -> Option<String> {
    Some(text.trim().to_ascii_lowercase()).filter(|id| internal::is_entry_id(id))
}

fn session(text: &str) -> Result<String, &'static str> {
    let last = text.trim().eq_ignore_ascii_case("last").then(|| "last".into());
    last.or_else(|| as_id(text))
        .ok_or("expected `last`, or the eight letters that `rootbound log` shows for a session")
}

fn moment(text: &str, parse: fn(&str) -> Option<SystemTime>) -> Result<Moment, &'static str> {
    let advice = "expected an entry's id, a length of time such as 10m, or a time such as 14:30 or \"2026-12-25 14:30\"";
    as_id(text).map(Moment::Entry).or_else(|| parse(text).map(Moment::Time)).ok_or(advice)
}
