//! `rootbound log`, `diff`, `undo`, `approve`, `reject` and `history`.

mod changes;
mod diff;
mod find;
mod held;
mod list;
mod log;
mod select;
mod undo;

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use rootbound::{HistoryError, Runtime, Sandbox, Selection, UndoOptions, internal};
use serde_json::json;

use self::find::Histories;
use crate::arguments::{GrantFlags, HeldFlags, HistoriesCommand, HistoryCommand, ReviewFlags, SelectFlags};
use crate::config::{Config, DEFAULT_ROOT};
use crate::sys::second_wall::Reach;
use crate::terminal::{printable_json, printable_path};
use crate::values::{Mount, TENANT};
use crate::{FAILED, tokens};

/// A history, opened for one command.
pub struct Opened {
    pub runtime: Runtime,
    pub sandbox: Sandbox,
    /// Why this may not be the history that was meant. They have been printed.
    pub warnings: Vec<String>,
    selection: Selection,
    has_ids: bool,
    as_json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Log,
    Diff,
    Undo,
    Review,
}

pub fn run(command: HistoryCommand) -> Result<ExitCode> {
    let as_json = command.grant().json;
    let Err(error) = try_run(command) else { return Ok(ExitCode::SUCCESS) };
    let (code, message) = match error.downcast_ref() {
        None | Some(HistoryError::Usage(_)) => return Err(error),
        Some(HistoryError::Failed(failure)) => (failure.code(), failure.message().into()),
        Some(other) => (other.code(), other.to_string()),
    };
    if as_json {
        println!(
            "{}",
            printable_json(&json!({"error": format!("{code}: {message}"), "code": code.as_str()}))
        );
    }
    eprintln!("rootbound: {message}");
    if let Some(HistoryError::Conflict(_)) = error.downcast_ref() {
        eprintln!(
            "--force overrides this, and keeps what it replaces. To undo the later calls too, give their ids, or use --since."
        );
    }
    Ok(ExitCode::from(FAILED))
}

fn try_run(command: HistoryCommand) -> Result<()> {
    let reads_documents = |is_asked: bool| is_asked || stdout().is_terminal();
    match command {
        HistoryCommand::Log { select, limit, patch, text, grant } => {
            let Opened { runtime, sandbox, selection, has_ids, as_json, .. } =
                open(grant, &select, Purpose::Log)?;
            ensure!(!(patch && as_json), "-p cannot be used with --json");
            let mut log = sandbox.log(&selection)?;
            if let Some(diff) = patch.then(|| log.diff()).filter(|_| reads_documents(text)) {
                diff.documents_as_text(&runtime);
            }
            log::print(log, &log::Options { limit, as_json, has_patches: patch, shows_all_changes: has_ids })
        }
        HistoryCommand::Diff { select, stat, text, grant } => {
            let Opened { runtime, sandbox, selection, as_json, .. } = open(grant, &select, Purpose::Diff)?;
            let mut diff = sandbox.diff(&selection)?;
            if reads_documents(text) {
                diff.documents_as_text(&runtime);
            }
            diff::print(diff, stat, as_json)
        }
        HistoryCommand::Undo { select, dry_run, grant } => {
            let Opened { sandbox, selection, as_json, .. } = open(grant, &select, Purpose::Undo)?;
            // The tree is the agent's, so the operator's undo gets both walls too.
            Reach::of_sandbox(&sandbox.roots(), &internal::histories(&sandbox))?.raise()?;
            let undone = sandbox.undo(&selection, UndoOptions::new().dry_run(dry_run).force(select.force))?;
            undo::print(&undone, dry_run, as_json)
        }
        HistoryCommand::Approve { held, grant } => {
            let (Opened { sandbox, as_json, .. }, id) = open_held(grant, held)?;
            held::print_approved(&sandbox.approve(&id)?, as_json)
        }
        HistoryCommand::Reject { held, grant } => {
            let (Opened { sandbox, as_json, .. }, id) = open_held(grant, held)?;
            sandbox.reject(&id)?;
            held::print_rejected(&id, as_json)
        }
        HistoryCommand::History { action: None, grant } => list::print(&Config::new(grant)?),
        HistoryCommand::History { action: Some(HistoriesCommand::Forget { dir }), grant } => {
            list::forget(&Config::new(grant)?, &dir)
        }
    }
}

/// Also raises the second wall, and returns the held change's id.
fn open_held(flags: GrantFlags, HeldFlags { targets, tenant }: HeldFlags) -> Result<(Opened, String)> {
    let select = SelectFlags { targets, tenant, ..SelectFlags::default() };
    let Ok([id]) = <[String; 1]>::try_from(select.targets(flags.grant.is_none())?.1) else {
        bail!("give one id, as `rootbound log` shows it");
    };
    let opened = open(flags, &select, Purpose::Undo)?;
    let mut reach = Reach::of_sandbox(&opened.sandbox.roots(), &internal::histories(&opened.sandbox))?;
    reach.add_system_files();
    reach.raise().map(|_| (opened, id))
}

/// A folder that has no history yet will do.
pub fn open_for_review(flags: GrantFlags, review: ReviewFlags) -> Result<Opened> {
    let ReviewFlags { dir, force, tenant, .. } = review;
    if let Some(dir) = dir.as_ref().filter(|dir| !dir.is_dir()) {
        bail!("{} is no folder", printable_path(dir));
    }
    let select = SelectFlags { targets: dir.into_iter().collect(), force, tenant, ..SelectFlags::default() };
    open(flags, &select, Purpose::Review)
}

/// Unlike a server, this makes no folder.
fn open(flags: GrantFlags, select: &SelectFlags, purpose: Purpose) -> Result<Opened> {
    let (dir, ids) = select.targets(flags.grant.is_none())?;
    ensure!(dir.is_none() || flags.root.is_none(), "give a folder or --root, not both");
    // A program's paths start at the root, wherever it runs.
    let (is_bare, working) =
        (flags.is_bare(), std::env::current_dir().ok().filter(|_| flags.grant.is_none()));
    let tenant = select.tenant.as_deref();
    let mut config = Config::new(flags)?.with_history_for_commands(tenant)?;
    match tenant {
        Some(tenant) => {
            tokens::check_tenant(tenant).map_err(|why| anyhow::anyhow!("--tenant is wrong: {why}"))?
        }
        None => ensure!(!config.needs_tenant(), "a path holds {TENANT}: say whose with --tenant"),
    }
    let histories = Histories::new(config.history.folder_of(tenant).unwrap_or_default());
    let dir = dir.or_else(|| histories.holding(ids.first().filter(|_| is_bare)?));
    if let Some(path) = choose_root(&histories, dir, is_bare, purpose)? {
        config.folders.insert(".".into(), Mount { path, read_only: false });
    }
    let folders = config.folders_of(tenant);
    if let Some((_, missing)) = folders.iter().find(|(_, mount)| !mount.path.exists()) {
        bail!(
            "{} does not exist. Give the same --root or --config as the server has",
            missing.path.display()
        );
    }
    let reals: Vec<_> = folders.iter().map(|(_, mount)| internal::real_path(&mount.path)).collect();
    let mut warnings = Vec::new();
    for (real, other) in reals.iter().filter_map(|real| Some((real, histories.likely(real)?))) {
        match (select.force, purpose) {
            (true, _) => config.history.given.push((real.clone(), other.folder.clone())),
            (false, Purpose::Review) => warnings.push(find::of_another_folder(real, other).to_string()),
            (false, _) => bail!(find::of_another_folder(real, other)),
        }
    }
    let (looking, runtime) = (config.clone().for_looking(), config.runtime().build()?);
    let config = if matches!(purpose, Purpose::Undo | Purpose::Review) { &config } else { &looking };
    let sandbox = runtime.sandbox(config.grant_of(config.folders_of(tenant), tenant))?;

    let own = std::cell::LazyCell::new(|| find::latest_call(&sandbox));
    for inner in reals.iter().flat_map(|real| histories.inside(real)) {
        let grant = looking.grant_of([(".", Mount { path: inner.into(), read_only: true })], tenant);
        if runtime.sandbox(grant).is_ok_and(|inner| find::latest_call(&inner) > *own) {
            let path = printable_path(inner);
            let why = format!(
                "a later change was made through the root {path}, which has a history of its own. Give that folder"
            );
            let is_wrong_call = matches!(purpose, Purpose::Diff | Purpose::Undo)
                && select.is_default(&ids)
                && select.path.is_empty();
            ensure!(!is_wrong_call, HistoryError::Unavailable(why + ", or an entry's id"));
            warnings.push(why);
        }
    }
    for real in reals.iter().filter(|real| histories.last_change(real).is_none()) {
        let outer = histories
            .nearest(real)
            .map(|(outer, _)| format!("{} has the history. Give that folder", printable_path(&outer)));
        warnings.extend(outer);
    }
    warn(&warnings);
    let (has_ids, as_json) = (!ids.is_empty(), config.json);
    let selection = select.selection(ids, &sandbox.roots(), working.as_deref());
    Ok(Opened { runtime, sandbox, warnings, selection, has_ids, as_json })
}

/// Returns `None` if the flags say which. Of the nearest root with a history and the default one, the one that was changed
/// last is meant.
fn choose_root(
    histories: &Histories,
    dir: Option<PathBuf>,
    is_bare: bool,
    purpose: Purpose,
) -> Result<Option<PathBuf>> {
    if dir.is_some() || !is_bare {
        return Ok(dir.map(|dir| histories.nearest(&dir).map_or(dir, |(root, _)| root)));
    }
    let default = crate::sys::real_path(Path::new(DEFAULT_ROOT));
    let of_default = default.iter().filter_map(|root| Some((root.clone(), histories.last_change(root)?)));
    let latest =
        histories.nearest(Path::new(".")).into_iter().chain(of_default).max_by_key(|(_, time)| *time);
    let renamed = || crate::sys::real_path(Path::new(".")).filter(|here| histories.likely(here).is_some());
    let why = "no folder from here up has a history. `rootbound history` lists those that do";
    let root = latest
        .map(|(root, _)| root)
        .or_else(renamed)
        .or(default)
        .or_else(|| (purpose == Purpose::Review).then(|| ".".into()));
    Ok(Some(root.ok_or(HistoryError::NothingSelected(why.into()))?))
}

fn warn(warnings: &[String]) {
    for warning in warnings {
        eprintln!("rootbound: warning: {warning}");
    }
}
