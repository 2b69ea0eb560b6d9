//! True paths: where in a root something is, with no link and no `..` in the name.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use crate::wall::fault::Result;
use crate::wall::names::fold;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// An index into the bounds' roots.
    pub root: usize,
    /// It is empty for the root itself.
    pub path: String,
}

impl Place {
    pub fn join(&self, relative: &str) -> Self {
        let mut path = String::with_capacity(self.path.len() + 1 + relative.len());
        path.push_str(&self.path);
        let mut joined = Self { root: self.root, path };
        joined.push(relative);
        joined
    }

    pub fn push(&mut self, relative: &str) {
        if relative == "." {
            return;
        }
        if !self.path.is_empty() {
            self.path.push('/');
        }
        self.path.push_str(relative);
    }

    pub fn pop(&mut self) {
        self.path.truncate(self.path.rfind('/').unwrap_or(0));
    }

    pub fn parent(&self) -> Self {
        let mut parent = self.clone();
        parent.pop();
        parent
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// How many folders lie between this place and its root.
    pub fn depth(&self) -> usize {
        self.path.matches('/').count()
    }

    /// The path from `outer` to this place, which is `.` if the two are the same.
    pub fn below(&self, outer: &Self) -> Option<&str> {
        match self.path.strip_prefix(&outer.path).filter(|_| self.root == outer.root)? {
            "" => Some("."),
            rest if outer.path.is_empty() => Some(rest),
            rest => rest.strip_prefix('/'),
        }
    }

    pub fn folded(&self) -> Self {
        Self { root: self.root, path: fold(&self.path).into() }
    }
}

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
