//! From a guest's path to an [`Entry`]: one name in a folder that the runtime has opened.
//!
//! The runtime alone decides what is inside the root. This adds the deny patterns and the guards.

mod entry;
mod lookup;
mod runtime;
mod tracked;
mod view;

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use wasmtime_wasi::{FsPerms, OpenMode};

pub use self::entry::{Entry, Folder, OpenFile};
pub use self::lookup::Links;
use self::lookup::Lookup;
pub use self::tracked::Tracked;
use self::tracked::Tracker;
pub use self::view::View;
use super::bounds::{Bounds, Shape};
use super::fault::{Refusal, Result};
use crate::commit::{Locks, Place};
use crate::stop::Stop;
use crate::sys;

const MAX_ALIASES: usize = 64;
const MAX_NAME: usize = 255;

/// A path below an open folder, whose preopen is the only authority for it.
#[derive(Clone)]
pub struct Location {
    pub base: Folder,
    pub path: String,
    pub links: Links,
    /// Other paths by which the guest came here earlier. The rules hold for them too.
    pub aliases: Vec<Place>,
    /// Whether the path is that of a true place, so that a link on its way means that someone has changed it.
    pub is_exact: bool,
}

pub struct Resolver {
    view: View,
    tracker: Tracker,
    /// The roots that this call has found to be where they were configured.
    in_place: Vec<usize>,
    /// The preopens that have been made, by the index of their root.
    preopens: HashMap<usize, Folder>,
}

impl Location {
    pub fn new(base: &Folder, path: &str, links: Links) -> Self {
        Self { base: base.clone(), path: path.into(), links, aliases: Vec::new(), is_exact: false }
    }
}

impl Resolver {
    pub fn new(bounds: Arc<Bounds>, stop: Stop, locks: Option<Locks>) -> Self {
        Self {
            view: View::new(bounds, stop, locks),
            tracker: Tracker::default(),
            in_place: Vec::new(),
            preopens: HashMap::new(),
        }
    }

    /// The same for a person, whom the guards do not bind.
    pub fn without_guards(mut self) -> Self {
        self.view.guards.clear();
        self.approved()
    }

    /// The same for a change that a person has approved.
    pub fn approved(mut self) -> Self {
        self.view.is_approved = true;
        self
    }

    /// Does `work` as if a person had approved.
    pub(super) fn supposing_approval<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let was_approved = std::mem::replace(&mut self.view.is_approved, true);
        let done = work(self);
        self.view.is_approved = was_approved;
        done
    }

    pub fn view(&self) -> &View {
        &self.view
    }

    /// Only a call that holds the write lock gets a writable preopen.
    pub fn preopen(&mut self, index: usize) -> std::io::Result<Folder> {
        if let Some(preopen) = self.preopens.get(&index) {
            return Ok(preopen.clone());
        }
        let root = &self.view.bounds.roots[index];
        let is_writable = root.writable && self.view.locks.is_some();
        let perms = if is_writable { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
        let may_block_this_thread = true;
        let dir = Dir::new(root.folder.file.try_clone()?, perms, OpenMode::READ, may_block_this_thread);
        let preopen = Folder { dir, place: self.tracker.track(Place::top(index)), aliases: Vec::new() };
        Ok(self.preopens.entry(index).or_insert(preopen).clone())
    }

    /// The way to a true place from its preopen.
    pub fn location(&mut self, place: &Place, aliases: &[Place]) -> Result<Location> {
        let path = if place.path.is_empty() { "." } else { &place.path };
        Ok(Location {
            aliases: aliases.into(),
            is_exact: true,
            ..Location::new(&self.preopen(place.root)?, path, Links::Keep)
        })
    }

    /// The entry `name` in a `folder` that is yet to be made, so that nothing on the way can be a link.
    pub fn descend(&self, folder: &Entry, name: &str, shape: Shape) -> Result<Entry> {
        match name {
            ".." => return Err(ErrorCode::NoEntry.into()),
            _ if name.len() > MAX_NAME => return Err(ErrorCode::NameTooLong.into()),
            _ if name.contains('\0') => return Err(ErrorCode::Invalid.into()),
            _ => {}
        }
        let entry = Entry {
            name: name.into(),
            stat: None,
            place: folder.place.join(name),
            missing_folders: folder.missing_folders + 1,
            aliases: folder.aliases.iter().map(|alias| alias.join(name)).collect(),
            ..folder.clone()
        };
        entry.places().try_for_each(|place| self.view.admit(place, shape))?;
        Ok(entry)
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
        let at = self.location(place, &[])?;
        let entry = self.resolve(&at.base, &at.path, Links::Keep, Shape::Either)?;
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
            root.folder.look_for_writer();
            self.view.guards(place.root).map_or(Ok(()), |guards| guards.require_readable())?;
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
    pub fn adopt(&mut self, entry: &Entry, file: Arc<File>) -> OpenFile {
        OpenFile {
            file,
            place: self.tracker.track(entry.place.clone()),
            aliases: entry.aliases.clone(),
            is_in_writable_preopen: entry.is_in_writable_preopen(),
            opened_size: entry.stat.map_or(0, |stat| stat.size),
        }
    }

    pub fn track(&mut self, place: &Place) -> Tracked {
        self.tracker.track(place.clone())
    }

    pub fn follow_rename(&self, from: &Entry, to: &Entry) {
        self.tracker.follow_rename(&from.place, &to.place);
    }
}
