//! A batch in a host that knows none: step by step, with what each replaces kept until all are made.

use std::collections::BTreeMap;

use rootbound_kit::{Error, Result, Settings};

use super::{Step, Work, unchanged};
use crate::change::editable::read_to_carry;
use crate::change::folders::remove_by_guest;
use crate::change::folders::sync_parent;
use crate::change::in_place;
use crate::change::staged::{Failure, Purpose, replace_file};
use crate::fs::{ErrorCode, PathFlags, Place, TEMP_PREFIX};

/// What it takes to go back on one step.
enum Made<'a> {
    File,
    Folder,
    /// What was there now has this reserved name, so a rename brings it back, even on a full disk.
    KeptAs(Place<'a>),
    RewrittenFrom(Vec<u8>),
}

struct Progress<'a> {
    in_place: bool,
    made: Vec<(&'a Place<'a>, Made<'a>)>,
    /// The number in the next reserved name to try.
    next_name: u32,
}

/// Returns how many files were rewritten in place against the settings.
pub fn carry_out(steps: &[Step<'_>], settings: &Settings) -> Result<u64> {
    let mut progress = Progress { in_place: settings.in_place, made: Vec::new(), next_name: 0 };
    let by_folder: BTreeMap<_, _> =
        steps.iter().map(|step| (step.place.parent().shown(), &step.place)).collect();
    let made = steps.iter().try_for_each(|step| progress.make(step));
    if let Err(error) = made.and_then(|()| by_folder.values().try_for_each(|place| sync_parent(place))) {
        return Err(progress.take_back(error));
    }
    let mut rewritten = 0;
    for (_, made) in &progress.made {
        match made {
            // What stays has a reserved name, and shows in no result.
            Made::KeptAs(kept) => drop(remove_by_guest(kept)),
            Made::RewrittenFrom(_) => rewritten += u64::from(!settings.in_place),
            Made::File | Made::Folder => {}
        }
    }
    Ok(rewritten)
}

impl<'a> Progress<'a> {
    fn make(&mut self, Step { place, work }: &'a Step<'a>) -> Result<()> {
        let failed = |code| place.change_failure(code);
        let made = match work {
            Work::MakeFolder => {
                place.root.preopen.create_directory_at(&place.path).map_err(failed)?;
                Made::Folder
            }
            Work::Remove | Work::RemoveTree => {
                let kept = self.free_name(place);
                place.rename_to(&kept).map_err(failed)?;
                Made::KeptAs(kept)
            }
            Work::Put { bytes, .. } if place.try_lstat()?.is_some() => return self.replace(place, bytes),
            Work::Put { bytes, .. } => {
                // The file is there even if only the sync of its folder fails.
                self.made.push((place, Made::File));
                return Ok(replace_file(place, Purpose::Replacement, |file| file.write(0, bytes))?);
            }
        };
        self.made.push((place, made));
        Ok(())
    }

    fn replace(&mut self, place: &'a Place<'a>, bytes: &[u8]) -> Result<()> {
        let kept = self.free_name(place);
        let preopen = &place.root.preopen;
        // With a second name, the file is at no moment missing.
        let link = || preopen.link_at(PathFlags::empty(), &place.path, preopen, &kept.path);
        if !self.in_place && link().or_else(|_| place.rename_to(&kept)).is_ok() {
            self.made.push((place, Made::KeptAs(kept)));
            return replace_file(place, Purpose::Replacement, |file| file.write(0, bytes))
                .map_err(Failure::into);
        }
        let old = read_to_carry(place)?;
        in_place::rewrite(place, bytes, bytes.len() as u64)?;
        self.made.push((place, Made::RewrittenFrom(old)));
        Ok(())
    }

    fn free_name(&mut self, beside: &Place<'a>) -> Place<'a> {
        loop {
            let kept = beside.parent().join(&format!("{TEMP_PREFIX}old-{}", self.next_name));
            self.next_name += 1;
            if !kept.try_lstat().is_ok_and(|stat| stat.is_some()) {
                return kept;
            }
        }
    }

    /// Returns `cause`, with what became of the steps.
    fn take_back(self, mut cause: Error) -> Error {
        let standing: Vec<_> =
            self.made.iter().rev().filter(|(place, made)| !is_taken_back(place, made)).collect();
        let Some((place, _)) = standing.first() else { return unchanged(cause) };
        cause.message +=
            &format!(" {} changes could not be taken back, such as that of {place}.", standing.len());
        cause
    }
}

fn is_taken_back(place: &Place<'_>, made: &Made<'_>) -> bool {
    let preopen = &place.root.preopen;
    match made {
        Made::File => matches!(preopen.unlink_file_at(&place.path), Ok(()) | Err(ErrorCode::NoEntry)),
        Made::Folder => preopen.remove_directory_at(&place.path).is_ok(),
        // A rename between two names of one file leaves both.
        Made::KeptAs(kept) => {
            kept.rename_to(place).inspect(|()| _ = preopen.unlink_file_at(&kept.path)).is_ok()
        }
        Made::RewrittenFrom(old) => in_place::rewrite(place, &old[..], old.len() as u64).is_ok(),
    }
}
