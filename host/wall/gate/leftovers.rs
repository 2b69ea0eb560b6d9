//! What a crash left of temporary files. Only a call that holds the write lock comes here.

use std::fs::File;
use std::io;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::CLEAN_UP_TIME;
use crate::wall::bounds::Bounds;
use crate::wall::change::Change;
use crate::wall::fault::{Fault, Result};
use crate::wall::lock::{Locks, Tallies, Tally};
use crate::wall::names::{self, Purpose};
use crate::wall::resolve::{Entry, Place, Resolver, Role, View};
use crate::wall::rules::cost;
use crate::wall::stop::{Cancel, Stop};
use crate::wall::sys::{self, Flow, Kind, Stat, Unreadable};

const MAX_REMEMBERED_FOLDERS: usize = 256;
/// No batch runs this long.
const BATCH_LIFETIME: Duration = Duration::from_hours(1);

/// A batch has too many files to lock each, and one may be running under a grant of a folder in this root.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sweep {
    /// It passes over a batch's files until they are old.
    Routine,
    /// They are in the way, or a batch is known to have been killed.
    Thorough,
}

/// Removes the leftovers that could be in the way of `change`.
pub fn clear_the_way(view: &View, change: Change<'_>) -> Result<()> {
    match change {
        Change::Make { entry, .. } if is_sweep_due(view, entry)? => {
            sweep(view, entry.folder(), Sweep::Routine)
        }
        // A folder that looks empty may hold some.
        Change::Remove { entry, kind: Kind::Folder }
        | Change::Rename { to: entry, .. }
        | Change::Replace { target: entry, .. }
            if entry.stat().is_some_and(|stat| stat.kind == Kind::Folder) =>
        {
            clear_folder(view, entry)
        }
        _ => Ok(()),
    }
}

fn clear_folder(view: &View, entry: &Entry) -> Result<()> {
    view.take_turns_down_to(entry.place())?;
    let folder = sys::open_folder(entry.folder(), entry.name())?;
    sweep(view, &folder, Sweep::Thorough)?;
    let left: Vec<_> = sys::names(&folder)?.take(2).collect::<io::Result<_>>()?;
    if matches!(&left[..], [(only, _)] if only.to_str() == Ok(names::LOCK)) {
        view.remove_lock_file(entry.existing()?.id);
    }
    Ok(())
}

/// Returns what the writable roots count against the quota, once their leftovers are gone.
pub fn clear_and_count(view: &View, how: Sweep) -> Result<Tallies> {
    let mut tallies = Tallies::new();
    for (index, root) in view.bounds.roots.iter().enumerate().filter(|(_, root)| root.writable) {
        let mut tally = Tally { bytes: 0, counted: SystemTime::now() };
        sys::walk::<Fault>(&root.folder, Unreadable::Skip, |found| {
            view.stop.check()?;
            let name = found.name.to_string_lossy();
            if found.is_done || name == names::LOCK || names::is_history(&name) {
                return Ok(Flow::Skip);
            }
            if names::is_ours(&name) && !view.is_own_temp(found.stat.id) {
                // It may be in use under a grant whose root is on the way there.
                let place = Place { root: index, path: found.path.into() };
                let is_our_turn = view.take_turns_down_to(&place.parent()).is_ok();
                if is_our_turn && remove_if_leftover(found.folder, &name, how, &view.stop) {
                    return Ok(Flow::Skip);
                }
            }
            tally.bytes = tally.bytes.saturating_add(cost(found.stat));
            Ok(Flow::Go)
        })?;
        tallies.insert(index, tally);
    }
    Ok(tallies)
}

/// A batch that was killed has leftovers in any number of folders, and its own file shows that.
pub fn clear_after_killed_batch(bounds: &Arc<Bounds>, locks: &Locks) {
    for root in bounds.roots.iter().filter(|root| root.writable) {
        root.caches().refresh(&root.folder, names::FIRST_BATCH);
        if sys::stat_at(&root.folder, names::FIRST_BATCH).is_ok_and(|stat| stat.is_some()) {
            let stop = Stop::new(CLEAN_UP_TIME, Cancel::default());
            let resolver = Resolver::new(bounds.clone(), stop, Some(locks.clone()));
            // What stays is cleared by a later write in its folder.
            let _ = clear_and_count(resolver.view(), Sweep::Thorough);
            let _ = free_name(&root.folder, names::FIRST_BATCH);
        }
    }
}

/// Makes sure that nothing has `name`, which is one of the wall's own.
pub fn free_name(folder: &File, name: &str) -> Result<()> {
    let is_free = sys::stat_at(folder, name)?.is_none();
    if is_free
        || remove_if_leftover(folder, name, Sweep::Thorough, &Stop::new(CLEAN_UP_TIME, Cancel::default()))
    {
        return Ok(());
    }
    Err(ErrorCode::Exist.into())
}

/// Removes what the wall has put under a name of its own, if that is still there.
pub fn discard(folder: &File, name: &str) {
    if let Err(error) = remove_whole(folder, name) {
        tracing::warn!(%error, "{name} could not be removed, and stays until a later write in its folder");
    }
}

/// Removes whatever has `name`, with all that it holds. No deadline stops this half way.
pub fn remove_whole(folder: &File, name: &str) -> io::Result<()> {
    let Some(stat) = sys::stat_at(folder, name)? else { return Ok(()) };
    if stat.kind == Kind::Folder {
        empty::<io::Error>(&sys::open_folder(folder, name)?, || Ok(()))?;
    }
    sys::change::remove(folder, name, stat.kind)
}

/// Removes the temporary file or folder `temp`, which has `name` in `folder`.
pub fn remove(folder: &File, name: &str, temp: &File, stop: &Stop) -> Result<()> {
    let kind = sys::stat(temp)?.kind;
    if kind == Kind::Folder {
        empty::<Fault>(temp, || Ok(stop.check()?))?;
    }
    Ok(sys::change::remove(folder, name, kind)?)
}

fn empty<E: From<io::Error>>(
    folder: &File,
    may_go_on: impl Fn() -> std::result::Result<(), E>,
) -> std::result::Result<(), E> {
    sys::walk(folder, Unreadable::Fail, |found| {
        may_go_on()?;
        if found.is_done || found.stat.kind != Kind::Folder {
            sys::change::remove(found.folder, found.name, found.stat.kind)?;
        }
        Ok(Flow::Go)
    })
}

/// Reading a large folder at every write would be slow. A replacement's leftover is found anyway,
/// since it has the name that the next one tries first.
fn is_sweep_due(view: &View, entry: &Entry) -> Result<bool> {
    let Role::Reserved { purpose, .. } = entry.role() else { return Ok(false) };
    let mut swept =
        view.bounds.roots[entry.place().root].swept.lock().unwrap_or_else(PoisonError::into_inner);
    if swept.len() == MAX_REMEMBERED_FOLDERS {
        swept.clear();
    }
    let is_first_write = swept.insert(sys::stat(entry.folder())?.id);
    drop(swept);
    Ok(is_first_write
        || *purpose != Purpose::Replacement
        || sys::stat_at(entry.folder(), entry.name())?.is_some())
}

pub fn sweep(view: &View, folder: &File, how: Sweep) -> Result<()> {
    for entry in sys::names(folder)?.take(view.bounds.limits.directory_entries) {
        let (name, _) = entry?;
        remove_if_leftover(folder, &name.to_string_lossy(), how, &view.stop);
    }
    Ok(())
}

/// Returns true if `name` was a leftover and has been removed.
fn remove_if_leftover(folder: &File, name: &str, how: Sweep, stop: &Stop) -> bool {
    if !names::is_ours(name) || name == names::LOCK {
        return false;
    }
    let Ok(Some(stat)) = sys::stat_at(folder, name) else { return false };
    if how == Sweep::Routine && names::is_of_batch(name) && !is_old(&stat) {
        return false;
    }
    if !matches!(stat.kind, Kind::File | Kind::Folder) {
        // Only a batch sets anything else aside.
        return names::is_of_batch(name) && sys::change::remove(folder, name, stat.kind).is_ok();
    }
    let Ok(temp) = sys::open_file(folder, name) else { return false };
    temp.try_lock_shared().is_ok() && remove(folder, name, &temp, stop).is_ok()
}

fn is_old(stat: &Stat) -> bool {
    let changed = UNIX_EPOCH + Duration::from_secs(stat.changed.seconds.try_into().unwrap_or(0));
    changed.elapsed().is_ok_and(|age| age > BATCH_LIFETIME)
}
