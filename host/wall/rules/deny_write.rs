//! Paths that can be read, but not made, changed, moved or removed: by `denyWrite`, or by a guard.

use super::guards;
use crate::commit::Place;
use crate::sys::Kind;
use crate::wall::bounds::Shape;
use crate::wall::fault::{Refusal, Result};
use crate::wall::resolve::{Entry, View};

const MAX_LINK_ENDS: usize = 64;

#[derive(Default)]
pub struct DenyWrite {
    /// Where the protected links that this call has read end, each with the link's refusal. A guest
    /// follows a link itself, so as to replace the file and keep the link.
    link_ends: Vec<LinkEnd>,
}

struct LinkEnd {
    refusal: Refusal,
    end: Place,
}

impl DenyWrite {
    /// Refuses a change that would make, alter or remove a `kind` of thing at `entry`.
    pub fn check(&self, view: &View, entry: &Entry, kind: Kind) -> Result<()> {
        for place in entry.places() {
            check_patterns(view, place, kind)?;
            guards::check_guards(view, place, kind)?;
        }
        self.check_link_ends(entry.place())
    }

    /// Refuses a temporary file at `entry`. Only its folder counts, since a pattern such as `.*` must not stop every write.
    pub fn check_temporary(&self, view: &View, entry: &Entry) -> Result<()> {
        entry.places().map(Place::parent).try_for_each(|folder| {
            check_patterns(view, &folder, Kind::Folder)?;
            guards::check_guards(view, &folder, Kind::Folder)
        })
    }

    pub fn note_link(&mut self, view: &View, link: &Entry, end: &Entry) {
        let refusal = link.places().find_map(|place| {
            let path = view.shown(place);
            if view.is_write_denied(place, Kind::Link) {
                return Some(Refusal::WriteDenied(path));
            }
            Some(Refusal::Guarded { guard: view.protecting(place, Shape::Either)?, path: Some(path) })
        });
        if let Some(refusal) = refusal.filter(|_| self.link_ends.len() < MAX_LINK_ENDS) {
            self.link_ends.push(LinkEnd { refusal, end: end.place().clone() });
        }
    }

    fn check_link_ends(&self, place: &Place) -> Result<()> {
        match self.link_ends.iter().find(|link| link.end == *place) {
            Some(link) => Err(link.refusal.clone().into()),
            None => Ok(()),
        }
    }
}

pub fn check_patterns(view: &View, place: &Place, kind: Kind) -> Result<()> {
    // A link above a match decides which file has the matching name.
    let redirects = kind == Kind::Link && view.bounds.deny_write.is_above_match(&view.shown(place));
    if redirects || view.is_write_denied(place, kind) {
        return Err(Refusal::WriteDenied(view.shown(place)).into());
    }
    Ok(())
}
