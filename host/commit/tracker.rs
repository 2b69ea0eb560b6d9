//! Where things are, through the later renames of a transaction.

use std::collections::BTreeMap;

use super::place::Place;

#[derive(Clone, Copy)]
pub struct Handle(usize);

#[derive(Default)]
pub struct Tracker {
    places: Vec<Place>,
    by_place: BTreeMap<Place, Vec<Handle>>,
}

impl Tracker {
    /// Follows what is at `place` now.
    pub fn follow(&mut self, place: &Place) -> Handle {
        let handle = Handle(self.places.len());
        self.places.push(place.clone());
        self.by_place.entry(place.clone()).or_default().push(handle);
        handle
    }

    pub fn place(&self, handle: Handle) -> &Place {
        &self.places[handle.0]
    }

    /// Each place at which something is followed. A folder comes before what it holds.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.by_place.keys()
    }

    pub fn exchange(&mut self, one: &Place, other: &Place) {
        let moved = [(self.take(one), one, other), (self.take(other), other, one)];
        for (taken, from, to) in moved {
            for (place, handles) in taken {
                let place = to.join(place.below(from).unwrap_or("."));
                handles.iter().for_each(|handle| self.places[handle.0].clone_from(&place));
                self.by_place.insert(place, handles);
            }
        }
    }

    fn take(&mut self, top: &Place) -> Vec<(Place, Vec<Handle>)> {
        let own = self.by_place.remove_entry(top);
        self.by_place.extract_if(top.inside(), |_, _| true).chain(own).collect()
    }
}
