//! A rename gives everything below its source a new path, and every relative link a new meaning.

use std::ffi::CStr;

use super::{deny_write, guards};
use crate::commit::{Place, names};
use crate::stop::Limit;
use crate::sys::{self, Flow, Kind, Unreadable};
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::resolve::{Entry, View};
use crate::wall::step::Author;

/// Many programs cannot remove a tree that is much deeper.
const MAX_DEPTH: usize = 256;

struct Move<'a> {
    view: &'a View,
    from: &'a Entry,
    to: &'a Entry,
    author: Author,
}

pub fn check_move(view: &View, from: &Entry, to: &Entry, author: Author) -> Result<()> {
    let moved = Move { view, from, to, author };
    let kind = from.existing()?.kind;
    let link = (kind == Kind::Link).then(|| sys::read_link(from.folder(), from.name())).transpose()?;
    moved.check(".", kind, link.as_deref())?;
    if kind != Kind::Folder {
        return Ok(());
    }
    let top = sys::open_folder(from.folder(), from.name())?;
    sys::walk::<Fault>(&top, Unreadable::Fail, |found| {
        view.stop.check()?;
        if names::is_ours(&found.name.to_string_lossy()) {
            return Ok(Flow::Skip);
        }
        if !found.is_done {
            let kind = found.stat.kind;
            let link = (kind == Kind::Link).then(|| sys::read_link(found.folder, found.name)).transpose()?;
            moved.check(found.path, kind, link.as_deref())?;
        }
        Ok(Flow::Go)
    })
}

/// Nothing is put where a guest could not name it again.
pub fn check_reach(view: &View, place: &Place, kind: Kind) -> Result<()> {
    view.check_length(place.path.len())?;
    if kind == Kind::Folder && place.depth() >= MAX_DEPTH {
        return Err(Limit::new(format!("folders cannot be nested more than {MAX_DEPTH} deep.")).into());
    }
    Ok(())
}

impl Move<'_> {
    /// Checks what is at `relative` below the source. `link` is its target, if it is a link.
    fn check(&self, relative: &str, kind: Kind, link: Option<&CStr>) -> Result<()> {
        self.check_patterns(self.from, relative, kind)?;
        self.check_patterns(self.to, relative, kind)?;
        if self.author == Author::Undo {
            return Ok(());
        }
        self.check_guards(relative, kind)?;
        let old = self.from.place().join(relative);
        let new = self.to.place().join(relative);
        // A tree that another program made too deep can still be renamed, or moved up.
        if new.depth() > old.depth() {
            check_reach(self.view, &new, kind)?;
        } else if new.path.len() > old.path.len() {
            self.view.check_length(new.path.len())?;
        }
        let Some(target) = link else { return Ok(()) };
        let gets_higher = old.root != new.root || new.depth() < old.depth();
        let leads_out = gets_higher && levels_up(target.to_bytes()) > new.depth();
        let is_above_guarded = relative == "."
            && self.view.guards(new.root).is_some_and(|guards| guards.is_above_match(&new.path));
        if leads_out || is_above_guarded || self.view.bounds.deny.is_above_match(&self.view.shown(&new)) {
            return Err(Refusal::Link.into());
        }
        Ok(())
    }

    fn check_guards(&self, relative: &str, kind: Kind) -> Result<()> {
        for old in self.from.places().map(|place| place.join(relative)) {
            for new in self.to.places() {
                guards::check_move(self.view, Some(&old), &new.join(relative), kind)?;
            }
        }
        Ok(())
    }

    fn check_patterns(&self, top: &Entry, relative: &str, kind: Kind) -> Result<()> {
        for place in top.places().map(|place| place.join(relative)) {
            self.view.check_deny(&place, kind.into())?;
            deny_write::check_patterns(self.view, &place, kind)?;
        }
        Ok(())
    }
}

/// How many folders up a relative link reaches at most. An absolute one is the same anywhere.
fn levels_up(target: &[u8]) -> usize {
    if target.starts_with(b"/") {
        return 0;
    }
    // Each `..` counts, since a name before it may itself be a link.
    target.split(|byte| *byte == b'/').filter(|name| *name == b"..").count()
}
