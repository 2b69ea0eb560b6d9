//! From a guest's path to an [`Entry`]: one name in a folder that the runtime has opened.
//!
//! The runtime alone decides what is inside the root. This adds the deny patterns and the guards, and decides
//! whether an entry is the user's or a temporary one.

mod entry;
mod lookup;
mod place;
mod runtime;
mod view;

use std::fs::File;
use std::sync::Arc;

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use wasmtime_wasi::{FsPerms, OpenMode};

pub use self::entry::{Entry, Folder, Handle, OpenFile, Role};
pub use self::lookup::Links;
use self::lookup::Lookup;
pub use self::place::Place;
use self::place::Tracker;
pub use self::view::View;
use super::bounds::{Bounds, Guards, Shape};
use super::fault::{Refusal, Result};
use super::lock::Locks;
use super::stop::Stop;
use super::sys::{self, Id};

const MAX_ALIASES: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub struct Resolver {
    view: View,
    tracker: Tracker,
    /// The roots that this call has found to be where they were configured.
    in_place: Vec<usize>,
}

impl Resolver {
    pub fn new(bounds: Arc<Bounds>, stop: Stop, locks: Option<Locks>) -> Self {
        Self { view: View::new(bounds, stop, locks), tracker: Tracker::default(), in_place: Vec::new() }
    }

    /// The same for a person, whom the guards do not bind.
    pub fn without_guards(mut self) -> Self {
        self.view.guards.clear();
        self
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    pub fn access(&self) -> Access {
        if self.view.locks.is_some() { Access::Write } else { Access::Read }
    }

    pub fn preopen(&mut self, index: usize) -> std::io::Result<Folder> {
        let root = &self.view.bounds.roots[index];
        let is_writable = root.writable && self.access() == Access::Write;
        let perms = if is_writable { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
        let may_block_this_thread = true;
        let dir = Dir::new(root.folder.try_clone()?, perms, OpenMode::READ, may_block_this_thread);
        let place = self.tracker.track(Place { root: index, path: String::new() });
        Ok(Folder { dir, place, aliases: Vec::new() })
    }

    /// `if_missing` is what the caller would make there.
    pub fn resolve(&mut self, base: &Folder, path: &str, links: Links, if_missing: Shape) -> Result<Entry> {
        self.look_up(base, path, |lookup| lookup.run(path, links, if_missing))
    }

    /// Resolves a folder that only an ignore file hides. The caller may do nothing with it but delete it whole.
    pub fn resolve_listed_folder(&mut self, base: &Folder, path: &str) -> Result<Entry> {
        self.look_up(base, path, |lookup| {
            lookup.admitting_listed_folder().run(path, Links::Keep, Shape::Either)
        })
    }

    fn look_up(
        &mut self,
        base: &Folder,
        path: &str,
        run: impl FnOnce(Lookup<'_>) -> Result<Entry>,
    ) -> Result<Entry> {
        let start = self.enter(base)?;
        self.view.check_length(start.path.len() + usize::from(!start.path.is_empty()) + path.len())?;
        if path.is_empty() {
            return Err(ErrorCode::NoEntry.into());
        }
        let mut entry = run(Lookup::new(&self.view, &base.dir, &start))?;
        // A folder that was opened through a link gives that name to what it holds, too.
        if let Some(below) = entry.place.below(&start) {
            let inherited: Vec<_> = base.aliases.iter().map(|alias| alias.join(below)).collect();
            entry.aliases.extend(inherited);
            entry.aliases.truncate(MAX_ALIASES);
        }
        Ok(entry)
    }

    /// The entry that is truly at `place`: this fails if a link has taken the name of a folder above it.
    pub fn entry_at(&mut self, place: &Place) -> Result<Entry> {
        let root = self.preopen(place.root)?;
        let path = if place.path.is_empty() { "." } else { &place.path };
        let entry = self.resolve(&root, path, Links::Keep, Shape::Either)?;
        if entry.place == *place { Ok(entry) } else { Err(ErrorCode::NotDirectory.into()) }
    }

    /// Returns the folder's place, if the call may go on and the root is still the configured one.
    pub fn enter(&mut self, folder: &Folder) -> Result<Place> {
        self.view.stop.check()?;
        let place = folder.place()?;
        if !self.in_place.contains(&place.root) {
            let root = &self.view.bounds.roots[place.root];
            if !root.is_in_place() {
                return Err(Refusal::RootGone(root.name.clone()).into());
            }
            root.look_for_writer();
            self.view.guards(place.root).map_or(Ok(()), Guards::require_readable)?;
            self.in_place.push(place.root);
        }
        Ok(place)
    }

    pub fn open_folder(&mut self, entry: &Entry) -> Result<Folder> {
        self.view.take_turn_in(&entry.place, entry.folder(), entry.name(), entry.existing()?.id)?;
        let mut dir = entry.dir.clone();
        dir.dir = sys::open_folder(entry.folder(), entry.name())?.into();
        Ok(Folder { dir, place: self.tracker.track(entry.place.clone()), aliases: entry.aliases.clone() })
    }

    /// `file` is what has been opened at `entry`.
    pub fn adopt(&mut self, entry: &Entry, file: Arc<File>, access: Access) -> OpenFile {
        OpenFile {
            file,
            place: self.tracker.track(entry.place.clone()),
            aliases: entry.aliases.clone(),
            is_in_writable_preopen: entry.is_in_writable_preopen(),
            is_open_for_writing: access == Access::Write,
            opened_size: entry.stat.map_or(0, |stat| stat.size),
        }
    }

    /// Makes `id`, which was just made at `entry`, a temporary file or folder of this call.
    pub fn claim(&mut self, id: Id, entry: &Entry) {
        self.view.temps.push((id, self.tracker.track(entry.place.clone())));
    }

    /// Ends any claim on `id`.
    pub fn release(&mut self, id: Id) {
        self.view.temps.retain(|(own, _)| *own != id);
    }

    pub fn follow_rename(&self, from: &Entry, to: &Entry) {
        self.tracker.follow_rename(&from.place, &to.place);
    }

    /// Gives the call another deadline, for cleaning up.
    pub fn restart(&mut self, stop: Stop) {
        self.view.stop = stop;
    }
}
