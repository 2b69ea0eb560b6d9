//! The lookup of one path.
//!
//! The runtime opens the path's folder. Patterns also need that folder's true name, which a second
//! walk finds, one name at a time. The two must arrive at the same folder.

use std::borrow::Cow;
use std::fs::File;

use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::entry::Entry;
use super::runtime;
use super::view::View;
use crate::commit::{Place, names};
use crate::sys::{self, Id, Kind, Stat};
use crate::wall::bounds::Shape;
use crate::wall::fault::{Fault, Guard, Refusal, Result};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// What to do if the last name of a path is a link.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

pub struct Lookup<'a> {
    view: &'a View,
    base: &'a Dir,
    start: &'a Place,
    /// The last link that was followed, for the advice if the runtime refuses it.
    last_link: Option<Link>,
    admits_listed_folder: bool,
}

struct Link {
    folder: Place,
    target: String,
    /// What came after the link in the path.
    rest: String,
}

struct Found {
    dir: Dir,
    place: Place,
    stat: Option<Stat>,
}

impl<'a> Lookup<'a> {
    pub fn new(view: &'a View, base: &'a Dir, start: &'a Place) -> Self {
        Self { view, base, start, last_link: None, admits_listed_folder: false }
    }

    /// Lets the last name be that of a folder which an ignore file hides.
    pub fn admitting_listed_folder(self) -> Self {
        Self { admits_listed_folder: true, ..self }
    }

    pub fn run(mut self, path: &str, links: Links, if_missing: Shape) -> Result<Entry> {
        self.follow(path, links, if_missing).map_err(|fault| match fault {
            Fault::Failed(ErrorCode::NotPermitted) => self.advice().map_or(fault, Fault::Refused),
            fault => fault,
        })
    }

    fn follow(&mut self, path: &str, links: Links, if_missing: Shape) -> Result<Entry> {
        let wants_folder = path.ends_with('/');
        let if_missing = if wants_folder { Shape::Folder } else { if_missing };
        let mut path = sys::paths::as_the_system_reads(path);
        let mut aliases = Vec::new();
        for _ in 0..MAX_LINKS {
            let (parents, name) = split(&path);
            let found = match self.find(&parents, name) {
                Err(ended @ Fault::Ended(_)) => return Err(ended),
                found => found,
            };
            let stat = found.as_ref().ok().and_then(|found| found.stat);
            let shape = stat.map_or(if_missing, |stat| stat.kind.into());
            // This comes first, so that a denied path is denied whether or not it exists.
            if !parents.is_empty() || shape == Shape::Either || found.is_err() {
                match self.admit_as_written(&parents, name, shape) {
                    // Lifting the guard would not help a path that leads out.
                    Err(Fault::Refused(Refusal::Guarded { .. }))
                        if matches!(found, Err(Fault::Failed(ErrorCode::NotPermitted))) => {}
                    written => aliases.extend(written?),
                }
            }
            let Found { dir, place, .. } = found?;
            self.view.check_length(place.path.len())?;
            if name != "." {
                self.admit_last(&place, shape)?;
            }
            let kind = stat.map(|stat| stat.kind);
            if kind == Some(Kind::Link) && links == Links::Follow {
                let target = self.read_link(&dir.dir, name, &place, "")?;
                path = if target.starts_with('/') { target } else { [&*parents, &target].concat() }.into();
                continue;
            }
            if wants_folder && kind.is_some_and(|kind| kind != Kind::Folder) {
                return Err(ErrorCode::NotDirectory.into());
            }
            aliases.retain(|alias| *alias != place);
            return Ok(Entry {
                dir,
                name: name.into(),
                stat,
                place,
                missing_folders: 0,
                wants_folder,
                aliases,
            });
        }
        Err(ErrorCode::Loop.into())
    }

    fn admit_last(&self, place: &Place, shape: Shape) -> Result<()> {
        match self.view.admit(place, shape) {
            Err(Fault::Refused(Refusal::Guarded { guard: Guard::Listed(_), .. }))
                if self.admits_listed_folder && shape == Shape::Folder =>
            {
                Ok(())
            }
            admitted => admitted,
        }
    }

    fn find(&mut self, parents: &str, name: &str) -> Result<Found> {
        let (dir, parent) = self.open_parent(parents, name)?;
        let place = parent.join(name);
        let stat = self.view.stat_at(place.root, &dir.dir, name)?;
        // Unfinished writes do not exist, as far as a guest can tell.
        let stat = stat.filter(|_| !names::is_reserved(name));
        Ok(Found { dir, place, stat })
    }

    fn open_parent(&mut self, parents: &str, name: &str) -> Result<(Dir, Cow<'a, Place>)> {
        if parents.is_empty() {
            return Ok((self.base.clone(), Cow::Borrowed(self.start)));
        }
        let traced = self.trace(parents, name)?;
        let dir = runtime::open_beneath(self.base, parents)?;
        match traced {
            Some((place, id)) if id == sys::stat(&dir.dir)?.id => Ok((dir, Cow::Owned(place))),
            // Another program changed the path between the two walks.
            _ => Err(ErrorCode::Interrupted.into()),
        }
    }

    /// Finds the true place and the identity of the folder `parents`, and refuses it if any step is
    /// denied. Returns `None` if the path is broken or leads out, which is for the runtime to report.
    fn trace(&mut self, parents: &str, last_name: &str) -> Result<Option<(Place, Id)>> {
        let mut place = self.start.clone();
        let mut reached = None;
        let mut followed = 0;
        let mut rest = parents.to_owned();
        while let Some(slash) = rest.find('/') {
            self.view.stop.check()?;
            let name = rest[..slash].to_owned();
            rest = rest[slash..].trim_start_matches('/').into();
            let here = reached.as_ref().unwrap_or(&*self.base.dir);
            let is_absolute = name.is_empty();
            if is_absolute || followed > MAX_LINKS || (name == ".." && place == *self.start) {
                return Ok(None);
            }
            if name == ".." {
                place.pop();
            } else if name != "." {
                place.push(&name);
                self.view.check_length(place.path.len())?;
                let found = self.view.stat_at(place.root, here, &name).ok();
                let stat = found.flatten();
                self.view.admit(&place, stat.map_or(Shape::Folder, |stat| stat.kind.into()))?;
                let Some(stat) = found else { return Ok(None) };
                // The runtime would find a folder by its short name too.
                let stat = stat.filter(|_| !names::is_reserved(&name)).ok_or(ErrorCode::NoEntry)?;
                if stat.kind == Kind::Link {
                    let target = self.read_link(here, &name, &place, &[&rest, last_name].concat())?;
                    rest = format!("{target}/{rest}");
                    followed += 1;
                    place.pop();
                    continue;
                }
                self.view.take_turn_in(&place, here, &name, stat.id)?;
            }
            let Ok(next) = sys::open_to_pass(here, &name) else { return Ok(None) };
            reached = Some(next);
        }
        let id = sys::stat(reached.as_ref().unwrap_or(&self.base.dir))?.id;
        Ok(Some((place, id)))
    }

    /// Patterns are about paths as the agent sees them, so they hold for a path through a link too.
    /// Returns the path as it was written, unless that leaves its start.
    fn admit_as_written(&self, parents: &str, name: &str, shape: Shape) -> Result<Option<Place>> {
        if parents.starts_with('/') {
            return Ok(None);
        }
        let mut place = self.start.clone();
        for folder in parents.split('/') {
            match folder {
                "" | "." => {}
                ".." if place == *self.start => return Ok(None),
                ".." => place.pop(),
                folder => {
                    self.view.stop.check()?;
                    place.push(folder);
                    self.view.admit(&place, Shape::Folder).map_err(|fault| match fault {
                        // Advice to allow the folder would open all that is in it.
                        Fault::Refused(Refusal::Guarded { guard, .. })
                            if !parents.contains("..") && name != "." =>
                        {
                            let path = self.view.shown(&self.start.join(&[parents, name].concat()));
                            Refusal::Guarded { guard, path: Some(path) }.into()
                        }
                        fault => fault,
                    })?;
                }
            }
        }
        if name != "." {
            place.push(name);
            self.admit_last(&place, shape)?;
        }
        Ok(Some(place))
    }

    fn read_link(&mut self, folder: &File, name: &str, place: &Place, rest: &str) -> Result<String> {
        let target =
            sys::read_link(folder, name)?.into_string().map_err(|_| ErrorCode::IllegalByteSequence)?;
        self.last_link = Some(Link { folder: place.parent(), target: target.clone(), rest: rest.into() });
        Ok(target)
    }

    /// Names the path to use, if the link that the runtime refused points into a root after all.
    fn advice(&self) -> Option<Refusal> {
        let Link { folder, target, rest } = self.last_link.as_ref()?;
        let bounds = &self.view.bounds;
        let target =
            bounds.roots[folder.root].real.join(&folder.path).join(sys::paths::of_link_target(target));
        // Of a link to the outside, nothing is told.
        bounds.spelling_inside(&target)?;
        let path = bounds.spelling_inside(&target.join(rest))?;
        (!bounds.deny.covers(&path, Shape::Either)).then_some(Refusal::LinkLeavesRoot(path))
    }
}

/// Splits a path into its folder, which is empty or ends in a slash, and its last name.
fn split(path: &str) -> (Cow<'_, str>, &str) {
    let trimmed = path.trim_end_matches('/');
    let (parents, name) = trimmed.split_at(trimmed.rfind('/').map_or(0, |slash| slash + 1));
    match name {
        // Only the runtime may go up, or start at the top.
        "" | ".." => (format!("{trimmed}/").into(), "."),
        name => (parents.into(), name),
    }
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn the_last_name_can_neither_go_up_nor_hold_a_slash() {
        for (path, parents, name) in [
            ("a", "", "a"),
            ("a/b//", "a/", "b"),
            ("..", "../", "."),
            ("a/../", "a/../", "."),
            ("/", "/", "."),
            ("/etc", "/", "etc"),
            ("a/.", "a/", "."),
        ] {
            assert_eq!(split(path), (parents.into(), name));
        }
    }
}
