//! `rootbound history`: every history, and deleting one.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bytesize::ByteSize;
use rootbound::HistoryError;
use rootbound::internal::{self, KnownHistory};
use serde_json::json;

use super::log::local_time;
use crate::config::Config;
use crate::terminal::{printable_json, printable_path};

pub fn print(config: &Config) -> Result<()> {
    let mut rows = Vec::new();
    for known in config.history.all_folders().iter().flat_map(|top| internal::known_histories(top)) {
        match internal::measure_history(&known.folder) {
            Ok(measure) => {
                rows.extend(measure.filter(|measure| measure.entries > 0).map(|measure| (known, measure)))
            }
            Err(why) => super::warn(&[why]),
        }
    }
    rows.sort_by_key(|(_, measure)| std::cmp::Reverse(measure.last_change));
    let mut out = stdout().lock();
    for (KnownHistory { folder, root }, measure) in &rows {
        let root = root.as_ref().map(|(path, _)| path);
        if config.json {
            let time = measure.last_change.map(|time| humantime::format_rfc3339_micros(time).to_string());
            let (root, folder) = (root.map(|path| path.to_string_lossy()), folder.to_string_lossy());
            let row = json!({"root": root, "history": folder, "bytes": measure.bytes, "entries": measure.entries, "lastChange": time});
            writeln!(out, "{}", printable_json(&row))?;
        } else {
            let time = measure.last_change.map(local_time).transpose()?.unwrap_or_default();
            let (size, name) = (ByteSize(measure.bytes).to_string(), printable_path(root.unwrap_or(folder)));
            let remark = if root.is_some_and(|path| !path.exists()) { "  [moved or gone]" } else { "" };
            writeln!(out, "{time:19}  {size:>10}  {name}{remark}")?;
        }
    }
    if rows.is_empty() && !config.json {
        eprintln!("rootbound: there is no history yet");
    }
    Ok(())
}

/// `dir` is a root, present or not, or a history's own folder.
pub fn forget(config: &Config, dir: &Path) -> Result<()> {
    let (real, tops) = (internal::real_path(dir), config.history.all_folders());
    let mut own: Vec<PathBuf> = tops.iter().filter_map(|top| internal::history_of(top, &real)).collect();
    own.retain(|folder| !matches!(internal::measure_history(folder), Ok(None)));
    // A running server cannot make its history's folder again, so that stays.
    let is_in_use = !own.is_empty();
    let is_meant = |known: &KnownHistory| {
        internal::real_path(&known.folder) == real
            || known.root.as_ref().is_some_and(|(path, _)| *path == real)
    };
    let others = || {
        tops.iter()
            .flat_map(|top| internal::known_histories(top))
            .filter(is_meant)
            .map(|known| known.folder)
            .collect()
    };
    let folders = if is_in_use { own } else { others() };
    if folders.is_empty() {
        let why = format!("{} has no history. `rootbound history` lists them", printable_path(&real));
        return Err(HistoryError::NothingSelected(why).into());
    }
    for folder in &folders {
        let remove = |entry: std::fs::DirEntry| match entry.file_type()?.is_dir() {
            true => std::fs::remove_dir_all(entry.path()),
            false => std::fs::remove_file(entry.path()),
        };
        let empty = || folder.read_dir()?.try_for_each(|entry| Ok(remove(entry?)?));
        let removed =
            if is_in_use { internal::in_turn(&real, empty) } else { Ok(std::fs::remove_dir_all(folder)?) };
        removed.with_context(|| format!("cannot delete {}", folder.display()))?;
    }
    Ok(writeln!(stdout(), "Deleted the history of {}.", printable_path(&real))?)
}
