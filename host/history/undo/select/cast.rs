//! For each step as far back as an undo goes, whether it is taken back.

use std::collections::{HashMap, HashSet};

use crate::commit::RECOVERY;
use crate::history::api::{HistoryError, Status};
use crate::history::entries::Recorded;
use crate::history::model::{Location, Put, Step, StepKind};

use super::{Result, Selected};

/// What an undo does about a step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Taken,
    Standing,
    /// It has been undone, or is a part of the undo that did that.
    Cancelled,
    /// It is such a move, and things were changed under the name that it gave or took back.
    Detour,
}

/// An entry with its steps, oldest first.
pub type Cast = (Recorded, Vec<(Step, Role)>);

impl Selected {
    /// The entries from the newest back to the oldest that has a step to take back. There is at least one.
    pub(in crate::history::undo) fn cast(&mut self) -> Result<Vec<Cast>> {
        let mut cast = self.gather()?;
        self.narrow_to_paths(&mut cast);
        let is_taken = |(_, steps): &Cast| steps.iter().any(|(_, role)| *role == Role::Taken);
        cast.truncate(cast.iter().rposition(is_taken).map_or(0, |oldest| oldest + 1));
        find_detours(&mut cast);
        match (cast.last(), &self.selection.ids[..]) {
            (None, [id]) if self.paths.is_empty() => {
                Err(HistoryError::NothingSelected(format!("{id} has been undone already")))
            }
            (None, _) => Err(HistoryError::NothingSelected("there is nothing to undo".into())),
            (Some((entry, _)), _) if self.count().is_some() && self.last_missed().is_some() => {
                Err(HistoryError::Unavailable(format!(
                    "the latest change could not be recorded. To undo an earlier call, name it, such as {}",
                    entry.header.id
                )))
            }
            _ => Ok(cast),
        }
    }

    /// Where an undo and all that it undid are selected, they cancel out. A part of an undo cannot, since the rest may
    /// need its folders.
    fn gather(&mut self) -> Result<Vec<Cast>> {
        let (mut entries, mut ids) = (Vec::new(), HashSet::new());
        while self.count().is_none_or(|count| ids.len() < count)
            && let Some(entry) = self.next()?
        {
            // Whoever asks for an undo after a crash means the call that crashed, and not the one before it.
            let is_recovery = entry.header.caller.is_undo && entry.header.caller.tool == RECOVERY;
            if is_recovery
                && entries.is_empty()
                && self.count().is_some()
                && self.paths.is_empty()
                && self.includes(&entry)
            {
                let why = "the latest call was killed, and has been taken back already. To undo an earlier one, name it";
                return Err(HistoryError::NothingSelected(why.into()));
            }
            let steps = entry.steps()?;
            if self.acts_on(&entry, &steps) {
                if let (id, Some(home)) = (&entry.header.id, &entry.header.home) {
                    return Err(HistoryError::Unavailable(format!(
                        "{id} also changed {home:?}. Grant that folder too"
                    )));
                }
                ids.insert(entry.header.id.clone());
            }
            entries.push((entry, steps));
        }
        let mut cancelled = HashSet::new();
        let cast_entry = |(entry, steps): (Recorded, Vec<Step>)| {
            let is_open: Vec<_> =
                steps.iter().map(|step| !cancelled.contains(&entry.step_id(step))).collect();
            let open = || steps.iter().zip(&is_open).filter(|(_, is_open)| **is_open).map(|(step, _)| step);
            let is_within = |step: &Step| {
                !step.reverts.is_empty() && step.reverts.iter().all(|other| ids.contains(&other.entry))
            };
            let role = match ids.contains(&entry.header.id) {
                true if !open().all(is_within) => Role::Taken,
                false if !entry.header.caller.is_undo => Role::Standing,
                _ => Role::Cancelled,
            };
            if role == Role::Cancelled && entry.status() != Status::Unfinished {
                cancelled.extend(open().flat_map(|step| step.reverts.clone()));
            }
            let roles = is_open.iter().map(|is_open| if *is_open { role } else { Role::Cancelled });
            (entry, steps.into_iter().zip(roles).collect())
        };
        Ok(entries.into_iter().map(cast_entry).collect())
    }

    /// A named file is followed through its moves, both ways. One that comes back needs the folders that went with it.
    fn narrow_to_paths(&mut self, cast: &mut [Cast]) {
        if self.paths.is_empty() {
            return;
        }
        let steps = cast
            .iter()
            .flat_map(|(entry, steps)| steps.iter().rev().map(move |(step, role)| (entry, step, *role)));
        let steps: Vec<_> = steps.collect();
        self.paths.forget_other_names();
        let mut is_meant: Vec<_> = steps.iter().map(|(entry, step, _)| self.matches(entry, step)).collect();
        self.paths.forget_other_names();
        let mut folders = HashSet::new();
        for (index, (entry, step, role)) in steps.iter().enumerate().rev() {
            is_meant[index] |= self.is_about_paths(entry, step);
            if let StepKind::Move { from, to, .. } = &step.kind {
                self.paths.follow(&entry.shown(from), &entry.shown(to));
            }
            for location in step.locations().into_iter().filter(|_| is_meant[index] && *role == Role::Taken) {
                let path = entry.shown(location);
                folders.extend(path.match_indices('/').map(|(end, _)| path[..end].to_owned()));
            }
        }
        let mut is_meant = is_meant.into_iter();
        for (entry, steps) in cast {
            for (step, role) in steps.iter_mut().rev() {
                let is_needed = removed_folder(step).is_some_and(|at| folders.contains(&entry.shown(at)));
                if is_meant.next() == Some(false) && !is_needed && *role == Role::Taken {
                    *role = Role::Standing;
                }
            }
        }
    }
}

/// A move and its undo count only if a step that is taken back lies between them.
fn find_detours(cast: &mut [Cast]) {
    // The undos whose moves have not been met yet, by the step that each took back.
    let (mut open, mut taken, mut detours) = (HashMap::new(), 0, Vec::new());
    for (index, (entry, steps)) in cast.iter().enumerate() {
        for (position, (step, role)) in steps.iter().enumerate().rev() {
            taken += usize::from(*role == Role::Taken);
            if !matches!((&step.kind, role), (StepKind::Move { .. }, Role::Cancelled)) {
                continue;
            }
            match (open.remove(&entry.step_id(step)), step.reverts.first()) {
                (Some((undo, then)), _) if then < taken => detours.extend([undo, (index, position)]),
                (None, Some(moved)) => _ = open.insert(moved.clone(), ((index, position), taken)),
                _ => {}
            }
        }
    }
    for (index, position) in detours.into_iter().chain(open.into_values().map(|(undo, _)| undo)) {
        cast[index].1[position].1 = Role::Detour;
    }
}

fn removed_folder(step: &Step) -> Option<&Location> {
    match &step.kind {
        StepKind::Put(Put { at, before: Some(before), after: None, .. }) if before.is_folder() => Some(at),
        _ => None,
    }
}
