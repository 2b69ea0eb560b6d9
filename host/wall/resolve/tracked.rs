//! The places of what a guest has open.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use crate::commit::Place;
use crate::wall::fault::Result;

/// The place of something open. Patterns are matched against it, so it follows the call's renames.
#[derive(Clone)]
pub struct Tracked(Arc<Mutex<Option<Place>>>);

#[derive(Default)]
pub struct Tracker(Vec<Weak<Mutex<Option<Place>>>>);

impl Tracked {
    pub fn get(&self) -> Result<Place> {
        self.lock().clone().ok_or(ErrorCode::BadDescriptor.into())
    }

    fn lock(&self) -> MutexGuard<'_, Option<Place>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Tracker {
    pub fn track(&mut self, place: Place) -> Tracked {
        let tracked = Tracked(Arc::new(Mutex::new(Some(place))));
        self.0.retain(|other| other.strong_count() > 0);
        self.0.push(Arc::downgrade(&tracked.0));
        tracked
    }

    pub fn follow_rename(&self, old: &Place, new: &Place) {
        for tracked in self.0.iter().filter_map(Weak::upgrade).map(Tracked) {
            let mut slot = tracked.lock();
            let Some(place) = &*slot else { continue };
            if let Some(rest) = place.below(old) {
                *slot = Some(new.join(rest));
            } else if place.folded().below(&old.folded()).is_some() {
                // Whether it has moved depends on the disk's view of letter case, so it is given up.
                *slot = None;
            }
        }
    }
}
