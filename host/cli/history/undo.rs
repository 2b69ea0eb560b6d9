//! Printing what an undo did.

use std::io::{BufWriter, Write, stdout};

use anyhow::Result;
use rootbound::{Undone, internal};
use serde_json::json;

use super::{changes, warn};
use crate::terminal::{Painter, printable_json};

pub fn print(undone: &Undone, is_dry_run: bool, as_json: bool) -> Result<()> {
    let mut out = BufWriter::new(stdout().lock());
    if as_json {
        let report = json!({
            "id": undone.id,
            "undoes": undone.entries,
            "changes": undone.changes.iter().map(internal::change_as_json).collect::<Vec<_>>(),
            "overridden": undone.overridden.iter().map(|conflict| &conflict.path).collect::<Vec<_>>(),
            "overriddenCalls": overridden_calls(undone),
            "warnings": undone.warnings,
        });
        writeln!(out, "{}", printable_json(&report))?;
    } else {
        describe(&mut out, undone, is_dry_run)?;
    }
    out.flush()?;
    warn(&undone.warnings);
    Ok(())
}

fn describe(out: &mut impl Write, undone: &Undone, is_dry_run: bool) -> Result<()> {
    let verb = if is_dry_run { "Would undo" } else { "Undid" };
    writeln!(out, "{verb} {}:", changes::some_ids(&undone.entries))?;
    let painter = Painter::new();
    for change in &undone.changes {
        writeln!(out, "    {}", changes::line(change, painter))?;
    }
    for conflict in &undone.overridden {
        writeln!(out, "Forced, though {conflict}.")?;
    }
    if let calls @ [_, ..] = &overridden_calls(undone)[..] {
        writeln!(out, "That also takes back what these later calls did there: {}.", calls.join(", "))?;
    }
    if undone.changes.is_empty() {
        writeln!(out, "    The files were already as before.")?;
    }
    Ok(undone.id.iter().try_for_each(|id| writeln!(out, "To redo it, undo {id}."))?)
}

fn overridden_calls(undone: &Undone) -> Vec<&str> {
    let mut seen = std::collections::HashSet::new();
    undone
        .overridden
        .iter()
        .flat_map(|conflict| &conflict.calls)
        .filter(|id| seen.insert(*id))
        .map(String::as_str)
        .collect()
}
