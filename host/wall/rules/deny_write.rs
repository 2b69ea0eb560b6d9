//! Paths that can be read, but not made, changed, moved or removed: by `denyWrite`, by a guard, or until a person
//! approves.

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
        self.check_link_ends(view, entry.place())
    }

    /// Refuses a temporary file at `entry`. Only its folder counts, since a pattern such as `.*` must not stop every write.
    pub fn check_temporary(&self, view: &View, entry: &Entry) -> Result<()> {
        entry.places().map(Place::parent).try_for_each(|folder| {
            check_patterns(view, &folder, Kind::Folder)?;
            guards::check_guards(view, &folder, Kind::Folder)
        })
    }

    pub fn note_link(&mut self, view: &View, link: &Entry, end: &Entry) {
        for place in link.places() {
            // One refusal that an approval lifts must not hide another that it does not.
            let guarded = view.protecting(place, Shape::Either);
            let guarded = guarded.map(|guard| Refusal::Guarded { guard, path: Some(view.shown(place)) });
            let refusals = by_patterns(view, place, Kind::Link).into_iter().chain(guarded);
            let room = MAX_LINK_ENDS - self.link_ends.len();
            self.link_ends
                .extend(refusals.take(room).map(|refusal| LinkEnd { refusal, end: end.place().clone() }));
        }
    }

    fn check_link_ends(&self, view: &View, place: &Place) -> Result<()> {
        let mut refusals = self.link_ends.iter().filter(|link| link.end == *place).map(|link| &link.refusal);
        let standing = refusals.find(|refusal| !view.is_approved || refusal.question().is_none());
        standing.map_or(Ok(()), |refusal| Err(refusal.clone().into()))
    }
}

pub fn check_patterns(view: &View, place: &Place, kind: Kind) -> Result<()> {
    by_patterns(view, place, kind).map_or(Ok(()), |refusal| Err(refusal.into()))
}

fn by_patterns(view: &View, place: &Place, kind: Kind) -> Option<Refusal> {
    // A match inside a folder that is moved or removed may be hidden, and is then named by a folder above it.
    let path = || {
        let (mut place, mut kind) = (place.clone(), kind);
        while !place.path.is_empty() && view.hiding(&place, kind.into()).is_some() {
            (place, kind) = (place.parent(), Kind::Folder);
        }
        view.shown(&place)
    };
    if view.is_write_denied(place, kind) {
        return Some(Refusal::WriteDenied(path()));
    }
    view.must_ask(place, kind).then(|| Refusal::MustAsk(path()))
}
