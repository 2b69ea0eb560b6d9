//! Removing a folder removes all that it holds, so each entry is judged before any goes.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::deny_write;
use super::guards::Hidden;
use crate::commit::names;
use crate::sys::{self, Flow, Stat, Unreadable};
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::resolve::{Entry, View};

/// Adds to `hidden` what the guest cannot see in the folder at `entry`, and calls `take` on all that it holds.
pub fn check_removal(
    view: &View,
    entry: &Entry,
    hidden: &mut Hidden,
    mut take: impl FnMut(&str, &Stat),
) -> Result<()> {
    if sys::require_removable(entry.folder(), entry.name(), entry.existing()?).is_err() {
        return Err(Refusal::Unremovable(view.shown(entry.place())).into());
    }
    sys::walk::<Fault>(&sys::open_folder(entry.folder(), entry.name())?, Unreadable::Fail, |found| {
        view.stop.check()?;
        // Neither the patterns nor the history can spell another name.
        let name = found.name.to_str().map_err(|_| ErrorCode::IllegalByteSequence)?;
        if names::holds_old_content(name) {
            return Err(Refusal::HoldsKept(view.shown(&entry.place().join(found.path))).into());
        }
        if found.is_done || names::is_ours(name) {
            return Ok(Flow::Skip);
        }
        if names::is_reserved(name) {
            return Err(Refusal::Denied.into());
        }
        let kind = found.stat.kind;
        for top in entry.places() {
            let place = top.join(found.path);
            view.check_deny(&place, kind.into())?;
            deny_write::check_patterns(view, &place, kind)?;
            hidden.add(view, top, found.path, kind, top == entry.place())?;
        }
        if sys::require_removable(found.folder, found.name, found.stat).is_err() {
            return Err(Refusal::Unremovable(view.shown(&entry.place().join(found.path))).into());
        }
        take(found.path, found.stat);
        Ok(Flow::Go)
    })
}
