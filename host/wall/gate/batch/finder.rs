//! Resolving a batch's paths. It has too many to hold open, so each is resolved again when it is needed.

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::records::GuestPath;
use super::steps::Step;
use crate::wall::bounds::Shape;
use crate::wall::fault::{Refusal, Result};
use crate::wall::resolve::{Entry, Folder, Links, Resolver, Role};

/// It keeps the last path's folder open, since the next path is mostly in the same one.
#[derive(Default)]
pub struct Finder(Option<(usize, String, Folder)>);

impl Finder {
    /// `if_missing` is what the caller would make there.
    pub fn entry(&mut self, resolver: &mut Resolver, at: &GuestPath, if_missing: Shape) -> Result<Entry> {
        let root = resolver.view().bounds.roots.iter().position(|root| root.name == at.root);
        let entry = self.resolve(resolver, root.ok_or(ErrorCode::Invalid)?, &at.path, if_missing)?;
        if *entry.role() == Role::Ordinary { Ok(entry) } else { Err(Refusal::Reserved.into()) }
    }

    /// The entry that a step is about. This fails if a link has taken the name of a folder above it.
    pub fn entry_of(&mut self, resolver: &mut Resolver, step: &Step) -> Result<Entry> {
        let place = &step.place;
        let entry = self.resolve(resolver, place.root, &place.path, step.kind().into())?;
        if entry.place() == place { Ok(entry) } else { Err(ErrorCode::Interrupted.into()) }
    }

    fn resolve(
        &mut self,
        resolver: &mut Resolver,
        root: usize,
        path: &str,
        if_missing: Shape,
    ) -> Result<Entry> {
        let (parent, name) = path.rsplit_once('/').unwrap_or((".", path));
        let last = self
            .0
            .take()
            .filter(|(last_root, last_parent, _)| (*last_root, &**last_parent) == (root, parent));
        let (.., folder) = self.0.insert(match last {
            Some(last) => last,
            None => (root, parent.into(), open(resolver, root, parent)?),
        });
        resolver.resolve(folder, name, Links::Keep, if_missing)
    }
}

fn open(resolver: &mut Resolver, root: usize, path: &str) -> Result<Folder> {
    let preopen = resolver.preopen(root)?;
    let entry = resolver.resolve(&preopen, &format!("{path}/"), Links::Follow, Shape::Folder)?;
    entry.existing()?;
    resolver.open_folder(&entry)
}
