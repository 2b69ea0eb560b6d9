//! Printing a diff: exact into a pipe, and readable on a terminal.

use std::io::{BufWriter, IsTerminal, Write, stdout};

use anyhow::Result;
use rootbound::{Diff, internal};

use super::{changes, warn};
use crate::terminal::{Painter, Style, printable_json, printable_line};

pub fn print(mut diff: Diff, is_summary: bool, as_json: bool) -> Result<()> {
    let mut out = BufWriter::new(stdout().lock());
    let painter = Painter::new();
    let mut warnings = diff.warnings().to_vec();
    let (mut files, mut added, mut removed) = (0, 0, 0);
    for file in &mut diff {
        files += 1;
        added += file.change.lines.map_or(0, |lines| lines.added);
        removed += file.change.lines.map_or(0, |lines| lines.removed);
        if is_summary && as_json {
            writeln!(out, "{}", printable_json(&internal::change_as_json(&file.change)))?;
        } else if is_summary {
            writeln!(out, "{}", changes::line(&file.change, painter))?;
        } else {
            write_patch(&mut out, &file.patch, painter)?;
        }
        if !file.is_complete && !is_summary {
            let path = &file.change.path;
            warnings.push(format!(
                "the patch lacks the content of {path:?}, which is over 16 MiB or was not kept"
            ));
        }
    }
    if is_summary && !as_json {
        let noun = if files == 1 { "file" } else { "files" };
        writeln!(out, "{files} {noun} changed, {}", changes::counts(added, removed, painter))?;
    }
    out.flush()?;
    warn(&warnings);
    Ok(())
}

pub fn write_patch(out: &mut impl Write, patch: &[u8], painter: Painter) -> Result<()> {
    if !stdout().is_terminal() {
        return Ok(out.write_all(patch)?);
    }
    let mut is_header = true;
    for line in patch.strip_suffix(b"\n").unwrap_or(patch).split(|byte| *byte == b'\n') {
        is_header &= !line.starts_with(b"@@");
        if is_header && line == b"GIT binary patch" {
            return Ok(writeln!(out, "The content is binary. A pipe or file gets it in full.")?);
        }
        let style = match line.first() {
            _ if is_header => Some(Style::Bold),
            Some(b'@') => Some(Style::Cyan),
            Some(b'+') => Some(Style::Green),
            Some(b'-') => Some(Style::Red),
            _ => None,
        };
        let text = printable_line(line);
        writeln!(out, "{}", style.map_or(text.clone(), |style| painter.paint(style, &text)))?;
    }
    Ok(())
}
