//! Editing a file: all of the edits, or none.

use rootbound_kit::{Error, Result, Settings, remarks};

use super::diff::Diff;
use super::editable::{Editable, Snapshot, read_to_edit};
use super::replace::{Edit, replace};
use super::slips::Slips;
use super::transaction::{Expected, Transaction, retrying};
use crate::fs::Place;
use crate::read::{hash, require_hash};
use crate::text::Codec;

const MAX_EDITS: usize = 1000;

pub struct Edited {
    pub diff: String,
    /// It says so if the encoding was a guess, or the file was rewritten in place.
    pub note: Option<String>,
}

pub fn edit_file(
    settings: &Settings,
    place: &Place<'_>,
    edits: &[Edit<'_>],
    encoding: Option<Codec>,
    dry_run: bool,
    if_hash: Option<&str>,
    slips: Slips,
) -> Result<Edited> {
    if !(1..=MAX_EDITS).contains(&edits.len()) {
        return Err(Error::invalid(format!("`edits` must hold 1 to {MAX_EDITS} edits.")));
    }
    settings.check_write_size("The new text", edits.iter().map(|edit| edit.new_text.len()).sum())?;
    // The edits quote what they replace, so they mean the same in a file that a person has just saved.
    retrying(|| try_to_edit(place, edits, encoding, dry_run, if_hash, slips))
}

fn try_to_edit(
    place: &Place<'_>,
    edits: &[Edit<'_>],
    encoding: Option<Codec>,
    dry_run: bool,
    if_hash: Option<&str>,
    slips: Slips,
) -> Result<Edited> {
    let Snapshot { bytes: original, stat } = read_to_edit(place)?;
    require_hash(place, if_hash, || Ok(Some(hash(&original))))?;
    let file = Editable::new(place, original, encoding)?;

    let body = file.body();
    let (mut edited, mut diff) = (body.to_vec(), Diff::default());
    for (number, edit) in (1..).zip(edits) {
        edited = replace(&edited, file.codec(), edit, &mut diff).map_err(|error| {
            let which =
                if edits.len() > 1 { format!("edit {number} of {}: ", edits.len()) } else { String::new() };
            let guess = file.guess_note().map_or_else(String::new, |note| format!("\n[{note}]"));
            Error::new(error.code, format!("{place} was not changed: {which}{}{guess}", error.message))
        })?;
    }
    slips.check(place, file.codec(), body, &edited)?;
    let mut how_stored = None;
    if edited != body {
        let bytes = [file.mark(), &edited].concat();
        how_stored =
            Transaction::new().put(&place.link_target()?, Expected::Version(stat), &bytes).finish(dry_run)?;
    }
    Ok(Edited { diff: diff.finish(), note: remarks([file.guess_note(), how_stored]) })
}
