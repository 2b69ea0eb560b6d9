//! The entries of one folder of a walk.

use std::rc::Rc;

use crate::fs::{Descriptor, ErrorCode, Kind, Roots, is_reserved};
use crate::memo::Memo;
use crate::wit::rootbound::files::folders::Listing;

thread_local! {
    /// By the folder's path. Without these, each part of a search would read all folders above its start again.
    static KEPT: Memo<String, Vec<Child>, 16> = const { Memo::new() };
}

pub struct Child {
    pub name: String,
    pub kind: Kind,
    pub is_mount: bool,
}

/// They are sorted if they are kept.
pub struct Children(Rc<Vec<Child>>);

impl Children {
    pub fn new(children: Vec<Child>) -> Self {
        Self(children.into())
    }

    /// What an earlier part of the same call found in the folder at `path`, or else what `read` finds.
    pub fn kept<E>(path: &str, read: impl FnOnce() -> Result<Vec<Child>, E>) -> Result<Self, E> {
        let read_sorted = || {
            let mut children = read()?;
            sort(&mut children);
            Ok(children)
        };
        KEPT.with(|memo| memo.get_or_make(path.into(), read_sorted)).map(Self)
    }

    /// Returns `None` at the listing's end.
    pub fn next_of(listing: &Listing) -> Option<Self> {
        let entries = listing.next().into_iter();
        let children: Vec<_> = entries
            .map(|entry| Child { name: entry.name, kind: entry.type_.into(), is_mount: false })
            .collect();
        (!children.is_empty()).then(|| Self::new(children))
    }

    pub fn all(&self) -> &[Child] {
        &self.0
    }

    pub fn sorted_from(&mut self, first: &str) -> &[Child] {
        if let Some(own) = Rc::get_mut(&mut self.0) {
            own.retain(|child| child.name.as_str() >= first);
            sort(own);
        }
        &self.0[self.0.partition_point(|child| child.name.as_str() < first)..]
    }
}

/// Calls `on_bad_name` for each name that is not UTF-8.
pub fn read(folder: &Descriptor, mut on_bad_name: impl FnMut()) -> Result<Vec<Child>, ErrorCode> {
    let entries = folder.read_directory()?;
    let (mut children, mut failures_in_a_row) = (Vec::new(), 0);
    loop {
        match entries.read_directory_entry() {
            Ok(None) => return Ok(children),
            Ok(Some(entry)) if is_reserved(&entry.name) => {}
            Ok(Some(entry)) => {
                children.push(Child { name: entry.name, kind: entry.type_.into(), is_mount: false });
                failures_in_a_row = 0;
            }
            Err(ErrorCode::IllegalByteSequence) => on_bad_name(),
            // It vanished since the folder was read.
            Err(ErrorCode::NoEntry) if failures_in_a_row < 1000 => failures_in_a_row += 1,
            Err(code) => return Err(code),
        }
    }
}

/// A mount hides what has its name in the root.
pub fn with_mounts(mut children: Vec<Child>, roots: &Roots) -> Vec<Child> {
    for mount in roots.mounts() {
        children.retain(|child| child.name != mount.name);
        children.push(Child { name: mount.name.clone(), kind: Kind::Directory, is_mount: true });
    }
    children
}

fn sort(children: &mut [Child]) {
    children.sort_unstable_by(|left, right| left.name.cmp(&right.name));
}
