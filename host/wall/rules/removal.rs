//! Removing a folder removes all that it holds, so each entry is judged before any goes.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::deny_write;
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::names;
use crate::wall::resolve::{Entry, View};
use crate::wall::sys::{self, Flow, Kind, Unreadable};

pub fn check(view: &View, entry: &Entry) -> Result<()> {
    let stat = entry.existing()?;
    if !sys::may_remove(entry.folder(), entry.name(), stat)? {
        return Err(Refusal::Unremovable(view.shown(entry.place())).into());
    }
    if stat.kind != Kind::Folder {
        return Ok(());
    }
    sys::walk::<Fault>(&sys::open_folder(entry.folder(), entry.name())?, Unreadable::Fail, |found| {
        view.stop.check()?;
        // Neither the patterns nor the history can spell another name.
        let name = found.name.to_str().map_err(|_| ErrorCode::IllegalByteSequence)?;
        if found.is_done || names::is_ours(name) {
            return Ok(Flow::Skip);
        }
        if names::is_reserved(name) {
            return Err(Refusal::Denied.into());
        }
        for place in entry.places().map(|place| place.join(found.path)) {
            view.admit(&place, found.stat.kind.into())?;
            deny_write::check_place(view, &place, found.stat.kind)?;
        }
        if !sys::may_remove(found.folder, found.name, found.stat)? {
            return Err(Refusal::Unremovable(view.shown(&entry.place().join(found.path))).into());
        }
        Ok(Flow::Go)
    })
}
