//! Printing what became of a held change.

use std::io::{Write, stdout};

use anyhow::Result;
use rootbound::{HistoryEntry, internal};
use serde_json::json;

use super::changes;
use crate::terminal::{Painter, printable_json};

pub fn print_approved(entry: &HistoryEntry, as_json: bool) -> Result<()> {
    let (mut out, id) = (stdout().lock(), &entry.id);
    if as_json {
        let changes: Vec<_> = entry.changes.iter().map(internal::change_as_json).collect();
        return Ok(writeln!(out, "{}", printable_json(&json!({"id": id, "changes": changes})))?);
    }
    writeln!(out, "Approved {id}:")?;
    for change in &entry.changes {
        writeln!(out, "    {}", changes::line(change, Painter::new()))?;
    }
    Ok(writeln!(out, "To take it back, undo {id}.")?)
}

pub fn print_rejected(id: &str, as_json: bool) -> Result<()> {
    let line =
        if as_json { json!({"id": id}).to_string() } else { format!("Rejected {id}. Nothing was changed.") };
    Ok(writeln!(stdout(), "{line}")?)
}
