//! From a guest's path to one name in an open folder.
//!
//! The runtime opens the folder, and so decides what is inside the root. Deny patterns also need
//! the folder's true name, which a second walk finds; the two must arrive at the same folder.

use std::borrow::Cow;
use std::fs::File;

use rustix::fs::{FileType, Mode, OFlags, Stat};
use wasmtime_wasi::filesystem::Dir;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::deny::Shape;
use super::refusal::{Fault, Result};
use super::staging::is_temp_name;
use super::tree::{self, Id};
use super::{Limit, Refusal, Wall, runtime};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// Passing through a folder needs no permission to list it.
#[cfg(target_os = "linux")]
const PASS_THROUGH: OFlags = OFlags::PATH.union(OFlags::DIRECTORY);
#[cfg(not(target_os = "linux"))]
const PASS_THROUGH: OFlags = OFlags::DIRECTORY;

#[derive(Clone)]
pub struct Folder {
    pub dir: Dir,
    /// An index into the bounds' roots.
    pub root: usize,
    /// Its true path in that root: empty, or ending in a slash.
    pub prefix: String,
}

/// A name that the guest may see, whether or not anything has it.
pub struct Entry {
    pub folder: Folder,
    /// Never `..`, and without a slash. `.` stands for the folder itself.
    pub name: String,
    pub stat: Option<Stat>,
    /// Whether the path ended in a slash.
    pub wants_folder: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Links {
    Follow,
    Keep,
}

impl Folder {
    pub fn file(&self) -> &File {
        &self.dir.dir
    }

    /// What wasmtime-wasi does first, for the changes that the wall makes itself.
    pub fn require_writable(&self) -> Result<()> {
        if self.dir.perms.write_not_permitted() { Err(ErrorCode::NotPermitted.into()) } else { Ok(()) }
    }
}

impl Entry {
    /// The true path in the root.
    pub fn path(&self) -> String {
        let name = if self.name == "." { "" } else { &self.name };
        [&self.folder.prefix, name].concat()
    }

    pub fn existing(&self) -> Result<&Stat> {
        self.stat.as_ref().ok_or(ErrorCode::NoEntry.into())
    }
}

impl Wall {
    /// `if_missing` is what the caller would make there.
    pub(super) fn resolve(
        &mut self,
        base: &Folder,
        path: &str,
        links: Links,
        if_missing: Shape,
    ) -> Result<Entry> {
        self.stop.check()?;
        self.check_length(base.prefix.len() + path.len())?;
        if path.is_empty() {
            return Err(ErrorCode::NoEntry.into());
        }
        let resolved = self.follow(base, path, links, if_missing);
        if matches!(resolved, Err(Fault::Refused(_) | Fault::Failed(ErrorCode::NotPermitted))) {
            self.trail.refuse(|| self.bounds.roots[base.root].shown(&[&base.prefix, path].concat()));
        }
        resolved
    }

    /// Of a path from its root, so that a chain of open folders or links cannot make it longer.
    pub(super) fn check_length(&self, length: usize) -> Result<()> {
        Ok(Limit::check("pathLength", length as u64, self.bounds.limits.path_length as u64)?)
    }

    fn follow(&self, base: &Folder, path: &str, links: Links, if_missing: Shape) -> Result<Entry> {
        let wants_folder = path.ends_with('/');
        let mut path = Cow::Borrowed(path);
        for _ in 0..MAX_LINKS {
            let (way, name) = split(&path);
            let found = self.open_way(base, &way).and_then(|folder| Ok((self.look(&folder, name)?, folder)));
            let shape = found.as_ref().ok().and_then(|(stat, _)| stat.as_ref()).map_or(if_missing, shape_of);
            // Before any failure is reported, so that a denied path is denied whether or not it exists.
            self.admit_as_written(base, &way, name, shape)?;
            let (stat, folder) = found?;
            self.check_length(folder.prefix.len() + name.len())?;
            if !way.is_empty() && name != "." {
                self.admit(folder.root, &[&folder.prefix, name].concat(), shape)?;
            }
            match stat.as_ref().map(tree::kind) {
                Some(FileType::Symlink) if links == Links::Follow => {
                    let target = read_link(folder.file(), name)?;
                    path = if target.starts_with('/') { target } else { [&*way, &target].concat() }.into();
                }
                Some(kind) if wants_folder && kind != FileType::Directory => {
                    return Err(ErrorCode::NotDirectory.into());
                }
                _ => return Ok(Entry { folder, name: name.into(), stat, wants_folder }),
            }
        }
        Err(ErrorCode::Loop.into())
    }

    /// Other calls' temporary files do not exist, as far as the guest can tell.
    fn look(&self, folder: &Folder, name: &str) -> Result<Option<Stat>> {
        Ok(tree::look(folder.file(), name)?.filter(|stat| self.may_know(name, stat)))
    }

    fn may_know(&self, name: &str, stat: &Stat) -> bool {
        !is_temp_name(name.as_bytes()) || self.staging.owns(Id::of(stat))
    }

    fn open_way(&self, base: &Folder, way: &str) -> Result<Folder> {
        if way.is_empty() {
            return Ok(base.clone());
        }
        let named = self.true_name(base, way)?;
        let dir = runtime::open_beneath(&base.dir, way)?;
        match named {
            Some((prefix, id)) if id == Id::of(&rustix::fs::fstat(&dir.dir)?) => {
                Ok(Folder { dir, root: base.root, prefix })
            }
            // Another program changed the way between the two walks.
            _ => Err(ErrorCode::Busy.into()),
        }
    }

    /// The link-free prefix and the identity of the folder at `way`, if no step is denied. `None` if
    /// the way is broken or leads out, which is for the runtime to report.
    fn true_name(&self, base: &Folder, way: &str) -> Result<Option<(String, Id)>> {
        let (mut prefix, mut reached, mut links) = (base.prefix.clone(), None, 0);
        let mut rest = way.to_owned();
        while let Some((name, after)) =
            rest.split_once('/').map(|(name, after)| (name.to_owned(), after.to_owned()))
        {
            self.stop.check()?;
            let here = reached.as_ref().unwrap_or(base.file());
            let is_absolute = name.is_empty();
            rest = after.trim_start_matches('/').into();
            if is_absolute || links > MAX_LINKS || (name == ".." && prefix == base.prefix) {
                return Ok(None);
            }
            if name == ".." {
                pop(&mut prefix);
            } else if name != "." {
                prefix.push_str(&name);
                self.check_length(prefix.len())?;
                let stat = tree::look(here, &name).ok().flatten();
                self.admit(base.root, &prefix, stat.as_ref().map_or(Shape::Folder, shape_of))?;
                prefix.push('/');
                match stat {
                    Some(stat) if !self.may_know(&name, &stat) => return Err(ErrorCode::NoEntry.into()),
                    Some(stat) if tree::kind(&stat) == FileType::Symlink => {
                        pop(&mut prefix);
                        (rest, links) = (format!("{}/{rest}", read_link(here, &name)?), links + 1);
                        continue;
                    }
                    _ => {}
                }
            }
            let Ok(next) = tree::open(here, &name, PASS_THROUGH, Mode::empty()) else { return Ok(None) };
            reached = Some(next);
        }
        Ok(Some((prefix, Id::of(&rustix::fs::fstat(reached.as_ref().unwrap_or(base.file()))?))))
    }

    /// Patterns are about paths as the agent sees them, so they hold for a path through a link too.
    fn admit_as_written(&self, base: &Folder, way: &str, name: &str, shape: Shape) -> Result<()> {
        if self.bounds.deny.is_empty() {
            return Ok(());
        }
        let mut path = base.prefix.clone();
        for (name, shape) in way.split('/').map(|name| (name, Shape::Folder)).chain([(name, shape)]) {
            match name {
                "" | "." => {}
                ".." if path == base.prefix => break,
                ".." => pop(&mut path),
                name => {
                    self.stop.check()?;
                    path.push_str(name);
                    self.admit(base.root, &path, shape)?;
                    path.push('/');
                }
            }
        }
        Ok(())
    }

    /// Refuses a path in a root if a deny pattern matches it.
    pub(super) fn admit(&self, root: usize, path: &str, shape: Shape) -> Result<()> {
        // A pattern such as `.*` must not stop every write. The real name is checked at the rename.
        let is_temp = || is_temp_name(path.rsplit('/').next().unwrap_or(path).as_bytes());
        let deny = &self.bounds.deny;
        if deny.is_empty() || is_temp() || !deny.matches(&self.bounds.roots[root].shown(path), shape) {
            return Ok(());
        }
        Err(Refusal::Denied.into())
    }
}

pub fn shape_of(stat: &Stat) -> Shape {
    shape(tree::kind(stat))
}

pub fn shape(kind: FileType) -> Shape {
    match kind {
        FileType::Directory => Shape::Folder,
        FileType::Symlink => Shape::Either,
        _ => Shape::File,
    }
}

pub fn read_link(folder: &File, name: &str) -> Result<String> {
    let target = rustix::fs::readlinkat(folder, name, Vec::new())?;
    target.into_string().map_err(|_| ErrorCode::IllegalByteSequence.into())
}

/// The way to a path's folder, empty or ending in a slash, and the last name.
fn split(path: &str) -> (Cow<'_, str>, &str) {
    let trimmed = path.trim_end_matches('/');
    let (way, name) = trimmed.split_at(trimmed.rfind('/').map_or(0, |slash| slash + 1));
    match name {
        // Only the runtime may go up, or start at the top.
        "" | ".." => (format!("{trimmed}/").into(), "."),
        name => (way.into(), name),
    }
}

/// Drops the last name of a prefix.
fn pop(prefix: &mut String) {
    prefix.truncate(prefix.trim_end_matches('/').rfind('/').map_or(0, |slash| slash + 1));
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn the_last_name_can_neither_go_up_nor_hold_a_slash() {
        for (path, way, name) in [
            ("a", "", "a"),
            ("a/b//", "a/", "b"),
            ("..", "../", "."),
            ("a/../", "a/../", "."),
            ("/", "/", "."),
            ("/etc", "/", "etc"),
            ("a/.", "a/", "."),
        ] {
            assert_eq!(split(path), (way.into(), name));
        }
    }
}
