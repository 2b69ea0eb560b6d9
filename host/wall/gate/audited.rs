//! A call's changes as the audit log lists them, whether or not there is a history.

use crate::history::{Action, PathChange};
use crate::wall::activity::{Changes, MAX_PATHS};
use crate::wall::change::Change;
use crate::wall::fault::Result;
use crate::wall::history::{Intent, start_of};
use crate::wall::resolve::{Entry, Place, View};
use crate::wall::sys::Kind;

/// This comes before the change. Returns `None` if it is to nothing of the user's.
pub fn describe(view: &View, change: Change<'_>) -> Result<Option<PathChange>> {
    let at =
        |action, place: &Place, kind| Some(PathChange::new(action, view.shown(place), kind == Kind::Folder));
    let Some(intent) = Intent::of(view, change)? else { return Ok(None) };
    Ok(match intent {
        Intent::Make { entry, kind } => at(Action::Created, entry.place(), kind),
        Intent::Link { entry, .. } => at(Action::Created, entry.place(), Kind::Link),
        Intent::Remove { entry, stat } => at(Action::Removed, entry.place(), stat.kind),
        Intent::RemoveTree(entry) => at(Action::Removed, entry.place(), Kind::Folder),
        Intent::Put { target, .. } => at(arrival_at(target), target.place(), Kind::File),
        Intent::Move { from, stat, to } => Some(PathChange::moved(
            view.shown(from.place()),
            view.shown(to.place()),
            stat.kind == Kind::Folder,
        )),
        Intent::Arrive { stat, target, .. } => at(arrival_at(target), target.place(), stat.kind),
        Intent::InPlace { place, stat, write: None, .. } => at(Action::Touched, &place, stat.kind),
        Intent::InPlace { place, stat, write: Some(write), .. } => {
            let only_grows = start_of(write, stat.size) == stat.size;
            at(if only_grows { Action::Appended } else { Action::Modified }, &place, stat.kind)
        }
        Intent::Nothing { .. } => None,
    })
}

fn arrival_at(target: &Entry) -> Action {
    if target.stat().is_some() { Action::Modified } else { Action::Created }
}

/// Several changes to one file are listed as one.
pub fn add(changes: &mut Changes, change: Option<PathChange>) {
    use Action::{Appended, Created, Modified, Removed, Touched};
    let Some(change) = change else { return };
    let listed = &mut changes.listed;
    let earlier = listed.iter().rposition(|other| other.path == change.path || other.action == Action::Moved);
    match (earlier.map(|index| (index, listed[index].action)), change.action) {
        (Some((index, Created)), Removed) => drop(listed.remove(index)),
        (Some((_, Created | Modified)), Modified | Appended | Touched) => {}
        (Some((_, Appended)), Touched) => {}
        (Some((index, Appended | Touched)), Modified | Appended | Touched) => listed[index] = change,
        _ if listed.len() == MAX_PATHS => changes.unlisted += 1,
        _ => listed.push(change),
    }
}
