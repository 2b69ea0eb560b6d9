//! The guards: what is hidden or protected in every grant, unless `allow` lifts it.
//!
//! Like the operator's patterns, they compare names and are not what confines.

mod builtin;
mod ignore_files;
mod links;
pub mod lists;

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use ignore::gitignore::Gitignore;

use self::ignore_files::IgnoreFile;
use self::links::Link;
use super::patterns::{Patterns, Shape, lineage};
use super::root::{Root, shown};
use crate::commit::names::{self, fold};
use crate::sys::{self, Time};
use crate::wall::fault::{Guard, Refusal};

/// A root is searched for links again after this long, or after a hundred times as long as the search took.
const LINKS_LAST: Duration = Duration::from_secs(2);

/// The guards of one root, as its ignore files and links were at one moment. Paths are relative to that root.
pub struct Guards {
    root_name: String,
    allow: Arc<Patterns>,
    ignore_files: Vec<IgnoreFile>,
    links: Vec<Link>,
    /// Each ignore file's rules. They are kept apart, so that an exception in one lifts nothing of another's.
    listed: Vec<(&'static str, Gitignore)>,
    /// An ignore file that cannot be read, and why. Nothing in the root is then known to be safe to show.
    unreadable: Option<Refusal>,
}

/// A root's last guards, which each call brings up to date, since a person may edit an ignore file at any time.
#[derive(Default)]
pub struct Latest(Mutex<Option<Known>>);

#[derive(Clone)]
struct Known {
    guards: Arc<Guards>,
    /// While the root has these timestamps, it is known to have no ignore file.
    is_bare_at: Option<[Time; 2]>,
    links_expire: Instant,
}

impl Latest {
    pub fn get(&self, root: &Root, allow: &Arc<Patterns>) -> Arc<Guards> {
        let stat = sys::stat(&root.folder.file).ok();
        let times = stat.map(|stat| [stat.modified, stat.changed]);
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (last, now) = (known().clone(), Instant::now());
        let last_links = last.as_ref().map_or(&[][..], |last| &last.guards.links);
        let (links, links_expire) = match last.as_ref().filter(|last| now < last.links_expire) {
            Some(last) if times.is_some() && last.is_bare_at == times => return last.guards.clone(),
            Some(last) => (last_links.to_vec(), last.links_expire),
            None => (links::find(&root.real, last_links), now + LINKS_LAST.max(100 * now.elapsed())),
        };
        let is_settled = stat.is_some_and(|stat| stat.is_settled());
        let files = ignore_files::read_all(&root.real);
        let is_bare_at = times.filter(|_| is_settled && files.is_empty());
        let guards = last
            .map(|last| last.guards)
            .filter(|guards| guards.ignore_files == files && guards.links == links)
            .unwrap_or_else(|| Arc::new(Guards::new(&root.name, allow, files, links)));
        *known() = Some(Known { guards: guards.clone(), is_bare_at, links_expire });
        guards
    }
}

impl Guards {
    /// The same guards, as they would be without `allow`.
    #[cfg(feature = "cli")]
    pub fn unlifted(&self) -> Self {
        Self::new(&self.root_name, &Arc::default(), self.ignore_files.clone(), self.links.clone())
    }

    /// The guards that the folder `real` would have as the root `name`.
    #[cfg(feature = "cli")]
    pub fn of_folder(name: &str, real: &std::path::Path, allow: &Arc<Patterns>) -> Self {
        Self::new(name, allow, ignore_files::read_all(real), links::find(real, &[]))
    }

    fn new(root_name: &str, allow: &Arc<Patterns>, ignore_files: Vec<IgnoreFile>, links: Vec<Link>) -> Self {
        let mut listed = Vec::new();
        let mut unreadable = None;
        for file in &ignore_files {
            let path = shown(root_name, file.name);
            match file.compile() {
                Ok(rules) => listed.push((file.name, rules)),
                Err(_) if allow.lifts(&path, Shape::File) => {}
                Err(why) => unreadable = Some(Refusal::IgnoreFile { path, why }),
            }
        }
        Self { root_name: root_name.into(), allow: allow.clone(), ignore_files, links, listed, unreadable }
    }

    pub fn require_readable(&self) -> Result<(), Refusal> {
        self.unreadable.clone().map_or(Ok(()), Err)
    }

    #[cfg(feature = "cli")]
    pub fn ignore_files(&self) -> impl Iterator<Item = &'static str> {
        self.listed.iter().map(|(name, _)| *name)
    }

    /// The guard that hides `path`, by its own name or by a folder above it.
    pub fn hiding(&self, path: &str, shape: Shape) -> Option<Guard> {
        self.hiding_by_name(&plain(path), shape).filter(|_| !self.is_lifted(path, shape))
    }

    /// [`Self::hiding`], for a path whose folder is not hidden.
    pub fn hiding_in_visible_folder(&self, path: &str, shape: Shape) -> Option<Guard> {
        // A hidden folder is visible if `allow` names something in it.
        if !self.allow.is_empty() || !self.links.is_empty() {
            return self.hiding(path, shape);
        }
        let path = plain(path);
        builtin::secret(&path, shape).map(Guard::Secret).or_else(|| self.listing(&path, shape))
    }

    /// Whether nothing in `folder` is hidden but what [`Self::may_name_secret`] says.
    pub fn is_ordinary_folder(&self, folder: &str) -> bool {
        let folder = plain(folder);
        self.listed.is_empty()
            && self.links.iter().all(|link| link.fixed.is_empty())
            && !builtin::is_folder_of_secrets(&folder)
            // Only `allow` lets a hidden folder be opened.
            && (self.allow.is_empty() || self.hiding_by_name(&folder, Shape::Folder).is_none())
    }

    pub fn may_name_secret(name: &str) -> bool {
        builtin::may_name_secret(&plain(name))
    }

    /// The guard that keeps `path` from being made, changed, moved or removed.
    pub fn protecting(&self, path: &str, shape: Shape) -> Option<Guard> {
        let plain = plain(path);
        let runs = |path: &str| builtin::runs_unasked(path).map(Guard::RunsUnasked);
        let is_instructions = || lists::INSTRUCTIONS.contains(&plain.rsplit('/').next().unwrap_or_default());
        let is_fixed = self.links.iter().any(|link| link.fixed.iter().any(|fixed| *fixed == plain));
        let guard =
            self.as_ignore_file(&plain).or(is_fixed.then_some(Guard::SecretLink)).or_else(|| runs(&plain));
        guard
            .or_else(|| self.through_links(&plain, shape, runs).filter(|_| !is_instructions()))
            .filter(|_| !self.is_lifted(path, shape))
    }

    /// Whether a link at `path` could give a guarded path to a file that has another.
    pub fn is_above_match(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_above_target = |link: &Link| link.target.starts_with(&format!("{}/", plain(path)));
        (builtin::is_above_match(&plain(name)) || self.links.iter().any(is_above_target))
            && !self.is_lifted(path, Shape::Either)
    }

    /// Whether the last names of a guarded path are guarded by themselves, in whatever folder.
    pub fn holds_anywhere(guard: Guard, last_names: &str, shape: Shape) -> bool {
        let path = plain(last_names);
        match guard {
            Guard::Secret(_) => secret_on_the_way(&path, shape).is_some(),
            Guard::RunsUnasked(_) => builtin::runs_unasked(&path).is_some(),
            Guard::Listed(_) => true,
            Guard::IgnoreFile(_) | Guard::SecretLink => false,
        }
    }

    pub fn is_installed(path: &str) -> bool {
        builtin::is_installed(path)
    }

    fn hiding_by_name(&self, path: &str, shape: Shape) -> Option<Guard> {
        let listing = || with_shapes(path, shape).find_map(|(path, shape)| self.listing(path, shape));
        let secret = |path: &str| secret_on_the_way(path, shape);
        secret(path).or_else(listing).or_else(|| self.through_links(path, shape, secret))
    }

    /// The guard that `judge` finds for another path to the same file.
    fn through_links(
        &self,
        path: &str,
        shape: Shape,
        judge: impl Fn(&str) -> Option<Guard>,
    ) -> Option<Guard> {
        let aliases = self.links.iter().filter_map(|link| link.alias(path));
        aliases.filter(|alias| !self.is_lifted(alias, shape)).find_map(|alias| judge(&alias))
    }

    fn listing(&self, path: &str, shape: Shape) -> Option<Guard> {
        // Whatever rule names a file names a folder too.
        let is_folder = shape != Shape::File;
        let lists = |(_, rules): &&(_, Gitignore)| rules.matched(path, is_folder).is_ignore();
        let (file, _) = self.listed.iter().find(lists)?;
        // A rule such as `*` must hide neither the root nor a temporary folder.
        let name = path.rsplit('/').next().unwrap_or(path);
        (!name.is_empty() && !names::is_reserved(name)).then_some(Guard::Listed(file))
    }

    /// An ignore file that is not there yet counts too, since a folder of its name would stop every call.
    fn as_ignore_file(&self, path: &str) -> Option<Guard> {
        let top = path.split('/').next().unwrap_or(path);
        let by_source =
            || self.ignore_files.iter().find(|file| file.sources.iter().any(|source| source == path));
        let name = lists::IGNORE_FILES.iter().find(|name| **name == top).copied();
        name.or_else(|| Some(by_source()?.name)).map(Guard::IgnoreFile)
    }

    /// A folder on the way to an allowed path can be entered and made.
    fn is_lifted(&self, path: &str, shape: Shape) -> bool {
        let path = shown(&self.root_name, path);
        self.allow.lifts(&path, shape) || (shape == Shape::Folder && self.allow.is_above_match(&path))
    }
}

fn secret_on_the_way(path: &str, shape: Shape) -> Option<Guard> {
    with_shapes(path, shape).find_map(|(path, shape)| builtin::secret(path, shape)).map(Guard::Secret)
}

fn with_shapes(path: &str, shape: Shape) -> impl Iterator<Item = (&str, Shape)> {
    lineage(path).map(move |start| (start, if start.len() < path.len() { Shape::Folder } else { shape }))
}

/// One spelling for all paths that some disk takes to be the same. FAT and SMB drop dots and spaces at the
/// end of a name.
fn plain(path: &str) -> Cow<'_, str> {
    let folded = fold(path);
    let is_dropped = |byte: &u8| matches!(byte, b'.' | b' ');
    let bytes = folded.as_bytes();
    if !bytes.last().is_some_and(is_dropped)
        && !bytes.windows(2).any(|pair| pair[1] == b'/' && is_dropped(&pair[0]))
    {
        return folded;
    }
    folded.split('/').map(|name| name.trim_end_matches(['.', ' '])).collect::<Vec<_>>().join("/").into()
}
