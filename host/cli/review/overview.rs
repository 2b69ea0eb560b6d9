//! The held changes, and the log grouped by session.

use std::collections::HashMap;

use jiff::ZonedDateTime;
use rootbound::{HistoryEntry, HistoryError, Sandbox, Selection, Status, internal};
use serde_json::{Value, json};

/// So many of an entry's changes are named. Its diff has all the files.
const CHANGES_NAMED: usize = 5;

struct Session {
    /// The session's id, or for calls that have none their day.
    key: String,
    id: Option<String>,
    /// Newest first.
    calls: Vec<Value>,
}

/// A text that differs after any new entry, held change or answer. It is cheap enough to ask for each second.
pub fn version(sandbox: &Sandbox) -> String {
    let state = |history: &internal::RootHistory| {
        let measure = internal::measure_history(&history.folder);
        measure.map(|measure| measure.map(|measure| (measure.entries, measure.last_change)))
    };
    format!("{:?}", internal::histories(sandbox).iter().map(state).collect::<Vec<_>>())
}

/// The `most` sessions that made the latest calls, each with all of its calls.
pub fn describe(sandbox: &Sandbox, most: usize, warnings: &[String]) -> Result<Value, HistoryError> {
    // Taken first, so that a call made meanwhile makes the page ask again.
    let version = version(sandbox);
    let held: Vec<_> = sandbox.held_changes()?.iter().map(|entry| held_as_json(sandbox, entry)).collect();
    let mut log = sandbox.log(&Selection::new())?;
    log.skip_line_counts();
    let (mut sessions, mut indexes) = (Vec::<Session>::new(), HashMap::new());
    let (mut undos, mut has_older, mut damage) = (Vec::new(), false, None);
    while let Some(entry) = log.next() {
        let entry = match entry {
            Ok(entry) if entry.status == Status::Held => continue,
            Ok(entry) => entry,
            Err(error) if sessions.is_empty() => return Err(error),
            Err(error) => {
                damage = Some(format!("older calls cannot be read: {error}"));
                break;
            }
        };
        if entry.session.is_none() && !entry.undoes.is_empty() {
            undos.extend((!entry.is_undone).then(|| as_json(&entry, CHANGES_NAMED)));
            continue;
        }
        let today = day(&entry);
        let key = entry.session.as_ref().unwrap_or(&today);
        if !indexes.contains_key(key) && sessions.len() < most {
            indexes.insert(key.clone(), sessions.len());
            sessions.push(Session { key: key.clone(), id: entry.session.clone(), calls: Vec::new() });
        }
        if let Some(index) = indexes.get(key) {
            sessions[*index].calls.push(as_json(&entry, CHANGES_NAMED));
            continue;
        }
        has_older = true;
        let is_open = |session: &Session| {
            session.id.as_ref().map_or(session.key == today, |id| log.has_earlier_calls(id))
        };
        if !sessions.iter().any(is_open) {
            break;
        }
    }
    let sessions = sessions.into_iter().map(|Session { key, mut calls, .. }| {
        calls.reverse();
        Value::from_iter([("key", Value::from(key)), ("calls", calls.into())])
    });
    let roots = sandbox.roots();
    Ok(json!({
        "version": version,
        "roots": roots.iter().map(|root| root.path.to_string_lossy()).collect::<Vec<_>>(),
        "isWritable": roots.iter().any(|root| root.writable),
        "held": held,
        "sessions": sessions.collect::<Vec<_>>(),
        "undos": undos,
        "hasOlder": has_older,
        "warnings": warnings.iter().cloned().chain(log.warnings()).chain(damage).collect::<Vec<_>>(),
    }))
}

fn day(entry: &HistoryEntry) -> String {
    ZonedDateTime::try_from(entry.time).map(|time| time.strftime("%Y-%m-%d").to_string()).unwrap_or_default()
}

/// Each step is named, since one that makes or removes an empty folder is in no diff.
fn held_as_json(sandbox: &Sandbox, entry: &HistoryEntry) -> Value {
    let mut json = as_json(entry, usize::MAX);
    let diff = sandbox.diff(&Selection::entry(&entry.id));
    json["isOutdated"] = diff.is_ok_and(|diff| !diff.warnings().is_empty()).into();
    json
}

fn as_json(entry: &HistoryEntry, changes_named: usize) -> Value {
    json!({
        "id": entry.id,
        "time": humantime::format_rfc3339_millis(entry.time).to_string(),
        "tool": entry.tool,
        "tenant": entry.tenant,
        "session": entry.session,
        "client": entry.client,
        "status": entry.status.as_str(),
        "isApproved": entry.is_approved,
        "isUndone": entry.is_undone,
        "isRestorable": entry.is_restorable,
        "undoes": entry.undoes,
        "changes": entry.changes.iter().take(changes_named).map(internal::change_as_json).collect::<Vec<_>>(),
        "changeCount": entry.changes.len(),
    })
}
