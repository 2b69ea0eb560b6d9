//! A copy of a folder takes what the guest could read, to where the guest could write it.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::{deny_write, guards, moves};
use crate::commit::names;
use crate::sys::{self, Flow, Kind, Stat, Unreadable};
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::resolve::{Entry, View};

/// Calls `take` on each entry that goes along, parents first, and returns how many hidden files do not. A move to
/// another disk is a copy too, and is refused if it would leave anything behind.
pub fn check_copy(
    view: &View,
    from: &Entry,
    to: &Entry,
    is_move: bool,
    mut take: impl FnMut(&str, &Stat) -> Result<()>,
) -> Result<u64> {
    let mut left_out = 0;
    sys::walk::<Fault>(&sys::open_folder(from.folder(), from.name())?, Unreadable::Fail, |found| {
        view.stop.check()?;
        let (kind, name) = (found.stat.kind, found.name.to_string_lossy());
        if found.is_done || names::is_ours(&name) {
            return Ok(Flow::Skip);
        }
        View::check_name(&name)?;
        let leave = |fault: Fault| if is_move { Err(fault) } else { Ok(Flow::Skip) };
        let sources = || from.places().map(|place| place.join(found.path));
        if names::is_reserved(&name) || sources().any(|place| view.check_deny(&place, kind.into()).is_err()) {
            return leave(Refusal::Denied.into());
        }
        if let Some(guard) = sources().find_map(|place| view.hiding(&place, kind.into())) {
            left_out += u64::from(kind != Kind::Folder);
            // What a hidden folder holds is hidden too, and is counted.
            return leave(Refusal::StaysBehind(guard).into()).map(|_| Flow::Go);
        }
        if found.name.to_str().is_err() || !matches!(kind, Kind::File | Kind::Folder) {
            return leave(ErrorCode::NoDevice.into());
        }
        for target in to.places().map(|place| place.join(found.path)) {
            view.check_deny(&target, kind.into())?;
            deny_write::check_patterns(view, &target, kind)?;
            guards::check_move(view, None, &target, kind)?;
        }
        moves::check_reach(view, &to.place().join(found.path), kind)?;
        take(found.path, found.stat).map(|()| Flow::Go)
    })?;
    Ok(left_out)
}
