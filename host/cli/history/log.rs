//! Printing the log.

use std::io::{BufWriter, Write, stdout};
use std::time::SystemTime;

use anyhow::Result;
use jiff::ZonedDateTime;
use rootbound::{HistoryEntry, Log, Status, internal};
use serde_json::{Value, json};

use super::{changes, diff, warn};
use crate::terminal::{Painter, Style, printable, printable_json};

/// A copied folder must not push the other entries off the screen.
const CHANGES_SHOWN: usize = 10;

pub struct Options {
    pub limit: Option<u64>,
    pub as_json: bool,
    pub has_patches: bool,
    pub shows_all_changes: bool,
}

/// The entries stay in their order, so a session that took turns with another has several headings.
pub fn print(mut log: Log, options: &Options) -> Result<()> {
    let mut out = BufWriter::new(stdout().lock());
    let painter = Painter::new();
    let (mut count, mut group) = (0, None);
    while options.limit != Some(count)
        && let Some(entry) = log.next().transpose()?
    {
        count += 1;
        if options.as_json {
            writeln!(out, "{}", printable_json(&to_json(&entry)))?;
            continue;
        }
        let own = group_heading(&entry);
        if group.as_ref() != Some(&own) {
            writeln!(out, "{}{}", if count > 1 { "\n" } else { "" }, painter.paint(Style::Bold, &own))?;
            group = Some(own);
        }
        writeln!(out, "{}", heading(&entry, painter)?)?;
        let shown = if options.shows_all_changes { entry.changes.len() } else { CHANGES_SHOWN };
        for change in entry.changes.iter().take(shown) {
            writeln!(out, "    {}", changes::line(change, painter))?;
        }
        if let more @ 1.. = entry.changes.len().saturating_sub(shown) {
            writeln!(out, "    and {more} more: rootbound log {}", entry.id)?;
        }
        if options.has_patches {
            log.diff().try_for_each(|file| diff::write_patch(&mut out, &file.patch, painter))?;
        }
    }
    out.flush()?;
    if count == 0 && !options.as_json {
        eprintln!("rootbound: the history has no such changes");
    }
    warn(&log.warnings());
    Ok(())
}

pub fn local_time(time: SystemTime) -> Result<String> {
    Ok(ZonedDateTime::try_from(time)?.strftime("%Y-%m-%d %H:%M:%S").to_string())
}

fn group_heading(entry: &HistoryEntry) -> String {
    let session =
        entry.session.as_ref().map_or("No session".into(), |id| format!("Session {}", printable(id)));
    entry.client.as_ref().map_or(session.clone(), |client| format!("{session}, {}", printable(client)))
}

fn heading(entry: &HistoryEntry, painter: Painter) -> Result<String> {
    let time = local_time(entry.time)?;
    let mut heading =
        format!("{}  {time}  {}", painter.paint(Style::Yellow, &entry.id), printable(&entry.tool));
    if !entry.undoes.is_empty() {
        heading += &format!(" of {}", changes::some_ids(&entry.undoes));
    }
    if let Some(tenant) = &entry.tenant {
        heading += &format!("  by {}", printable(tenant));
    }
    let status = match entry.status {
        Status::Done => None,
        Status::Failed => Some("failed, and these changes stand"),
        Status::CutShort => Some("cut short, and these changes stand"),
        Status::Incomplete => Some("not all recorded"),
        Status::Held => Some("held: approve or reject it"),
        Status::Elsewhere => Some("recorded with a folder that this grant lacks"),
        other => Some(other.as_str()),
    };
    let is_lost = !entry.is_restorable && !entry.is_undone && entry.status != Status::Elsewhere;
    let remarks = [
        status,
        entry.is_approved.then_some("approved"),
        entry.is_undone.then_some("undone"),
        is_lost.then_some("cannot be undone: content not kept"),
    ];
    for remark in remarks.into_iter().flatten() {
        heading += &format!("  {}", painter.paint(Style::Faint, &format!("[{remark}]")));
    }
    Ok(heading)
}

fn to_json(entry: &HistoryEntry) -> Value {
    json!({
        "id": entry.id,
        "time": humantime::format_rfc3339_micros(entry.time).to_string(),
        "tool": entry.tool,
        "tenant": entry.tenant,
        "session": entry.session,
        "client": entry.client,
        "status": entry.status.as_str(),
        "approved": entry.is_approved,
        "undone": entry.is_undone,
        "restorable": entry.is_restorable,
        "undoes": entry.undoes,
        "changes": entry.changes.iter().map(internal::change_as_json).collect::<Vec<_>>(),
    })
}
