//! Removing a folder removes all that it holds, so each entry is judged before any goes.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::deny_write;
use super::guards::Hidden;
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::names;
use crate::wall::resolve::{Entry, View};
use crate::wall::sys::{self, Flow, Kind, Unreadable};

pub fn check(view: &View, entry: &Entry) -> Result<Hidden> {
    let stat = entry.existing()?;
    if !sys::may_remove(entry.folder(), entry.name(), stat)? {
        return Err(Refusal::Unremovable(view.shown(entry.place())).into());
    }
    let mut hidden = Hidden::default();
    if stat.kind != Kind::Folder {
        return Ok(hidden);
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
        let kind = found.stat.kind;
        for top in entry.places() {
            let place = top.join(found.path);
            view.check_deny(&place, kind.into())?;
            deny_write::check_patterns(view, &place, kind)?;
            hidden.add(view, top, found.path, kind, top == entry.place())?;
        }
        if !sys::may_remove(found.folder, found.name, found.stat)? {
            return Err(Refusal::Unremovable(view.shown(&entry.place().join(found.path))).into());
        }
        Ok(Flow::Go)
    })?;
    Ok(hidden)
}
